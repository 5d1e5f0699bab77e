package query

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// A Remainder counts the rows of one sort that come after a page.
type Remainder struct {
	// What is the JSON name of their list, or words that say more.
	What string `json:"what"`
	Rows int    `json:"rows"`
}

// Remainders says what follows a page, as in " (members: 3; subtypes: 1)". It is
// empty for the lines of a text.
func Remainders(a Answer) string {
	var parts []string
	for _, r := range a.Summary().LeftOut {
		parts = append(parts, fmt.Sprintf("%s: %d", r.What, r.Rows))
	}
	if parts == nil || IsVerbatim(a) && len(a.lists()) == 1 {
		return ""
	}
	return " (" + strings.Join(parts, "; ") + ")"
}

// leaveOut adds to the counts of what follows the page.
func (o *Outcome) leaveOut(more ...Remainder) {
	for _, r := range more {
		if i := slices.IndexFunc(o.LeftOut, func(known Remainder) bool { return known.What == r.What }); i >= 0 {
			o.LeftOut[i].Rows += r.Rows
		} else {
			o.LeftOut = append(o.LeftOut, r)
		}
	}
}

// sortedRows is a list that can say more of a row than which list it is in.
type sortedRows[T any] struct {
	sliceRows[T]
	// sorter returns the function that gives the words for a row after a page.
	sorter func(page []T) func(T) string
}

// rowsSortedBy is [rowsOf] for rows whose sort does not depend on the page.
func rowsSortedBy[T any](rows *[]T, sortOf func(T) string) list {
	return sortedRows[T]{sliceRows[T]{rows}, func([]T) func(T) string { return sortOf }}
}

func (s sortedRows[T]) after(from, to int) []Remainder {
	var counts Outcome
	sortOf := s.sorter((*s.rows)[from:to])
	for _, row := range (*s.rows)[to:] {
		counts.leaveOut(Remainder{sortOf(row), 1})
	}
	return counts.LeftOut
}

// remainders counts the rows of one of an answer's lists after the page from..to.
func remainders(a Answer, l list, from, to int) []Remainder {
	if to == l.len() {
		return nil
	}
	if sorted, ok := l.(interface {
		after(from, to int) []Remainder
	}); ok {
		return sorted.after(from, to)
	}
	return []Remainder{{nameOfList(a, l), l.len() - to}}
}

// nameOfList returns the JSON name of the answer's field that a list points to.
func nameOfList(a Answer, l list) string {
	pointer := reflect.ValueOf(l)
	for pointer.Kind() == reflect.Struct {
		pointer = pointer.Field(0)
	}
	answer := reflect.ValueOf(a).Elem()
	for _, field := range reflect.VisibleFields(answer.Type()) {
		if at := answer.FieldByIndex(field.Index).Addr(); at.Type() == pointer.Type() && at.Pointer() == pointer.Pointer() {
			return field.Tag.Get("json")
		}
	}
	return "rows"
}
