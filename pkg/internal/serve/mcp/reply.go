package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"sort"
	"strings"
	"unicode/utf8"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
)

// Sizes in bytes. A budget holds unless the call gives a limit.
const (
	defaultBudget = 8000
	notesBudget   = 2400
	noteBudget    = 800
)

// A reply is an answer and the way to render any page of it.
type reply struct {
	answer query.Answer
	budget int
	// format is the name that query.Render takes.
	format     string
	unabridged bool
	// asJSON, if set, gives the fields of a JSON reply in place of a text.
	asJSON func(query.Answer) []field
}

// reply asks the question that the call puts to a tool, and replies with its text.
func (c *call) reply(offer query.OfferedTool) (reply, error) {
	q, err := offer.Question(c.arguments, c.project.Root, c.project.Confine)
	if err != nil {
		return reply{}, err
	}
	if query.IsReport(c.common.Format) {
		c.options.Offset, c.options.Limit = 0, 0
	}
	answer, err := c.ask(q)
	return reply{answer: answer, budget: cmp.Or(offer.Budget, defaultBudget), format: c.common.Format}, err
}

// stillRunning is the code of the note for a call whose answer is yet to come.
const stillRunning = "still-running"

// pending stands for an answer that has not come.
type pending struct{ query.Outcome }

func (*pending) Text() string { return "" }

// unanswered is the reply that has only a note of why there is no answer.
func unanswered(note notice.Note, inJSON bool) reply {
	r := reply{answer: &pending{query.Outcome{Notes: []notice.Note{note}}}, budget: defaultBudget}
	if inJSON {
		r.asJSON = func(query.Answer) []field { return []field{{"status", note.Code}, {"detail", note.Message}} }
	}
	return r
}

// fit renders as many rows as the budget holds, or all of them if unbounded.
func (r reply) fit(unbounded bool) (string, error) {
	r.unabridged = unbounded
	text, err := r.render(r.answer, 0)
	if err != nil || unbounded || len(text) <= r.budget {
		return text, err
	}
	if query.IsReport(r.format) {
		return fmt.Sprintf("Left out: the %s report, which has %d bytes and would mislead if cut. Call again with limit=1 to get it whole.",
			r.format, len(text)), nil
	}
	rows := sort.Search(query.Rows(r.answer), func(n int) bool {
		text, _ := r.render(query.First(r.answer, n+1), 0)
		return len(text) > r.budget
	})
	return r.render(query.First(r.answer, max(rows, 1)), r.budget)
}

// render returns a page with its notes. If room is not 0, a text is cut to it.
func (r reply) render(page query.Answer, room int) (string, error) {
	outcome := page.Summary()
	notes := shortNotes(outcome.Notes)
	next := ""
	if outcome.Omitted > 0 {
		next = fmt.Sprintf("Left out: %d more %s%s. Call again with offset=%d, or with a limit to get that many at once.",
			outcome.Omitted, rowNoun(page), query.Remainders(page), outcome.Offset+query.Rows(page))
	}
	if r.asJSON != nil {
		if next != "" {
			notes = append(notes, notice.Note{Code: "truncated", Message: next})
		}
		fields := append([]field{{"ok", true}}, r.asJSON(page)...)
		return object(append(fields, field{"complete", outcome.Complete}, field{"omitted", outcome.Omitted}, field{"notes", notes})...), nil
	}

	render := query.Render
	if r.unabridged {
		render = query.RenderUnabridged
	}
	body, err := render(page, r.format)
	var foot strings.Builder
	if _, isPending := page.(*pending); !outcome.Complete && (!isPending || notes[0].Code != stillRunning) {
		foot.WriteString("Incomplete: rows may be missing.\n")
	}
	for _, note := range notes {
		fmt.Fprintf(&foot, "Note (%s): %s\n", note.Code, note.Message)
	}
	if next != "" {
		foot.WriteString(next + "\n")
	}
	const cut = "\nLeft out: the rest of a long row. Call again with a limit to get it whole.\n"
	if room > 0 && len(body)+1+foot.Len() > room {
		body = clip(body, room-len(cut)-1-foot.Len()) + cut
	}
	if body == "" || foot.Len() == 0 {
		return body + foot.String(), err
	}
	return body + "\n" + foot.String(), err
}

func rowNoun(a query.Answer) string {
	if query.IsVerbatim(a) {
		return "line(s)"
	}
	return "row(s)"
}

// shortNotes keeps the notes from crowding out the rows.
func shortNotes(notes []notice.Note) []notice.Note {
	kept := []notice.Note{}
	size := 0
	for i, note := range notes {
		note.Message = clip(note.Message, noteBudget)
		if size += len(note.Code) + len(note.Message) + 24; size > notesBudget {
			return append(kept, notice.Notef("more-notes", "%d more note(s) are left out. The command line prints them all.", len(notes)-i))
		}
		kept = append(kept, note)
	}
	return kept
}

// clip cuts s to at most n bytes, between characters, and marks the cut.
func clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	n -= len("…")
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n] + "…"
}

// failure renders an error so that an unknown name, a bad request and a failure
// read differently.
func failure(err error, inJSON bool) Result {
	e := notice.AsError(err)
	detail := clip(e.Message, defaultBudget/3)
	if !strings.HasSuffix(detail, "?") {
		detail += "."
	}
	if others := e.Unmentioned(); len(others) > 0 {
		detail += " Candidates: " + clip(strings.Join(others, ", "), defaultBudget/3)
	}
	if inJSON {
		return Result{IsError: true, Text: object(field{"ok", false}, field{"error", true},
			field{"reason", e.Code}, field{"action", e.Action}, field{"detail", detail})}
	}
	kind := "Failed"
	switch {
	case strings.HasPrefix(e.Code, "unknown-"):
		kind = "Unknown name"
	case strings.HasPrefix(e.Code, "ambiguous"):
		kind = "Ambiguous name"
	case e.Blame == notice.BadRequest:
		kind = "Bad request"
	}
	return Result{IsError: true, Text: fmt.Sprintf("%s (%s): %s\n%s\n", kind, e.Code, detail, e.Action)}
}

// A field is one member of a JSON object.
type field struct {
	name  string
	value any
}

// object writes fields in their order, and leaves "<init>" readable.
func object(fields ...field) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	separator := "{"
	for _, f := range fields {
		b.WriteString(separator + `"` + f.name + `":`)
		_ = encoder.Encode(f.value) // strings, numbers and lists of them cannot fail
		separator = ","
	}
	// The only raw newlines are those that Encode adds.
	return strings.ReplaceAll(b.String(), "\n", "") + "}"
}
