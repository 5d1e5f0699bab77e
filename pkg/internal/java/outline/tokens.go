package outline

import (
	"iter"
	"strings"
)

// HasWord reports whether an identifier stands in the code or in a Javadoc comment.
func (f *File) HasWord(word string) bool {
	if !strings.Contains(f.code, word) {
		return false
	}
	for i, t := range f.tokens {
		if t.kind == identifier && f.word(i) == word {
			return true
		}
	}
	for _, doc := range f.docs {
		for field := range strings.FieldsFuncSeq(f.code[doc.start:doc.end], func(r rune) bool { return r < 128 && !isWordByte(byte(r)) }) {
			if field == word {
				return true
			}
		}
	}
	return false
}

// Strings yields what stands between the quotes of each string and text block.
func (f *File) Strings() iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for i, t := range f.tokens {
			quotes := 1
			if t.kind == textBlock {
				quotes = 3
			} else if t.kind != literal || f.code[t.start] != '"' {
				continue
			}
			whole := f.span(tokenRange{i, i + 1})
			if inside := (Span{whole.Start + quotes, whole.End - quotes}); inside.Start <= inside.End && !yield(inside) {
				return
			}
		}
	}
}

// An ImportSpan is an import with the place of its declaration and of its name.
type ImportSpan struct {
	Import
	Span, NameSpan Span
}

// ImportSpans returns the file's imports, and the place of its package's name, which
// is empty in the unnamed package.
func (f *File) ImportSpans() (imports []ImportSpan, pkg Span) {
	for i := 0; i < len(f.tokens) && f.kind(i) != '{'; i++ {
		word := f.word(i)
		if f.kind(i) != keyword || word != "import" && word != "package" {
			continue
		}
		first, static := i+1, f.word(i+1) == "static"
		module := f.word(i+1) == "module" && f.kind(i+2) == identifier
		if static || module {
			first++
		}
		end, name := first, ""
		for ; f.kind(end) == '.' || end == first || f.kind(end-1) == '.'; end++ {
			name += f.word(end)
		}
		if word == "package" {
			pkg = f.span(tokenRange{first, end})
		} else if f.kind(end) == ';' {
			imports = append(imports, ImportSpan{Import{name, static, module}, f.span(tokenRange{i, end + 1}), f.span(tokenRange{first, end})})
		}
	}
	return imports, pkg
}

// Declarator returns a field's name with its initializer, which is all that is its own
// where one declaration has several fields.
func (f *File) Declarator(d *Decl) Span {
	return Span{d.NameSpan.Start, max(d.NameSpan.End, d.Body.End, f.span(d.declarator).End)}
}

// NextToken returns the first token at or after an offset, past comments.
func (f *File) NextToken(offset int) Span {
	for i := range f.tokens {
		if span := f.span(tokenRange{i, i + 1}); span.Start >= offset {
			return span
		}
	}
	return Span{len(f.Text), len(f.Text)}
}
