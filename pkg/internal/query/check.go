package query

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/pkg/internal/analysis/rules"
	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/format/report"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
)

// Check asks which of the project's rules are broken.
type Check struct {
	// Baseline is a file of accepted findings, absolute or relative to the project.
	Baseline string `json:"baseline" flag:"baseline FILE" kind:"path" help:"accept the findings in this FILE" brief:"A file of accepted findings, which are not listed."`
	// UpdateBaseline writes the present findings to the baseline.
	UpdateBaseline bool `json:"updateBaseline" flag:"update-baseline" help:"write the present findings to the baseline" brief:"Rewrite it. Only if the user asks."`
	// Unused adds the check for unused code, whatever the settings say.
	Unused  bool     `json:"unused" flag:"unused" help:"also report code that no entry point reaches" brief:"Also report unused code."`
	Include []string `json:"include" flag:"include PATTERN" help:"list only the findings in this package, or in classes that fit this PATTERN, as *Service" brief:"Packages, or classes like *Service."`
	Exclude []string `json:"exclude" flag:"exclude PATTERN" help:"leave out the findings in this package, or in classes that fit this PATTERN, as *Example" brief:"The same, to leave out."`
	// ByClient says that the baseline to update was not named by the user, so
	// that it must be no file that a build would read.
	ByClient bool `json:"byClient"`
}

func (Check) declaration() Declaration {
	return Declaration{
		Commands: []Command{{
			Name: "check", Group: JudgeChange,
			Short: "Check the rules in jatlas.toml, and that the code links",
			Long: `Check the rules in jatlas.toml, and find uses that would not link on the real
classpath. A finding that the baseline does not hold exits with 1.`,
			Examples: []string{
				"jatlas check",
				"jatlas check --unused --exclude '*Example'",
				"jatlas check --baseline jatlas.baseline --update-baseline",
				"jatlas check --baseline jatlas.baseline --format sarif > jatlas.sarif",
			},
		}},
		Tool: &Tool{
			Name: "checkProject", Title: "Check the project's rules",
			Description: "Check the rules in jatlas.toml (forbidden uses, cycles, unused code), and that the code links.",
			Example:     `{}`,
			Writes:      true,
		},
		Formats: GateFormats,
	}
}

func (Check) newAnswer() *CheckAnswer { return new(CheckAnswer) }

// translate marks a client's update, and refuses before the build what can be
// refused without it.
func (q Check) translate(root string) (Question, error) {
	q.ByClient = q.UpdateBaseline
	if q.ByClient && q.Baseline != "" {
		return q, rules.CheckBaselineTarget(root, q.Baseline, nil)
	}
	return q, nil
}

func (q Check) validate() error {
	if q.UpdateBaseline && q.Baseline == "" {
		return notice.Bad("usage", "there is no baseline to update", "Name its file too, as in --baseline jatlas.baseline.")
	}
	if q.UpdateBaseline && len(q.Include)+len(q.Exclude) > 0 {
		return notice.Bad("usage", "a baseline holds all findings, so it cannot be updated from some of them", "Leave out --include and --exclude.")
	}
	for _, pattern := range slices.Concat(q.Include, q.Exclude) {
		if _, err := path.Match(pattern, ""); err != nil || pattern == "" {
			return notice.Bad("usage", fmt.Sprintf("%q is no package or class pattern", pattern), `Write it like shop.web, shop.Order or '*Example'.`)
		}
	}
	return nil
}

// lists reports whether the findings in a class, a member or a package are wanted.
func (q Check) lists(id string) bool {
	within := func(pattern string) bool { return isWithin(id, pattern) }
	return !slices.ContainsFunc(q.Exclude, within) && (len(q.Include) == 0 || slices.ContainsFunc(q.Include, within))
}

// isWithin reports whether a pattern fits a name or a package or class around it,
// either in full or, for a class, without the package.
func isWithin(id, pattern string) bool {
	name, _, _ := strings.Cut(id, "#")
	pattern = strings.TrimRight(strings.TrimSuffix(pattern, ".*"), ".")
	for _, rest := range []string{name + ".", symbol.ClassPart(name) + "."} {
		for i, r := range rest {
			if r != '.' && r != '$' {
				continue
			}
			if fits, _ := path.Match(pattern, rest[:i]); fits { // validate has refused a malformed one
				return true
			}
		}
	}
	return false
}

// A Finding is one breach of a rule.
type Finding struct {
	Rule    string `json:"rule"`
	Message string `json:"message"`
	From    string `json:"from"`
	To      string `json:"to"`
	Location
	// Chain holds the calls that lead to a transitive breach.
	Chain []Call `json:"chain"`
	// Key is its line in a baseline.
	Key string `json:"key"`
}

// CheckAnswer lists the findings that no baseline accepts. Each fails the gate.
type CheckAnswer struct {
	Findings []Finding `json:"findings"`
	// Accepted counts the findings that the baseline holds.
	Accepted int `json:"accepted"`
	// Fixed lists the baseline's entries that are no longer found.
	Fixed []string `json:"fixed"`
	// Rules counts the rules of the settings.
	Rules int `json:"rules"`
	Gate
}

func (a *CheckAnswer) lists() []list { return []list{rowsOf(&a.Findings), rowsOf(&a.Fixed)} }
func (a *CheckAnswer) count()        { a.Failing = len(a.Findings) }

// Text implements [Answer].
func (a *CheckAnswer) Text() string {
	var b strings.Builder
	for _, f := range a.Findings {
		format.WriteRow(&b, 0, f.Place(), format.Bracketed(f.Rule), f.Message)
		format.WriteChain(&b, 1, f.Chain)
	}
	switch {
	case a.Failing > 0:
		fmt.Fprintf(&b, "\n%s.\n", format.Counted(a.Failing, "finding"))
	case a.Total > 0:
		b.WriteString("No new findings.\n")
	case a.Accepted > 0:
		b.WriteString(a.emptyText("No new findings"))
	default:
		b.WriteString(a.emptyText("No findings"))
	}
	if a.Accepted > 0 {
		fmt.Fprintf(&b, "The baseline accepts %s.\n", format.Counted(a.Accepted, "finding"))
	}
	format.WriteSection(&b, "Fixed since the baseline", a.Fixed)
	return strings.TrimPrefix(b.String(), "\n")
}

func (q Check) answer(ctx context.Context, s *session) (Answer, error) {
	var baseline rules.Baseline
	if q.Baseline != "" && !filepath.IsAbs(q.Baseline) {
		q.Baseline = filepath.Join(s.workspace.Root(), q.Baseline)
	}
	if q.Baseline != "" && !q.UpdateBaseline {
		var err error
		if baseline, err = rules.ReadBaseline(q.Baseline); err != nil {
			return nil, err
		}
	}
	if err := s.compiled(ctx); err != nil {
		return nil, err
	}
	if q.ByClient {
		if err := rules.CheckBaselineTarget(s.workspace.Root(), q.Baseline, s.sourceDirs()); err != nil {
			return nil, err
		}
	}
	a := &CheckAnswer{Gate: s.gate(s.ofAllCode(false)), Rules: len(s.state.Settings.Rules)}
	selected := s.state.Settings.Check
	selected.Unused = selected.Unused || q.Unused
	found, err := rules.Check(ctx, s.state, selected)
	if err != nil {
		// What is unread may hold a match for a pattern, but cannot mend a malformed one.
		if notice.AsError(err).Code == "empty-rule" && !a.Complete {
			err = program.ExplainUnknownName(err, a.Notes)
		}
		return nil, err
	}
	for _, gaps := range found.Gaps {
		s.report(&a.Outcome, gaps)
	}
	a.gap(s.state.GapsOfLinks(found.Doubts)...)
	switch {
	case q.UpdateBaseline && !a.Complete:
		return nil, notice.Failed("incomplete", "the baseline was not written, because the answer is incomplete", a.Notes[0].Message)
	case q.UpdateBaseline && s.damage() == nil:
		if baseline, err = found.WriteBaseline(q.Baseline); err != nil {
			return nil, err
		}
	}
	fresh, fixed := found.Against(baseline)
	if a.Accepted = len(baseline) - len(fixed); a.Complete {
		a.Fixed = fixed
	}
	for _, f := range fresh {
		if !q.lists(f.From) {
			continue
		}
		a.Findings = append(a.Findings, Finding{Rule: f.Rule, Message: f.Message, From: f.From, To: f.To, Location: s.locateFinding(f), Chain: s.chain(f.Chain), Key: f.Key()})
	}
	return a, nil
}

// sourceDirs lists the build's source and resource folders, but for those that
// are a whole module, where a baseline would have no place left.
func (s *session) sourceDirs() (dirs []string) {
	for _, place := range s.state.Sources.Places() {
		if place.Dir != place.Module.Dir {
			dirs = append(dirs, place.Dir)
		}
	}
	return dirs
}

func (s *session) locateFinding(f rules.Finding) Location {
	switch {
	case f.At.File != "":
		return f.At
	case f.Line > 0:
		return s.state.LineIn(f.Type, f.Line)
	case f.Method.Valid():
		return s.state.Locate(f.Method.Node())
	}
	at := s.state.LocateType(f.Type)
	if file := s.fileOf(f.Type); file != nil && f.Field != "" {
		if parsed, err := s.state.Sources.Outline(file); err == nil {
			if decl := parsed.FindField(f.Type.Name(), f.Field); decl != nil {
				at.Line = parsed.Line(decl.NameSpan.Start)
			}
		}
	}
	return at
}

func (a *CheckAnswer) formatAs(name string) (string, error) {
	var items []report.Item
	for _, f := range a.Findings {
		items = append(items, report.Item{Rule: f.Rule, Failing: true, Step: a.step(f.Message, f.Location), Key: f.Key, Flow: a.flow(f.Chain)})
	}
	return a.render("check", name, items)
}
