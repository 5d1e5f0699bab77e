// Package notice holds what every layer may have to tell the user beside an
// answer: a note, a failure, or progress. Codes are kebab-case words.
// No credential gets into one: see [Redact].
package notice

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Note qualifies an answer. Its message names the cause and the next step.
type Note struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Notef returns a note with a formatted message.
func Notef(code, format string, args ...any) Note {
	return Note{Code: code, Message: Redact(fmt.Sprintf(format, args...))}
}

// Some lists the first few of many names, for a message.
func Some(names []string) string {
	const shown = 3
	if len(names) > shown+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// Blame says whose move is next after a failure, and so decides the exit code.
type Blame int

const (
	// CannotAnswer is a request that was sound but could not be served.
	CannotAnswer Blame = iota
	// BadRequest is a fault in usage, settings or a name.
	BadRequest
)

// An Error is a failure in the form that users see.
type Error struct {
	Code       string   `json:"code"`
	Message    string   `json:"message"`
	Action     string   `json:"action"`
	Candidates []string `json:"candidates"`
	Blame      Blame    `json:"-"`
}

func (e *Error) Error() string {
	if e.Action == "" {
		return e.Message
	}
	return e.Message + ". " + e.Action
}

// Unmentioned returns the candidates that the message and the action do not name.
func (e *Error) Unmentioned() []string {
	words := strings.FieldsFunc(e.Message+" "+e.Action, func(r rune) bool { return strings.ContainsRune(` "?;`, r) })
	return slices.DeleteFunc(slices.Clone(e.Candidates), func(candidate string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.TrimRight(word, ",.") == candidate })
	})
}

// Bad returns the error for a bad request. The message has no final full
// stop; the action is a whole sentence.
func Bad(code, message, action string) *Error {
	return &Error{Code: code, Message: Redact(message), Action: Redact(action), Candidates: []string{}, Blame: BadRequest}
}

// Failed returns the error for a sound request that could not be answered.
func Failed(code, message, action string) *Error {
	return &Error{Code: code, Message: Redact(message), Action: Redact(action), Candidates: []string{}}
}

// Internal returns the error for a fault in jatlas itself.
func Internal(cause any) *Error {
	return Failed("internal", fmt.Sprintf("jatlas failed unexpectedly: %v", cause),
		"Please report this, with the log that is in the project's cache folder.")
}

// IsError reports whether err already has the form that users see.
func IsError(err error) bool {
	_, ok := errors.AsType[*Error](err)
	return ok
}

// AsError gives any error the form that users see.
func AsError(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return Failed("timeout", "the time limit passed before the answer was ready", "Ask again, or raise the timeout.")
	case errors.Is(err, context.Canceled):
		return Failed("cancelled", "the request was cancelled", "Ask again.")
	}
	return Failed("failed", err.Error(), `Run "jatlas doctor" to check this machine.`)
}

// Progress is one report from long work. Total is 0 when it is not known.
type Progress struct {
	Stage   string `json:"stage"`
	Message string `json:"message"`
	Done    int64  `json:"done"`
	Total   int64  `json:"total"`
	// Result is Passed or Failing in the report of a step that has ended, such as a test.
	Result string `json:"result,omitempty"`
}

// The results of a step.
const (
	Passed  = "passed"
	Failing = "failed"
)

// A Reporter receives progress, possibly from several goroutines. It must not
// block. A nil Reporter discards what it is given.
type Reporter func(Progress)

// Report passes p on.
func (r Reporter) Report(p Progress) {
	if r != nil {
		p.Message = Redact(p.Message)
		r(p)
	}
}

// String words the report as one line, with a percentage once there is one.
func (p Progress) String() string {
	line := cmp.Or(p.Message, p.Stage)
	if p.Total > 0 && p.Done > 0 {
		line += fmt.Sprintf(" (%d%%)", 100*min(p.Done, p.Total)/p.Total)
	}
	return line
}
