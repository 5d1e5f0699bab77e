package query

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"jatlas/pkg/internal/java/symbol"
)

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
	writeSection(&b, "Changed", a.Changed)
	if len(a.EntryPoints) > 0 {
		b.WriteString("\nEntry points that reach the change:\n")
	}
	for _, entry := range a.EntryPoints {
		writeEntryPoints(&b, 1, []EntryPoint{entry.EntryPoint})
		writeRow(&b, 2, route(entry.Why))
	}
	if len(a.Tests) > 0 {
		fmt.Fprintf(&b, "\nTests to run (%d of %d):\n", a.SelectedTests, a.KnownTests)
	} else if b.Len() > 0 && !a.RunAll && a.SelectedTests == 0 {
		b.WriteString("\nNo test is affected.\n")
	}
	for _, test := range a.Tests {
		writeRow(&b, 1, test.id(), bracketed(test.Reason))
		writeRow(&b, 2, route(test.Why))
	}
	if b.Len() == 0 {
		return a.nothing("Nothing is affected")
	}
	return strings.TrimPrefix(strings.ReplaceAll(b.String(), "\n    \n", "\n"), "\n")
}

// route returns a chain on one line, without its first caller.
func route(chain []Call) string {
	var steps []string
	for _, call := range chain {
		steps = append(steps, "→ "+symbol.Short(call.Callee))
	}
	return strings.Join(steps, " ")
}

// markdown returns a comment for a pull request.
func (a *ImpactAnswer) markdown() string {
	var b strings.Builder
	b.WriteString("### What this change affects\n\n")
	if a.RunAll {
		b.WriteString("**Run all tests:** no selection is safe.\n")
	} else {
		fmt.Fprintf(&b, "%s changed, reached by %s and by **%d of %s**.\n", counted(len(a.Changed), "declaration"),
			counted(len(a.EntryPoints), "entry point"), a.SelectedTests, counted(a.KnownTests, "test"))
	}
	for _, note := range a.Notes {
		b.WriteString("\n> " + inert(note.Message) + "\n")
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
	section("Changed", len(a.Changed), func(i int) string { return code(shortName(a.Changed[i])) })
	section("Entry points", len(a.EntryPoints), func(i int) string {
		entry := a.EntryPoints[i]
		return strings.TrimSpace(code(entry.Label) + " (" + inert(entry.Kind) + ") " + code(route(abridged(entry.Why))))
	})
	section("Tests to run", len(a.Tests), func(i int) string {
		test := a.Tests[i]
		return strings.TrimSpace(code(test.id()) + " (" + test.Reason + ") " + code(route(abridged(test.Why))))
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

// code returns text as a Markdown code span, whatever it holds.
func code(text string) string {
	if text == "" {
		return ""
	}
	text = strings.Join(strings.Fields(text), " ")
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// inert returns text that Markdown shows as it is, and that mentions nobody.
func inert(text string) string {
	var b strings.Builder
	for _, c := range strings.Join(strings.Fields(text), " ") {
		switch {
		case c == '@':
			b.WriteString("@&#8203;")
		case strings.ContainsRune("\\`*_[]|~#$!", c):
			b.WriteString("\\" + string(c))
		default:
			b.WriteString(html.EscapeString(string(c)))
		}
	}
	return b.String()
}
