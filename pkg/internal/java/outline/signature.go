package outline

import "strings"

// modifierWords are in the order of the Modifiers constants.
var modifierWords = [...]string{
	"public", "protected", "private", "abstract", "static", "final", "sealed", "non-sealed", "default",
	"synchronized", "native", "transient", "volatile", "strictfp",
}

// modifiers reads annotations and modifiers into d.
func (p *parser) modifiers(d *Decl, start int) int {
	for i := start; ; {
		switch next := p.kind(i + 1); {
		case p.kind(i) == '@' && next == identifier:
			name, _ := p.qualifiedName(i + 1)
			tokens := tokenRange{i, p.skipAnnotation(i)}
			d.Annotations = append(d.Annotations, AnnotationUse{name, p.span(tokens), tokens})
			i = tokens.to
		case p.kind(i) == modifier, p.word(i) == "sealed" && (next == modifier || next == kwClass || next == kwInterface || next == '@'):
			for bit, word := range modifierWords {
				if word == p.word(i) {
					d.Modifiers |= 1 << bit
				}
			}
			i++
		default:
			d.modifiers = tokenRange{start, i}
			return i
		}
	}
}

func (p *parser) skipAnnotation(i int) int {
	for i += 2; p.kind(i) == '.' && p.kind(i+1) == identifier; {
		i += 2
	}
	if p.kind(i) == '(' {
		return p.after(i)
	}
	return i
}

func (p *parser) skipAnnotations(i int) int {
	for p.kind(i) == '@' && p.kind(i+1) == identifier {
		i = p.skipAnnotation(i)
	}
	return i
}

// qualifiedName admits "enum", which old code has in the names of packages.
func (p *parser) qualifiedName(i int) (string, int) {
	var name strings.Builder
	for p.kind(i) == identifier || p.kind(i) == kwEnum && name.Len() > 0 {
		name.WriteString(p.word(i))
		if i++; p.kind(i) != '.' || p.kind(i+1) != identifier && p.kind(i+1) != kwEnum {
			break
		}
		name.WriteByte('.')
		i++
	}
	return name.String(), i
}

// maxTypeTokens keeps a long chain of comparisons from costing quadratic time.
const maxTypeTokens = 1024

// skipTypeArguments returns start unless type arguments or parameters are there.
func (p *parser) skipTypeArguments(start int) int {
	if p.kind(start) != '<' {
		return start
	}
	for i, depth := start, 0; i < start+maxTypeTokens; i++ {
		i = p.skipAnnotations(i)
		switch p.kind(i) {
		case '<':
			depth++
		case '>':
			if depth--; depth == 0 {
				return i + 1
			}
		case identifier, primitive, '.', ',', '?', '&', '[', ']':
		default:
			if word := p.word(i); word != "extends" && word != "super" {
				return start
			}
		}
	}
	return start
}

// typeName reads a type. The name is empty if none is there.
func (p *parser) typeName(start int) (string, int) {
	i := p.skipAnnotations(start)
	if p.kind(i) != identifier && p.kind(i) != primitive {
		return "", start
	}
	name := p.word(i)
	for i = p.skipTypeArguments(i + 1); p.kind(i) == '.' && i < start+maxTypeTokens; {
		next := p.skipAnnotations(i + 1)
		if p.kind(next) != identifier {
			break
		}
		name, i = name+"."+p.word(next), p.skipTypeArguments(next+1)
	}
	return p.dimensions(name, i)
}

func (p *parser) dimensions(name string, i int) (string, int) {
	for count := 0; ; count++ {
		switch at := p.skipAnnotations(i); {
		case p.kind(at) == '[' && p.kind(at+1) == ']':
			i = at + 2
		case p.kind(at) == ellipsis:
			i = at + 1
		default:
			return name + strings.Repeat("[]", count), i
		}
	}
}

func (p *parser) typeList(i int) (names []string, next int) {
	for {
		name, end := p.typeName(i)
		if name == "" {
			return names, i
		}
		if names = append(names, name); p.kind(end) != ',' {
			return names, end
		}
		i = end + 1
	}
}

func (p *parser) typeParams(d *Decl, start int) int {
	end := p.skipTypeArguments(start)
	for i := start + 1; i < end; i++ {
		i = p.skipAnnotations(i)
		param := TypeParam{Name: p.word(i)}
		if p.word(i+1) == "extends" {
			param.Bound, _ = p.typeName(i + 2)
		}
		d.TypeParams = append(d.TypeParams, param)
		for i < end && p.kind(i) != ',' {
			i = max(p.skipTypeArguments(i), p.after(i))
		}
	}
	return end
}

// params calls each with every formal parameter in the list at open, and the
// index that follows it. A receiver parameter is not one.
func (p *parser) params(open int, each func(param *Decl, end int)) int {
	i := open + 1
	for {
		param := new(Decl)
		param.signature.from = p.modifiers(param, i)
		if param.Type, i = p.typeName(param.signature.from); param.Type == "" {
			break
		}
		switch {
		case p.word(i) == "this":
			i++
		case p.kind(i) == identifier && p.kind(i+1) == '.' && p.word(i+2) == "this":
			i += 3
		case p.kind(i) == identifier:
			p.name(param, p.word(i), i)
			param.Type, i = p.dimensions(param.Type, i+1)
			param.signature.to = i
			each(param, i)
		default:
			p.problemAt(i, "a parameter has no name")
		}
		if p.kind(i) != ',' {
			break
		}
		i++
	}
	if p.kind(i) != ')' {
		p.problemAt(i, `expected ")"`)
	}
	return max(i, p.after(open))
}
