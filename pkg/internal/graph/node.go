package graph

import (
	"cmp"
	"iter"
	"strings"
	"unique"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

const (
	objectName  = "java.lang.Object"
	constructor = "<init>"
	initializer = "<clinit>"
)

// A Type is a class or interface of a snapshot. The zero Type is none.
type Type struct{ *class }

// Valid reports whether t is a type.
func (t Type) Valid() bool { return t.class != nil }

// Class returns what the class file says.
func (t Type) Class() segment.Class { return t.unit.Class(int(t.index)) }

// Name returns the binary name.
func (t Type) Name() string { return t.name }

// Is reports whether t has any of the flags.
func (t Type) Is(flags segment.Flags) bool { return t.flags.Has(flags) }

// Root returns the classpath entry that holds t.
func (t Type) Root() *Root { return t.unit.root.Root }

// Origin says whose code t is.
func (t Type) Origin() Origin { return t.unit.root.Origin }

// Home returns the classpath that resolves the names in t's code.
func (t Type) Home() *Classpath { return t.unit.root.home }

// MayName reports whether t's code may name a type or a member. It loads nothing.
func (t Type) MayName(name string) bool { return t.unit.MayName(segment.Hash(name)) }

// Package returns the package's name, which is "" for the unnamed one.
func (t Type) Package() string {
	name := t.Name()
	return name[:max(strings.LastIndexByte(name, '.'), 0)]
}

// Methods yields the methods that t declares, synthetic ones too.
func (t Type) Methods() iter.Seq[Method] {
	return func(yield func(Method) bool) {
		for i := range t.methodTable().rows {
			if !yield(Method{t, i}) {
				return
			}
		}
	}
}

// Declared returns the method that t itself declares.
func (t Type) Declared(name, descriptor string) (Method, bool) {
	return t.declared(signatureOf(name, descriptor))
}

// MethodsNamed is Methods for those of one name.
func (t Type) MethodsNamed(name string) iter.Seq[Method] {
	return func(yield func(Method) bool) {
		for m := range t.methodsHashed(nameHash(name)) {
			if m.Name() == name && !yield(m) {
				return
			}
		}
	}
}

func (t Type) concrete() bool      { return !t.Is(segment.Abstract | segment.Interface) }
func (t Type) snapshot() *Snapshot { return t.Home().snapshot }

func compareNumbers(a, b Type) int { return cmp.Compare(a.number, b.number) }

// A Method is a method of a snapshot. The zero Method is none.
type Method struct {
	Type  Type
	index int
}

func (u *unit) method(m segment.Method) Method {
	return Method{u.typeAt(m.Class().Index()), m.Index()}
}

// Valid reports whether m is a method.
func (m Method) Valid() bool { return m.Type.Valid() }

// Code returns what the class file says.
func (m Method) Code() segment.Method { return m.Type.Class().Method(m.index) }

// Name returns the name, which may be <init> or <clinit>.
func (m Method) Name() string { return m.Code().Name() }

// Descriptor returns the JVM's descriptor.
func (m Method) Descriptor() string { return m.Code().Descriptor() }

// Is reports whether m has any of the flags.
func (m Method) Is(flags segment.Flags) bool { return m.row().flags.Has(flags) }

// ID returns the name that answers use.
func (m Method) ID() string { return symbol.MethodID(m.Type.Name(), m.Name(), m.Descriptor()) }

// Generated reports whether a compiler made m with no counterpart in source: a
// bridge, an accessor, a lambda's body or the table of a switch.
func (m Method) Generated() bool {
	return m.Is(segment.Synthetic) || m.Type.Is(segment.Synthetic) && m.isInitializer()
}

// key identifies m in its snapshot.
func (m Method) key() uint64 {
	if !m.Valid() {
		return 0
	}
	return uint64(m.Type.number+1)<<32 | uint64(m.index)
}

// Node returns m as a node.
func (m Method) Node() Node { return Node{Method: m} }

// InheritedBy returns the node for m as a member of a proxied interface that
// inherits it. Each such interface can bind m in its own way.
func (m Method) InheritedBy(t Type) Node { return nodeWith(m, nodeDetail{via: t}) }

// A Node is one end of an edge. Nodes of one snapshot can be compared.
type Node struct {
	// Method is the method; for a lambda, the one it is written in. It is not
	// valid for a node that has only a name.
	Method Method

	// Walks hold millions of nodes, so what only a few have is kept apart.
	more unique.Handle[nodeDetail]
}

type nodeDetail struct {
	lambda string
	body   int    // the lambda's synthetic method, in Method's type
	via    Type   // the proxied interface through which Method is inherited
	name   string // the whole of a node that is not a method here
}

func nodeWith(m Method, detail nodeDetail) Node {
	if detail == (nodeDetail{}) {
		return Node{Method: m}
	}
	return Node{m, unique.Make(detail)}
}

// isPlain reports whether the node is its Method and no more.
func (n Node) isPlain() bool { return n.more == unique.Handle[nodeDetail]{} }

func (n Node) detail() nodeDetail {
	if n.isPlain() {
		return nodeDetail{}
	}
	return n.more.Value()
}

// Lambda returns "" unless the node is a lambda's body. It is the lambda's
// position in Method: "2.1" is the first one inside the second.
func (n Node) Lambda() string { return n.detail().lambda }

func (n Node) via() Type {
	if n.isPlain() {
		return Type{}
	}
	return n.more.Value().via
}

// NameOnly returns the node for something that the snapshot has no method for:
// "sql:shop.OrderMapper.insert", or a method of a missing class.
func NameOnly(id string) Node { return nodeWith(Method{}, nodeDetail{name: id}) }

// ID returns the name that answers use.
func (n Node) ID() string {
	switch {
	case !n.Method.Valid():
		return n.detail().name
	case n.via().Valid():
		return symbol.MethodID(n.via().Name(), n.Method.Name(), n.Method.Descriptor())
	}
	return n.Method.ID()
}

// Type returns the type that ID names, if the snapshot has it.
func (n Node) Type() Type {
	if via := n.via(); via.Valid() {
		return via
	}
	return n.Method.Type
}

// Named returns the node that ID names: for a lambda, the method around it.
func (n Node) Named() Node {
	return nodeWith(n.Method, nodeDetail{via: n.via(), name: n.detail().name})
}

// Body returns the method whose code the node runs, which for a lambda is
// synthetic.
func (n Node) Body() Method {
	if detail := n.detail(); detail.lambda != "" {
		return Method{n.Method.Type, detail.body}
	}
	return n.Method
}

// origin counts a node with only a name as the project's, so that a walk goes
// on through it.
func (n Node) origin() Origin {
	if t := n.Type(); t.Valid() {
		return t.Origin()
	}
	return Project
}

// Compare orders nodes by name, the same way in every snapshot.
func (n Node) Compare(o Node) int {
	if !n.Method.Valid() || !o.Method.Valid() {
		return cmp.Compare(n.ID(), o.ID())
	}
	own, other := n.Type(), o.Type()
	if own != other {
		if order := strings.Compare(own.name, other.name); order != 0 {
			return order
		}
	}
	if n.Method != o.Method {
		if order := n.Method.row().start.compare(o.Method.row().start); order != 0 {
			return order
		}
		code, otherCode := n.Method.Code(), o.Method.Code()
		if order := strings.Compare(code.Name(), otherCode.Name()); order != 0 {
			return order
		}
		if order := strings.Compare(code.Descriptor(), otherCode.Descriptor()); order != 0 {
			return order
		}
	}
	return cmp.Or(cmp.Compare(own.number, other.number), cmp.Compare(n.Lambda(), o.Lambda()))
}

// Kind says how an edge comes about. Frameworks add words of their own.
type Kind string

// The kinds of edge that the language and the JDK give.
const (
	Direct     Kind = "direct"     // the site runs the method that it resolves to
	Dispatch   Kind = "dispatch"   // it runs an override, an implementation or a lambda
	Reference  Kind = "reference"  // a method reference or handle
	Init       Kind = "init"       // touching a class runs its initializer
	Callback   Kind = "callback"   // code out of sight may call the object made here
	Reflection Kind = "reflection" // found by a name that is known
	Possible   Kind = "possible"   // the site could not be ruled out
	Unverified Kind = "unverified" // source that did not compile mentions it
	Contains   Kind = "contains"   // the lambda is written here; no call, and no depth
)

// An Edge says that From may run To. Line is in From's file, unless there is a Place.
type Edge struct {
	From, To Node
	Declared Node // what the site resolves to before dispatch
	Kind     Kind
	Line     int
	Place    *Place // where a link is written, if it says; it must not be changed

	fan *fan // see towards
}
