package segment

import "iter"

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
	Op     Op
	Handle Op // how the Ref of an OpLambda, OpHandle or OpDynamic is used
	Ref    Ref
	Line   int // for code before the first line number, the method's least; 0 if it has none
	// Guarded is set if the method can return without passing the site, or catches
	// Throwable or an Error around it. A check that only throws guards nothing.
	Guarded bool

	extra   uint32 // one more than its offset in extraBytes
	ordinal int    // its place among the method's sites, from 1
}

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
		v := m.s.part(membersPart)
		site := Site{Line: int(v.at(methodFirstLine, m.row))}
		for r := varints(v.bytes(siteBytes, m.row)); r.nextSite(m.s, &site); {
			if !yield(site) {
				return
			}
		}
	}
}

// nextSite replaces site by the one after it, if there is one.
func (r *varints) nextSite(s *Segment, site *Site) bool {
	site.Handle, site.extra = 0, 0
	site.ordinal++
	for r.more() {
		head := (*r)[0]
		*r = (*r)[1:]
		switch {
		case head == handleFollows:
			site.Handle = Op(r.next())
			continue
		case head == flipGuarded:
			site.Guarded = !site.Guarded
			continue
		case head&0xf == 0:
			site.extra = r.next() + 1
			continue
		case head>>4 == lineFollows:
			site.Line = int(r.next())
		default:
			site.Line += int(head>>4) - lineStepBias
		}
		site.Op, site.Ref = Op(head&0xf), Ref{s, r.next()}
		return true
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
// first if there is one. For other sites it returns nil. See [Value].
func (s Site) Arguments() []Value {
	if s.extra == 0 || s.Op == OpLambda {
		return nil
	}
	v, r := s.extras()
	return r.values(v, 0)
}

func (r *varints) values(v *partReader, depth int) (list []Value) {
	for n := r.next(); n > 0 && r.more() && depth < maxDepth; n-- {
		list = append(list, Value{ValueKind(r.next()), v.text(memberText, r.next()), r.values(v, depth+1)})
	}
	return list
}

// A Ref is one distinct type, field or method that a segment's sites name.
type Ref struct {
	s   *Segment
	row uint32
}

// Index returns the ref's place in its segment.
func (r Ref) Index() int { return int(r.row) }

// Owner returns the type, or the type that the member is named through.
func (r Ref) Owner() string { return r.s.memberString(refOwner, r.row) }

// Name returns the member's name, or "" for a type.
func (r Ref) Name() string { return r.s.memberString(refName, r.row) }

// Descriptor returns the member's descriptor, or "" for a type.
func (r Ref) Descriptor() string { return r.s.memberString(refDescriptor, r.row) }

// IsInterface reports whether the code expects the method's owner to be an interface.
func (r Ref) IsInterface() bool { return r.s.part(membersPart).at(refIsInterface, r.row) != 0 }

// Uses yields every site with this Ref, in the order of the segment.
func (r Ref) Uses() iter.Seq2[Method, Site] {
	return func(yield func(Method, Site) bool) {
		v := r.s.part(membersPart)
		for row, hi := v.run(users, r.row); row < hi; row++ {
			m := r.s.method(v, v.at(users, row))
			for site := range m.Sites() {
				if site.Ref == r && !yield(m, site) {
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
