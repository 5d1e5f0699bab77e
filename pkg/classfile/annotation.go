package classfile

// An Annotation is one use of an annotation type.
type Annotation struct {
	Type     Index // a Utf8 constant: the type's descriptor
	Visible  bool  // to reflection
	Elements []Element
}

// An Element is the value of an annotation's element, or an item of an array.
// Kind says which of the other fields are set (JVMS 4.7.16.1):
//
//	one of BCDFIJSZ   Value is a numeric constant
//	s                 Value is a Utf8 constant
//	e                 Type is the enum's descriptor and Value the constant's name
//	c                 Type is the class's descriptor
//	@                 Type is the annotation's descriptor, and Elements its elements
//	[                 Elements are the items
type Element struct {
	Name        Index // a Utf8 constant; 0 for an item or a default
	Kind        byte
	Type, Value Index
	Elements    []Element
}

// maxAnnotationDepth bounds the nesting of annotations and arrays in each other,
// and so the stack of whoever walks them.
const maxAnnotationDepth = 64

// Annotations returns those of c's own declaration or of a member's, the visible
// ones first. Nesting more than 64 deep is a fault.
func (c *Class) Annotations(d *Declaration) []Annotation {
	var list []Annotation
	for i, attribute := range d.annotations {
		if attribute.present() {
			r := c.open(attribute)
			list = r.appendAnnotations(list, i == 0)
		}
	}
	return list
}

// ParameterAnnotations returns the annotations of each parameter of a method, or
// nil if it has none. Compilers leave out parameters that the source does not
// declare, so the list can be shorter than the descriptor's.
func (c *Class) ParameterAnnotations(m *Member) [][]Annotation {
	var lists [][]Annotation
	for i, attribute := range m.parameterAnnotations {
		if !attribute.present() {
			continue
		}
		r := c.open(attribute)
		for p, n := 0, r.u1(); p < n && r.ok(); p++ {
			if p == len(lists) {
				lists = append(lists, nil)
			}
			lists[p] = r.appendAnnotations(lists[p], i == 0)
		}
	}
	return lists
}

// HasAnnotations reports whether the member or a parameter may have any, or it has a default value.
func (m *Member) HasAnnotations() bool {
	return m.annotations[0].end|m.annotations[1].end|m.parameterAnnotations[0].end|m.parameterAnnotations[1].end|m.annotationDefault.end != 0
}

// Default returns the default value of a method of an annotation type.
func (c *Class) Default(m *Member) (Element, bool) {
	if !m.annotationDefault.present() {
		return Element{}, false
	}
	r := c.open(m.annotationDefault)
	e := r.element(0, 1)
	return e, r.ok()
}

func (r *cursor) appendAnnotations(list []Annotation, visible bool) []Annotation {
	for n := r.u2(); n > 0 && r.ok(); n-- {
		list = append(list, Annotation{r.index(), visible, r.elements(true, 1)})
	}
	return list
}

func (r *cursor) elements(named bool, depth int) []Element {
	if depth > maxAnnotationDepth {
		r.class.fail(r.pos, "annotations are nested more than %d deep", maxAnnotationDepth)
	}
	var list []Element
	for n := r.u2(); n > 0 && r.ok(); n-- {
		var name Index
		if named {
			name = r.index()
		}
		list = append(list, r.element(name, depth))
	}
	return list
}

func (r *cursor) element(name Index, depth int) Element {
	e := Element{Name: name, Kind: byte(r.u1())}
	switch e.Kind {
	case 'B', 'C', 'D', 'F', 'I', 'J', 'S', 'Z', 's':
		e.Value = r.index()
	case 'e':
		e.Type, e.Value = r.index(), r.index()
	case 'c':
		e.Type = r.index()
	case '@':
		e.Type, e.Elements = r.index(), r.elements(true, depth+1)
	case '[':
		e.Elements = r.elements(false, depth+1)
	default:
		r.class.fail(r.pos-1, "an annotation has a value of the unknown kind 0x%02x", e.Kind)
	}
	return e
}
