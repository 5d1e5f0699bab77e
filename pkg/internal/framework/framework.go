// Package framework knows what common Java frameworks do with no call
// instruction. Each has one file and one line in known.go, and no other package
// knows a framework's names: the index learns what to record from [Watch].
//
// An entry point is a method that a launcher or a container calls. A link is a
// call through a framework: from a publisher to a listener, or from a mapper to
// its SQL. A managed type is one whose objects a framework makes or inspects.
// A fixture is a method that a test runner calls for a test.
//
// Everything is read from annotations, supertypes and resources. Frameworks are
// known by name, so their jars need not be present, though a composed
// annotation or an indirect supertype in a missing jar is not followed. Names
// under javax count as their twins under jakarta.
//
// docs/limits.md lists what is not seen.
package framework

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// The kinds of entry point.
const (
	KindMain      = "main"
	KindHTTP      = "http"
	KindLocator   = "locator"
	KindFilter    = "filter"
	KindHandler   = "handler"
	KindProvider  = "provider"
	KindScheduled = "scheduled"
	KindLifecycle = "lifecycle"
	KindBean      = "bean"
	KindRunner    = "runner"
	KindListener  = "listener"
	KindKafka     = "kafka"
	KindJMS       = "jms"
	KindRabbit    = "rabbit"
	KindMessage   = "message"
	KindAdvice    = "advice"
	KindBenchmark = "benchmark"
	KindTest      = "test"
	KindFixture   = "fixture"
)

// Kinds lists the kinds of entry point, in the order in which to show them.
func Kinds() []string {
	return []string{KindMain, KindHTTP, KindGraphQL, KindLocator, KindFilter, KindHandler, KindProvider, KindScheduled,
		KindKafka, KindJMS, KindRabbit, KindMessage, KindListener, KindRunner, KindLifecycle, KindBean, KindAdvice,
		KindBenchmark, KindTest, KindFixture}
}

// The kinds of link.
const (
	Event graph.Kind = "event" // from a publisher to a listener
	SQL   graph.Kind = "sql"   // to a statement, or to the method that builds it
)

// A description is a model in the making.
type description struct {
	*project
	model   *graph.Model
	app     *application
	entered map[entryKey]bool
	// routerFilters wait to be linked until the proxies are known.
	routerFilters []routerFilter
}

type entryKey struct {
	kind, label string
	method      graph.Method
}

// enter adds an entry point, once however many classes inherit it.
func (d *description) enter(kind, label string, class graph.Type, method graph.Method) {
	if key := (entryKey{kind, label, method}); !d.entered[key] {
		d.entered[key] = true
		d.model.AddEntryPoint(graph.EntryPoint{Kind: kind, Label: label, Method: method, Class: class})
	}
}

func concrete(t graph.Type) bool { return !t.Is(segment.Abstract | segment.Interface) }

func own(t graph.Type) bool { return t.Origin() == graph.Project }

func simpleName(t graph.Type) string { return symbol.ClassPart(t.Name()) }

// runs returns the method that a call of m runs on an object of class t.
func runs(t graph.Type, m graph.Method) (graph.Method, bool) {
	if m.Is(segment.Static) {
		return m, true
	}
	return t.Runs(m)
}

// implementations calls visit with what m runs on each concrete class of the
// project that has it, or with m itself if there is no such class.
func implementations(m graph.Method, visit func(graph.Type, graph.Method)) {
	found := false
	for _, t := range m.Type.Descendants() {
		if own(t) && concrete(t) {
			if running, ok := runs(t, m); ok {
				found = true
				visit(t, running)
			}
		}
	}
	if !found && !m.Is(segment.Abstract) {
		visit(m.Type, m)
	}
}

// members returns the methods in source that t declares or inherits from the
// project's types, nearest first. Overridden ones are among them.
func members(t graph.Type) []graph.Method {
	var methods []graph.Method
	for _, super := range t.Ancestors() {
		if !own(super) {
			continue
		}
		for m := range super.Methods() {
			if !m.Generated() {
				methods = append(methods, m)
			}
		}
	}
	return methods
}

func named(methods []graph.Method, name string) []graph.Method {
	return slices.DeleteFunc(methods, func(m graph.Method) bool { return m.Name() != name })
}

func constructors(t graph.Type) []graph.Method {
	return slices.DeleteFunc(named(slices.Collect(t.Methods()), symbol.Constructor), graph.Method.Generated)
}

// overrides returns the project's methods that run on t in place of a library's
// or the JDK's. When a supertype is missing, any method that could does.
func overrides(t graph.Type) []graph.Method {
	ancestors, missing := t.Home().Ancestors(t)
	unsure := slices.ContainsFunc(missing, func(name string) bool { return !strings.HasPrefix(name, "java.") })
	foreign := slices.DeleteFunc(slices.Clone(ancestors), own)
	var methods []graph.Method
	for _, super := range ancestors {
		if !own(super) {
			continue
		}
		for m := range super.Methods() {
			if !m.Is(segment.Public|segment.Protected) || m.Is(segment.Static) || m.Name() == symbol.Constructor {
				continue
			}
			name, descriptor := m.Name(), m.Descriptor()
			declares := func(other graph.Type) bool {
				_, ok := other.Declared(name, descriptor)
				return ok
			}
			if !unsure && !slices.ContainsFunc(foreign, declares) {
				continue
			}
			if running, ok := t.Runs(m); ok && own(running.Type) {
				methods = appendNew(methods, running)
			}
		}
	}
	return methods
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// standard gives a name under javax as its twin under jakarta.
func standard(name string) string {
	if rest, ok := strings.CutPrefix(name, "javax."); ok {
		return "jakarta." + rest
	}
	return name
}

// spellings returns name and, if it is under jakarta, its twin under javax.
func spellings(name string) []string {
	if rest, ok := strings.CutPrefix(name, "jakarta."); ok {
		return []string{name, "javax." + rest}
	}
	return []string{name}
}

func hasAnyPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
