// Package symbol spells the names of types and members, and reads them back.
//
// A type's binary name is dotted: shop.Order$Line. Its class part is what
// follows the package, Order$Line, and its simple name is Line. An ID is a
// binary name, or one followed by a member: shop.Order#total(int[]) or
// shop.Order#id. A descriptor is spelled as in JVMS 4.3.
//
// The package sees only text. It takes "$" for nesting even in the rare type
// that has one in its own name, and leaves it to the caller to find out which
// reading of an input exists.
package symbol

import "strings"

// The names of constructors and class initializers.
const (
	Constructor      = "<init>"
	ClassInitializer = "<clinit>"
)

// MethodID returns the ID of a method.
func MethodID(owner, name, descriptor string) string {
	var scratch [192]byte
	id := append(append(append(append(scratch[:0], owner...), '#'), name...), '(')
	for rest, first := strings.TrimPrefix(descriptor, "("), true; rest != "" && rest[0] != ')'; first = false {
		if !first {
			id = append(id, ',')
		}
		id, rest = appendType(id, rest)
	}
	return string(append(id, ')'))
}

// FieldID returns the ID of a field.
func FieldID(owner, name string) string { return owner + "#" + name }

// Params returns the parameter types of a method descriptor, as IDs spell them.
func Params(descriptor string) []string {
	var params []string
	var scratch [96]byte
	for rest := strings.TrimPrefix(descriptor, "("); rest != "" && rest[0] != ')'; {
		var param []byte
		param, rest = appendType(scratch[:0], rest)
		params = append(params, string(param))
	}
	return params
}

// Arity returns the number of parameters of a method descriptor.
func Arity(descriptor string) (count int) {
	for rest := strings.TrimPrefix(descriptor, "("); rest != "" && rest[0] != ')'; count++ {
		if rest = strings.TrimLeft(rest, "["); strings.HasPrefix(rest, "L") {
			_, rest, _ = strings.Cut(rest, ";")
		} else if rest != "" {
			rest = rest[1:]
		}
	}
	return count
}

// Return returns the result type of a method descriptor, or the type of a
// field descriptor.
func Return(descriptor string) string {
	result, _ := appendType(nil, descriptor[strings.LastIndexByte(descriptor, ')')+1:])
	return string(result)
}

var primitives = [256]string{'B': "byte", 'C': "char", 'D': "double", 'F': "float", 'I': "int", 'J': "long", 'S': "short", 'V': "void", 'Z': "boolean"}

// appendType spells the first type in a descriptor. It consumes something of
// any descriptor that is not empty, however malformed.
func appendType(dst []byte, descriptor string) (spelled []byte, rest string) {
	rest = strings.TrimLeft(descriptor, "[")
	dimensions := len(descriptor) - len(rest)
	switch {
	case rest == "":
	case rest[0] == 'L':
		var name string
		name, rest, _ = strings.Cut(rest[1:], ";")
		start := len(dst)
		dst = append(dst, name...)
		for i := start; i < len(dst); i++ {
			if dst[i] == '/' {
				dst[i] = '.'
			}
		}
	default:
		dst, rest = append(dst, primitives[rest[0]]...), rest[1:]
	}
	for range dimensions {
		dst = append(dst, "[]"...)
	}
	return dst, rest
}

// Split takes an ID apart. The parameter list keeps its parentheses, and is
// empty for a field or a type.
func Split(id string) (owner, member, params string) {
	owner, member, _ = strings.Cut(id, "#")
	if open := strings.LastIndexByte(member, '('); open >= 0 {
		return owner, member[:open], member[open:]
	}
	return owner, member, ""
}

// Package returns the package of a binary name, which may be empty.
func Package(binary string) string { return binary[:max(strings.LastIndexByte(binary, '.'), 0)] }

// ClassPart returns a binary name without its package.
func ClassPart(binary string) string { return binary[strings.LastIndexByte(binary, '.')+1:] }

// SimpleName returns the name under which a type is declared. It is empty for
// an anonymous class.
func SimpleName(binary string) string {
	for i := len(binary) - 1; i >= 0; i-- {
		switch c := binary[i]; {
		case c > '.':
		case c == '.':
			return binary[i+1:]
		case c == '$' && i > 0 && binary[i-1] != '.' && i < len(binary)-1:
			for i++; i < len(binary) && isDigit(binary[i]); {
				i++
			}
			return binary[i:]
		}
	}
	return binary
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// Short returns an ID without its packages, Order#total(String[],int), which
// Parse accepts. The name of a node that is not Java is left whole.
func Short(id string) string {
	if hasNodePrefix(id) {
		return id
	}
	owner, member, params := Split(id)
	if member == "" {
		return ClassPart(owner)
	}
	return ClassPart(owner) + "#" + member + ShortParams(params)
}

// ShortParams drops the packages from the parameter list that Split returns.
func ShortParams(params string) string {
	if !strings.Contains(params, ".") {
		return params
	}
	types := strings.Split(params[1:], ",")
	for i, name := range types {
		types[i] = ClassPart(name)
	}
	return "(" + strings.Join(types, ",")
}

// Colon returns an ID as analyzeCallGraph spells it: shop.Order:total(int).
func Colon(id string) string { return strings.Replace(id, "#", ":", 1) }

// hasNodePrefix reports whether name starts like sql:shop.OrderMapper.insert.
func hasNodePrefix(name string) bool {
	prefix, rest, _ := strings.Cut(name, ":")
	return prefix != "" && rest != "" && rest[0] != ':' && strings.Trim(prefix, "abcdefghijklmnopqrstuvwxyz-") == ""
}

// isRequest reports whether name is a route with no prefix: "GET /orders", "/orders" or a URL.
func isRequest(name string) bool {
	if verb, rest, ok := strings.Cut(name, " "); ok && strings.Trim(strings.ToUpper(verb), "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" {
		name = strings.TrimSpace(rest)
	}
	return strings.HasPrefix(name, "/") || strings.HasPrefix(name, "http://") || strings.HasPrefix(name, "https://")
}
