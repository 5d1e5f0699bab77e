package framework

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

const (
	springCache    = "org.springframework.cache.annotation."
	securityChecks = "org.springframework.security.access.prepost."
)

// expressionAttributes are the attributes that hold a Spring expression as a whole.
// In those of placeholderBearers, an expression stands in "#{...}".
var expressionAttributes = map[string][]string{
	springCache + "Cacheable": {"key", "condition", "unless"}, springCache + "CachePut": {"key", "condition", "unless"}, springCache + "CacheEvict": {"key", "condition"},
	securityChecks + "PreAuthorize": {"value"}, securityChecks + "PostAuthorize": {"value"}, securityChecks + "PreFilter": {"value"}, securityChecks + "PostFilter": {"value"},
	eventListener: {"condition"}, transactionalListener: {"condition"},
}

var (
	// A token is a string, a placeholder, a name with its sigil, or any other character.
	expressionToken = lazyPattern(`'[^']*'|"[^"]*"|\$\{[^}]*\}|[@#]?[\pL_$][\pL\pN_$]*|\?\.|\S`)
	parameterNumber = lazyPattern(`^#[pa](\d+)$`)
)

// An expression is a Spring expression that is being read. Only chains of members that
// start at a bean, a class, a parameter or the result are followed.
type expression struct {
	*binder
	tokens    []string
	from      []graph.Node
	at        graph.Place
	home      graph.Type
	bareBeans bool // a name with no sigil is a bean's
}

func (b *binder) expressions() {
	for _, t := range onlyOwn(b.mayBear(slices.Concat(slices.Sorted(maps.Keys(expressionAttributes)), placeholderBearers)...)) {
		if t.Is(segment.AnnotationType) {
			continue
		}
		for _, u := range b.usesIn(t) {
			b.expressionsIn(u.annotation, u.covered, u.placeOf(""), t)
		}
		for _, field := range fields(t) {
			for _, a := range b.expand(t.Home(), field.Annotations()) {
				b.expressionsIn(a, func() []graph.Node { return nodesOf(constructors(t)) }, graph.Place{Type: t, Field: field.Name()}, t)
			}
		}
		for m := range t.Methods() {
			for _, a := range b.expand(t.Home(), slices.Concat(m.Code().ParameterAnnotations()...)) {
				b.expressionsIn(a, func() []graph.Node { return []graph.Node{m.Node()} }, graph.Place{Method: m}, t)
			}
		}
	}
}

func nodesOf(methods []graph.Method) (nodes []graph.Node) {
	for _, m := range methods {
		nodes = append(nodes, m.Node())
	}
	return nodes
}

func (b *binder) expressionsIn(a annotation, from func() []graph.Node, at graph.Place, home graph.Type) {
	read := func(text string, bareBeans bool) {
		x := expression{b, expressionToken().FindAllString(text, -1), from(), at, home, bareBeans}
		for i := range x.tokens {
			x.chain(i)
		}
	}
	for _, attribute := range expressionAttributes[a.name] {
		read(a.text(attribute), false)
	}
	if !slices.Contains(placeholderBearers, a.name) {
		return
	}
	for _, attribute := range slices.Sorted(maps.Keys(a.values)) {
		for _, text := range a.values[attribute].Strings() {
			for _, rest := range strings.Split(text, "#{")[1:] {
				read(rest[:max(strings.LastIndexByte(rest, '}'), 0)], true)
			}
		}
	}
}

func (x *expression) token(i int) string {
	if i < 0 || i >= len(x.tokens) {
		return ""
	}
	return x.tokens[i]
}

func (x *expression) placeOf(text string) graph.Place {
	at := x.at
	at.Text = text
	return at
}

// afterGroup returns the index past the parentheses that open at i.
func (x *expression) afterGroup(i int) int {
	for depth := 0; i < len(x.tokens); i++ {
		if x.tokens[i] == "(" {
			depth++
		} else if x.tokens[i] == ")" {
			if depth--; depth == 0 {
				break
			}
		}
	}
	return i + 1
}

// start returns the types of what a chain that starts at i is on, and the index after that.
func (x *expression) start(i int) ([]graph.Type, int) {
	first, m := x.token(i), x.at.Method
	switch {
	case x.token(i-1) == "." || x.token(i-1) == "?.":
	case first == "T" && x.token(i+1) == "(":
		end := min(x.afterGroup(i+1), len(x.tokens))
		return x.class(x.placeOf(strings.Join(x.tokens[i+2:max(end-1, i+2)], ""))), end
	case first == "#root" && x.token(i+2) == "target":
		return []graph.Type{x.home}, i + 3
	case (first == "#result" || first == "returnObject") && m.Valid():
		return ownAmong(x.home, []string{symbol.Return(m.Descriptor())}), i + 1
	case first[0] == '#' && m.Valid() && x.token(i+1) != "":
		for n, param := range symbol.Params(m.Descriptor()) {
			numbered := parameterNumber().FindStringSubmatch(first)
			if types := ownAmong(x.home, []string{param}); types != nil && (numbered != nil && numbered[1] == strconv.Itoa(n) || m.Code().ParameterName(n) == first[1:]) {
				return types, i + 1
			}
		}
	case first[0] == '@' || x.bareBeans && x.token(i+1) == "." && x.token(i-1) != "(":
		name := strings.TrimPrefix(first, "@")
		x.beanName(x.placeOf(name), x.home.Root())
		return x.classesOfBean(x.home.Root(), name), i + 1
	}
	return nil, i
}

func (x *expression) chain(i int) {
	const what = "the expression"
	types, i := x.start(i)
	for len(types) > 0 && (x.token(i) == "." || x.token(i) == "?.") && expressionName().MatchString(x.token(i+1)) {
		name, at := x.token(i+1), x.placeOf(x.token(i+1))
		var methods []graph.Method
		var results []string
		if x.token(i+2) == "(" {
			methods, i = x.methods(x.from, at, types, what), x.afterGroup(i+2)
		} else {
			isAccessor := func(m graph.Method) bool {
				return strings.HasPrefix(m.Descriptor(), "()") && (m.Name() == name || strings.EqualFold(m.Name(), "get"+name) || strings.EqualFold(m.Name(), "is"+name))
			}
			if getters, _ := methodsCalled(types, isAccessor); getters == nil {
				results = x.field(types, at)
			}
			if results == nil && !slices.ContainsFunc(types, func(t graph.Type) bool { return t.Extends("java.util.Map") }) {
				methods = x.matching(x.from, at, types, what, "property", isAccessor)
			}
			i += 2
		}
		for _, m := range methods {
			results = append(results, symbol.Return(m.Descriptor()))
		}
		types = ownAmong(x.home, results)
	}
}

var expressionName = lazyPattern(`^[\pL_][\pL\pN_$]*$`)

// field binds a name to the fields of that name, and returns their types.
func (x *expression) field(types []graph.Type, at graph.Place) (results []string) {
	for _, t := range appendNew(slices.Clone(types), classesUnder(types)...) {
		for _, super := range t.Ancestors() {
			for i := range super.Class().NumFields() {
				if f := super.Class().Field(i); f.Name() == at.Text {
					x.bindings = appendNew(x.bindings, Binding{Place: at, Type: super, Field: f.Name()})
					results = append(results, symbol.Return("()"+f.Descriptor()))
				}
			}
		}
	}
	return results
}
