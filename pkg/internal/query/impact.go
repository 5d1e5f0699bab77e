package query

import (
	"cmp"
	"context"
	"strings"

	"jatlas/pkg/internal/analysis/impact"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/checkout"
)

// Impact asks what a change affects.
type Impact struct {
	// Base is the revision whose merge base the working tree is compared
	// with. Empty is HEAD.
	Base string `json:"base" flag:"base REV" help:"compare with the merge base of this git REV (default HEAD)" brief:"A git revision. Default HEAD."`
	// Symbols, if not empty, are taken as the change instead of a diff.
	Symbols []string `json:"symbols" operand:"[SYMBOL]..." kind:"symbol" arg:"symbols,symbol" brief:"The change, in place of a diff." help:"take these types, methods or fields as the change, in place of a diff"`
	// Static has the graph alone decide.
	Static bool `json:"static" flag:"static" help:"ignore recorded test runs" brief:"Ignore recorded test runs."`
}

func (Impact) declaration() Declaration {
	return Declaration{
		Commands: []Command{{
			Name: "impact", Group: JudgeChange,
			Short: "Show what a change affects, and the tests to run",
			Long: `Show the members that the working tree changes, or else the named symbols, with
the entry points that reach them and the tests to run.

The formats maven and gradle print the arguments that run just those tests, and
markdown is a pull-request comment.`,
			Examples: []string{
				"jatlas impact",
				"jatlas impact OrderService#place",
				"jatlas impact --base origin/main --format maven",
			},
		}},
		Tool: &Tool{
			Name: "analyzeImpact", Title: "Find what a change affects",
			Description: "List the members that the working tree changes, the routes and other entry points that reach them, and the tests to run, " +
				"each with the chain of calls that explains it. Give symbols to ask before editing.",
			Example:     `{"base": "origin/main"}`,
			FormatBrief: "markdown is a pull-request comment; maven and gradle are the arguments that run just the selected tests.",
		},
		Formats: ImpactFormats,
	}
}

func (Impact) newAnswer() *ImpactAnswer { return new(ImpactAnswer) }

// A Test is a test that a change can affect.
type Test struct {
	Class  string `json:"class"`
	Method string `json:"method"`
	Module string `json:"module"`
	// Reason is changed, calls, recorded, fixture, context, reflection, depends, unmodelled or widened.
	Reason string `json:"reason"`
	// Why is a chain of calls from the test to something that changed.
	Why []Call `json:"why"`
	// Excluded says that the build does not hand it to a runner.
	Excluded bool `json:"excluded"`
}

// A Contract is a route, a statement or a public signature that has changed.
type Contract struct {
	// Change is added, removed or changed.
	Change string   `json:"change"`
	Name   string   `json:"name"`
	Users  []string `json:"users"`
}

// An AffectedEntryPoint is an entry point with its chain to the change.
type AffectedEntryPoint struct {
	EntryPoint
	Why []Call `json:"why"`
}

// ImpactAnswer lists what changed and what reaches it.
type ImpactAnswer struct {
	Changed     []string             `json:"changed"`
	Tests       []Test               `json:"tests"`
	EntryPoints []AffectedEntryPoint `json:"entryPoints"`
	// Untested lists the changed methods that no test reaches.
	Untested  []string   `json:"untested"`
	Contracts []Contract `json:"contracts"`
	// RunAll is set when no selection is safe. A note says why.
	RunAll bool `json:"runAll"`
	// SelectedTests and KnownTests count the tests on all pages, and in the project.
	SelectedTests int `json:"selectedTests"`
	KnownTests    int `json:"knownTests"`
	// The arguments that run the whole selection, whatever the page.
	MavenArguments  []string `json:"mavenArguments"`
	GradleArguments []string `json:"gradleArguments"`
	Outcome
}

func (a *ImpactAnswer) lists() []list {
	return []list{rowsOf(&a.Changed), rowsOf(&a.Tests), rowsOf(&a.EntryPoints), rowsOf(&a.Untested), rowsOf(&a.Contracts)}
}

func (q Impact) answer(ctx context.Context, s *session) (Answer, error) {
	if err := s.compiled(ctx); err != nil {
		return nil, err
	}
	a := &ImpactAnswer{Outcome: s.confined()}
	result, err := s.analyzeImpact(ctx, q, &a.Outcome)
	if err != nil {
		return nil, err
	}
	a.Changed, a.Untested, a.RunAll = result.Changed, result.Untested, result.RunAll
	for _, c := range result.Contracts {
		a.Contracts = append(a.Contracts, Contract(c))
	}
	a.SelectedTests, a.KnownTests = len(result.Tests), len(result.Known)
	a.MavenArguments, a.GradleArguments = result.MavenArguments(), result.GradleArguments()
	for _, entry := range result.EntryPoints {
		a.EntryPoints = append(a.EntryPoints, AffectedEntryPoint{s.entryPoint(entry.EntryPoint), s.chain(entry.Why)})
	}
	for _, test := range result.Tests {
		a.Tests = append(a.Tests, Test{
			Class: test.Class.Name(), Method: test.Name(), Module: s.state.LineIn(test.Class, 0).Module,
			Reason: string(test.Reason), Why: s.chain(test.Why), Excluded: test.Excluded,
		})
	}
	return a, nil
}

// analyzeImpact works out a change's effect on the compiled state, and adds its notes to an outcome.
func (s *session) analyzeImpact(ctx context.Context, q Impact, outcome *Outcome) (*impact.Result, error) {
	outcome.gap(s.state.Graph.Model().Notes...)
	analysis := impact.New(s.state)
	if !q.Static {
		records, err := s.workspace.TestRecords(ctx, s.state)
		if err != nil {
			return nil, err
		}
		analysis.UseRecords(records)
	}
	if err := q.describeChange(ctx, s, analysis); err != nil {
		return nil, err
	}
	if !outcome.Complete {
		analysis.RunAll("the index is incomplete, as the other notes say")
	}
	result, err := analysis.Result(ctx)
	if err != nil {
		return nil, err
	}
	outcome.gap(result.Gaps...)
	outcome.note(result.Notes...)
	return result, nil
}

func (q Impact) describeChange(ctx context.Context, s *session, analysis *impact.Analysis) error {
	for _, name := range q.Symbols {
		found, err := s.state.Resolve(name)
		if err != nil {
			return err
		}
		for _, f := range found.Fields {
			analysis.AddField(f.Owner, f.Field)
		}
		if found.Whole {
			for _, t := range found.Types {
				analysis.AddType(t)
			}
			continue
		}
		for _, n := range found.Nodes {
			analysis.AddNode(n)
		}
		if len(found.Gaps) > 0 { // a computed target may be this one
			analysis.AddNode(graph.NameOnly(framework.ComputedFor(found.Nodes[0].ID())))
		}
	}
	switch {
	case len(q.Symbols) > 0 && q.Base == "":
		return nil
	case s.state.Tree == nil:
		return notice.Bad("no-project", "there is no project here whose changes could be read", "Name it with --project, or name the changed symbols.")
	}
	change, err := checkout.Compare(ctx, s.state.Tree, cmp.Or(q.Base, "HEAD"), impact.Inputs(s.state), impact.NeedsBefore)
	if err != nil {
		return err
	}
	return analysis.AddChange(ctx, change)
}

func (a *ImpactAnswer) formatAs(name string) (string, error) {
	switch name {
	case "maven":
		return strings.Join(a.MavenArguments, " ") + "\n", nil
	case "gradle":
		return strings.Join(a.GradleArguments, " ") + "\n", nil
	case "markdown":
		return a.markdown(), nil
	}
	return "", CheckFormat(name, ImpactFormats)
}
