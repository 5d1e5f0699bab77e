package graph

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// This file says what a reflective site asks for; reflection.go and guesses.go find the methods, and
// reflection_edges.go makes edges of them.

const (
	className  = "java.lang.Class"
	lookupName = "java.lang.invoke.MethodHandles$Lookup"

	maxReflectionSteps = 1500
	maxContexts        = 100 // callers of a helper whose arguments are kept apart
)

// reflectiveSites yields those of m's calls, and of its method references.
func (m Method) reflectiveSites(yield func(segment.Site) bool) {
	m.watchedSites(segment.IsReflective, yield)
}

// watchedSites yields m's sites of some methods whose arguments the index records.
func (m Method) watchedSites(wanted func(owner, name string) bool, yield func(segment.Site) bool) {
	if !m.Is(segment.MayReflect) {
		return
	}
	for site := range m.Code().Sites() {
		if isInvoke(cmp.Or(site.Handle, site.Op)) && site.Op != segment.OpDynamic && wanted(site.Ref.Owner(), site.Ref.Name()) && !yield(site) {
			return
		}
	}
}

// reflectiveSites returns those of a class.
func reflectiveSites(t Type) []siteIn { return watchedSites(t, segment.IsReflective) }

func watchedSites(t Type, wanted func(owner, name string) bool) (all []siteIn) {
	for holder := range t.Methods() {
		holder.watchedSites(wanted, func(site segment.Site) bool {
			all = append(all, siteIn{holder, site})
			return true
		})
	}
	return all
}

// An action is what reflection does with a class.
type action uint8

const (
	callMethod action = iota
	construct
	initialize
	readField // which initializes the class, if it is static
	provide
	serialize
	deserialize
	validate
)

// A reflection is one thing that a site asks for.
type reflection struct {
	action
	classes    classSet
	names      []string // of the member, with holes
	parameters []string // their types, a Hole where one is unknown; nil if their number is
	declared   bool     // the class must declare the member, which need not be public
	inherited  bool     // it may be inherited even so
	static     bool     // the method must be static
	direct     bool     // the call does not dispatch
}

// A request is all that one site asks for.
type request struct {
	asked   []reflection
	spelled string // the same for the same reflections
}

func spell(all []reflection) string {
	var text []byte
	add := func(texts ...string) {
		text = binary.AppendUvarint(text, uint64(len(texts)))
		for _, one := range texts {
			text = append(binary.AppendUvarint(text, uint64(len(one))), one...)
		}
	}
	for _, r := range all {
		text = fmt.Append(text, int(r.action), len(r.classes.guesses), r.parameters == nil, r.declared, r.inherited, r.static, r.direct)
		for _, list := range [...][]string{r.classes.exact, r.classes.open, r.names, r.parameters} {
			add(list...)
		}
		for _, g := range r.classes.guesses {
			add(g.pattern, g.bound)
		}
	}
	return string(text)
}

// requestAt returns what a reflective site asks for. In a library, that is only
// what its own method shows.
func (w *Walker) requestAt(at siteIn) request {
	if found, ok := w.snapshot.requests.Load(at.key()); ok {
		return found.(request)
	}
	s := &reflectiveSite{siteIn: at, recorded: at.site.Arguments()}
	asked, inProject := s.read(), at.holder.Type.Origin() == Project
	if inProject && s.inexact > 0 {
		asked = s.traced(w.reflectors().tracer, asked)
	}
	found := request{asked, spell(asked)}
	if inProject {
		w.snapshot.requests.Store(at.key(), found)
	}
	return found
}

// A reflectiveSite reads a site's arguments: from the index, or else by tracing its call.
type reflectiveSite struct {
	siteIn
	recorded []segment.Value // the receiver first, if there is one
	call     Call
	inexact  int // how many of the arguments read the index does not fully know
}

func (s *reflectiveSite) traced(tracer *Tracer, untraced []reflection) (found []reflection) {
	call := tracer.At(s.holder, s.site)
	if !call.Valid() {
		return untraced
	}
	// A method that is merely invoked comes from far, as does an object that is written, and following them only rules some out.
	if s.site.Ref.Owner() == methodName || strings.HasPrefix(s.site.Ref.Name(), "write") {
		defer tracer.bounded(maxReceiverSteps)()
	}
	s.call = call
	together := s.read()
	if !slices.ContainsFunc(together, reflection.mixesCallers) || tracer.callersOf(s.holder).sites.count() > maxContexts {
		return together
	}
	var seen smallSet[string]
	for _, s.call = range call.Contexts() {
		if asked := s.read(); seen.add(spell(asked)) {
			found = append(found, asked...)
		}
	}
	return found
}

// mixesCallers reports whether one caller's class could be paired with another's name.
func (r reflection) mixesCallers() bool {
	return len(r.names) > 1 && len(r.classes.exact)+len(r.classes.open)+len(r.classes.guesses) > 1
}

func (s *reflectiveSite) read() []reflection {
	var r reflection
	name, descriptor := s.site.Ref.Name(), s.site.Ref.Descriptor()
	switch name {
	case "forName":
		if strings.HasPrefix(descriptor, "(Ljava/lang/Module;") {
			return nil // this form does not initialize the class
		}
		r.action = initialize
		r.classes.addNamed(s.operand(0).Strings())
	case "getEnumConstants":
		r = reflection{classes: s.classes(0), names: []string{"values"}, parameters: []string{}, static: true}
		r.classes.confine("java.lang.Enum")
	case "ensureInitialized":
		r = reflection{action: initialize, classes: s.classes(1)}
	case "getField", "getDeclaredField":
		r = reflection{action: readField, classes: s.classes(0), names: s.operand(1).Strings()}
	case "findStaticGetter", "findStaticSetter", "findStaticVarHandle":
		r = reflection{action: readField, classes: s.classes(1), names: s.operand(2).Strings()}
	case "getBundle":
		return []reflection{{action: construct, classes: s.bundles(), parameters: []string{}}}
	case "getMethod", "getDeclaredMethod":
		r = reflection{names: s.operand(1).Strings(), parameters: s.parameters(2), declared: name != "getMethod"}
		r.classes = s.classesFor(r.names)
	case "findVirtual", "findStatic", "findSpecial":
		r = reflection{classes: s.classes(1), names: s.operand(2).Strings(), parameters: s.parameters(3), direct: name != "findVirtual"}
		r.declared, r.inherited = true, true // A lookup has the access of its class.
	case "bind":
		r = reflection{classes: s.classesOf(1), names: s.operand(2).Strings(), parameters: s.parameters(3), declared: true, inherited: true}
	case "getConstructor", "getDeclaredConstructor":
		r = reflection{action: construct, classes: s.classes(0), parameters: s.parameters(1), declared: name != "getConstructor"}
	case "findConstructor":
		r = reflection{action: construct, classes: s.classes(1), parameters: s.parameters(2), declared: true}
	case "getMethods", "getDeclaredMethods", "getConstructors", "getDeclaredConstructors":
		if s.inexact++; s.call.Valid() && !escapes(s.call.step) {
			return nil // only an invoke can run them, and it knows the arity
		}
		r = everyMember(name, s.classesFor([]string{Hole}))
	case "load", "loadInstalled":
		r = reflection{action: provide, classes: s.classes(slices.Index(symbol.Params(descriptor), className))}
	case "writeObject", "writeUnshared":
		r = reflection{action: serialize, classes: s.classesOf(1)}
	case "registerValidation":
		r = reflection{action: validate, classes: s.classesOf(1)}
	case "readObject", "readUnshared":
		r = reflection{action: deserialize, classes: s.casts()}
	default:
		if s.site.Ref.Owner() != className {
			return s.invocations()
		}
		r = reflection{action: construct, classes: s.classes(0), parameters: []string{}, declared: true}
	}
	if r.action == construct && s.call.Valid() {
		r.classes.confine(madeAs(s.call.step))
	}
	return []reflection{r}
}

// everyMember is what getMethods or one of its like finds.
func everyMember(lookup string, classes classSet) reflection {
	r := reflection{classes: classes, names: []string{Hole}, declared: strings.Contains(lookup, "Declared")}
	if strings.HasSuffix(lookup, "Constructors") {
		r.action = construct
	}
	return r
}

// invocations reads Method.invoke and Constructor.newInstance. A member that the
// project looked up by name has its edges there.
func (s *reflectiveSite) invocations() (found []reflection) {
	if len(s.recorded) > 0 && s.recorded[0].Kind == segment.ValueMember && !s.listsMembers() {
		return nil
	}
	constructs := s.site.Ref.Owner() == constructorName
	// One that may be any covers those from other methods, which have their edges where they are looked up.
	enough := isUntold
	if s.listsMembers() {
		enough = nil
	}
	for _, member := range s.operandUntil(0, enough) {
		lookup := member.Call.Symbol()
		r := reflection{names: []string{Hole}, declared: true, classes: classSet{guesses: []guess{anyClass}}}
		switch {
		case member.Kind == ValueResult && lookup.Class == className && strings.HasSuffix(lookup.Member, "s"):
			if strings.HasSuffix(lookup.Member, "Constructors") != constructs {
				continue // It fails a cast on the way.
			}
			r = everyMember(lookup.Member, classesAmong(member.Call.Receiver()))
		case member.Kind == ValueResult && lookup.Class == className && segment.IsReflective(lookup.Class, lookup.Member):
			continue
		case constructs:
			r.action = construct
		}
		if !constructs && slices.Contains(r.classes.guesses, anyClass) {
			if r.static = len(s.operand(1)) == 0; !r.static {
				r.classes, r.inherited = s.classesOf(1), true
			}
		}
		if s.call.Valid() {
			r.parameters = s.arity(s.call.step.NumOperands() - 1)
		}
		if constructs && s.call.Valid() {
			r.classes.confine(madeAs(s.call.step))
		}
		found = append(found, r)
	}
	return found
}

// listsMembers reports whether the site's method calls getMethods or one of its like.
func (s *reflectiveSite) listsMembers() bool {
	for site := range s.holder.reflectiveSites {
		if name := site.Ref.Name(); strings.HasSuffix(name, "Methods") || strings.HasSuffix(name, "Constructors") {
			return true
		}
	}
	return false
}

// escapes reports whether an array of members, or one of them, is used for more than
// calling its own methods.
func escapes(members *segment.Step) bool {
	return slices.ContainsFunc(members.Uses(), func(use *segment.Step) bool {
		if use.Kind == segment.StepLoad {
			return escapes(use)
		}
		return use.Kind != segment.StepCall || use.Owner != methodName && use.Owner != constructorName
	})
}

// operand returns the values of an argument, the receiver being the first.
func (s *reflectiveSite) operand(i int) Values { return s.operandUntil(i, nil) }

// isUntold reports whether nothing is known of a value but its type.
func isUntold(v Value) bool { return v.Open() && v.Kind != ValueResult }

// operandUntil may give up on the rest once it has a value that enough accepts.
func (s *reflectiveSite) operandUntil(i int, enough func(Value) bool) (values Values) {
	recorded := segment.Value{}
	if i >= 0 && i < len(s.recorded) {
		recorded = s.recorded[i]
	}
	exact := true
	for _, choice := range recorded.Choices() {
		v := Value{Kind: recordedKinds[choice.Kind], Text: choice.Text}
		if v.Text == "" && v.Open() {
			v.Text = objectName
		}
		values, exact = append(values, v), exact && !v.Open() && v.Kind != ValueClassOf
	}
	if exact {
		return values
	}
	if s.inexact++; s.call.Valid() {
		return s.call.tracer.askUntil(s.call.operand(i), objectName, enough)
	}
	return values
}

var recordedKinds = map[segment.ValueKind]ValueKind{
	segment.ValueString: ValueString, segment.ValueClass: ValueClass, segment.ValueClassOf: ValueClassOf, segment.ValueNew: ValueNew,
}

// parameters returns the types that a Class[] or a MethodType lists.
func (s *reflectiveSite) parameters(i int) []string {
	types := []string{}
	if i < len(s.recorded) && s.recorded[i].Kind == segment.ValueList {
		for _, item := range s.recorded[i].Items {
			types = append(types, item.Text)
		}
		return types
	}
	arrays := s.operand(i)
	if len(arrays) != 1 || !s.call.Valid() {
		return s.arity(i)
	}
	items, known := s.call.tracer.Items(arrays[0])
	if !known {
		return s.arity(i)
	}
	for _, item := range items {
		if len(item) == 1 && item[0].Kind == ValueClass {
			types = append(types, item[0].Text)
		} else {
			types = append(types, Hole)
		}
	}
	return types
}

// arity returns a Hole for each item of an array, or nil if its length is unknown.
func (s *reflectiveSite) arity(i int) []string {
	length := 0 // of null
	for n, array := range s.operand(i) {
		if array.Kind != ValueArray {
			return nil
		}
		own, known := numberOf(array.made.step.Operand(0))
		if !known || n > 0 && own != length {
			return nil
		}
		length = own
	}
	return append([]string{}, slices.Repeat([]string{Hole}, length)...)
}
