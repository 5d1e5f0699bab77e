package graph

import (
	"slices"
	"strconv"

	"jatlas/pkg/internal/index/segment"
)

// maxLambdaNodes bounds the lambdas of one class, should its bodies be shared
// in a way that no compiler produces.
const maxLambdaNodes = 1 << 16

// lambdaBody returns the synthetic method that a site of holder makes a lambda
// of. For a method reference there is none.
func lambdaBody(holder Method, site segment.Site) (Method, bool) {
	if site.Op != segment.OpLambda || site.Ref.Owner() != holder.Type.Name() {
		return Method{}, false
	}
	body, ok := holder.Type.Declared(site.Ref.Name(), site.Ref.Descriptor())
	return body, ok && body.Is(segment.Synthetic) && !body.Is(segment.Bridge)
}

// innerLambdas returns the lambdas written directly in n, in code order.
func innerLambdas(n Node) []Node {
	var nodes []Node
	var seen numberSet
	holder := n.Body()
	if !holder.Is(segment.MakesLambdas) {
		return nil
	}
	for site := range holder.Code().Sites() {
		body, ok := lambdaBody(holder, site)
		// A finally block repeats its sites.
		if !ok || !seen.add(uint32(body.index)) {
			continue
		}
		key := strconv.Itoa(len(nodes) + 1)
		if n.Lambda() != "" {
			key = n.Lambda() + "." + key
		}
		if len(key) < 128 { // a body that makes itself would nest for ever
			nodes = append(nodes, nodeWith(n.Method, nodeDetail{lambda: key, body: body.index}))
		}
	}
	return nodes
}

// lambdaNodes returns the lambdas whose code is body. A lambda in a field's
// initializer is one node for each constructor.
func (w *Walker) lambdaNodes(body Method) []Node {
	return w.lambdas.remember(body.Type, func() map[int][]Node {
		var queue []Node
		for m := range body.Type.Methods() {
			if !m.Generated() {
				queue = append(queue, innerLambdas(m.Node())...)
			}
		}
		byBody := map[int][]Node{}
		for i := 0; i < min(len(queue), maxLambdaNodes); i++ {
			byBody[queue[i].Body().index] = append(byBody[queue[i].Body().index], queue[i])
			queue = append(queue, innerLambdas(queue[i])...)
		}
		return byBody
	})[body.index]
}

// enclosing returns the method or lambda in which the lambda n is written.
func (w *Walker) enclosing(n Node) Node {
	at := n.Method.Node()
	for dot, c := range n.Lambda() {
		if c != '.' {
			continue
		}
		for _, inner := range w.lambdasIn(at) {
			if inner.Lambda() == n.Lambda()[:dot] {
				at = inner
			}
		}
	}
	return at
}

// lambdasIn returns the lambdas written directly in n, by their bodies.
func (w *Walker) lambdasIn(n Node) map[int]Node {
	if w.inner.of != n {
		w.inner.of, w.inner.byBody = n, map[int]Node{}
		for _, inner := range innerLambdas(n) {
			w.inner.byBody[inner.Body().index] = inner
		}
	}
	return w.inner.byBody
}

// Encloses reports whether inner is n or a lambda written in it.
func (n Node) Encloses(inner Node) bool {
	size := len(n.Lambda())
	return n.Method == inner.Method && (size == 0 || inner.Lambda() == n.Lambda() ||
		len(inner.Lambda()) > size && inner.Lambda()[:size] == n.Lambda() && inner.Lambda()[size] == '.')
}

// functionalName returns the name of the one method that a lambda must supply
// to implement t, or "" if no lambda can.
func functionalName(t Type) string {
	name := ""
	for _, super := range t.homeAncestry().types {
		if !super.Is(segment.Interface) {
			continue
		}
		for m := range super.Methods() {
			if !m.Is(segment.Abstract) || m.Name() == name {
				continue
			}
			if _, supplied := t.Home().Select(t, m); supplied {
				continue
			}
			if name != "" {
				return ""
			}
			name = m.Name()
		}
	}
	return name
}

// lambdasOf returns the sites in scope that make an object of the interface t.
func (w *Walker) lambdasOf(t Type) []siteIn {
	return w.implemented.remember(t, func() (sites []siteIn) {
		makers := slices.DeleteFunc(w.snapshot.Tagged(segment.TagLambda, t.name), func(maker Type) bool {
			return !w.walks(maker.Origin()) || t.hasNamesake() && !maker.unit.root.canSee(t)
		})
		if len(makers) == 0 {
			return nil
		}
		name, implemented := segment.Hash(functionalName(t)), segment.Hash(t.name)
		for _, maker := range makers {
			if w.guard.interrupts(smallPart) {
				break
			}
			for _, made := range w.made.remember(maker, func() []madeLambda { return lambdasMadeBy(maker) }) {
				if made.name == name && slices.Contains(made.interfaces, implemented) {
					sites = append(sites, made.siteIn)
				}
			}
		}
		return sites
	})
}

// appendLambdaTargets adds what a call runs on the lambdas and method
// references that implement the interface t.
func (w *Walker) appendLambdaTargets(nodes []Node, t Type, key dispatchKey, busy *dispatches) []Node {
	jdk := key.namesJDK()
	if jdk && key.resolved.Valid() && key.resolved.Type.Name() == objectName {
		return nodes
	}
	for _, made := range w.lambdasOf(t) {
		if jdk && made.holder.Type.Origin() != Project {
			continue
		}
		nodes = append(nodes, w.lambdaTargets(made, t, key, busy)...)
	}
	return nodes
}

// lambdaTargets returns what a call runs on one object of the interface t.
func (w *Walker) lambdaTargets(made siteIn, t Type, key dispatchKey, busy *dispatches) []Node {
	functional := made.site.Functional()
	supplies := func(name, descriptor string) bool {
		return name == functional.Name && slices.Contains(functional.Descriptors, descriptor)
	}
	if !supplies(key.signature()) {
		if !key.resolved.Valid() {
			return nil
		}
		inherited, ok := t.Home().Select(t, key.resolved)
		if !ok {
			return nil
		}
		if inherited = inherited.Unbridged(); !supplies(inherited.Name(), inherited.Descriptor()) {
			return []Node{inherited.Node()}
		}
	}
	if body, ok := lambdaBody(made.holder, made.site); ok && len(w.lambdaNodes(body)) > 0 {
		return w.lambdaNodes(body)
	}
	_, referenced := w.targets(callAt(made.holder, made.site), busy)
	return referenced
}
