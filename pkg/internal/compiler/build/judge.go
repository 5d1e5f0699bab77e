package build

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"jatlas/jdtls"
	"jatlas/pkg/internal/java/archive"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/checkout"
)

// otherLanguages names, by extension, the JVM languages that JDT.LS does not compile.
var otherLanguages = map[string]string{".kt": "Kotlin", ".scala": "Scala", ".groovy": "Groovy"}

var (
	// m2e reports these too, and the model's list of missing libraries says them better.
	repeatedProblem = lazyRegexp(`references non existing library|is missing required library`)
	missingArtifact = lazyRegexp(`(?:Missing artifact|Unresolved dependency:) (\S+)|could not be resolved|Could not (find|transfer) artifact|Failed to read artifact descriptor`)
	brokenClasspath = lazyRegexp(`Unbound classpath|is missing required Java project|cannot be built|was not built|Archive for required library|Illegal type of archive`)
	// These concern an editor, and not what is compiled.
	harmlessProblem = lazyRegexp(`not covered by lifecycle configuration|is not up-to-date with pom.xml|Build path specifies execution environment|compiler compliance specified|has no explicit encoding set|is missing required source folder`)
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
		isSource, isFolder := isJava(file), !isJava(file) && isDir(abs)
		for _, problem := range problems[abs] {
			failed := problem.Severity == jdtls.Error
			switch message := problem.Message; {
			case problem.Severity > jdtls.Warning || !isSource && (harmlessProblem().MatchString(message) || repeatedProblem().MatchString(message)):
				continue
			case isSource:
				if failed && strings.Contains(message, "cannot be resolved") {
					if module := s.model.moduleOf(file); module != nil {
						unresolved[module.Dir] = true
					}
				}
			case missingArtifact().MatchString(message):
				unresolvedCauses = append(unresolvedCauses, message)
			case failed || brokenClasspath().MatchString(message):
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
	if known.Mode != asPlain {
		out.Gaps = s.brokenPoms()
		if dirs := b.unimported(s, s.model); dirs != nil {
			out.Gaps = append(out.Gaps, notice.Notef("module-not-imported",
				"JDT.LS could not import %s, so the sources there are not compiled. Run your own build and pass its output with --classes.", notice.Some(dirs)))
		}
	}
	if gap, ok := b.dependencyGap(s, unresolvedCauses); ok {
		out.Gaps, out.Retry = append(out.Gaps, gap), true
	}
	if buildErrors != nil {
		out.Gaps = append(out.Gaps, notice.Notef("build-problem", "The build has a fault: %s. Fix it, then ask again.", notice.Some(sortedSet(buildErrors))))
	}
	if gaps := b.lombokGaps(s); gaps != nil {
		out.Gaps, out.Retry = append(out.Gaps, gaps...), true
	}
	out.Gaps = slices.Concat(out.Gaps, s.generatedGaps(s.model.modules(), unresolved), s.languageGaps(), s.levelGaps())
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
		if match := missingArtifact().FindStringSubmatch(cause); match[1] == "" {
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
		if module != nil && (checkout.Holds(path.Join(module.Dir, "src"), file.Path) ||
			slices.ContainsFunc(module.Roots, func(root Root) bool { return checkout.Holds(root.Dir, file.Path) })) {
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
