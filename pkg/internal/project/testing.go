package project

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"jatlas/pkg/internal/notice"
)

// A Tester is a Tool that can run a build's tests.
type Tester interface {
	// Test runs the real build in the mirror, and reports progress at each of its
	// steps and each test class. A build that fails is no error. If ctx ends, the
	// outcome holds what was known by then.
	Test(ctx context.Context, run Run, order TestOrder) (*TestOutcome, error)
}

// A TestOrder says which tests of one build to run.
type TestOrder struct {
	// Arguments are the tool's, goal or task included.
	Arguments []string
	// JVMOption, if any, is added to those of each JVM that the build starts for tests.
	JVMOption string
}

// A TestOutcome is what one run of a build's tests showed. Its texts are the tool's
// own, with the mirror's paths and any secrets.
type TestOutcome struct {
	Cases []TestCase
	// Unfinished names the tests, or their classes, that began and did not end.
	Unfinished []string
	// Failure says why the build failed, if that was not just for failing tests.
	Failure string
	// CompileErrors each start with a file and a line.
	CompileErrors []string
	// Reports are the absolute paths of the JUnit XML that the build wrote.
	Reports []string
}

// A TestCase is one invocation of a test, by its runner's names.
type TestCase struct {
	// Name starts with the method's, unless the case stands for its whole class.
	Class, Name     string
	Failed, Skipped bool
	// Trace is a failure as Java prints it.
	Trace string
}

// TestStage is the stage of a test run's progress.
const TestStage = "test"

// TestEnded reports that a test, or a class of them, has ended.
func TestEnded(name string, failed bool) notice.Progress {
	result := notice.Passed
	if failed {
		result = notice.Failing
	}
	return notice.Progress{Stage: TestStage, Message: name + " " + result, Result: result}
}

// FiltersByTag reports whether some task runs tests only with, or without, certain
// tags, categories or groups.
func (m *Model) FiltersByTag() bool {
	for _, module := range m.Modules {
		for _, task := range module.Tests {
			for option, values := range task.Options {
				for _, kind := range []string{"groups", "tags", "categories"} {
					if len(values) > 0 && strings.HasSuffix(strings.ToLower(option), kind) {
						return true
					}
				}
			}
		}
	}
	return false
}

// TestReports lists the JUnit XML that builds have left in the mirror.
func (r Run) TestReports() (files []string) {
	_ = filepath.WalkDir(r.Mirror.Base(), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		// TestNG repeats its results there, and a resource may look like a report.
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "junitreports" || strings.HasSuffix(entry.Name(), "classes") || entry.Name() == "resources"):
			return fs.SkipDir
		case entry.Type().IsRegular() && strings.HasPrefix(entry.Name(), "TEST-") && strings.HasSuffix(path, ".xml"):
			if rel, _ := r.Mirror.Rel(path); !r.Mirror.IsCopy(rel) {
				files = append(files, path)
			}
		}
		return nil
	})
	return files
}

// WatchLines returns a writer that passes its text on to log, and each line to read.
func WatchLines(log io.Writer, read func(line string)) io.Writer {
	return io.MultiWriter(log, &lineReader{read: read})
}

type lineReader struct {
	read    func(string)
	partial []byte
}

func (l *lineReader) Write(text []byte) (int, error) {
	l.partial = append(l.partial, text...)
	for {
		line, rest, whole := bytes.Cut(l.partial, []byte("\n"))
		if !whole {
			return len(text), nil
		}
		l.partial = rest
		l.read(strings.TrimRight(string(line), "\r"))
	}
}

// RequireBuild refuses to run the tests of a model that no build made.
func (m *Model) RequireBuild() error {
	if !m.Prebuilt {
		return nil
	}
	return notice.Bad("needs-import", "tests are run by the project's build, and --classes runs nothing of the project", "Ask again without --classes.")
}
