package outline

import "strings"

// Header returns a declaration on one line, without its annotations, comments,
// body or initializer.
func (f *File) Header(d *Decl) string {
	var parts []string
	for bit, word := range modifierWords {
		if d.Modifiers.Has(1 << bit) {
			parts = append(parts, word)
		}
	}
	for _, r := range []tokenRange{d.signature, d.declarator} {
		if r.from < r.to {
			parts = append(parts, f.oneLine(r))
		}
	}
	if len(parts) == 0 && d.IsType() {
		return strings.TrimSpace("class " + d.Name) // a compact source file, or an enum constant's body
	}
	return strings.Join(parts, " ")
}

// AnnotationText returns an annotation on one line, without comments.
func (f *File) AnnotationText(use AnnotationUse) string { return f.oneLine(use.tokens) }

// InitializerText returns what a field is set to on one line, without comments.
func (f *File) InitializerText(d *Decl) string { return f.oneLine(d.body) }

func (f *File) oneLine(r tokenRange) string {
	var line strings.Builder
	for i := r.from; i < r.to; i++ {
		if i > r.from && f.tokens[i-1].end < f.tokens[i].start && f.kind(i-1) != '(' && f.kind(i) != ')' && f.kind(i) != ',' {
			line.WriteByte(' ')
		}
		if f.kind(i) == textBlock {
			line.WriteString(strings.Join(strings.Fields(f.word(i)), " "))
		} else {
			line.WriteString(f.word(i))
		}
	}
	return line.String()
}

// DocText returns a declaration's Javadoc without the marks of a comment. Tags
// and HTML stay as they are written.
func (f *File) DocText(d *Decl) string {
	comment, margin := f.Slice(d.Doc), "/"
	if inner, ok := strings.CutPrefix(comment, "/**"); ok {
		comment, margin = strings.TrimRight(strings.TrimSuffix(inner, "/"), "*"), "*"
	}
	lines := strings.Split(comment, "\n")
	for i, line := range lines {
		line = strings.TrimLeft(strings.TrimLeft(line, " \t"), margin)
		lines[i] = strings.TrimRight(strings.TrimPrefix(line, " "), " \t")
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// ExcerptSpan returns the span in which to show a declaration: with its Javadoc,
// an anonymous class with its "new", and with the indentation of its first line.
func (f *File) ExcerptSpan(d *Decl) Span {
	span := d.Whole()
	if d.Name == "" {
		span = f.span(tokenRange{d.signature.from, d.body.to})
	}
	if start := f.LineSpan(f.Line(span.Start)).Start; strings.TrimSpace(f.Text[start:span.Start]) == "" {
		span.Start = start
	}
	return span
}
