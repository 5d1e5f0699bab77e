package linkage

import (
	"cmp"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

const (
	objectName  = "java.lang.Object"
	constructor = "<init>"
)

// A fault is what is wrong with something that is used.
type fault struct {
	problem    Problem
	to, reason string
	cause      string // the class that is at fault
}

func classFault(problem Problem, name, reason string) *fault {
	return &fault{problem, name, reason, name}
}

func methodFault(problem Problem, m graph.Method, reason string) *fault {
	return &fault{problem, m.ID(), reason, m.Type.Name()}
}

// A linker does on one classpath what a JVM does when it loads and resolves.
type linker struct {
	*graph.Classpath
	mayLack supertypeFilter // may be nil
	classes map[string]*class
	methods map[segment.Ref]graph.Method
}

// A supertypeFilter reports whether t is to load although that supertype of it is missing.
type supertypeFilter func(t graph.Type, super string) bool

// A class is what comes of loading a name.
type class struct {
	graph.Type              // not valid if it is missing
	faults     []*fault     // in its own declaration
	unloadable *fault       // why a use of it fails
	ancestors  []graph.Type // itself first
	partial    bool         // it loads without a missing supertype
}

// maxHierarchy is deeper than any hierarchy that a JVM's stack lets it load.
const maxHierarchy = 2000

func (l *linker) load(name string) *class { return l.loadAt(name, 0) }

func (l *linker) loadAt(name string, depth int) *class {
	if c := l.classes[name]; c != nil {
		return c
	}
	c := new(class)
	l.classes[name] = c
	if c.Type, _ = l.Type(name); !c.Valid() {
		c.unloadable = classFault(MissingClass, name, "is missing")
		return c
	}
	// This is what its supertypes find if they lead back to it.
	c.unloadable = classFault(Incompatible, name, "is its own supertype")
	c.ancestors = []graph.Type{c.Type}
	if depth > maxHierarchy {
		return c
	}
	var inherited *fault
	declared := c.Class()
	for i := -1; i < declared.NumInterfaces(); i++ {
		superName := declared.Super()
		if i >= 0 {
			superName = declared.Interface(i)
		} else if superName == "" {
			continue
		}
		super := l.loadAt(superName, depth+1)
		if !super.Valid() && l.mayLack != nil && l.mayLack(c.Type, superName) {
			c.partial = true
			continue
		}
		c.partial = c.partial || super.partial
		for _, t := range super.ancestors {
			if !slices.Contains(c.ancestors, t) {
				c.ancestors = append(c.ancestors, t)
			}
		}
		if super.unloadable != nil && super.Valid() && super.Origin() == graph.Project && len(super.faults) > 0 {
			inherited = super.unloadable // it is reported there
		} else if f := cmp.Or(super.unloadable, supertypeFault(c.Type, super.Type, i >= 0)); f != nil {
			c.faults = append(c.faults, f)
		}
	}
	c.faults = append(c.faults, overriddenFinals(c)...)
	if len(c.faults) > 0 {
		inherited = c.faults[0]
	}
	if c.unloadable = nil; inherited != nil {
		c.unloadable = &fault{inherited.problem, name, "needs " + inherited.to + ", which " + inherited.reason, inherited.cause}
	}
	return c
}

// supertypeFault is step 3 or 4 of JVMS 5.3.5.
func supertypeFault(t, super graph.Type, asInterface bool) *fault {
	switch {
	case !super.Valid() || t.Origin() == graph.JDK:
		return nil
	case super.Is(segment.Interface) != asInterface:
		return wrongKind(super)
	case super.Class().LinkFlags().Has(segment.Final):
		return classFault(Final, super.Name(), "is final")
	case super.Is(segment.Sealed) && super.Package() != t.Package() && super.Root() != t.Root():
		return classFault(Final, super.Name(), "is sealed")
	}
	return hiddenFrom(t, super)
}

func wrongKind(t graph.Type) *fault {
	if t.Is(segment.Interface) {
		return classFault(Incompatible, t.Name(), "is an interface, not a class")
	}
	return classFault(Incompatible, t.Name(), "is a class, not an interface")
}

func overriddenFinals(c *class) (faults []*fault) {
	if c.Origin() == graph.JDK {
		return nil
	}
	for _, super := range c.ancestors[1:] {
		// What was compiled together agrees, and Object's final methods never change.
		if super.Root() == c.Root() || super.Is(segment.Interface) || super.Name() == objectName {
			continue
		}
		for m := range super.Methods() {
			if !m.Is(segment.Final) || m.Is(segment.Private|segment.Static) || !m.Is(segment.Public|segment.Protected) && super.Package() != c.Package() {
				continue
			}
			if own, ok := c.Declared(m.Name(), m.Descriptor()); ok && !own.Is(segment.Private|segment.Static) {
				faults = append(faults, methodFault(Final, m, "is final, and so cannot be overridden"))
			}
		}
	}
	return faults
}

// hiddenFrom is JVMS 5.4.4 for a class.
func hiddenFrom(from, t graph.Type) *fault {
	if t.Class().LinkFlags().Has(segment.Public) || t.Package() == from.Package() {
		return nil
	}
	return classFault(Inaccessible, t.Name(), "is not public")
}

// resolveClass is JVMS 5.4.3.1, for a name or an array's descriptor.
func (l *linker) resolveClass(from graph.Type, name string) (*class, *fault) {
	if element, isArray := strings.CutPrefix(name, "["); isArray {
		var f *fault
		if element, ok := strings.CutPrefix(strings.TrimLeft(element, "["), "L"); ok {
			_, f = l.resolveClass(from, dotted(strings.TrimSuffix(element, ";")))
		}
		return l.load(objectName), f
	}
	c := l.load(name)
	if c.unloadable != nil {
		return c, c.unloadable
	}
	return c, hiddenFrom(from, c.Type)
}

// accessProblem returns why from cannot use a member that it names through owner, or "",
// by JVMS 5.4.4.
func (l *linker) accessProblem(from graph.Type, owner *class, declaring graph.Type, flags segment.Flags) string {
	switch {
	case flags.Has(segment.Public) || from == declaring:
		return ""
	case flags.Has(segment.Private):
		if cmp.Or(from.Class().NestHost(), from.Name()) == cmp.Or(declaring.Class().NestHost(), declaring.Name()) {
			return ""
		}
		return "is private"
	case from.Package() == declaring.Package():
		return ""
	case !flags.Has(segment.Protected):
		return "is package-private"
	}
	user := l.load(from.Name())
	related := flags.Has(segment.Static) || slices.Contains(user.ancestors, owner.Type) || slices.Contains(owner.ancestors, from)
	if related && slices.Contains(user.ancestors, declaring) || user.unloadable != nil || user.partial {
		return ""
	}
	return "is protected"
}

func staticFault(isStatic, wanted bool) string {
	switch {
	case isStatic == wanted:
		return ""
	case isStatic:
		return "is static"
	}
	return "is not static"
}

// resolveField is JVMS 5.4.3.2, and the linking checks of the field instructions.
func (l *linker) resolveField(from graph.Type, owner *class, op segment.Op, ref segment.Ref) (graph.Type, *fault) {
	declaring, field, ok := l.ResolveField(owner.Type, ref.Name(), ref.Descriptor())
	fail := func(problem Problem, reason string) (graph.Type, *fault) {
		at := cmp.Or(declaring, owner.Type).Name()
		return declaring, &fault{problem, symbol.FieldID(at, ref.Name()), reason, at}
	}
	if !ok {
		for i := range owner.Class().NumFields() {
			if other := owner.Class().Field(i); other.Name() == ref.Name() {
				return fail(MissingField, "has the type "+fieldType(other.Descriptor())+", not "+fieldType(ref.Descriptor()))
			}
		}
		return fail(MissingField, "is missing")
	}
	flags := field.Flags()
	if reason := l.accessProblem(from, owner, declaring, flags); reason != "" {
		return fail(Inaccessible, reason)
	}
	if reason := staticFault(flags.Has(segment.Static), op == segment.OpGetStatic || op == segment.OpPutStatic); reason != "" {
		return fail(Incompatible, reason)
	}
	if flags.Has(segment.Final) && declaring != from && (op == segment.OpPutField || op == segment.OpPutStatic) {
		return fail(Final, "is final")
	}
	if flags.Has(segment.Deprecated) && declaring.Origin() == graph.Library {
		return fail(Deprecated, "is deprecated")
	}
	return declaring, nil
}

func fieldType(descriptor string) string { return symbol.Return("()" + descriptor) }

// resolveMethod is JVMS 5.4.3.3 and 5.4.3.4, and the linking checks of the invoke
// instructions. The method is valid if the call goes ahead.
func (l *linker) resolveMethod(from graph.Method, owner *class, op segment.Op, ref segment.Ref) (graph.Method, *fault) {
	if owner.Is(segment.Interface) != ref.IsInterface() {
		return graph.Method{}, wrongKind(owner.Type)
	}
	m, ok := l.methods[ref]
	if !ok {
		m, _ = l.Resolve(owner.Type, ref.Name(), ref.Descriptor())
		if !m.Valid() && owner.partial && ref.Name() != constructor {
			m, _ = l.Resolve(l.load(objectName).Type, ref.Name(), ref.Descriptor())
		}
		l.methods[ref] = m
	}
	if !m.Valid() {
		return m, missingMethod(owner, ref)
	}
	flags := m.Code().Flags()
	accessProblem := l.accessProblem(from.Type, owner, m.Type, flags)
	switch {
	case strings.HasPrefix(ref.Owner(), "["):
		accessProblem = "" // an array's clone is public
	case flags.Has(segment.Protected) && m.Name() == constructor && m.Type.Package() != from.Type.Package():
		if op != segment.OpSpecial || from.Name() != constructor || from.Type.Class().Super() != owner.Name() {
			accessProblem = "is protected" // only super(...) may call it
		}
	}
	if accessProblem != "" {
		return graph.Method{}, methodFault(Inaccessible, m, accessProblem)
	}
	if reason := staticFault(flags.Has(segment.Static), op == segment.OpStatic); reason != "" {
		return graph.Method{}, methodFault(Incompatible, m, reason)
	}
	if op == segment.OpSpecial && flags.Has(segment.Abstract) {
		return graph.Method{}, methodFault(Abstract, m, "is abstract")
	}
	if flags.Has(segment.Deprecated) && m.Type.Origin() == graph.Library {
		return m, methodFault(Deprecated, m, "is deprecated")
	}
	return m, nil
}

func missingMethod(owner *class, ref segment.Ref) *fault {
	f := &fault{MissingMethod, symbol.MethodID(owner.Name(), ref.Name(), ref.Descriptor()), "is missing", owner.Name()}
	parameters, _, _ := strings.Cut(ref.Descriptor(), ")")
	for _, t := range owner.ancestors {
		for m := range t.Methods() {
			if m.Name() == ref.Name() && m.Name() != constructor && !m.Generated() && strings.HasPrefix(m.Descriptor(), parameters+")") {
				f.reason = "returns " + symbol.Return(m.Descriptor()) + ", not " + symbol.Return(ref.Descriptor())
				return f
			}
		}
	}
	return f
}

// selectMethod is JVMS 5.4.6. The method is valid if there is no fault.
func (l *linker) selectMethod(receiver graph.Type, resolved graph.Method) (graph.Method, *fault) {
	m, ok := l.Select(receiver, resolved)
	if !ok && l.load(receiver.Name()).partial {
		return resolved, nil // what is missing may implement it
	}
	switch {
	case ok && !m.Is(segment.Abstract):
		if resolved.Type.Is(segment.Interface) && !m.Is(segment.Public|segment.Private) {
			return graph.Method{}, methodFault(Inaccessible, resolved, "is not public in "+m.Type.Name())
		}
		return m, nil
	case !ok && !resolved.Is(segment.Abstract) && l.defaults(receiver, resolved) > 1:
		return graph.Method{}, methodFault(Incompatible, resolved, "conflicts with another default method in "+receiver.Name())
	}
	return graph.Method{}, methodFault(Abstract, cmp.Or(m, resolved), "is abstract, with no implementation in "+receiver.Name())
}

// defaults counts the default methods like m that t inherits.
func (l *linker) defaults(t graph.Type, m graph.Method) (n int) {
	for _, super := range l.load(t.Name()).ancestors {
		if other, ok := super.Declared(m.Name(), m.Descriptor()); ok && super.Is(segment.Interface) && !other.Is(segment.Abstract|segment.Static|segment.Private) {
			n++
		}
	}
	return n
}

// unimplemented returns the faults that calls can meet on an object of class c, or on a
// lambda of the interface c that supplies the methods that supplied accepts.
func (l *linker) unimplemented(c *class, supplied func(graph.Method) bool) (faults []*fault) {
	seen := map[[2]string]bool{}
	for _, super := range c.ancestors {
		if !super.Is(segment.Abstract | segment.Interface) {
			continue
		}
		for m := range super.Methods() {
			signature := [2]string{m.Name(), m.Descriptor()}
			inherited := m.Is(segment.Abstract) || super.Is(segment.Interface) && m.Is(segment.Public) && !m.Is(segment.Static)
			if !inherited || seen[signature] || supplied != nil && supplied(m) {
				continue
			}
			seen[signature] = true
			if _, f := l.selectMethod(c.Type, m); f != nil {
				faults = append(faults, f)
			}
		}
	}
	return faults
}

func dotted(internalName string) string { return strings.ReplaceAll(internalName, "/", ".") }
