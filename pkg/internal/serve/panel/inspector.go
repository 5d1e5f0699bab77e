package panel

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/query"
)

const (
	// inspectedSites is how many sites of one edge get an excerpt.
	inspectedSites = 20
	linesAround    = 2
	linesOfMethod  = 8
)

// An inspector shows the selected edge's calling lines, or the selected method.
type inspector struct {
	Caller, Callee string // of an edge
	Method         string // of a node
	Type           string // empty for a node that is not Java
	Excerpts       []excerpt
	More           int
}

type excerpt struct {
	Place    place
	Kind     string
	Declared string // the method that the site names, if it is not the callee
	Listing  listing
	// Missing says why there are no lines.
	Missing string
}

func (page *graphPage) inspect() *inspector {
	listings := map[string]reply[*query.SourceAnswer]{}
	if id := page.Here.Get("node"); id != "" {
		in := &inspector{Method: id}
		if owner, member, _ := symbol.Split(id); member != "" {
			in.Type = owner
		}
		if r := ask(page.visit, query.Describe{Symbol: id}, 0, 1, ""); r.Problem == nil && r.Answer.Line > 0 && r.Answer.Library == "" {
			in.Excerpts = []excerpt{page.excerpt(listings, r.Answer.Location, 1, linesOfMethod)}
		}
		return in
	}
	in := &inspector{Caller: page.Here.Get("caller"), Callee: page.Here.Get("callee")}
	calls := page.callsBetween(in.Caller, in.Callee)
	if calls == nil {
		return nil
	}
	in.More = max(len(calls)-inspectedSites, 0)
	for _, call := range calls[:len(calls)-in.More] {
		e := page.excerpt(listings, call.Location, linesAround, linesAround)
		if e.Kind = call.Kind; call.Declared != in.Callee {
			e.Declared = call.Declared
		}
		in.Excerpts = append(in.Excerpts, e)
	}
	return in
}

func (page *graphPage) callsBetween(caller, callee string) []query.Call {
	for _, tree := range page.Trees {
		for b := range tree.each {
			if b.Selected {
				return b.calls
			}
		}
	}
	if i := slices.IndexFunc(page.Picture.Edges, func(e *edge) bool { return e.caller == caller && e.callee == callee }); i >= 0 {
		return page.Picture.Edges[i].calls
	}
	return nil
}

// excerpt returns the lines around a place. Files that were read are kept in read.
func (page *graphPage) excerpt(read map[string]reply[*query.SourceAnswer], at query.Location, before, after int) excerpt {
	e := excerpt{Place: page.Place(at)}
	if at.File == "" || at.Line == 0 {
		e.Missing = "This call has no line in the project's source."
		return e
	}
	r, known := read[at.File]
	if !known {
		r = ask(page.visit, query.File{Path: at.File}, 0, 0, "")
		read[at.File] = r
	}
	if r.Problem != nil {
		e.Missing = r.Problem.Message + "."
		return e
	}
	// The text before the excerpt is read too, in case a comment is open.
	text := strings.SplitAfter(r.Answer.Code, "\n")
	lines := highlight(at.File, strings.Join(text[:min(at.Line+after, len(text))], ""), 1)
	if at.Line > len(lines) {
		e.Missing = "The file is shorter than it was when it was compiled."
		return e
	}
	lines[at.Line-1].Marked = true
	e.Listing = listing{File: at.File, Lines: lines[max(at.Line-1-before, 0):]}
	return e
}
