package framework

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

func isBinding(a segment.Annotation) bool {
	return hasAnyPrefix(standard(a.Type), "com.fasterxml.jackson.", "tools.jackson.", "com.google.gson.", "com.alibaba.fastjson",
		"jakarta.xml.bind.", "jakarta.json.bind.")
}

// isBinder reports whether a library's class maps objects to and from text.
func isBinder(name string) bool {
	return hasAnyPrefix(standard(name), "com.fasterxml.jackson.", "tools.jackson.", "com.google.gson.Gson", "com.alibaba.fastjson",
		"jakarta.xml.bind.", "jakarta.json.bind.", "jakarta.ws.rs.client.", "jakarta.ws.rs.core.Response", "org.yaml.snakeyaml.",
		"org.springframework.web.client.", "org.springframework.web.reactive.function.", "org.springframework.http.ResponseEntity",
		"org.springframework.ui.Model", "org.springframework.web.servlet.ModelAndView", "org.springframework.beans.BeanUtils",
		"org.springframework.jdbc.core.BeanPropertyRowMapper", "org.springframework.jdbc.core.DataClassRowMapper",
		"org.springframework.kafka.core.", "org.springframework.jms.core.", "org.springframework.amqp.rabbit.core.")
}

// hasPayloads reports whether a framework binds the arguments and results of such an entry point.
func hasPayloads(kind string) bool {
	return slices.Contains([]string{KindHTTP, KindGraphQL, KindHandler, KindKafka, KindJMS, KindRabbit, KindMessage}, kind)
}

// payloads adds the types that entry points take and give, those with a
// binder's annotations, and those at hand where code calls a binder.
func (r *registry) payloads(types []graph.Type) {
	for _, entry := range r.Model().EntryPoints() {
		if m := entry.Method; hasPayloads(entry.Kind) {
			r.bind(Bound, typesOf(m.Type, m)...)
			r.bind(Bound, typeArgumentsOf(entry.Class)...) // what a generic parent handles
			if result := signatureOf(m).result.substitute(nil); slices.Contains(result.classes(nil), object) {
				r.bindAtHand(m)
			}
		}
	}
	for _, t := range types {
		class := t.Class()
		switch {
		case slices.ContainsFunc(t.Class().EveryAnnotation(), isBinding):
			r.bind(Bound, t)
		case hasAnyPrefix(symbol.SimpleName(class.Super()), "TypeReference", "TypeToken", "ParameterizedTypeReference", "GenericType"):
			r.bind(Bound, typeArgumentsOf(t)...)
		case r.has(t, httpExchange, "org.springframework.cloud.openfeign.FeignClient"):
			for m := range t.Methods() {
				r.bind(Bound, typesOf(t, m)...)
			}
		}
		for m := range t.Methods() {
			r.bindArguments(m)
		}
	}
}

// bindAtHand takes the types that m's code makes or is given by a call, for a
// method whose signature says only Object.
func (r *registry) bindAtHand(m graph.Method) {
	for site := range m.Code().Sites() {
		r.bindValue(m.Type, site)
	}
}

// bindArguments takes, for a method that calls a binder, its parameters and the classes
// that its code names. If the binder is handed objects, it takes those that turn up too.
func (r *registry) bindArguments(m graph.Method) {
	callsBinder, handsObjects := false, false
	for site := range m.Code().Sites() {
		if site.Ref.Name() != "" && isBinder(site.Ref.Owner()) {
			callsBinder = true
			handsObjects = handsObjects || slices.ContainsFunc(symbol.Params(site.Ref.Descriptor()), mayHoldData)
		}
		handsObjects = handsObjects || site.Ref.Name() == "getClass"
	}
	if !callsBinder {
		return
	}
	for _, param := range signatureOf(m).types {
		r.bind(Bound, ownAmong(m.Type, param.classes(nil))...)
	}
	for site := range m.Code().Sites() {
		if handsObjects || site.Op == segment.OpClass || site.Op == segment.OpType {
			r.bindValue(m.Type, site)
		}
	}
}

// mayHoldData reports whether a binder's parameter can be given the project's objects.
func mayHoldData(param string) bool {
	param = strings.TrimRight(param, "[]")
	return strings.Contains(param, ".") && !slices.Contains([]string{"java.lang.String", "java.lang.Class", "java.lang.reflect.Type"}, param) &&
		(!strings.HasPrefix(param, "java.io.") || param == "java.io.Serializable")
}

// bindValue takes the type of what a site yields, unless that is a component.
func (r *registry) bindValue(from graph.Type, site segment.Site) {
	var name string
	switch site.Op {
	case segment.OpNew, segment.OpClass, segment.OpType:
		name = site.Ref.Owner()
	case segment.OpVirtual, segment.OpInterface, segment.OpStatic, segment.OpGetField, segment.OpGetStatic:
		name = strings.TrimRight(symbol.Return(site.Ref.Descriptor()), "[]")
	}
	r.bind(Bound, ownAmong(from, []string{name})...)
}

// typesOf returns the project's types that m takes and gives, as the code of from sees them.
func typesOf(from graph.Type, m graph.Method) []graph.Type {
	s := signatureOf(m)
	return ownAmong(from, generic{args: append([]generic{s.result}, s.types...)}.classes(nil))
}

// typeArgumentsOf returns the project's types among the arguments of t's supertypes.
func typeArgumentsOf(t graph.Type) []graph.Type {
	var names []string
	for _, supertype := range parseSignature(t.Class().Signature()).types {
		names = generic{args: supertype.args}.classes(names)
	}
	return ownAmong(t, names)
}

// heldBy returns the project's types that the fields of t's objects may hold.
func heldBy(t graph.Type) (types []graph.Type) {
	for super := range t.Home().Superclasses(t) {
		if !own(super) {
			break
		}
		types = append(types, typeArgumentsOf(super)...)
		for _, field := range fields(super) {
			types = append(types, ownAmong(t, typeOfField(field).classes(nil))...)
		}
	}
	return types
}

// bind records types whose properties a framework reads and writes, and with
// them their subtypes and the types of those properties. Components and
// repositories are never data, though code that binds has them at hand.
func (r *registry) bind(role Role, types ...graph.Type) {
	for _, t := range types {
		i, known := r.index[t]
		if !own(t) || role == Bound && known && (r.managed[i].Role == Component || r.managed[i].Role == Repository) {
			continue
		}
		if known && r.managed[i].Role == Bound {
			r.managed[i].Role = role
		}
		if r.mapped.add(t) {
			r.bindProperties(role, t)
			r.bind(role, slices.Collect(t.Subtypes())...)
		}
	}
}

func (r *registry) bindProperties(role Role, t graph.Type) {
	methods := constructors(t)
	var held []string
	for _, m := range members(t) {
		if isSetter(m) || isGetter(m) {
			methods = append(methods, m)
			held = signatureOf(m).result.classes(held)
		} else if t.Is(segment.Enum) && (m.Name() == "values" || m.Name() == "valueOf") {
			methods = append(methods, m)
		}
	}
	r.add(t, role, methods...)
	if role == Entity {
		role = Bound
	}
	r.bind(role, append(ownAmong(t, held), heldBy(t)...)...)
}

func isSetter(m graph.Method) bool {
	return strings.HasPrefix(m.Name(), "set") && !m.Is(segment.Static) && len(symbol.Params(m.Descriptor())) == 1
}

// isGetter takes a record's accessors too.
func isGetter(m graph.Method) bool {
	result, ok := strings.CutPrefix(m.Descriptor(), "()")
	if !ok || result == "V" || m.Is(segment.Static) {
		return false
	}
	if m.Type.Is(segment.Record) {
		if _, ok := m.Type.Class().FindField(m.Name(), result); ok {
			return true
		}
	}
	return hasAnyPrefix(m.Name(), "get", "is")
}
