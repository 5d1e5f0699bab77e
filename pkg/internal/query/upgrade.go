package query

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/pkg/internal/analysis/linkage"
	"jatlas/pkg/internal/analysis/rules"
	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/format/report"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/archive"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
)

// Upgrade asks what would break if one version of a library replaced another.
type Upgrade struct {
	// Old and New are jars, absolute or relative to the project, or Maven coordinates.
	Old string `json:"old" operand:"OLD" kind:"library" noun:"old library" required:"com.google.guava:guava:20.0" brief:"A jar, or group:artifact:version." help:"the version in use: a jar, or group:artifact:version"`
	New string `json:"new" operand:"NEW" kind:"library" noun:"new library" required:"com.google.guava:guava:33.0.0-jre" help:"the version to move to, in the same form"`
}

func (Upgrade) declaration() Declaration {
	return Declaration{
		Commands: []Command{{
			Name: "upgrade", Group: JudgeChange,
			Short: "Show what a library upgrade would break",
			Long: `Compare two versions of a library as this project uses it. Each is a jar, or
Maven coordinates. A use that would break exits with 1.`,
			Examples: []string{
				"jatlas upgrade com.google.guava:guava:20.0 com.google.guava:guava:33.0.0-jre",
				"jatlas upgrade lib/billing-1.4.jar ../billing/billing-2.0.jar",
			},
		}},
		Tool: &Tool{
			Name: "analyzeUpgrade", Title: "Find what a library upgrade breaks",
			Description: "List the project's uses of a library that a new version breaks, deprecates or changes.",
			Example:     `{"old": "com.google.guava:guava:20.0", "new": "com.google.guava:guava:33.0.0-jre"}`,
			Downloads:   true,
		},
		Formats: GateFormats,
	}
}

func (Upgrade) newAnswer() *UpgradeAnswer { return new(UpgradeAnswer) }

// A Break is a use of the library that the upgrade affects.
type Break struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Reason says what has happened to To, and Kind is the same as one of a few codes.
	Reason string `json:"reason"`
	Kind   string `json:"kind"`
	// Location is the project's line that has the use, or that leads to it.
	Location
	// Chain holds the calls that lead to a use in a library.
	Chain []Call `json:"chain"`
}

// UpgradeAnswer lists the effects of an upgrade. Each break fails the gate.
type UpgradeAnswer struct {
	Breaks []Break `json:"breaks"`
	// Deprecated lists the uses that the new version deprecates.
	Deprecated []Break `json:"deprecated"`
	// Changed lists the library's methods that the project reaches and whose code differs.
	Changed []string `json:"changed"`
	Gate
}

func (a *UpgradeAnswer) lists() []list {
	return []list{rowsOf(&a.Breaks), rowsOf(&a.Deprecated), rowsOf(&a.Changed)}
}

func (a *UpgradeAnswer) count() { a.Failing = len(a.Breaks) }

// Text implements [Answer].
func (a *UpgradeAnswer) Text() string {
	var b strings.Builder
	switch {
	case a.Failing > 0:
		b.WriteString(format.Counted(a.Failing, "use") + " would break.\n")
	case a.Complete:
		b.WriteString("Nothing would break.\n")
	default:
		b.WriteString("Nothing would break in what could be read. The answer is incomplete.\n")
	}
	writeBreaks(&b, "Breaks", a.Breaks)
	writeBreaks(&b, "Newly deprecated", a.Deprecated)
	changed, names := make([]string, len(a.Changed)), format.ShortNames(a.Changed)
	for i, id := range a.Changed {
		changed[i] = names[id]
	}
	format.WriteSection(&b, "Reached, and its code changed", changed)
	return b.String()
}

func writeBreaks(b *strings.Builder, title string, breaks []Break) {
	if len(breaks) > 0 {
		b.WriteString("\n" + title + ":\n")
	}
	for _, use := range breaks {
		format.WriteRow(b, 1, format.ShortName(use.From)+" → "+format.ShortName(use.To), format.Bracketed(use.Reason), use.Place())
		if len(use.Chain) > 0 { // whole chains run to dozens of calls, and would bury the list
			first := use.Chain[0]
			format.WriteRow(b, 2, "reached in "+format.Counted(len(use.Chain), "call")+", starting with "+format.ShortName(first.Caller)+" → "+format.ShortName(first.Callee))
		}
	}
}

func (q Upgrade) answer(ctx context.Context, s *session) (Answer, error) {
	// A mistyped path is refused before the import that may follow.
	for _, name := range []string{q.Old, q.New} {
		if _, err := s.libraryFile(name); err != nil {
			return nil, err
		}
	}
	if err := s.compiled(ctx); err != nil {
		return nil, err
	}
	for repaired := false; ; repaired = true {
		a := &UpgradeAnswer{Gate: s.gate(s.ofAllCode(false))}
		old, err := s.loadVersion(ctx, q.Old, &a.Outcome)
		if err != nil {
			return nil, err
		}
		next, err := s.loadVersion(ctx, q.New, &a.Outcome)
		if err != nil {
			return nil, err
		}
		file, _ := s.libraryFile(q.New)
		u, err := linkage.Compare(ctx, s.state.Graph, old, next, file == "")
		if err == nil {
			a.fill(s, q, u)
			return a, nil
		}
		// The engine mends only the project's own graph.
		damaged := func(unit *segment.Segment) bool { return unit.Err() != nil }
		if repaired || !slices.ContainsFunc(slices.Concat(old.Root.Units, next.Root.Units), damaged) {
			return nil, err
		}
		if _, err := s.workspace.Index().Repair(ctx); err != nil {
			return nil, err
		}
	}
}

// libraryFile returns the path that an operand stands for, or "" for coordinates.
func (s *session) libraryFile(name string) (string, error) {
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.workspace.Root(), path)
	}
	switch _, err := os.Stat(path); {
	case err == nil:
		return path, nil
	case strings.Count(name, ":") >= 2 && !filepath.IsAbs(name):
		return "", nil
	case errors.Is(err, fs.ErrNotExist):
		return "", notice.Bad("no-library", "there is no jar at "+path, "Name a jar, or Maven coordinates as group:artifact:version.")
	default:
		return "", notice.Bad("no-library", fmt.Sprintf("the library cannot be read: %v", err), "Check that the file may be read.")
	}
}

// loadVersion indexes a version of a library, and adds to o what it could not read.
func (s *session) loadVersion(ctx context.Context, name string, o *Outcome) (linkage.Version, error) {
	path, err := s.libraryFile(name)
	if err == nil && path == "" {
		path, err = s.workspace.ResolveArtifact(ctx, s.state.Input, s.request(), name)
	}
	if err != nil {
		return linkage.Version{}, err
	}
	options := index.Options{Release: archive.JDKRelease(s.state.JDKHome), Threads: s.View.Threads, Progress: s.progress}
	roots, _, err := s.workspace.Index().Load(ctx, []index.Entry{{Path: path}}, options)
	if err != nil {
		return linkage.Version{}, err
	}
	root := roots[0][0]
	if root.Counts.Classes == 0 {
		message := path + " has no class"
		if len(root.Notes) > 0 {
			message += " that can be read (" + strings.TrimSuffix(root.Notes[0].Message, ".") + ")"
		}
		return linkage.Version{}, notice.Bad("no-library", message, "Name the library's own jar, not that of its sources or its documentation.")
	}
	o.gap(root.Notes...)
	return linkage.Version{Root: &graph.Root{Path: path, Origin: graph.Library, Library: root.Label, Units: root.Units}, Open: root.OpenClasses}, nil
}

func (a *UpgradeAnswer) fill(s *session, q Upgrade, u *linkage.Upgrade) {
	a.Breaks, a.Deprecated, a.Changed = s.breaks(u.Breaks), s.breaks(u.Deprecated), u.Changed
	var missing, failing []string
	for _, f := range u.Unlinked {
		if f.Problem == linkage.MissingClass {
			missing = append(missing, f.To)
		} else {
			failing = append(failing, format.ShortName(f.To))
		}
	}
	if slices.Sort(missing); missing != nil {
		a.gap(notice.Notef("missing-types", "With the old version these classes are missing or cannot load, so what they use is not seen: %s. "+
			"Give the project's other libraries with --classpath, or mend its dependencies.", notice.Some(slices.Compact(missing))))
	}
	if slices.Sort(failing); failing != nil {
		a.note(notice.Notef("already-broken", `Uses of these fail with the old version too, and are not listed: %s. Check that it comes first, or see "jatlas check".`,
			notice.Some(slices.Compact(failing))))
	}
	if len(u.Needs) > 0 {
		a.note(notice.Notef("new-dependency", "The new version needs classes that the classpath lacks: %s. The build must bring its dependencies too.", notice.Some(u.Needs)))
	}
	switch {
	case !u.Used:
		a.note(notice.Notef("library-unused", "The project's code reaches no class of %s. Check that it is the library you meant.", q.Old))
	case len(u.Replaced) == 0:
		a.note(notice.Notef("library-added", "No classpath has a version of %s, so each version was put at the end of every classpath.", q.Old))
	}
}

func (s *session) breaks(findings []linkage.Finding) []Break {
	rows := make([]Break, len(findings))
	for i, f := range findings {
		at := s.state.LineIn(f.Type, f.Line)
		if !f.Method.Valid() {
			at = s.state.LocateType(f.Type)
		}
		rows[i] = Break{From: f.From, To: f.To, Reason: f.Change(), Kind: string(f.Problem), Location: at, Chain: s.chain(f.Chain)}
	}
	return rows
}

func (a *UpgradeAnswer) formatAs(name string) (string, error) {
	var items []report.Item
	for i, use := range append(a.Breaks[:len(a.Breaks):len(a.Breaks)], a.Deprecated...) {
		items = append(items, report.Item{
			Rule: use.Kind, Failing: i < len(a.Breaks), Key: rules.Key(use.Kind, use.From, use.To), Flow: a.flow(use.Chain),
			Step: a.step(symbol.Short(use.From)+" uses "+use.To+": "+use.Reason, use.Location),
		})
	}
	return a.render("upgrade", name, items)
}
