package framework

import (
	"sync"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
)

// This file tells walks what proxies and mocks return in place of the project's own methods.

func (d *description) standIns() {
	s := d.Snapshot
	isProxied := searched(s, (*project).proxiedByJDK)
	stubs := sync.OnceValue(func() map[member]*stubbing { return findStubs(s) })
	d.model.AddGiver(func(slot graph.Slot) graph.Values {
		if slot.Parameter != graph.Result {
			return nil
		}
		if slot.Type.Is(segment.Interface) && isProxied(slot.Type) {
			return anyObject
		}
		if stubbed := stubs()[member{slot.Method.Name(), slot.Method.Descriptor()}]; stubbed != nil {
			return stubbed.results(s)
		}
		return nil
	})
}

// proxiedByJDK returns the interfaces of the objects that Proxy.newProxyInstance makes, where they are named.
func (p *project) proxiedByJDK() typeSet {
	var types []graph.Type
	tracer := p.Tracer()
	for m, site := range p.Callsites("newProxyInstance") {
		for _, v := range itemsOf(tracer, tracer.At(m, site).Argument(1)) {
			if v.Kind == graph.ValueClass {
				types = append(types, p.ownTypes(v.Text)...)
			}
		}
	}
	return withParents(types)
}
