package graph

import (
	"strings"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// A Symbol is a class or a member as bytecode names it. It need not exist.
type Symbol struct{ Class, Member, Descriptor string }

// Symbol returns m under the name of the type that declares it.
func (m Method) Symbol() Symbol { return Symbol{m.Type.Name(), m.Name(), m.Descriptor()} }

// IsMethod reports whether s is a method or a constructor.
func (s Symbol) IsMethod() bool { return strings.HasPrefix(s.Descriptor, "(") }

// ID returns the name that answers use.
func (s Symbol) ID() string {
	switch {
	case s.Member == "":
		return s.Class
	case s.IsMethod():
		return symbol.MethodID(s.Class, s.Member, s.Descriptor)
	}
	return symbol.FieldID(s.Class, s.Member)
}

// A Use is one place where a class names another. Unlike an [Edge], it says
// nothing of what runs.
type Use struct {
	From, To Symbol
	Method   Method // not valid for a use by the class itself or by a field
	Line     int
}

// Field returns the name of the field whose declaration has the use, if any.
func (u Use) Field() string {
	if u.From.IsMethod() {
		return ""
	}
	return u.From.Member
}

// Uses returns what t's declarations and code name in other classes. A lambda's
// uses are those of the method it is written in.
func (w *Walker) Uses(t Type) (all []Use) {
	if t.Is(segment.Synthetic) {
		return nil
	}
	class := t.Class()
	declares := func(from Symbol, m Method, annotations []segment.Annotation, classes ...string) {
		for _, a := range annotations {
			classes = appendEnums(a.AppendTypes(classes), t.Home(), a)
		}
		for _, other := range classes {
			if other != "" && other != t.Name() {
				all = append(all, Use{From: from, To: Symbol{Class: other}, Method: m})
			}
		}
	}
	supers := append(symbol.ClassesIn(class.Signature()), class.Super())
	for i := range class.NumInterfaces() {
		supers = append(supers, class.Interface(i))
	}
	declares(Symbol{Class: t.Name()}, Method{}, class.Annotations(), supers...)
	for i := range class.NumFields() {
		if f := class.Field(i); !f.Flags().Has(segment.Synthetic) {
			declares(Symbol{t.Name(), f.Name(), f.Descriptor()}, Method{}, f.Annotations(), symbol.ClassesIn(f.Descriptor()+f.Signature())...)
		}
	}
	for m := range t.Methods() {
		code := m.Code()
		hosts := []Node{m.Node()}
		switch {
		case m.Is(segment.Bridge) || m.Generated() && m.Descriptor() == "()[I":
			continue
		case m.Generated():
			hosts = w.NodesFor(m)
		default:
			annotations := code.Annotations()
			for _, more := range code.ParameterAnnotations() {
				annotations = append(annotations[:len(annotations):len(annotations)], more...)
			}
			named := append(symbol.ClassesIn(code.Descriptor()), symbol.ClassesIn(code.Signature())...)
			declares(m.Symbol(), m, annotations, append(named, code.Exceptions()...)...)
		}
		for site := range code.Sites() {
			to, ok := t.UsedAt(site)
			if !ok || to.Class == t.Name() {
				continue
			}
			for _, host := range hosts {
				if host.Method.Type == t {
					all = append(all, Use{host.Method.Symbol(), to, host.Method, site.Line})
				}
			}
		}
	}
	return all
}

// appendEnums appends the enums whose constants are among an annotation's values.
// The index keeps only a constant's name, so the type is that of the element.
func appendEnums(classes []string, cp *Classpath, a segment.Annotation) []string {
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

// UsedAt returns what a site in t's code uses, unless only a compiler's own
// devices name it. A call of a constructor stands for its "new".
func (t Type) UsedAt(site segment.Site) (Symbol, bool) {
	n := Symbol{site.Ref.Owner(), site.Ref.Name(), site.Ref.Descriptor()}
	if site.Op == segment.OpNew || site.Op == segment.OpName || site.Op == segment.OpDynamic || strings.HasPrefix(n.Class, "[") {
		return n, false
	}
	if owner, ok := t.Home().Type(n.Class); ok && owner.Origin() == Project {
		m, declared := owner.Declared(n.Member, n.Descriptor)
		return n, !owner.Is(segment.Synthetic) && (!declared || !m.Generated() || m.Is(segment.Bridge))
	}
	return n, true
}
