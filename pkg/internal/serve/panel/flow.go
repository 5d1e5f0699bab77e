package panel

import (
	"cmp"
	"slices"
	"strings"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/query"
)

// usesPerPage is how many statements of a selection are shown at once.
const usesPerPage = 20

// A flowPage is what a route or a method leads to, or what leads to a table or a queue.
type flowPage struct {
	*visit
	reply[*query.FlowAnswer]
	Symbol, As string
	Up         bool
	Picture    *picture
	Groups     pageOf[effectGroup]
	// Selection is nil unless a box or an edge is selected.
	Selection *flowSelection

	// entries holds, by method, the entry point that it is shown as.
	entries map[string]query.EntryPoint
}

// An effectGroup is the effects of one kind on one target, or going up, from one entry point.
type effectGroup struct {
	Kind string
	// ID is the target, or the entry point's method. It is empty for code that no entry point reaches.
	ID    string
	Entry query.EntryPoint
	Uses  []use
}

// A use is a statement or a method that touches a target, with the chains that lead to it.
type use struct {
	query.Effect
	Last   query.Call
	Chains [][]query.Call
}

type flowSelection struct {
	// ID names what is selected, and is empty for the code that no entry point reaches.
	ID    string
	Uses  []use
	Pager *pager
}

// unreached stands in an address for the effects that no entry point reaches.
const unreached = "-"

func loadFlow(v *visit, name string) *flowPage {
	page := &flowPage{visit: v, Symbol: name, As: v.choice("as", "auto", "picture", "tree"), entries: map[string]query.EntryPoint{}}
	q := query.Flow{Symbol: name, Direction: v.choice("direction", "", query.FlowDown, query.FlowUp), ExcludeTests: v.Here.Get("tests") != "show"}
	if page.reply = ask(v, q, 0, 0, "symbol"); page.Problem != nil {
		return page
	}
	page.Up = page.Answer.Direction == query.FlowUp
	for _, e := range page.Answer.EntryPoints {
		if known, found := page.entries[e.Method]; !found || isRoute(e) && !isRoute(known) {
			page.entries[e.Method] = e
		}
	}
	page.Groups = newPageOf(v, "offset", page.group())
	page.Picture = page.draw()
	page.Selection = page.selection()
	return page
}

// Subject returns the one thing that the flow is of, or else what was asked for.
func (page *flowPage) Subject() string {
	if len(page.Answer.Targets) == 1 {
		return page.Answer.Targets[0]
	}
	return page.Symbol
}

// Entry returns the entry point that a method is, if any.
func (page *flowPage) Entry(method string) query.EntryPoint { return page.entries[method] }

// TwoWays reports whether the subject both leads somewhere and is led to.
func (page *flowPage) TwoWays() bool {
	prefix := framework.Prefix(page.Subject())
	return !isRoute(page.Entry(page.Subject())) && (prefix == "" || prefix == framework.QueuePrefix || prefix == framework.SQLPrefix)
}

// Unselected returns this address with nothing selected.
func (page *flowPage) Unselected() address {
	return page.Here.With("target", "", "via", "", "from", "", "through", "", "usesFrom", "")
}

// Definition returns the address of the source of the flow's subject.
func (page *flowPage) Definition() address { return page.SourceOf(page.Subject()) }

// origin returns the entry point's method that an effect's chain starts at, or unreached.
func (page *flowPage) origin(e query.Effect) string {
	if _, entered := page.entries[e.Chain[0].Caller]; entered {
		return e.Chain[0].Caller
	}
	return unreached
}

func lastCall(e query.Effect) query.Call { return e.Chain[len(e.Chain)-1] }

func (page *flowPage) group() []effectGroup {
	var groups []effectGroup
	index := map[[2]string]int{}
	for _, e := range page.Answer.Effects {
		id := e.Target
		if page.Up {
			id = strings.TrimPrefix(page.origin(e), unreached)
		}
		i, known := index[[2]string{e.Kind, id}]
		if !known {
			i, index[[2]string{e.Kind, id}] = len(groups), len(groups)
			groups = append(groups, effectGroup{Kind: e.Kind, ID: id, Entry: page.entries[id]})
		}
		groups[i].Uses = withUse(groups[i].Uses, e)
	}
	return groups
}

// withUse adds an effect's chain to its statement.
func withUse(uses []use, e query.Effect) []use {
	last := lastCall(e)
	i := slices.IndexFunc(uses, func(u use) bool {
		return u.Kind == e.Kind && u.Target == e.Target && u.SQL == e.SQL && u.Last.Caller == last.Caller && u.Last.Location == last.Location
	})
	if i < 0 {
		return append(uses, use{e, last, [][]query.Call{e.Chain}})
	}
	uses[i].Chains = append(uses[i].Chains, e.Chain)
	return uses
}

// selection returns the effects that fit all of the address's target, via (the
// last caller), from (the entry point) and through (a class on the way).
func (page *flowPage) selection() *flowSelection {
	target, via, from, through := page.Here.Get("target"), page.Here.Get("via"), page.Here.Get("from"), page.Here.Get("through")
	var uses []use
	for _, e := range page.Answer.Effects {
		passes := through == "" || slices.ContainsFunc(e.Chain, func(c query.Call) bool { return classOf(c.Caller) == through })
		if passes && (target == "" || e.Target == target) && (via == "" || lastCall(e).Caller == via) && (from == "" || page.origin(e) == from) {
			uses = withUse(uses, e)
		}
	}
	if target+via+from+through == "" || uses == nil {
		return nil
	}
	s := &flowSelection{ID: cmp.Or(target, via, through, strings.TrimPrefix(from, unreached))}
	s.Uses, s.Pager = pageAround(page.visit, "usesFrom", usesPerPage, uses, 0)
	return s
}

// classOf returns the top-level class of a method, or a name that is not Java as it is.
func classOf(id string) string {
	if framework.Prefix(id) != "" {
		return id
	}
	owner, _, _ := symbol.Split(id)
	class, _, _ := strings.Cut(owner, "$")
	return class
}

// shownUses are uses with the visit that links them.
type shownUses struct {
	*visit
	Uses []use
}

// Showing prepares uses for their template.
func (page *flowPage) Showing(uses []use) shownUses { return shownUses{page.visit, uses} }
