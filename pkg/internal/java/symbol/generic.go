package symbol

import "strings"

// A Signature is a generic signature or a descriptor as Java source spells it,
// without packages.
type Signature struct {
	TypeParams string   // "<K, V extends Number>", or empty
	Params     []string // of a method
	// Types are a method's result, a field's type, or a class's superclass and
	// then its interfaces.
	Types  []string
	Throws []string
}

// ParseSignature reads the forms of JVMS 4.7.9.1, which include descriptors. It
// reports false for a malformed one.
func ParseSignature(text string) (Signature, bool) {
	r := signatureReader{rest: text}
	var s Signature
	if r.take("<") {
		var params []string
		for r.more() && !r.take(">") {
			params = append(params, r.typeParam())
		}
		s.TypeParams = "<" + strings.Join(params, ", ") + ">"
	}
	if r.take("(") {
		for r.more() && !r.take(")") {
			s.Params = append(s.Params, r.typeName())
		}
	}
	for r.more() {
		if r.take("^") {
			s.Throws = append(s.Throws, r.typeName())
		} else {
			s.Types = append(s.Types, r.typeName())
		}
	}
	return s, !r.bad && len(s.Types) > 0
}

// InSource returns a binary name as source in its package would write it.
func InSource(binary string) string {
	name := ClassPart(binary)
	if SimpleName(binary) == "" || strings.HasPrefix(name, "$") || strings.HasSuffix(name, "$") {
		return name
	}
	return strings.ReplaceAll(name, "$", ".")
}

const maxSignatureDepth = 256

type signatureReader struct {
	rest  string
	depth int
	bad   bool
}

func (r *signatureReader) more() bool { return r.rest != "" && !r.bad }

func (r *signatureReader) take(prefix string) (ok bool) {
	r.rest, ok = strings.CutPrefix(r.rest, prefix)
	return ok
}

func (r *signatureReader) until(stops string) (name string) {
	end := strings.IndexAny(r.rest, stops)
	if end <= 0 {
		r.bad = true
		return ""
	}
	name, r.rest = r.rest[:end], r.rest[end:]
	return name
}

func (r *signatureReader) typeParam() string {
	name := r.until(":")
	var bounds []string
	for r.more() && r.take(":") {
		if !strings.HasPrefix(r.rest, ":") && !r.take("Ljava/lang/Object;") {
			bounds = append(bounds, r.typeName())
		}
	}
	if bounds == nil {
		return name
	}
	return name + " extends " + strings.Join(bounds, " & ")
}

func (r *signatureReader) typeName() string {
	r.depth++
	defer func() { r.depth-- }()
	switch {
	case !r.more() || r.depth > maxSignatureDepth:
	case r.take("["):
		return r.typeName() + "[]"
	case r.take("*"):
		return "?"
	case r.take("+"):
		return "? extends " + r.typeName()
	case r.take("-"):
		return "? super " + r.typeName()
	case r.take("T"):
		name := r.until(";")
		r.take(";")
		return name
	case r.take("L"):
		return r.classType()
	case primitives[r.rest[0]] != "":
		name := primitives[r.rest[0]]
		r.rest = r.rest[1:]
		return name
	}
	r.bad = true
	return ""
}

func (r *signatureReader) classType() string {
	var parts []string
	for more := true; more && !r.bad; more = r.take(".") {
		name := InSource(strings.ReplaceAll(r.until("<.;"), "/", "."))
		if r.take("<") {
			var arguments []string
			for r.more() && !r.take(">") {
				arguments = append(arguments, r.typeName())
			}
			name += "<" + strings.Join(arguments, ", ") + ">"
		}
		parts = append(parts, name)
	}
	r.bad = r.bad || !r.take(";")
	return strings.Join(parts, ".")
}
