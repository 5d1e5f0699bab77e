package query

import (
	"reflect"
	"slices"
	"strings"
)

// A list is a field of an answer that paging cuts.
type list interface {
	len() int
	// keep replaces the field by its rows from..to, leaving the old value intact.
	keep(from, to int)
}

// Finish turns a whole answer into the page that a request asked for: it counts
// the rows, cuts each list to the same window, and replaces nil lists by empty
// ones. The service that computed the answer calls it, once.
func Finish(a Answer, offset, limit int) Answer {
	if counter, ok := a.(interface{ count() }); ok {
		counter.count()
	}
	o := a.Summary()
	o.Offset = offset
	beyond := o.LeftOut
	if beyond == nil && o.Omitted > 0 && len(a.lists()) > 0 {
		beyond = []Remainder{{What: nameOfList(a, a.lists()[0]), Rows: o.Omitted}}
	}
	o.LeftOut = nil
	for _, l := range a.lists() {
		n := l.len()
		from, to := min(offset, n), n
		if limit > 0 && limit < n-from {
			to = from + limit
		}
		o.leaveOut(remainders(a, l, from, to)...)
		l.keep(from, to)
		o.Total += n
		o.Omitted += n - to
	}
	o.leaveOut(beyond...)
	fillNilSlices(reflect.ValueOf(a).Elem())
	return a
}

// Rows returns the length of the longest list on this page, which is how far
// the offset moves for the next page.
func Rows(a Answer) int {
	longest := 0
	for _, l := range a.lists() {
		longest = max(longest, l.len())
	}
	return longest
}

// IsVerbatim reports whether an answer is the text of a file, such as a source
// or a diff. Its rows are lines, and a program may read it byte for byte.
func IsVerbatim(a Answer) bool {
	return slices.ContainsFunc(a.lists(), func(l list) bool { _, ok := l.(lineRows); return ok })
}

// First returns a copy of a finished answer with at most n rows in each list.
func First[A Answer](a A, n int) A {
	original := reflect.ValueOf(a).Elem()
	duplicate := reflect.New(original.Type())
	duplicate.Elem().Set(original)
	cut := duplicate.Interface().(A)
	o := cut.Summary()
	o.LeftOut = []Remainder{}
	for _, l := range cut.lists() {
		if extra := l.len() - n; extra > 0 {
			o.leaveOut(remainders(cut, l, 0, n)...)
			l.keep(0, n)
			o.Omitted += extra
		}
	}
	o.leaveOut(a.Summary().LeftOut...)
	return cut
}

type sliceRows[T any] struct{ rows *[]T }

func rowsOf[T any](rows *[]T) list { return sliceRows[T]{rows} }

func (s sliceRows[T]) len() int          { return len(*s.rows) }
func (s sliceRows[T]) keep(from, to int) { *s.rows = (*s.rows)[from:to:to] }

// lineRows pages a text by its lines.
type lineRows struct{ text *string }

func (l lineRows) len() int {
	n := strings.Count(*l.text, "\n")
	if *l.text != "" && !strings.HasSuffix(*l.text, "\n") {
		n++
	}
	return n
}

func (l lineRows) keep(from, to int) {
	*l.text = strings.Join(strings.SplitAfter(*l.text, "\n")[from:to], "")
}

func fillNilSlices(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Field(i); field.CanSet() {
				fillNilSlices(field)
			}
		}
	case reflect.Slice:
		if v.IsNil() {
			v.Set(reflect.MakeSlice(v.Type(), 0, 0))
		}
		if holdsSlices(v.Type().Elem()) {
			for i := range v.Len() {
				fillNilSlices(v.Index(i))
			}
		}
	}
}

// holdsSlices spares long lists of flat rows a visit to each row.
func holdsSlices(t reflect.Type) bool {
	if t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			if holdsSlices(field.Type) {
				return true
			}
		}
	}
	return t.Kind() == reflect.Slice
}
