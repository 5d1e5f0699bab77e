package graph

import (
	"cmp"
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
	"strings"
	"sync/atomic"

	"jatlas/pkg/internal/index/segment"
)

// A class is what one snapshot has worked out about one type. Each part is made on first
// use and never changes. None holds a string of a segment's members, which the cache must
// be free to drop.
type class struct {
	unit   *unit
	name   string
	index  int32
	number uint32 // in the snapshot
	hash   uint32 // of the name
	flags  segment.Flags

	shadowed atomic.Uint32            // see hidden
	supers   atomic.Pointer[[]Type]   // see directSupertypes
	ancestry atomic.Pointer[ancestry] // on its home classpath
	subtypes atomic.Pointer[[]Type]
	methods  atomic.Pointer[methodTable]
}

// lazily returns what a slot holds, after filling it if it is empty. Of two goroutines
// that fill it at once, both get the first one's value.
func lazily[T any](slot *atomic.Pointer[T], compute func() T) *T {
	if known := slot.Load(); known != nil {
		return known
	}
	slot.CompareAndSwap(nil, new(compute()))
	return slot.Load()
}

// A classPage is some neighbours in a unit. A question about a large program touches a few
// classes of most units.
type classPage [16]class

// typeAt returns the unit's i-th type. One past the last stands for what a damaged part names.
func (u *unit) typeAt(i int) Type {
	const size = len(classPage{})
	i = min(i, len(u.pages)*size-1)
	slot := &u.pages[i/size]
	if slot.Load() == nil {
		page := new(classPage)
		for n := range page {
			c, stored := &page[n], u.Class(i/size*size+n)
			c.unit, c.name, c.index, c.hash, c.flags = u, stored.Name(), int32(stored.Index()), stored.Hash(), stored.Flags()
			c.number = u.first + uint32(c.index)
		}
		slot.CompareAndSwap(nil, page)
	}
	return Type{&slot.Load()[i%size]}
}

// A methodTable finds a class's methods without reading their names.
type methodTable struct {
	signatures [4]uint64 // a bit for the first byte of each, since most that are sought are not there
	rows       []methodRow
	byHash     []int32 // open-addressed by the hash of the name: one more than a row, or 0; nil unless they are many
}

type methodRow struct {
	signature uint64 // see signatureOf
	start     nameStart
	hash      uint32 // of the name
	flags     segment.Flags
}

// A nameStart is the first bytes of a name, which rule most patterns out.
type nameStart uint64

const nameStartBytes = 8

func startOf(name string) nameStart {
	var bytes [nameStartBytes]byte
	copy(bytes[:], name)
	return nameStart(binary.LittleEndian.Uint64(bytes[:]))
}

// compare orders two names as far as their starts tell.
func (s nameStart) compare(o nameStart) int {
	return cmp.Compare(bits.ReverseBytes64(uint64(s)), bits.ReverseBytes64(uint64(o)))
}

// A namePattern is a string with holes, ready to be matched with many methods.
type namePattern struct {
	text        string
	start, mask nameStart
	isPrefix    bool // the start is all that it asks for
}

func patternOf(text string) namePattern {
	known, rest, open := strings.Cut(text, Hole)
	p := namePattern{text, startOf(known), math.MaxUint64, open && rest == "" && len(known) <= nameStartBytes}
	if open && len(known) < nameStartBytes {
		p.mask = 1<<(8*len(known)) - 1
	}
	return p
}

// hasNameLike reports whether m, whose name has that start, matches one of the patterns.
func (m Method) hasNameLike(start nameStart, patterns []namePattern) bool {
	for i := range patterns {
		if p := &patterns[i]; start&p.mask == p.start && (p.isPrefix || Matches(p.text, m.Name())) {
			return true
		}
	}
	return false
}

// maxScannedMethods is the most that a class has before they are hashed.
const maxScannedMethods = 16

func nameHash(name string) uint32 { return uint32(segment.Hash(name)) }

var constructorStart, initializerStart, mainStart = startOf(constructor), startOf(initializer), startOf("main")

func (t Type) methodTable() *methodTable {
	if known := t.methods.Load(); known != nil {
		return known
	}
	return t.readMethods()
}

func (t Type) readMethods() *methodTable {
	table, stored := new(methodTable), t.Class()
	table.rows = make([]methodRow, stored.NumMethods())
	for i := range table.rows {
		m := stored.Method(i)
		name := m.Name()
		s := signatureOf(name, m.Descriptor())
		table.rows[i] = methodRow{s.whole, startOf(name), s.hash, m.Flags()}
		table.signatures[s.whole>>62] |= 1 << (s.whole >> 56 & 63)
	}
	if len(table.rows) > maxScannedMethods {
		table.byHash = make([]int32, 2<<bits.Len(uint(len(table.rows))))
		mask := uint32(len(table.byHash) - 1)
		for i := range table.rows {
			at := table.rows[i].hash & mask
			for table.byHash[at] != 0 {
				at = (at + 1) & mask
			}
			table.byHash[at] = int32(i + 1)
		}
	}
	t.methods.CompareAndSwap(nil, table)
	return t.methods.Load()
}

// methodsHashed yields, in order, the methods whose names have a hash.
func (t Type) methodsHashed(hash uint32) iter.Seq[Method] {
	return func(yield func(Method) bool) {
		table := t.methodTable()
		if table.byHash == nil {
			for i, row := range table.rows {
				if row.hash == hash && !yield(Method{t, i}) {
					return
				}
			}
			return
		}
		mask := uint32(len(table.byHash) - 1)
		for at := hash & mask; table.byHash[at] != 0; at = (at + 1) & mask {
			if i := table.byHash[at] - 1; table.rows[i].hash == hash && !yield(Method{t, int(i)}) {
				return
			}
		}
	}
}

var noRow methodRow

func (m Method) row() *methodRow {
	if rows := m.Type.methodTable().rows; uint(m.index) < uint(len(rows)) {
		return &rows[m.index]
	}
	return &noRow
}

// A signature stands for a method's name and descriptor. Its 64 bits are taken to tell them
// from all others in a class, so that dispatch compares no text.
type signature struct {
	hash  uint32 // of the name
	whole uint64
}

func signatureOf(name, descriptor string) signature {
	return signatureFrom(segment.Hash(name), segment.Hash(descriptor))
}

// signatureFrom takes their hashes.
func signatureFrom(name, descriptor uint64) signature {
	return signature{uint32(name), bits.RotateLeft64(name, 1) ^ descriptor}
}

func (m Method) signature() signature {
	row := m.row()
	return signature{row.hash, row.signature}
}

func (t Type) declared(s signature) (Method, bool) {
	table := t.methodTable()
	if table.signatures[s.whole>>62]>>(s.whole>>56&63)&1 == 0 {
		return Method{}, false
	}
	if table.byHash == nil {
		for i := range table.rows {
			if table.rows[i].signature == s.whole {
				return Method{t, i}, true
			}
		}
		return Method{}, false
	}
	for m := range t.methodsHashed(s.hash) {
		if table.rows[m.index].signature == s.whole {
			return m, true
		}
	}
	return Method{}, false
}

func (m Method) isConstructor() bool { return m.row().start == constructorStart }

// isInitializer can go by the start, since no other name of a method has a "<".
func (m Method) isInitializer() bool { return m.row().start == initializerStart }
