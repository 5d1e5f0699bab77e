package framework

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/graph"
)

// The prefixes of the nodes that have only a name. A route has no node: it stands
// for its handlers.
const (
	SQLPrefix      = "sql:"
	TablePrefix    = "table:"
	ColumnPrefix   = "column:"
	RoutePrefix    = "route:"
	QueuePrefix    = "queue:"
	PropertyPrefix = "property:"
	BeanPrefix     = "bean:"
)

// Computed follows a prefix in the name of a target that is known only at run time,
// as in "table:?". It may be any name with that prefix.
const Computed = "?"

// The kinds of link between the parts of an application.
const (
	Reads     graph.Kind = "reads"     // to a table, a column or a property
	Writes    graph.Kind = "writes"    // to a table or a column
	Message   graph.Kind = "message"   // from a sender to a queue, and from there to a listener
	HTTP      graph.Kind = "http"      // from a client's call to the route's handler
	Advice    graph.Kind = "advice"    // to what a proxy runs around a method
	Filter    graph.Kind = "filter"    // from a handler to what runs before it
	Validates graph.Kind = "validates" // to a validator of an argument
	Binds     graph.Kind = "binds"     // from a name in XML, an expression or a string, to the member
)

// KindGraphQL is the kind of entry point whose label is a field, such as "Query.orders".
const KindGraphQL = "graphql"

// Prefix returns the prefix of one of the names above, or "" for any other name.
func Prefix(name string) string {
	for _, prefix := range [...]string{SQLPrefix, TablePrefix, ColumnPrefix, RoutePrefix, QueuePrefix, PropertyPrefix, BeanPrefix} {
		if strings.HasPrefix(name, prefix) {
			return prefix
		}
	}
	return ""
}

// Relaxed returns a text that is the same for all the spellings of a name with a prefix.
func Relaxed(name string) string {
	drop := func(characters string) string {
		return strings.Map(func(r rune) rune {
			if strings.ContainsRune(characters, r) {
				return -1
			}
			return r
		}, strings.ToLower(name))
	}
	switch Prefix(name) {
	case TablePrefix, ColumnPrefix:
		return drop("\"`[]")
	case PropertyPrefix:
		return drop("-_.[]") // as an environment variable has it
	}
	return name
}

// ComputedFor returns the name of the computed target that may be the one with this ID.
func ComputedFor(id string) string {
	if Prefix(id) == ColumnPrefix {
		return TablePrefix + Computed
	}
	return Prefix(id) + Computed
}

// IsRoute reports whether an entry point serves a route.
func IsRoute(e graph.EntryPoint) bool { return e.Kind == KindHTTP || e.Kind == KindGraphQL }

// HasUnknownPath reports whether an entry point serves a path of which some part could not be worked out.
func HasUnknownPath(e graph.EntryPoint) bool {
	return (e.Kind == KindHTTP || e.Kind == KindMessage) && strings.Contains(e.Label, withHolesShown(graph.Hole))
}

// MatchRoutes returns the routes among the entry points that a request means. It is a
// label such as "GET /orders/{id}" or "Query.orders", or a real request, such as
// "GET /orders/7?full=true". With no verb, every verb fits. As in Spring, only the
// most specific of the patterns that fit a verb is served.
func MatchRoutes(entries []graph.EntryPoint, request string) (found []graph.EntryPoint) {
	verb, target := splitRoute(request)
	if address, err := url.Parse(target); err == nil && address.Host != "" {
		target = cmp.Or(address.Path, "/")
	}
	real, _, _ := strings.Cut(target, "?")
	ranks := map[string]int{} // the best so far, by verb
	for _, e := range entries {
		if !IsRoute(e) {
			continue
		}
		served, pattern := splitRoute(e.Label)
		if verb != "" && served != verb && served != anyVerb {
			continue
		}
		rank := 0
		if pattern != target {
			if pattern = asSpringPattern(e, pattern, real); e.Kind != KindHTTP || !matchesPath(pattern, real) {
				continue
			}
			rank = vagueness(pattern)
		}
		if rank *= 2; served == anyVerb && verb != anyVerb {
			rank++
		}
		group := cmp.Or(verb, served)
		best, known := ranks[group]
		if known && rank > best {
			continue
		}
		if known && rank < best {
			found = slices.DeleteFunc(found, func(other graph.EntryPoint) bool {
				otherVerb, _ := splitRoute(other.Label)
				return cmp.Or(verb, otherVerb) == group
			})
		}
		ranks[group], found = rank, append(found, e)
	}
	return found
}

// asSpringPattern returns what a servlet's pattern means for a path, and any other pattern as it is.
func asSpringPattern(e graph.EntryPoint, pattern, real string) string {
	isServlet := func(name string) bool { return slices.ContainsFunc(spellings(name), e.Class.Extends) }
	switch {
	case !strings.Contains(pattern, "*") || !e.Class.Valid() || !slices.ContainsFunc(servletTypes, isServlet):
		return pattern
	case strings.HasPrefix(pattern, "*."):
		return strings.Repeat("/*", max(strings.Count(real, "/"), 1)) + pattern[1:]
	}
	return fromServletPattern(pattern)
}

func splitRoute(route string) (verb, target string) {
	route = strings.TrimSpace(route)
	if verb, target, ok := strings.Cut(route, " "); ok && !strings.Contains(verb, "/") {
		return strings.ToUpper(verb), strings.TrimSpace(target)
	}
	return "", route
}

func vagueness(pattern string) int {
	return 1 + strings.Count(pattern, "{") + 10*strings.Count(pattern, "*") + 1000*(strings.Count(pattern, "**")+strings.Count(pattern, "{*"))
}

var pathVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{(?:[^{}]|\{[^{}]*\})*\}`) })

// matchesPath reports whether a route's pattern serves a path. A variable in the path
// fits only a variable or a wildcard.
func matchesPath(pattern, real string) bool {
	wanted, have := strings.Split(pattern, "/"), strings.Split(real, "/")
	for i, part := range wanted {
		if part == "**" || strings.HasPrefix(part, "{*") {
			return true
		}
		if i >= len(have) || !matchesSegment(part, have[i]) {
			return false
		}
	}
	return len(wanted) == len(have)
}

func matchesSegment(pattern, real string) bool {
	if !strings.ContainsAny(pattern, "{*?") {
		return pattern == real
	}
	_, constraint, constrained := strings.Cut(pattern, ":")
	if constrained && pathVariable().FindString(pattern) == pattern && !strings.Contains(real, "{") {
		if fits, err := regexp.MatchString("^(?:"+strings.TrimSpace(strings.TrimSuffix(constraint, "}"))+")$", real); err == nil {
			return fits
		}
	}
	fits, _ := path.Match(pathVariable().ReplaceAllString(pattern, "?*"), real) // a malformed pattern fits nothing
	return fits
}
