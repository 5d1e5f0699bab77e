package segment

import (
	"cmp"
	"slices"
	"strings"
)

const (
	methodType      = "java.lang.reflect.Method"
	constructorType = "java.lang.reflect.Constructor"
	bundleType      = "java.util.ResourceBundle"
)

// IsReflective reports whether a method of the JDK runs code, or finds code to run,
// that no instruction names. Its calls have their arguments recorded.
func IsReflective(owner, name string) bool {
	switch owner {
	case classType:
		return lookupResult(owner, name) != ValueUnknown ||
			name == "forName" || name == "newInstance" || name == "getField" || name == "getDeclaredField" || name == "getEnumConstants"
	case lookupType:
		return lookupResult(owner, name) != ValueUnknown || name == "ensureInitialized" || findsStaticField(name)
	case bundleType:
		return name == "getBundle"
	case methodType:
		return name == "invoke"
	case constructorType:
		return name == "newInstance"
	case "java.util.ServiceLoader":
		return name == "load" || name == "loadInstalled"
	case "java.io.ObjectOutput", "java.io.ObjectOutputStream":
		return name == "writeObject" || name == "writeUnshared"
	case "java.io.ObjectInput", "java.io.ObjectInputStream":
		return name == "readObject" || name == "readUnshared" || name == "registerValidation"
	}
	return false
}

func findsStaticField(name string) bool {
	return name == "findStaticGetter" || name == "findStaticSetter" || name == "findStaticVarHandle"
}

// LoadsClass reports whether a method finds a class by its name.
func LoadsClass(owner, name string) bool {
	return name == "loadClass" || name == "forName" && owner == classType || name == "findClass" && owner == lookupType
}

// namesField reports whether a method finds or sets a field by its name, which follows its class
// or its object among the arguments. Libraries and tests have many such helpers, under a few names.
func namesField(owner, name string) bool {
	switch name {
	case "getField", "getDeclaredField":
		return owner == classType
	case "findVarHandle", "findStaticVarHandle", "findSetter", "findStaticSetter":
		return owner == lookupType
	case "findField", "setField", "setFieldValue", "setInternalState", "writeField", "writeDeclaredField", "writeStaticField", "writeDeclaredStaticField":
		return true
	}
	return false
}

// EveryField stands in a [TagField] for the name, where a call ListsFields.
const EveryField = "*"

// ListsFields reports whether a method finds all the fields of a class.
func ListsFields(owner, name string) bool {
	return owner == classType && (name == "getFields" || name == "getDeclaredFields")
}

// The aims of reflective calls, beside the name of one method.
const (
	AimAnyMethod = "*"
	AimField     = "<field>"
	AimLifecycle = "<init>" // constructors, initializers, providers and callbacks
)

// Aim returns what a reflective method of that name can reach with the given arguments.
func Aim(name string, arguments []Value) string {
	position := 2
	switch name {
	case "getMethod", "getDeclaredMethod":
		position = 1
	case "findVirtual", "findStatic", "findSpecial", "bind":
	case "invoke", "getMethods", "getDeclaredMethods":
		return AimAnyMethod
	case "getField", "getDeclaredField":
		return AimField
	default:
		return AimLifecycle
	}
	if position < len(arguments) && arguments[position].Kind == ValueString {
		return arguments[position].Text
	}
	return AimAnyMethod
}

// isOpen reports whether a reflective call's own method leaves its class or its name unknown.
func (c *call) isOpen(arguments []Value) bool {
	if strings.HasPrefix(c.owner, "java.io.") || c.name == "bind" || c.owner == bundleType || lookupResult(c.owner, c.name) == valueMembers {
		return true
	}
	for i, v := range arguments {
		matters := c.types[i] == "Ljava/lang/String;" || c.types[i] == "Ljava/lang/Class;" || c.types[i] == "" && c.owner != lookupType
		if matters && !isExact(v) {
			return true
		}
	}
	return false
}

func isExact(v Value) bool {
	if v.Kind == ValueChoice {
		return !slices.ContainsFunc(v.Items, func(choice Value) bool { return !isExact(choice) })
	}
	return v.Kind == ValueString || v.Kind == ValueClass || v.Kind == ValueMember
}

func (b *Builder) tagOpenReflection(name string, arguments []Value) {
	b.tag(TagOpenReflection, "")
	b.tag(TagOpenReflection, Aim(name, arguments))
}

// What a reflective call may run if its method does not show its class.
const (
	RunsInitializers  = "initializers"
	RunsConstructors  = "constructors"
	RunsCallbacks     = "callbacks" // of providers and serialization
	RunsPublicMethods = "public methods"
	RunsMethods       = "methods"
)

// Unaimed returns what a reflective site may run in any class, until its values are followed.
// That is nothing if its own method shows the class, and only initializers if it shows a name.
func (s Site) Unaimed() []string {
	if op := cmp.Or(s.Handle, s.Op); op > OpInterface {
		return nil
	}
	return unaimed(s.Ref.Owner(), s.Ref.Name(), s.Arguments())
}

func unaimed(owner, name string, arguments []Value) []string {
	class := 0
	if owner == lookupType {
		class = 1
	}
	if !IsReflective(owner, name) || class < len(arguments) && isExact(arguments[class]) && !strings.HasPrefix(owner, "java.io.") && name != "bind" {
		return nil
	}
	runs := []string{RunsInitializers}
	switch aim := Aim(name, arguments); {
	case aim == AimAnyMethod && strings.HasPrefix(name, "getMethod"):
		return append(runs, RunsPublicMethods)
	case aim == AimAnyMethod:
		return append(runs, RunsMethods)
	case name == "newInstance" || strings.Contains(name, "Constructor"):
		return append(runs, RunsConstructors)
	case owner != classType && owner != lookupType || name == "getEnumConstants":
		return append(runs, RunsCallbacks)
	}
	return runs
}

func (b *Builder) tagUnaimed(owner, name string, arguments []Value) {
	for _, runs := range unaimed(owner, name, arguments) {
		b.writeTag(TagUnaimed.Of(runs), int(b.size(className)))
	}
}
