package build

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"jatlas/jdtls"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/checkout"
)

// scrub removes the cache's paths, and credentials, from a tool's message.
func (b *Builder) scrub(message string) string {
	message = notice.Redact(message)
	if !strings.ContainsAny(message, `/\`) {
		return message
	}
	return strings.ReplaceAll(b.mirror.Scrub(message), b.dir, "JATLAS_HOME")
}

// explain gives an error from the server or the cache its next step.
func (b *Builder) explain(err error) error {
	if _, known := errors.AsType[*notice.Error](err); known || err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok && strings.HasPrefix(failed.Path, config.RealPath(string(b.home))) {
		return notice.Failed("cache-unwritable", fmt.Sprintf("cannot write to the cache %s: %v", b.home, failed.Err),
			"Free some space there, or set JATLAS_HOME to a folder that you can write to.")
	}
	return notice.Failed("jdtls-failed", b.scrub(err.Error()), `Ask again, or run "jatlas doctor" to check this machine.`)
}

func (s *survey) brokenPoms() (gaps []notice.Note) {
	for _, file := range slices.Sorted(maps.Keys(s.maven.broken)) {
		gaps = append(gaps, notice.Notef("broken-build-file", "%s cannot be read: %s. Fix it, then ask again.", file, s.maven.broken[file]))
	}
	return gaps
}

// firstMode skips the ways to import that are known to fail. While a pom is
// broken, a plain folder with the last import's libraries answers more than the
// other modules would; without those libraries it answers less.
func (s *survey) firstMode(salvaged bool) (mode, []notice.Note) {
	var failures []notice.Note
	if salvaged || slices.ContainsFunc(s.buildsOf(Maven), func(file string) bool { return s.maven.broken[file] != "" }) {
		failures = s.brokenPoms()
	}
	if file := s.Settings.MavenSettings; file != "" && len(s.maven.projects) > 0 && !isFile(s.Tree.Abs(file)) {
		failures = append(failures, notice.Notef("import-failed", "jatlas.toml names the Maven settings %s, which do not exist. Correct maven_settings.", file))
	}
	if failures != nil {
		return asPlain, failures
	}
	if len(s.gradle.dirs) == 0 || !s.Offline {
		return asDeclared, nil
	}
	switch {
	case s.wrapperHome() != "" || s.wrapperVersion() == "" && installedGradle() != "":
		return asDeclared, nil
	case installedGradle() != "":
		return localGradle, nil
	}
	return asPlain, []notice.Note{notice.Notef("import-failed", "Gradle is not installed, and may not be downloaded. Ask again without --offline, or set GRADLE_HOME.")}
}

// giveUp moves on to the next way to import.
func (b *Builder) giveUp(s *survey, failures []notice.Note) error {
	known := &b.state.Import
	known.Mode, known.Failure, known.Model, known.Poms = asPlain, failures, nil, s.poms
	if len(s.gradle.dirs) > 0 && s.mode == asDeclared && installedGradle() != "" {
		if s.wrapperVersion() != "" && s.wrapperHome() == "" {
			known.Mode = localGradle
		}
	}
	return errRelaunch
}

func (b *Builder) importFailed(s *survey, cause string) notice.Note {
	check := s.command("mvn", "validate")
	if len(s.gradle.dirs) > 0 {
		check = s.command("gradle", "help")
	}
	return notice.Notef("import-failed", "The build could not be imported: %s. Run %q to see the whole error, and ask again when it passes.", b.brief(cause), check)
}

// brief makes one line of a tool's message.
func (b *Builder) brief(message string) string {
	const limit = 600
	message = strings.Join(strings.Fields(b.scrub(message)), " ")
	if len(message) > limit {
		message = strings.ToValidUTF8(message[:limit], "") + "…"
	}
	return strings.TrimSuffix(message, ".")
}

// unimported returns the folders of the build's modules that have Java sources
// and no source root, as happens with a packaging or a plugin that JDT.LS does
// not know, and with a build file that has errors.
func (b *Builder) unimported(s *survey, read *model) (dirs []string) {
	candidates := folderSet{}
	for _, module := range s.maven.modules {
		candidates[module.dir] = true
	}
	for _, file := range s.files {
		if len(s.gradle.dirs) > 0 && strings.HasPrefix(path.Base(file.Path), "build.gradle") && !anyHolds(s.gradle.logic, file.Path) &&
			isFile(b.mirror.Path(path.Join(path.Dir(file.Path), ".project"))) {
			candidates[path.Dir(file.Path)] = true
		}
	}
	for _, module := range read.Modules {
		if len(module.Roots) > 0 {
			delete(candidates, module.Dir)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(candidates)) {
		if slices.ContainsFunc(filesUnder(s.files, path.Join(dir, "src")), func(f checkout.File) bool { return isJava(f.Path) }) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// importFailures returns why most of the project did not import, or nil if it did.
func (b *Builder) importFailures(ctx context.Context, server *jdtls.Server, s *survey, read *model) ([]notice.Note, error) {
	imported := map[Kind]int{}
	for _, module := range read.Modules {
		if len(module.Roots) > 0 {
			imported[module.Kind]++
		}
	}
	failed := len(imported) == 0 || len(s.gradle.dirs) > 0 && imported[Gradle] == 0 || len(b.unimported(s, read)) > imported[Maven]+imported[Gradle]
	if s.mode == asPlain || !failed {
		return nil, nil
	}
	if broken := s.brokenPoms(); broken != nil {
		return broken, nil
	}
	problems, err := server.Diagnostics(ctx)
	if err != nil {
		return nil, err
	}
	var causes []string
	for _, abs := range slices.Sorted(maps.Keys(problems)) {
		file, _ := b.mirror.Rel(abs)
		for _, problem := range problems[abs] {
			if problem.Severity == jdtls.Error && !isJava(file) {
				causes = append(causes, strings.TrimPrefix(file+": ", ".: ")+problem.Message)
			}
		}
	}
	for _, logged := range server.LoggedErrors() {
		causes = append(causes, rootCauses(logged))
	}
	if causes == nil {
		causes = []string{"it has no Java module that JDT.LS knows how to compile"}
	}
	return []notice.Note{b.importFailed(s, causes[0])}, nil
}

var exceptionName = lazyRegexp(`(Caused by: )?\b[a-z][\w.]+\.\w+(Exception|Error): `)

// rootCauses returns the messages in a logged stack trace.
func rootCauses(trace string) string {
	var messages []string
	for line := range strings.Lines(trace) {
		line = strings.TrimSpace(exceptionName().ReplaceAllString(line, ""))
		if line != "" && !strings.HasPrefix(line, "at ") && !strings.HasPrefix(line, "...") && !slices.Contains(messages, line) {
			messages = append(messages, line)
		}
	}
	return strings.Join(messages, " ")
}
