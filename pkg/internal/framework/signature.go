package framework

import (
	"cmp"
	"strings"

	"jatlas/pkg/internal/graph"
)

const object = "java.lang.Object"

// A generic is a type as a signature (JVMS 4.7.9.1) gives it. An array stands
// for its element and a wildcard for its bound; a primitive has no name.
type generic struct {
	name     string
	variable bool
	args     []generic
}

// classes appends the names of all the classes in g.
func (g generic) classes(names []string) []string {
	if g.name != "" && !g.variable {
		names = append(names, g.name)
	}
	for _, arg := range g.args {
		names = arg.classes(names)
	}
	return names
}

// substitute replaces the variables in g.
func (g generic) substitute(bindings map[string]generic) generic {
	if g.variable {
		if bound, ok := bindings[g.name]; ok {
			return bound
		}
		return generic{name: object}
	}
	result := generic{name: g.name}
	for _, arg := range g.args {
		result.args = append(result.args, arg.substitute(bindings))
	}
	return result
}

// A signature is that of a class, a method or a field. Its types are the
// supertypes, the parameters or the field's type.
type signature struct {
	variables []string
	bounds    []generic
	types     []generic
	result    generic
}

func signatureOf(m graph.Method) signature {
	return parseSignature(cmp.Or(m.Code().Signature(), m.Descriptor()))
}

// parseSignature also takes descriptors. Malformed text gives some of its types.
func parseSignature(text string) signature {
	r := signatureReader{text}
	var s signature
	if r.take('<') {
		for r.rest != "" && !r.take('>') {
			s.variables = append(s.variables, r.until(":"))
			var bounds []generic
			for r.take(':') {
				if !strings.HasPrefix(r.rest, ":") {
					bounds = append(bounds, r.generic())
				}
			}
			s.bounds = append(s.bounds, append(bounds, generic{name: object})[0])
		}
	}
	r.take('(')
	for r.rest != "" {
		if r.take(')') {
			s.result = r.generic()
			break
		}
		s.types = append(s.types, r.generic())
	}
	return s
}

type signatureReader struct{ rest string }

func (r *signatureReader) take(c byte) (ok bool) {
	if ok = r.rest != "" && r.rest[0] == c; ok {
		r.rest = r.rest[1:]
	}
	return ok
}

func (r *signatureReader) until(stops string) string {
	end := strings.IndexAny(r.rest, stops)
	if end < 0 {
		end = len(r.rest)
	}
	text := r.rest[:end]
	r.rest = r.rest[end:]
	return text
}

// generic always advances, unless nothing is left.
func (r *signatureReader) generic() (g generic) {
	r.rest = strings.TrimLeft(r.rest, "[+-")
	switch {
	case r.take('T'):
		g = generic{name: r.until(";"), variable: true}
		r.take(';')
	case r.take('L'):
		for g.name = strings.ReplaceAll(r.until("<.;"), "/", "."); ; g.name += "$" + r.until("<.;") {
			if g.args = nil; r.take('<') {
				for r.rest != "" && !r.take('>') {
					g.args = append(g.args, r.generic())
				}
			}
			if !r.take('.') {
				break
			}
		}
		r.take(';')
	case r.take('*'):
		g.name = object
	case r.rest != "":
		r.rest = r.rest[1:]
	}
	return g
}

// typeArguments returns what t gives as the type arguments of its supertype
// super. A variable that is left open stands for its bound.
func typeArguments(t graph.Type, super string) []generic {
	given := map[string][]generic{}
	for _, ancestor := range t.Ancestors() {
		s := parseSignature(ancestor.Class().Signature())
		args, bindings := given[ancestor.Name()], map[string]generic{}
		for i, variable := range s.variables {
			if i < len(args) {
				bindings[variable] = args[i]
			} else {
				bindings[variable] = s.bounds[i].substitute(nil)
			}
		}
		for _, supertype := range s.types {
			if _, ok := given[supertype.name]; !ok {
				given[supertype.name] = supertype.substitute(bindings).args
			}
		}
		if args, ok := given[super]; ok {
			return args
		}
	}
	return nil
}
