package segment

import "iter"

// A Class is a class or interface of a segment. It is a small comparable handle,
// as Method, Field and Ref are. Its name, flags and supertypes are in the part
// that is always in memory.
type Class struct {
	s   *Segment
	row uint32
}

// Index returns the class's place in its segment.
func (c Class) Index() int { return int(c.row) }

// Name returns the dotted binary name.
func (c Class) Name() string {
	v := c.s.part(typesPart)
	return v.text(typeText, v.at(className, c.row))
}

// Hash returns the low half of the name's [Hash], without computing it.
func (c Class) Hash() uint32 {
	v := c.s.part(typesPart)
	return v.at(typeHash, v.at(className, c.row))
}

// Flags returns the class's flags.
func (c Class) Flags() Flags { return Flags(c.s.part(typesPart).at(classFlags, c.row)) }

// LinkFlags returns the flags that a JVM goes by. Those of a nested class are never
// private or protected, and some compilers let them differ from Flags in other ways.
func (c Class) LinkFlags() Flags { return Flags(c.s.part(typesPart).at(classLinkFlags, c.row)) }

// Super returns the superclass, or "" for java.lang.Object.
func (c Class) Super() string { return c.supertype(0) }

// NumInterfaces returns the number of direct superinterfaces.
func (c Class) NumInterfaces() int {
	lo, hi := c.s.part(typesPart).run(supertypes, c.row)
	return max(0, int(hi-lo)-1)
}

// Interface returns the i-th direct superinterface.
func (c Class) Interface(i int) string { return c.supertype(1 + i) }

func (c Class) supertype(i int) string {
	v := c.s.part(typesPart)
	lo, _ := v.run(supertypes, c.row)
	return v.text(typeText, v.at(supertypes, lo+uint32(i)))
}

// SourceFile returns the name of the source file, without its folder, or "".
func (c Class) SourceFile() string { return c.s.memberString(classSource, c.row) }

// Outer returns the class that declares a member class or encloses a local or
// anonymous one, or "".
func (c Class) Outer() string { return c.s.memberString(classOuter, c.row) }

// EnclosingMethod returns the method of Outer that a local or anonymous class
// stands in. Both are "" in an initializer.
func (c Class) EnclosingMethod() (name, descriptor string) {
	return c.s.memberString(classEnclosingName, c.row), c.s.memberString(classEnclosingDescriptor, c.row)
}

// NestHost returns the host of the class's nest, or "" if it is its own.
func (c Class) NestHost() string { return c.s.memberString(classNestHost, c.row) }

// Signature returns the generic signature, or "".
func (c Class) Signature() string { return c.detail(0, signatureDetail).text() }

// Annotations returns the visible and the invisible annotations.
func (c Class) Annotations() []Annotation { return c.detail(0, annotationsDetail).annotations() }

func (c Class) methods() (lo, hi uint32) {
	return c.s.part(membersPart).runIn(methodName, classMethodsEnd, c.row)
}

func (c Class) fields() (lo, hi uint32) {
	return c.s.part(membersPart).runIn(fieldName, classFieldsEnd, c.row)
}

// NumMethods returns the number of declared methods.
func (c Class) NumMethods() int {
	lo, hi := c.methods()
	return int(hi - lo)
}

// Method returns the i-th method of the class file.
func (c Class) Method(i int) Method {
	lo, _ := c.methods()
	return Method{c.s, c.row, lo + uint32(i)}
}

// MethodsLike yields the segment's methods of a name and a descriptor.
func (s *Segment) MethodsLike(name, descriptor string) iter.Seq[Method] {
	return func(yield func(Method) bool) {
		v, wanted := s.part(membersPart), uint32(0) // the name's string, once it is met
		for row := range v.rows(methodName) {
			if wanted == 0 && v.memberString(methodName, row) == name {
				wanted = v.at(methodName, row)
			}
			if wanted != 0 && v.at(methodName, row) == wanted && v.memberString(methodDescriptor, row) == descriptor && !yield(s.method(v, row)) {
				return
			}
		}
	}
}

// NumFields returns the number of declared fields.
func (c Class) NumFields() int {
	lo, hi := c.fields()
	return int(hi - lo)
}

// Field returns the i-th field of the class file.
func (c Class) Field(i int) Field {
	lo, _ := c.fields()
	return Field{c.s, c.row, lo + uint32(i)}
}

// FindField returns a field that the class itself declares.
func (c Class) FindField(name, descriptor string) (Field, bool) {
	v := c.s.part(membersPart)
	for row, hi := v.runIn(fieldName, classFieldsEnd, c.row); row < hi; row++ {
		if v.memberString(fieldName, row) == name && v.memberString(fieldDescriptor, row) == descriptor {
			return Field{c.s, c.row, row}, true
		}
	}
	return Field{}, false
}

// A Method is a method, constructor or initializer of a Class.
type Method struct {
	s          *Segment
	class, row uint32
}

// method returns the method in a row of the segment.
func (s *Segment) method(v *partReader, row uint32) Method {
	return Method{s, v.search(classMethodsEnd, 0, v.rows(classMethodsEnd), row+1), row}
}

// Class returns the class that declares the method.
func (m Method) Class() Class { return Class{m.s, m.class} }

// Index returns the method's place in its class.
func (m Method) Index() int {
	lo, _ := m.Class().methods()
	return int(m.row - lo)
}

// Name returns the method's name.
func (m Method) Name() string { return m.s.memberString(methodName, m.row) }

// Descriptor returns the method's descriptor.
func (m Method) Descriptor() string { return m.s.memberString(methodDescriptor, m.row) }

// Flags returns the method's flags.
func (m Method) Flags() Flags { return Flags(m.s.part(membersPart).at(methodFlags, m.row)) }

// Lines returns the least and the greatest line of the method's code, or zeros.
func (m Method) Lines() (first, last int) {
	v := m.s.part(membersPart)
	first = int(v.at(methodFirstLine, m.row))
	return first, first + int(v.at(methodMoreLines, m.row))
}

func (m Method) detail(kind detailKind) *detail {
	return new(m.findDetail(kind))
}

func (m Method) findDetail(kind detailKind) detail {
	return m.Class().findDetail(1+m.Class().NumFields()+m.Index(), kind)
}

// Signature returns the generic signature, or "".
func (m Method) Signature() string { return m.detail(signatureDetail).text() }

// Exceptions returns the types of the throws clause.
func (m Method) Exceptions() (names []string) {
	for d := m.detail(exceptionsDetail); d.more(); {
		names = append(names, d.text())
	}
	return names
}

// Annotations returns the visible and the invisible annotations.
func (m Method) Annotations() []Annotation { return m.detail(annotationsDetail).annotations() }

// ParameterAnnotations returns each parameter's annotations, or nil if none has
// any. Parameters that the compiler added may be left out.
func (m Method) ParameterAnnotations() (lists [][]Annotation) {
	for d := m.detail(parametersDetail); d.more(); {
		lists = append(lists, d.annotations())
	}
	return lists
}

// Default returns the default value of an annotation type's method.
func (m Method) Default() (Element, bool) {
	e := m.detail(defaultDetail).element(0)
	return e, e.Kind != 0
}

// A Field is a field of a Class.
type Field struct {
	s          *Segment
	class, row uint32
}

// Class returns the class that declares the field.
func (f Field) Class() Class { return Class{f.s, f.class} }

// Index returns the field's place in its class.
func (f Field) Index() int {
	lo, _ := f.Class().fields()
	return int(f.row - lo)
}

// Name returns the field's name.
func (f Field) Name() string { return f.s.memberString(fieldName, f.row) }

// Descriptor returns the field's descriptor.
func (f Field) Descriptor() string { return f.s.memberString(fieldDescriptor, f.row) }

// Flags returns the field's flags.
func (f Field) Flags() Flags { return Flags(f.s.part(membersPart).at(fieldFlags, f.row)) }

func (f Field) detail(kind detailKind) *detail { return f.Class().detail(1+f.Index(), kind) }

// Signature returns the generic signature, or "".
func (f Field) Signature() string { return f.detail(signatureDetail).text() }

// Annotations returns the visible and the invisible annotations.
func (f Field) Annotations() []Annotation { return f.detail(annotationsDetail).annotations() }

// Constant returns the field's compile-time constant, spelled as [Element.Text] is.
func (f Field) Constant() (string, bool) {
	d := f.detail(constantDetail)
	ok := d.more()
	return d.text(), ok
}
