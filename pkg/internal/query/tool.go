package query

import (
	"fmt"
	"reflect"
	"slices"

	"jatlas/pkg/internal/notice"
)

// An OfferedTool is a tool with the questions that it asks.
type OfferedTool struct {
	*Tool
	questions []Registration
}

// OfferedTools returns the tools that the questions declare, each once.
func OfferedTools(questions []Registration) []OfferedTool {
	var offers []OfferedTool
	for _, e := range questions {
		if e.Tool == nil {
			continue
		}
		i := slices.IndexFunc(offers, func(o OfferedTool) bool { return o.Tool == e.Tool })
		if i < 0 {
			i, offers = len(offers), append(offers, OfferedTool{Tool: e.Tool})
		}
		offers[i].questions = append(offers[i].questions, e)
	}
	return offers
}

// ToolArguments returns those of a tagged struct's arguments that a tool has.
func ToolArguments(tagged any) []Argument {
	return slices.DeleteFunc(Arguments(tagged), func(a Argument) bool { return a.Name == "" })
}

// AllArguments returns the tool's arguments, but for paging and the project.
// Questions that share a tool share the arguments that they name alike, and one
// is required only if all of them require it.
func (o OfferedTool) AllArguments() []Argument {
	var all []Argument
	if o.Selector != "" {
		selector := Argument{Name: o.Selector, Type: String, Required: true}
		for _, e := range o.questions {
			selector.Enum = append(selector.Enum, e.Name())
		}
		all = append(all, selector)
	}
	requiredBy := map[string]int{}
	for _, e := range o.questions {
		for _, a := range ToolArguments(o.structOf(e)) {
			if a.Required {
				requiredBy[a.Name]++
			}
			i := slices.IndexFunc(all, named(a.Name))
			if i < 0 {
				i, all = len(all), append(all, a)
			}
			all[i].Required = requiredBy[a.Name] == len(o.questions)
		}
	}
	first := o.questions[0]
	if first.AnswersEarly {
		all = append(all, Argument{Name: "wait", Type: Boolean, Help: "wait for the first import, to include libraries"})
	}
	if first.Formats != nil && !slices.ContainsFunc(all, named("format")) {
		all = append(all, Argument{Name: "format", Type: String, Enum: first.Formats, Default: first.Formats[0], Brief: o.FormatBrief, Help: "the form of the answer"})
	}
	return all
}

func named(name string) func(Argument) bool { return func(a Argument) bool { return a.Name == name } }

func (o OfferedTool) structOf(e Registration) any {
	if o.Arguments != nil {
		return o.Arguments
	}
	return e.Zero
}

// Question returns what a client asks of the project at root. The values have
// been checked against [OfferedTool.AllArguments]. confine gives the absolute form of
// each path, or refuses it.
func (o OfferedTool) Question(values map[string]any, root string, confine func(noun, path string) (string, error)) (Question, error) {
	chosen, err := o.choose(values)
	if err != nil {
		return nil, err
	}
	draft := NewDraft(o.structOf(chosen))
	Fill(draft, values)
	for _, a := range Arguments(draft) {
		if a.Kind != KindPath {
			continue
		}
		for _, path := range a.Texts(draft) {
			if *path, err = confine(a.noun, *path); err != nil {
				return nil, err
			}
		}
	}
	if arguments, ok := draft.(translator); ok {
		return arguments.translate(root)
	}
	return Drafted(draft), nil
}

// choose finds the question that the selector names. It refuses an argument that
// only the others have, because ignoring it would answer another question.
func (o OfferedTool) choose(values map[string]any) (Registration, error) {
	if o.Selector == "" {
		return o.questions[0], nil
	}
	chosen := o.questions[slices.IndexFunc(o.questions, func(e Registration) bool { return e.Name() == values[o.Selector] })]
	own := ToolArguments(chosen.Zero)
	for _, other := range o.questions {
		for _, a := range ToolArguments(other.Zero) {
			given := values[a.Name] != nil && !reflect.DeepEqual(values[a.Name], a.Default)
			if given && !slices.ContainsFunc(own, named(a.Name)) {
				return Registration{}, notice.Bad("usage", fmt.Sprintf("%s has no argument %q", chosen.Name(), a.Name), "Leave it out.")
			}
		}
	}
	return chosen, nil
}
