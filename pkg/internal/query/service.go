// Package query holds every question that jatlas answers: its arguments, its
// [Declaration], its handler, its answer and the answer's text, one question to
// a file. [Questions] lists them, and the commands, tools, forms, validation and
// wire form follow from that list, so no front end can lack an argument.
//
// A front end turns its input into a [Request], hands it to a [Service] and
// renders the [Answer]. A row is one element of an answer's paged lists, or one
// line of its source text or diff. A gate is an answer whose rows can fail a
// build.
//
// Text forms quote the project's own text as it is. Whoever shows them on a
// terminal or a page escapes them.
package query

import (
	"context"
	"fmt"
	"time"

	"jatlas/pkg/internal/notice"
)

// A Service answers questions about one project. It is safe for concurrent
// use. An answer comes back paged as the request says; see [Finish].
type Service interface {
	Ask(ctx context.Context, req Request, progress notice.Reporter) (Answer, error)
}

// A Request is one question and the terms on which it is asked.
type Request struct {
	Question Question
	Options
}

// Options are the terms that any question takes.
type Options struct {
	View    View `json:"view"`
	Limit   int  `json:"limit"` // 0 is every row
	Offset  int  `json:"offset"`
	Wait    bool `json:"wait"` // wait for the import instead of answering early
	Offline bool `json:"offline"`
	// Patience, unless it is 0, is how long a question that only reads code waits for a
	// compile. After that it is answered from the compilations that are finished.
	Patience time.Duration `json:"patience"`
	// NoBuild forbids running the project's build. A question that cannot do
	// without it fails with the code "not-trusted".
	NoBuild bool `json:"noBuild"`
}

// A View says which compiled code a request is about. Its paths are absolute.
type View struct {
	// Classes replace the import: class folders, archives or folders of jars.
	Classes []string `json:"classes"`
	// Classpath holds one library to an element.
	Classpath []string `json:"classpath"`
	MaxJars   int      `json:"maxJars"` // 0 is all
	Threads   int      `json:"threads"` // 0 is one for each core
	// NoProject says that the root is only the folder that the user was in,
	// so its files are not read.
	NoProject bool `json:"noProject"`
}

// A Question is a value of one of this package's question types.
type Question interface {
	declaration() Declaration
}

// A QuestionFor is a question whose answer has type A.
type QuestionFor[A Answer] interface {
	Question
	newAnswer() A
}

// Ask puts q to s and returns the answer with its own type.
func Ask[A Answer](ctx context.Context, s Service, q QuestionFor[A], opts Options, progress notice.Reporter) (A, error) {
	var none A
	answer, err := s.Ask(ctx, Request{Question: q, Options: opts}, progress)
	if err != nil {
		return none, err
	}
	typed, ok := answer.(A)
	if !ok {
		return none, fmt.Errorf("the question %q got an answer of type %T", nameOf(q), answer)
	}
	return typed, nil
}

// Validate refuses a request that no project could answer. What its tags cannot
// say, a question says in a method named validate.
func (r Request) Validate() error {
	for _, err := range []error{
		notNegative("limit", r.Limit),
		notNegative("offset", r.Offset),
		notNegative("patience", int(r.Patience.Milliseconds())),
		notNegative("maxJars", r.View.MaxJars),
		notNegative("threads", r.View.Threads),
	} {
		if err != nil {
			return err
		}
	}
	if r.Question == nil {
		return nil
	}
	if err := validateArguments(r.Question); err != nil {
		return err
	}
	if q, ok := r.Question.(interface{ validate() error }); ok {
		return q.validate()
	}
	return nil
}
