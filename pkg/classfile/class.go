// Package classfile reads Java class files (JVMS chapter 4) in place.
//
// [Class.Parse] checks the file's outline and notes where things are. Constants,
// code and annotations are read when they are asked for, and text points into the
// input. A Class that is reused for many files allocates next to nothing.
//
// No input makes the package panic, and memory grows only with the bytes really
// present. An accessor that meets a fault returns zero values and records it, so
// read what you need and then check [Class.Err] once.
//
// Names and descriptors are as the file spells them ("java/util/Map$Entry").
// Any version from 45 up is read and unknown attributes are skipped, so a file of
// a later Java fails only if it has a new kind of constant or instruction.
//
// The package is not a verifier. It does not read stack maps, type annotations or
// local variables other than parameters, nor a module's other directives
// than "exports" and "provides".
package classfile

import (
	"encoding/binary"
	"iter"
	"math"
	"slices"
)

// A Class is one class file. The zero Class is ready for [Class.Parse]. Accessors
// record faults in it, so it is not safe for concurrent use.
type Class struct {
	Declaration
	Major, Minor int
	This, Super  Index // Class constants; Super is 0 for java.lang.Object and modules
	Interfaces   Indexes
	Fields       []Member
	Methods      []Member

	SourceFile Index // a Utf8 constant, or 0
	// EnclosingClass (a Class constant) is set for a local or anonymous class, and
	// EnclosingMethod (a NameAndType) too unless it stands in an initializer.
	EnclosingClass, EnclosingMethod Index
	NestHost                        Index // a Class constant, or 0
	NestMembers                     Indexes
	PermittedSubclasses             Indexes
	IsRecord                        bool
	Components                      []Member // of a record; they have no flags
	Bootstraps                      []Bootstrap
	// MissingTypes are the Class constants that the Eclipse compiler could not find
	// when it wrote this file in spite of errors.
	MissingTypes Indexes

	data                 []byte
	pool                 []entry
	modified             bool // some text may not be standard UTF-8
	innerClasses, module span
	err                  *Error
}

// A Declaration holds what classes and their members have in common.
type Declaration struct {
	Flags      uint16 // access_flags
	Signature  Index  // the generic signature, a Utf8 constant, or 0
	Synthetic  bool   // it has the Synthetic attribute, which old compilers wrote in place of the flag
	Deprecated bool   // it has the Deprecated attribute

	annotations [2]span // visible, invisible
}

// A Member is a field, a method or a record component.
type Member struct {
	Declaration
	Name, Descriptor Index   // Utf8 constants
	ConstantValue    Index   // of a field, or 0
	Exceptions       Indexes // the Class constants of a method's throws clause

	code, annotationDefault span
	parameterAnnotations    [2]span // visible, invisible
}

// A Bootstrap is an entry of the BootstrapMethods attribute.
type Bootstrap struct {
	Method    Index // a MethodHandle constant
	Arguments Indexes
}

// An InnerClass is an entry of the InnerClasses attribute.
type InnerClass struct {
	Inner Index // a Class constant
	Outer Index // a Class constant; 0 for a local or anonymous class
	Name  Index // a Utf8 constant; 0 for an anonymous class
	Flags uint16
}

const (
	magic        = "\xca\xfe\xba\xbe"
	firstVersion = 45
)

// Parse makes c describe data, which must not change while c is in use. It reuses
// c's memory, so whatever was read from c before is no longer valid.
func (c *Class) Parse(data []byte) error {
	*c = Class{
		data: data, pool: c.pool[:0], Fields: c.Fields[:0], Methods: c.Methods[:0],
		Components: c.Components[:0], Bootstraps: c.Bootstraps[:0],
	}
	if len(data) > math.MaxInt32 {
		c.fail(0, "the file is larger than 2 GB")
		return c.err
	}
	r := c.open(span{0, len(data)})
	if string(c.bytes(r.take(len(magic)))) != magic {
		c.fail(0, "it does not start with 0xCAFEBABE")
	}
	if c.Minor, c.Major = r.u2(), r.u2(); c.Major < firstVersion {
		c.fail(6, "version %d is older than Java", c.Major)
	}
	c.readPool(&r)
	c.Flags = uint16(r.u2())
	if c.This = r.index(); c.Tag(c.This) != TagClass {
		c.fail(r.pos-2, "this_class #%d is not a Class constant", c.This)
	}
	c.Super = r.index()
	c.Interfaces = r.indexes()
	c.Fields = readMembers(&r, c.Fields, true)
	c.Methods = readMembers(&r, c.Methods, true)
	for n := r.u2(); n > 0 && r.ok(); n-- {
		c.readAttribute(r.attribute())
	}
	return c.Err()
}

func readMembers(r *cursor, members []Member, hasFlags bool) []Member {
	const leastSize = 6
	count := r.u2()
	members = slices.Grow(members, min(count, (r.end-r.pos)/leastSize))
	for n := count; n > 0 && r.ok(); n-- {
		members = append(members, Member{})
		m := &members[len(members)-1]
		if hasFlags {
			m.Flags = uint16(r.u2())
		}
		header := r.class.bytes(r.take(leastSize))
		if len(header) < leastSize {
			break
		}
		m.Name, m.Descriptor = Index(binary.BigEndian.Uint16(header)), Index(binary.BigEndian.Uint16(header[2:]))
		for n := binary.BigEndian.Uint16(header[4:]); n > 0 && r.ok(); n-- {
			m.readAttribute(r.attribute())
		}
	}
	return members
}

func (m *Member) readAttribute(name []byte, body cursor) {
	switch string(name) {
	case "Code":
		m.code = body.span
	case "ConstantValue":
		m.ConstantValue = body.index()
	case "Exceptions":
		m.Exceptions = body.indexes()
	case "AnnotationDefault":
		m.annotationDefault = body.span
	case "RuntimeVisibleParameterAnnotations":
		m.parameterAnnotations[0] = body.span
	case "RuntimeInvisibleParameterAnnotations":
		m.parameterAnnotations[1] = body.span
	default:
		m.Declaration.readAttribute(name, body)
	}
}

func (c *Class) readAttribute(name []byte, body cursor) {
	switch string(name) {
	case "SourceFile":
		c.SourceFile = body.index()
	case "InnerClasses":
		c.innerClasses = body.table(innerClassSize)
	case "EnclosingMethod":
		c.EnclosingClass, c.EnclosingMethod = body.index(), body.index()
	case "NestHost":
		c.NestHost = body.index()
	case "NestMembers":
		c.NestMembers = body.indexes()
	case "PermittedSubclasses":
		c.PermittedSubclasses = body.indexes()
	case "MissingTypes":
		c.MissingTypes = body.indexes()
	case "Record":
		c.IsRecord = true
		c.Components = readMembers(&body, c.Components[:0], false)
	case "Module":
		c.module = body.span
	case "BootstrapMethods":
		c.Bootstraps = c.Bootstraps[:0]
		for n := body.u2(); n > 0 && body.ok(); n-- {
			c.Bootstraps = append(c.Bootstraps, Bootstrap{body.index(), body.indexes()})
		}
	default:
		c.Declaration.readAttribute(name, body)
	}
}

func (d *Declaration) readAttribute(name []byte, body cursor) {
	switch string(name) {
	case "Signature":
		d.Signature = body.index()
	case "Synthetic":
		d.Synthetic = true
	case "Deprecated":
		d.Deprecated = true
	case "RuntimeVisibleAnnotations":
		d.annotations[0] = body.span
	case "RuntimeInvisibleAnnotations":
		d.annotations[1] = body.span
	}
}

const innerClassSize = 8

// InnerClasses yields the nested classes that the file mentions, which include
// the class itself if it is nested.
func (c *Class) InnerClasses() iter.Seq[InnerClass] {
	return func(yield func(InnerClass) bool) {
		for p := c.innerClasses.pos; p < c.innerClasses.end; p += innerClassSize {
			if !yield(InnerClass{Index(c.u2(p)), Index(c.u2(p + 2)), Index(c.u2(p + 4)), uint16(c.u2(p + 6))}) {
				return
			}
		}
	}
}
