package query

import (
	"fmt"
	"slices"

	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
)

// An Answer is a pointer to one of this package's answer types. Its JSON form
// is what `--json` prints.
type Answer interface {
	// Summary returns the part that all answers share.
	Summary() *Outcome
	// Text returns the rows for a reader, without the notes. It ends with a
	// newline unless it is empty.
	Text() string
	// ExitCode counts every row, not only those on this page.
	ExitCode() int
	// lists returns the lists that paging cuts.
	lists() []list
}

// The exit codes of a command.
const (
	ExitAnswered     = 0
	ExitGateFailed   = 1
	ExitBadRequest   = 2
	ExitCannotAnswer = 3
)

// An Outcome is embedded in every answer. [Finish] sets the counts.
type Outcome struct {
	// Complete is false if something unread could alter this answer.
	Complete bool          `json:"complete"`
	Notes    []notice.Note `json:"notes"`
	// Omitted is the number of rows after this page.
	Omitted int `json:"omitted"`
	// LeftOut says what those rows are.
	LeftOut []Remainder `json:"leftOut"`
	// Offset is the number of rows of each list before this page.
	Offset int `json:"offset"`
	// Total is the number of rows on all pages.
	Total int `json:"total"`
}

// Summary implements [Answer].
func (o *Outcome) Summary() *Outcome { return o }

// ExitCode implements [Answer] for all but gates.
func (o *Outcome) ExitCode() int { return ExitAnswered }

func (o *Outcome) lists() []list { return nil }

// emptyText renders an empty page so that no match, an incomplete answer and an
// offset past the end read differently. The finding has no final full stop.
func (o *Outcome) emptyText(finding string) string {
	switch {
	case o.Total > 0:
		return fmt.Sprintf("Nothing at offset %d: the answer has %s.\n", o.Offset, format.Counted(o.Total, "row"))
	case !o.Complete:
		return finding + " in what could be read. The answer is incomplete.\n"
	}
	return finding + ".\n"
}

// A Location is a line of the project.
type Location = program.Location

// The formats that [Render] takes for each kind of answer. The first is the default.
var (
	CallFormats   = []string{"text", "dot", "mermaid"}
	GateFormats   = []string{"text", "sarif", "github", "gitlab", "junit"}
	ImpactFormats = []string{"text", "markdown", "maven", "gradle"}
)

// CheckFormat refuses a format that is not among those allowed.
func CheckFormat(format string, allowed []string) error { return oneOf("format", format, allowed...) }

// IsReport reports whether a format is read by a program, which a page of the
// answer would mislead.
func IsReport(format string) bool {
	return format != "" && !slices.Contains(CallFormats, format) && !slices.Contains(sourceFormats, format)
}

// A formatter is an answer with more forms than its text.
type formatter interface {
	formatAs(name string) (string, error)
}

// Render returns the answer in the named format. The empty name is "text".
func Render(a Answer, format string) (string, error) {
	if format == "" || format == "text" {
		return a.Text(), nil
	}
	if f, ok := a.(formatter); ok {
		return f.formatAs(format)
	}
	return "", CheckFormat(format, []string{"text"})
}

// RenderUnabridged is Render for a reader who gave a limit, and so wants every row of the page.
func RenderUnabridged(a Answer, format string) (string, error) {
	if short, ok := a.(interface{ unabridged() string }); ok && (format == "" || format == "text") {
		return short.unabridged(), nil
	}
	return Render(a, format)
}
