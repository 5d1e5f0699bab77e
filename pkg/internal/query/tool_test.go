package query

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var sharedTool = &Tool{Name: "edit", Selector: "edit"}

type shift struct {
	Symbol string `json:"symbol" operand:"SYMBOL" required:"Order"`
	To     string `json:"to" operand:"PACKAGE" required:"shop.web"`
}

type drop struct {
	Symbol string `json:"symbol" operand:"SYMBOL" required:"Order"`
}

func (shift) declaration() Declaration      { return Declaration{Tool: sharedTool} }
func (drop) declaration() Declaration       { return Declaration{Tool: sharedTool} }
func (shift) newAnswer() *RefactoringAnswer { return new(RefactoringAnswer) }
func (drop) newAnswer() *RefactoringAnswer  { return new(RefactoringAnswer) }

func TestQuestionsShareATool(t *testing.T) {
	offers := OfferedTools([]Registration{register(shift{}), register(drop{})})
	var schema []string
	for _, offer := range offers {
		for _, a := range offer.AllArguments() {
			schema = append(schema, fmt.Sprint(a.Name, a.Enum, a.Required))
		}
	}
	if diff := cmp.Diff([]string{"edit[shift drop] true", "symbol[] true", "to[] false"}, schema); diff != "" {
		t.Errorf("arguments (-want +got):\n%s", diff)
	}
	for want, values := range map[string]map[string]any{
		"query.shift {A b}":         {"edit": "shift", "symbol": "A", "to": "b"},
		"query.drop {A}":            {"edit": "drop", "symbol": "A"},
		`drop has no argument "to"`: {"edit": "drop", "symbol": "A", "to": "b"},
		"the to is empty":           {"edit": "shift", "symbol": "A"},
	} {
		q, err := offers[0].Question(values, "", nil)
		if err == nil {
			err = Request{Question: q}.Validate()
		}
		if got := fmt.Sprintf("%T %[1]v, %v", q, err); !strings.Contains(got, want) {
			t.Errorf("%v gives %s, want %s", values, got, want)
		}
	}
}

func TestTagsAgreeWithEachOther(t *testing.T) {
	for _, e := range Questions() {
		for _, a := range Arguments(e.Zero) {
			if a.Flag != "" && (a.Help == "" || !strings.Contains(a.Help, a.Placeholder)) {
				t.Errorf("%s: the help of --%s is empty, or lacks %q", e.Name(), a.Flag, a.Placeholder)
			}
			if a.Operand != "" && a.Required == strings.HasPrefix(a.Operand, "[") {
				t.Errorf("%s: the operand %s and its tag \"required\" disagree", e.Name(), a.Operand)
			}
		}
	}
}
