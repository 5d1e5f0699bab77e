package panel

import (
	"path"
	"slices"
	"strings"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
)

const (
	typesPerPage = 60
	linesPerPage = 5000
)

type searchPage struct {
	*visit
	Query  string
	Found  reply[*query.SearchAnswer]
	Groups []typeGroup
	Pager  *pager
	// Source is nil until a type or a file is chosen.
	Source *sourcePane
}

type typeGroup struct {
	Title string
	Types []query.Type
}

type sourcePane struct {
	reply[*query.SourceAnswer]
	Listing listing
	Pager   *pager
	// Type is nil for a file, and for a type that could not be described.
	Type     *query.DescribeAnswer
	Members  []member
	Subtypes pageOf[string]
	Filter   string
	// Pending says that the description must wait for the import.
	Pending bool
}

func loadSearch(v *visit) any {
	page := searchPage{visit: v, Query: strings.TrimSpace(v.Here.Get("q"))}
	if page.Query != "" {
		q := query.Search{Name: page.Query, Fuzzy: !strings.Contains(page.Query, "*")}
		page.Found = ask(v, q, v.Here.number("offset", 0), typesPerPage, "q")
		if found := page.Found.Answer; found != nil {
			page.Groups = groupTypes(found.Types)
			page.Pager = v.pager("offset", typesPerPage, found.Total)
		}
	}
	switch {
	case v.Here.Get("type") != "":
		page.Source = loadType(v, v.Here.Get("type"))
	case v.Here.Get("file") != "":
		page.Source = new(sourcePane)
		page.Source.show(v, ask(v, query.File{Path: v.Here.Get("file")}, 0, 0, ""))
	}
	return page
}

// Pending reports whether something waits for the import.
func (page searchPage) Pending() bool {
	found := page.Found.Answer
	return page.Source != nil && page.Source.Pending || found != nil && slices.ContainsFunc(found.Notes, func(n notice.Note) bool { return n.Code == "classpath-pending" })
}

// SourceTitle names the type or the file that is shown.
func (page searchPage) SourceTitle() string {
	if source := page.Source.Answer; source.Type != "" {
		return nameOf(source.Type).String()
	}
	return path.Base(page.Source.Answer.File)
}

// IsType reports whether the text is that of a Java type.
func (pane *sourcePane) IsType() bool {
	return pane.Answer.Type != "" && framework.Prefix(pane.Answer.Type) == ""
}

func groupTypes(types []query.Type) []typeGroup {
	own, others := typeGroup{Title: "Project"}, typeGroup{Title: "Libraries and JDK"}
	for _, t := range types {
		if t.Origin == query.OriginSource {
			own.Types = append(own.Types, t)
		} else {
			others.Types = append(others.Types, t)
		}
	}
	return slices.DeleteFunc([]typeGroup{own, others}, func(g typeGroup) bool { return g.Types == nil })
}

// loadType narrows both the members and the source to those whose names hold
// the filter. If none does, the source stays whole.
func loadType(v *visit, typeName string) *sourcePane {
	pane := &sourcePane{Filter: strings.TrimSpace(v.Here.Get("method"))}
	source := ask(v, query.Source{Type: typeName}, 0, 0, "type")
	if source.Problem != nil || framework.Prefix(source.Answer.Type) != "" {
		pane.show(v, source)
		return pane
	}
	// The text is at hand long before a first import ends.
	status := ask(v, query.Status{}, 0, 1, "").Answer
	if pane.Pending = status != nil && status.Failure == nil && (!status.Index.Scanned || len(status.Progress) > 0); !pane.Pending {
		pane.Type = ask(v, query.Describe{Symbol: source.Answer.Type}, 0, 0, "").Answer
	}
	if pane.Type != nil {
		pane.Subtypes = newPageOf(v, "subtypesFrom", pane.Type.Subtypes)
	}
	for _, m := range membersOf(source.Answer, pane.Type) {
		switch {
		case !m.fits(pane.Filter):
			continue
		case !strings.Contains(m.ID, "#"):
			m.Href = v.Here.Only("q", "offset").With("type", m.ID)
		case m.Line > 0:
			m.Href = v.Here.With("line", m.Line, "method", "", "from", "")
		case m.IsMethod:
			m.Href = v.Go("graph", "symbol", m.ID)
		default:
			m.Href = v.Here
		}
		pane.Members = append(pane.Members, m)
	}
	pane.show(v, source)
	return pane
}

// narrowed returns the lines of the members that pass the filter, or all if they have none.
func (pane *sourcePane) narrowed(lines []codeLine) []codeLine {
	if pane.Filter == "" || !slices.ContainsFunc(pane.Members, func(m member) bool { return m.Line > 0 }) {
		return lines
	}
	var kept []codeLine
	for _, line := range lines {
		if slices.ContainsFunc(pane.Members, func(m member) bool { return m.first <= line.Number && line.Number <= m.last }) {
			line.AfterGap = len(kept) > 0 && kept[len(kept)-1].Number < line.Number-1
			kept = append(kept, line)
		}
	}
	return kept
}

// show pages the text after highlighting it, since a page may start inside a
// comment. The first page shown is the one with the marked line.
func (pane *sourcePane) show(v *visit, source reply[*query.SourceAnswer]) {
	if pane.reply = source; source.Problem != nil {
		return
	}
	pane.Listing = listingOf(source.Answer)
	lines := pane.narrowed(pane.Listing.Lines)
	marked := slices.IndexFunc(lines, func(l codeLine) bool { return l.Number > 0 && l.Number == v.Here.number("line", 0) })
	if marked >= 0 {
		lines[marked].Marked = true
	}
	pane.Listing.Lines, pane.Pager = pageAround(v, "from", linesPerPage, lines, marked)
}

func listingOf(source *query.SourceAnswer) listing {
	l := listing{Lines: highlight(source.File, source.Code, source.Line)}
	if source.Origin == query.OriginSource && !source.Decompiled {
		l.File = source.File
	}
	return l
}
