package panel

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
)

// An address is one state of a view. Its methods leave it as it is.
type address struct {
	path   string
	params url.Values
	// section is the id of an element to scroll to.
	section string
}

func (a address) String() string {
	return (&url.URL{Path: a.path, RawQuery: a.params.Encode(), Fragment: a.section}).String()
}

// Get returns a parameter's first value.
func (a address) Get(name string) string { return a.params.Get(name) }

// number returns a parameter that is a whole number, or else the fallback.
func (a address) number(name string, fallback int) int {
	if n, err := strconv.ParseInt(a.Get(name), 10, 32); err == nil && n >= 0 {
		return int(n)
	}
	return fallback
}

func (a address) has(name, value string) bool { return slices.Contains(a.params[name], value) }

func (a address) clone() address {
	params := url.Values{}
	maps.Copy(params, a.params)
	return address{path: a.path, params: params}
}

// With takes names and values in turn. An empty value removes its parameter.
func (a address) With(pairs ...any) address {
	a = a.clone()
	for pair := range slices.Chunk(pairs, 2) {
		if name, value := fmt.Sprint(pair[0]), fmt.Sprint(pair[1]); value == "" {
			a.params.Del(name)
		} else {
			a.params.Set(name, value)
		}
	}
	return a
}

// At returns the address of a section of this page.
func (a address) At(section string) address {
	a.section = section
	return a
}

// Only drops every parameter but the project and those named.
func (a address) Only(names ...string) address {
	a = a.clone()
	maps.DeleteFunc(a.params, func(name string, _ []string) bool { return name != "project" && !slices.Contains(names, name) })
	return a
}

// moved takes a value out of one repeated parameter and puts it in another.
func (a address) moved(value, from, to string) address {
	a = a.clone()
	a.params[from] = slices.DeleteFunc(slices.Clone(a.params[from]), func(v string) bool { return v == value })
	if !a.has(to, value) {
		a.params[to] = append(slices.Clone(a.params[to]), value)
	}
	return a
}
