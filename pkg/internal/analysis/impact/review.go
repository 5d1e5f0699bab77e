package impact

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/project/checkout"
)

// The ways in which a contract changes.
const (
	Added   = "added"
	Removed = "removed"
	Altered = "changed"
)

// A Contract is a route, a statement or a public signature that a change adds,
// removes or alters.
type Contract struct {
	Change, Name string
	// Users holds the IDs of the code that uses it now, sorted.
	Users []string
}

// A contract is a Contract whose users are yet to be found.
type contract struct {
	change, name string
	users        func() []graph.Node
}

// untested returns the changed methods of main code that no test reaches: by calls, by
// a fixture, by a container that it starts, or by reflection. The tests must have been judged.
func (a *Analysis) untested(ctx context.Context) (ids []string, err error) {
	isRun := func(m graph.Method) bool { return a.runByTests[m] || a.reflectedByTests[m.Type] }
	var written []graph.Node
	for m := range a.written {
		file, known := a.state.FileOf(m.Type)
		if m.Type.Origin() != graph.Project || m.Type.Root().Test || known && file.Test || m.Is(segment.Abstract) || m.Generated() || isRun(m) {
			continue
		}
		written = append(written, m.Node())
	}
	var reached map[graph.Node]bool
	if len(a.runByTests)+len(a.reflectedByTests) > 0 {
		reached, err = a.walker.Upward(nil, a.unmodelledCallers).CalledFrom(ctx, written, func(n graph.Node) bool { return isRun(n.Method) })
		if err != nil {
			return nil, err
		}
	}
	for _, n := range written {
		if !reached[n] {
			ids = append(ids, n.ID())
		}
	}
	slices.Sort(ids)
	return ids, nil
}

// changedContracts returns first what can break a user.
func (a *Analysis) changedContracts() (all []Contract) {
	// A route or a statement that only moves is removed in one place and added in another.
	changes, users := map[string]string{}, map[string][]string{}
	for _, c := range a.contracts {
		if before, known := changes[c.name]; known && before != c.change {
			c.change = Altered
		}
		changes[c.name] = c.change
		for _, n := range c.users() {
			users[c.name] = append(users[c.name], n.Named().ID())
		}
	}
	for name, change := range changes {
		all = append(all, Contract{change, name, slices.Compact(slices.Sorted(slices.Values(users[name])))})
	}
	order := []string{Removed, Altered, Added}
	slices.SortFunc(all, func(a, b Contract) int {
		return cmp.Or(cmp.Compare(slices.Index(order, a.Change), slices.Index(order, b.Change)),
			cmp.Compare(framework.Prefix(b.Name), framework.Prefix(a.Name)), cmp.Compare(a.Name, b.Name))
	})
	return all
}

// compareContracts looks at one declaration, which is nil in a revision that lacks it.
func (a *Analysis) compareContracts(was, is *declaration) {
	either, change := cmp.Or(is, was), Altered
	if a.state.Sources.IsForTests(either.path) {
		return
	}
	var old, now outline.Digest
	if was != nil {
		old = was.outline.Digest(was.Decl)
	}
	if is != nil {
		now = is.outline.Digest(is.Decl)
	}
	a.compareRoutes(was, is, old.Signature != now.Signature || old.Annotations != now.Annotations)
	if wasSQL, isSQL := was.statement(), is.statement(); wasSQL != isSQL {
		a.addStatement(framework.SQLPrefix+either.Binary+"."+either.Name, wasSQL != "", isSQL != "")
	}
	switch wasPublic, isPublic := was.isPublic(), is.isPublic(); {
	case !wasPublic && !isPublic, wasPublic && isPublic && old.Signature == now.Signature:
		return
	case !wasPublic:
		change = Added
	case !isPublic:
		change = Removed
	}
	if either.Parent != nil && change != Altered {
		// Where its type comes or goes, that says it all.
		if i := slices.IndexFunc(a.contracts, func(c contract) bool { return c.name == either.Parent.Binary && c.change == change }); i >= 0 {
			return
		}
	}
	d := *either
	for _, id := range a.idsOf(d) {
		a.contracts = append(a.contracts, contract{change, id, func() []graph.Node { return a.usersOf(d) }})
	}
}

func (d *declaration) isPublic() bool {
	if d == nil || d.Name == "<clinit>" {
		return false
	}
	for at := d.Decl; at != nil; at = at.Parent {
		implied := at.Parent != nil && (at.Parent.Kind == outline.Interface || at.Parent.Kind == outline.Annotation) && !at.Modifiers.Has(outline.Private) ||
			at.Kind == outline.EnumConstant || at.Kind == outline.RecordComponent
		if !implied && !at.Modifiers.Has(outline.Public|outline.Protected) {
			return false
		}
	}
	return true
}

// statement returns the annotation that holds a method's SQL, or "".
func (d *declaration) statement() string {
	if d == nil {
		return ""
	}
	for _, use := range d.Annotations {
		if framework.DeclaresStatement(use.Name) && d.Parent != nil && d.Parent.Kind == outline.Interface {
			return d.outline.AnnotationText(use)
		}
	}
	return ""
}

func (d *declaration) routes() []string {
	if d == nil || d.Kind != outline.Method {
		return nil
	}
	texts := func(decl *outline.Decl) (all []string) {
		for _, use := range decl.Annotations {
			all = append(all, d.outline.AnnotationText(use))
		}
		return all
	}
	return framework.RoutesInSource(texts(d.Parent), texts(d.Decl))
}

// compareRoutes names a route of today as the graph does. One that is gone has only
// its source, with the prefix that the handler's other routes get from elsewhere.
func (a *Analysis) compareRoutes(was, is *declaration, headerChanged bool) {
	before, after, prefix := was.routes(), is.routes(), ""
	var served []graph.EntryPoint
	if is != nil {
		for _, m := range is.methods() {
			served = append(served, slices.DeleteFunc(slices.Clone(a.state.Graph.Model().EntryPointsOf(m)), func(e graph.EntryPoint) bool { return !framework.IsRoute(e) })...)
		}
	}
	for _, entry := range served {
		change := Altered
		if was == nil || len(after) > 0 && !slices.Equal(before, after) {
			change = Added
		}
		for _, label := range after {
			verb, path, _ := strings.Cut(label, " ")
			if start, ok := strings.CutSuffix(entry.Label, path); ok && strings.HasPrefix(start, verb+" ") {
				if prefix = strings.TrimPrefix(start, verb+" "); slices.Contains(before, label) {
					change = Altered
				}
			}
		}
		if headerChanged || change == Added {
			a.contracts = append(a.contracts, contract{change, framework.RoutePrefix + entry.Label, func() []graph.Node {
				return a.callersBy(entry.Method.Node(), func(kind graph.Kind) bool { return kind == framework.HTTP })
			}})
		}
	}
	// An interface's mappings may be those of a client.
	if was == nil || len(served) == 0 && was.Parent != nil && was.Parent.Kind == outline.Interface {
		return
	}
	for _, label := range before {
		if !slices.Contains(after, label) {
			label = strings.Replace(label, " ", " "+prefix, 1)
			a.contracts = append(a.contracts, contract{Removed, framework.RoutePrefix + label, func() []graph.Node { return a.clientsOf(label) }})
		}
	}
}

// clientsOf returns the code that still requests a route that is gone.
func (a *Analysis) clientsOf(label string) (clients []graph.Node) {
	gone := []graph.EntryPoint{{Kind: framework.KindHTTP, Label: label}}
	for _, missing := range framework.MissingRoutes(a.state.Graph) {
		if len(framework.MatchRoutes(gone, missing.Route)) > 0 {
			clients = append(clients, a.walker.NodesFor(missing.Caller)...)
		}
	}
	return clients
}

// compareStatements looks at a changed file that may be a mapper's.
func (a *Analysis) compareStatements(file checkout.ChangedFile) {
	if !framework.MayDeclareStatements(file.Path) || !file.Added && file.Before == nil || a.state.Sources.IsForTests(file.Path) {
		return
	}
	var data []byte
	if known, ok := a.state.Tree.Lookup(file.Path); ok && !known.Opaque {
		data, _ = os.ReadFile(a.state.Tree.Abs(file.Path)) // the index notes one that it cannot read
	}
	old, now := framework.StatementsIn(file.Before), framework.StatementsIn(data)
	for _, id := range slices.Concat(slices.Sorted(maps.Keys(old)), slices.Sorted(maps.Keys(now))) {
		if old[id] != now[id] {
			a.addStatement(id, old[id] != "", now[id] != "")
		}
	}
}

func (a *Analysis) addStatement(id string, existed, exists bool) {
	change := Altered
	if !existed {
		change = Added
	} else if !exists {
		change = Removed
	}
	if exists {
		a.seeds[graph.NameOnly(id)] = true
	}
	a.contracts = append(a.contracts, contract{change, id, func() (users []graph.Node) {
		if exists {
			return a.callersBy(graph.NameOnly(id), func(graph.Kind) bool { return true })
		}
		name := strings.TrimPrefix(id, framework.SQLPrefix)
		dot := strings.LastIndexByte(name, '.')
		for _, mapper := range a.state.Graph.Named(name[:max(dot, 0)]) {
			for m := range mapper.Methods() {
				if m.Name() == name[dot+1:] {
					users = append(users, m.Node())
				}
			}
		}
		return users
	}})
}

func (a *Analysis) callersBy(n graph.Node, accept func(graph.Kind) bool) (callers []graph.Node) {
	for _, edge := range a.walker.Callers(n) {
		if accept(edge.Kind) {
			callers = append(callers, edge.From)
		}
	}
	return callers
}

// usersOf returns the code that names a declaration. For a method that is gone, that
// is whatever calls another of its name.
func (a *Analysis) usersOf(d declaration) (users []graph.Node) {
	for _, m := range d.methods() {
		users = append(users, a.callersBy(m.Node(), func(kind graph.Kind) bool {
			return kind == graph.Direct || kind == graph.Dispatch || kind == graph.Reference || kind == framework.Binds
		})...)
	}
	if len(d.methods()) > 0 {
		return users
	}
	sites := a.state.Graph.Callsites(d.Name)
	if d.IsType() {
		sites = a.state.Graph.Mentions(d.Binary)
	}
	for holder, site := range sites {
		if site.Ref.Owner() == d.Binary && holder.Type.Origin() == graph.Project && (!d.IsType() || holder.Type.Name() != d.Binary) {
			users = append(users, a.walker.NodesFor(holder)...)
		}
	}
	return users
}
