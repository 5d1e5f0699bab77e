package panel

import (
	"context"
	"errors"
	"slices"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
	"jatlas/pkg/internal/testrun"
)

// liveResults is how many of the tests that have passed so far are named.
const liveResults = 8

// testPatience is how many seconds a test class or a step of the build may take, as on the command line.
const testPatience = 600

// A testRun is the project's latest run of tests from the panel.
type testRun struct {
	*visit
	// Job is nil if there has been none.
	Job *job[*query.RunTestsAnswer]
	reply[*query.RunTestsAnswer]
	Stopped bool
	// While it runs, Live holds what has failed and the latest of what has passed.
	Live           []notice.Progress
	Passed, Failed int
	Failures       pageOf[testrun.Failure]
	NotRun         pageOf[testrun.Name]
}

func latestRun(v *visit) testRun {
	shown := *v
	shown.Here = v.Here.With("part", "")
	run := testRun{visit: &shown, Job: v.panel.runs.of(v)}
	switch job := run.Job; {
	case job == nil:
	case job.Running:
		for _, ended := range slices.Backward(job.Ended) {
			if ended.Result == notice.Failing {
				run.Failed++
			} else if run.Passed++; run.Passed > liveResults {
				continue
			}
			run.Live = append(run.Live, ended)
		}
		slices.Reverse(run.Live)
	case errors.Is(job.err, context.Canceled):
		run.Stopped = true
	case job.err != nil:
		run.Problem = v.problemOf(job.err, "")
		run.Problem.Retry = ""
	default:
		run.Answer = job.answer
		run.Failures, run.NotRun = newPageOf(&shown, "failuresFrom", job.answer.Failed), newPageOf(&shown, "notRunFrom", job.answer.NotRun)
	}
	return run
}

// runOf returns the question that runs the tests which an impact lists.
func runOf(q query.Impact, impact *query.ImpactAnswer) query.RunTests {
	run := query.RunTests{Timeout: testPatience}
	switch {
	case len(q.Symbols) == 0:
		run.Base = q.Base
	case impact.RunAll:
		run.All = true
	default:
		for _, test := range impact.Tests {
			switch {
			case test.Excluded:
			case test.Method == "*" || test.Method == "":
				run.Tests = append(run.Tests, test.Class)
			default:
				run.Tests = append(run.Tests, test.Class+"#"+test.Method)
			}
		}
	}
	return run
}
