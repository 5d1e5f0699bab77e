package maven

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"jatlas/internal/junit"
	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
)

// Test implements [project.Tester].
func (Tool) Test(ctx context.Context, run project.Run, order project.TestOrder) (*project.TestOutcome, error) {
	log := &testLog{progress: run.Progress}
	run.Log = project.WatchLines(run.Log, log.read)
	l, err := newLauncher(ctx, run)
	if err != nil {
		return nil, err
	}
	if err := l.leaveRecorderOut(); err != nil {
		return nil, err
	}
	// The tests' JVMs may write to no other temporary folder.
	l.env = append(l.env, l.toolOptions([]string{"-Djava.io.tmpdir=" + run.Temp()}))
	// A failing test keeps no later module's tests from running.
	args := []string{"--fail-at-end", "-Dmaven.test.failure.ignore=true", "-DtrimStackTrace=false"}
	if order.JVMOption != "" { // A pom's own argLine would override one given here.
		args = append(args, `-Dmaven.surefire.debug="`+order.JVMOption+`"`, `-Dmaven.failsafe.debug="`+order.JVMOption+`"`)
	}
	if _, err = l.run(ctx, map[string]string{}, append(args, order.Arguments...)...); err != nil && ctx.Err() == nil {
		return nil, err
	}
	out := &log.outcome
	out.Reports = run.TestReports()
	for _, file := range out.Reports {
		cases, err := readReport(file)
		if err != nil {
			out.Failure = cmp.Or(out.Failure, "The report "+filepath.Base(file)+" cannot be read: "+err.Error())
		}
		out.Cases = append(out.Cases, cases...)
	}
	if !log.ended && ctx.Err() == nil {
		out.Failure = cmp.Or(out.Failure, log.firstError, log.unexplained(out))
	}
	return out, nil
}

// leaveRecorderOut switches to a copy of the extension whose one component is TestRun.
func (l *launcher) leaveRecorderOut() error {
	dir := filepath.Join(l.terms.Work, "extension")
	err := errors.Join(os.RemoveAll(dir), os.CopyFS(dir, os.DirFS(l.extension)),
		os.WriteFile(filepath.Join(dir, "META-INF", "sisu", "javax.inject.Named"), []byte("jatlas.maven.TestRun\n"), 0o600))
	l.extension = dir
	return err
}

// A testLog learns from Maven's lines.
type testLog struct {
	progress notice.Reporter
	outcome  project.TestOutcome
	// ended says that the build succeeded, or failed only for its tests.
	ended            bool
	firstError, last string
}

// unexplained is the cause of a build that logged neither its end nor an error. With
// --quiet in the project's options, a good one does that too.
func (t *testLog) unexplained(out *project.TestOutcome) string {
	if len(out.Cases) > 0 {
		return ""
	}
	return strings.TrimSpace("Maven ran no test. " + t.last)
}

var (
	runningLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:\[INFO\] )?Running ([\pL\pN_$.]+)$`) })
	compileLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\[ERROR\] (.+\.(?:java|kt|groovy|scala)):(?:\[| \()?(\d+)(?:(?:, ?|:)\d+)?[\]):]? (.+)`)
	})
)

func (t *testLog) read(line string) {
	out := &t.outcome
	report := func(message string) { t.progress.Report(notice.Progress{Stage: project.TestStage, Message: message}) }
	message, isError := strings.CutPrefix(line, "[ERROR] ")
	if isError {
		t.firstError = cmp.Or(t.firstError, strings.TrimSpace(message))
	}
	t.last = cmp.Or(strings.TrimSpace(line), t.last)
	if match := runningLine().FindStringSubmatch(line); match != nil {
		out.Unfinished = append(out.Unfinished, match[1])
		report("Running " + match[1])
	} else if match := compileLine().FindStringSubmatch(line); match != nil {
		if problem := match[1] + ":" + match[2] + ": " + match[3]; !slices.Contains(out.CompileErrors, problem) {
			out.CompileErrors = append(out.CompileErrors, problem)
		}
	}
	switch {
	case strings.Contains(line, "Tests run: ") && strings.Contains(line, "Time elapsed"):
		// Old releases do not say of which class.
		i := slices.IndexFunc(out.Unfinished, func(class string) bool { return strings.HasSuffix(line, " in "+class) })
		if i < 0 {
			i = len(out.Unfinished) - 1
		}
		if i >= 0 {
			t.progress.Report(project.TestEnded(out.Unfinished[i], strings.Contains(line, "<<< ")))
			out.Unfinished = slices.Delete(out.Unfinished, i, i+1)
		}
	case strings.HasPrefix(line, "[INFO] --- "):
		report(strings.Trim(strings.TrimPrefix(line, "[INFO] "), "- "))
	case strings.HasPrefix(line, "[INFO] Downloaded "):
		report("Downloading what the build needs")
	case line == "[INFO] BUILD SUCCESS":
		t.ended = true
	case line == "[INFO] BUILD FAILURE": // A test may have run a build of its own.
		t.ended = false
	case isError && strings.Contains(message, "The forked VM terminated"):
		out.Failure = "The tests' JVM ended early. A test may have called System.exit, or crashed it."
	case isError && (strings.Contains(message, "There was an error in the forked process") || strings.Contains(message, "There was a timeout")):
		out.Failure = cmp.Or(out.Failure, message)
	case isError && strings.HasPrefix(message, "Failed to execute goal"):
		if t.ended = strings.Contains(message, "There are test failures"); !t.ended {
			out.Failure = cmp.Or(out.Failure, strings.TrimSuffix(message, " -> [Help 1]"))
		}
	}
}

func readReport(file string) (cases []project.TestCase, err error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	reported, err := junit.Decode(charset.NewXMLDecoder(content))
	for _, c := range reported {
		cases = append(cases, project.TestCase{Class: c.Class, Name: c.Name, Skipped: c.Skipped, Failed: c.Failed, Trace: c.Trace})
	}
	return cases, err
}
