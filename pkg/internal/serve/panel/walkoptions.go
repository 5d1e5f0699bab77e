package panel

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/query"
)

// A walkOption is an argument of [query.Walk] as a control of the graph's form.
type walkOption struct {
	query.Argument
	Value string
}

// walkOptions returns the arguments of a walk with their values in an address,
// but for those that the graph has a control of its own for.
func walkOptions(here address) []walkOption {
	var options []walkOption
	for _, arg := range query.ToolArguments(query.Walk{}) {
		if !slices.Contains([]string{"depth", "scope", "exclude-tests"}, arg.Flag) {
			options = append(options, walkOption{arg, here.Get(arg.Name)})
		}
	}
	return options
}

// Label returns the option's flag as words.
func (o walkOption) Label() string { return sentence(strings.ReplaceAll(o.Flag, "-", " ")) }

func (o walkOption) apply(walk *query.Walk) {
	switch field := o.Field(walk).(type) {
	case *bool:
		*field = o.Value == "true"
	case *string:
		*field = strings.TrimSpace(o.Value)
	case *[]string:
		*field = strings.Fields(strings.ReplaceAll(o.Value, ",", " "))
	}
}

// graphSettings returns the address with only how a graph is walked and shown,
// and the parameters that are named.
func graphSettings(here address, names ...string) address {
	names = append(names, "show", "as", "depth", "scope", "tests")
	for _, option := range walkOptions(here) {
		names = append(names, option.Name)
	}
	return here.Only(names...)
}
