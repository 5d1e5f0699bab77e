package segment

import (
	"slices"
	"strings"
)

const (
	methodType      = "java.lang.reflect.Method"
	constructorType = "java.lang.reflect.Constructor"
)

// IsReflective reports whether a method of the JDK runs code, or finds code to run,
// that no instruction names. Its calls have their arguments recorded.
func IsReflective(owner, name string) bool {
	switch owner {
	case classType:
		return lookupResult(owner, name) != ValueUnknown ||
			name == "forName" || name == "newInstance" || name == "getField" || name == "getDeclaredField" || name == "getEnumConstants"
	case lookupType:
		return lookupResult(owner, name) != ValueUnknown || name == "ensureInitialized"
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

// LoadsClass reports whether a method finds a class by its name.
func LoadsClass(owner, name string) bool {
	return name == "loadClass" || name == "forName" && owner == classType || name == "findClass" && owner == lookupType
}

// The aims of reflective calls, beside the name of one method.
const (
	AimAnyMethod = "*"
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
	if strings.HasPrefix(c.owner, "java.io.") || c.name == "bind" || lookupResult(c.owner, c.name) == valueMembers {
		return true
	}
	inexact := func(v Value) bool { return v.Kind != ValueString && v.Kind != ValueClass && v.Kind != ValueMember }
	for i, v := range arguments {
		matters := c.types[i] == "Ljava/lang/String;" || c.types[i] == "Ljava/lang/Class;" || c.types[i] == "" && c.owner != lookupType
		if matters && (v.Kind != ValueChoice && inexact(v) || slices.ContainsFunc(v.Items, inexact)) {
			return true
		}
	}
	return false
}

func (b *Builder) tagOpenReflection(name string, arguments []Value) {
	b.tag(TagOpenReflection, "")
	b.tag(TagOpenReflection, Aim(name, arguments))
}
