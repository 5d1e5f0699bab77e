package rules

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// A pattern is a package pattern, a type, a member, or "@Annotation".
type pattern struct {
	annotation string
	packages   *regexp.Regexp // nil unless the owner can be a package
	types      *regexp.Regexp
	owner      string
	member     *symbol.Reading
	verdicts   map[string]bool // by class
}

// dottedMethod is a method written as Java calls it, "Type.name(parameters)".
var dottedMethod = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([^#(]*\w)\.([\w$<>]+\([^*|]*\))$`) })

func parsePattern(text string) (p *pattern, err error) {
	p = &pattern{owner: text, verdicts: map[string]bool{}}
	if name, ok := strings.CutPrefix(text, "@"); ok {
		p.annotation = name
		return p, nil
	}
	text = strings.Replace(strings.Replace(text, "::", "#", 1), ":", "#", 1)
	if owner, member, ok := strings.Cut(dottedMethod().ReplaceAllString(text, "$1#$2"), "#"); ok {
		readings, err := symbol.Parse("T#" + member)
		if err != nil {
			return nil, fmt.Errorf("%q is not a method or a field", member)
		}
		p.owner, p.member = owner, &readings[0]
	}
	p.packages, err = packageExpression(p.owner, "")
	if err == nil && !strings.HasSuffix(p.owner, "..") && !strings.HasSuffix(p.owner, ".*") {
		p.types, err = packageExpression(p.owner, `(?:\$.*)?`)
	}
	return p, err
}

var (
	patternToken = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.\.|\(\*\*\)|\(\*\)|.`) })
	// wellFormed admits brackets that are closed and not nested, and "|" only in them.
	wellFormed = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:[^()\[\]|]|\([^()\[\]]+\)|\[[^()\[\]]+\])+$`) })
)

// packageExpression translates ArchUnit's syntax: ".." is any number of
// packages, "*" part of one name, "(*)" and "(**)" capture one name or several,
// "[a|b]" is either, and "(a|b)" captures either.
func packageExpression(text, suffix string) (*regexp.Regexp, error) {
	if !wellFormed().MatchString(text) {
		return nil, errors.New(`brackets must be closed and not nested, with any "|" inside them`)
	}
	var b strings.Builder
	tokens := patternToken().FindAllString(text, -1)
	for i, token := range tokens {
		switch {
		case token == ".." && len(tokens) == 1:
			b.WriteString(`.*`)
		case token == ".." && i == 0:
			b.WriteString(`(?:[^.]+\.)*?`)
		case token == ".." && i == len(tokens)-1:
			b.WriteString(`(?:\.[^.]+)*`)
		case token == "..":
			b.WriteString(`\.(?:[^.]+\.)*?`)
		case token == "(**)":
			b.WriteString(`(.+)`)
		case token == "(*)":
			b.WriteString(`([^.]+)`)
		case token == "*":
			b.WriteString(`[^.]*`)
		case token == "[":
			b.WriteString(`(?:`)
		case token == "]":
			b.WriteString(`)`)
		case token == "(" || token == "|" || token == ")":
			b.WriteString(token)
		default:
			b.WriteString(regexp.QuoteMeta(token))
		}
	}
	return regexp.Compile("^" + b.String() + suffix + "$")
}

// ownedBy reports whether a class is, or holds, what the pattern names. An
// annotation's pattern has no owner.
func (p *pattern) ownedBy(class string) bool {
	verdict, known := p.verdicts[class]
	if !known && p.annotation == "" {
		outermost, _, _ := strings.Cut(class, "$")
		verdict = p.packages.MatchString(symbol.Package(class)) || p.types != nil && (p.types.MatchString(class) ||
			symbol.FitType(p.owner, class) != symbol.NoFit || symbol.FitType(p.owner, outermost) != symbol.NoFit)
		p.verdicts[class] = verdict
	}
	return verdict
}

func (p *pattern) annotates(annotations []segment.Annotation) bool {
	return slices.ContainsFunc(annotations, func(a segment.Annotation) bool { return symbol.FitType(p.annotation, a.Type) != symbol.NoFit })
}

// A name is a class or a member as bytecode names it.
type name struct{ class, member, descriptor string }

func nameOf(m graph.Method) name { return name{m.Type.Name(), m.Name(), m.Descriptor()} }

func (n name) isMethod() bool { return strings.HasPrefix(n.descriptor, "(") }

func (n name) id() string {
	switch {
	case n.member == "":
		return n.class
	case n.isMethod():
		return symbol.MethodID(n.class, n.member, n.descriptor)
	}
	return symbol.FieldID(n.class, n.member)
}

// matches reports whether the pattern covers a name, as a classpath resolves it.
func (p *pattern) matches(cp *graph.Classpath, n name) bool {
	if p.annotation == "" && p.member == nil {
		return p.ownedBy(n.class)
	}
	if p.member != nil {
		if n.member == "" || n.isMethod() && !p.member.MatchesMethod(n.member, n.descriptor) || !n.isMethod() && !p.member.MatchesField(n.member) {
			return false
		}
		if p.ownedBy(n.class) {
			return true
		}
	}
	t, ok := cp.Type(n.class)
	switch {
	case !ok:
		return false
	case p.member != nil:
		return n.member != symbol.Constructor && slices.ContainsFunc(t.Ancestors(), func(super graph.Type) bool { return p.ownedBy(super.Name()) })
	case p.annotates(t.Class().Annotations()):
		return true
	case n.isMethod():
		m, ok := cp.Resolve(t, n.member, n.descriptor)
		return ok && p.annotates(m.Code().Annotations())
	case n.member != "":
		_, field, ok := cp.ResolveField(t, n.member, n.descriptor)
		return ok && p.annotates(field.Annotations())
	}
	return false
}

// matchesIn reports whether the pattern covers t or a member of it.
func (p *pattern) matchesIn(t graph.Type) bool {
	if p.annotation == "" && (p.member == nil || !p.ownedBy(t.Name())) {
		return p.ownedBy(t.Name())
	}
	if p.matches(t.Home(), name{class: t.Name()}) {
		return true
	}
	supers := []graph.Type{t}
	if p.member != nil {
		supers = t.Ancestors()
	}
	for _, super := range supers {
		for m := range super.Methods() {
			if p.matches(t.Home(), name{t.Name(), m.Name(), m.Descriptor()}) {
				return true
			}
		}
		for i := range super.Class().NumFields() {
			if field := super.Class().Field(i); p.matches(t.Home(), name{t.Name(), field.Name(), field.Descriptor()}) {
				return true
			}
		}
	}
	return false
}

type patterns []*pattern

func (all patterns) match(cp *graph.Classpath, n name) bool {
	return slices.ContainsFunc(all, func(p *pattern) bool { return p.matches(cp, n) })
}

func (all patterns) matchMethod(m graph.Method) bool { return all.match(m.Type.Home(), nameOf(m)) }
