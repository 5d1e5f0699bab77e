package program

import (
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/outline"
)

// LocateText returns the line and the column, in characters from 1, where a place's Text
// is written: in a resource from its line on, and in Java in a string of the declaration.
// If it is not there, as when a constant holds it, the column is 0.
func (p *Program) LocateText(place graph.Place) (at Location, column int) {
	name, field := place.Text, place.Field
	place.Text, place.Field = "", ""
	if at = p.locatePlace(place); at.File == "" {
		return at, 0
	}
	if place.Resource != "" {
		data, err := os.ReadFile(p.Tree.Abs(at.File))
		if err != nil {
			return at, 0
		}
		lines := strings.SplitAfter(charset.Skim(data, charset.OfXML(data)), "\n")
		for i := max(at.Line-1, 0); i < len(lines); i++ {
			if offset := indexOfName(lines[i], name, false); offset >= 0 {
				at.Line = i + 1
				return at, utf8.RuneCountInString(lines[i][:offset]) + 1
			}
		}
		return at, 0
	}
	t := place.Type
	if place.Method.Valid() {
		t = place.Method.Type
	}
	file, _ := p.FileOf(t)
	parsed, err := p.Sources.Outline(file)
	if err != nil {
		return at, 0
	}
	var decl *outline.Decl
	switch m := place.Method; {
	case m.Valid():
		first, _ := m.Code().Lines()
		decl = parsed.FindMethod(t.Name(), m.Name(), m.Descriptor(), first)
	case field != "":
		decl = parsed.FindField(t.Name(), field)
	default:
		decl = parsed.FindType(t.Name(), 0)
	}
	if decl == nil {
		return at, 0
	}
	span := decl.Whole()
	if place.Line > 0 {
		span.Start = min(parsed.LineSpan(place.Line).Start, span.End)
	} else if at.Line = parsed.Line(decl.NameSpan.Start); len(decl.Annotations) > 0 {
		span.Start = decl.Annotations[0].Span.Start // past the Javadoc
	}
	if offset := indexOfName(parsed.Slice(span), name, true); offset >= 0 {
		at.Line = parsed.Line(span.Start + offset)
		column = utf8.RuneCountInString(parsed.Slice(outline.Span{Start: parsed.LineSpan(at.Line).Start, End: span.Start + offset})) + 1
	}
	return at, column
}

// indexOfName finds a name that is no part of a longer one, or gives -1.
func indexOfName(text, name string, quoted bool) int {
	isPart := func(r rune) bool { return r == '_' || r == '-' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	for from := 0; name != ""; {
		i := strings.Index(text[from:], name)
		if i < 0 {
			break
		}
		i += from
		before, _ := utf8.DecodeLastRuneInString(text[:i])
		after, _ := utf8.DecodeRuneInString(text[i+len(name):])
		inString := (strings.Count(text[:i], `"`)-strings.Count(text[:i], `\"`))%2 == 1
		if !isPart(before) && !isPart(after) && (inString || !quoted) {
			return i
		}
		from = i + 1
	}
	return -1
}

// LocateDangling returns where a name for something that does not exist is written.
func (p *Program) LocateDangling(d graph.Dangling) (at Location, column int) {
	d.Place.Text = d.Name
	return p.LocateText(d.Place)
}
