package segment

import (
	"iter"
	"math"
	"strings"
)

// An Op is what a site does with its Ref.
type Op uint8

// The ops. A bootstrap method's arguments make sites too, after its OpDynamic.
const (
	OpVirtual Op = iota + 1
	OpSpecial
	OpStatic
	OpInterface
	OpGetField
	OpPutField
	OpGetStatic
	OpPutStatic
	OpNew     // the Ref has only an owner; but as a Handle it makes an object, and the Ref is the constructor
	OpType    // only an owner: a cast, instanceof, an array's element type, a catch type, a bootstrap's argument
	OpClass   // only an owner: a class literal, or its element type
	OpName    // only an owner: a string constant that looks like a qualified class name
	OpLambda  // a lambda or method reference; the Ref is its implementation
	OpHandle  // a method handle constant
	OpDynamic // any other invokedynamic or dynamic constant; the Ref is the bootstrap method
)

// A Site is a place in a method's code that names a type or a member.
type Site struct {
	Ref    Ref
	Line   int // for code before the first line number, the method's least; 0 if it has none
	Op     Op
	Handle Op // how the Ref of an OpLambda, OpHandle or OpDynamic is used
	// Guarded is set if the method can return without passing the site, or catches
	// Throwable or an Error around it. A check that only throws guards nothing.
	Guarded bool

	extra   uint32 // one more than its offset in extraBytes
	ordinal int    // its place among the method's sites, from 1
}

// NamesOnlyType reports whether the site's Ref has only an owner.
func (s Site) NamesOnlyType() bool { return OpNew <= s.Op && s.Op <= OpName }

// Index returns the site's place among those of its method.
func (s Site) Index() int { return s.ordinal - 1 }

// A site is stored as one byte, with the op in its low half and the step from the
// previous site's line in its high half, and then the ref's row. A step that does
// not fit is replaced by lineFollows. Op 0 marks a prefix, which flips Guarded
// or is followed by a number for the next site.
const (
	lineStepBias  = 3
	lineFollows   = 15
	extraFollows  = 0x00
	handleFollows = 0x10
	flipGuarded   = 0x20
)

// Sites yields the method's sites in the order of its code.
func (m Method) Sites() iter.Seq[Site] {
	return func(yield func(Site) bool) {
		for r := m.readSites(); r.seek(anyRef) && yield(r.site); {
		}
	}
}

// A siteReader goes through the sites of one method.
type siteReader struct {
	rest varints
	site Site
}

func (m Method) readSites() siteReader {
	v := m.s.part(membersPart)
	return siteReader{v.bytes(siteBytes, m.row), Site{Ref: Ref{s: m.s}, Line: int(v.at(methodFirstLine, m.row))}}
}

const anyRef = math.MaxUint32

// seek moves to the next site with the ref in a row, or with anyRef to the next of all. It
// reports whether there is one.
func (r *siteReader) seek(wanted uint32) bool {
	site := &r.site
	site.Handle, site.extra = 0, 0
	for r.rest.more() {
		head := r.rest[0]
		r.rest = r.rest[1:]
		switch {
		case head&0xf != 0:
		case head == handleFollows:
			site.Handle = Op(r.rest.next())
			continue
		case head == flipGuarded:
			site.Guarded = !site.Guarded
			continue
		default:
			site.extra = r.rest.next() + 1
			continue
		}
		if site.Line += int(head>>4) - lineStepBias; head>>4 == lineFollows {
			site.Line = int(r.rest.next())
		}
		var row uint32
		if rest := r.rest; len(rest) > 2 && rest[0]&rest[1] < 0x80 { // one byte or two, with no branch between them
			long := uint32(rest[0] >> 7)
			row, r.rest = uint32(rest[0]&0x7f)|uint32(rest[1])<<7&-long, rest[1+long:]
		} else {
			row = r.rest.next()
		}
		if site.ordinal++; row == wanted || wanted == anyRef {
			site.Op, site.Ref.row = Op(head&0xf), row
			return true
		}
		site.Handle, site.extra = 0, 0
	}
	return false
}

// extras returns the site's extra bytes, with whatever follows them.
func (s Site) extras() (*partReader, varints) {
	v := s.Ref.s.part(membersPart)
	data := v.columns[extraBytes].data
	return v, data[min(uint(s.extra-1), uint(len(data))):]
}

// A Functional is what a lambda or method reference implements.
type Functional struct {
	Interfaces  []string // the functional interface, then any marker interfaces
	Name        string
	Descriptors []string // the erased method's, then those of any bridges
	// Receiver is set for a virtual or interface Handle: the type of the captured
	// receiver, or else of the first parameter.
	Receiver string
}

// Functional returns what an OpLambda implements.
func (s Site) Functional() Functional {
	if s.Op != OpLambda {
		return Functional{}
	}
	v, r := s.extras()
	list := func() []string {
		texts := []string{} // a reader may rely on the first
		for n := r.next(); len(texts) == 0 || uint32(len(texts)) < n && r.more(); {
			texts = append(texts, v.text(memberText, r.next()))
		}
		return texts
	}
	return Functional{Name: v.text(memberText, r.next()), Receiver: v.text(memberText, r.next()), Interfaces: list(), Descriptors: list()}
}

// Arguments returns what is known of each argument of a watched call, the receiver
// first if there is one. For other sites it returns nil. See [Value]. The strings are copies.
func (s Site) Arguments() []Value {
	if s.extra == 0 || s.Op == OpLambda {
		return nil
	}
	v, r := s.extras()
	return r.values(v, 0)
}

func (r *varints) values(v *partReader, depth int) (list []Value) {
	for n := r.next(); n > 0 && r.more() && depth < maxDepth; n-- {
		list = append(list, Value{ValueKind(r.next()), strings.Clone(v.text(memberText, r.next())), r.values(v, depth+1)})
	}
	return list
}

// A Ref is one distinct type, field or method that a segment's sites name.
type Ref struct {
	s   *Segment
	row uint32
}

// NumRefs returns how many the segment has.
func (s *Segment) NumRefs() int { return int(s.part(membersPart).rows(refOwner)) }

// Ref returns the one with that [Ref.Index].
func (s *Segment) Ref(i int) Ref { return Ref{s, uint32(i)} }

// Index returns the ref's place in its segment.
func (r Ref) Index() int { return int(r.row) }

// Owner returns the type, or the type that the member is named through.
func (r Ref) Owner() string { return r.s.memberString(refOwner, r.row) }

// Name returns the member's name, or "" for a type.
func (r Ref) Name() string { return r.s.memberString(refName, r.row) }

// Descriptor returns the member's descriptor, or "" for a type.
func (r Ref) Descriptor() string { return r.s.memberString(refDescriptor, r.row) }

// IsInterface reports whether the code expects the method's owner to be an interface.
func (r Ref) IsInterface() bool { return r.s.part(membersPart).at(refFlags, r.row)&ofInterface != 0 }

// IsOnlyVirtual reports whether each of its sites is a virtual call.
func (r Ref) IsOnlyVirtual() bool {
	return r.s.part(membersPart).at(refFlags, r.row)&notOnlyVirtual == 0
}

// The flags of a ref.
const ofInterface, notOnlyVirtual = 1, 2

// Uses yields every site with this Ref, in the order of the segment.
func (r Ref) Uses() iter.Seq2[Method, Site] {
	return func(yield func(Method, Site) bool) {
		v := r.s.part(membersPart)
		for row, hi := v.run(users, r.row); row < hi; row++ {
			m := r.s.method(v, v.at(users, row))
			for sites := m.readSites(); sites.seek(r.row); {
				if !yield(m, sites.site) {
					return
				}
			}
		}
	}
}

// RefsNamed yields the refs to fields and methods of that name.
func (s *Segment) RefsNamed(member string) iter.Seq[Ref] { return s.refs(namedRefs, refName, member) }

// RefsOwnedBy yields the refs to a type, and to members through it.
func (s *Segment) RefsOwnedBy(typeName string) iter.Seq[Ref] {
	return s.refs(ownedRefs, refOwner, typeName)
}

func (s *Segment) refs(hashed, names columnID, name string) iter.Seq[Ref] {
	return func(yield func(Ref) bool) {
		v := s.part(membersPart)
		for row, hi := v.bucket(hashed, name); row < hi; row++ {
			if ref := v.at(hashed, row); v.memberString(names, ref) == name && !yield(Ref{s, ref}) {
				return
			}
		}
	}
}
