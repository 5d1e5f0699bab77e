package segment

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"jatlas/pkg/classfile"
)

// Counts is how much a segment holds. A call site is an invoke instruction,
// invokedynamic included.
type Counts struct{ Classes, Methods, CallSites int }

// A Builder collects the classes and resources of one unit. It keeps its buffers
// from one unit to the next, and is not safe for concurrent use.
type Builder struct {
	withCode bool
	watched  watchedCalls
	draft
	types, members, details interner // the strings of those parts
	refs                    refTable
	uses                    pairs // a ref's row and a method that has it
	tags                    []Tag // of the file being added
	callSites               int

	// The class being added.
	file      classfile.Class
	constants []constantState
	work      int // what may still be spent on it
	body      body
	inBody    classfile.Uses
	flow      flow
	scratch   []byte

	filter filterDraft
}

// A constantState remembers what has been made of one constant of the class being
// added. Zero means not yet.
type constantState struct {
	member    uint32 // its string in the members part
	detail    uint32 // its string in the details part
	ref       uint32 // one more than the row of a type's ref
	memberRef uint32 // the same for a field or a method
	extra     uint32 // one more than its lambda's offset in extraBytes
}

type pairs struct{ keys, items []uint32 }

func (p *pairs) add(key, item uint32) { p.keys, p.items = append(p.keys, key), append(p.items, item) }
func (p *pairs) truncate(n int)       { p.keys, p.items = p.keys[:n], p.items[:n] }

// NewBuilder returns an empty Builder. Without code it records no sites, lines or
// annotations of members.
func NewBuilder(withCode bool, watch Watch) *Builder {
	b := &Builder{withCode: withCode, watched: watch.indexCalls()}
	b.reset()
	return b
}

func (b *Builder) reset() {
	for _, t := range b.interners() {
		t.reset()
	}
	b.refs.reset()
	b.restore(state{strings: [3]uint32{1, 1, 1}})
}

func (b *Builder) interners() [3]*interner { return [...]*interner{&b.types, &b.members, &b.details} }

// A state is how much a Builder holds, so that it can return there.
type state struct {
	columns         draftMark
	strings         [3]uint32
	uses, callSites int
}

func (b *Builder) state() state {
	s := state{columns: b.mark(), uses: len(b.uses.keys), callSites: b.callSites}
	for i, t := range b.interners() {
		s.strings[i] = t.size()
	}
	return s
}

func (b *Builder) restore(s state) {
	b.truncate(s.columns)
	for i, t := range b.interners() {
		t.truncate(s.strings[i])
	}
	b.refs.truncate(int(b.size(refOwner)))
	b.uses.truncate(s.uses)
	b.callSites = s.callSites
}

// A small file can name one long constant a great many times. So the text read
// and the sites written for a class are counted, against an allowance.
const (
	workPerClass = 1 << 20
	workPerByte  = 32
)

var errTooCostly = errors.New("the class file repeats its constants far more than a compiler's output does")

// AddClass adds a class file, and does not keep data. A file with a fault adds
// nothing. A module-info file adds only what it provides.
func (b *Builder) AddClass(data []byte) error {
	if err := b.file.Parse(data); err != nil {
		return err
	}
	b.constants = slices.Grow(b.constants[:0], b.file.PoolSize())[:b.file.PoolSize()]
	clear(b.constants)
	b.work = workPerClass + workPerByte*len(data)
	before := b.state()
	if Flags(b.file.Flags).Has(moduleFlag) && b.file.Super == 0 {
		b.addProviders()
	} else {
		b.add(classSum, classChecksum(data))
		b.addClass()
	}
	err := b.file.Err()
	if b.work < 0 {
		err = errTooCostly
	}
	if err != nil {
		b.restore(before)
	}
	return err
}

func (b *Builder) addProviders() {
	for service, list := range b.file.Provides() {
		for i := range list.Len() {
			b.addProvider(b.detailClass(service), b.detailClass(list.At(i)))
		}
	}
	b.writeTags(NoClass)
}

func (b *Builder) addClass() {
	f := &b.file
	flags := b.addNesting() | b.addDetails(0, &f.Declaration, nil)
	if f.IsRecord {
		flags |= Record
	}
	if f.PermittedSubclasses.Len() > 0 {
		flags |= Sealed
	}
	if f.MissingTypes.Len() > 0 {
		flags |= Broken
	}
	for i := range f.Fields {
		m := &f.Fields[i]
		b.add(fieldName, b.memberText(m.Name))
		b.add(fieldDescriptor, b.memberText(m.Descriptor))
		b.add(fieldFlags, uint32(Flags(m.Flags)|b.addDetails(1+i, &m.Declaration, m)))
	}
	for i := range f.Methods {
		m := &f.Methods[i]
		ofCode := b.addBody(m)
		flags |= ofCode & Broken
		name := b.memberText(m.Name)
		if string(b.members.at(name)) == "main" {
			b.tag(TagMain, "")
		}
		b.add(methodName, name)
		b.add(methodDescriptor, b.memberText(m.Descriptor))
		b.add(methodFlags, uint32(Flags(m.Flags)|ofCode|b.addDetails(1+len(f.Fields)+i, &m.Declaration, m)))
	}
	b.add(classFieldsEnd, b.size(fieldName))
	b.add(classMethodsEnd, b.size(methodName))
	b.endRun(detailKeys)
	b.writeTags(int(b.size(className)))

	b.add(className, b.types.intern(b.dottedClass(f.This)))
	b.add(classFlags, uint32(flags))
	b.add(classLinkFlags, uint32(Flags(f.Flags)&^superFlag))
	b.add(supertypes, optional(f.Super, func(i classfile.Index) uint32 { return b.types.intern(b.dottedClass(i)) }))
	for i := range f.Interfaces.Len() {
		b.add(supertypes, b.types.intern(b.dottedClass(f.Interfaces.At(i))))
	}
	b.endRun(supertypes)
}

// addNesting records where the class stands, and returns its flags as declared.
func (b *Builder) addNesting() Flags {
	f := &b.file
	flags, outer := Flags(f.Flags), optional(f.EnclosingClass, b.memberClass)
	for entry := range f.InnerClasses() {
		if entry.Inner != f.This {
			continue
		}
		flags = Flags(entry.Flags) | flags&Synthetic | Nested
		if entry.Name == 0 {
			flags |= Anonymous
		} else if entry.Outer == 0 {
			flags |= Local
		}
		if entry.Outer != 0 {
			outer = b.memberClass(entry.Outer)
		} else if outer == 0 { // before Java 5 only the name says it
			name := b.dottedClass(f.This)
			outer = b.members.intern(name[:max(0, bytes.LastIndexByte(name, '$'))])
		}
		break
	}
	var name, descriptor classfile.Index
	if f.EnclosingMethod != 0 {
		name, descriptor = f.NameAndType(f.EnclosingMethod)
	}
	b.add(classSource, optional(f.SourceFile, b.memberText))
	b.add(classOuter, outer)
	b.add(classEnclosingName, optional(name, b.memberText))
	b.add(classEnclosingDescriptor, optional(descriptor, b.memberText))
	b.add(classNestHost, optional(f.NestHost, b.memberClass))
	return flags &^ superFlag
}

func optional(i classfile.Index, intern func(classfile.Index) uint32) uint32 {
	if i == 0 {
		return 0
	}
	return intern(i)
}

// constant returns the state of constant i, which is used as one of the given
// kind. If it is not one, the state is blank, so that the reader is asked and
// reports the fault.
func (b *Builder) constant(i classfile.Index, tag classfile.Tag) *constantState {
	if tag == 0 || b.file.Tag(i) != tag {
		b.constants[0] = constantState{}
		i = 0
	}
	return &b.constants[i]
}

// read returns the text that get finds for constant i, while the allowance lasts.
func (b *Builder) read(get func(*classfile.Class, classfile.Index) []byte, i classfile.Index) []byte {
	if b.work < 0 {
		return nil
	}
	text := get(&b.file, i)
	b.work -= len(text)
	return text
}

// The results of these three point into the class file, and must not outlive AddClass.
func (b *Builder) utf8(i classfile.Index) string {
	return asString(b.read((*classfile.Class).UTF8, i))
}

func (b *Builder) className(i classfile.Index) string {
	return asString(b.read((*classfile.Class).ClassName, i))
}

func (b *Builder) literal(i classfile.Index) string {
	return asString(b.read((*classfile.Class).Text, i))
}

// dot returns a class's name with dots, or an array's descriptor as it is, in a
// buffer that the next call reuses.
func (b *Builder) dot(name string) []byte {
	if strings.HasPrefix(name, "[") {
		b.scratch = append(b.scratch[:0], name...)
	} else {
		b.scratch = appendDotted(b.scratch[:0], name)
	}
	return b.scratch
}

func (b *Builder) dottedClass(i classfile.Index) []byte { return b.dot(b.className(i)) }

func (b *Builder) memberText(i classfile.Index) uint32 {
	c := b.constant(i, classfile.TagUTF8)
	if c.member == 0 {
		c.member = b.members.intern(b.read((*classfile.Class).UTF8, i))
	}
	return c.member
}

func (b *Builder) memberClass(i classfile.Index) uint32 {
	c := b.constant(i, classfile.TagClass)
	if c.member == 0 {
		c.member = b.members.intern(b.dottedClass(i))
	}
	return c.member
}

// Finish returns the segment and empties the Builder. The same files in the same
// order give the same bytes.
func (b *Builder) Finish() (parts [NumParts][]byte, counts Counts) {
	counts = b.FinishInto(&parts)
	return parts, counts
}

// FinishInto is Finish, but writes over the parts of an earlier segment.
func (b *Builder) FinishInto(parts *[NumParts][]byte) Counts {
	counts := Counts{int(b.size(className)), int(b.size(methodName)), b.callSites}
	b.add(totals, uint32(counts.Methods))
	b.add(totals, uint32(counts.CallSites))
	for _, hash := range b.types.hashes {
		b.add(typeHash, uint32(hash))
	}
	for row := range b.refs.rows {
		b.numbers[refFlags][row] |= notOnlyVirtual * uint32(min(b.refs.rows[row].ops, 1))
	}
	b.writeFilter()
	b.group(users, b.size(refOwner), b.uses)
	b.groupByName(namedRefs, b.numbers[refName])
	b.groupByName(ownedRefs, b.numbers[refOwner])

	// The strings are lent to the draft, not copied.
	text := [...]columnID{typeText, memberText, detailText}
	for i, c := range text {
		b.bytes[c], b.numbers[c+1] = b.interners()[i].text, b.interners()[i].ends
	}
	for p := range Part(NumParts) {
		parts[p] = b.encode(p, parts[p])
	}
	for _, c := range text {
		b.bytes[c], b.numbers[c+1] = nil, nil
	}
	b.reset()
	return counts
}

// group writes column c with a run of items for each key, by a counting sort.
func (b *Builder) group(c columnID, keys uint32, p pairs) {
	ends := slices.Grow(b.numbers[c+1], int(keys))[:keys]
	clear(ends)
	for _, key := range p.keys {
		ends[key]++
	}
	var start uint32
	for key, n := range ends {
		ends[key], start = start, start+n
	}
	items := slices.Grow(b.numbers[c], len(p.keys))[:len(p.keys)]
	for i, key := range p.keys {
		items[ends[key]] = p.items[i]
		ends[key]++
	}
	b.numbers[c], b.numbers[c+1] = items, ends
}

const itemsPerBucket = 4

// groupByName is group for the rows of a column of strings, with a run for each bucket of
// their hashes. Rows with no name are left out.
func (b *Builder) groupByName(c columnID, names []uint32) {
	buckets, hashed := uint32(len(names)/itemsPerBucket+1), &b.uses // which have been written
	hashed.truncate(0)
	for row, name := range names {
		if name != 0 {
			hashed.add(bucketOf(b.members.hashes[name], buckets), uint32(row))
		}
	}
	b.group(c, buckets, *hashed)
}
