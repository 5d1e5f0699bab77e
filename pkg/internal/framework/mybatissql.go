package framework

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"path"
	"slices"
	"strings"

	"jatlas/pkg/internal/framework/sqltext"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/notice"
)

// maxStatementBytes stops includes that multiply.
const maxStatementBytes = 1 << 20

// A mapperPart is a statement, a fragment or a result map, in its file.
type mapperPart struct {
	*element
	doc document
}

func (p mapperPart) namespace() string { return p.doc.attribute("namespace") }

func (p mapperPart) id() string { return qualify(p.namespace(), p.attribute("id")) }

func (p mapperPart) place(e *element) graph.Place {
	return graph.Place{Root: p.doc.root, Resource: p.doc.path, Line: e.line}
}

// mapperFiles holds the parts of all the project's mapper files.
type mapperFiles struct {
	statements            []mapperPart
	fragments, resultMaps map[string][]mapperPart
}

func (p *project) mapperFiles() *mapperFiles {
	files := &mapperFiles{fragments: map[string][]mapperPart{}, resultMaps: map[string][]mapperPart{}}
	for doc := range p.documents("mapper") {
		for _, e := range doc.children {
			switch part := (mapperPart{e, doc}); e.name {
			case "select", "insert", "update", "delete":
				files.statements = append(files.statements, part)
			case "sql":
				files.fragments[part.id()] = append(files.fragments[part.id()], part)
			case "resultMap":
				files.resultMaps[part.id()] = append(files.resultMaps[part.id()], part)
			}
		}
	}
	return files
}

// find returns the part that an id means in a file, preferring that file's module.
func (p mapperPart) find(parts map[string][]mapperPart, id string) (mapperPart, bool) {
	found := parts[qualify(p.namespace(), id)]
	if len(found) == 0 {
		return mapperPart{}, false
	}
	return found[max(0, slices.IndexFunc(found, func(other mapperPart) bool { return other.doc.root == p.doc.root }))], true
}

// A rendering is a statement's SQL with its includes in place, and every branch.
type rendering struct {
	files     *mapperFiles
	statement mapperPart
	text      []byte
	lines     []int // in the statement's file, of each line of the text but the first
	including []*element
	missing   *element // an include that names nothing
}

func (r *rendering) write(text string, line int) {
	r.text = append(r.text, text...)
	for i := range strings.Count(text, "\n") {
		if len(r.including) > 0 {
			r.lines = append(r.lines, r.including[0].line)
		} else {
			r.lines = append(r.lines, line+i+1)
		}
	}
}

// content writes what is inside an element.
func (r *rendering) content(in mapperPart, e *element, properties *strings.Replacer) {
	done, line := 0, e.bodyLine
	for _, child := range e.children {
		r.write(properties.Replace(string(e.text[done:child.offset])), line)
		r.element(in, child, properties)
		done, line = child.offset, child.lastLine
	}
	r.write(properties.Replace(string(e.text[done:])), line)
}

func (r *rendering) element(in mapperPart, e *element, properties *strings.Replacer) {
	prefix, suffix := e.attribute("prefix"), e.attribute("suffix")
	dropFirst, dropLast := e.attribute("prefixOverrides"), e.attribute("suffixOverrides")
	switch e.name {
	case "selectKey", "bind":
		return
	case "include":
		r.include(in, e, properties)
		return
	case "if", "when", "otherwise":
		prefix = sqltext.Branch
	case "foreach":
		prefix, suffix = e.attribute("open"), e.attribute("close")
	case "where":
		prefix, dropFirst = "where", "and |or "
	case "set":
		prefix, dropLast = "set", ","
	}
	r.text = append(r.text, " "+prefix+" "...)
	start := len(r.text)
	r.content(in, e, properties)
	const blank = " \t\n" + sqltext.Branch
	first := len(r.text) - len(bytes.TrimLeft(r.text[start:], blank))
	for word := range strings.SplitSeq(dropFirst, "|") {
		if strings.EqualFold(string(r.text[first:min(len(r.text), first+len(word))]), word) {
			copy(r.text[first:], strings.Repeat(" ", len(word)))
		}
	}
	last := bytes.TrimRight(r.text[start:], blank)
	for word := range strings.SplitSeq(dropLast, "|") {
		if bytes.HasSuffix(last, []byte(word)) {
			copy(r.text[start+len(last)-len(word):], strings.Repeat(" ", len(word)))
		}
	}
	r.text = append(r.text, " "+suffix+" "...)
}

func (r *rendering) include(in mapperPart, e *element, outer *strings.Replacer) {
	id := outer.Replace(e.attribute("refid"))
	fragment, ok := r.statement.find(r.files.fragments, id)
	if !ok {
		fragment, ok = in.find(r.files.fragments, id)
	}
	if !ok || slices.Contains(r.including, e) || len(r.text) > maxStatementBytes {
		if r.text = append(r.text, " "+sqltext.Hole+" "...); r.missing == nil {
			r.missing = cmp.Or(append(slices.Clip(r.including), e)...)
		}
		return
	}
	r.including = append(r.including, e)
	var pairs []string
	for _, include := range slices.Backward(r.including) { // the nearest value wins
		for _, property := range include.children {
			pairs = append(pairs, "${"+property.attribute("name")+"}", outer.Replace(property.attribute("value")))
		}
	}
	r.text = append(r.text, ' ') // which also bounds the includes of empty fragments
	r.content(fragment, fragment.element, strings.NewReplacer(pairs...))
	r.including = r.including[:len(r.including)-1]
}

// runElement records the SQL of a statement, and that of its key.
func (db *database) runElement(files *mapperFiles, at origin, statement mapperPart, e *element) {
	r := &rendering{files: files, statement: statement}
	r.content(statement, e, strings.NewReplacer())
	db.runSQL(at, string(r.text))
	db.narrowUnknown(e.name)
	a := &db.accesses[len(db.accesses)-1]
	line := e.bodyLine
	if r.missing != nil {
		a.Problem, line = &sqltext.Problem{Cause: "it cannot include " + r.missing.attribute("refid")}, r.missing.line
		a.Tables = append(slices.Clip(a.Tables), sqltext.Table{Name: sqltext.Unknown, Write: e.name != "select"})
	} else if a.Problem != nil && a.Problem.Line > 1 && a.Problem.Line-2 < len(r.lines) {
		line = r.lines[a.Problem.Line-2]
	}
	if a.Problem != nil && a.place.Resource != "" {
		a.place.Line = line
	}
	for _, child := range e.children {
		if child.name == "selectKey" {
			db.runElement(files, at, statement, child)
		}
	}
}

// annotatedSQL returns the text of an annotation, which may be a <script>.
func annotatedSQL(u use) (text string, script *element) {
	text = strings.Join(u.texts("value", "statement"), " ")
	if strings.HasPrefix(strings.TrimSpace(text), "<script>") {
		script, _ = parseXML([]byte(text), []string{"script"})
	}
	return text, script
}

// statementOf returns a mapper's method as a part of the file that has its namespace.
func statementOf(u use, script *element) mapperPart {
	return mapperPart{script, document{element: &element{attributes: []xml.Attr{{Name: xml.Name{Local: "namespace"}, Value: u.owner.Name()}}}}}
}

// readStatements reads MyBatis's SQL.
func (db *database) readStatements() {
	files := db.mapperFiles()
	for _, statement := range files.statements {
		db.runElement(files, origin{graph.NameOnly(SQLPrefix + statement.id()), statement.place(statement.element)}, statement, statement.element)
	}
	at := func(u use) origin {
		return origin{graph.NameOnly(SQLPrefix + u.owner.Name() + "." + u.method.Name()), graph.Place{Method: u.method}}
	}
	for u := range db.onMethods(append(statementAnnotations(), mybatis+"SelectKey")...) {
		if text, script := annotatedSQL(u); script != nil {
			db.runElement(files, at(u), statementOf(u, script), script)
		} else {
			db.runSQL(at(u), text)
		}
	}
	for u := range db.onMethods(providerAnnotations()...) {
		var texts []string
		for _, provider := range providersOf(u) {
			texts = appendNew(texts, db.provided(provider)...)
		}
		for _, text := range orElse(texts, sqltext.Hole) {
			db.runSQL(at(u), text)
			db.narrowUnknown(strings.ToLower(strings.TrimPrefix(u.name, mybatis)))
		}
	}
}

// providersOf returns the methods that build a statement. With no name, a provider
// has provideSql or the mapper method's namesake.
func providersOf(u use) (methods []graph.Method) {
	for _, t := range ownAmong(u.owner, u.texts("type", "value")) {
		for _, name := range appendNew(nil, cmp.Or(u.text("method"), "provideSql"), cmp.Or(u.text("method"), u.method.Name())) {
			methods = append(methods, named(members(t), name)...)
		}
	}
	return methods
}

// builderClauses are the methods of MyBatis's SQL builder in the order of a statement,
// each with the words before its first and its later arguments.
var builderClauses = []struct{ method, first, later string }{
	{"INSERT_INTO", "insert into", ";insert into"}, {"UPDATE", "update", ","}, {"DELETE_FROM", "delete from", ";delete from"},
	{"SELECT_DISTINCT", "select distinct", ","}, {"SELECT", "select", ","}, {"FROM", "from", ","},
	{"JOIN", "join", "join"}, {"INNER_JOIN", "join", "join"}, {"OUTER_JOIN", "outer join", "outer join"},
	{"LEFT_OUTER_JOIN", "left join", "left join"}, {"RIGHT_OUTER_JOIN", "right join", "right join"},
	{"INTO_COLUMNS", "(", ","}, {"VALUES", "(", ","}, {"SET", "set", ","}, {"WHERE", "where", "and"},
	{"GROUP_BY", "group by", ","}, {"HAVING", "having", "and"}, {"ORDER_BY", "order by", ","},
}

// provided returns the SQL that a provider returns, or puts together with the builder.
func (db *database) provided(provider graph.Method) []string {
	given := map[string][]string{}
	for _, m := range codeBehind(provider) {
		for site := range m.Code().Sites() {
			if owner := site.Ref.Owner(); isCall(site) && (strings.HasPrefix(owner, "org.apache.ibatis.jdbc.") || isA(m.Type, owner, "org.apache.ibatis.jdbc.AbstractSQL")) {
				given[site.Ref.Name()] = appendNew(given[site.Ref.Name()], db.texts(db.tracer.At(m, site).Argument(0))...)
			}
		}
	}
	var built []string
	for _, clause := range builderClauses {
		if arguments := given[clause.method]; len(arguments) > 0 {
			built = append(built, clause.first, strings.Join(arguments, " "+clause.later+" "))
			if clause.first == "(" {
				built = append(built, ") values (...)")
			}
		}
	}
	texts := db.tracer.Returns(provider).Strings()
	if len(built) > 0 {
		texts = append(slices.DeleteFunc(texts, func(text string) bool { return text == graph.Hole }), strings.Join(built, " "))
	}
	return texts
}

// noteEmptyMappers notes the files that are named for a mapper and have no element.
func (d *description) noteEmptyMappers() {
	for root, unit := range d.TaggedUnits(segment.TagXML, "") {
		if root.Origin != graph.Project {
			return
		}
		for file, data := range unit.Resources() {
			name, isXML := strings.CutSuffix(file, ".xml")
			lower := strings.ToLower(name)
			likeMapper := strings.Contains(lower, "mapper") || strings.HasSuffix(lower, "dao") || path.Base(path.Dir(lower)) == "dao" ||
				len(d.ownTypes(strings.ReplaceAll(name, "/", "."))) > 0
			if isXML && likeMapper && rootOf(data) == "" {
				d.model.Notes = append(d.model.Notes, notice.Notef("unreadable-xml",
					"%s is empty, or is not XML from line 1, so any statements that it should declare are missing. Correct or delete the file.", file))
			}
		}
	}
}

// An Unbound is a mapper's method that has no statement.
type Unbound struct {
	Mapper graph.Type
	Method graph.Method
}

// UnboundMethods returns the methods on which MyBatis would throw "Invalid bound statement".
func UnboundMethods(s *graph.Snapshot) (unbound []Unbound) {
	p := newProject(s)
	mappers := p.mappers(slices.Collect(p.documents("mapper")))
	for _, u := range p.usesOf("org.mybatis.spring.annotation.MapperScan") {
		packages := orElse(u.texts("value", "basePackages"), u.owner.Package())
		if len(u.texts("annotationClass", "markerInterface", "basePackageClasses")) > 0 {
			continue
		}
		for t := range s.Types(graph.Project) {
			scanned := slices.ContainsFunc(packages, func(pkg string) bool {
				pattern := strings.ReplaceAll(pkg, ".", "/")
				inside, _ := path.Match(pattern, strings.ReplaceAll(t.Package(), ".", "/")) // a malformed pattern fits nothing
				return inside || strings.HasPrefix(t.Package(), pkg+".")
			})
			// A scan takes every interface, and only those that are called as mappers matter.
			if scanned && t.Is(segment.Interface) && !t.Is(segment.AnnotationType) && t.Class().Outer() == "" && looksLikeMapper(t) {
				mappers = appendNew(mappers, t)
			}
		}
	}
	injects := len(p.subtypes(mybatisPlus+"core.injector.ISqlInjector", mybatisPlus+"core.injector.DefaultSqlInjector")) > 0
	for _, mapper := range mappers {
		if len(mapper.Descendants()) > 1 || injects && mapper.Extends(plusMapper) {
			continue
		}
		for _, m := range members(mapper) {
			bound := slices.ContainsFunc(mapper.Ancestors(), func(t graph.Type) bool {
				_, ok := s.Model().PlaceOf(SQLPrefix + t.Name() + "." + m.Name())
				return ok || !own(t) && len(named(slices.Collect(t.Methods()), m.Name())) > 0
			})
			flushes := slices.ContainsFunc(m.Code().Annotations(), func(a segment.Annotation) bool { return a.Type == mybatis+"Flush" })
			if resolved, _ := mapper.Home().Resolve(mapper, m.Name(), m.Descriptor()); resolved == m && m.Is(segment.Abstract) && !bound && !flushes {
				unbound = append(unbound, Unbound{mapper, m})
			}
		}
	}
	return unbound
}

func looksLikeMapper(t graph.Type) bool {
	name := strings.ToLower(t.Name())
	return (strings.Contains(name, "mapper") || strings.Contains(name, "dao")) && len(t.Class().Annotations()) == 0
}
