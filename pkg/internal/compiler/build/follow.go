package build

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/jdtls"
	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/mirror"
)

// follow makes the server and the model agree with the mirror, and returns the
// survey that goes with that model.
func (b *Builder) follow(ctx context.Context, server *jdtls.Server, s *survey) (*survey, error) {
	session, known := b.session, &b.state.Import
	attach, update := server != session.attached, known.Poms != s.poms
	if !attach && !update {
		return s, b.tell(ctx, server, false)
	}
	if update {
		if err := b.updatePoms(ctx, server, s); err != nil {
			return s, err
		}
	}
	previous := known.Model
	read, err := b.readModel(ctx, server, s)
	if err != nil {
		return s, err
	}
	if failures, err := b.importFailures(ctx, server, s, read); err != nil {
		return s, err
	} else if failures != nil {
		if known.Salvage == nil {
			known.Salvage = read.libraries()
		}
		return s, b.giveUp(s, failures)
	}
	if previous != nil && fmt.Sprint(encodings(previous)) != fmt.Sprint(encodings(read)) {
		known.Model, known.Poms = nil, s.poms
		return s, errRelaunch
	}
	// The model reveals files that the first copy could not know of.
	next := *known
	next.Model = read
	if s, err = b.surveyor.survey(ctx, s.Input, &next); err != nil {
		return s, err
	}
	known.Model = read
	session.attached = nil
	b.recode(s)
	if err := b.sync(ctx, s); err != nil {
		return s, err
	}
	added, err := b.addGeneratedRoots(s)
	if err != nil {
		return s, err
	}
	if err := b.tell(ctx, server, attach && !session.fresh); err != nil {
		return s, err
	}
	session.fresh = false
	if added {
		if read, err = b.readModel(ctx, server, s); err != nil {
			return s, err
		}
		known.Model = read
		if s, err = b.surveyor.survey(ctx, s.Input, known); err != nil {
			return s, err
		}
	}
	known.Poms, known.Derived = s.poms, s.derived
	agent := b.lombokAgent(ctx, s)
	relaunch := agent != known.Agent && agent != ""
	known.Agent = agent
	if err := mirror.Save(b.importFile(), known); err != nil {
		return s, err
	}
	if relaunch {
		if previous != nil { // what was compiled without it is wrong
			known.Model = nil
		}
		return s, errRelaunch
	}
	session.attached = server
	return s, nil
}

func encodings(m *model) map[string]string {
	byDir := map[string]string{}
	for _, module := range m.Modules {
		byDir[module.Dir] = fmt.Sprint(module.Encoding, module.Recode)
	}
	return byDir
}

// recode has the sources copied again that JDT.LS would misread as they are.
func (b *Builder) recode(s *survey) {
	for _, file := range b.session.undone {
		content, _ := os.ReadFile(s.Tree.Abs(file))
		if module := s.model.moduleOf(file); module != nil && module.Recode && charset.Name(content, module.Encoding) != charset.UTF8 {
			b.mirror.Forget(file)
		}
	}
	b.session.undone = nil
}

func (b *Builder) updatePoms(ctx context.Context, server *jdtls.Server, s *survey) error {
	if err := b.tell(ctx, server, false); err != nil {
		return err
	}
	var dirs []string
	for file := range s.maven.projects {
		if dir := b.mirror.Path(path.Dir(file)); isFile(filepath.Join(dir, ".project")) {
			dirs = append(dirs, dir)
		}
	}
	b.report(notice.Progress{Stage: "import", Message: "Reading the changed poms"})
	return server.UpdateProjects(ctx, dirs...)
}

// addGeneratedRoots puts on the classpath the sources that the user's own Maven
// run generated. Their plugins would have done so.
func (b *Builder) addGeneratedRoots(s *survey) (added bool, err error) {
	for _, module := range s.model.Modules {
		var entries string
		for _, dir := range s.userRoots {
			overlaps := func(root Root) bool { return checkout.Holds(root.Dir, dir) || checkout.Holds(dir, root.Dir) }
			if module.Kind != Maven || !checkout.Holds(module.BuildDir, dir) || slices.ContainsFunc(module.Roots, overlaps) {
				continue
			}
			test := strings.Contains(relativeTo(module.BuildDir, dir), "-test-") || strings.Contains(dir, "/src/test/")
			if i := slices.IndexFunc(module.Roots, func(root Root) bool { return root.Test == test }); i >= 0 {
				output := relativeTo(b.mirror.Path(module.Dir), module.Roots[i].Output)
				entries += sourceEntry(relativeTo(module.Dir, dir), output, nil, test)
			}
		}
		if entries == "" {
			continue
		}
		file := path.Join(module.Dir, ".classpath")
		text := strings.Replace(readText(b.mirror.Path(file)), "</classpath>", entries+"</classpath>", 1)
		if err := b.mirror.Write(file, []byte(text)); err != nil {
			return false, err
		}
		added, b.session.unsent = true, append(b.session.unsent, module.BuildDir, file)
	}
	return added, nil
}

// buildGenerated compiles what Maven's plugins wrote during the last build, in
// which they ran after the compiler. Only a plugin that a parent from a
// repository binds can have run: the others are skipped.
func (b *Builder) buildGenerated(ctx context.Context, server *jdtls.Server, wasClean bool) (clean bool, err error) {
	known, session := b.state.Import.Model, b.session
	for _, module := range known.Modules {
		for _, root := range module.Roots {
			if module.Kind == Maven && root.Generated && !known.isProcessorOutput(root.Dir) {
				session.unsent = append(session.unsent, root.Dir)
			}
		}
	}
	if clean = wasClean; len(session.unsent) > 0 {
		if err = b.tell(ctx, server, false); err == nil {
			clean, err = server.Build(ctx, false)
		}
	}
	session.inputsChanged = err != nil
	return clean, err
}

// tell reports the unsent changes to the server. With all set, or after many
// changes, it has every source root searched instead.
func (b *Builder) tell(ctx context.Context, server *jdtls.Server, all bool) error {
	const many = 300
	files := b.session.unsent
	if all || len(files) > many {
		files = slices.DeleteFunc(slices.Clone(files), isJava)
		for _, module := range b.state.Import.Model.Modules {
			for _, root := range module.Roots {
				files = append(files, root.Dir)
				if root.Dir == module.Dir { // an event on a project itself is dropped
					entries, _ := os.ReadDir(b.mirror.Path(root.Dir))
					for _, entry := range entries {
						files = append(files, path.Join(root.Dir, entry.Name()))
					}
				}
			}
		}
	}
	if len(files) == 0 {
		return nil
	}
	var changes jdtls.Changes
	for _, file := range files {
		if abs := b.mirror.Path(file); isFile(abs) || isDir(abs) {
			changes.Modified = append(changes.Modified, abs)
		} else {
			changes.Deleted = append(changes.Deleted, abs)
		}
	}
	if err := server.Changed(ctx, changes); err != nil {
		return err
	}
	b.session.unsent, b.session.told = nil, server
	return nil
}
