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
		*field = listIn(o.Value)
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

// Active returns the options that alter what the graph holds, each with the address that turns it off.
func (page *graphPage) Active() []link {
	var active []link
	add := func(on bool, parameter, text string) {
		if on {
			active = append(active, link{text, page.Settings().With(parameter, "").String()})
		}
	}
	add(page.Walk.ExcludeTests, "tests", "Tests hidden")
	add(page.Walk.Scope == query.ScopeLibraries, "scope", "With libraries")
	add(page.Walk.Scope == query.ScopeAll, "scope", "With the JDK")
	for _, option := range page.Options {
		if option.Type == query.Boolean {
			add(option.Value == "true", option.Name, option.Label())
		} else {
			add(strings.TrimSpace(option.Value) != "", option.Name, option.Label()+": "+option.Value)
		}
	}
	filter := strings.TrimSpace(page.Here.Get("filter"))
	add(filter != "" && page.To == "", "filter", "Filter: "+filter)
	return active
}
