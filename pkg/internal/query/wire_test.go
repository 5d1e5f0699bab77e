package query

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// populate gives every field below v a value other than its zero.
func populate(v reflect.Value) {
	if v.Type() == reflect.TypeFor[time.Time]() {
		v.Set(reflect.ValueOf(time.Unix(1e9, 0).UTC()))
		return
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString("x\n")
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int, reflect.Int64:
		v.SetInt(1)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		populate(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		populate(v.Index(0))
	case reflect.Struct:
		for i := range v.NumField() {
			populate(v.Field(i))
		}
	}
}

func TestEveryQuestionAndAnswerSurvivesTheWire(t *testing.T) {
	for _, c := range Questions() {
		t.Run(c.Name(), func(t *testing.T) {
			question := reflect.New(reflect.TypeOf(c.Zero)).Elem()
			populate(question)
			sent := Request{Question: question.Interface().(Question)}
			populate(reflect.ValueOf(&sent.Options).Elem())
			var received Request
			if err := json.Unmarshal(mustMarshal(t, sent), &received); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(sent, received); diff != "" {
				t.Errorf("request (-sent +received):\n%s", diff)
			}

			answer := c.NewAnswer()
			populate(reflect.ValueOf(answer).Elem())
			decoded, err := sent.DecodeAnswer(mustMarshal(t, answer))
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(answer, decoded); diff != "" {
				t.Errorf("answer (-sent +received):\n%s", diff)
			}
			if !strings.HasSuffix(decoded.Text(), "\n") {
				t.Errorf("text %q does not end a line", decoded.Text())
			}
		})
	}
}

func TestListsAreNeverNull(t *testing.T) {
	answers := []Answer{&ImpactAnswer{Tests: []Test{{Class: "T"}}}, &PathAnswer{Paths: [][]Call{nil}}}
	for _, c := range Questions() {
		answers = append(answers, c.NewAnswer())
	}
	for _, a := range answers {
		if data := string(mustMarshal(t, Finish(a, 0, 0))); strings.Contains(data, "null") {
			t.Errorf("%T: %s", a, data)
		}
	}
}

func mustMarshal(t *testing.T, v any) []byte {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
