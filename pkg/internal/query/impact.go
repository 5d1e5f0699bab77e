package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"jatlas/pkg/internal/analysis/impact"
	"jatlas/pkg/internal/format"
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
	// Reason is changed, calls, fixture, context, reflection or widened.
	Reason string `json:"reason"`
	// Why is a chain of calls from the test to something that changed.
	Why []Call `json:"why"`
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
	return []list{rowsOf(&a.Changed), rowsOf(&a.Tests), rowsOf(&a.EntryPoints)}
}

func (q Impact) answer(ctx context.Context, s *session) (Answer, error) {
	if err := s.compiled(ctx); err != nil {
		return nil, err
	}
	a := &ImpactAnswer{Outcome: s.confined()}
	a.gap(s.state.Graph.Model().Notes...)
	analysis := impact.New(s.state)
	if err := q.describeChange(ctx, s, analysis); err != nil {
		return nil, err
	}
	if !a.Complete {
		analysis.RunAll("the index is incomplete, as the other notes say")
	}
	result, err := analysis.Result(ctx)
	if err != nil {
		return nil, err
	}
	a.gap(result.Gaps...)
	a.note(result.Notes...)
	a.Changed, a.RunAll = result.Changed, result.RunAll
	a.SelectedTests, a.KnownTests = len(result.Tests), len(result.Known)
	a.MavenArguments, a.GradleArguments = result.MavenArguments(), result.GradleArguments()
	for _, entry := range result.EntryPoints {
		a.EntryPoints = append(a.EntryPoints, AffectedEntryPoint{s.entryPoint(entry.EntryPoint), s.chain(entry.Why)})
	}
	for _, test := range result.Tests {
		a.Tests = append(a.Tests, Test{
			Class: test.Class.Name(), Method: test.Method.Name(), Module: s.state.LineIn(test.Class, 0).Module,
			Reason: string(test.Reason), Why: s.chain(test.Why),
		})
	}
	return a, nil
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

// maxCommentRows keeps each list of a comment, and so the comment, within the
// 65,536 characters that GitHub takes.
const maxCommentRows = 40

func (t Test) id() string { return t.Class + "#" + t.Method }

// Text implements [Answer].
func (a *ImpactAnswer) Text() string {
	var b strings.Builder
	if a.RunAll {
		b.WriteString("Run all tests: no selection is safe.\n")
	}
	format.WriteSection(&b, "Changed", a.Changed)
	if len(a.EntryPoints) > 0 {
		b.WriteString("\nEntry points that reach the change:\n")
	}
	for _, entry := range a.EntryPoints {
		writeEntryPoints(&b, 1, []EntryPoint{entry.EntryPoint})
		format.WriteRow(&b, 2, format.InlineChain(entry.Why))
	}
	if len(a.Tests) > 0 {
		fmt.Fprintf(&b, "\nTests to run (%d of %d):\n", a.SelectedTests, a.KnownTests)
	} else if b.Len() > 0 && !a.RunAll && a.SelectedTests == 0 {
		b.WriteString("\nNo test is affected.\n")
	}
	for _, test := range a.Tests {
		format.WriteRow(&b, 1, test.id(), format.Bracketed(test.Reason))
		format.WriteRow(&b, 2, format.InlineChain(test.Why))
	}
	if b.Len() == 0 {
		return a.emptyText("Nothing is affected")
	}
	return strings.TrimPrefix(strings.ReplaceAll(b.String(), "\n    \n", "\n"), "\n")
}

// markdown returns a comment for a pull request.
func (a *ImpactAnswer) markdown() string {
	var b strings.Builder
	b.WriteString("### What this change affects\n\n")
	if a.RunAll {
		b.WriteString("**Run all tests:** no selection is safe.\n")
	} else {
		fmt.Fprintf(&b, "%s changed, reached by %s and by **%d of %s**.\n", format.Counted(len(a.Changed), "declaration"),
			format.Counted(len(a.EntryPoints), "entry point"), a.SelectedTests, format.Counted(a.KnownTests, "test"))
	}
	for _, note := range a.Notes {
		b.WriteString("\n> " + format.EscapeMarkdown(note.Message) + "\n")
	}
	section := func(title string, count int, row func(i int) string) {
		if count == 0 {
			return
		}
		fmt.Fprintf(&b, "\n<details><summary>%s (%d)</summary>\n\n", title, count)
		for i := range min(count, maxCommentRows) {
			b.WriteString("- " + row(i) + "\n")
		}
		if count > maxCommentRows {
			fmt.Fprintf(&b, "- and %d more\n", count-maxCommentRows)
		}
		b.WriteString("\n</details>\n")
	}
	section("Changed", len(a.Changed), func(i int) string { return format.CodeSpan(format.ShortName(a.Changed[i])) })
	section("Entry points", len(a.EntryPoints), func(i int) string {
		entry := a.EntryPoints[i]
		return strings.TrimSpace(format.CodeSpan(entry.Label) + " (" + format.EscapeMarkdown(entry.Kind) + ") " + format.CodeSpan(format.InlineChain(abridged(entry.Why))))
	})
	section("Tests to run", len(a.Tests), func(i int) string {
		test := a.Tests[i]
		return strings.TrimSpace(format.CodeSpan(test.id()) + " (" + test.Reason + ") " + format.CodeSpan(format.InlineChain(abridged(test.Why))))
	})
	return b.String()
}

// abridged keeps the two ends of a long chain.
func abridged(chain []Call) []Call {
	if len(chain) <= 5 {
		return chain
	}
	return slices.Concat(chain[:2], []Call{{Callee: "…"}}, chain[len(chain)-2:])
}
