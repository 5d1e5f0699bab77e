package panel

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/query"
)

const (
	defaultDepth = 3
	maxDepth     = 6
	pathsPerPage = 10
)

type graphPage struct {
	*visit
	Explorer explorer
	Symbol   string
	To       string
	// Show is "both", "callers" or "callees". As is "picture", "tree", or "auto"
	// to leave it to the width of the page.
	Show, As string
	Walk     query.Walk
	Options  []walkOption

	Problem *problem
	Outcome query.Outcome
	Targets []string
	Trees   []*callTree
	Paths   *query.PathAnswer
	Picture *picture
	Pager   *pager
	// Inspector is nil unless a node or an edge is selected.
	Inspector *inspector
	// Entries are shown until a symbol is chosen.
	Entries []entryGroup
}

type entryGroup struct {
	Title   string
	Entries []query.EntryPoint
}

// centredOn returns the graph of another method, with the same settings.
func centredOn(v *visit, id string) address {
	return graphSettings(v.Here).With("symbol", id)
}

// inspecting returns this graph with the calls between two methods selected.
func inspecting(v *visit, caller, callee string) address {
	return v.Here.With("caller", caller, "callee", callee, "node", "")
}

func loadGraph(v *visit) any {
	page := &graphPage{
		visit:  v,
		Symbol: strings.TrimSpace(v.Here.Get("symbol")),
		To:     strings.TrimSpace(v.Here.Get("to")),
		Show:   v.choice("show", "both", "callers", "callees"),
		As:     v.choice("as", "auto", "picture", "tree"),
		Walk: query.Walk{
			Depth:        min(max(v.Here.number("depth", defaultDepth), 1), maxDepth),
			Scope:        query.Scope(v.choice("scope", "project", "libraries", "all")),
			ExcludeTests: v.Here.Get("tests") == "hide",
		},
		Options: walkOptions(v.Here),
	}
	for _, option := range page.Options {
		option.apply(&page.Walk)
	}
	switch {
	case page.Symbol == "":
		page.loadEntries()
	case page.To != "":
		page.loadPaths()
	default:
		page.loadCalls()
	}
	if page.Picture != nil {
		if file, ok := page.Picture.export(v); ok {
			return file
		}
		page.Picture.Empty = "No " + strings.Replace(page.Show, "both", "calls", 1) + page.Caveat()
		page.Picture.finish()
		page.Inspector = page.inspect()
	}
	page.Explorer = explore(v, page.Targets)
	return page
}

func (page *graphPage) loadEntries() {
	q := query.EntryPoints{Keyword: strings.TrimSpace(page.Here.Get("filter")), ExcludeTests: page.Here.Get("tests") != "show"}
	r := ask(page.visit, q, 0, 0, "")
	if page.Problem = r.Problem; r.Problem != nil {
		return
	}
	page.Outcome = r.Answer.Outcome
	entries := r.Answer.EntryPoints
	slices.SortStableFunc(entries, func(a, b query.EntryPoint) int { return strings.Compare(entryOrder(a), entryOrder(b)) })
	entries, page.Pager = pageAround(page.visit, "offset", rowsPerList, entries, 0)
	for i, entry := range entries {
		if i == 0 || entryTitle(entry) != entryTitle(entries[i-1]) {
			page.Entries = append(page.Entries, entryGroup{Title: entryTitle(entry)})
		}
		group := &page.Entries[len(page.Entries)-1]
		group.Entries = append(group.Entries, entry)
	}
}

func entryTitle(entry query.EntryPoint) string {
	if entry.Kind == "http" {
		return "Routes"
	}
	return "Other entry points"
}

// entryOrder puts the routes first, by path, and the rest by kind.
func entryOrder(entry query.EntryPoint) string {
	if entry.Kind == "http" {
		return " " + routeOf(entry).Path
	}
	return entry.Kind
}

// An httpRoute is an entry point's label in the parts that a page sets differently.
type httpRoute struct{ Verb, Path string }

// routeOf gives an entry point that is no route its kind for a verb.
func routeOf(entry query.EntryPoint) httpRoute {
	if verb, path, found := strings.Cut(entry.Label, " "); found && entry.Kind == "http" {
		return httpRoute{verb, path}
	}
	return httpRoute{entry.Kind, entry.Label}
}

func (page *graphPage) loadCalls() {
	picture := page.newPicture()
	var outcomes []query.Outcome
	for _, direction := range []query.Direction{query.Callers, query.Callees} {
		if page.Show != "both" && page.Show != string(direction) {
			continue
		}
		// One level more than is shown tells which methods can be expanded.
		around := newNeighbourhood(page.visit, direction, page.Walk)
		r := around.explore(page.Symbol, page.Walk.Depth+1)
		if page.Problem = r.Problem; r.Problem != nil {
			return
		}
		page.Targets = r.Answer.Targets
		tree := newCallTree(around, page.Targets, page.Walk.Depth)
		tree.JDKCalls = r.Answer.JDKCalls
		page.Trees = append(page.Trees, tree)
		picture.addTree(page.visit, tree)
		outcomes = append(outcomes, around.outcomes...)
	}
	page.Picture, page.Outcome = picture, merged(outcomes...)
}

func (page *graphPage) loadPaths() {
	walk := page.Walk
	walk.Depth = 0
	r := ask(page.visit, query.Path{From: page.Symbol, To: page.To, Walk: walk}, page.Here.number("offset", 0), pathsPerPage, "to")
	if r.Problem != nil {
		// The failure does not say which end it is about, and its candidates must replace that one.
		start := newNeighbourhood(page.visit, query.Callees, walk)
		if page.Problem = r.Problem; r.Problem.Retry == "" {
			if failed := start.explore(page.Symbol, 1).Problem; failed != nil {
				page.Problem = failed
			}
		}
		return
	}
	page.Paths, page.Outcome = r.Answer, r.Answer.Outcome
	page.Pager = page.pager("offset", pathsPerPage, r.Answer.Total)
	page.Picture = page.newPicture()
	page.Picture.addPaths(page.visit, r.Answer)
	if rest := r.Answer.Total - len(r.Answer.Paths); rest > 0 {
		page.Picture.Remarks = append(page.Picture.Remarks, remark{Text: "Not drawn: " + counted(rest, "path") + " on other pages."})
	}
	if len(r.Answer.Paths) > 0 && len(r.Answer.Paths[0]) > 0 {
		page.Targets = []string{r.Answer.Paths[0][0].Caller}
	}
}

func (page *graphPage) newPicture() *picture {
	return newPicture("calls", page.Settings().With("as", ""), "Call graph")
}

// Caveat ends a sentence that says that nothing was found.
func (page *graphPage) Caveat() string {
	caveat := ""
	if len(page.Active()) > 0 {
		caveat = " with these options"
	}
	if !page.Outcome.Complete {
		caveat += " in what could be read"
	}
	return caveat
}

// Settings returns the address that keeps what is asked and drops what is open and selected.
func (page *graphPage) Settings() address {
	return graphSettings(page.Here, "symbol", "to", "filter")
}

// Blank returns the address that keeps the settings and names no method.
func (page *graphPage) Blank() address { return graphSettings(page.Here) }

// Centre returns the graph of another method.
func (page *graphPage) Centre(id string) address { return centredOn(page.visit, id) }

// Crowded reports whether a list of neighbours is long enough to want a filter.
func (page *graphPage) Crowded() bool {
	return page.Here.Get("filter") != "" || slices.ContainsFunc(page.Trees, func(t *callTree) bool { return t.Total > drawnBranches })
}
