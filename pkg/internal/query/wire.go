package query

import (
	"encoding/json"
	"fmt"

	"jatlas/pkg/internal/notice"
)

func registrationNamed(name string) (Registration, error) {
	for _, e := range Questions() {
		if e.Name() == name {
			return e, nil
		}
	}
	return Registration{}, notice.Failed("unknown-question", fmt.Sprintf("this jatlas does not know the question %q", name),
		`Run "jatlas stop", and ask again with the newer jatlas.`)
}

// Name returns the name of the request's question.
func (r Request) Name() string { return nameOf(r.Question) }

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
	e, err := registrationNamed(wire.Name)
	if err != nil {
		return err
	}
	draft := NewDraft(e.Zero)
	err = json.Unmarshal(wire.Question, draft)
	r.Question, r.Options = Drafted(draft), wire.Options
	return err
}

// DecodeAnswer reads the JSON form of the answer to r.
func (r Request) DecodeAnswer(data []byte) (Answer, error) {
	e, err := registrationNamed(r.Name())
	if err != nil {
		return nil, err
	}
	answer := e.NewAnswer()
	if err := json.Unmarshal(data, answer); err != nil {
		return nil, fmt.Errorf("reading the answer to %q: %w", r.Name(), err)
	}
	return answer, nil
}
