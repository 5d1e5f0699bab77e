package outline

import (
	"iter"
	"strings"

	"github.com/zeebo/xxh3"
)

// A Digest hashes the tokens of a declaration, so it ignores comments and
// layout. A part that is absent is 0.
type Digest struct {
	Annotations uint64
	// Signature covers the modifiers, in any order, and the rest of the header,
	// with the names and annotations of parameters.
	Signature uint64
	// Body covers a member's code or initializer, local types included. A type's
	// members have digests of their own, so its Body covers only the order of
	// its enum constants, initialized fields and initializers.
	Body uint64
}

// Digest returns the digest of one of the file's declarations.
func (f *File) Digest(d *Decl) Digest {
	var annotations, body []byte
	for _, use := range d.Annotations {
		annotations = f.appendTokens(annotations, use.tokens)
	}
	signature := f.appendTokens(f.appendTokens([]byte{byte(d.Modifiers), byte(d.Modifiers >> 8)}, d.signature), d.declarator)
	if !d.IsType() {
		body = f.appendTokens(nil, d.body)
	}
	for _, member := range d.Children {
		if member.Initializes() {
			body = append(append(body, member.Name...), 0)
		}
	}
	return Digest{hash(annotations), hash(signature), hash(body)}
}

// PreambleDigest hashes the package declaration with its annotations, or the
// module declaration.
func (f *File) PreambleDigest() uint64 { return hash(f.appendTokens(nil, f.preamble)) }

// DeclaredDigest hashes what the compiler of another file can depend on: the
// declarations with their constants, and the imports that those use. It leaves out
// code, and private methods that no annotation can expose. A file with a Problem is
// hashed whole.
func (f *File) DeclaredDigest() uint64 {
	if len(f.Problems) > 0 {
		return xxh3.HashString(f.Text)
	}
	var data []byte
	used := map[string]bool{}
	add := func(ranges ...tokenRange) {
		for _, r := range ranges {
			data = f.appendTokens(data, r)
			for i := r.from; i < r.to; i++ {
				used[f.word(i)] = true
			}
		}
	}
	add(f.preamble)
	for d := range f.All() {
		if d.IsLocal() || d.Kind == Initializer || d.Kind == Method && d.Modifiers.Has(Private) && len(d.Annotations) == 0 {
			continue
		}
		data = append(data, d.Binary+" "+d.Name+" "...)
		add(d.modifiers, d.signature, d.declarator)
		if d.Kind == Field || d.Kind == Method && d.Parent.Kind == Annotation {
			add(d.body)
		}
	}
	for _, imported := range f.Imports {
		if simple := imported.Name[strings.LastIndexByte(imported.Name, '.')+1:]; used[simple] || simple == "*" || imported.Module {
			data = append(data, imported.Name+" "...)
		}
	}
	return hash(data)
}

func hash(data []byte) uint64 {
	if len(data) == 0 {
		return 0
	}
	return xxh3.Hash(data)
}

func (f *File) appendTokens(dst []byte, r tokenRange) []byte {
	for i := r.from; i < r.to; i++ {
		word := f.word(i)
		if f.kind(i) == textBlock {
			word = withoutIncidentalSpace(word)
		}
		dst = append(append(dst, word...), 0)
	}
	return dst
}

// withoutIncidentalSpace strips a text block as JLS 3.10.6 does.
func withoutIncidentalSpace(block string) string {
	const space = " \t\f"
	lines := strings.Split(block, "\n")
	margin := len(block)
	for _, line := range lines[1:] {
		if content := strings.TrimLeft(line, space); content != "" {
			margin = min(margin, len(line)-len(content))
		}
	}
	for i, line := range lines {
		if lines[i] = strings.TrimRight(line, space); i > 0 && lines[i] != "" {
			lines[i] = lines[i][margin:]
		}
	}
	return strings.Join(lines, "\n")
}

// A Mention is an identifier outside comments and literals.
type Mention struct {
	Name   string
	Offset int
	// Call marks a name that is followed by "(" or type arguments and "(", or is
	// next to "::".
	Call bool
}

// Mentions yields the identifiers in a declaration other than its own name, in
// order. Those of a member include its local types'; those of a type are only
// the ones in its annotations and header.
func (f *File) Mentions(d *Decl) iter.Seq[Mention] {
	ranges := []tokenRange{d.modifiers, d.signature}
	if !d.IsType() {
		ranges = append(ranges, d.body)
	}
	return func(yield func(Mention) bool) {
		p := parser{File: f}
		for _, r := range ranges {
			for i := r.from; i < r.to; i++ {
				if f.kind(i) != identifier {
					continue
				}
				offset := f.textOffset(int(f.tokens[i].start))
				next := p.skipTypeArguments(i + 1)
				call := f.kind(next) == '(' || f.word(next) == "::" || i > 0 && f.word(i-1) == "::"
				if offset != d.NameSpan.Start && !yield(Mention{f.word(i), offset, call}) {
					return
				}
			}
		}
	}
}
