package outline

import (
	"strings"

	"jatlas/pkg/internal/java/symbol"
)

// Around returns the innermost declaration that holds an offset, or nil.
func (f *File) Around(offset int) *Decl {
	return innermost(f.Types, func(d *Decl) bool { return d.Whole().Start <= offset && offset < d.Span.End })
}

// At returns the declaration that someone who points at a line means, or nil.
// The lines that open and close an anonymous class belong to the member around
// it, and the line of a record's name belongs to the record.
func (f *File) At(line int) *Decl {
	d := innermost(f.Types, func(d *Decl) bool { return f.covers(d, line) })
	if d != nil && (d.Name == "" || d.Kind == RecordComponent && f.Line(d.Parent.NameSpan.Start) == line) {
		return d.Parent
	}
	return d
}

func (f *File) covers(d *Decl, line int) bool {
	first, last := f.Lines(d.Whole())
	return first <= line && line <= last
}

func innermost(decls []*Decl, holds func(*Decl) bool) *Decl {
	for _, d := range decls {
		if holds(d) {
			if inner := innermost(d.Children, holds); inner != nil {
				return inner
			}
			return d
		}
	}
	return nil
}

// A nameIndex lets all of a class's members be looked up in linear time.
type nameIndex struct {
	types   map[string][]*Decl // by withoutNumbers of the binary name
	members map[memberName][]*Decl
}

type memberName struct {
	owner *Decl
	name  string
}

// maxScannedMembers is the most that a type has before they are indexed.
const maxScannedMembers = 64

func (f *File) index() *nameIndex {
	f.namesOnce.Do(func() {
		f.names = &nameIndex{map[string][]*Decl{}, map[memberName][]*Decl{}}
		for d := range f.All() {
			if !d.IsType() {
				continue
			}
			shape := withoutNumbers(d.Binary)
			if f.names.types[shape] = append(f.names.types[shape], d); len(d.Children) <= maxScannedMembers {
				continue
			}
			for _, member := range d.Children {
				key := memberName{d, member.Name}
				f.names.members[key] = append(f.names.members[key], member)
			}
		}
	})
	return f.names
}

// mayBeNamed returns those of a type's children among which are all of one name.
func (f *File) mayBeNamed(owner *Decl, name string) []*Decl {
	if len(owner.Children) <= maxScannedMembers || name == symbol.ClassInitializer {
		return owner.Children
	}
	return f.index().members[memberName{owner, name}]
}

// FindType returns the declaration of a compiled class, or nil. The line is any
// of the class's code, or 0.
func (f *File) FindType(binary string, line int) *Decl {
	var named, around *Decl
	shape := withoutNumbers(binary)
	for _, d := range f.index().types[shape] {
		if d.Binary == binary && named == nil {
			named = d
		}
		if line > 0 && shape != binary && f.makes(d, line) && (around == nil || d == named) {
			around = d
		}
	}
	if around != nil {
		return around
	}
	return named
}

// makes is covers with an anonymous class's "new", where its constructor is.
func (f *File) makes(d *Decl, line int) bool {
	first, last := f.Lines(f.ExcerptSpan(d))
	return first <= line && line <= last
}

// withoutNumbers drops the numbers of local and anonymous classes.
func withoutNumbers(binary string) string {
	numbering := false
	return strings.Map(func(r rune) rune {
		if numbering && '0' <= r && r <= '9' {
			return -1
		}
		numbering = r == '$'
		return r
	}, binary)
}

// FindField returns the field, enum constant or record component of a compiled
// field, or nil.
func (f *File) FindField(binary, name string) *Decl {
	if owner := f.FindType(binary, 0); owner != nil {
		for _, d := range f.mayBeNamed(owner, name) {
			if d.Name == name && (d.Kind == Field || d.Kind == EnumConstant || d.Kind == RecordComponent) {
				return d
			}
		}
	}
	return nil
}

// FindMethod returns the declaration of a compiled method, or nil if the
// compiler made it up. The line is any of the method's code, or 0. A record's
// implicit accessor has its component, and <clinit> has the static initializer
// or field at the line, or else the first one with code.
func (f *File) FindMethod(binary, name, descriptor string, line int) *Decl {
	owner := f.FindType(binary, line)
	if owner == nil {
		return nil
	}
	params := symbol.Params(descriptor)
	var best *Decl
	bestScore := 0
	for _, d := range f.mayBeNamed(owner, name) {
		score := 0
		switch {
		case name == symbol.ClassInitializer:
			if d.Kind == EnumConstant || d.IsStatic() && (d.Kind == Initializer || d.Kind == Field && d.Body != Span{}) {
				score = 1
			}
		case d.Name != name:
		case d.Kind == RecordComponent && len(params) == 0:
			score = 1
		default:
			score = d.fit(params)
		}
		if score > 0 && line > 0 && f.covers(d, line) {
			score += 1 << 16
		}
		if score > bestScore {
			best, bestScore = d, score
		}
	}
	return best
}

// CompilesTo reports whether d is a method or constructor that could have these
// parameter types in a class file.
func (d *Decl) CompilesTo(params []string) bool { return d.fit(params) > 0 }

func (d *Decl) fit(params []string) int {
	switch d.Kind {
	case Method:
		return fitParams(d.ErasedParams(), params)
	case Constructor:
		return fitConstructor(d.Parent, d.ErasedParams(), params)
	}
	return 0
}

// fitConstructor allows for the parameters that compilers add: an enum's name
// and ordinal, an inner class's outer instance, and after the declared ones the
// variables that a local class captures.
func fitConstructor(owner *Decl, written, compiled []string) int {
	fewest, most := 0, 0
	switch {
	case owner.Kind == Enum:
		fewest, most = 2, 2
	case owner.Parent == nil || owner.IsStatic():
	case owner.Parent.IsType():
		fewest, most = 1, 1
	default:
		most = 1
	}
	best := 0
	for hidden := fewest; hidden <= most; hidden++ {
		if end := hidden + len(written); end == len(compiled) || end < len(compiled) && owner.IsLocal() {
			best = max(best, fitParams(written, compiled[hidden:end]))
		}
	}
	return best
}

// fitParams returns 0 for lists that differ, and more the more fully the names
// are written. Equal simple names are enough, since a member type can be named
// through any subtype of its owner.
func fitParams(written, compiled []string) int {
	if len(written) != len(compiled) {
		return 0
	}
	score := 2
	for i, name := range written {
		fit := symbol.FitType(name, compiled[i])
		if fit == symbol.NoFit && symbol.SimpleName(name) != symbol.SimpleName(compiled[i]) {
			return 0
		}
		score += 1 + int(fit)
	}
	return score
}

// ErasedParams returns the types of d's parameters as written, but with each
// type variable replaced by its bound.
func (d *Decl) ErasedParams() []string {
	erased := make([]string, len(d.Params))
	for i, param := range d.Params {
		element := strings.TrimRight(param.Type, "[]")
		erased[i] = d.erase(element) + param.Type[len(element):]
	}
	return erased
}

func (d *Decl) erase(name string) string {
	for scope := d; scope != nil; scope = scope.Parent {
		// A chain of bounds is no longer than the list, unless it is a cycle.
		for range scope.TypeParams {
			for _, param := range scope.TypeParams {
				if param.Name != name {
					continue
				}
				if name = param.Bound; name == "" {
					return "java.lang.Object"
				}
			}
		}
	}
	return name
}
