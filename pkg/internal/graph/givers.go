package graph

import (
	"slices"

	"jatlas/pkg/internal/index/segment"
)

// This file finds the parameters and fields that the project's reflection can give a value,
// which may then be any of their type. Reflection that shows neither a class nor a name does
// not count, since one such site would undo all that is known of values.

// maxSearchedClasses is the size of the largest project that is searched for what gives a slot values
// out of sight, since that work goes by its size.
const maxSearchedClasses = 200_000

// IsTooLargeToSearch reports whether reflection and libraries must be taken to give any slot a value.
func (s *Snapshot) IsTooLargeToSearch() bool { return s.numOf[Project] > maxSearchedClasses }

// isLookedUp reports whether reflection may find a method by a constant: its name,
// or its class for a constructor.
func (t *Tracer) isLookedUp(class Type, method string) bool {
	if method == constructor {
		method = class.Name()
	}
	return slices.ContainsFunc(t.snapshot.Tagged(segment.TagArgument, method), func(user Type) bool {
		return user.Origin() == Project && (user.MayName(className) || user.MayName(lookupName))
	})
}

// isSearched reports whether a class that looks methods up by computed names also names this one.
// It stands for [givers.reach] where reflection's own names are followed.
func (t *Tracer) isSearched(class Type) bool {
	searching := t.snapshot.bearing(segment.TagOpenReflection, segment.AimAnyMethod)
	return slices.ContainsFunc(t.snapshot.bearing(segment.TagArgument, class.name), func(user Type) bool {
		_, found := slices.BinarySearchFunc(searching, user, compareNumbers)
		return found
	})
}

// isNamed reports whether reflection may find a field by a constant.
func (t *Tracer) isNamed(class Type, field string) bool {
	isTag := func(name string) bool { return len(t.snapshot.bearing(segment.TagField, name)) > 0 }
	return isTag(field) && slices.ContainsFunc(t.walker.dispatcher.descendantsOf(class), func(sub Type) bool {
		return slices.ContainsFunc(sub.homeAncestry().types, func(owner Type) bool { return isTag(owner.name + "#" + field) })
	})
}

// A passage is what values have been followed through.
type passage struct {
	classes numberSet
	slots   []boundSlot // of one value: those that nothing out of sight is known to fill
}

// A boundSlot has the type of the objects in it that matter.
type boundSlot struct {
	Slot
	bound string
}

func (p *passage) through(slot Slot, bound string) {
	if p != nil {
		p.slots = append(p.slots, boundSlot{slot, bound})
	}
}

// givers knows what the reflection whose values have to be followed can reach. Those values are
// followed without it, so that nothing depends on itself.
type givers struct {
	walker  *Walker // its own, which takes no vague call
	called  byMethod[*bool]
	lookups map[block][]fieldLookup
}

// A fieldLookup asks for fields by names that may have holes.
type fieldLookup struct {
	reflection
	types []Type // nil if the class is not known
}

// givenUnseen returns what reflection or serialization may have put in the slots that the last
// receiver passed, beside the objects found.
func (r *receivers) givenUnseen(found Values) (values Values) {
	if len(r.passed.slots) == 0 {
		return nil
	}
	if r.givers == nil {
		r.givers = &givers{walker: r.helper(Options{Possible: WalkConfined, NearReflection: true}), lookups: map[block][]fieldLookup{}}
		r.givers.walker.reflectors().useTracer(r.tracer)
	}
	for _, slot := range r.passed.slots {
		if v := (Value{Text: slot.bound}); !slices.Contains(values, v) && (r.givers.reach(slot.Slot) || r.maySwap(slot.Slot, found)) {
			values = append(values, v)
		}
	}
	return values
}

// maySwap reports whether a field may be deserialized with another object in the place of one of those.
func (w *Walker) maySwap(slot Slot, objects Values) bool {
	if slot.Method.Valid() || slot.Field.Flags().Has(segment.Static|transient) || !slot.Type.Extends(serializable) {
		return false
	}
	return slices.ContainsFunc(objects, func(v Value) bool {
		t, ok := slot.Type.Home().Type(v.Text)
		return ok && t.Origin() == Project && len(w.serializationHooks(t, swappingHooks)) > 0
	})
}

func (g *givers) reach(slot Slot) bool {
	if g.walker.snapshot.IsTooLargeToSearch() {
		return true
	}
	if m := slot.Method; m.Valid() {
		if *g.called.at(m) == nil {
			*g.called.at(m) = new(len(g.walker.reflectorsOf(m.Node(), m)) > 0)
		}
		return **g.called.at(m)
	}
	classes := g.walker.reflectors().aiming(segment.AimField)
	hasField := func(t Type) bool { return t.Extends(slot.Type.name) }
	for b := range g.walker.blocksFor(slot.Type, segment.AimField, classes) {
		for _, lookup := range remember(g.lookups, b, func() []fieldLookup { return g.fieldLookups(classes[b.first:b.end]) }) {
			if lookup.matches(slot.Field.Name()) && (lookup.types == nil || slices.ContainsFunc(lookup.types, hasField)) {
				return true
			}
		}
	}
	return false
}

func (g *givers) fieldLookups(classes []Type) (lookups []fieldLookup) {
	add := func(holder Type, asked reflection) {
		types, guesses := g.walker.newFinder(holder).call(asked).known()
		if len(types) > 0 {
			lookups = append(lookups, fieldLookup{asked, types})
		}
		if len(guesses) > 0 {
			asked.names = slices.DeleteFunc(slices.Clone(asked.names), func(name string) bool { return name == Hole })
			lookups = append(lookups, fieldLookup{asked, nil})
		}
	}
	for at := range sitesAiming(segment.AimField, classes) {
		for _, asked := range g.walker.requestAt(at).asked {
			add(at.holder.Type, asked)
		}
	}
	for _, t := range classes {
		for _, at := range watchedSites(t, segment.ListsFields) {
			listed := g.walker.reflectors().tracer.At(at.holder, at.site).Receiver()
			add(t, reflection{action: readField, classes: classesAmong(listed), names: []string{Hole}})
		}
	}
	return lookups
}
