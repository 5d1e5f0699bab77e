package framework

import (
	"slices"
	"sync"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// This file tells walks what proxies and mocks return in place of the project's own methods.

func (d *description) standIns() {
	s := d.Snapshot
	isProxied := searched(s, (*project).proxiedByJDK)
	stubbers := sync.OnceValue(func() map[member][]graph.Method { return findStubbers(s) })
	d.model.AddGiver(func(slot graph.Slot) (values graph.Values) {
		if slot.Parameter != graph.Result {
			return nil
		}
		if slot.Type.Is(segment.Interface) && isProxied(slot.Type) {
			return anyObject
		}
		for _, test := range stubbers()[member{slot.Method.Name(), slot.Method.Descriptor()}] {
			values = append(values, stubbedIn(s.Tracer(), test, symbol.Return(slot.Method.Descriptor()))...)
		}
		return values
	})
}

// proxiedByJDK returns the interfaces of the objects that Proxy.newProxyInstance makes, where they are named.
func (p *project) proxiedByJDK() typeSet {
	var types []graph.Type
	tracer := p.Tracer()
	for m, site := range p.Callsites("newProxyInstance") {
		for _, array := range tracer.At(m, site).Argument(1) {
			items, _ := tracer.Items(array)
			for _, v := range slices.Concat(items...) {
				if v.Kind == graph.ValueClass {
					types = append(types, p.ownTypes(v.Text)...)
				}
			}
		}
	}
	return withParents(types)
}

// The methods of Mockito and EasyMock that say what a mock returns: their arguments, or what some code computes.
var (
	returningStubs = []string{"thenReturn", "doReturn", "willReturn", "andReturn", "andStubReturn"}
	answeringStubs = []string{"thenAnswer", "doAnswer", "willAnswer", "andAnswer", "andStubAnswer", "then", "will"}
)

func isStub(site segment.Site, names []string) bool {
	return slices.Contains(names, site.Ref.Name()) && hasAnyPrefix(site.Ref.Owner(), "org.mockito.stubbing.", "org.mockito.Mockito", "org.mockito.BDDMockito", "org.easymock.")
}

// A member is a method of any class.
type member struct{ name, descriptor string }

// findStubbers returns the methods that stub a mock, by the methods that they call.
func findStubbers(s *graph.Snapshot) map[member][]graph.Method {
	stubbers, seen := map[member][]graph.Method{}, map[graph.Method]bool{}
	if len(s.Named("org.mockito.Mockito"))+len(s.Named("org.easymock.EasyMock")) == 0 {
		return nil
	}
	names := slices.Concat(returningStubs, answeringStubs)
	for _, name := range names {
		for m, stub := range s.Callsites(name) {
			if seen[m] || !isStub(stub, names) {
				continue
			}
			seen[m] = true
			for site := range m.Code().Sites() {
				key := member{site.Ref.Name(), site.Ref.Descriptor()}
				if known := stubbers[key]; len(known) == 0 || known[len(known)-1] != m {
					stubbers[key] = append(known, m)
				}
			}
		}
	}
	return stubbers
}

// stubbedIn returns the values of a type that a method has its mocks return.
func stubbedIn(tracer *graph.Tracer, test graph.Method, result string) (values graph.Values) {
	for site := range test.Code().Sites() {
		if isStub(site, answeringStubs) {
			return anyObject
		}
		if !isStub(site, returningStubs) {
			continue
		}
		given := tracer.At(test, site).Argument(0)
		for _, more := range keep(tracer.At(test, site).Argument(1), func(v graph.Value) bool { return v.Kind == graph.ValueArray }) {
			items, _ := tracer.Items(more)
			given = append(given, slices.Concat(items...)...)
		}
		for _, v := range given {
			if name := v.Type(); isA(test.Type, name, result) || v.Open() && isA(test.Type, result, name) {
				v.Call = graph.Call{} // it belongs to this tracer
				values = append(values, v)
			}
		}
	}
	return values
}
