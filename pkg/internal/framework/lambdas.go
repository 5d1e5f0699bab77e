package framework

import (
	"cmp"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// A callee is a method that a framework calls on an object of a class. The class matters
// for a proxy, which binds an inherited method in its own way.
type callee struct {
	class  graph.Type
	method graph.Method
}

func calleesOf(methods ...graph.Method) (callees []callee) {
	for _, m := range methods {
		callees = append(callees, callee{m.Type, m})
	}
	return callees
}

// node must wait until the model knows its proxies.
func (c callee) node(model *graph.Model) graph.Node { return model.Member(c.class, c.method) }

// A lambda is a site that makes a lambda or a method reference.
type lambda apiSite

// lambdasOf returns the lambdas that supply a method of one of the interfaces, or of a subtype.
func (p *project) lambdasOf(method string, interfaces ...string) (all []lambda) {
	for holder, site := range p.Lambdas(method) {
		made := site.Functional().Interfaces[0]
		if slices.ContainsFunc(interfaces, func(name string) bool { return standard(made) == name || isA(holder.Type, made, name) }) {
			all = append(all, lambda{holder, site})
		}
	}
	return all
}

// takes returns the erased type of the lambda's last parameter. A reference to a method
// with none takes its receiver.
func (l lambda) takes() string {
	params := append([]string{cmp.Or(l.Functional().Receiver, l.Ref.Owner())}, symbol.Params(l.Ref.Descriptor())...)
	return params[len(params)-1]
}

// gives returns the erased type of the lambda's result. Object stands for a primitive too,
// which is boxed.
func (l lambda) gives() string {
	if l.Ref.Name() == symbol.Constructor {
		return l.Ref.Owner()
	}
	return cmp.Or(parseSignature(l.Ref.Descriptor()).result.name, object)
}

// callees returns what the lambda runs of the project's code.
func (l lambda) callees() (callees []callee) {
	home := l.holder.Type.Home()
	class, ok := home.Type(cmp.Or(l.Functional().Receiver, l.Ref.Owner()))
	if !ok {
		return nil
	}
	m, ok := home.Resolve(class, l.Ref.Name(), l.Ref.Descriptor())
	if !ok {
		return nil
	}
	if l.Handle == segment.OpVirtual || l.Handle == segment.OpInterface {
		for _, t := range classesUnder([]graph.Type{class}) {
			if running, ok := t.Runs(m); ok && own(running.Type) {
				callees = appendNew(callees, calleesOf(running)...)
			}
		}
	}
	if len(callees) == 0 && own(class) {
		callees = append(callees, callee{class, m})
	}
	return callees
}

// calleesIn returns what a framework runs when it calls a method on the values: the
// code of a lambda, or the method of that name.
func (p *project) calleesIn(values graph.Values, method string) (callees []callee) {
	for _, t := range p.classesOf(values) {
		callees = appendNew(callees, calleesOf(named(members(t), method)...)...)
	}
	for _, v := range values {
		body, isKnown := v.Body()
		if !isKnown && !v.Open() {
			continue
		}
		for _, l := range p.lambdasOf(method, v.Text) {
			if m, _ := calledAt(l.holder, l.Site); m == body || v.Open() && !hasAnyPrefix(v.Text, "java.") {
				callees = appendNew(callees, l.callees()...)
			}
		}
	}
	return callees
}

// handlerBehind returns the named method that stands for a handler. For a lambda, that is the
// one method of the project to which it hands the request, or else the method around it. The
// request's types are given by the ends of their descriptors.
func handlerBehind(body graph.Method, requests ...string) graph.Method {
	if !body.Generated() {
		return body
	}
	var called []graph.Method
	for site := range body.Code().Sites() {
		for _, owner := range ownAmong(body.Type, []string{site.Ref.Owner()}) {
			if m, ok := owner.Home().Resolve(owner, site.Ref.Name(), site.Ref.Descriptor()); ok {
				called = appendNew(called, m)
			}
		}
	}
	takes := func(request string) bool { return strings.Contains(called[0].Descriptor(), request) }
	if len(called) == 1 && !called[0].Generated() && slices.ContainsFunc(requests, takes) {
		return called[0]
	}
	return methodAround(body)
}

// methodAround returns the method in which a lambda's body is written, and any other method itself.
func methodAround(body graph.Method) graph.Method {
	for range maxChain {
		outer, ok := makerOfLambda(body)
		if !ok {
			break
		}
		body = outer
	}
	return body
}

func makerOfLambda(body graph.Method) (graph.Method, bool) {
	if body.Generated() {
		for m := range body.Type.Methods() {
			for site := range m.Code().Sites() {
				if site.Op == segment.OpLambda && site.Ref.Name() == body.Name() && site.Ref.Owner() == body.Type.Name() {
					return m, true
				}
			}
		}
	}
	return graph.Method{}, false
}
