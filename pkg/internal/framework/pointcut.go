package framework

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

const aspectj = "org.aspectj.lang.annotation."

// A verdict is a truth value with doubt, so that "and" is min and "or" is max.
type verdict int8

const (
	no verdict = iota - 1
	maybe
	yes
)

func verdictOf(holds bool) verdict {
	if holds {
		return yes
	}
	return no
}

// A joinPoint is a method, on a bean if that is known.
type joinPoint struct {
	method graph.Method
	class  graph.Type // not valid if the bean is unknown
	names  []string
}

// A pointcut judges a join point. It is safe for concurrent use. What cannot be read
// or is decided at run time gives maybe.
type pointcut func(joinPoint) verdict

func undecided(joinPoint) verdict { return maybe }

// A pointcutParser reads AspectJ's language, as far as Spring supports it.
type pointcutParser struct {
	rest  string
	owner graph.Method // whose annotation has the text; not valid in XML
	steps *int         // left for the whole pointcut, whose names may refer to each other
}

func parsePointcut(text string, owner graph.Method) pointcut {
	return (&pointcutParser{rest: text, owner: owner, steps: new(1000)}).or()
}

func (p *pointcutParser) take(words ...string) bool {
	p.rest = strings.TrimSpace(p.rest)
	for _, word := range words {
		rest, ok := strings.CutPrefix(p.rest, word)
		if ok && (word[0] < 'A' || word[0] == '|' || hasAnyPrefix(rest, " ", "(", "\n", "\t")) {
			p.rest = rest
			return true
		}
	}
	return false
}

func (p *pointcutParser) or() pointcut {
	left := p.and()
	if !p.take("||", "or", "OR") {
		return left
	}
	right := p.or()
	return func(j joinPoint) verdict { return max(left(j), right(j)) }
}

func (p *pointcutParser) and() pointcut {
	left := p.operand()
	if !p.take("&&", "and", "AND") {
		return left
	}
	right := p.and()
	return func(j joinPoint) verdict { return min(left(j), right(j)) }
}

func (p *pointcutParser) operand() pointcut {
	if *p.steps--; *p.steps < 0 {
		p.rest = ""
		return undecided
	}
	if p.take("!", "not", "NOT") {
		inner := p.operand()
		return func(j joinPoint) verdict { return -inner(j) }
	}
	if p.take("(") {
		defer p.take(")")
		return p.or()
	}
	name, rest, _ := strings.Cut(p.rest, "(")
	for i, depth := 0, 1; i < len(rest); i++ {
		switch rest[i] {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 {
			p.rest = rest[i+1:]
			return p.designator(strings.TrimSpace(name), strings.TrimSpace(rest[:i]))
		}
	}
	p.rest = ""
	return undecided
}

func (p *pointcutParser) designator(name, body string) pointcut {
	onBean := func(test func(joinPoint) verdict) pointcut {
		return func(j joinPoint) verdict {
			if !j.class.Valid() {
				return maybe
			}
			return test(j)
		}
	}
	switch name {
	case "execution":
		return p.execution(body)
	case "within":
		fits := p.typePattern(body)
		return func(j joinPoint) verdict {
			v := fits(j.method.Type, j.method.Type.Name())
			if outer := j.method.Type.Class().Outer(); outer != "" {
				v = max(v, fits(j.method.Type, outer))
			}
			return v
		}
	case "@annotation":
		bears := p.annotationPattern(body)
		return func(j joinPoint) verdict { return bears(j.method.Type, j.method.Code().Annotations()) }
	case "@within":
		bears := p.annotationPattern(body)
		return func(j joinPoint) verdict { return bears(j.method.Type, classAnnotations(j.method.Type)) }
	case "@target":
		bears := p.annotationPattern(body)
		return onBean(func(j joinPoint) verdict { return bears(j.class, classAnnotations(j.class)) })
	case "this", "target":
		fits := p.typePattern(p.typeOf(body) + "+")
		return onBean(func(j joinPoint) verdict { return fits(j.class, j.class.Name()) })
	case "bean":
		return onBean(func(j joinPoint) verdict {
			return verdictOf(slices.ContainsFunc(j.names, func(name string) bool { fits, _ := path.Match(body, name); return fits }))
		})
	case "args", "@args":
		items := splitList(body)
		return func(j joinPoint) verdict {
			count := len(symbol.Params(j.method.Descriptor()))
			fixed := len(keep(items, func(item string) bool { return item != ".." }))
			return min(maybe, verdictOf(count == fixed || count > fixed && fixed < len(items)))
		}
	}
	return p.reference(name)
}

// classAnnotations returns those of t, and those of its superclasses that are @Inherited.
func classAnnotations(t graph.Type) (all []segment.Annotation) {
	for super := range t.Home().Superclasses(t) {
		all = append(all, keep(super.Class().Annotations(), func(a segment.Annotation) bool {
			declaration, ok := t.Home().Type(a.Type)
			return super == t || ok && slices.ContainsFunc(declaration.Class().Annotations(), func(meta segment.Annotation) bool {
				return meta.Type == "java.lang.annotation.Inherited"
			})
		})...)
	}
	return all
}

// reference follows the name of a @Pointcut method.
func (p *pointcutParser) reference(name string) pointcut {
	if !p.owner.Valid() {
		return undecided
	}
	classes := []graph.Type{p.owner.Type}
	if class := symbol.Package(name); class != "" {
		classes = ownAmong(p.owner.Type, []string{class, p.owner.Type.Package() + "." + class})
	}
	for _, t := range classes {
		for _, m := range named(members(t), symbol.ClassPart(name)) {
			for _, a := range m.Code().Annotations() {
				if text := a.Elements["value"].Text; a.Type == aspectj+"Pointcut" && text != "" {
					return (&pointcutParser{rest: text, owner: m, steps: p.steps}).or()
				}
			}
		}
	}
	return undecided
}

// typeOf gives the type of the parameter that a word names, or else the word.
func (p *pointcutParser) typeOf(word string) string {
	if !p.owner.Valid() || word == "" || strings.Contains(word, ".") || word[0] < 'a' {
		return word
	}
	params := keep(symbol.Params(p.owner.Descriptor()), func(param string) bool { return !strings.HasPrefix(param, "org.aspectj.") })
	for i, param := range symbol.Params(p.owner.Descriptor()) {
		if len(params) == 1 && param == params[0] || p.owner.Code().ParameterName(i) == word {
			return param
		}
	}
	return "*"
}

func (p *pointcutParser) annotationPattern(word string) func(graph.Type, []segment.Annotation) verdict {
	fits := p.typePattern(p.typeOf(word))
	return func(from graph.Type, annotations []segment.Annotation) verdict {
		v := no
		for _, a := range annotations {
			v = max(v, fits(from, a.Type))
		}
		return v
	}
}

// typePattern returns a test of a type's name, as the code of from sees it.
func (p *pointcutParser) typePattern(text string) func(from graph.Type, name string) verdict {
	text = strings.TrimSpace(text)
	if rest, ok := strings.CutPrefix(text, "!"); ok {
		inner := p.typePattern(rest)
		return func(from graph.Type, name string) verdict { return -inner(from, name) }
	}
	if mark, rest, ok := strings.Cut(text, " "); ok && mark[0] == '@' {
		bears, inner := p.annotationPattern(mark[1:]), p.typePattern(rest)
		return func(from graph.Type, name string) verdict {
			if t, ok := from.Home().Type(name); ok {
				return min(bears(t, classAnnotations(t)), inner(from, name))
			}
			return min(maybe, inner(from, name))
		}
	}
	text, _, _ = strings.Cut(text, "<")
	text, subtypes := strings.CutSuffix(text, "+")
	if text == "*" || strings.ContainsAny(text, " ()|&@") {
		v := max(maybe, verdictOf(text == "*"))
		return func(graph.Type, string) verdict { return v }
	}
	pattern := strings.NewReplacer(`\.\.\.`, `\[\]`, `\.\.`, `\.(?:.*\.)?`, `\*`, `[^.]*`, `\$`, `\.`).Replace(regexp.QuoteMeta(text))
	implied := `java\.lang\.`
	if p.owner.Valid() {
		implied += "|" + regexp.QuoteMeta(p.owner.Type.Package()+".")
	}
	fits, err := regexp.Compile("^(?:" + implied + ")?" + pattern + "$")
	var judged sync.Map // by name: every method of a class asks the same
	matches := func(name string) bool {
		known, ok := judged.Load(name)
		if !ok {
			known = fits.MatchString(strings.ReplaceAll(name, "$", "."))
			judged.Store(name, known)
		}
		return known == true
	}
	return func(from graph.Type, name string) verdict {
		if err != nil {
			return maybe
		}
		names := []string{name}
		if t, ok := from.Home().Type(name); ok && subtypes {
			ancestors, missing := t.Home().Ancestors(t)
			for _, super := range ancestors {
				names = append(names, super.Name())
			}
			names = append(names, missing...)
		}
		return verdictOf(slices.ContainsFunc(names, matches))
	}
}

var executionParts = lazyPattern(`(?s)^((?:!?@\S+\s+)*)((?:!?(?:public|protected|private|static|final|synchronized)\s+)*)(\S+)\s+(.*?)([\pL\pN_$*]+)\s*\(([^()]*)\)\s*(throws\s.*)?$`)

func (p *pointcutParser) execution(body string) pointcut {
	parts := executionParts().FindStringSubmatch(body)
	if parts == nil {
		return undecided
	}
	declaring := strings.TrimSpace(parts[4])
	if strings.HasSuffix(declaring, "..") {
		declaring += "*"
	} else if declaring = strings.TrimSuffix(declaring, "."); declaring == "" {
		declaring = "*"
	}
	if inner, ok := strings.CutPrefix(declaring, "("); ok {
		declaring = strings.TrimSuffix(inner, ")")
	}
	result, declarer, params := p.typePattern(parts[3]), p.typePattern(declaring), p.parameters(parts[6])
	var conditions []pointcut
	for _, word := range strings.Fields(parts[1] + parts[2]) {
		word, negated := strings.CutPrefix(word, "!")
		flag, isModifier := map[string]segment.Flags{"public": segment.Public, "protected": segment.Protected, "private": segment.Private,
			"static": segment.Static, "final": segment.Final}[word]
		condition := pointcut(undecided)
		if isModifier {
			condition = func(j joinPoint) verdict { return verdictOf(j.method.Is(flag)) }
		} else if word[0] == '@' {
			condition = p.designator("@annotation", word[1:])
		}
		conditions = append(conditions, func(j joinPoint) verdict { return condition(j) * verdictOf(!negated) })
	}
	if parts[7] != "" {
		conditions = append(conditions, undecided)
	}
	return func(j joinPoint) verdict {
		if fits, _ := path.Match(parts[5], j.method.Name()); !fits {
			return no
		}
		// A method has the signature of each one that it overrides, too.
		v := no
		for _, m := range append([]graph.Method{j.method}, j.method.Overridden()...) {
			if fit := declarer(m.Type, m.Type.Name()); fit != no {
				v = max(v, min(fit, result(m.Type, symbol.Return(m.Descriptor())), params(m.Type, symbol.Params(m.Descriptor()))))
			}
		}
		for _, condition := range conditions {
			v = min(v, condition(j))
		}
		return v
	}
}

// parameters returns a test of a list of types, in which ".." stands for any number.
func (p *pointcutParser) parameters(text string) func(graph.Type, []string) verdict {
	if strings.TrimSpace(text) == "" {
		return func(_ graph.Type, params []string) verdict { return verdictOf(len(params) == 0) }
	}
	first, others, _ := strings.Cut(text, ",")
	rest := p.parameters(others)
	if strings.TrimSpace(first) == ".." {
		return func(from graph.Type, params []string) verdict {
			v := no
			for skipped := range len(params) + 1 {
				v = max(v, rest(from, params[skipped:]))
			}
			return v
		}
	}
	fits := p.typePattern(first)
	return func(from graph.Type, params []string) verdict {
		if len(params) == 0 {
			return no
		}
		return min(fits(from, params[0]), rest(from, params[1:]))
	}
}
