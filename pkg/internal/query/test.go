package query

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/testrun"
)

// RunTests asks for a run of the named tests, or of those that [Impact] selects.
type RunTests struct {
	Tests    []string `json:"tests" operand:"[TEST]..." kind:"symbol" arg:"tests,test" help:"run these test classes or methods"`
	Base     string   `json:"base" flag:"base REV" help:"select for the change since the merge base of this git REV (default HEAD)"`
	All      bool     `json:"all" flag:"all" help:"run every test"`
	Reports  string   `json:"reports" flag:"reports DIR" kind:"path" arg:"-" help:"copy the build's JUnit XML to DIR"`
	NoRecord bool     `json:"noRecord" flag:"no-record" arg:"-" help:"run the tests without recording them"`
	Timeout  int      `json:"timeout" flag:"timeout SECONDS" default:"600" help:"stop when a test class or a step of the build takes SECONDS; 0 is never"`
}

func (RunTests) declaration() Declaration {
	return Declaration{
		Commands: []Command{{
			Name: "test", Group: JudgeChange,
			Short: "Run the tests that a change affects, or the named ones",
			Long: `Run the tests that "jatlas impact" selects, or else the named ones, with the
project's own Maven or Gradle build, in a copy of the checkout.

The exit code is 1 if a test failed, and 3 if one did not run.`,
			Examples: []string{"jatlas test", "jatlas test OrderServiceTest#placesAnOrder", "jatlas test --base origin/main --reports reports"},
		}},
		Tool: &Tool{
			Name: "runTests", Title: "Run tests",
			Description: "Run the named tests, or else the affected ones, in a copy.",
			Example:     `{"tests": ["OrderServiceTest"]}`,
			RunsCode:    true,
		},
		NeedsImport: true,
	}
}

func (RunTests) newAnswer() *RunTestsAnswer { return new(RunTestsAnswer) }

func (q RunTests) validate() error {
	if len(q.Tests) > 0 && (q.All || q.Base != "") || q.All && q.Base != "" {
		return notice.Bad("usage", "named tests, a base and all are three ways to choose tests", "Give one of them.")
	}
	return nil
}

// RunTestsAnswer says what became of the tests. Its counts are of methods.
type RunTestsAnswer struct {
	Ran     int               `json:"ran"`
	Skipped int               `json:"skipped"`
	Failed  []testrun.Failure `json:"failed"`
	NotRun  []testrun.Name    `json:"notRun"`
	Gate
}

func (a *RunTestsAnswer) lists() []list { return []list{rowsOf(&a.Failed), rowsOf(&a.NotRun)} }

func (q RunTests) answer(ctx context.Context, s *session) (Answer, error) {
	if err := s.compiled(ctx); err != nil {
		return nil, err
	}
	if err := s.state.Model.RequireBuild(); err != nil {
		return nil, err
	}
	a := &RunTestsAnswer{Gate: s.gate(s.confined())}
	order := testrun.Order{State: s.state, All: q.All, Named: len(q.Tests) > 0, Patience: time.Duration(q.Timeout) * time.Second, Reports: q.Reports, Unrecorded: q.NoRecord}
	choose := q.chooseAffected
	if order.All || order.Named {
		choose = q.chooseNamed
	}
	chosen, err := choose(ctx, s, &order, &a.Outcome)
	if err != nil {
		return nil, err
	}
	order.Chosen = func(test framework.Test) bool { return chosen[keyOfTest(test)] }
	result, err := s.workspace.RunTests(ctx, s.request(), order)
	if err != nil {
		return nil, err
	}
	a.gap(result.Gaps...)
	a.note(result.Notes...)
	a.Ran, a.Skipped, a.Failed, a.NotRun, a.Failing = result.Ran, result.Skipped, result.Failed, result.NotRun, len(result.Failed)
	return a, nil
}

type testKey struct {
	class  graph.Type
	method graph.Method
}

func keyOfTest(test framework.Test) testKey { return testKey{test.Class, test.Method} }

func (q RunTests) chooseAffected(ctx context.Context, s *session, order *testrun.Order, outcome *Outcome) (map[testKey]bool, error) {
	selection := s.confined()
	result, err := s.analyzeImpact(ctx, Impact{Base: q.Base}, &selection)
	if err != nil {
		return nil, err
	}
	// What the index lacks cannot alter a run of all tests.
	if selection.Complete || result.RunAll {
		outcome.note(selection.Notes...)
	} else {
		outcome.gap(selection.Notes...)
	}
	chosen := map[testKey]bool{}
	for _, test := range result.Tests {
		chosen[keyOfTest(test.Test)] = true
	}
	order.Known, order.All = result.Known, result.RunAll
	return chosen, nil
}

// chooseNamed also chooses the tests that the named ones need.
func (q RunTests) chooseNamed(_ context.Context, s *session, order *testrun.Order, _ *Outcome) (map[testKey]bool, error) {
	order.Known = framework.Tests(s.state.Graph)
	chosen := map[testKey]bool{}
	var choose func(test framework.Test)
	choose = func(test framework.Test) {
		if !chosen[keyOfTest(test)] {
			chosen[keyOfTest(test)] = true
			for _, i := range test.Needs {
				choose(order.Known[i])
			}
		}
	}
	for _, name := range q.Tests {
		found, err := s.state.Resolve(name)
		if err != nil {
			return nil, err
		}
		isNamed := func(t graph.Type) bool { return slices.Contains(found.Types, t) }
		matched := false
		for _, test := range order.Known {
			inClass := slices.ContainsFunc(test.Class.Ancestors(), isNamed) || isNamed(test.Top)
			if found.Whole && inClass || !found.Whole && (inClass || len(found.Types) == 0) && slices.Contains(found.Nodes, test.Method.Node()) {
				matched = true
				choose(test)
			}
		}
		if !matched {
			return nil, notice.Bad("not-a-test", fmt.Sprintf("%q is no test, and holds none", name), `Name a test class or method. "jatlas impact `+name+`" lists the tests that reach it.`)
		}
	}
	return chosen, nil
}

// Text implements [Answer].
func (a *RunTestsAnswer) Text() string {
	var b strings.Builder
	switch ran := format.Counted(a.Ran, "test"); {
	case a.Failing > 0:
		fmt.Fprintf(&b, "%s ran, and %d failed.", ran, a.Failing)
	case !a.Complete:
		fmt.Fprintf(&b, "No pass: %s ran, and the run is incomplete.", ran)
	case a.Ran == 0:
		b.WriteString("No test had to run.")
	default:
		fmt.Fprintf(&b, "%s passed.", ran)
	}
	if a.Skipped > 0 {
		fmt.Fprintf(&b, " %d skipped.", a.Skipped)
	}
	b.WriteString("\n")
	for _, failure := range a.Failed {
		fmt.Fprintf(&b, "\n%s\n", failure.Name)
		for line := range strings.Lines(failure.Message) {
			b.WriteString("  " + strings.TrimRight(line, "\n") + "\n")
		}
		for _, frame := range failure.Frames {
			format.WriteRow(&b, 2, "at "+format.ShortName(frame.Method), frame.Place())
		}
	}
	var missed []string
	for _, name := range a.NotRun {
		missed = append(missed, name.String())
	}
	format.WriteSection(&b, "Not run", missed)
	return b.String()
}
