package segment

// Flags holds the JVM's access flags in its low 16 bits, and ours above. Those of
// a nested class come from its InnerClasses entry, and so are as in the source.
type Flags uint32

// The JVM's flags. On a field, Bridge's bit means volatile and Varargs' transient.
const (
	Public         Flags = 0x1
	Private        Flags = 0x2
	Protected      Flags = 0x4
	Static         Flags = 0x8
	Final          Flags = 0x10
	Bridge         Flags = 0x40
	Varargs        Flags = 0x80
	Native         Flags = 0x100
	Interface      Flags = 0x200
	Abstract       Flags = 0x400
	Synthetic      Flags = 0x1000 // also set by the attribute of that name
	AnnotationType Flags = 0x2000
	Enum           Flags = 0x4000

	superFlag  Flags = 0x20 // of a class, and without meaning since Java 8
	moduleFlag Flags = 0x8000
)

// Our flags. Every anonymous, local or member class is Nested, and none is both
// Anonymous and Local.
const (
	Record Flags = 1 << (16 + iota)
	Anonymous
	Local
	Nested
	Sealed
	Deprecated
	// Broken marks a method that the Eclipse compiler replaced by a throw, and a
	// class that has such a method or was compiled with types missing.
	Broken
	// These mark a method that has an OpLambda, and one with a site that may be reflective.
	MakesLambdas
	MayReflect
)

// Has reports whether any of the given flags is set.
func (f Flags) Has(some Flags) bool { return f&some != 0 }
