package segment

import (
	"maps"
	"slices"
	"strings"
)

// An Annotation is one use of an annotation type. Elements left to their default
// are absent.
type Annotation struct {
	Type     string
	Elements map[string]Element
}

// An ElementKind says which field of an Element is set.
type ElementKind uint8

// The kinds of Element. The zero Element is of none.
const (
	ElementString ElementKind = iota + 1
	ElementPrimitive
	ElementEnum
	ElementClass
	ElementAnnotation
	ElementArray
)

// An Element is a value in an annotation.
type Element struct {
	// Text is a string, a character, a number, "true" or "false", an enum constant's
	// name, or a class as in "java.util.Map$Entry[]".
	Text       string
	Kind       ElementKind
	Annotation *Annotation
	Array      []Element
}

// Strings returns Text, or that of each item of an array, or nil for the zero Element.
func (e Element) Strings() (texts []string) {
	if e.Kind != 0 && e.Kind != ElementArray {
		return []string{e.Text}
	}
	for _, item := range e.Array {
		texts = append(texts, item.Text)
	}
	return texts
}

// A detail reads one detail of a declaration. An absent one is empty.
type detail struct {
	varints
	v *partReader
}

func (c Class) detail(declaration int, kind detailKind) *detail {
	return new(c.findDetail(declaration, kind)) // This much is inlined, and so stays off the heap.
}

func (c Class) findDetail(declaration int, kind detailKind) detail {
	v := c.s.part(detailsPart)
	return detail{v.findDetail(c.row, detailKey(declaration, kind)), v}
}

func (v *partReader) findDetail(class, key uint32) []byte {
	lo, hi := v.run(detailKeys, class)
	if row := v.search(detailKeys, lo, hi, key); row < hi && v.at(detailKeys, row) == key {
		return v.bytes(detailBytes, row)
	}
	return nil
}

// IsAnnotated reports whether EveryAnnotation has any.
func (c Class) IsAnnotated() bool {
	for range c.annotationDetails {
		return true
	}
	return false
}

// EveryAnnotation returns those of the class, then of its fields, then of its methods and their parameters.
func (c Class) EveryAnnotation() (all []Annotation) {
	for d := range c.annotationDetails {
		for d.more() {
			all = append(all, d.annotations()...)
		}
	}
	return all
}

func (c Class) annotationDetails(yield func(detail) bool) {
	v := c.s.part(detailsPart)
	for row, hi := v.run(detailKeys, c.row); row < hi; row++ {
		if kind := detailKind(v.at(detailKeys, row) & kindMask); (kind == annotationsDetail || kind == parametersDetail) && !yield(detail{v.bytes(detailBytes, row), v}) {
			return
		}
	}
}

func (d *detail) text() string { return d.v.text(detailText, d.next()) }

func (d *detail) annotations() (list []Annotation) {
	for n := d.next(); n > 0 && d.more(); n-- {
		list = append(list, d.annotation(0))
	}
	return list
}

func (d *detail) annotation(depth int) Annotation {
	a := Annotation{Type: d.text()}
	for n := d.next(); n > 0 && d.more(); n-- {
		if a.Elements == nil {
			a.Elements = map[string]Element{}
		}
		name := d.text()
		a.Elements[name] = d.element(depth)
	}
	return a
}

// maxDepth is deeper than anything that a Builder writes.
const maxDepth = 100

func (d *detail) element(depth int) Element {
	if depth > maxDepth {
		d.varints = nil
	}
	e := Element{Kind: ElementKind(d.next())}
	switch e.Kind {
	case ElementAnnotation:
		e.Annotation = new(d.annotation(depth + 1))
	case ElementArray:
		for n := d.next(); n > 0 && d.more(); n-- {
			e.Array = append(e.Array, d.element(depth+1))
		}
	default:
		e.Text = d.text()
	}
	return e
}

// AppendTypes appends the annotation's type, and the classes and annotations
// among its values at any depth, in order of element.
func (a Annotation) AppendTypes(names []string) []string {
	names = append(names, a.Type)
	for _, element := range slices.Sorted(maps.Keys(a.Elements)) {
		value := a.Elements[element]
		for _, item := range append([]Element{value}, value.Array...) {
			if item.Kind == ElementClass {
				names = append(names, strings.TrimRight(item.Text, "[]"))
			} else if item.Annotation != nil {
				names = item.Annotation.AppendTypes(names)
			}
		}
	}
	return names
}
