package mention

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/program"
)

// A Derived is a symbol whose name follows from that of another: an accessor, a
// builder or its method, a processor's class, a derived query.
type Derived struct {
	Symbol
	// Written says that the project's own source declares it. Otherwise a tool does.
	Written bool
	// Respell returns its simple name, given a new one for what it is derived from.
	Respell func(name string) string
}

// DerivedFrom returns what is named after a type or a field.
func DerivedFrom(p *program.Program, s Symbol) []Derived {
	switch {
	case s.Type.Origin() != graph.Project || s.Method.Valid():
		return nil
	case s.IsType():
		return derivedFromType(p, s.Type)
	}
	return derivedFromField(p, s)
}

// Declaration returns where the project's source declares a symbol. The declaration is
// nil for one that a compiler or Lombok adds.
func Declaration(p *program.Program, s Symbol) (path string, parsed *outline.File, decl *outline.Decl) {
	file, ok := p.FileOf(s.Type)
	if !ok {
		return "", nil, nil
	}
	parsed, err := p.Sources.Outline(file)
	switch {
	case err != nil:
		return file.Path, nil, nil
	case s.Method.Valid():
		first, _ := s.Method.Code().Lines()
		return file.Path, parsed, parsed.FindMethod(s.Type.Name(), s.Method.Name(), s.Method.Descriptor(), first)
	case s.Field != "":
		return file.Path, parsed, parsed.FindField(s.Type.Name(), s.Field)
	}
	return file.Path, parsed, parsed.FindType(s.Type.Name(), program.FirstLine(s.Type))
}

// IsWritten reports whether a symbol is declared in source that no tool wrote.
func IsWritten(p *program.Program, s Symbol) bool {
	file, ok := p.FileOf(s.Type)
	_, _, decl := Declaration(p, s)
	return ok && !file.Generated && decl != nil
}

// Nested returns t's member and local classes, at any depth.
func Nested(p *program.Program, t graph.Type) []graph.Type {
	file, ok := p.FileOf(t)
	if !ok {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p.ClassesOf(file)), func(other graph.Type) bool {
		return other.Root() != t.Root() || !strings.HasPrefix(other.Name(), t.Name()+"$")
	})
}

// generatedFor returns the classes of t's package that a tool wrote for t: each is named
// after it, and after no class with a longer name.
func generatedFor(p *program.Program, t graph.Type) (types []graph.Type) {
	name := symbol.SimpleName(t.Name())
	var written []string
	var candidates []graph.Type
	for declared := range p.Sources.Types() {
		simple := symbol.SimpleName(declared.Name)
		switch {
		case declared.File.Package() != t.Package() || simple == name || partOf(simple, name) < 0:
		case !declared.File.Generated:
			written = append(written, simple)
		case !strings.Contains(declared.Name, "$"):
			candidates = append(candidates, p.Graph.Named(declared.Name)...)
		}
	}
	for _, candidate := range candidates {
		_, parsed, _ := Declaration(p, Symbol{Type: candidate})
		isForAnother := slices.ContainsFunc(written, func(other string) bool { return partOf(symbol.SimpleName(candidate.Name()), other) >= 0 })
		if parsed != nil && !isForAnother && candidate.Home().Holds(t) && framework.Words(parsed.Text, name) != nil {
			types = append(types, candidate)
		}
	}
	return types
}

// partOf returns where a capitalized name stands in a longer one as whole words, or -1.
func partOf(whole, part string) int {
	i := strings.LastIndex(whole, part)
	if i < 0 {
		return -1
	}
	if next, _ := utf8.DecodeRuneInString(whole[i+len(part):]); unicode.IsLower(next) {
		return -1
	}
	return i
}

func derivedFromType(p *program.Program, t graph.Type) (all []Derived) {
	name, generated := symbol.SimpleName(t.Name()), generatedFor(p, t)
	for _, other := range slices.Concat(generated, Nested(p, t)) {
		simple := symbol.SimpleName(other.Name())
		if i := partOf(simple, name); name != "" && i >= 0 && !IsWritten(p, Symbol{Type: other}) {
			all = append(all, Derived{Symbol: Symbol{Type: other}, Respell: func(to string) string { return simple[:i] + to + simple[i+len(name):] }})
		}
	}
	// Querydsl has a constant of the type's name, and Dagger's builder a method for each module.
	for _, other := range generated {
		if _, ok := program.FieldOf(other, symbol.Reading{Member: lowerFirst(name)}); ok {
			all = append(all, Derived{Symbol: Symbol{Type: other, Field: lowerFirst(name)}, Respell: lowerFirst})
		}
	}
	for _, file := range p.Sources.Files() {
		if !file.Generated {
			continue
		}
		for _, class := range p.ClassesOf(file) {
			for m := range class.MethodsNamed(lowerFirst(name)) {
				if slices.Equal(symbol.Params(m.Descriptor()), []string{t.Name()}) && len(m.Overridden()) == 0 {
					all = append(all, Derived{Symbol: OfMethod(m), Respell: lowerFirst})
				}
			}
		}
	}
	return all
}

func derivedFromField(p *program.Program, field Symbol) (all []Derived) {
	t, name := field.Type, field.Field
	declared, ok := program.FieldOf(t, symbol.Reading{Member: name})
	if !ok {
		return nil
	}
	// The accessors of "boolean isOpen" are isOpen and setOpen.
	stem := func(name string) string {
		if declared.Descriptor() == "Z" && strings.HasPrefix(name, "is") && framework.PropertyOf(name) != "" {
			return name[len("is"):]
		}
		return upperFirst(name)
	}
	same := func(name string) string { return name }
	accessors, others := map[string]func(string) string{}, map[string]func(string) string{singular(name): singular, constantCase(name): constantCase}
	for _, prefix := range []string{"get", "is", "set"} {
		accessors[prefix+stem(name)] = func(name string) string { return prefix + stem(name) }
	}
	for _, prefix := range []string{"with", "clear"} {
		others[prefix+stem(name)] = func(name string) string { return prefix + stem(name) }
	}
	others[name] = same
	for _, class := range slices.Concat([]graph.Type{t}, Nested(p, t), generatedFor(p, t)) {
		isOwn := class == t
		if _, hasItsOwn := program.FieldOf(class, symbol.Reading{Member: name}); !isOwn && hasItsOwn && IsWritten(p, Symbol{Type: class, Field: name}) {
			continue
		}
		if outer := class.Class().Outer(); strings.HasPrefix(outer, t.Name()+"$") {
			continue // the builder of a nested class
		}
		for m := range class.Methods() {
			respell, isAccessor := accessors[m.Name()]
			if !isAccessor {
				respell = others[m.Name()]
			}
			if respell == nil || m.Generated() || class.Is(segment.Enum) && m.Is(segment.Static) {
				continue
			}
			written, arity := IsWritten(p, OfMethod(m)), len(symbol.Params(m.Descriptor()))
			isAccessor = isAccessor && (arity == 1) == strings.HasPrefix(m.Name(), "set") && arity <= 1
			isComponent := t.Is(segment.Record) && m.Name() == name && arity == 0 && !declared.Flags().Has(segment.Static)
			if !written || isOwn && (isAccessor || isComponent) {
				all = append(all, Derived{OfMethod(m), written, respell})
			}
		}
		for i := range class.Class().NumFields() {
			mirror := Symbol{Type: class, Field: class.Class().Field(i).Name()}
			if (mirror.Field == name || mirror.Field == constantCase(name)) && !isOwn && !class.Class().Field(i).Flags().Has(segment.Private) && !IsWritten(p, mirror) {
				all = append(all, Derived{Symbol: mirror, Respell: others[mirror.Field]})
			}
		}
	}
	for _, criterion := range framework.CriteriaOn(p.Graph, t, upperFirst(name)) {
		if criterion.Offsets != nil {
			all = append(all, Derived{OfMethod(criterion.Method), true, func(to string) string {
				query := criterion.Method.Name()
				for _, at := range slices.Backward(criterion.Offsets) {
					query = query[:at] + upperFirst(to) + query[at+len(upperFirst(name)):]
				}
				return query
			}})
		}
	}
	return all
}

func upperFirst(name string) string { return mapFirst(name, unicode.ToUpper) }
func lowerFirst(name string) string { return mapFirst(name, unicode.ToLower) }

func mapFirst(name string, change func(rune) rune) string {
	first, size := utf8.DecodeRuneInString(name)
	return string(change(first)) + name[size:]
}

var wordBreak = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([\p{Ll}\pN])(\p{Lu})`) })

// constantCase gives LAST_NAME for lastName.
func constantCase(name string) string {
	return strings.ToUpper(wordBreak().ReplaceAllString(name, "${1}_$2"))
}

// singular knows the regular plurals. For another, the compiler finds what is missed.
func singular(name string) string {
	for _, ending := range [][2]string{{"ies", "y"}, {"sses", "ss"}, {"xes", "x"}, {"ches", "ch"}, {"shes", "sh"}, {"s", ""}} {
		if stem, ok := strings.CutSuffix(name, ending[0]); ok {
			return stem + ending[1]
		}
	}
	return name
}
