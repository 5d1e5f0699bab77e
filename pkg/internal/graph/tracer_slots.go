package graph

import (
	"iter"
	"slices"
	"strings"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// This file follows the values of parameters and fields to the code that gives them.

// A siteIn is a site with the method that holds it.
type siteIn struct {
	holder Method
	site   segment.Site
}

// A siteKey identifies a site in its snapshot.
type siteKey struct {
	method uint64
	index  int
}

func (at siteIn) key() siteKey { return siteKey{at.holder.key(), at.site.Index()} }

// A use is a site that gives a value, with its step once that has been looked for.
type use struct {
	siteIn
	origin  origin
	located bool
}

func (t *Tracer) originOf(u *use) origin {
	if !u.located {
		u.origin, u.located = t.locate(u.holder, u.site), true
	}
	return u.origin
}

// siteLists are the sites of several references. Many overrides share those of one.
type siteLists [][]use

func (lists siteLists) count() (sites int) {
	for _, list := range lists {
		sites += len(list)
	}
	return sites
}

func (lists siteLists) all(yield func(*use) bool) {
	for _, list := range lists {
		for i := range list {
			if !yield(&list[i]) {
				return
			}
		}
	}
}

// A callerSet is what may call a method.
type callerSet struct {
	sites   siteLists // in the project: calls, lambdas and method references
	outside bool      // code out of sight may call it too
	// These have a bit for each of the first parameters: whether its annotations were read, and may give it a value.
	read, filled uint64
}

func (set *callerSet) fills(parameter Slot) bool {
	bit := uint64(1) << parameter.Parameter
	if set.read&bit != 0 {
		return set.filled&bit != 0
	}
	filled := fills(parameter.Annotations())
	if set.read |= bit; filled {
		set.filled |= bit
	}
	return filled
}

func (c *collector) parameter(at origin, bound string) {
	m, index := at.frame.method, at.step.Index
	if call := at.frame.call; call.step != nil {
		c.operand(call.operand(index), bound)
		return
	}
	slot := Slot{Type: m.Type, Method: m, Parameter: index}
	if !m.Is(segment.Static) {
		if slot.Parameter--; index == 0 {
			c.unknown(bound)
			return
		}
	}
	callers := c.callersOf(m)
	if !m.Generated() && (callers.outside || callers.fills(slot)) {
		c.filled(slot, bound)
	} else if callers.outside || (bound == stringName || bound == className) && !m.Generated() && c.isSearched(m.Type) {
		c.unknown(bound)
	} else if !m.Generated() {
		c.shared(slot, bound)
	}
	if !c.spend(costOfMethod * callers.sites.count()) {
		c.unknown(bound)
		return
	}
	for caller := range callers.sites.all {
		if c.done {
			return
		}
		// A lambda has operands only for what it captures, so the rest are unknown.
		if from := c.originOf(caller); from.step != nil && from.step.Op != segment.OpNew {
			c.operand(from.operand(index), bound)
		} else {
			c.unknown(bound)
		}
	}
}

func (c *collector) filled(slot Slot, bound string) {
	if c.Fill != nil {
		if values, ok := c.Fill(slot); ok {
			for _, v := range values {
				c.add(v)
			}
			return
		}
	}
	c.add(Value{Kind: ValueFilled, Text: bound, Slot: slot})
}

// shared collects what others put in a slot that the project's code gives values.
func (c *collector) shared(slot Slot, bound string) {
	c.passed.through(slot, bound)
	if c.give != nil {
		c.addGiven(c.give(slot), bound)
	}
}

func (c *collector) addGiven(values Values, bound string) {
	for _, v := range values {
		if v.Open() {
			v = Value{Text: c.narrower(bound, v.Text)}
		}
		c.add(v)
	}
}

// fills reports whether some of the annotations may make a framework give a value.
// Any may, but for those that only describe the code.
func fills(annotations []segment.Annotation) bool {
	return slices.ContainsFunc(annotations, func(a segment.Annotation) bool {
		return !slices.Contains(descriptiveAnnotations, symbol.ClassPart(a.Type))
	})
}

var descriptiveAnnotations = []string{
	"Deprecated", "SafeVarargs", "Generated", "Nullable", "NonNull", "Nonnull", "CheckForNull", "CanIgnoreReturnValue", "VisibleForTesting",
}

func (t *Tracer) callersOf(m Method) *callerSet {
	if *t.callers.at(m) == nil {
		found := t.findCallers(m)
		*t.callers.at(m) = found
	}
	return *t.callers.at(m)
}

func (t *Tracer) findCallers(m Method) *callerSet {
	set, name, descriptor := new(callerSet), m.Name(), m.Descriptor()
	owners := lineageNamed(m.Type.name)
	if name != constructor && !m.Is(segment.Private) {
		for i, sub := range t.walker.dispatcher.descendantsOf(m.Type) {
			// A subtype matters beyond its name only if it adds an interface.
			if overridable(m) && (i == 0 || sub.Class().NumInterfaces() > 0) {
				set.outside = i > maxFamily || addOverridden(owners, sub, m) || set.outside
			}
			owners.add(sub.name, sub.hash)
		}
	}
	inMainCode, count := false, 0
	for sites := range t.sitesNaming(m.Type, m.row().flags, name, descriptor, owners) {
		set.sites, count = append(set.sites, sites), count+len(sites)
		inMainCode = inMainCode || m.Type.Root().Test || !sites[0].holder.Type.Root().Test
		if inMainCode && t.mostCallers > 0 && count > t.mostCallers {
			break
		}
	}
	set.outside = set.outside || !inMainCode || name == "main" || t.isLookedUp(m.Type, name) ||
		name == constructor && !m.Type.Is(segment.Enum) && fills(m.Type.Class().Annotations())
	return set
}

// addOverridden adds the supertypes of t through which m may be called, and reports
// whether one of them is not the project's.
func addOverridden(owners *lineage, t Type, m Method) (foreign bool) {
	ancestors, missing := t.homeAncestry().types, t.homeAncestry().missing
	for _, super := range ancestors {
		if owners.hashes.has(super.hash) && super.Origin() == Project && super != m.Type {
			continue
		}
		if above, ok := t.Home().resolveLike(super, m); ok {
			owners.add(super.name, super.hash)
			foreign = foreign || above.Type.Origin() != Project || above != m && fills(above.Code().Annotations())
		}
	}
	return foreign || len(missing) > 0
}

// sitesNaming yields, reference by reference, the project's sites that name a member of class through one of the owners.
func (t *Tracer) sitesNaming(class Type, flags segment.Flags, name, descriptor string, owners *lineage) iter.Seq[[]use] {
	refs := t.refsInUnits(class, flags, name, owners)
	if finder := t.walker.finder; finder.hasAll() {
		refs = finder.named(name, owners)
	}
	wanted := shapeOf(signatureOf(name, descriptor), segment.Arity(descriptor))
	return func(yield func([]use) bool) {
		for r := range refs {
			if r.shape != wanted {
				continue
			}
			at := t.snapshot.locate(r)
			if root := at.unit.root; flags.Has(segment.Private) && root != class.unit.root || !flags.Has(segment.Private) && root.Origin != Project {
				continue
			}
			if sites := t.usesOf(at.unit, at.ref); len(sites) > 0 && !yield(sites) {
				return
			}
		}
	}
}

// refsInUnits is [refFinder.named] in the order of the snapshot. It reads no more units than are asked for.
func (t *Tracer) refsInUnits(class Type, flags segment.Flags, name string, owners *lineage) iter.Seq[namedRef] {
	return func(yield func(namedRef) bool) {
		key, refs := name, (*segment.Segment).RefsNamed
		if len(owners.hashes.list) == 1 {
			key, refs = class.Name(), (*segment.Segment).RefsOwnedBy
		}
		member, units := segment.Hash(name), class.unit.root.units // which hold its nest
		if !flags.Has(segment.Private) {
			units = remember(t.naming, key, func() []*unit { return t.snapshot.unitsNaming(key, Project) })
		}
		for u := range owners.unitsAmong(t.snapshot, units, name) {
			if !t.snapshot.filterOf(u).MayName(member) {
				continue
			}
			for ref := range refs(u.Segment, key) {
				if ref.Name() == name && owners.hashes.has(nameHash(ref.Owner())) && !yield(namedRefOf(u, ref, ref.Hashes())) {
					return
				}
			}
		}
	}
}

func (t *Tracer) usesOf(u *unit, ref segment.Ref) []use {
	sites := t.uses.at(u, ref)
	if *sites == nil {
		for code, site := range ref.Uses() {
			if holder := u.method(code); !holder.Type.hidden() {
				*sites = append(*sites, use{siteIn: siteIn{holder, site}})
			}
		}
	}
	return *sites
}

// fieldAt returns the field that a step reads or sets, or nil if that is missing.
func (t *Tracer) fieldAt(at origin) *fieldFacts {
	return remember(t.gotten, at.step, func() *fieldFacts {
		if owner, ok := at.home().Type(at.step.Owner); ok {
			if class, field, ok := at.home().ResolveField(owner, at.step.Name, at.step.Descriptor); ok {
				return t.factsOf(class, field)
			}
		}
		return nil
	})
}

func (c *collector) get(at origin, bound string) {
	switch field := c.fieldAt(at); {
	case field != nil:
		c.field(field, at.operand(0), bound)
	case at.step.Op == segment.OpGetStatic:
		c.add(Value{Text: bound, Constant: symbol.FieldID(at.step.Owner, at.step.Name)})
	default:
		c.unknown(bound)
	}
}

// fieldFacts say where a field gets its values.
type fieldFacts struct {
	slot     Slot
	id       string // if it is static and final
	constant *string
	writers  []use
	filled   bool // code out of sight may set it
	listed   bool // reflection finds it among all of its class's
	zero     bool // it is a number that no constructor or initializer sets
}

func (t *Tracer) factsOf(class Type, field segment.Field) *fieldFacts {
	return remember(t.fields, field, func() *fieldFacts {
		f, flags := &fieldFacts{slot: Slot{Type: class, Field: field}}, field.Flags()
		if flags.Has(segment.Static) && flags.Has(segment.Final) {
			f.id = symbol.FieldID(class.Name(), field.Name())
		}
		if text, ok := field.Constant(); ok {
			f.constant = &text
		} else if class.Origin() == Project {
			f.writers = t.accessesOf(class, field, true)
			inMainCode := func(s use) bool { return class.Root().Test || !s.holder.Type.Root().Test }
			const volatile = segment.Bridge // an updater or a handle may set it
			f.filled = !flags.Has(segment.Final) && (fills(field.Annotations()) || flags.Has(volatile)) ||
				f.id == "" && t.isNamed(class, field.Name()) || !slices.ContainsFunc(f.writers, inMainCode)
			f.listed = !flags.Has(segment.Final) && t.isNamed(class, segment.EveryField)
			f.zero = len(field.Descriptor()) == 1 && !slices.ContainsFunc(f.writers, func(s use) bool { return s.holder.isConstructor() || s.holder.isInitializer() })
		}
		return f
	})
}

// field collects what a field holds: in the given object, as far as that is known.
func (c *collector) field(field *fieldFacts, object operand, bound string) {
	class, writers := field.slot.Type, field.writers
	if field.id != "" {
		defer func(outer string) { c.constant = outer }(c.constant)
		c.constant = field.id
	}
	switch {
	case field.constant != nil:
		c.add(Value{Kind: ValueString, Text: *field.constant})
		return
	case class.Origin() != Project:
		c.unknown(bound)
		return
	case field.filled:
		c.filled(field.slot, bound)
	case field.listed:
		c.unknown(bound)
	case field.id == "":
		c.shared(field.slot, bound)
	}
	if field.zero && !field.filled {
		c.add(Value{Kind: ValueNumber, Text: "0"})
	}
	if !c.spend(costOfMethod * len(writers)) {
		c.unknown(bound)
		return
	}
	var objects Values // nil until asked
	for i := range writers {
		if c.done {
			return
		}
		put := c.originOf(&writers[i])
		if put.step == nil || put.step.Kind != segment.StepPut {
			c.unknown(bound)
			continue
		}
		stored := put.operand(put.step.NumOperands() - 1)
		frames := []*frame{put.frame}
		if object.steps != nil && initializesOwn(put) && slices.ContainsFunc(stored.steps, varies) {
			if objects == nil {
				objects = c.askUntil(object, class.Name(), hasNoKnownMaker)
			}
			frames = c.constructions(objects, put.frame)
		}
		for _, stored.frame = range frames {
			c.operand(stored, bound)
		}
	}
}

func varies(step *segment.Step) bool {
	return !slices.Contains([]segment.StepKind{segment.StepString, segment.StepClass, segment.StepNew}, step.Kind)
}

// initializesOwn reports whether a constructor sets a field of its own object.
func initializesOwn(put origin) bool {
	return put.frame.method.isConstructor() && put.step.Op == segment.OpPutField &&
		slices.Equal(put.step.Operand(0), segment.Operand{put.frame.trace.Parameter(0)})
}

func hasNoKnownMaker(object Value) bool { return object.Kind != ValueNew || !object.Call.Valid() }

// constructions returns the frames in which the objects ran a constructor. If one of
// them is unknown, that is the constructor with any caller.
func (t *Tracer) constructions(objects Values, anyCaller *frame) (frames []*frame) {
	for _, object := range objects {
		if hasNoKnownMaker(object) || !t.spend(costOfMethod) {
			return []*frame{anyCaller}
		}
		for call, n := object.Call.origin, 0; call.step != nil && n < maxSuperclasses; n++ {
			_, m := call.resolve()
			if !m.Valid() || m.Type.Origin() != Project {
				break
			}
			f := t.enter(call, m)
			if f.trace == nil {
				return []*frame{anyCaller}
			}
			if m == anyCaller.method {
				frames = append(frames, f)
				break
			}
			call = constructorCall(origin{f, f.trace.Parameter(0)})
		}
	}
	return frames
}

// accessesOf returns the sites that set a field, or those that read it.
func (t *Tracer) accessesOf(class Type, field segment.Field, sets bool) (sites []use) {
	owners := lineageNamed(class.name)
	if !field.Flags().Has(segment.Private | segment.Final) {
		for _, sub := range class.Descendants() {
			owners.add(sub.name, sub.hash)
		}
	}
	for uses := range t.sitesNaming(class, field.Flags(), field.Name(), field.Descriptor(), owners) {
		for _, u := range uses {
			if sets == (isPut(u.site.Op) || isPut(u.site.Handle)) {
				sites = append(sites, u)
			}
		}
	}
	return sites
}

func isPut(op segment.Op) bool { return op == segment.OpPutField || op == segment.OpPutStatic }

// constantName returns the name of the static final field that v was read from.
func (v Value) constantName() string {
	_, name, _ := strings.Cut(v.Constant, "#")
	return name
}
