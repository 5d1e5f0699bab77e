package panel

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/framework"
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
	Excerpts       []excerpt
	// Statements are the whole SQL of the selected statement, or of the one at an end of the edge.
	Statements []string
	More       int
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
		in := &inspector{Method: id, Statements: page.statements(id)}
		if r := ask(page.visit, query.Describe{Symbol: id}, 0, 1, ""); r.Problem == nil && r.Answer.Line > 0 && r.Answer.Library == "" {
			in.Excerpts = []excerpt{page.excerptOf(listings, id, r.Answer.Location, 1, linesOfMethod)}
		}
		return in
	}
	in := &inspector{Caller: page.Here.Get("caller"), Callee: page.Here.Get("callee")}
	calls := page.callsBetween(in.Caller, in.Callee)
	if calls == nil {
		return nil
	}
	defined := in.Callee
	if framework.Prefix(in.Caller) == framework.SQLPrefix {
		defined = in.Caller
	}
	if in.Statements = page.statements(defined); framework.Prefix(defined) != framework.SQLPrefix {
		defined = ""
	}
	in.More = max(len(calls)-inspectedSites, 0)
	for _, call := range calls[:len(calls)-in.More] {
		e := page.excerptOf(listings, defined, call.Location, linesAround, linesAround)
		if e.Kind = call.Kind; call.Declared != in.Callee {
			e.Declared = call.Declared
		}
		in.Excerpts = append(in.Excerpts, e)
	}
	return in
}

// statements returns the SQL of a name that is a statement, with its includes in place.
func (page *graphPage) statements(id string) (all []string) {
	if framework.Prefix(id) != framework.SQLPrefix {
		return nil
	}
	if r := ask(page.visit, query.Flow{Symbol: id, Direction: query.FlowDown}, 0, 0, ""); r.Problem == nil {
		for _, e := range r.Answer.Effects {
			if len(e.Chain) == 1 && e.SQL != "" && !slices.Contains(all, e.SQL) {
				all = append(all, e.SQL)
			}
		}
	}
	return all
}

// excerptOf returns the whole definition of a name that is not Java, and else the lines around a place.
func (page *graphPage) excerptOf(read map[string]reply[*query.SourceAnswer], id string, at query.Location, before, after int) excerpt {
	if framework.Prefix(id) != "" {
		if r := ask(page.visit, query.Source{Type: id}, 0, 0, ""); r.Problem == nil {
			return excerpt{Place: page.Place(at), Listing: listingOf(r.Answer)}
		}
	}
	return page.excerpt(read, at, before, after)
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
