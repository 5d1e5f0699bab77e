package framework

import (
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// maxChain bounds a walk through calls that configure or wrap each other.
const maxChain = 256

// A codeReader follows values as Spring fills them in: from settings, and from the
// factory methods of beans. It reads class files, and is not safe for concurrent use.
type codeReader struct {
	*project
	*graph.Tracer
	app       *application
	injected  map[graph.Type][]*injection
	addressed map[addressKey][]string
}

func newCodeReader(s *graph.Snapshot, app *application) *codeReader {
	return newProject(s).codeReader(app)
}

func (p *project) codeReader(app *application) *codeReader {
	r := &codeReader{project: p, Tracer: p.Tracer(), app: app, injected: map[graph.Type][]*injection{}, addressed: map[addressKey][]string{}}
	r.Fill = r.fillSlot
	return r
}

func (r *codeReader) fillSlot(slot graph.Slot) (values graph.Values, known bool) {
	if text := r.settingOf(slot); text != "" {
		for _, filled := range r.app.textsOf(slot.Type, text) {
			values = append(values, graph.Value{Kind: graph.ValueString, Text: filled})
		}
		return values, true
	}
	injections, ok := r.injected[slot.Type]
	if !ok {
		injections = r.app.container().injectionsIn(r.project, slot.Type)
		r.injected[slot.Type] = injections
	}
	for _, in := range injections {
		if in.slot != slot || in.wrapped {
			continue
		}
		for _, b := range in.beans {
			if r.app.runApart(b.root, slot.Type.Root()) {
				continue
			}
			if !b.factory.Valid() {
				return nil, false
			}
			values = append(values, r.Returns(b.factory)...)
		}
	}
	return values, len(values) > 0
}

// settingOf returns the text with placeholders that Spring puts in a slot, or "".
func (r *codeReader) settingOf(slot graph.Slot) string {
	for _, a := range r.expand(slot.Type.Home(), slot.Annotations()) {
		if a.name == valueAnnotation {
			return a.text("value")
		}
	}
	class, bound := r.onType([]graph.Type{slot.Type}, configurationProperties)
	if !bound || !slot.Method.Valid() || symbol.Params(slot.Method.Descriptor())[slot.Parameter] != javaString {
		return ""
	}
	name, isSetter := strings.CutPrefix(slot.Method.Name(), "set")
	if !isSetter {
		components := slices.DeleteFunc(fields(slot.Type), func(f segment.Field) bool { return f.Flags().Has(segment.Static) })
		if slot.Type.Class().Super() != "java.lang.Record" || slot.Parameter >= len(components) {
			return ""
		}
		name = components[slot.Parameter].Name()
	}
	return "${" + class.text("prefix", "value") + "." + name + "}"
}

const javaString = "java.lang.String"

// textsOf fills in a text's placeholders. One with no value, or an expression, is a hole.
func (app *application) textsOf(t graph.Type, text string) (texts []string) {
	filled, _ := app.fill(t, text)
	for _, one := range filled {
		for p, ok := firstPlaceholder(one); ok; p, ok = firstPlaceholder(one) {
			one = one[:p.start] + graph.Hole + one[p.end:]
		}
		if start, end := strings.Index(one, "#{"), strings.LastIndexByte(one, '}'); start >= 0 && end > start {
			one = one[:start] + graph.Hole + one[end+1:]
		}
		texts = appendNew(texts, one)
	}
	return texts
}

// serviceSetting returns the values that a key has in the application that runs t, one for
// each profile. A module with settings of its own does not get those of another.
func (app *application) serviceSetting(t graph.Type, key, fallback string) (values []string) {
	isNear := func(one setting) bool { return sameModule(one.place.Root, t.Root()) && !one.place.Root.Test }
	defined := keep(app.settings().seenBy(t, key), func(one setting) bool { return !app.runApart(one.place.Root, t.Root()) })
	if len(defined) > 0 && slices.ContainsFunc(app.settings().all, isNear) {
		defined = keep(defined, isNear)
	}
	if len(defined) == 0 || defined[0].profile != "" {
		values = append(values, fallback)
	}
	for _, one := range defined {
		values = appendNew(values, app.textsOf(t, one.value)...)
	}
	return values
}

// runApart reports whether two roots belong to different applications, which classes that are
// given by hand put on one classpath.
func (app *application) runApart(a, b *graph.Root) bool {
	return !sameModule(a, b) && slices.Contains(app.launched(), a) && slices.Contains(app.launched(), b)
}

func sameModule(a, b *graph.Root) bool {
	return a == b || a.Module != "" && a.Module == b.Module && a.Dir == b.Dir
}

// An apiSite is a place where the project's code names a library's member.
type apiSite struct {
	holder graph.Method
	segment.Site
}

// sitesOf returns the sites that name the methods, which are parted by spaces, on one of the
// types or on a subtype in the project. It reads no class file.
func (p *project) sitesOf(methods string, types ...string) (sites []apiSite) {
	var owners []string
	for _, name := range types {
		owners = append(owners, spellings(name)...)
	}
	for _, t := range p.subtypes(types...) {
		owners = appendNew(owners, t.Name())
	}
	names := strings.Fields(methods)
	for _, owner := range owners {
		for holder, site := range p.Mentions(owner) {
			if slices.Contains(names, site.Ref.Name()) {
				sites = append(sites, apiSite{holder, site})
			}
		}
	}
	return sites
}

func (s apiSite) place() graph.Place { return graph.Place{Method: s.holder, Line: s.Line} }

// callsAt returns the call at a site, once for each caller that passes it its arguments.
func (r *codeReader) callsAt(s apiSite) []graph.Call { return r.At(s.holder, s.Site).Contexts() }

// eachTarget calls link with what read finds at a site. Where a helper's callers choose
// different targets, each is linked at the caller that chooses it.
func eachTarget[T comparable](r *codeReader, site apiSite, read func(graph.Call) []T, link func(graph.Place, T)) {
	calls := r.callsAt(site)
	targets, varies := make([][]T, len(calls)), false
	for i, c := range calls {
		targets[i] = read(c)
		varies = varies || !slices.Equal(targets[i], targets[0])
	}
	for i, c := range calls {
		at := site.place()
		if varies && c.Caller().Valid() {
			at = c.Caller().Place()
		}
		for _, target := range targets[i] {
			link(at, target)
		}
	}
}

// withCallers returns a test for some methods, and for those at which eachTarget may link some sites.
// The search for these goes by the size of the project, so it waits for the first test.
func withCallers(sites func() []apiSite, more map[graph.Method]bool) func(graph.Method) bool {
	holders := sync.OnceValues(func() (map[graph.Method]bool, map[string]bool) {
		methods, names := map[graph.Method]bool{}, map[string]bool{}
		for _, s := range sites() {
			methods[s.holder], names[strings.Clone(s.holder.Name())] = true, true
		}
		return methods, names
	})
	return func(m graph.Method) bool {
		if more[m] || !own(m.Type) {
			return more[m]
		}
		methods, names := holders()
		if methods[m] || len(names) == 0 {
			return methods[m]
		}
		for site := range m.Code().Sites() {
			if names[site.Ref.Name()] {
				return true
			}
		}
		return false
	}
}

func paramsOf(c graph.Call) []string { return symbol.Params(c.Symbol().Descriptor) }

// callsBehind returns the calls that made the values: the last of a fluent chain, and so on
// back to its first.
func callsBehind(values graph.Values) (calls []graph.Call) {
	add := func(values graph.Values) {
		for _, v := range values {
			if v.Call.Valid() {
				calls = appendNew(calls, v.Call)
			}
		}
	}
	add(values)
	for i := 0; i < min(len(calls), maxChain); i++ {
		if calls[i].Symbol().Member != symbol.Constructor {
			add(calls[i].Receiver())
		}
	}
	return calls
}

// callsAfter returns the calls, and those that their methods go on to make on the results.
func callsAfter(calls ...graph.Call) []graph.Call {
	for i := 0; i < min(len(calls), maxChain); i++ {
		calls = appendNew(calls, calls[i].Next()...)
	}
	return calls
}

// itemsPassed returns the items of an array that is a call's argument.
func (r *codeReader) itemsPassed(c graph.Call, argument int) (items []graph.Values) {
	for _, array := range c.Argument(argument) {
		some, ok := r.Items(array)
		if !ok {
			return []graph.Values{{{Text: object}}}
		}
		items = append(items, some...)
	}
	return items
}

// constantsOf returns the names of the constants that the values are, or nil if one is none.
func constantsOf(values graph.Values) (names []string) {
	for _, v := range values {
		_, name, ok := strings.Cut(v.Constant, "#")
		if !ok {
			return nil
		}
		names = appendNew(names, name)
	}
	return names
}

// combine joins each head to each tail.
func combine(heads, tails []string, join func(head, tail string) string) (texts []string) {
	for _, head := range heads {
		for _, tail := range tails {
			if len(texts) == maxChain {
				return []string{graph.Hole}
			}
			texts = appendNew(texts, join(head, tail))
		}
	}
	return texts
}

func hasHole(text string) bool { return strings.Contains(text, graph.Hole) }

// withHolesShown spells each unknown part of a text as a variable.
func withHolesShown(text string) string {
	return strings.ReplaceAll(text, graph.Hole, "{"+Computed+"}")
}

// A linkSet gathers links, each once, with the places of the names that they join.
type linkSet struct {
	links  []graph.Link
	places map[string]graph.Place
	seen   map[graph.Link]bool
}

func newLinkSet() *linkSet {
	return &linkSet{places: map[string]graph.Place{}, seen: map[graph.Link]bool{}}
}

// name returns the node for an ID. The first place that is given for it stands.
func (s *linkSet) name(id string, at graph.Place) graph.Node {
	if _, known := s.places[id]; !known {
		s.places[id] = at
	}
	return graph.NameOnly(id)
}

func (s *linkSet) add(link graph.Link) {
	if !s.seen[link] {
		s.seen[link], s.links = true, append(s.links, link)
	}
}

// deferLinkSet records links from some methods to others, and between them and the names with a prefix.
func (d *description) deferLinkSet(prefix string, from, to func(graph.Method) bool, find func() *linkSet) {
	d.model.DeferNames(func() map[string]graph.Place { return find().places }, prefix)
	among := func(has func(graph.Method) bool) func(graph.Node) bool {
		return func(n graph.Node) bool {
			return n.Method.Valid() && has(n.Method) || !n.Method.Valid() && strings.HasPrefix(n.ID(), prefix)
		}
	}
	d.model.DeferLinksBetween(among(from), among(to), func() []graph.Link { return find().links })
}
