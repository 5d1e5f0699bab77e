package query

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/java/symbol"
)

const (
	// screenRows is how many rows of each list the text shows, so that all fit on a screen.
	screenRows = 6
	// screenChains is how many of those have their chain.
	screenChains = 3
	// namedTests is the most further tests of a class that its row names, if it calls the change.
	namedTests = 3
	// commentRows keeps each folded list of a comment, and so the comment, within the
	// 65,536 characters that GitHub takes.
	commentRows = 40
)

// An impactRow is a name with what is said of it, and the chain that explains it.
type impactRow struct{ name, remark, chain string }

// An impactSection is one list of the answer.
type impactSection struct {
	title  string
	rows   []impactRow
	urgent bool // a reviewer should see it without asking
}

// sections returns the lists that have rows, in the order in which they matter.
func (a *ImpactAnswer) sections(most int) []impactSection {
	names := func(ids []string) (rows []impactRow) {
		for _, id := range ids {
			rows = append(rows, impactRow{name: format.ShortName(id)})
		}
		return rows
	}
	var contracts, entries []impactRow
	var files []string
	for _, entry := range a.EntryPoints {
		files = append(files, entry.File)
	}
	spell := format.NewAbbreviator(nil, files)
	for _, c := range a.Contracts {
		row := impactRow{name: format.ShortName(c.Name), remark: c.Change}
		if len(c.Users) > 0 {
			row.remark += ", used by " + symbol.Short(c.Users[0])
		}
		if len(c.Users) > 1 {
			row.remark += fmt.Sprintf(" and %d more", len(c.Users)-1)
		}
		contracts = append(contracts, row)
	}
	for _, entry := range a.EntryPoints {
		chain := append([]Call{{Callee: entry.Method}}, entry.Why...)
		entries = append(entries, impactRow{entry.Label, strings.TrimSuffix(entry.Kind+", "+spell.Place(entry.File, entry.Line), ", "), format.InlineChain(abridged(chain))})
	}
	return slices.DeleteFunc([]impactSection{
		{"Changed, and reached by no test", names(a.Untested), true},
		{"Contracts", contracts, true},
		{"Tests to run", a.testRows(most), false},
		{"Entry points that reach the change", entries, false},
		{"Changed", names(a.Changed), false},
	}, func(s impactSection) bool { return len(s.rows) == 0 })
}

// testRows has a row for each test or, if those are too many, for each class.
func (a *ImpactAnswer) testRows(most int) (rows []impactRow) {
	perClass, shown := map[string][]string{}, map[string]bool{}
	for _, test := range a.Tests {
		perClass[test.Class] = append(perClass[test.Class], test.Method)
	}
	for _, test := range a.Tests {
		row := impactRow{test.Class + "#" + test.Method, test.Reason, format.InlineChain(abridged(test.Why))}
		if test.Excluded {
			row.remark += ", not run by the build"
		}
		if len(a.Tests) > most && len(perClass[test.Class]) > 1 {
			if shown[test.Class] {
				continue
			}
			shown[test.Class] = true
			if others := perClass[test.Class][1:]; len(others) <= namedTests && test.Reason == "calls" {
				row.remark += "; also " + strings.Join(others, ", ")
			} else {
				row.remark += fmt.Sprintf(", and %d more of its class", len(others))
			}
		}
		rows = append(rows, row)
	}
	return rows
}

func (a *ImpactAnswer) headline() string {
	switch {
	case a.RunAll:
		return "Run all tests: no selection is safe."
	case a.SelectedTests == 0:
		return "No test is affected."
	}
	return fmt.Sprintf("Run %d of %s.", a.SelectedTests, format.Counted(a.KnownTests, "test"))
}

// Text implements [Answer].
func (a *ImpactAnswer) Text() string { return a.text(screenRows, screenChains) }

func (a *ImpactAnswer) unabridged() string { return a.text(math.MaxInt, math.MaxInt) }

func (a *ImpactAnswer) text(rows, chains int) string {
	sections := a.sections(rows)
	if len(sections) == 0 && !a.RunAll {
		return a.emptyText("Nothing is affected")
	}
	var b strings.Builder
	b.WriteString(a.headline() + "\n")
	for _, section := range sections {
		b.WriteString("\n" + section.title + ":\n")
		for i, row := range section.rows[:min(len(section.rows), rows)] {
			format.WriteRow(&b, 1, row.name, format.Bracketed(row.remark))
			if row.chain != "" && i < chains {
				format.WriteRow(&b, 2, row.chain)
			}
		}
		if more := len(section.rows) - rows; more > 0 {
			format.WriteRow(&b, 1, fmt.Sprintf("and %d more, which a limit lists", more))
		}
	}
	return b.String()
}

// markdown returns a comment for a pull request. What is not urgent is folded.
func (a *ImpactAnswer) markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "### What this change affects\n\n**%s** %s changed, reached by %s.\n", a.headline(),
		format.Counted(len(a.Changed), "declaration"), format.Counted(len(a.EntryPoints), "entry point"))
	list := func(rows []string, most int) {
		for _, row := range rows[:min(len(rows), most)] {
			b.WriteString("- " + row + "\n")
		}
		if len(rows) > most {
			fmt.Fprintf(&b, "- and %d more\n", len(rows)-most)
		}
	}
	fold := func(title string, rows []string) {
		fmt.Fprintf(&b, "\n<details><summary>%s (%d)</summary>\n\n", title, len(rows))
		list(rows, commentRows)
		b.WriteString("\n</details>\n")
	}
	var notes []string
	for _, note := range a.Notes {
		notes = append(notes, format.EscapeMarkdown(note.Message))
	}
	const openNotes = 3
	for _, note := range notes[:min(len(notes), openNotes)] {
		b.WriteString("\n> " + note + "\n")
	}
	for _, section := range a.sections(commentRows) {
		var rows []string
		for _, row := range section.rows {
			text := format.CodeSpan(row.name)
			if row.remark != "" {
				text += " (" + format.EscapeMarkdown(row.remark) + ")"
			}
			rows = append(rows, strings.TrimSpace(text+" "+format.CodeSpan(row.chain)))
		}
		if section.urgent {
			b.WriteString("\n**" + section.title + "**\n\n")
			list(rows, screenRows)
		} else {
			fold(section.title, rows)
		}
	}
	if len(notes) > openNotes {
		fold("More notes", notes[openNotes:])
	}
	return b.String()
}

// abridged keeps the two ends of a long chain.
func abridged(chain []Call) []Call {
	if len(chain) <= 5 {
		return chain
	}
	return slices.Concat(chain[:2], []Call{{Callee: "…"}}, chain[len(chain)-2:])
}
