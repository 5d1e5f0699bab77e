package gradle

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
)

var compileErrorLine = lazyRegexp(`^(?:(\S.*\.java):(\d+): error: |e: (?:file://)?(.+\.kt):(\d+):\d+ )(.+)`)

// Test implements [project.Tester], with script/tests.gradle.
func (Tool) Test(ctx context.Context, run project.Run, order project.TestOrder) (*project.TestOutcome, error) {
	out, progress, succeeded := new(project.TestOutcome), run.Progress, false
	run.Progress = func(p notice.Progress) {
		p.Stage = project.TestStage
		progress.Report(p)
	}
	run.Log = project.WatchLines(run.Log, func(line string) {
		if class, ok := strings.CutPrefix(line, "jatlas test: "); ok {
			run.Progress(notice.Progress{Message: "Running " + class})
		} else if ended, ok := strings.CutPrefix(line, "jatlas ended: "); ok {
			if result, name, _ := strings.Cut(ended, " "); result != "SKIPPED" {
				progress.Report(project.TestEnded(name, result == "FAILURE"))
			}
		} else if match := compileErrorLine().FindStringSubmatch(line); match != nil {
			out.CompileErrors = append(out.CompileErrors, match[1]+match[3]+":"+match[2]+match[4]+": "+match[5])
		}
		succeeded = succeeded || strings.HasPrefix(line, "BUILD SUCCESSFUL")
	})
	events := filepath.Join(run.Work, "tests.jsonl")
	if err := os.RemoveAll(events); err != nil {
		return nil, err
	}
	s, err := newSession(ctx, run)
	if err != nil {
		return nil, err
	}
	said, err := s.execute(ctx, request{}, append([]string{"--continue", "-Pjatlas.tests=" + order.JVMOption}, order.Arguments...)...)
	switch {
	case ctx.Err() != nil:
	case err != nil:
		return nil, err
	case !succeeded:
		out.Failure = said.failure().Cause
	}
	out.Reports = run.TestReports()
	readTestEvents(events, out)
	return out, nil
}

func readTestEvents(file string, out *project.TestOutcome) {
	content, _ := os.ReadFile(file) // There is none if no test began.
	for line := range bytes.Lines(content) {
		var event struct{ Began, Ended *project.TestCase }
		switch {
		case json.Unmarshal(line, &event) != nil: // cut short
		case event.Began != nil:
			out.Unfinished = append(out.Unfinished, event.Began.Class+"#"+event.Began.Name)
		case event.Ended != nil:
			out.Cases = append(out.Cases, *event.Ended)
			if i := slices.Index(out.Unfinished, event.Ended.Class+"#"+event.Ended.Name); i >= 0 {
				out.Unfinished = slices.Delete(out.Unfinished, i, i+1)
			}
		}
	}
	// Gradle ends a test whose JVM died as skipped.
	if last := len(out.Cases) - 1; last >= 0 && out.Cases[last].Skipped && strings.Contains(out.Failure, "exit value") {
		out.Unfinished = append(out.Unfinished, out.Cases[last].Class+"#"+out.Cases[last].Name)
		out.Cases = out.Cases[:last]
	}
}
