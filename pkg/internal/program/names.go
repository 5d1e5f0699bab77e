package program

import (
	"fmt"
	"slices"
	"strings"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
)

// resolveNode finds a name that is not Java, such as "table:orders" or a route.
func (p *Program) resolveNode(name string) (Target, error) {
	prefix := framework.Prefix(name)
	// A request to a foreign or computed address is a name, and has no handler.
	if _, named := p.Graph.Model().PlaceOf(name); prefix == framework.RoutePrefix && !named {
		return p.resolveRoute(strings.TrimPrefix(name, prefix))
	}
	model := p.Graph.Model()
	var unread []notice.Note
	if prefix == framework.PropertyPrefix {
		for _, d := range framework.UnreadSettings(p.Graph) {
			unread = append(unread, notice.Notef("unreadable-yaml", "%s. Correct the file.", d.Message))
		}
	}
	ids := []string{name}
	if _, exact := model.PlaceOf(name); !exact {
		ids = spelledLike(name, model.Names(prefix))
	}
	switch len(ids) {
	case 0:
		err := p.unknownName(fmt.Sprintf("nothing is called %q", name), name, model.Names(prefix))
		return Target{}, ExplainUnknownName(err, append(unread, p.ComputedGaps(framework.ComputedFor(name))...))
	case 1:
		found := Target{Nodes: []graph.Node{graph.NameOnly(ids[0])}}
		if computed := framework.ComputedFor(ids[0]); prefix != "" && computed != ids[0] {
			found.Gaps = append(unread, p.ComputedGaps(computed)...)
		}
		if prefix == framework.TablePrefix || prefix == framework.ColumnPrefix {
			found.Notes = append(found.Notes, framework.SchemaNotes(p.Graph)...)
		}
		if table, column, _ := strings.Cut(ids[0], "."); prefix == framework.ColumnPrefix && column != framework.Computed {
			found.Gaps = append(found.Gaps, p.ComputedGaps(table+"."+framework.Computed)...)
		}
		return found, nil
	}
	return Target{}, Ambiguous(name, ids)
}

// spelledLike returns the IDs that are another spelling of a name, or else those
// that end in it.
func spelledLike(name string, ids []string) []string {
	relaxed := framework.Relaxed(name)
	prefix, short, _ := strings.Cut(name, ":")
	var same, ending []string
	for _, id := range ids {
		if framework.Relaxed(id) == relaxed {
			same = append(same, id)
		} else if strings.HasPrefix(id, prefix+":") && strings.HasSuffix(strings.Replace(id, ":", ".", 1), "."+short) {
			ending = append(ending, id)
		}
	}
	if len(same) > 0 {
		return same
	}
	return ending
}

// isGraphQLField reports whether a name is the label of a fetcher, such as "Query.orders".
func (p *Program) isGraphQLField(name string) bool {
	return strings.Count(name, ".") == 1 && slices.ContainsFunc(p.Graph.Model().EntryPoints(), func(e graph.EntryPoint) bool {
		return e.Kind == framework.KindGraphQL && e.Label == name
	})
}

func (p *Program) resolveRoute(request string) (Target, error) {
	var found Target
	entries := p.Graph.Model().EntryPoints()
	for _, e := range framework.MatchRoutes(entries, request) {
		if found.Routes = append(found.Routes, e); !slices.Contains(found.Nodes, e.Method.Node()) {
			found.Nodes = append(found.Nodes, e.Method.Node())
		}
	}
	if len(found.Nodes) > 0 {
		found.Notes = framework.UnknownPaths(found.Routes)
		return found, nil
	}
	var ids []string
	for _, e := range entries {
		if framework.IsRoute(e) {
			ids = append(ids, framework.RoutePrefix+e.Label)
		}
	}
	slices.Sort(ids)
	err := p.unknownName(fmt.Sprintf("no route serves %q", request), framework.RoutePrefix+request, slices.Compact(ids))
	return Target{}, ExplainUnknownName(err, append(framework.UnknownPaths(entries), framework.LibraryRoutes(p.Graph)...))
}

// unknownName offers the IDs that are nearest to a name as a whole.
func (p *Program) unknownName(message, name string, ids []string) error {
	flat := strings.NewReplacer(".", "_", "$", "_", "#", "_")
	rest := func(id string) string { return flat.Replace(strings.TrimPrefix(id, framework.Prefix(id))) }
	byRest, rests := map[string]string{}, make([]string, len(ids))
	for i, id := range ids {
		rests[i] = rest(id)
		byRest[rests[i]] = id
	}
	var nearest []string
	for _, near := range symbol.Nearest(rest(name), slices.Values(rests), NearestShown) {
		nearest = append(nearest, byRest[near])
	}
	if len(nearest) == 0 {
		nearest = symbol.Nearest(name, slices.Values(ids), NearestShown)
	}
	err := p.Unknown(message, nearest)
	if failure := notice.AsError(err); failure.Blame == notice.BadRequest && len(nearest) == 0 {
		failure.Action = `List the routes with "jatlas entrypoints", and the tables and queues with "jatlas overview".`
	}
	return err
}

// ComputedGaps returns a note on the links to a computed target such as "table:?",
// if there are any.
func (p *Program) ComputedGaps(computed string) []notice.Note {
	return p.GapsOfLinks(slices.Collect(p.Graph.Model().Links(graph.NameOnly(computed), graph.ToCallers)))
}

// GapsOfLinks returns the notes on links whose targets are computed or could not be read.
func (p *Program) GapsOfLinks(links []graph.Link) (notes []notice.Note) {
	var places []string
	if slices.ContainsFunc(links, func(link graph.Link) bool { return framework.Prefix(link.To.ID()) == framework.TablePrefix }) {
		notes = framework.NamingNotes(p.Graph)
	}
	for _, link := range links {
		edge := graph.Edge{From: link.From, To: link.To, Line: link.Place.Line}
		if link.Place.Resource != "" || link.Place.Method.Valid() || link.Place.Type.Valid() {
			edge.Place = &link.Place
		}
		place := symbol.Short(link.From.ID())
		if at := p.LocateSite(edge).Place(); at != "" {
			place += " (" + at + ")"
		}
		if link.Problem != "" {
			if note := notice.Notef("unreadable-sql", "%s: %s, so it may use other tables. Correct it.", place, link.Problem); !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		} else if !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	if len(places) > 0 {
		notes = append(notes, notice.Notef("computed-target", "These work out their target at run time, so it may be any: %s. Read them to be sure.", notice.Some(places)))
	}
	return notes
}
