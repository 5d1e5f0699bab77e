package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"jatlas/jdtls"
	"jatlas/pkg/internal/archive"
	"jatlas/pkg/internal/notice"
)

// otherLanguages names, by extension, the JVM languages that JDT.LS does not compile.
var otherLanguages = map[string]string{".kt": "Kotlin", ".scala": "Scala", ".groovy": "Groovy"}

// scrub removes the cache's paths from a tool's message.
func (b *Builder) scrub(message string) string {
	return strings.ReplaceAll(b.mirror.Scrub(message), b.dir, "JATLAS_HOME")
}

// explain gives an error from the server or the cache its next step.
func (b *Builder) explain(err error) error {
	if _, known := errors.AsType[*notice.Error](err); known || err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok && strings.HasPrefix(failed.Path, realPath(string(b.home))) {
		return notice.Failed("cache-unwritable", fmt.Sprintf("cannot write to the cache %s: %v", b.home, failed.Err),
			"Free some space there, or set JATLAS_HOME to a folder that you can write to.")
	}
	return notice.Failed("jdtls-failed", b.scrub(err.Error()), `Ask again, or run "jatlas doctor" to check this machine.`)
}

// firstMode skips the ways to import that are known to fail.
func (s *survey) firstMode() (mode, []notice.Note) {
	var failures []notice.Note
	for _, file := range slices.Sorted(maps.Keys(s.maven.broken)) {
		failures = append(failures, notice.Notef("broken-build-file", "%s cannot be read: %s. Fix it, then ask again.", file, s.maven.broken[file]))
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

// importFailures returns why a build's sources are in no module, or nil if all
// builds imported or the server knows of no fault.
func (b *Builder) importFailures(ctx context.Context, server *jdtls.Server, s *survey, read *model) ([]notice.Note, error) {
	if s.mode == asPlain {
		return nil, nil
	}
	var lacking []string
	for _, module := range s.maven.modules {
		if found := read.moduleOf(module.dir); found == nil || found.Dir != module.dir || len(found.Roots) == 0 {
			lacking = append(lacking, module.dir)
		}
	}
	gradleImported := slices.ContainsFunc(read.Modules, func(m storedModule) bool { return m.Kind == Gradle && len(m.Roots) > 0 })
	if lacking == nil && (len(s.gradle.dirs) == 0 || gradleImported) && len(read.Modules) > 0 {
		return nil, nil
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
				causes = append(causes, file+": "+problem.Message)
			}
		}
	}
	if causes == nil && len(read.Modules) > 0 && (len(s.gradle.dirs) == 0 || gradleImported) {
		return nil, nil // modules of profiles that are not active
	}
	for _, logged := range server.LoggedErrors() {
		causes = append(causes, rootCauses(logged))
	}
	if causes == nil {
		causes = []string{"it has no Java module that JDT.LS knows how to compile"}
	}
	return []notice.Note{b.importFailed(s, causes[0])}, nil
}

var exceptionName = regexp.MustCompile(`(Caused by: )?\b[a-z][\w.]+\.\w+(Exception|Error): `)

// rootCauses returns the messages in a logged stack trace.
func rootCauses(trace string) string {
	var messages []string
	for line := range strings.Lines(trace) {
		line = strings.TrimSpace(exceptionName.ReplaceAllString(line, ""))
		if line != "" && !strings.HasPrefix(line, "at ") && !strings.HasPrefix(line, "...") && !slices.Contains(messages, line) {
			messages = append(messages, line)
		}
	}
	return strings.Join(messages, " ")
}

var (
	// m2e reports these too, and the model's list of missing libraries says them better.
	repeatedProblem = regexp.MustCompile(`references non existing library|is missing required library|Unresolved dependency:`)
	missingArtifact = regexp.MustCompile(`Missing artifact (\S+)|could not be resolved|Could not (find|transfer) artifact|Failed to read artifact descriptor`)
	brokenClasspath = regexp.MustCompile(`Unbound classpath|is missing required Java project|cannot be built|was not built|Archive for required library|Illegal type of archive`)
	// These concern an editor, and not what is compiled.
	harmlessProblem = regexp.MustCompile(`not covered by lifecycle configuration|is not up-to-date with pom.xml|Build path specifies execution environment|compiler compliance specified|has no explicit encoding set|is missing required source folder`)
	unresolvedName  = regexp.MustCompile(`cannot be resolved`)
)

// judge turns the server's diagnostics and the survey into what users are told.
func (b *Builder) judge(s *survey, problems map[string][]jdtls.Diagnostic) outcome {
	known := &b.state.Import
	out := outcome{Diagnostics: map[string][]Diagnostic{}}
	var unresolvedCauses, buildErrors []string
	unresolved := map[string]bool{}
	for _, abs := range slices.Sorted(maps.Keys(problems)) {
		file, ok := b.mirror.Rel(abs)
		if !ok {
			continue
		}
		module := s.model.moduleOf(file)
		isSource, isFolder := isJava(file), !isJava(file) && isDir(abs)
		for _, problem := range problems[abs] {
			failed := problem.Severity == jdtls.Error
			switch message := problem.Message; {
			case problem.Severity > jdtls.Warning || !isSource && (harmlessProblem.MatchString(message) || repeatedProblem.MatchString(message)):
				continue
			case isSource:
				if failed && module != nil && unresolvedName.MatchString(message) {
					unresolved[module.Dir] = true
				}
			case failed && missingArtifact.MatchString(message):
				unresolvedCauses = append(unresolvedCauses, message)
			case failed || brokenClasspath.MatchString(message):
				buildErrors = append(buildErrors, file+": "+b.brief(message))
			}
			if isFolder {
				continue
			}
			d := Diagnostic{Line: problem.Range.Start.Line, Column: problem.Range.Start.Column, Severity: "warning", Message: b.scrub(problem.Message)}
			if failed {
				d.Severity = "error"
			}
			out.Diagnostics[file] = append(out.Diagnostics[file], d)
		}
	}
	for file, list := range out.Diagnostics {
		slices.SortFunc(list, func(a, b Diagnostic) int {
			return cmp.Or(a.Line-b.Line, a.Column-b.Column, strings.Compare(a.Message, b.Message))
		})
		out.Diagnostics[file] = slices.Compact(list)
	}

	switch known.Mode {
	case asPlain:
		out.Gaps = slices.Clone(known.Failure)
		out.Gaps[0].Message += " Until then, the sources are compiled as one plain folder."
		out.Retry = len(s.maven.broken) == 0
	case localGradle:
		out.Notes = append(out.Notes, notice.Notef("gradle-wrapper-unused",
			"The wrapper's Gradle could not be downloaded, so the build was imported with the one in %s.", installedGradle()))
	}
	if gap, ok := b.dependencyGap(s, unresolvedCauses); ok {
		out.Gaps, out.Retry = append(out.Gaps, gap), true
	}
	if buildErrors != nil {
		out.Gaps = append(out.Gaps, notice.Notef("build-problem", "The build has a fault: %s. Fix it, then ask again.", notice.Some(sortedSet(buildErrors))))
	}
	modules := s.model.modules()
	out.Gaps = slices.Concat(out.Gaps, s.generatedGaps(modules, unresolved), s.languageGaps(), s.levelGaps(), b.lombokGaps(s))
	if unreadable := s.Tree.Unreadable(); slices.ContainsFunc(unreadable, func(file string) bool { return isJava(file) || strings.HasSuffix(file, "/") }) {
		out.Gaps = append(out.Gaps, notice.Notef("unreadable-files", "Cannot read %s. Check the permissions.", notice.Some(sortedSet(unreadable))))
	}
	return out
}

func (b *Builder) dependencyGap(s *survey, causes []string) (notice.Note, bool) {
	var names []string
	for _, entry := range s.model.Missing {
		names = append(names, cmp.Or(entry.Coordinates, relativeTo(b.root, entry.Path)))
	}
	var reason string
	for _, cause := range causes {
		if match := missingArtifact.FindStringSubmatch(cause); match[1] == "" {
			reason = cmp.Or(reason, " ("+b.brief(cause)+")")
		} else if len(s.model.Missing) == 0 {
			names = append(names, match[1])
		}
	}
	if names == nil && causes == nil {
		return notice.Note{}, false
	}
	action := "Put it in place, then ask again."
	switch {
	case b.state.Import.Offline:
		action = "Ask again without --offline."
	case len(s.maven.projects) > 0:
		action = fmt.Sprintf("Run %q to see why, and ask again when it passes.", s.command("mvn", "-U test-compile"))
	case len(s.gradle.dirs) > 0:
		action = fmt.Sprintf("Run %q to see why, and ask again when it passes.", s.command("gradle", "testClasses"))
	}
	return notice.Notef("unresolved-dependency", "Could not resolve %s%s. %s", cmp.Or(notice.Some(sortedSet(names)), "a dependency"), reason, action), true
}

// languageGaps reports sources in languages that JDT.LS does not compile.
func (s *survey) languageGaps() []notice.Note {
	files := map[string][]string{}
	for _, file := range s.files {
		language := otherLanguages[path.Ext(file.Path)]
		if language == "" || s.gradle.isBuildLogic(file.Path) || hasSegment(file.Path, "resources") || strings.Contains(file.Path, "src/it/") {
			continue
		}
		module := s.model.moduleOf(file.Path)
		if module != nil && (under(path.Join(module.Dir, "src"), file.Path) ||
			slices.ContainsFunc(module.Roots, func(root Root) bool { return under(root.Dir, file.Path) })) {
			files[language] = append(files[language], file.Path)
		}
	}
	var gaps []notice.Note
	for _, language := range slices.Sorted(maps.Keys(files)) {
		gaps = append(gaps, notice.Notef("other-language",
			"%s sources are not compiled (%s), so their declarations and calls are not seen, and Java code that uses them has errors. Run your own build and pass its output with --classes.",
			language, notice.Some(sortedSet(files[language]))))
	}
	return gaps
}

// levelGaps reports a source level that no JDK on this machine reaches.
func (s *survey) levelGaps() []notice.Note {
	release := archive.JDKRelease(s.model.JDK)
	for _, module := range s.model.Modules {
		if module.Level > release && release > 0 {
			return []notice.Note{notice.Notef("jdk-too-old",
				`Module %s is written for Java %d, and the newest JDK found is %d. Install a newer one, set JAVA_HOME to it, and run "jatlas clean".`,
				module.Name, module.Level, release)}
		}
	}
	return nil
}
