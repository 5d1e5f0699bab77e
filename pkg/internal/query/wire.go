package query

import (
	"encoding/json"
	"fmt"

	"jatlas/pkg/internal/notice"
)

// A codec decodes one kind of question and its answer.
type codec struct {
	name     string
	question func(data []byte) (Question, error)
	answer   func() Answer
}

func codecFor[A Answer, Q QuestionFor[A]](zero Q) codec {
	return codec{
		name: zero.name(),
		question: func(data []byte) (Question, error) {
			var q Q
			err := json.Unmarshal(data, &q)
			return q, err
		},
		answer: func() Answer { return zero.blank() },
	}
}

// codecs lists every question.
func codecs() []codec {
	return []codec{
		codecFor(Search{}), codecFor(Source{}), codecFor(Scan{}), codecFor(Methods{}), codecFor(Calls{}),
		codecFor(Path{}), codecFor(Related{}), codecFor(EntryPoints{}), codecFor(Describe{}), codecFor(References{}),
		codecFor(Diagnostics{}), codecFor(Rename{}), codecFor(Impact{}), codecFor(Check{}), codecFor(Upgrade{}),
		codecFor(Status{}), codecFor(Clean{}), codecFor(Stop{}), codecFor(Restart{}), codecFor(Browse{}), codecFor(File{}),
	}
}

func codecNamed(name string) (codec, error) {
	for _, c := range codecs() {
		if c.name == name {
			return c, nil
		}
	}
	return codec{}, notice.Failed("unknown-question", fmt.Sprintf("this jatlas does not know the question %q", name),
		`Run "jatlas stop", and ask again with the newer jatlas.`)
}

// Name returns the name of the request's question.
func (r Request) Name() string { return r.Question.name() }

type wireRequest struct {
	Name     string          `json:"name"`
	Question json.RawMessage `json:"question"`
	Options
}

// MarshalJSON writes the question beside its name.
func (r Request) MarshalJSON() ([]byte, error) {
	question, err := json.Marshal(r.Question)
	if err != nil {
		return nil, err
	}
	return json.Marshal(wireRequest{Name: r.Name(), Question: question, Options: r.Options})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (r *Request) UnmarshalJSON(data []byte) error {
	var wire wireRequest
	if err := json.Unmarshal(data, &wire); err != nil {
		return err
	}
	c, err := codecNamed(wire.Name)
	if err != nil {
		return err
	}
	r.Options = wire.Options
	r.Question, err = c.question(wire.Question)
	return err
}

// DecodeAnswer reads the JSON form of the answer to r.
func (r Request) DecodeAnswer(data []byte) (Answer, error) {
	c, err := codecNamed(r.Name())
	if err != nil {
		return nil, err
	}
	answer := c.answer()
	if err := json.Unmarshal(data, answer); err != nil {
		return nil, fmt.Errorf("reading the answer to %q: %w", r.Name(), err)
	}
	return answer, nil
}
