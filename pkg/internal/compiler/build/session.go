package build

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"jatlas/jdtls"
	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/mirror"
	"jatlas/pkg/internal/project/pom"
)

// A session lasts while one launch of the server, restarts included, has the
// mirror open.
type session struct {
	options jdtls.Options
	offline bool
	// fresh says that the server found the mirror as it is, with no history.
	fresh    bool
	launched bool
	attached *jdtls.Server // the server whose model has been read
	told     *jdtls.Server // the server that has taken in file events
	unsent   []string      // files that changed since the server was last told
	// inputsChanged says that a file that a Maven plugin might read has changed
	// since the last build.
	inputsChanged bool
	// overtaken says that a file changed between the scan and its copying, so
	// that the keys of the survey do not describe what is compiled.
	overtaken bool

	mu     sync.Mutex
	undone []string // sources that were copied before their encoding was known
}

// errRelaunch ends a pass after which the server must be started differently.
var errRelaunch = errors.New("relaunch")

// compile brings the mirror, the model and the class files up to date, and then
// runs ask, if it is not nil. The caller has the turn.
func (b *Builder) compile(ctx context.Context, in Input, ask func(*jdtls.Server) error) error {
	s, err := b.surveyor.survey(ctx, in, &b.state.Import)
	if err != nil {
		return err
	}
	if ask != nil && b.published.Load() != nil && b.state.describes(s) && !b.state.Outcome.WarningsUnheard && b.session != nil && b.session.attached != nil {
		err := b.supervisor.Do(ctx, b.session.options, func(server *jdtls.Server) error {
			if server != b.session.attached {
				return errRelaunch
			}
			return ask(server)
		})
		if !errors.Is(err, errRelaunch) {
			return err
		}
	}
	if err := os.MkdirAll(b.dir, 0o700); err != nil {
		return err
	}
	if b.session == nil || b.state.Import.Definition != s.definition || b.state.Import.Poms != s.poms {
		s.learnSecrets()
	}
	if err := b.withdraw(); err != nil {
		return err
	}
	if len(s.builds) == 0 && s.plain == nil {
		return b.publishEmpty(s)
	}
	if !b.state.importFits(s) || !b.mirror.Intact() || b.state.Import.Poms != s.poms && !b.canUpdatePoms(s) {
		if err := b.beginImport(ctx, s); err != nil {
			return err
		}
	}
	for {
		if err := b.pass(ctx, in, ask); !errors.Is(err, errRelaunch) {
			return err
		}
	}
}

func (b *Builder) canUpdatePoms(s *survey) bool {
	return b.session != nil && b.session.attached != nil && b.session.offline == s.Offline &&
		b.state.Import.Mode == asDeclared && !b.state.Outcome.Retry && len(s.maven.broken) == 0
}

func (b *Builder) publishEmpty(s *survey) error {
	b.stop(ended())
	b.state = state{
		Import: imported{Definition: s.definition, Poms: s.poms, Derived: s.derived, Model: &model{}},
		Outcome: outcome{Sources: s.sources, Generation: "empty", Gaps: []notice.Note{notice.Notef("no-project",
			"%s holds no Java source and no Maven, Gradle or Eclipse build. Name the project with --project, or its compiled code with --classes.", b.root)}},
	}
	if jdks := jdtls.FindJDKs(b.home.Installs()); len(jdks) > 0 {
		b.state.Import.Model.JDK = jdks[0].Home
	}
	return errors.Join(mirror.Save(b.importFile(), &b.state.Import), b.publish())
}

// beginImport drops the last import, keeping what will speed up or save this one.
func (b *Builder) beginImport(ctx context.Context, s *survey) error {
	_, java, err := Toolchain(ctx, b.home, s.Offline, s.Progress)
	if err != nil {
		return err
	}
	old := b.state.Import
	next := imported{
		Definition: s.definition, Poms: s.poms, Began: time.Now(), Offline: s.Offline,
		Salvage: old.Salvage, JDK: projectJDK(b.home, old.JDK, s.Settings.Release, java),
	}
	if isFile(old.Agent) {
		next.Agent = old.Agent
	}
	if old.Mode != asPlain && old.Model != nil && len(old.Model.libraries()) > 0 {
		next.Salvage = old.Model.libraries()
	}
	if b.state.Outcome.Retry && old.Definition == s.definition && old.Poms == s.poms {
		next.Attempts = old.Attempts + 1
	}
	next.Mode, next.Failure = s.firstMode(next.Salvage != nil)
	b.state = state{Import: next}
	return b.wipe()
}

// wipe makes the next pass import from nothing.
func (b *Builder) wipe() error {
	b.stop(ended())
	b.state.Import.Model = nil
	err := errors.Join(os.RemoveAll(b.importFile()), os.RemoveAll(b.workspaceDir()), b.mirror.Reset())
	if err != nil {
		b.state.Import.Definition = checkout.Hash{}
	}
	return err
}

func (b *Builder) workspaceDir() string { return filepath.Join(b.dir, "jdtls") }

// pass is one attempt at compile's work, with one way of launching the server.
func (b *Builder) pass(ctx context.Context, in Input, ask func(*jdtls.Server) error) error {
	s, err := b.surveyor.survey(ctx, in, &b.state.Import)
	if err != nil {
		return err
	}
	if b.session == nil {
		b.supervisor.Stop(ended()) // one that only decompiles
		if b.session, err = b.prepare(ctx, s); err != nil {
			return err
		}
	}
	if err := b.sync(ctx, s); err != nil {
		return err
	}
	if b.session.attached == nil {
		b.report(notice.Progress{Stage: "import", Message: "Importing the project"})
	}
	b.session.launched = true
	err = b.supervisor.Do(ctx, b.session.options, func(server *jdtls.Server) error {
		followed, err := b.follow(ctx, server, s)
		if err != nil {
			return err
		}
		s = followed
		if err := b.build(ctx, server, s, ask != nil); err != nil || ask == nil {
			return err
		}
		return ask(server)
	})
	if exit, ok := errors.AsType[*jdtls.ExitError](err); ok && strings.HasPrefix(exit.Reason, "could not import") && b.state.Import.Mode != asPlain {
		err = b.giveUp(s, []notice.Note{b.importFailed(s, exit.Reason)})
	}
	switch {
	case !errors.Is(err, errRelaunch):
	case b.state.Import.Model == nil:
		return cmp.Or(b.wipe(), err)
	default:
		b.stop(ended())
	}
	return err
}

// sync copies what has changed into the mirror.
func (b *Builder) sync(ctx context.Context, s *survey) error {
	session, known := b.session, b.state.Import.Model
	overlays := b.overlays(s)
	files := slices.DeleteFunc(slices.Clone(s.files), func(file checkout.File) bool {
		if isJava(file.Path) {
			return false
		}
		_, replaced := overlays[file.Path]
		return replaced || eclipseOwner(file.Path) != "" && (s.mode == asPlain || !s.isEclipseSetting(file.Path))
	})
	changes, err := b.mirror.Sync(ctx, files, func(file string, content []byte) []byte {
		if s.maven.projects[file] != nil || path.Base(file) == "pom.xml" {
			dir := path.Dir(file)
			return pom.ConfineOutputs(content, relativeTo(dir, s.maven.module(dir).buildDir))
		}
		if name := path.Base(file); (name == "build.gradle" || name == "build.gradle.kts") && anyHolds(s.gradle.logic, file) {
			// JDT.LS also runs Gradle without the init script, and that compiles the build's logic.
			return append(content, "\nlayout.buildDirectory.set(layout.projectDirectory.dir(\"build\"))\n"...)
		}
		if !isJava(file) {
			return adaptEclipseSetting(file, content)
		}
		if known == nil {
			if slices.ContainsFunc(content, func(c byte) bool { return c == 0 || c > 0x7f }) {
				session.mu.Lock()
				defer session.mu.Unlock()
				session.undone = append(session.undone, file)
			}
			return content
		}
		if module := known.moduleOf(file); module != nil && module.Recode && charset.Name(content, module.Encoding) != charset.UTF8 {
			return []byte(charset.Skim(content, module.Encoding))
		}
		return content
	})
	if !session.fresh || session.launched {
		session.unsent = slices.Concat(session.unsent, changes.Removed, changes.Written)
		session.inputsChanged = session.inputsChanged || slices.ContainsFunc(session.unsent, func(file string) bool { return !isJava(file) })
	}
	session.overtaken = len(changes.Overtaken) > 0
	if slices.ContainsFunc(changes.Overtaken, func(file string) bool { return s.defines(file) || s.maven.projects[file] != nil }) {
		b.state.Import.Definition = checkout.Hash{}
	}
	return err
}

// build compiles and publishes the outcome.
func (b *Builder) build(ctx context.Context, server *jdtls.Server, s *survey, patient bool) error {
	b.report(notice.Progress{Stage: "compile", Message: "Compiling"})
	clean, err := server.Build(ctx, false)
	if err == nil && b.session.inputsChanged {
		clean, err = b.buildGenerated(ctx, server, clean)
	}
	if err != nil {
		return err
	}
	// A new server tells of no diagnostic until it has indexed every library,
	// which takes longer than all else. Mere warnings are not worth that wait.
	// Gradle's unresolved dependencies, though, are told in no other way.
	unheard := clean && !patient && b.session.told != server && len(s.gradle.dirs) == 0
	var problems map[string][]jdtls.Diagnostic
	if !unheard {
		if problems, err = server.Diagnostics(ctx); err != nil {
			return err
		}
	}
	result := b.judge(s, problems)
	result.WarningsUnheard = unheard
	generation := newKey()
	generation.add(b.state.Import.Began.UnixNano(), s.poms, s.derived, s.sources, s.model.JDK)
	if result.Sources = s.sources; b.session.overtaken {
		result.Sources = checkout.Hash{}
		generation.add(time.Now().UnixNano())
	}
	result.Generation = generation.sum().String()
	b.state.Outcome = result
	if known := &b.state.Import; known.Ended.IsZero() {
		known.Ended = time.Now()
		if err := mirror.Save(b.importFile(), known); err != nil {
			return err
		}
	}
	return b.publish()
}
