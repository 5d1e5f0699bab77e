package query

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"jatlas/jdtls"
	"jatlas/pkg/internal/compiler"
	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/layout"
)

// References asks where the project's source mentions a symbol.
type References struct {
	Symbol    string `json:"symbol" operand:"SYMBOL" kind:"symbol" required:"Order#id" brief:"Type or Type#member." help:"what to look for: Type, Type#member, Type#method(ParamType) or path/File.java:LINE. Simple type names work"`
	Access    string `json:"access" flag:"access KIND" enum:"read,write" help:"list only a field's uses of this KIND"`
	Accessors bool   `json:"accessors" flag:"accessors" brief:"Also calls of a field's written getter and setter." help:"also list the calls of a field's written getter and setter; Lombok's always are"`
}

func (References) declaration() Declaration {
	return Declaration{
		Commands: []Command{{
			Name: "references", Group: ReadCode,
			Short: "List where the source mentions a symbol",
			Long: `List every mention of a type, method or field: in the project's source, inlined
constants, annotation uses and Lombok's accessors included, and in XML, settings,
templates and schemas. It needs the import, so not --classes.`,
			Examples: []string{"jatlas references Order#id", "jatlas references Order#status --access write --accessors"},
		}},
		Tool: &Tool{
			Name: "findReferences", Title: "Find references",
			Description: "Find every mention of a type, method or field, with its line: in Java, through Lombok, and in XML, settings and schemas.",
			Example:     `{"symbol": "shop.Order#id"}`,
		},
		NeedsImport: true,
	}
}

func (References) newAnswer() *ReferencesAnswer { return new(ReferencesAnswer) }

// A Reference is one mention of a symbol.
type Reference struct {
	In string `json:"in"` // the enclosing member or type
	Location
	Column int    `json:"column"`
	Text   string `json:"text"` // the source line
	// Access is "read" or "write" for a use of a field, where that can be told. One that
	// does both, such as "+=", is a write, and is listed among the reads too.
	Access string `json:"access"`
	// Possible marks a name outside Java that may mean something else.
	Possible bool `json:"possible"`
	Test     bool `json:"test"`
}

// ReferencesAnswer lists mentions by file and position: main code, other files, tests,
// and last the possible ones.
type ReferencesAnswer struct {
	References []Reference `json:"references"`
	Outcome
}

func (a *ReferencesAnswer) lists() []list {
	return []list{rowsSortedBy(&a.References, func(r Reference) string {
		switch {
		case r.Possible:
			return "possible mentions"
		case r.In == "" && !r.Test:
			return "mentions outside Java"
		}
		return "references in " + sortOfCode(r.Test)
	})}
}

// Text implements [Answer]. It has a heading for each file, and a row for each line. An
// import is left out where the file has another row.
func (a *ReferencesAnswer) Text() string {
	if len(a.References) == 0 {
		return a.emptyText("No references found")
	}
	var files []string
	for _, r := range a.References {
		files = append(files, r.File)
	}
	var b strings.Builder
	var possible [][]Reference
	spell, imports := format.NewAbbreviator(nil, files), 0
	for rest := a.References; len(rest) > 0; {
		first, n := rest[0], 1
		for n < len(rest) && rest[n].File == first.File && rest[n].Possible == first.Possible {
			n++
		}
		rows := slices.CompactFunc(slices.Clone(rest[:n]), func(x, y Reference) bool { return x.Line == y.Line && x.Access == y.Access })
		if rest = rest[n:]; first.Possible {
			possible = append(possible, rows)
			continue
		}
		for len(rows) > 1 && rows[0].In != "" && strings.HasPrefix(rows[0].Text, "import ") {
			rows, imports = rows[1:], imports+1
		}
		format.WriteRow(&b, 0, spell.Place(first.File))
		writeReferences(&b, rows)
	}
	writePossible(&b, spell, possible)
	if imports > 0 {
		fmt.Fprintf(&b, "Not listed: %s in these files.\n", format.Counted(imports, "import"))
	}
	return b.String()
}

func writeReferences(b *strings.Builder, rows []Reference) {
	for i, r := range rows {
		member, mark := "", ""
		if i == 0 || r.In != rows[i-1].In {
			member = memberInFile(r.In, r.File)
		}
		if r.Access == accessWrite {
			mark = r.Access
		}
		format.WriteRow(b, 1, fmt.Sprintf("%s:%d", member, r.Line), format.Bracketed(mark), format.Excerpt(r.Text))
	}
}

// maxPossibleFiles is the most Java files whose strings the text names one by one.
const maxPossibleFiles = 3

// writePossible gives each file's possible mentions one row, with the text of the last. A
// word that is in the strings of many Java files is a common one, and is only counted there.
func writePossible(b *strings.Builder, spell *format.Abbreviator, byFile [][]Reference) {
	inJava := func(rows []Reference) bool { return rows[0].In != "" }
	listed := slices.DeleteFunc(slices.Clone(byFile), inJava)
	counted := len(byFile) - len(listed)
	if counted <= maxPossibleFiles {
		listed, counted = byFile, 0
	}
	if len(byFile) > 0 {
		b.WriteString("Possibly, by name alone:\n")
	}
	for _, rows := range listed {
		lines := make([]int, len(rows))
		for i, r := range rows {
			lines[i] = r.Line
		}
		format.WriteRow(b, 1, spell.Place(rows[0].File, lines...), format.Excerpt(rows[len(rows)-1].Text))
	}
	if counted > 0 {
		format.WriteRow(b, 1, fmt.Sprintf("strings in %d Java files, which grep finds", counted))
	}
}

// memberInFile names a declaration without its parameters, or the class that its file is named for.
func memberInFile(id, file string) string {
	name, _, _ := strings.Cut(symbol.Short(id), "(")
	rest, ok := strings.CutPrefix(name, strings.TrimSuffix(path.Base(file), path.Ext(file)))
	if ok && (rest == "" || rest[0] == '#' || rest[0] == '$') {
		return strings.TrimPrefix(rest, "#")
	}
	return name
}

func (q References) answer(ctx context.Context, s *session) (Answer, error) {
	subjects, notes, err := s.subjects(ctx, "references", q.Symbol)
	if err != nil {
		return nil, err
	}
	a := &ReferencesAnswer{Outcome: s.confined()}
	a.note(notes...)
	if q.Access != "" && !slices.ContainsFunc(subjects, subject.isField) {
		return nil, notice.Bad("not-a-field", fmt.Sprintf("%q is not a field, and only a field is read or written", q.Symbol), "Leave out the access.")
	}
	rows := &referenceRows{session: s, References: q}
	for _, subject := range subjects {
		var found []compiler.Place
		if subject.declared.File != "" {
			found, err = s.workspace.Compiler().References(ctx, s.input(), subject.declared)
		} else {
			found, err = s.workspace.Compiler().ReferencesByName(ctx, s.input(), subject.link(), s.modulesSeeing(subject.owner))
		}
		if err != nil {
			return nil, err
		}
		if subject.implicit {
			found = slices.DeleteFunc(found, func(at compiler.Place) bool { return !s.instantiates(at) })
		}
		rows.addInJava(subject, found)
		a.gap(s.unreadUses(subject)...)
		rows.addBeyondJava(subject, &a.Outcome)
	}
	a.References = rows.sorted()
	return a, nil
}

// A subject is a type or a member, as JDT.LS must be told of it.
type subject struct {
	id     string
	name   string // as the source spells it
	owner  graph.Type
	method graph.Method // valid for a method or a constructor
	isType bool
	// implicit marks a constructor that is not written out. JDT.LS takes it for its class.
	implicit bool
	// declared is the place of its name, if the project's source has one.
	declared compiler.Place
}

func (it subject) isField() bool { return !it.isType && !it.method.Valid() }

// subjects returns what a name means to a question that JDT.LS answers. A type
// alone is that type, and not its methods.
func (s *session) subjects(ctx context.Context, question, name string) ([]subject, []notice.Note, error) {
	if err := s.withCompiler(ctx, question); err != nil {
		return nil, nil, err
	}
	found, err := s.state.Resolve(name)
	if err != nil {
		return nil, nil, err
	}
	var subjects []subject
	var unreadable error // of the source that declares one of them
	add := func(it subject, find func(*outline.File) *outline.Decl) {
		if file := s.fileOf(it.owner); file != nil {
			if parsed, err := s.state.Sources.Outline(file); err != nil {
				unreadable = err
			} else {
				decl := find(parsed)
				if it.method.Valid() && it.method.Name() == symbol.Constructor && (decl == nil || decl.Kind != outline.Constructor) {
					it.implicit, decl = true, parsed.FindType(it.owner.Name(), program.FirstLine(it.owner))
				}
				if decl != nil && parsed.Slice(decl.NameSpan) == it.name {
					line, column := parsed.Position(decl.NameSpan.Start)
					it.declared = compiler.Place{File: file.Path, Position: jdtls.Position{Line: line, Column: column}}
				}
			}
		}
		// A record's component is one name for a field and its accessor.
		if it.declared.File == "" || !slices.ContainsFunc(subjects, func(known subject) bool { return known.declared == it.declared }) {
			subjects = append(subjects, it)
		}
	}
	if found.Whole {
		for _, t := range found.Types {
			add(subject{id: t.Name(), name: symbol.SimpleName(t.Name()), owner: t, isType: true},
				func(f *outline.File) *outline.Decl { return f.FindType(t.Name(), program.FirstLine(t)) })
		}
		return subjects, found.Notes, unreadable
	}
	for _, f := range found.Fields {
		add(subject{id: symbol.FieldID(f.Owner.Name(), f.Name()), name: f.Name(), owner: f.Owner},
			func(file *outline.File) *outline.Decl { return file.FindField(f.Owner.Name(), f.Name()) })
	}
	for _, n := range found.Nodes {
		m := n.Method
		// The line of a field also means the code that initializes it.
		if !m.Valid() || m.Name() == symbol.ClassInitializer || m.Name() == symbol.Constructor && len(found.Fields) > 0 {
			continue
		}
		it := subject{id: m.ID(), name: m.Name(), owner: m.Type, method: m}
		if it.name == symbol.Constructor {
			it.name = symbol.SimpleName(m.Type.Name())
		}
		first, _ := m.Code().Lines()
		add(it, func(f *outline.File) *outline.Decl {
			return f.FindMethod(m.Type.Name(), m.Name(), m.Descriptor(), first)
		})
	}
	if len(subjects) == 0 {
		return nil, nil, notice.Bad("not-a-declaration", fmt.Sprintf("%q is not a type, a method or a field that Java source can name", name),
			`Ask for its "callers" instead.`)
	}
	return subjects, found.Notes, unreadable
}

// link spells the subject as Javadoc does.
func (it subject) link() string {
	dotted := strings.NewReplacer("$", ".").Replace
	link := dotted(it.owner.Name())
	if it.isType {
		return link
	}
	if link += "#" + it.name; !it.method.Valid() {
		return link
	}
	params := symbol.Params(it.method.Descriptor())
	if it.method.Name() == symbol.Constructor && len(params) > 0 && params[0] == it.owner.Class().Outer() && !it.owner.Is(segment.Static) {
		params = params[1:]
	}
	for i, param := range params {
		params[i] = dotted(param)
	}
	return link + "(" + strings.Join(params, ",") + ")"
}

// modulesSeeing returns a module for each copy of a type. A search from one
// module covers all that share its copy.
func (s *session) modulesSeeing(t graph.Type) (names []string) {
	if t.Origin() == graph.Project {
		return []string{t.Root().Module}
	}
	for _, held := range s.state.Graph.Named(t.Name()) {
		path := s.state.OriginOf(held.Root()).Entry.Path
		for module, c := range s.state.Model.Compilations() {
			if held.Origin() == graph.JDK || slices.ContainsFunc(c.Visible(), func(e project.Entry) bool { return e.Path == path }) {
				names = append(names, module.Name)
				break
			}
		}
	}
	return names
}

var (
	afterNew  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bnew\s+[\pL\pN_$.]*$`) })
	beforeNew = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN_$.]+(<[^;(){}]*>)?\s*::\s*new\b`) })
)

// instantiates reports whether the mention of a class at a place makes an object of it.
func (s *session) instantiates(at compiler.Place) bool {
	file, ok := s.state.Sources.File(at.File)
	if !ok {
		return true
	}
	parsed, err := s.state.Sources.Outline(file)
	if err != nil {
		return true
	}
	const reach = 400 // bytes, for a qualified name and its type arguments
	offset := parsed.Offset(at.Line, at.Column)
	return afterNew().MatchString(parsed.Text[max(0, offset-reach):offset]) || beforeNew().MatchString(parsed.Text[offset:])
}

// wordPattern matches any of the words as a whole identifier.
func wordPattern(words ...string) *regexp.Regexp {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = regexp.QuoteMeta(word)
	}
	return regexp.MustCompile(`(^|[^\pL\pN_])(` + strings.Join(quoted, "|") + `)([^\pL\pN_]|$)`)
}

// mentions reports whether the text of a source file matches.
func (s *session) mentions(path string, pattern *regexp.Regexp) bool {
	file, ok := s.state.Sources.File(path)
	if !ok {
		return false
	}
	parsed, err := s.state.Sources.Outline(file)
	return err != nil || pattern.MatchString(parsed.Text)
}

// unreadUses returns the gaps that can hide a use of the subject. JDT.LS drops a use
// that it cannot resolve, and searches only Java.
func (s *session) unreadUses(it subject) (gaps []notice.Note) {
	basis := s.state.NewBasis()
	basis.AddDeclaration(it.owner)
	basis.AddUsers(s.state.CompilationOf(it.owner.Root()), it.name)
	if it.method.Valid() {
		basis.AddCallers(it.method.Node())
	}
	gaps = slices.DeleteFunc(basis.Gaps(), func(note notice.Note) bool { return note.Code == program.CompileErrorsCode })
	pattern := wordPattern(it.name)
	broken := slices.DeleteFunc(s.state.FilesWithErrors(), func(path string) bool { return !s.mentions(path, pattern) })
	if len(broken) > 0 {
		gaps = append(gaps, notice.Notef(program.CompileErrorsCode,
			`Uses of %s may be missed in code that does not compile: %s. See the errors with "jatlas diagnostics", or getDiagnostics.`, it.name, notice.Some(broken)))
	}
	// Other languages write an accessor as a property.
	if property := accessor().FindStringSubmatch(it.name); property != nil {
		pattern = wordPattern(it.name, strings.ToLower(property[1])+property[2])
	}
	var foreign []string
	for _, file := range s.state.Sources.Files() {
		if !file.IsJava() && s.mentions(file.Path, pattern) {
			foreign = append(foreign, file.Path)
		}
	}
	if foreign != nil {
		gaps = append(gaps, notice.Notef("other-language", `Only Java is searched, and %s also appears in %s. "jatlas callers" lists calls from any language.`,
			it.name, notice.Some(foreign)))
	}
	return gaps
}

var accessor = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:get|set|is)(\p{Lu})(.*)$`) })

// A mentioningFile turns the places in one file into rows.
type mentioningFile struct {
	path    string
	module  layout.Module
	parsed  *outline.File
	methods map[*outline.Decl][]graph.Method
}

func (s *session) mentioningFile(path string) mentioningFile {
	in := mentioningFile{path: path, module: s.state.Sources.ModuleOf(path)}
	file, ok := s.state.Sources.File(path)
	if !ok {
		return in
	}
	parsed, err := s.state.Sources.Outline(file)
	if err != nil {
		return in
	}
	var classes []graph.Type
	for decl := range parsed.All() {
		if decl.IsType() {
			classes = append(classes, s.state.Graph.Named(decl.Binary)...)
		}
	}
	classes = slices.DeleteFunc(classes, func(t graph.Type) bool { return s.fileOf(t) != file })
	in.parsed, in.methods = parsed, program.MethodsOf(parsed, classes)
	return in
}

func (in mentioningFile) reference(at compiler.Place) Reference {
	r := Reference{Location: Location{File: at.File, Line: at.Line, Module: in.module.Name}, Column: at.Column}
	if in.parsed == nil {
		return r
	}
	r.Text = in.parsed.Slice(in.parsed.LineSpan(at.Line))
	r.In = in.idOf(in.parsed.Around(in.parsed.Offset(at.Line, at.Column)))
	return r
}

// idOf names one of the file's declarations. Nil stands for what is outside them all.
func (in mentioningFile) idOf(decl *outline.Decl) string {
	switch {
	case decl == nil && len(in.parsed.Types) > 0: // an import
		return in.parsed.Types[0].Binary
	case decl == nil:
		return cmp.Or(in.parsed.Module, in.parsed.Package)
	case decl.IsType():
		return decl.Binary
	case decl.Kind == outline.Field || decl.Kind == outline.EnumConstant || decl.Kind == outline.RecordComponent:
		return symbol.FieldID(decl.Binary, decl.Name)
	case len(in.methods[decl]) > 0:
		return in.methods[decl][0].ID()
	}
	return decl.Binary + "#" + decl.Name + "(" + strings.Join(decl.ErasedParams(), ",") + ")"
}
