package mention

import (
	"bytes"
	"cmp"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/program"
)

// A finder collects the mentions of some symbols.
type finder struct {
	*program.Program
	symbols   []Symbol
	documents map[string]*document
	// explained holds the places whose name a framework has resolved, to whatever.
	explained map[position]bool
	keys      []framework.Binding // of the settings that the symbols are bound to
	found     []Mention
}

type position struct {
	path   string
	offset int
}

// A document is a file's decoded text. One that cannot be read is empty.
type document struct {
	*outline.File
	path             string
	isJava, isMapper bool
}

// EncodingOf returns the encoding that is declared for a file of any kind, or "".
func EncodingOf(p *program.Program, file string, data []byte) string {
	_, isSource := p.Sources.File(file)
	switch {
	case isSource:
		return cmp.Or(p.Sources.EncodingOf(file), p.Settings.Import.Encoding)
	case path.Ext(file) == ".xml":
		return charset.OfXML(data)
	case !utf8.Valid(data):
		return "ISO-8859-1" // It keeps every byte as it is.
	}
	return ""
}

func (f *finder) document(file string) *document {
	if d := f.documents[file]; d != nil {
		return d
	}
	d := &document{File: &outline.File{}, path: file}
	if source, ok := f.Sources.File(file); ok {
		if parsed, err := f.Sources.Outline(source); err == nil {
			d.File, d.isJava = parsed, source.IsJava()
		}
	} else if data, err := os.ReadFile(f.Tree.Abs(file)); err == nil && bytes.IndexByte(data, 0) < 0 {
		d.Text, d.isMapper = charset.Skim(data, EncodingOf(f.Program, file, data)), path.Ext(file) == ".xml" && framework.IsMapperFile(data)
	}
	f.documents[file] = d
	return d
}

func (f *finder) add(d *document, offset int, of Symbol, certainty Certainty, b framework.Binding) {
	line, column := d.Position(offset)
	f.found = append(f.found, Mention{
		Location: program.Location{File: d.path, Line: line, Module: f.Sources.ModuleOf(d.path).Name}, Column: column, Text: d.Slice(d.LineSpan(line)),
		Of: of, Certainty: certainty, Binding: b, Offset: offset,
	})
}

// addLine adds a mention of which only the line is known.
func (f *finder) addLine(at program.Location, of Symbol, certainty Certainty) {
	if at.File != "" {
		d := f.document(at.File)
		line := d.LineSpan(max(at.Line, 1))
		f.add(d, line.End-len(strings.TrimLeft(d.Slice(line), " \t")), of, certainty, framework.Binding{})
	}
}

// Locate returns where a place is, without looking for its Text.
func Locate(p *program.Program, place graph.Place) program.Location {
	place.Text = ""
	return p.LocateSite(graph.Edge{Place: &place})
}

// offsetsOf returns where a binding's name is written. The document is nil if the
// binding is in no file of the checkout.
func (f *finder) offsetsOf(b framework.Binding) (d *document, offsets []int) {
	at := b.Place
	if at.Resource != "" {
		file, ok := f.Sources.Resource(at.Resource, at.Root.Dir)
		if !ok {
			return nil, nil
		}
		d = f.document(file.Path)
		return d, b.OffsetsIn(d.Text)
	}
	file, parsed, decl := Declaration(f.Program, Symbol{cmp.Or(at.Method.Type, at.Type), at.Method, at.Field})
	if parsed == nil {
		return nil, nil
	}
	d = f.document(file)
	var span outline.Span
	switch {
	case at.Line > 0:
		span = parsed.LineSpan(at.Line)
	case decl == nil: // Lombok copies a field's annotations to a constructor.
		span.End = len(parsed.Text)
	default:
		if annotation, ok := b.ImpliedBy(decl); ok {
			return d, []int{annotation.Span.Start}
		}
		span = outline.Span{Start: decl.Span.Start, End: cmp.Or(decl.Body.Start, decl.Span.End)}
	}
	for inside := range parsed.Strings() {
		if span.Start <= inside.Start && inside.Start < span.End {
			offsets = append(offsets, b.OffsetsInString(parsed, inside)...)
		}
	}
	return d, offsets
}

// bindings adds the names that frameworks resolve.
func (f *finder) bindings() {
	words := map[string]bool{}
	for _, s := range f.symbols {
		words[s.Name()], words[framework.PropertyOf(s.Name())] = true, true
	}
	for _, b := range framework.Bindings(f.Graph) {
		of := Symbol{b.Type, b.Method, b.Field}
		wanted := slices.Contains(f.symbols, of)
		if !wanted && (!words[b.Place.Text] || b.Spelling == framework.AsMapped && b.Place.Resource != "") {
			continue
		}
		if wanted && of.IsType() && strings.Contains(b.Place.Text, ".") && b.Spelling != framework.AsBean {
			continue // The search finds a qualified name wherever it stands.
		}
		d, offsets := f.offsetsOf(b)
		for _, offset := range offsets {
			if f.explained[position{d.path, offset}] = true; wanted {
				f.add(d, offset, of, Bound, b)
			}
		}
		if wanted && d != nil && offsets == nil {
			f.addLine(Locate(f.Program, b.Place), of, Possible)
		}
		isKnown := func(key framework.Binding) bool {
			return key.Path == b.Path && strings.EqualFold(key.Place.Text, b.Place.Text)
		}
		if wanted && b.Spelling == framework.AsKey && !slices.ContainsFunc(f.keys, isKnown) {
			f.keys = append(f.keys, b)
		}
	}
}

// conventions adds what depends on a name without binding it.
func (f *finder) conventions() {
	loose := framework.LooseBindings(f.Graph)
	for _, s := range f.symbols {
		for _, b := range loose {
			switch {
			case b.Method.Valid() && b.Method == s.Method:
				f.addLine(Locate(f.Program, b.Place), s, Possible)
			case !b.Type.Valid() && b.Place.Text == propertyOf(s) && b.Place.Text != "":
				d, offsets := f.offsetsOf(b)
				for _, offset := range offsets {
					f.add(d, offset, s, Possible, framework.Binding{})
				}
			}
		}
		if s.Field == "" {
			continue
		}
		for _, column := range framework.ColumnsOf(f.Graph, s.Type, s.Field) {
			for definition := range f.Definitions(column) {
				f.addLine(definition.Location, s, Stored)
			}
		}
		for _, criterion := range framework.CriteriaOn(f.Graph, s.Type, upperFirst(s.Field)) {
			if criterion.Offsets == nil {
				f.addLine(f.Locate(criterion.Method.Node()), s, Possible)
			}
		}
	}
}
