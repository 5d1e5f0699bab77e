package testrun

import (
	"slices"
	"strconv"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/program"
)

// typesOf is the hierarchy of a graph. It names what a record holds by keys that last from one build to the next.
type typesOf struct {
	graph *graph.Snapshot
	known map[string][]string
	alike map[string]bool
}

func newTypesOf(state *program.Program) *typesOf {
	return &typesOf{state.Graph, map[string][]string{}, map[string]bool{}}
}

func (h *typesOf) ancestors(class string) []string {
	if h.known[class] == nil {
		h.known[class] = []string{class}
		for _, t := range h.graph.Named(class) {
			for _, ancestor := range t.Ancestors() {
				if ancestor.Origin() == graph.Project && ancestor != t {
					h.known[class] = append(h.known[class], ancestor.Name())
				}
			}
		}
	}
	return h.known[class]
}

func (h *typesOf) isAmbient(class string) bool {
	return slices.ContainsFunc(h.graph.Named(class), func(t graph.Type) bool { return t.Root().Test || t.Extends("java.lang.Enum") })
}

// keysOf returns what a probe stands for, given the paths of its places.
func (h *typesOf) keysOf(p probe, paths []string) (keys []string) {
	if p.kind == opened || p.kind == kept {
		return []string{keyOfFile(opened, p.member)}
	}
	for _, class := range h.ancestors(p.class) {
		keys = append(keys, keyOfUse(class))
	}
	if name, descriptor, ok := strings.Cut(p.method().member, "("); ok && p.isCode() {
		method := h.keyOf(p.class, name, "("+descriptor)
		keys = append(keys, method)
		for _, path := range paths {
			keys = append(keys, keyOfPlace(method, path))
		}
	}
	return keys
}

// anyPlace is the path that a record has for a method whose places it cannot tell apart.
const anyPlace = "?"

func keyOfPlace(method, path string) string { return method + "\t" + path }

func isKeyOfPlace(key string) bool { return strings.Contains(key, "\t") }

// keyOf names a method alike whichever compiler made it. Compilers number lambdas and
// anonymous classes as they like, so those of one file are not told apart.
func (h *typesOf) keyOf(class, name, descriptor string) string {
	switch {
	case strings.HasPrefix(name, "lambda$"):
		return topOf(class) + "#lambda$"
	case isNumbered(class) && !h.isNumberedAlike(class):
		return topOf(class) + "#$" + name
	}
	return class + "#" + name + descriptor
}

func (h *typesOf) isNumberedAlike(class string) bool {
	if _, known := h.alike[class]; !known {
		h.alike[class] = slices.ContainsFunc(h.graph.Named(class), isNumberedInOrder)
	}
	return h.alike[class]
}

// isNumberedInOrder reports whether t is the body of an enum's constant, and no other
// anonymous class is made among the constants. All compilers then number them in order.
func isNumberedInOrder(t graph.Type) bool {
	enum, ok := t.Home().Type(t.Class().Super())
	if !ok || !t.Is(segment.Enum) || !enum.Is(segment.Enum) || isNumbered(enum.Name()) {
		return false
	}
	for n := 1; ; n++ {
		other, ok := t.Home().Type(enum.Name() + "$" + strconv.Itoa(n))
		if !ok {
			return true
		}
		if method, _ := other.Class().EnclosingMethod(); !other.Is(segment.Enum|segment.Synthetic) && (method == "" || method == symbol.ClassInitializer || strings.HasPrefix(method, "lambda$")) {
			return false
		}
	}
}

// keyOfUse stands for any use of a class, which has it initialized.
func keyOfUse(class string) string {
	if isNumbered(class) {
		return topOf(class) + "#$"
	}
	return class
}

// keyOfFile stands for a kind of probe of any resource with that last name.
func keyOfFile(kind, name string) string { return kind + "/" + name }

func isNumbered(class string) bool {
	return slices.ContainsFunc(strings.Split(class, "$")[1:], func(part string) bool { return part != "" && part[0] >= '0' && part[0] <= '9' })
}
