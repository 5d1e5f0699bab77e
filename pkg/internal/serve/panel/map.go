package panel

import (
	"cmp"
	"slices"
	"strings"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/query"
)

// unfoldedRoutes is how many routes are listed before their classes are folded.
const unfoldedRoutes = 30

type mapPage struct {
	*visit
	Map     reply[*query.MapAnswer]
	Picture *picture
	// Module and Filter narrow the lists.
	Module, Filter string

	Routes pageOf[routeGroup]
	// RouteCount counts the routes that pass the filter.
	RouteCount     int
	Jobs           pageOf[query.EntryPoint]
	Tables, Queues pageOf[resource]
	// Flow takes the place of all that once a symbol is chosen.
	Flow *flowPage
}

// A routeGroup is the routes of one class.
type routeGroup struct {
	Class, Module string
	// Prefix is the part of the path that they share.
	Prefix string
	Routes []query.EntryPoint
}

// A resource is a table or a queue, with the number of handlers that use it.
type resource struct {
	ID, Name string
	// In counts those that write or send, and Out those that read or listen.
	In, Out int
}

func loadMap(v *visit) any {
	page := &mapPage{visit: v, Module: v.Here.Get("module"), Filter: strings.TrimSpace(v.Here.Get("filter"))}
	if symbol := strings.TrimSpace(v.Here.Get("symbol")); symbol != "" {
		page.Flow = loadFlow(v, symbol)
		page.Picture = page.Flow.Picture
	} else if page.Map = ask(v, query.Map{}, 0, 0, ""); page.Map.Problem == nil {
		page.Picture = drawMap(v, page.Map.Answer)
		page.list(page.Map.Answer)
	}
	if file, ok := page.Picture.export(v); ok {
		return file
	}
	return page
}

func (page *mapPage) matches(texts ...string) bool {
	all := strings.ToLower(strings.Join(texts, "\n"))
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(page.Filter)), func(word string) bool { return !strings.Contains(all, word) })
}

func (page *mapPage) list(m *query.MapAnswer) {
	var groups []routeGroup
	var jobs []query.EntryPoint
	in, out := map[string]int{}, map[string]int{}
	for _, h := range m.Handlers {
		if page.Module != "" && h.Module != page.Module {
			continue
		}
		group := routeGroup{Class: h.Class, Module: h.Module}
		for _, e := range h.EntryPoints {
			switch {
			case !page.matches(e.Label, nameOf(e.Method).Owner+nameOf(e.Method).Member):
			case isRoute(e):
				group.Routes = append(group.Routes, e)
			case isJob(e):
				jobs = append(jobs, e)
			}
		}
		if group.Routes != nil {
			group.Prefix = sharedPath(group.Routes)
			groups, page.RouteCount = append(groups, group), page.RouteCount+len(group.Routes)
		}
		for _, use := range h.Uses {
			if use.Kind == string(framework.Reads) {
				out[use.Target]++
			} else {
				in[use.Target]++
			}
		}
		for _, queue := range h.Listens {
			out[queue]++
		}
	}
	slices.SortStableFunc(groups, func(a, b routeGroup) int {
		return cmp.Or(strings.Compare(a.Module, b.Module), strings.Compare(routeOf(a.Routes[0]).Path, routeOf(b.Routes[0]).Path))
	})
	var tables, queues []resource
	for _, id := range m.Names {
		r := resource{id, nameOf(id).Member, in[id], out[id]}
		switch {
		case !page.matches(id) || page.Module != "" && r.In+r.Out == 0:
		case framework.Prefix(id) == framework.TablePrefix:
			tables = append(tables, r)
		default:
			queues = append(queues, r)
		}
	}
	slices.SortStableFunc(tables, func(a, b resource) int { return cmp.Or(b.In-a.In, b.Out-a.Out) })
	page.Routes, page.Jobs = newPageOf(page.visit, "routesFrom", groups), newPageOf(page.visit, "jobsFrom", jobs)
	page.Tables, page.Queues = newPageOf(page.visit, "tablesFrom", tables), newPageOf(page.visit, "queuesFrom", queues)
}

// Unfolded reports whether the routes are few enough to be shown at once.
func (page *mapPage) Unfolded() bool {
	return page.RouteCount <= unfoldedRoutes || page.Routes.Total == 1
}

func isRoute(e query.EntryPoint) bool {
	return e.Kind == framework.KindHTTP || e.Kind == framework.KindGraphQL
}

// isJob reports whether an entry point starts work of its own with no request.
func isJob(e query.EntryPoint) bool {
	return slices.Contains([]string{
		framework.KindMain, framework.KindScheduled, framework.KindKafka, framework.KindJMS, framework.KindRabbit, framework.KindMessage, framework.KindRunner,
	}, e.Kind)
}

// sharedPath returns the leading segments that all the routes' paths have.
func sharedPath(routes []query.EntryPoint) string {
	shared := strings.Split(routeOf(routes[0]).Path, "/")
	for _, e := range routes[1:] {
		parts, n := strings.Split(routeOf(e).Path, "/"), 0
		for n < min(len(parts), len(shared)) && parts[n] == shared[n] {
			n++
		}
		shared = shared[:n]
	}
	return strings.Join(shared, "/")
}
