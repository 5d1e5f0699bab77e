package gradle

import (
	"bytes"
	"cmp"
	"io"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/mirror"
	"jatlas/pkg/internal/project/record"
)

// An output passes what Gradle prints on to the log, and learns from it.
type output struct {
	log      io.Writer
	progress notice.Reporter

	partial []byte
	// complete says that every project was recorded.
	complete bool
	// last holds the latest lines, and problems those that name an error in a source.
	last, problems []string
}

const maxLines = 400

// The patterns are compiled at first use, since every command would pay for them.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	progressLine = lazyRegexp(`^jatlas: (\d+)/(\d+) (.*)`)
	// As Kotlin since and before 1.8, Scala and Groovy word an error.
	problemLine = lazyRegexp(`^(?:e: |\[Error\] )?(.+?\.(?:kt|scala|groovy)):(?: \(| )?(\d+)(?:(?::|, )(\d+)\)?)?:? (.+)`)
	whereLine   = lazyRegexp(`\* Where:\n.*?'(.+)'(?: line: (\d+))?`)
	wentWrong   = lazyRegexp(`(?s)\* What went wrong:\n(.*?)(?:\n\* |$)`)
	causeMark   = lazyRegexp(`(?m)^\s*> `)
	configuring = lazyRegexp(`A problem occurred (?:configuring|evaluating) project '(:[^']+)'`)
	downloading = lazyRegexp(`Could not (resolve|download|GET|HEAD)|was not found in any of the following sources|No cached version`)
	networking  = lazyRegexp(`Could not (GET|HEAD)|could not resolve plugin artifact|timed out`)
)

func (o *output) Write(data []byte) (int, error) {
	o.partial = append(o.partial, data...)
	for {
		line, rest, found := bytes.Cut(o.partial, []byte("\n"))
		if !found {
			return o.log.Write(data)
		}
		o.partial = rest
		o.read(strings.TrimRight(string(line), "\r"))
	}
}

func (o *output) read(line string) {
	if match := progressLine().FindStringSubmatch(line); match != nil {
		done, total := number(match[1]), number(match[2])
		o.complete = total > 0 && done == total
		o.progress.Report(notice.Progress{Stage: "import", Message: match[3], Done: int64(done), Total: int64(total)})
		return
	}
	if task, ok := strings.CutPrefix(line, "> Task "); ok && !strings.Contains(task, " ") && !strings.Contains(task, ":jatlas") {
		o.progress.Report(notice.Progress{Stage: "import", Message: "Running " + task})
	}
	if len(o.problems) < maxLines && problemLine().MatchString(line) {
		o.problems = append(o.problems, line)
	}
	if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "\tat ") && !strings.HasPrefix(line, "Picked up ") {
		o.last = append(o.last[max(0, len(o.last)-maxLines):], line)
	}
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// failure says why a run stopped.
func (o *output) failure() *record.Gap {
	text := strings.Join(o.last, "\n")
	gap := &record.Gap{Code: record.ImportFailed}
	if match := whereLine().FindStringSubmatch(text); match != nil && !strings.HasSuffix(match[1], "jatlas.init.gradle") {
		gap.Code, gap.File, gap.Line = record.BrokenBuildFile, match[1], number(match[2])
	}
	match := wentWrong().FindStringSubmatch(text)
	if match == nil {
		said := slices.DeleteFunc(slices.Clone(o.last), func(line string) bool { return noise().MatchString(line) })
		gap.Cause = cmp.Or(strings.Join(said[max(0, len(said)-2):], " "), "Gradle ended without a word")
		return gap
	}
	// Each cause is marked, and the innermost says most.
	causes := causeMark().Split(match[1], -1)
	gap.Cause = strings.Join(strings.Fields(causes[len(causes)-1]), " ")
	gap.Download = downloading().MatchString(match[1])
	gap.Transient = networking().MatchString(match[1])
	return gap
}

var noise = lazyRegexp(`^(BUILD |> Task |\d+ actionable|To honour the JVM|Daemon will be stopped|Searched in|Required by|\s)`)

// brokenProject returns the path of the subproject whose configuration stopped the
// run, or "".
func (o *output) brokenProject() string {
	matches := configuring().FindAllStringSubmatch(strings.Join(o.last, "\n"), -1)
	if matches == nil {
		return ""
	}
	return matches[len(matches)-1][1]
}

// addDiagnostics gives a recording the errors of other languages' compilers.
func (o *output) addDiagnostics(r *project.Recording, m *mirror.Mirror) {
	for _, line := range o.problems {
		match := problemLine().FindStringSubmatch(line)
		file := match[1]
		if address, err := url.Parse(file); err == nil && address.Scheme == "file" {
			if file = address.Path; filepath.VolumeName(file[1:]) != "" {
				file = file[1:]
			}
		}
		rel, mirrored := m.Rel(filepath.FromSlash(file))
		diagnostic := project.Diagnostic{Line: number(match[2]), Column: max(number(match[3]), 1), Severity: project.Error, Message: m.Scrub(match[4])}
		if mirrored && len(r.Gaps) > 0 && !slices.Contains(r.Diagnostics[rel], diagnostic) {
			r.Diagnostics[rel] = append(r.Diagnostics[rel], diagnostic)
		}
	}
	for _, list := range r.Diagnostics {
		slices.SortStableFunc(list, func(a, b project.Diagnostic) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	}
}
