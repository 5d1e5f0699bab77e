package segment

import "strings"

// cutType splits the first field type off a descriptor. A malformed one is taken whole.
func cutType(descriptor string) (first, rest string) {
	n := len(descriptor) - len(strings.TrimLeft(descriptor, "["))
	if strings.HasPrefix(descriptor[n:], "L") {
		if n = strings.IndexByte(descriptor, ';'); n < 0 {
			return descriptor, ""
		}
	}
	n = min(n+1, len(descriptor))
	return descriptor[:n], descriptor[n:]
}

// splitMethod returns the parameter types and the result type of a method descriptor.
func splitMethod(descriptor string) (parameters []string, result string) {
	rest := strings.TrimPrefix(descriptor, "(")
	for rest != "" && rest[0] != ')' {
		var parameter string
		parameter, rest = cutType(rest)
		parameters = append(parameters, parameter)
	}
	return parameters, strings.TrimPrefix(rest, ")")
}

// firstParameter returns the type of a method descriptor's first parameter, or "".
func firstParameter(descriptor string) string {
	if first, _ := cutType(strings.TrimPrefix(descriptor, "(")); first != ")" {
		return first
	}
	return ""
}

// elementClass returns the class that a field type names, or that it is an array
// of, still with slashes. It returns "" for primitives and arrays of them.
func elementClass(descriptor string) string {
	if name, ok := strings.CutPrefix(strings.TrimLeft(descriptor, "["), "L"); ok {
		return strings.TrimSuffix(name, ";")
	}
	return ""
}

// sourceName spells a field type, or V, as "int" or "java.util.Map$Entry[]".
func sourceName(descriptor string) string {
	element := strings.TrimLeft(descriptor, "[")
	name := dotted(elementClass(element))
	if i := strings.Index("BCDFIJSZV", element); len(element) == 1 && i >= 0 {
		name = [...]string{"byte", "char", "double", "float", "int", "long", "short", "boolean", "void"}[i]
	}
	return name + strings.Repeat("[]", len(descriptor)-len(element))
}

// classSourceName is sourceName for the name in a Class constant.
func classSourceName(name string) string {
	if strings.HasPrefix(name, "[") {
		return sourceName(name)
	}
	return dotted(name)
}

func dotted(internalName string) string { return strings.ReplaceAll(internalName, "/", ".") }

// slots returns how many stack or local slots a value of a field type takes.
func slots(descriptor string) int {
	switch descriptor {
	case "V":
		return 0
	case "J", "D":
		return 2
	}
	return 1
}
