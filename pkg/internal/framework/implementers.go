package framework

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// An implementer is a class of the project that implements a library's interface, or a lambda
// in that class which does. Code may hand it to a framework.
type implementer struct {
	class   graph.Type
	lambda  *lambda
	callees []callee // what the framework then runs
}

// implementersOf takes the names of methods, which are parted by spaces. With none, every
// method that a class overrides counts.
func (p *project) implementersOf(methods string, types ...string) (all []implementer) {
	names := strings.Fields(methods)
	for _, t := range keep(p.subtypes(types...), concrete) {
		called := keep(overrides(t), func(m graph.Method) bool {
			return slices.Contains(names, m.Name()) || len(names) == 0 && !slices.Contains([]string{"equals", "hashCode", "toString"}, m.Name())
		})
		all = append(all, implementer{t, nil, calleesOf(called...)})
	}
	for _, name := range names {
		for _, l := range p.lambdasOf(name, types...) {
			all = append(all, implementer{l.holder.Type, &l, l.callees()})
		}
	}
	return all
}

// isAmong reports whether one of the values may be i. A class may also be given as such, or by its name.
func (i implementer) isAmong(values graph.Values) bool {
	return slices.ContainsFunc(values, func(v graph.Value) bool {
		if i.lambda == nil {
			return v.Open() && i.class.Extends(v.Text) || !v.Open() && v.Text == i.class.Name()
		}
		made := i.lambda.Functional().Interfaces[0]
		if body, ok := v.Body(); ok {
			m, _ := calledAt(i.lambda.holder, i.lambda.Site)
			return m == body && v.Text == made
		}
		return v.Open() && (v.Text == object || isA(i.class, made, v.Text))
	})
}

// isUsed reports whether the product's code makes i or names its class, and so may register it.
func (p *project) isUsed(i implementer) bool {
	if i.lambda != nil {
		return !i.class.Root().Test
	}
	for m, site := range p.Mentions(i.class.Name()) {
		makes := site.Op == segment.OpNew || site.Op == segment.OpLambda && site.Ref.Name() == symbol.Constructor
		if (makes || site.Op == segment.OpClass && m.Type != i.class) && !m.Type.Root().Test {
			return true
		}
	}
	return false
}

// unwrapped returns the values, and those that a library's constructors were given to make
// them, as a holder or a decorator is.
func (p *project) unwrapped(values graph.Values) graph.Values {
	for i := 0; i < min(len(values), maxChain); i++ {
		if v := values[i]; v.Kind == graph.ValueNew && len(p.ownTypes(v.Text)) == 0 {
			for argument, param := range paramsOf(v.Call) {
				if param == "java.lang.Class" || !strings.HasPrefix(param, "java.") {
					values = appendNew(slices.Clip(values), v.Call.Argument(argument)...)
				}
			}
		}
	}
	return values
}

// callsOn returns the calls that made an object and those that are made on it: by the method
// that made it, and at the setters' sites in other methods.
func (r *codeReader) callsOn(made []graph.Call, setters []apiSite) []graph.Call {
	calls := callsAfter(slices.Clone(made)...)
	isMade := func(c graph.Call) bool {
		return slices.ContainsFunc(made, func(other graph.Call) bool { return isSameCall(c, other) })
	}
	for _, site := range setters {
		if slices.ContainsFunc(calls, func(c graph.Call) bool { return c.Place() == site.place() }) {
			continue
		}
		for _, c := range r.callsAt(site) {
			if slices.ContainsFunc(callsBehind(c.Receiver()), isMade) {
				calls = append(calls, c)
			}
		}
	}
	return calls
}

// isSameCall reports whether two calls may be one, though the tracer came to them in different ways.
func isSameCall(a, b graph.Call) bool {
	sameCaller := !a.Caller().Valid() || !b.Caller().Valid() || a.Caller().Place() == b.Caller().Place()
	return a.Place() == b.Place() && a.Symbol() == b.Symbol() && sameCaller
}

// librarySites returns the sites at which main code calls a method of one of the names on any type but its own.
func (p *project) librarySites(methods string) (sites []apiSite) {
	for name := range strings.FieldsSeq(methods) {
		for holder, site := range p.Callsites(name) {
			if m, ok := calledAt(holder, site); isCall(site) && (!ok || !own(m.Type)) && !holder.Type.Root().Test {
				sites = append(sites, apiSite{holder, site})
			}
		}
	}
	return sites
}
