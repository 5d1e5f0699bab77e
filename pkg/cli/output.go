package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
)

func (a *app) print(answer query.Answer, format string) error {
	a.exitCode = answer.ExitCode()
	if a.json {
		return a.write(toJSON(answer))
	}
	render := query.Render
	if a.options.Limit > 0 {
		render = query.RenderUnabridged
	}
	text, err := render(answer, format)
	if err != nil {
		return err
	}
	if isTerminal(a.stdout) || !mustBeExact(answer, format) {
		text = escapeControls(text)
	}
	if err := a.write(text); err != nil {
		return err
	}
	outcome := answer.Summary()
	if outcome.Omitted > 0 {
		a.printStderr("%d more row(s) follow%s: use --offset %d.", outcome.Omitted, query.Remainders(answer), outcome.Offset+query.Rows(answer))
	}
	for _, note := range outcome.Notes {
		a.printStderr("note (%s): %s", note.Code, note.Message)
	}
	if !outcome.Complete {
		a.printStderr("The answer is incomplete.")
	}
	return nil
}

// mustBeExact reports whether the output is a file for another program.
func mustBeExact(answer query.Answer, format string) bool {
	return query.IsVerbatim(answer) || format != "text"
}

func (a *app) write(text string) error {
	if _, err := io.WriteString(a.stdout, text); err != nil && !errors.Is(err, syscall.EPIPE) {
		a.json = false // the error cannot go to stdout either
		return notice.Failed("cannot-write", "cannot write the answer: "+err.Error(), "Free some space, or send it elsewhere.")
	}
	return nil
}

// printStderr writes one line.
func (a *app) printStderr(format string, args ...any) {
	_, _ = io.WriteString(a.stderr, escapeControls(fmt.Sprintf(format, args...))+"\n")
}

func (a *app) fail(err error) {
	e := *notice.AsError(err)
	a.exitCode = query.ExitCannotAnswer
	if e.Blame == notice.BadRequest {
		a.exitCode = query.ExitBadRequest
	}
	if a.json {
		e.Candidates = append([]string{}, e.Candidates...)
		_ = a.write(toJSON(map[string]any{"error": e}))
		return
	}
	a.printStderr("jatlas: %s", e.Message)
	for _, candidate := range e.Unmentioned() {
		a.printStderr("  %s", candidate)
	}
	if e.Action != "" {
		a.printStderr("%s", e.Action)
	}
}

// toJSON leaves "<init>" readable, and escapes the controls that JSON allows raw.
func toJSON(v any) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // answers hold nothing that JSON cannot
	return escapeControls(b.String())
}

// escapeControls spells out whatever a terminal would act on: control characters but
// for tabs and line ends, the characters that reorder text, and bytes that are
// not UTF-8. A valid character is spelled as Java and JSON both read it.
func escapeControls(text string) string {
	var b strings.Builder
	copied := 0
	for i, r := range text {
		if ' ' <= r && r <= '~' || r == '\n' || r == '\t' || strings.HasPrefix(text[i:], "\r\n") {
			continue
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `%s\x%02x`, text[copied:i], text[i])
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			fmt.Fprintf(&b, `%s\u%04x`, text[copied:i], r)
		default:
			continue
		}
		copied = i + size
	}
	if copied == 0 {
		return text
	}
	return b.String() + text[copied:]
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
