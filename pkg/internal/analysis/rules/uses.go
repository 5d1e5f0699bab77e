package rules

import (
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// A use is one place where a class names another.
type use struct {
	from, to name
	method   graph.Method // not valid for a use by the class itself or by a field
	line     int
}

// field returns the name of the field whose declaration has the use, if any.
func (u use) field() string {
	if u.from.isMethod() {
		return ""
	}
	return u.from.member
}

// uses returns what t's declarations and code name in other classes. A lambda's
// uses are those of the method it is written in.
func (c *checker) uses(t graph.Type) (all []use) {
	if t.Is(segment.Synthetic) {
		return nil
	}
	class := t.Class()
	declares := func(from name, m graph.Method, annotations []segment.Annotation, classes ...string) {
		for _, a := range annotations {
			classes = appendEnums(a.AppendTypes(classes), t.Home(), a)
		}
		for _, other := range classes {
			if other != "" && other != t.Name() {
				all = append(all, use{from: from, to: name{class: other}, method: m})
			}
		}
	}
	supers := append(symbol.ClassesIn(class.Signature()), class.Super())
	for i := range class.NumInterfaces() {
		supers = append(supers, class.Interface(i))
	}
	declares(name{class: t.Name()}, graph.Method{}, class.Annotations(), supers...)
	for i := range class.NumFields() {
		if f := class.Field(i); !f.Flags().Has(segment.Synthetic) {
			declares(name{t.Name(), f.Name(), f.Descriptor()}, graph.Method{}, f.Annotations(), symbol.ClassesIn(f.Descriptor()+f.Signature())...)
		}
	}
	for m := range t.Methods() {
		code := m.Code()
		hosts := []graph.Node{m.Node()}
		switch {
		case m.Is(segment.Bridge) || m.Generated() && m.Descriptor() == "()[I":
			continue
		case m.Generated():
			hosts = c.view.NodesFor(m)
		default:
			annotations := code.Annotations()
			for _, more := range code.ParameterAnnotations() {
				annotations = append(annotations[:len(annotations):len(annotations)], more...)
			}
			named := append(symbol.ClassesIn(code.Descriptor()), symbol.ClassesIn(code.Signature())...)
			declares(nameOf(m), m, annotations, append(named, code.Exceptions()...)...)
		}
		for site := range code.Sites() {
			to, ok := named(t, site)
			if !ok || to.class == t.Name() {
				continue
			}
			for _, host := range hosts {
				if host.Method.Type == t {
					all = append(all, use{nameOf(host.Method), to, host.Method, site.Line})
				}
			}
		}
	}
	return all
}

// appendEnums appends the enums whose constants are among an annotation's values.
// The index keeps only a constant's name, so the type is that of the element.
func appendEnums(classes []string, cp *graph.Classpath, a segment.Annotation) []string {
	declaration, ok := cp.Type(a.Type)
	if !ok || len(a.Elements) == 0 {
		return classes
	}
	for element := range declaration.Methods() {
		value := a.Elements[element.Name()]
		for _, item := range append([]segment.Element{value}, value.Array...) {
			if item.Kind == segment.ElementEnum {
				classes = append(classes, symbol.ClassesIn(element.Descriptor())...)
			} else if item.Annotation != nil {
				classes = appendEnums(classes, cp, *item.Annotation)
			}
		}
	}
	return classes
}

// named returns what a site in t's code uses, unless only a compiler's own
// devices name it. A call of a constructor stands for its "new".
func named(t graph.Type, site segment.Site) (name, bool) {
	n := name{site.Ref.Owner(), site.Ref.Name(), site.Ref.Descriptor()}
	if site.Op == segment.OpNew || site.Op == segment.OpName || site.Op == segment.OpDynamic || strings.HasPrefix(n.class, "[") {
		return n, false
	}
	if owner, ok := t.Home().Type(n.class); ok && owner.Origin() == graph.Project {
		m, declared := owner.Declared(n.member, n.descriptor)
		return n, !owner.Is(segment.Synthetic) && (!declared || !m.Generated() || m.Is(segment.Bridge))
	}
	return n, true
}
