package query

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/program/catalog"
)

// Source asks for the source of a type.
type Source struct {
	Type string `json:"type" operand:"TYPE" kind:"symbol" noun:"type name" required:"java.util.ArrayList" arg:"fullyQualifiedName" brief:"A unique simple name works too." help:"the type, such as java.util.Map.Entry. A simple name works if it fits one type"`
	// Methods narrows the source to every overload of exactly these names.
	Methods []string `json:"methods" flag:"method NAME" help:"give only the methods with this NAME, in every overload" arg:"methodNames" brief:"Only these methods."`
}

var sourceFormats = []string{"text", "java"}

func (Source) declaration() Declaration {
	return Declaration{
		Commands: []Command{{
			Name: "source", Group: ReadCode,
			Short: "Print a type's source, decompiled if there is none",
			Long: `Print a type's source: from the project, a sources jar or the JDK's src.zip, or
else decompiled and marked so. Lines are numbered, except with --format java.
--limit and --offset count lines.`,
			Examples: []string{
				"jatlas source shop.OrderService",
				"jatlas source java.util.ArrayList --method add --method remove",
			},
		}},
		Tool: &Tool{
			Name: "getSourceCodeByFQN", Title: "Read a type's source",
			Description: "Read a type or Type#method of the project, a library or the JDK, decompiled if need be. Rows are lines.",
			Example:     `{"fullyQualifiedName": "java.util.ArrayList", "methodNames": ["add"]}`,
			Downloads:   true,
			Budget:      24000,
		},
		Formats:      sourceFormats,
		AnswersEarly: true,
	}
}

func (Source) newAnswer() *SourceAnswer { return new(SourceAnswer) }

func (q Source) answer(ctx context.Context, s *session) (Answer, error) {
	if symbol.IsFrame(q.Type) {
		return q.ofTrace(ctx, s)
	}
	readings, err := symbol.Parse(q.Type)
	if err != nil {
		return nil, err
	}
	if readings[0].Node != "" {
		return s.sourceOfName(ctx, q.Type)
	}
	if r := &readings[0]; r.Type == "" && r.Member != "" {
		if r.Type, err = s.soleOwner(ctx, q.Type); err != nil {
			return nil, err
		}
	}
	var found []catalog.Type
	var reading symbol.Reading
	types, err := s.lookUp(ctx, q.Type, func(c *catalog.Catalog) bool {
		for _, reading = range readings {
			if found = s.typesRead(c, reading); len(found) > 0 {
				break
			}
		}
		return !catalog.OnlyInternal(found) || len(found) > 0 && strings.Contains(reading.Type, ".")
	})
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, s.state.UnknownType(q.Type, readings, types.Nearest)
	}
	if names := distinctNames(found, reading); len(names) > 1 {
		return nil, program.Ambiguous(q.Type, names)
	}
	t := found[0]
	a := &SourceAnswer{Type: t.Name, Origin: originOf(t), Module: s.placeOf(t).Module, Library: t.Library()}
	// Nothing unread can alter a text that was found by its full name or in the
	// project, but it could hold another type of a simple name.
	if a.Complete = true; t.Origin != graph.Project && symbol.FitType(reading.Type, t.Name) < symbol.Qualified {
		if a.Outcome = s.ofAnyGap(); s.state.Graph == nil {
			a.gap(s.classpathPending())
		}
	}
	for _, other := range found[1:] {
		a.note(notice.Notef("duplicate-type", "%s is also defined in %s.", t.Name, cmp.Or(s.placeOf(other).File, other.Library(), "another class folder")))
	}
	text, err := s.textOf(ctx, types, t, &a.Outcome)
	if err == nil && text == nil {
		text, err = s.decompile(ctx, types, t, a)
	}
	if err != nil {
		return nil, err
	}
	if a.File = text.Path; reading.Line > 0 && text.IsJava() {
		if d := text.At(reading.Line); d != nil && !d.IsType() {
			a.addMember(text, d)
			return a, nil
		}
	}
	members := slices.DeleteFunc(slices.Clone(q.Methods), func(name string) bool { return strings.TrimSpace(name) == "" })
	if reading.Member != "" {
		members = append(members, program.MemberAsWritten(reading))
	}
	line := cmp.Or(reading.Line, t.CodeLine())
	if a.Decompiled {
		line = 0
	}
	if err := a.excerpt(text, line, members); err != nil {
		return nil, err
	}
	return a, nil
}

// soleOwner returns the one type that has the methods of a name like "#total".
func (s *session) soleOwner(ctx context.Context, name string) (string, error) {
	if err := s.compiled(ctx); err != nil {
		return "", err
	}
	found, err := s.state.ResolveMethods(name)
	if err != nil {
		return "", err
	}
	owner := found.Nodes[0].Type().Name()
	if slices.ContainsFunc(found.Nodes, func(n graph.Node) bool { return n.Type().Name() != owner }) {
		return "", program.Ambiguous(name, program.IDs(found.Nodes))
	}
	return owner, nil
}

// typesRead returns the types that one reading of a name means.
func (s *session) typesRead(c *catalog.Catalog, r symbol.Reading) (types []catalog.Type) {
	if r.File == "" {
		return c.Find(r.Type)
	}
	for _, file := range c.Sources.FilesEndingIn(r.File) {
		t := catalog.Type{Name: path.Base(file.Path), File: file}
		if parsed, err := c.Sources.Outline(file); err == nil && len(parsed.Types) > 0 {
			t.Name = cmp.Or(parsed.At(r.Line), parsed.Types[0]).Binary
		}
		types = append(types, t)
	}
	return types
}

// distinctNames returns the names by which the types can be told apart.
func distinctNames(types []catalog.Type, r symbol.Reading) []string {
	names := make([]string, len(types))
	for i, t := range types {
		if names[i] = t.Name; r.File != "" {
			names[i] = Location{File: t.File.Path, Line: r.Line}.Place()
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s *session) decompile(ctx context.Context, c *catalog.Catalog, t catalog.Type, a *SourceAnswer) (*catalog.Text, error) {
	classes, err := c.Classes(t)
	if err != nil {
		return nil, err
	}
	code, err := s.workspace.Decompile(ctx, s.input(), classes)
	if err != nil {
		return nil, err
	}
	advice := "No sources were found for it."
	if t.Origin == graph.JDK {
		advice = "This JDK has no src.zip; install its sources, or use a JDK that has them."
	}
	a.Decompiled = true
	a.note(notice.Notef("decompiled", "The text is decompiled, so it has no comments, and its lines are not the original's. %s", advice))
	return &catalog.Text{File: outline.Parse("", charset.Skim([]byte(code), ""))}, nil
}

// SourceAnswer holds a type's source. It is paged by lines.
type SourceAnswer struct {
	Type       string `json:"type"`
	Origin     string `json:"origin"`
	File       string `json:"file"`
	Module     string `json:"module"`
	Library    string `json:"library"`
	Decompiled bool   `json:"decompiled"`
	// Line is the line of File at which the first page starts, or 0 if the
	// text is not one run of the file.
	Line int    `json:"line"`
	Code string `json:"text"`
	// Runs place the parts of a text that is not one run of the file.
	Runs []Run `json:"runs"`
	Outcome
}

// A Run is some lines of a text that follow one another in its file.
type Run struct {
	Row   int `json:"row"` // of its first line, from 0, counting all pages
	Line  int `json:"line"`
	Lines int `json:"lines"`
}

// addMember appends a declaration, under a comment that gives its lines.
func (a *SourceAnswer) addMember(text *catalog.Text, d *outline.Decl) {
	if a.Code != "" {
		a.Code += "\n"
	}
	first, last := text.Lines(text.ExcerptSpan(d))
	a.Runs = append(a.Runs, Run{Row: strings.Count(a.Code, "\n") + 1, Line: first, Lines: last - first + 1})
	a.Code += memberExcerpt(text, d)
}

// lineOf returns the line of the file that a row of the text has, or 0.
func (a *SourceAnswer) lineOf(row int) int {
	if a.Line > 0 {
		return a.Line + row
	}
	for _, run := range a.Runs {
		if run.Row <= row && row < run.Row+run.Lines {
			return run.Line + row - run.Row
		}
	}
	return 0
}

func (a *SourceAnswer) lists() []list { return []list{lineRows{&a.Code}} }

// Text implements [Answer], in the layout that getSourceCodeByFQN promises. Each
// line of the file has its number and a tab before it.
func (a *SourceAnswer) Text() string {
	if a.Decompiled {
		return a.headed(a.Code)
	}
	var b strings.Builder
	row := a.Offset
	for line := range strings.Lines(a.Code) {
		if number := a.lineOf(row); number > 0 {
			b.WriteString(strconv.Itoa(number) + "\t")
		}
		b.WriteString(line)
		row++
	}
	return a.headed(b.String())
}

func (a *SourceAnswer) formatAs(name string) (string, error) {
	return a.headed(a.Code), CheckFormat(name, sourceFormats)
}

func (a *SourceAnswer) headed(code string) string {
	file := cmp.Or(a.File, a.Library, "the project's classes")
	if a.Decompiled {
		file += " (decompiled)"
	}
	if code == "" {
		code = a.emptyText("No source")
	}
	return "// " + a.Type + "\n// File: " + file + "\n\n" + strings.TrimSuffix(code, "\n") + "\n"
}
