package query

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"jatlas/jdtls"
	"jatlas/pkg/internal/analysis/mention"
	"jatlas/pkg/internal/compiler"
	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/checkout"
)

// How a reference uses a field.
const (
	accessRead  = "read"
	accessWrite = "write"
)

// referenceRows gathers the uses of a question's subjects.
type referenceRows struct {
	*session
	References
	rows []Reference
	in   mentioningFile // the file of the last row
}

func (r *referenceRows) file(path string) mentioningFile {
	if r.in.path != path {
		r.in = r.mentioningFile(path)
	}
	return r.in
}

func (r *referenceRows) wants(access string) bool { return r.Access == "" || r.Access == access }

// addInJava adds the places at which the compiler finds a subject.
func (r *referenceRows) addInJava(it subject, places []compiler.Place) {
	slices.SortFunc(places, func(a, b compiler.Place) int { return strings.Compare(a.File, b.File) })
	for _, at := range places {
		in := r.file(at.File)
		row, alsoReads := in.reference(at), false
		if it.isField() && in.parsed != nil {
			row.Access, alsoReads = accessAt(in.parsed, in.parsed.Offset(at.Line, at.Column), it.name)
		}
		if r.wants(row.Access) || alsoReads {
			r.rows = append(r.rows, row)
		}
	}
	if it.isField() && r.Access == accessWrite && it.declared.File != "" {
		in := r.file(it.declared.File)
		if decl := in.parsed.FindField(it.owner.Name(), it.name); decl != nil && decl.Body != (outline.Span{}) {
			row := in.reference(it.declared)
			row.Access = accessWrite
			r.rows = append(r.rows, row)
		}
	}
}

var (
	assignment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[\s)]*(?:(=)(?:[^=]|$)|(?:[-+*/%&|^]|<<|>>>?)=|\+\+|--)`)
	})
	increment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:\+\+|--)[\s(]*(?:[\pL\pN_$]+(?:\(\)|\[[^\]]*\])*\s*\.\s*)*$`)
	})
)

// accessAt tells from the text around a field's name how it is used. An import and a
// comment do not use it.
func accessAt(file *outline.File, offset int, name string) (access string, alsoReads bool) {
	start := file.LineSpan(file.Line(offset)).Start
	if i := strings.Index(file.Text[offset:], name); i > 0 && i < len(file.Slice(file.LineSpan(file.Line(offset)))) {
		offset += i // past a qualifier
	}
	before, after := file.Text[start:offset], file.Text[min(offset+len(name), len(file.Text)):]
	if decl := file.Around(offset); decl == nil || decl.Doc.Start <= offset && offset < decl.Doc.End || strings.HasSuffix(before, "#") {
		return "", false
	}
	if match := assignment().FindStringSubmatch(after); match != nil {
		return accessWrite, match[1] == ""
	}
	if next := strings.TrimSpace(after); increment().MatchString(before) && !strings.HasPrefix(next, ".") && !strings.HasPrefix(next, "[") {
		return accessWrite, true
	}
	return accessRead, false
}

// addBeyondJava adds the uses that the compiler does not take for the subject's: through
// the names that are derived from a field, and in strings and other files.
func (r *referenceRows) addBeyondJava(it subject, o *Outcome) {
	asked := mention.Symbol{Type: it.owner, Method: it.method}
	if !it.isField() {
		r.addMentions(mention.Outside(r.state, []mention.Symbol{asked}), false)
		return
	}
	asked.Field = it.name
	found := mention.Of(r.state, asked)
	r.addMentions(found.Mentions, true)
	var unlisted []string
	for _, d := range found.Derived {
		switch {
		case !d.Method.Valid():
			r.addUsesOfField(d.Symbol)
		case d.Method.Is(segment.Abstract) && d.Written: // a query that is derived from its name
			r.addAtLine(r.state.Locate(d.Method.Node()), d.Name(), accessRead)
		case !d.Written || r.Accessors:
			r.addCalls(d.Method, accessOf(d.Method))
			o.gap(r.unreadUses(subject{name: d.Name(), owner: d.Type, method: d.Method})...)
		case r.wants(accessOf(d.Method)):
			if calls := len(r.writtenCalls(d.Method)); calls > 0 {
				unlisted = append(unlisted, format.Counted(calls, "call")+" of "+d.Name())
			}
		}
	}
	if unlisted != nil {
		o.note(notice.Notef("accessors", "Not listed: %s. --accessors (accessors: true) adds them.", strings.Join(unlisted, " and ")))
	}
	if r.Access == accessWrite {
		r.addConstructions(asked)
	}
}

func accessOf(accessor graph.Method) string {
	if len(symbol.Params(accessor.Descriptor())) > 0 || strings.HasPrefix(accessor.Name(), "clear") {
		return accessWrite
	}
	return accessRead
}

// writtenCalls leaves out the calls by a framework, and by the methods that Lombok adds.
func (r *referenceRows) writtenCalls(m graph.Method) []graph.Edge {
	options := r.options(Walk{}, []graph.Node{m.Node()})
	options.NearReflection = true
	return slices.DeleteFunc(r.state.Graph.Walker(options).Callers(m.Node()), func(edge graph.Edge) bool {
		if !edge.From.Method.Valid() || !slices.Contains([]graph.Kind{graph.Direct, graph.Dispatch, graph.Reference}, edge.Kind) {
			return true
		}
		_, _, decl := mention.Declaration(r.state, mention.OfMethod(edge.From.Method))
		return decl == nil && !strings.HasPrefix(edge.From.Method.Name(), "<")
	})
}

func (r *referenceRows) addCalls(m graph.Method, access string) {
	name := m.Name()
	if name == symbol.Constructor {
		name = symbol.SimpleName(m.Type.Name())
	}
	for _, edge := range r.writtenCalls(m) {
		r.addAtLine(r.state.LocateSite(edge), name, access)
	}
}

// addConstructions adds the calls of the constructors that Lombok or a record gives a field.
func (r *referenceRows) addConstructions(field mention.Symbol) {
	if _, _, decl := mention.Declaration(r.state, field); decl == nil || decl.Body != (outline.Span{}) {
		return
	}
	for m := range field.Type.MethodsNamed(symbol.Constructor) {
		if _, _, decl := mention.Declaration(r.state, mention.OfMethod(m)); decl != nil && !field.Type.Is(segment.Record) {
			continue
		}
		if slices.ContainsFunc(slices.Collect(m.Code().Sites()), func(site segment.Site) bool { return site.Op == segment.OpPutField && site.Ref.Name() == field.Field }) {
			r.addCalls(m, accessWrite)
		}
	}
}

// addUsesOfField adds those of a generated field, such as Querydsl's.
func (r *referenceRows) addUsesOfField(field mention.Symbol) {
	for m, site := range r.state.Graph.Callsites(field.Field) {
		if site.Ref.Owner() == field.Type.Name() && m.Type != field.Type {
			r.addAtLine(r.state.LineIn(m.Type, site.Line), field.Field, "")
		}
	}
}

// addAtLine adds a use of which the line is known. A compiler may give a call the line
// on which its statement starts.
func (r *referenceRows) addAtLine(at Location, name, access string) {
	const linesOfAStatement = 8
	in := r.file(at.File)
	if in.parsed == nil || !r.wants(access) {
		return
	}
	position := jdtls.Position{Line: at.Line, Column: 1}
	for line := at.Line; line < at.Line+linesOfAStatement; line++ {
		span := in.parsed.LineSpan(line)
		if offsets := framework.Words(in.parsed.Slice(span), name); offsets != nil {
			position.Line, position.Column = in.parsed.Position(span.Start + offsets[0])
			break
		}
	}
	row := in.reference(compiler.Place{File: at.File, Position: position})
	row.Access = access
	r.rows = append(r.rows, row)
}

func (r *referenceRows) addMentions(mentions []mention.Mention, ofField bool) {
	for _, m := range mentions {
		row := Reference{Location: m.Location, Column: m.Column, Text: r.shownLine(m)}
		if file, ok := r.state.Sources.File(m.File); ok && file.IsJava() {
			row = r.file(m.File).reference(compiler.Place{File: m.File, Position: jdtls.Position{Line: m.Line, Column: m.Column}})
		}
		if row.Possible = m.Certainty == mention.Possible; ofField && m.Of.Method.Valid() && !row.Possible {
			row.Access = accessOf(m.Of.Method)
		}
		// A name whose use cannot be told may be of either kind.
		if r.wants(row.Access) || row.Access == "" && m.Certainty != mention.Stored {
			r.rows = append(r.rows, row)
		}
	}
}

var (
	settingsKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[^=:]*[=:]`) })
	xmlValue    = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(\b(?:value|\w*(?:password|secret|url))\s*=\s*|\bp:[\w-]+\s*=\s*)("[^"]*"|'[^']*')|(<value>)([^<]+)`)
	})
	settingsExts = []string{".properties", ".yml", ".yaml", ".toml", ".conf", ".sh", ".bat", ".env"}
)

// shownLine returns a mention's line, unless its file is a link to one outside the project.
func (r *referenceRows) shownLine(m mention.Mention) string {
	root := r.workspace.Root()
	if real, err := filepath.EvalSymlinks(filepath.Join(root, filepath.FromSlash(m.File))); err == nil && !checkout.HoldsAbs(root, real) {
		return ""
	}
	return withoutValues(m, cmp.Or(m.Binding.Place.Text, m.Of.Name()))
}

// withoutValues returns the line that mentions a name, less the values of settings,
// which may be passwords.
func withoutValues(m mention.Mention, name string) string {
	switch ext := path.Ext(m.File); {
	case slices.Contains(settingsExts, ext):
		key := settingsKey().FindString(m.Text)
		switch value := strings.TrimSpace(m.Text[len(key):]); {
		case value == "" || value == name:
			return m.Text
		case m.Column <= len(key):
			return key + " …"
		}
		return key + " … " + name + " …"
	case ext == ".xml":
		return xmlValue().ReplaceAllStringFunc(m.Text, func(attribute string) string {
			parts := xmlValue().FindStringSubmatch(attribute)
			if strings.Contains(parts[2]+parts[4], name) && !strings.Contains(parts[2]+parts[4], "=") {
				return attribute
			}
			return parts[1] + parts[3] + "…"
		})
	}
	return m.Text
}

// sorted returns the rows, each place once.
func (r *referenceRows) sorted() []Reference {
	rows := r.rows
	for i := range rows {
		rows[i].Test = r.state.Sources.IsForTests(rows[i].File)
	}
	slices.SortStableFunc(rows, func(a, b Reference) int {
		return cmp.Or(falseFirst(a.Possible, b.Possible), falseFirst(a.Test, b.Test), falseFirst(a.In == "", b.In == ""),
			strings.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
	})
	return slices.CompactFunc(rows, func(a, b Reference) bool { return a.Location == b.Location && a.Column == b.Column })
}
