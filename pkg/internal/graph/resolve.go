package graph

import (
	"slices"

	"jatlas/pkg/internal/index/segment"
)

// Resolve returns the method that a reference to owner means, by JVMS 5.4.3.3
// for a class and 5.4.3.4 for an interface. It does not check access.
func (cp *Classpath) Resolve(owner Type, name, descriptor string) (Method, bool) {
	if name == constructor || name == initializer {
		return owner.Declared(name, descriptor)
	}
	return cp.resolve(owner, signatureOf(name, descriptor))
}

// resolveLike is Resolve for the name and descriptor of a method that is no constructor.
func (cp *Classpath) resolveLike(owner Type, m Method) (Method, bool) {
	return cp.resolve(owner, m.signature())
}

func (cp *Classpath) resolve(owner Type, wanted signature) (Method, bool) {
	for _, class := range cp.ancestry(owner).classes {
		m, ok := class.declared(wanted)
		if !ok {
			m, ok = signaturePolymorphic(class, wanted)
		}
		// An interface inherits only the public instance methods of Object.
		if ok && (class == owner || !owner.Is(segment.Interface) || m.Is(segment.Public) && !m.Is(segment.Static)) {
			return m, true
		}
	}
	specific := cp.maximallySpecific(make([]Method, 0, 8), owner, wanted)
	if m, ok := onlyDefault(specific); ok {
		return m, true
	}
	if len(specific) == 0 {
		return Method{}, false
	}
	return specific[0], true
}

// signaturePolymorphic finds MethodHandle.invoke and its like (JVMS 2.9.3),
// which match any descriptor.
func signaturePolymorphic(class Type, like signature) (Method, bool) {
	if owner := class.Name(); owner == "java.lang.invoke.MethodHandle" || owner == "java.lang.invoke.VarHandle" {
		for m := range class.methodsHashed(like.hash) {
			if m.Is(segment.Native) && m.Is(segment.Varargs) {
				return m, true
			}
		}
	}
	return Method{}, false
}

// maximallySpecific returns t's superinterface methods of that name and
// descriptor that no subinterface's method hides. It appends them to an empty list.
func (cp *Classpath) maximallySpecific(found []Method, t Type, wanted signature) []Method {
	for _, super := range cp.ancestry(t).types {
		if !super.Is(segment.Interface) {
			continue
		}
		if m, ok := super.declared(wanted); ok && !m.Is(segment.Private|segment.Static) {
			found = append(found, m)
		}
	}
	if len(found) < 2 {
		return found
	}
	all := append(make([]Method, 0, 16), found...)
	return slices.DeleteFunc(found, func(m Method) bool {
		return slices.ContainsFunc(all, func(below Method) bool { return slices.Contains(cp.ancestry(below.Type).types[1:], m.Type) })
	})
}

func onlyDefault(methods []Method) (Method, bool) {
	var only Method
	for _, m := range methods {
		if !m.Is(segment.Abstract) {
			if only.Valid() {
				return Method{}, false
			}
			only = m
		}
	}
	return only, only.Valid()
}

// Select returns the method that a virtual call of resolved runs on an object
// of class receiver, by JVMS 5.4.6. The result can be abstract, or a bridge.
func (cp *Classpath) Select(receiver Type, resolved Method) (Method, bool) {
	if resolved.Is(segment.Private) {
		return resolved, true
	}
	wanted := resolved.signature()
	for _, class := range cp.ancestry(receiver).classes {
		if class.Is(segment.Interface) {
			continue // the receiver is a lambda, whose class extends Object
		}
		if m, ok := class.declared(wanted); ok && cp.canOverride(m, resolved, 0) {
			return m, true
		}
	}
	return onlyDefault(cp.maximallySpecific(make([]Method, 0, 8), receiver, wanted))
}

// canOverride is JVMS 5.4.5, for two methods of one name and descriptor.
func (cp *Classpath) canOverride(m, above Method, depth int) bool {
	switch {
	case m.Is(segment.Private|segment.Static) || above.Is(segment.Private) || depth > 8:
		return false
	case above.Is(segment.Public|segment.Protected) || m.Type.Package() == above.Type.Package():
		return true
	}
	for class := range cp.Superclasses(m.Type) {
		if class == above.Type {
			break
		}
		between, ok := class.declared(m.signature())
		if ok && class != m.Type && between.Is(segment.Public|segment.Protected) && cp.canOverride(between, above, depth+1) {
			return true
		}
	}
	return false
}

// ResolveField returns the field that a reference to owner means, and the type
// that declares it, by JVMS 5.4.3.2.
func (cp *Classpath) ResolveField(owner Type, name, descriptor string) (Type, segment.Field, bool) {
	for _, class := range cp.ancestry(owner).classes {
		if field, ok := class.Class().FindField(name, descriptor); ok {
			return class, field, true
		}
		for i := range class.Class().NumInterfaces() {
			direct, ok := cp.Type(class.Class().Interface(i))
			if !ok {
				continue
			}
			for _, super := range cp.ancestry(direct).types {
				if field, ok := super.Class().FindField(name, descriptor); ok {
					return super, field, true
				}
			}
		}
	}
	return Type{}, segment.Field{}, false
}

// Runs returns the method in source that a virtual call of resolved runs on an
// object of class t: the one selected, with bridges followed.
func (t Type) Runs(resolved Method) (Method, bool) {
	m, ok := t.Home().Select(t, resolved)
	for hops := 0; ok && hops < 4; hops++ {
		next, virtual := m.bridged()
		if !next.Valid() {
			break
		}
		if m = next; virtual {
			m, ok = t.Home().Select(t, next)
		}
	}
	return m, ok && !m.Is(segment.Abstract)
}

// bridged returns the method that a bridge calls, and whether it dispatches.
// A bridge that also boxes or checks its arguments calls its target last.
func (m Method) bridged() (target Method, virtual bool) {
	if !m.Is(segment.Bridge) {
		return Method{}, false
	}
	cp := m.Type.Home()
	for site := range m.Code().Sites() {
		if !isInvoke(site.Op) || !m.Type.Extends(site.Ref.Owner()) {
			continue
		}
		if owner, ok := cp.Type(site.Ref.Owner()); ok {
			target, _ = cp.Resolve(owner, site.Ref.Name(), site.Ref.Descriptor())
			virtual = isVirtual(site.Op)
		}
	}
	return target, virtual
}

// Unbridged returns the method in source that m stands for.
func (m Method) Unbridged() Method {
	for range 4 {
		next, _ := m.bridged()
		if !next.Valid() {
			break
		}
		m = next
	}
	return m
}

func isVirtual(op segment.Op) bool { return op == segment.OpVirtual || op == segment.OpInterface }

func isInvoke(op segment.Op) bool {
	return isVirtual(op) || op == segment.OpSpecial || op == segment.OpStatic
}
