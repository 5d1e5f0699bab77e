package segment

import (
	"fmt"
	"strconv"
	"unicode/utf8"

	"jatlas/pkg/classfile"
)

// A detailKind is something that only some declarations have.
type detailKind uint32

const (
	signatureDetail detailKind = iota
	constantDetail
	exceptionsDetail
	annotationsDetail
	parametersDetail
	defaultDetail
)

const kindBits, kindMask = 3, 1<<3 - 1

// detailKey orders a class's details. Declaration 0 is the class; its fields and
// then its methods follow.
func detailKey(declaration int, kind detailKind) uint32 {
	return uint32(declaration)<<kindBits | uint32(kind)
}

// addDetails records the details of a class, or of its member m, and returns the
// flags that its attributes add.
func (b *Builder) addDetails(declaration int, d *classfile.Declaration, m *classfile.Member) (flags Flags) {
	end := func(kind detailKind) {
		b.add(detailKeys, detailKey(declaration, kind))
		b.endRun(detailBytes)
	}
	if d.Synthetic {
		flags |= Synthetic
	}
	if d.Deprecated {
		flags |= Deprecated
	}
	if d.Signature != 0 {
		b.put(detailBytes, b.detailText(d.Signature))
		end(signatureDetail)
	}
	if m != nil && m.ConstantValue != 0 {
		b.put(detailBytes, b.detailConstant(m.ConstantValue, b.utf8(m.Descriptor)))
		end(constantDetail)
	}
	if m != nil && m.Exceptions.Len() > 0 {
		for i := range m.Exceptions.Len() {
			b.put(detailBytes, b.detailClass(m.Exceptions.At(i)))
		}
		end(exceptionsDetail)
	}
	if m != nil && (!b.withCode || !m.HasAnnotations()) {
		return flags
	}
	if list := b.file.Annotations(d); len(list) > 0 {
		for _, a := range list {
			if b.utf8(a.Type) == "Ljava/lang/Deprecated;" {
				flags |= Deprecated
			}
		}
		b.putAnnotations(list)
		end(annotationsDetail)
	}
	if m == nil {
		return flags
	}
	if lists := b.file.ParameterAnnotations(m); len(lists) > 0 {
		for _, list := range lists {
			b.putAnnotations(list)
		}
		end(parametersDetail)
	}
	if e, ok := b.file.Default(m); ok {
		b.putElement(e)
		end(defaultDetail)
	}
	return flags
}

func (b *Builder) putAnnotations(list []classfile.Annotation) {
	b.put(detailBytes, uint32(len(list)))
	for _, a := range list {
		b.putAnnotation(a.Type, a.Elements)
	}
}

func (b *Builder) putAnnotation(descriptor classfile.Index, elements []classfile.Element) {
	name := b.details.intern(b.dot(elementClass(b.utf8(descriptor))))
	switch string(b.details.at(name)) {
	case "kotlin.Metadata", "scala.reflect.ScalaSignature", "scala.reflect.ScalaLongSignature":
		elements = nil // a compiler's own encoding of the whole class
	}
	b.tag(TagAnnotation, asString(b.details.at(name)))
	b.put(detailBytes, name, uint32(len(elements)))
	for _, e := range elements {
		b.put(detailBytes, b.detailText(e.Name))
		b.putElement(e)
	}
}

func (b *Builder) putElement(e classfile.Element) {
	switch e.Kind {
	case 's':
		b.put(detailBytes, uint32(ElementString), b.detailText(e.Value))
	case 'e':
		b.put(detailBytes, uint32(ElementEnum), b.detailText(e.Value))
	case 'c':
		b.put(detailBytes, uint32(ElementClass), b.details.intern([]byte(sourceName(b.utf8(e.Type)))))
	case '@':
		b.put(detailBytes, uint32(ElementAnnotation))
		b.putAnnotation(e.Type, e.Elements)
	case '[':
		b.put(detailBytes, uint32(ElementArray), uint32(len(e.Elements)))
		for _, item := range e.Elements {
			b.putElement(item)
		}
	default:
		b.put(detailBytes, uint32(ElementPrimitive), b.detailConstant(e.Value, string(e.Kind)))
	}
}

// detailConstant interns a string, or a number as text in the given field type.
func (b *Builder) detailConstant(i classfile.Index, descriptor string) uint32 {
	if b.file.Tag(i) == classfile.TagString {
		return b.details.intern(b.read((*classfile.Class).Text, i))
	}
	value := b.file.Number(i)
	switch n, isInt := value.(int32); {
	case !isInt:
		b.scratch = fmt.Append(b.scratch[:0], value)
	case descriptor == "Z":
		b.scratch = strconv.AppendBool(b.scratch[:0], n != 0)
	case descriptor == "C":
		b.scratch = utf8.AppendRune(b.scratch[:0], n)
	default:
		b.scratch = strconv.AppendInt(b.scratch[:0], int64(n), 10)
	}
	return b.details.intern(b.scratch)
}

func (b *Builder) detailText(i classfile.Index) uint32 {
	c := b.constant(i, classfile.TagUTF8)
	if c.detail == 0 {
		c.detail = b.details.intern(b.read((*classfile.Class).UTF8, i))
	}
	return c.detail
}

func (b *Builder) detailClass(i classfile.Index) uint32 {
	c := b.constant(i, classfile.TagClass)
	if c.detail == 0 {
		c.detail = b.details.intern(b.dottedClass(i))
	}
	return c.detail
}
