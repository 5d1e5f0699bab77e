package outline

import (
	"path"
	"sort"
	"strconv"
	"strings"

	"jatlas/pkg/internal/java/symbol"
)

// MaxSize is the size in bytes beyond which a text is not outlined.
const MaxSize = 32 << 20

// maxNesting bounds the depth of types within types.
const maxNesting = 64

// A parser's methods take the index of a token and return that of the first one
// they did not consume. None passes a closing brace that it did not open.
type parser struct {
	*File
	nesting int
}

// Parse outlines the text of a Java source file. The file's name matters only
// to a compact source file, whose class is named after it.
func Parse(filename, text string) *File {
	f := &File{Text: text}
	if len(text) > MaxSize {
		f.problem(0, "the file is larger than 32 MiB")
		return f
	}
	f.lex()
	f.matchBraces()
	p := parser{File: f}
	top := &Decl{Kind: Class, Name: strings.TrimSuffix(path.Base(filename), ".java")}
	start := p.header()
	p.members(top, start, len(f.tokens)-1)
	p.settleTopLevel(top, tokenRange{start, len(f.tokens) - 1})
	nameTypes(f.Types, f.Package, map[string]int{})
	return f
}

func (p *parser) problemAt(i int, message string) {
	p.problem(int(p.tokens[min(i, len(p.tokens)-1)].start), message)
}

// header reads the package, the imports and a module declaration.
func (p *parser) header() int {
	for i := 0; ; {
		var annotated Decl
		at := p.modifiers(&annotated, i)
		if p.word(at) == "open" && p.word(at+1) == "module" {
			at++
		}
		switch word := p.word(at); {
		case word == ";":
			i = at + 1
		case word == "package":
			from := i
			p.Package, i = p.qualifiedName(at + 1)
			p.preamble = tokenRange{from, i}
		case word == "import":
			imported := Import{Static: p.word(at+1) == "static", Module: p.word(at+1) == "module" && p.kind(at+2) == identifier}
			if imported.Static || imported.Module {
				at++
			}
			if imported.Name, i = p.qualifiedName(at + 1); p.kind(i) == '.' && p.kind(i+1) == '*' {
				imported.Name, i = imported.Name+".*", i+2
			}
			p.Imports = append(p.Imports, imported)
		case word == "module" && p.kind(at+1) == identifier:
			name, body := p.qualifiedName(at + 1)
			if p.kind(body) != '{' {
				return i
			}
			p.Module, p.preamble = name, tokenRange{i, p.after(body)}
			return p.after(body)
		default:
			return i
		}
	}
}

// settleTopLevel makes top the class of a compact source file, if this is one.
func (p *parser) settleTopLevel(top *Decl, all tokenRange) {
	for _, d := range top.Children {
		if d.Kind == Method && d.Name == "main" && p.Package == "" {
			top.Span, top.Body, top.NameSpan = p.span(all), p.span(all), p.span(tokenRange{all.from, all.from + 1})
			top.Span.Start = min(top.Span.Start, top.Children[0].Whole().Start)
			p.Types = []*Decl{top}
			return
		}
	}
	for _, d := range top.Children {
		if d.IsType() {
			d.Parent = nil
			p.Types = append(p.Types, d)
		} else {
			p.problemAt(d.modifiers.from, "a member stands outside any type")
		}
	}
}

// nameTypes gives binary names as JLS 13.1 does. Outer is the package for
// top-level types, and counts holds the numbers already given to local ones.
func nameTypes(decls []*Decl, outer string, counts map[string]int) {
	for _, d := range decls {
		switch {
		case !d.IsType():
			d.Binary = outer
		case d.Parent == nil:
			d.Binary = strings.TrimPrefix(outer+"."+d.Name, ".")
		case d.Parent.IsType():
			d.Binary = outer + "$" + d.Name
		default:
			key := outer + " " + d.Name
			counts[key]++
			d.Binary = outer + "$" + strconv.Itoa(counts[key]) + d.Name
		}
		nameTypes(d.Children, d.Binary, counts)
	}
}

// add finishes a declaration that ends before token end.
func (p *parser) add(parent, d *Decl, end int) int {
	d.Parent, d.Span, d.Body = parent, p.span(tokenRange{d.modifiers.from, end}), p.span(d.body)
	start := int(p.tokens[d.modifiers.from].start)
	if n := sort.Search(len(p.docs), func(n int) bool { return p.docs[n].before >= start }); n < len(p.docs) && p.docs[n].before == start {
		d.Doc = Span{p.textOffset(p.docs[n].start), p.textOffset(p.docs[n].end)}
	}
	parent.Children = append(parent.Children, d)
	return end
}

func (p *parser) name(d *Decl, name string, at int) {
	d.Name, d.NameSpan = name, p.span(tokenRange{at, at + 1})
}

func (p *parser) members(owner *Decl, i, end int) {
	for i < end {
		if p.kind(i) == ';' {
			i++
		} else {
			i = p.member(owner, i, end)
		}
	}
}

func (p *parser) member(owner *Decl, start, end int) int {
	d := new(Decl)
	i := p.modifiers(d, start)
	if p.startsType(i) {
		return p.typeDecl(owner, d, i)
	}
	if p.kind(i) == '{' {
		d.Kind = Initializer
		if p.name(d, symbol.Constructor, i); d.Modifiers.Has(Static) {
			d.Name = symbol.ClassInitializer
		}
		return p.add(owner, d, p.block(d, i))
	}
	d.signature.from = i
	i = p.skipAnnotations(p.typeParams(d, i))
	if p.kind(i) == identifier && p.word(i) == owner.Name && (p.kind(i+1) == '(' || p.kind(i+1) == '{' && owner.Kind == Record) {
		d.Kind = Constructor
		p.name(d, symbol.Constructor, i)
		if p.kind(i+1) == '{' {
			d.Params = owner.Params
		}
		return p.method(owner, d, i+1, end)
	}
	d.Type, i = p.typeName(i)
	switch {
	case d.Type == "" || p.kind(i) != identifier:
		p.problemAt(i, "expected a declaration")
		if i > start && p.kind(i) != '{' {
			return i
		}
		return p.after(i)
	case p.kind(i+1) == '(':
		d.Kind = Method
		p.name(d, p.word(i), i)
		return p.method(owner, d, i+1, end)
	}
	d.Kind, d.signature.to = Field, i
	return p.fields(owner, d, i, end)
}

// method reads what follows the name of a method or constructor.
func (p *parser) method(owner, d *Decl, i, end int) int {
	if p.kind(i) == '(' {
		i = p.params(i, func(param *Decl, _ int) { d.Params = append(d.Params, Param{param.Type, param.Name}) })
	}
	d.Type, i = p.dimensions(d.Type, i)
	if p.word(i) == "throws" {
		_, i = p.typeList(i + 1)
	}
	d.signature.to = i
	switch {
	case p.kind(i) == '{':
		return p.add(owner, d, p.block(d, i))
	case p.word(i) == "default" && owner.Kind == Annotation:
		d.body = tokenRange{i + 1, p.expressionEnd(i+1, end)}
		i = d.body.to
	}
	return p.add(owner, d, p.semicolon(i))
}

func (p *parser) semicolon(i int) int {
	if p.kind(i) == ';' {
		return i + 1
	}
	p.problemAt(i, `expected ";"`)
	return i
}

func (p *parser) block(d *Decl, open int) int {
	d.body = tokenRange{open, p.after(open)}
	p.scanCode(d, d.body)
	return d.body.to
}

// fields reads the declarators of one field declaration. Each field's span runs
// from the start of the declaration to the end of its own declarator.
func (p *parser) fields(owner, shared *Decl, i, end int) int {
	for {
		d := *shared
		p.name(&d, p.word(i), i)
		d.declarator.from = i
		d.Type, i = p.dimensions(d.Type, i+1)
		d.declarator.to = i
		if p.kind(i) == '=' {
			d.body = tokenRange{i + 1, p.expressionEnd(i+1, end)}
			p.scanCode(&d, d.body)
			i = d.body.to
		}
		if p.kind(i) != ',' || p.kind(i+1) != identifier {
			return p.add(owner, &d, p.semicolon(i))
		}
		i = p.add(owner, &d, i) + 1
	}
}

// expressionEnd also stops at the next member, in case a semicolon is missing.
func (p *parser) expressionEnd(i, end int) int {
	for i < end {
		switch kind := p.kind(i); {
		case kind == ',' || kind == ';' || kind == modifier, kind == primitive && p.kind(i+1) == identifier:
			return i
		case kind == '<':
			i = max(p.skipTypeArguments(i), i+1)
		default:
			i = p.after(i)
		}
	}
	return i
}

func (p *parser) startsType(i int) bool {
	switch p.kind(i) {
	case kwClass, kwInterface, kwEnum:
		return p.kind(i+1) == identifier
	case '@':
		return p.kind(i+1) == kwInterface && p.kind(i+2) == identifier
	}
	return p.word(i) == "record" && p.kind(i+1) == identifier && (p.kind(i+2) == '(' || p.kind(i+2) == '<')
}

func (p *parser) typeDecl(parent, d *Decl, i int) int {
	d.signature.from = i
	if d.Kind = Kind(p.word(i)); p.kind(i) == '@' {
		d.Kind, i = Annotation, i+1
	}
	p.name(d, p.word(i+1), i+1)
	i = p.typeParams(d, i+2)
	if d.Kind == Record && p.kind(i) == '(' {
		i = p.params(i, func(component *Decl, end int) {
			component.Kind = RecordComponent
			d.Params = append(d.Params, Param{component.Type, component.Name})
			p.add(d, component, end)
		})
	}
	for clause := p.word(i); clause == "extends" || clause == "implements" || clause == "permits"; clause = p.word(i) {
		var names []string
		if names, i = p.typeList(i + 1); clause != "permits" {
			d.Supertypes = append(d.Supertypes, names...)
		}
	}
	d.signature.to = i
	if p.kind(i) != '{' {
		p.problemAt(i, `expected "{"`)
		for !strings.Contains(";{}", p.word(i)) && !p.startsType(i) {
			i++
		}
		if p.kind(i) != '{' {
			return p.add(parent, d, d.signature.to)
		}
	}
	return p.add(parent, d, p.typeBody(d, i))
}

func (p *parser) typeBody(d *Decl, open int) int {
	d.body = tokenRange{open, p.after(open)}
	if p.nesting == maxNesting {
		p.problemAt(open, "types are nested more than 64 deep")
		return d.body.to
	}
	p.nesting++
	i := open + 1
	if d.Kind == Enum {
		i = p.enumConstants(d, i)
	}
	p.members(d, i, d.body.to-1)
	p.nesting--
	return d.body.to
}

func (p *parser) enumConstants(enum *Decl, i int) int {
	for {
		if p.kind(i) == ',' {
			i++
		}
		d := &Decl{Kind: EnumConstant, Type: enum.Name}
		at := p.modifiers(d, i)
		if p.kind(at) != identifier || d.Modifiers != 0 {
			return i
		}
		p.name(d, p.word(at), at)
		d.signature, i = tokenRange{at, at + 1}, at+1
		if p.kind(i) == '(' {
			p.scanCode(d, tokenRange{i, p.after(i)})
			i = p.after(i)
		}
		if p.kind(i) == '{' {
			i = p.anonymous(d, enum.Name, i, i)
		}
		d.body = tokenRange{at + 1, i}
		p.add(enum, d, i)
	}
}

// anonymous reads the class whose body is at open, and which is made from
// token start on.
func (p *parser) anonymous(member *Decl, supertype string, start, open int) int {
	d := &Decl{Kind: Class, Supertypes: []string{supertype}, modifiers: tokenRange{open, open}, signature: tokenRange{start, open}}
	p.name(d, "", open)
	return p.add(member, d, p.typeBody(d, open))
}

// scanCode adds the local and anonymous types in a member's code to it. An
// anonymous class is added on reaching its body, and so after any in its
// arguments, which is how javac numbers them.
func (p *parser) scanCode(member *Decl, code tokenRange) {
	type creation struct {
		supertype   string
		start, open int
	}
	var pending []creation
	for i := code.from; i < code.to; {
		switch kind := p.kind(i); {
		case kind == kwNew:
			name, args := p.typeName(p.skipTypeArguments(i + 1))
			if p.kind(args) == '(' && p.tokens[args].partner > 0 && p.kind(p.after(args)) == '{' {
				pending = append(pending, creation{name, i, p.after(args)})
			}
			i++
		case kind == '{' && len(pending) > 0 && pending[len(pending)-1].open == i:
			made := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			i = p.anonymous(member, made.supertype, made.start, i)
		case kind == '.':
			if i++; p.kind(i) == kwClass {
				i++
			}
		case kind == '@' || kind == modifier || p.startsType(i):
			var head Decl
			if at := p.modifiers(&head, i); p.startsType(at) {
				local := head
				i = p.typeDecl(member, &local, at)
			} else {
				i = max(at, i+1)
			}
		default:
			i++
		}
	}
}
