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

// matches reports whether the pattern covers a name, as a classpath resolves it.
func (p *pattern) matches(cp *graph.Classpath, n graph.Symbol) bool {
	if p.annotation == "" && p.member == nil {
		return p.ownedBy(n.Class)
	}
	if p.member != nil {
		if n.Member == "" || n.IsMethod() && !p.member.MatchesMethod(n.Member, n.Descriptor) || !n.IsMethod() && !p.member.MatchesField(n.Member) {
			return false
		}
		if p.ownedBy(n.Class) {
			return true
		}
	}
	t, ok := cp.Type(n.Class)
	switch {
	case !ok:
		return false
	case p.member != nil:
		return n.Member != symbol.Constructor && slices.ContainsFunc(t.Ancestors(), func(super graph.Type) bool { return p.ownedBy(super.Name()) })
	case p.annotates(t.Class().Annotations()):
		return true
	case n.IsMethod():
		m, ok := cp.Resolve(t, n.Member, n.Descriptor)
		return ok && p.annotates(m.Code().Annotations())
	case n.Member != "":
		_, field, ok := cp.ResolveField(t, n.Member, n.Descriptor)
		return ok && p.annotates(field.Annotations())
	}
	return false
}

// matchesIn reports whether the pattern covers t or a member of it.
func (p *pattern) matchesIn(t graph.Type) bool {
	if p.annotation == "" && (p.member == nil || !p.ownedBy(t.Name())) {
		return p.ownedBy(t.Name())
	}
	if p.matches(t.Home(), graph.Symbol{Class: t.Name()}) {
		return true
	}
	supers := []graph.Type{t}
	if p.member != nil {
		supers = t.Ancestors()
	}
	for _, super := range supers {
		for m := range super.Methods() {
			if p.matches(t.Home(), graph.Symbol{Class: t.Name(), Member: m.Name(), Descriptor: m.Descriptor()}) {
				return true
			}
		}
		for i := range super.Class().NumFields() {
			if field := super.Class().Field(i); p.matches(t.Home(), graph.Symbol{Class: t.Name(), Member: field.Name(), Descriptor: field.Descriptor()}) {
				return true
			}
		}
	}
	return false
}

type patterns []*pattern

func (all patterns) match(cp *graph.Classpath, n graph.Symbol) bool {
	return slices.ContainsFunc(all, func(p *pattern) bool { return p.matches(cp, n) })
}

func (all patterns) matchMethod(m graph.Method) bool { return all.match(m.Type.Home(), m.Symbol()) }
