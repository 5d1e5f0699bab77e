package panel

import (
	"path"
	"slices"
	"strings"

	"jatlas/pkg/internal/java/symbol"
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
}

type member struct {
	query.Member
	Name     name
	IsMethod bool
	Href     address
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

// Pending reports whether the libraries' types are still to come.
func (page searchPage) Pending() bool {
	found := page.Found.Answer
	return found != nil && slices.ContainsFunc(found.Notes, func(n notice.Note) bool { return n.Code == "classpath-pending" })
}

// SourceTitle names the type or the file that is shown.
func (page searchPage) SourceTitle() string {
	if source := page.Source.Answer; source.Type != "" {
		return symbol.ClassPart(source.Type)
	}
	return path.Base(page.Source.Answer.File)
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

// loadType narrows both the members and the source to the methods whose names
// hold the filter. If none does, the source stays whole.
func loadType(v *visit, typeName string) *sourcePane {
	pane := &sourcePane{Filter: strings.TrimSpace(v.Here.Get("method"))}
	source := query.Source{Type: typeName}
	if pane.Type = ask(v, query.Describe{Symbol: typeName}, 0, 0, "").Answer; pane.Type != nil {
		pane.Subtypes = newPageOf(v, "subtypesFrom", pane.Type.Subtypes)
		for _, m := range pane.Type.Members {
			_, memberName, params := symbol.Split(m.ID)
			row := member{Member: m, Name: nameOf(m.ID), IsMethod: params != ""}
			if memberName == symbol.Constructor {
				row.Name.Member = symbol.SimpleName(pane.Type.ID)
			}
			switch {
			case memberName == "":
				row.Href = v.Here.Only("q", "offset").With("type", m.ID)
			case m.Line > 0:
				row.Href = v.Here.With("line", m.Line, "method", "", "from", "")
			default:
				row.Href = v.Here.With("method", row.Name.Member, "line", "", "from", "")
			}
			if pane.Filter != "" {
				if !row.IsMethod || !strings.Contains(strings.ToLower(row.Name.Member), strings.ToLower(pane.Filter)) {
					continue
				}
				if !slices.Contains(source.Methods, memberName) {
					source.Methods = append(source.Methods, memberName)
				}
			}
			pane.Members = append(pane.Members, row)
		}
	}
	pane.show(v, ask(v, source, 0, 0, "type"))
	return pane
}

// show pages the text after highlighting it, since a page may start inside a
// comment. The first page shown is the one with the marked line.
func (pane *sourcePane) show(v *visit, source reply[*query.SourceAnswer]) {
	if pane.reply = source; source.Problem != nil {
		return
	}
	pane.Listing = listingOf(source.Answer)
	lines := pane.Listing.Lines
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
