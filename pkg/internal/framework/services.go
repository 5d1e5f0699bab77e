package framework

import (
	"path"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
)

// A service is the routes of one module, with the names and ports at which it is reached.
type service struct {
	class        graph.Type // any that has a route
	names, ports []string
	routes       []graph.EntryPoint
	hasUnrouted  bool
}

// A MissingRoute is a request to one of the checkout's services that none of its routes matches.
type MissingRoute struct {
	Caller  graph.Method
	Place   graph.Place
	Service string
	Route   string // such as "GET /orders/{id}"
}

// MissingRoutes returns the requests in main code that their service would not serve.
func MissingRoutes(s *graph.Snapshot) []MissingRoute {
	if find := applicationOf(s).requests; find != nil {
		return find().missing
	}
	return nil
}

// MakesRequests reports whether the project has an HTTP client.
func MakesRequests(s *graph.Snapshot) bool {
	find := applicationOf(s).makesRequests
	return find != nil && find()
}

// Unrouted returns, by class, the handlers that any request may reach, since nothing is
// known of their paths. No link leads to them. The map must not be changed.
func Unrouted(s *graph.Snapshot) map[graph.Type][]graph.EntryPoint { return applicationOf(s).unrouted }

func isUnrouted(label string) bool {
	_, pattern := splitRoute(label)
	return strings.Contains(pattern, withHolesShown(graph.Hole)) && strings.Trim(pattern, withHolesShown(unknownPath)) == ""
}

type requestLinks struct {
	*linkSet
	services   []*service
	missing    []MissingRoute
	hasGateway bool
}

func newRequestLinks(app *application, entries []graph.EntryPoint) *requestLinks {
	l := &requestLinks{linkSet: newLinkSet()}
	for _, e := range keep(entries, func(e graph.EntryPoint) bool { return e.Kind == KindHTTP }) {
		root := e.Class.Root()
		i := slices.IndexFunc(l.services, func(s *service) bool { return s.class.Root() == root })
		if i < 0 {
			names := append(app.serviceSetting(e.Class, "spring.application.name", ""), root.Module, path.Base(root.Dir))
			i, l.services = len(l.services), append(l.services, &service{class: e.Class, names: names, ports: app.serviceSetting(e.Class, "server.port", "")})
		}
		if s := l.services[i]; isUnrouted(e.Label) {
			s.hasUnrouted = true
		} else {
			s.routes = append(s.routes, e)
		}
	}
	return l
}

// splitAddress leaves out the query and the user, which may hold secrets. The host is ""
// for a relative address, and a hole for one that starts with what is not known.
func splitAddress(address string) (scheme, host, port, rest string) {
	if end := strings.IndexAny(address, "?#"); end >= 0 {
		address = strings.TrimSuffix(address[:end], "{") // as in "/orders{?page}"
	}
	if before, after, ok := strings.Cut(address, "://"); ok {
		scheme = before
		host, rest, _ = strings.Cut(after, "/")
		host = pathVariable().ReplaceAllString(host[strings.LastIndexByte(host, '@')+1:], graph.Hole)
		if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
			host, port = host[:colon], host[colon+1:]
		}
	} else if rest = strings.TrimLeft(address, graph.Hole); rest != address {
		host = graph.Hole
	}
	return scheme, host, port, singleSlashes(rooted(rest))
}

var localHosts = []string{"localhost", "127.0.0.1", "[::1]", "host.docker.internal"}

// servicesAt returns the services that a known host and port mean. Sure is false if they
// only share the default port with it.
func (l *requestLinks) servicesAt(host, port string) (found []*service, sure bool) {
	if !slices.Contains(localHosts, host) {
		if name, domain, _ := strings.Cut(host, "."); strings.Contains(domain, ".svc") { // Kubernetes
			host = name
		}
		return keep(l.services, func(s *service) bool {
			return slices.ContainsFunc(s.names, func(name string) bool { return strings.EqualFold(name, host) })
		}), true
	}
	if found = keep(l.services, func(s *service) bool { return port != "" && slices.Contains(s.ports, port) }); len(found) > 0 {
		return found, true
	}
	return keep(l.services, func(s *service) bool {
		return port == "8080" && slices.Contains(s.ports, "") || slices.ContainsFunc(s.ports, hasHole)
	}), false
}

// routesFor matches a path in which a hole is a variable or, at the end, perhaps a query.
func routesFor(services []*service, verb, target string, inTest bool) (found []graph.EntryPoint) {
	var routes []graph.EntryPoint
	for _, s := range services {
		if inTest || !s.class.Root().Test {
			routes = append(routes, s.routes...)
		}
	}
	if hasHole(target) && strings.Trim(target, "/"+graph.Hole) == "" {
		return nil
	}
	found = MatchRoutes(routes, verb+" "+strings.ReplaceAll(target, graph.Hole, "{x}"))
	if shorter, ok := strings.CutSuffix(target, graph.Hole); ok && len(found) == 0 {
		return routesFor(services, verb, shorter, inTest)
	}
	return found
}

func (l *requestLinks) link(from graph.Node, at graph.Place, r request) {
	scheme, host, port, target := splitAddress(r.address)
	root := at.Method.Type.Root()
	authority := strings.TrimSuffix(host+":"+port, ":")
	shown := strings.TrimSpace(r.verb + " " + withHolesShown(strings.TrimPrefix(scheme+"://"+authority, "://")+target))
	to := func(n graph.Node) {
		link := graph.Link{From: from, To: n, Kind: HTTP, Text: shown}
		if link.Place.Line = at.Line; link.Place.Line == 0 {
			link.Place = at
		}
		l.add(link)
	}
	var routes []graph.EntryPoint
	var computed bool
	if host == "" || hasHole(authority) {
		routes, computed = l.byPath(root, r.verb, host, target)
	} else {
		services, sure := l.servicesAt(host, port)
		routes = routesFor(services, r.verb, target, root.Test)
		computed = len(routes) == 0 && slices.ContainsFunc(services, func(s *service) bool { return hasHole(target) || s.hasUnrouted })
		if len(routes) == 0 && !computed && !root.Test {
			to(l.name(RoutePrefix+shown, at))
			if sure && len(services) > 0 && !slices.ContainsFunc(services, func(s *service) bool { return s.mayServeUnseen(target) }) {
				l.missing = appendNew(l.missing, MissingRoute{methodAround(at.Method), at, authority, strings.TrimSpace(r.verb + " " + target)})
			} else { // The host may be a gateway of the checkout, which can pass it on to any route.
				computed = l.hasGateway && (!strings.Contains(host, ".") || slices.Contains(localHosts, host))
			}
		}
	}
	for _, route := range routes {
		to(route.Method.Node())
	}
	if computed && !root.Test {
		to(l.name(RoutePrefix+Computed, at))
	}
}

// byPath finds the routes for a request from root whose host or port is not known. It more
// likely leaves its own module, and says nothing of a route that takes every path.
func (l *requestLinks) byPath(root *graph.Root, verb, host, target string) (routes []graph.EntryPoint, computed bool) {
	if host != "" && target == "/" {
		return nil, true
	}
	candidates := keep(l.services, func(s *service) bool {
		return host == "" || slices.ContainsFunc(slices.Concat(s.names, localHosts), func(name string) bool { return graph.Matches(host, name) })
	})
	among := func(own bool) []graph.EntryPoint {
		services := keep(candidates, func(s *service) bool { return sameModule(s.class.Root(), root) == own })
		return keep(routesFor(services, verb, target, root.Test), func(e graph.EntryPoint) bool {
			_, pattern := splitRoute(e.Label)
			return !hasAnyPrefix(pattern, "/*", "/{*")
		})
	}
	if routes = among(false); len(routes) > 0 {
		return routes, false
	}
	routes = among(true)
	return routes, host != "" || len(routes) == 0
}

// mayServeUnseen reports whether a service may answer a path with no route that we list:
// from a library, or by a route whose own path is not known.
func (s *service) mayServeUnseen(target string) bool {
	hasType := func(name string) bool { _, ok := s.class.Home().Type(name); return ok }
	return strings.Contains(target, "/actuator") || strings.HasSuffix(target, "/graphql") || path.Ext(target) != "" || s.hasUnrouted ||
		slices.ContainsFunc([]string{dataREST, gateway + "route.RouteLocator"}, hasType) ||
		slices.ContainsFunc(s.routes, func(e graph.EntryPoint) bool { return strings.Contains(e.Label, "${") || HasUnknownPath(e) })
}
