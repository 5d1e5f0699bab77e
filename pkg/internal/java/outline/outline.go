// Package outline finds the declarations in Java source, and where they are.
//
// It is a lexer and a brace matcher, not a parser: inside code it looks only
// for local and anonymous types. It accepts any text. What it cannot make sense
// of becomes a Problem, and braces that do not balance are repaired by their
// indentation, so the rest of a file that is being edited is still outlined.
//
// An offset counts bytes of the text given to Parse, whose lines end in "\n".
//
// Blind spots: names of types are as written, never resolved. Members that a
// compiler or an annotation processor adds are absent. Compilers differ in how
// they number local and anonymous classes, so those numbers are only likely,
// and a look-up prefers a line to them.
package outline

import (
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"
)

// A File is the outline of one source file. It is immutable and safe for
// concurrent use.
type File struct {
	Text     string
	Package  string
	Module   string // the name that a module-info.java declares
	Imports  []Import
	Types    []*Decl // top-level, in source order
	Problems []Problem

	lexed
	preamble   tokenRange // the package or module declaration
	linesOnce  sync.Once
	lineStarts []int32
	namesOnce  sync.Once
	names      *nameIndex
}

// An Import is one import declaration. The Name of one on demand ends in ".*".
type Import struct {
	Name           string
	Static, Module bool
}

// A Problem is a place where the text is certainly not Java.
type Problem struct {
	Offset  int
	Message string
}

// A Span is the text from offset Start up to offset End.
type Span struct{ Start, End int }

// A Kind is a kind of declaration, as answers spell it.
type Kind string

// The kinds of type, then of member.
const (
	Class      Kind = "class"
	Interface  Kind = "interface"
	Enum       Kind = "enum"
	Record     Kind = "record"
	Annotation Kind = "annotation"

	Method          Kind = "method"
	Constructor     Kind = "constructor"
	Field           Kind = "field"
	EnumConstant    Kind = "enum-constant"
	RecordComponent Kind = "record-component"
	Initializer     Kind = "initializer"
)

// Modifiers is a set of modifiers, as written: implied ones are absent.
type Modifiers uint16

// The modifiers.
const (
	Public Modifiers = 1 << iota
	Protected
	Private
	Abstract
	Static
	Final
	Sealed
	NonSealed
	Default
	Synchronized
	Native
	Transient
	Volatile
	Strictfp
)

// Has reports whether any of the given modifiers is in the set.
func (m Modifiers) Has(any Modifiers) bool { return m&any != 0 }

// A Decl is the declaration of a type or a member. The names of types in it are
// as written, less type arguments and annotations, with "..." as "[]".
type Decl struct {
	Kind Kind
	// Name is empty for an anonymous class. That of a constructor or an instance
	// initializer is <init>, and that of a static initializer is <clinit>.
	Name string
	// Binary is the binary name of a type, or of a member's type.
	Binary string
	// Parent is a member's type, a nested type's outer type, or the member in
	// whose code a local or anonymous type stands.
	Parent   *Decl
	Children []*Decl

	Modifiers   Modifiers
	Annotations []AnnotationUse
	TypeParams  []TypeParam
	Supertypes  []string // after extends and implements, or after new
	Type        string   // of a field or a component, or a method's result
	Params      []Param  // a compact constructor has its record's

	Span     Span // from the first annotation or modifier to the end
	Doc      Span // of the Javadoc comment; empty without one
	NameSpan Span // for a declaration with no name, of the token that stands for it
	Body     Span // the braces, a field's initializer, or an enum constant's arguments and body

	// modifiers holds the annotations too. signature is what follows them and
	// precedes the body; the fields of one declaration share that, and differ in
	// their declarator.
	modifiers, signature, declarator, body tokenRange
}

// An AnnotationUse is an annotation on a declaration.
type AnnotationUse struct {
	Name   string
	Span   Span
	tokens tokenRange
}

// A TypeParam is a type variable with its first bound, which may be empty.
type TypeParam struct{ Name, Bound string }

// A Param is a formal parameter.
type Param struct{ Type, Name string }

// IsType reports whether d declares a type.
func (d *Decl) IsType() bool {
	return d.Kind == Class || d.Kind == Interface || d.Kind == Enum || d.Kind == Record || d.Kind == Annotation
}

// IsLocal reports whether d is, or lies within, a local or anonymous type.
func (d *Decl) IsLocal() bool {
	for ; d.Parent != nil; d = d.Parent {
		if !d.Parent.IsType() {
			return true
		}
	}
	return false
}

// IsStatic reports whether a member or a nested type is static, in so many
// words or by implication.
func (d *Decl) IsStatic() bool {
	inInterface := d.Parent != nil && (d.Parent.Kind == Interface || d.Parent.Kind == Annotation)
	return d.Modifiers.Has(Static) || d.Kind == EnumConstant ||
		d.IsType() && (d.Kind != Class || inInterface) || d.Kind == Field && inInterface
}

// Initializes reports whether a member has code that runs when its class or its object is initialized.
func (d *Decl) Initializes() bool {
	return d.Kind == Initializer || d.Kind == EnumConstant || d.Kind == Field && d.Body != Span{}
}

// Whole returns the span of d with its Javadoc.
func (d *Decl) Whole() Span {
	if d.Doc == (Span{}) {
		return d.Span
	}
	return Span{d.Doc.Start, d.Span.End}
}

// All yields every declaration, each before its children.
func (f *File) All() iter.Seq[*Decl] {
	return func(yield func(*Decl) bool) { walk(f.Types, yield) }
}

func walk(decls []*Decl, yield func(*Decl) bool) bool {
	for _, d := range decls {
		if !yield(d) || !walk(d.Children, yield) {
			return false
		}
	}
	return true
}

// Slice returns the text of a span.
func (f *File) Slice(s Span) string { return f.Text[s.Start:s.End] }

func (f *File) lines() []int32 {
	f.linesOnce.Do(func() {
		f.lineStarts = make([]int32, 1, strings.Count(f.Text, "\n")+1)
		for at := 0; ; {
			n := strings.IndexByte(f.Text[at:], '\n')
			if n < 0 {
				return
			}
			at += n + 1
			f.lineStarts = append(f.lineStarts, int32(at))
		}
	})
	return f.lineStarts
}

// Line returns the line, from 1, that holds an offset.
func (f *File) Line(offset int) int {
	line, _ := slices.BinarySearch(f.lines(), int32(offset)+1)
	return line
}

// Lines returns the first and last line of a span.
func (f *File) Lines(s Span) (first, last int) {
	return f.Line(s.Start), f.Line(max(s.Start, s.End-1))
}

// LineSpan returns a line without its end. One that does not exist is empty.
func (f *File) LineSpan(line int) Span {
	starts := f.lines()
	switch {
	case line < 1 || line > len(starts):
		return Span{len(f.Text), len(f.Text)}
	case line == len(starts):
		return Span{int(starts[line-1]), len(f.Text)}
	}
	return Span{int(starts[line-1]), int(starts[line]) - 1}
}

// Position returns the line and column of an offset, both from 1. A column
// counts UTF-16 units, as LSP does.
func (f *File) Position(offset int) (line, column int) {
	line, column = f.Line(offset), 1
	for _, r := range f.Text[f.LineSpan(line).Start:offset] {
		column += utf16.RuneLen(r)
	}
	return line, column
}

// Offset is the inverse of Position. It stops at the end of the line.
func (f *File) Offset(line, column int) int {
	span := f.LineSpan(line)
	for i, r := range f.Slice(span) {
		if column <= 1 {
			return span.Start + i
		}
		column -= utf16.RuneLen(r)
	}
	return span.End
}
