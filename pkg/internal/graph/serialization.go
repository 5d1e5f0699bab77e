package graph

import (
	"slices"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

const (
	serializable = "java.io.Serializable"
	transient    = segment.Varargs // on a field
)

// A hook is a method that serialization finds by name.
type hook struct {
	name       string
	signature  signature
	everyClass bool // it runs for each class in the hierarchy, not just the nearest
}

func hookOf(name, descriptor string, everyClass bool) hook {
	return hook{name, signatureOf(name, descriptor), everyClass}
}

var (
	writeReplace = hookOf("writeReplace", "()Ljava/lang/Object;", false)
	readResolve  = hookOf("readResolve", "()Ljava/lang/Object;", false)

	writeHooks = []hook{
		hookOf("writeObject", "(Ljava/io/ObjectOutputStream;)V", true),
		writeReplace,
		hookOf("writeExternal", "(Ljava/io/ObjectOutput;)V", false),
	}
	readHooks = []hook{
		hookOf("readObject", "(Ljava/io/ObjectInputStream;)V", true),
		hookOf("readObjectNoData", "()V", true),
		readResolve,
		hookOf("readExternal", "(Ljava/io/ObjectInput;)V", false),
	}
	allHooks      = slices.Concat(writeHooks, readHooks)
	swappingHooks = []hook{writeReplace, readResolve}
)

// isSerializationHook is true of each method that serialization runs, but for constructors and initializers.
func isSerializationHook(m Method) bool {
	row := m.row()
	return row.hash == validateHash || slices.ContainsFunc(allHooks, func(h hook) bool { return h.signature.whole == row.signature })
}

var validateHash = nameHash("validateObject")

func (w *Walker) serializationHooks(t Type, hooks []hook) (methods []Method) {
	if !t.Extends(serializable) {
		return nil
	}
	for _, h := range hooks {
		for _, class := range t.homeAncestry().classes {
			m, ok := class.declared(h.signature)
			if !ok || m.Is(segment.Static|segment.Abstract) || !w.walks(class.Origin()) {
				continue
			}
			if h.everyClass && class.Extends(serializable) || !h.everyClass && (class == t || !m.Is(segment.Private)) {
				methods = append(methods, m)
			}
			if !h.everyClass {
				break
			}
		}
	}
	return methods
}

// serialization adds what writing, reading or validating an object of class t runs.
func (r *reflectiveCall) serialization(t Type, kind Kind) {
	if !t.concrete() || r.action != validate && !t.Extends(serializable) {
		return
	}
	var methods []Method
	switch r.action {
	case serialize:
		methods = r.walker.serializationHooks(t, writeHooks)
	case deserialize:
		r.touch(t, kind)
		methods = append(r.walker.serializationHooks(t, readHooks), deserializingConstructors(t)...)
		if len(r.walker.serializationHooks(t, readHooks)) == 0 {
			break
		}
		fallthrough // a hook may have registered the object
	default:
		if t.Extends("java.io.ObjectInputValidation") {
			methods = append(methods, methodsNamed(t, "validateObject", true)...)
		}
	}
	if kind != Possible {
		kind = Callback
	}
	for _, m := range methods {
		if r.walker.walks(m.Type.Origin()) {
			r.edge(m.Node(), m.Node(), kind)
		}
	}
}

// deserializingConstructors returns the constructor that reading an object of class t
// runs, if any: a record's canonical one, an Externalizable's own, or else that of the
// nearest superclass that is not serializable.
func deserializingConstructors(t Type) []Method {
	descriptor := "("
	for _, class := range t.homeAncestry().classes {
		if t.Is(segment.Record) {
			for i := range t.Class().NumFields() {
				if field := t.Class().Field(i); !field.Flags().Has(segment.Static) {
					descriptor += field.Descriptor()
				}
			}
		} else if class.Extends(serializable) && !t.Extends("java.io.Externalizable") {
			continue
		}
		if m, ok := class.Declared(constructor, descriptor+")V"); ok {
			return []Method{m}
		}
		break
	}
	return nil
}

// withFields adds to some classes those in scope that their serialized fields may hold.
func (w *Walker) withFields(types []Type) (all []Type) {
	seen := map[Type]bool{}
	add := func(t Type) {
		if !seen[t] && w.walks(t.Origin()) {
			seen[t], all = true, append(all, t)
		}
	}
	for _, t := range types {
		add(t)
	}
	var read smallSet[Type]
	for i := 0; i < len(all); i++ {
		for _, class := range all[i].homeAncestry().classes {
			if class.Origin() != Project || !class.Extends(serializable) {
				break
			}
			if !read.add(class) {
				break
			}
			for n := range class.Class().NumFields() {
				field := class.Class().Field(n)
				if field.Flags().Has(segment.Static | transient) {
					continue
				}
				for _, name := range slices.Concat(symbol.ClassesIn(field.Descriptor()), symbol.ClassesIn(field.Signature())) {
					if held, ok := class.Home().Type(name); ok && held.Origin() == Project {
						for _, sub := range w.dispatcher.descendantsOf(held) {
							add(sub)
						}
					}
				}
			}
		}
	}
	return all
}
