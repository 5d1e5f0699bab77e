package framework

import (
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// This file tells walks which properties a library sets, whatever the project's code puts there too.

var anyObject = graph.Values{{Text: object}}

// searched returns a test for the types that find gives, which it calls when first needed.
func searched(s *graph.Snapshot, find func(*project) typeSet) func(graph.Type) bool {
	if s.IsTooLargeToSearch() {
		return func(graph.Type) bool { return true }
	}
	found := sync.OnceValue(func() typeSet { return find(newProject(s)) })
	return func(t graph.Type) bool { return found().seen[t] }
}

func (d *description) boundValues() {
	entered, model := d.entered, d.model
	isBound := searched(d.Snapshot, func(p *project) typeSet {
		seeds := p.readTypes()
		for entry := range entered {
			if hasPayloads(entry.kind) {
				seeds = append(seeds, typesOf(entry.method.Type, entry.method)...)
				for _, handler := range entry.method.Type.Descendants() {
					seeds = append(seeds, typeArgumentsOf(handler)...) // what a generic parent handles
				}
			}
		}
		for t := range model.Proxied() {
			seeds = append(seeds, typeArgumentsOf(t)...)
			for m := range t.Methods() {
				seeds = append(seeds, typesOf(t, m)...)
			}
		}
		return withParents(append(withHeld(seeds), p.xmlBeanClasses()...))
	})
	model.AddGiver(func(slot graph.Slot) graph.Values {
		if isProperty(slot) && isBound(slot.Type) {
			return anyObject
		}
		return nil
	})
}

// isProperty reports whether a library that makes objects of the slot's class may fill it.
func isProperty(slot graph.Slot) bool {
	switch m := slot.Method; {
	case slot.Type.Is(segment.Enum):
		return false
	case m.Valid():
		return slot.Parameter != graph.Result && (m.Name() == symbol.Constructor || isSetter(m))
	}
	return !slot.Field.Flags().Has(segment.Static | segment.Final)
}

// The names by which the index finds bound types without reading every class.
var (
	bindingAnnotations = slices.Concat(entityAnnotations, []string{configurationProperties, "com.google.gson.annotations.SerializedName"},
		prefixed("com.fasterxml.jackson.annotation.Json", "TypeInfo", "SubTypes", "Property", "IgnoreProperties"),
		prefixed("jakarta.xml.bind.annotation.Xml", "RootElement", "Type", "AccessorType"))
	typeTokens = []string{
		"com.fasterxml.jackson.core.type.TypeReference", "tools.jackson.core.type.TypeReference", "com.google.gson.reflect.TypeToken",
		"com.alibaba.fastjson.TypeReference", "com.alibaba.fastjson2.TypeReference", "org.springframework.core.ParameterizedTypeReference",
		"jakarta.ws.rs.core.GenericType",
	}
	readingMethods = []string{
		"readValue", "readValues", "readerFor", "readerForUpdating", "convertValue", "treeToValue", "fromJson", "parseObject", "parseArray", "toJavaObject",
		"loadAs", "toBean", "copyProperties", "populate", "getForObject", "getForEntity", "postForObject", "postForEntity", "exchange", "bodyToMono",
		"bodyToFlux", "readEntity",
	}
)

func prefixed(prefix string, names ...string) []string {
	for i := range names {
		names[i] = prefix + names[i]
	}
	return names
}

// readTypes returns the project's types that its annotations or its calls have a library fill.
func (p *project) readTypes() (types []graph.Type) {
	for _, t := range onlyOwn(p.mayBear(bindingAnnotations...)) {
		types = append(types, t)
		for _, u := range keep(p.usesIn(t), func(u use) bool { return u.name == configurationProperties && u.method.Valid() }) {
			types = append(types, madeBy(u.method)...)
		}
	}
	for _, token := range p.subtypes(typeTokens...) {
		types = append(types, typeArgumentsOf(token)...)
	}
	tracer := p.Tracer()
	for _, name := range readingMethods {
		for m, site := range p.Callsites(name) {
			if !mayReflect(m.Type.Home(), site.Ref) {
				continue
			}
			for i, param := range symbol.Params(site.Ref.Descriptor()) {
				if param != object && param != "java.lang.Class" && param != "java.lang.reflect.Type" {
					continue
				}
				for _, v := range tracer.At(m, site).Argument(i) {
					types = append(types, p.ownTypes(strings.TrimRight(v.Text, "[]"))...)
				}
			}
		}
	}
	return types
}

func (p *project) xmlBeanClasses() (types []graph.Type) {
	for doc := range p.documents("beans") {
		for _, e := range doc.all() {
			types = append(types, p.ownTypes(e.attribute("class"))...)
		}
	}
	return types
}

// withHeld adds to some types their subtypes, and those that their fields hold.
func withHeld(types []graph.Type) []graph.Type {
	var all typeSet
	for ; len(types) > 0; types = types[1:] {
		if t := types[0]; own(t) && all.add(t) {
			types = append(slices.AppendSeq(types, t.Subtypes()), heldBy(t)...)
		}
	}
	return all.list
}

// withParents returns some types and their supertypes in the project.
func withParents(types []graph.Type) (all typeSet) {
	for _, t := range types {
		for _, super := range onlyOwn(t.Ancestors()) {
			all.add(super)
		}
	}
	return all
}
