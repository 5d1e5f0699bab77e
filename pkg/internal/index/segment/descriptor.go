package segment

import (
	"encoding/binary"
	"slices"
	"strings"
)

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

// splitMethod appends the parameter types of a method descriptor, and returns its result type.
func splitMethod(parameters []string, descriptor string) (_ []string, result string) {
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
	if len(element) == 1 {
		name = primitiveNames[element[0]]
	}
	if len(element) == len(descriptor) {
		return name
	}
	return name + strings.Repeat("[]", len(descriptor)-len(element))
}

var primitiveNames = [256]string{'B': "byte", 'C': "char", 'D': "double", 'F': "float", 'I': "int", 'J': "long", 'S': "short", 'Z': "boolean", 'V': "void"}

// classSourceName is sourceName for the name in a Class constant.
func classSourceName(name string) string {
	if strings.HasPrefix(name, "[") {
		return sourceName(name)
	}
	return dotted(name)
}

func dotted(internalName string) string {
	if internalName == "" {
		return ""
	}
	return asString(appendDotted(make([]byte, 0, len(internalName)+7), internalName))
}

// appendDotted appends a name with dots for its slashes, eight bytes at a time.
func appendDotted(to []byte, name string) []byte {
	const eachByte, lowBits = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	to = append(slices.Grow(to, len(name)+7), name...)
	for rest := to[len(to)-len(name) : len(to)+7]; len(rest) >= 8; rest = rest[8:] {
		word := binary.LittleEndian.Uint64(rest)
		differences := word ^ '/'*eachByte
		slashes := ^(differences&lowBits + lowBits | differences | lowBits) // the top bit of each
		binary.LittleEndian.PutUint64(rest, word-slashes>>7)                // a dot is one less
	}
	return to
}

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
