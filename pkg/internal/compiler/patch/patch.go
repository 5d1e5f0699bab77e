// Package patch turns edits to source files into a diff that "git apply" takes
// in the project's folder, whatever the files' encodings and line ends.
//
// Blind spots: git applies no patch to a file outside that folder or behind a
// symbolic link.
package patch

import (
	"bytes"
	"crypto/sha1"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"github.com/klauspost/compress/zlib"
	"golang.org/x/text/encoding"

	"jatlas/jdtls"
	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/project/checkout"
)

// Apply returns a file's content after edits that do not overlap, saved as it
// was. declared is the encoding that the build names, or "". Content that is
// not in its encoding gets the error of [charset.Decode].
func Apply(content []byte, declared string, edits []jdtls.Edit) ([]byte, error) {
	if _, err := charset.Decode("it", content, declared); err != nil {
		return nil, err
	}
	name := charset.Name(content, declared)
	codec := encoding.Nop
	if name != charset.UTF8 {
		codec = charset.Lookup(name)
	}
	text, err := codec.NewDecoder().String(string(content))
	if err != nil {
		return nil, err
	}
	if again, _ := codec.NewEncoder().String(text); again != string(content) {
		return nil, fmt.Errorf("saving it as %s would change other bytes", name)
	}
	starts := lineStarts(text)
	offset := func(at jdtls.Position) int {
		if at.Line > len(starts) {
			return len(text)
		}
		start, units := starts[at.Line-1], 1
		for i, r := range text[start:] {
			if units >= at.Column || r == '\r' || r == '\n' {
				return start + i
			}
			units += utf16.RuneLen(r)
		}
		return len(text)
	}
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b jdtls.Edit) int { return offset(a.Range.Start) - offset(b.Range.Start) })
	var out strings.Builder
	done := 0
	for _, edit := range edits {
		from, to := offset(edit.Range.Start), offset(edit.Range.End)
		if from < done || to < from {
			return nil, errors.New("its edits overlap")
		}
		// An edit may span lines, and have been made on a copy with other line ends.
		if strings.Contains(text[from:to], "\r\n") && !strings.Contains(edit.Text, "\r") {
			edit.Text = strings.ReplaceAll(edit.Text, "\n", "\r\n")
		}
		out.WriteString(text[done:from] + edit.Text)
		done = to
	}
	edited, err := codec.NewEncoder().String(out.String() + text[done:])
	if err != nil {
		return nil, fmt.Errorf("it is saved as %s", name)
	}
	return []byte(edited), nil
}

// lineStarts counts lines as Java does. A byte-order mark is in no line.
func lineStarts(text string) []int {
	starts := []int{len(text) - len(strings.TrimPrefix(text, "\ufeff"))}
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i+1:], "\n") {
			starts = append(starts, i+1)
		}
	}
	return starts
}

// A File is the change to one file. Its paths are relative to the project.
type File struct {
	From, To      string
	Before, After []byte
}

// IsBinary reports whether the file's bytes cannot stand in a diff that is text.
func (f File) IsBinary() bool { return !utf8.Valid(f.Before) || bytes.IndexByte(f.Before, 0) >= 0 }

// Format returns the diff of files in the project at root. It is valid UTF-8.
func Format(root string, files []File) string {
	// git reads a plain diff's paths from the working directory, and those of its
	// own format, which alone has moves and binary files, from the repository's top.
	var prefix string
	if top, _, _ := checkout.GitFolders(root); top != "" {
		prefix, _ = filepath.Rel(top, root)
	}
	var out strings.Builder
	for _, f := range files {
		moved, edited := f.From != f.To, !bytes.Equal(f.Before, f.After)
		if !moved && !edited {
			continue
		}
		from, to := f.From, f.To
		if moved || f.IsBinary() {
			from, to = path.Join(filepath.ToSlash(prefix), from), path.Join(filepath.ToSlash(prefix), to)
			fmt.Fprintf(&out, "diff --git %s %s\n", quoted("a/"+from, ""), quoted("b/"+to, ""))
		}
		if moved {
			fmt.Fprintf(&out, "rename from %s\nrename to %s\n", quoted(from, ""), quoted(to, ""))
		}
		switch {
		case !edited:
		case f.IsBinary():
			fmt.Fprintf(&out, "index %x..%x\nGIT binary patch\n%s%s", blobID(f.Before), blobID(f.After), literal(f.After), literal(f.Before))
		default:
			out.WriteString(udiff.Unified(quoted("a/"+from, "\t"), quoted("b/"+to, "\t"), string(f.Before), string(f.After)))
		}
	}
	return out.String()
}

// quoted spells a path as git does, which ends one that has a space with afterSpace.
func quoted(name, afterSpace string) string {
	switch {
	case strings.ContainsAny(name, "\"\\\t\n"):
		return strconv.Quote(name)
	case strings.Contains(name, " "):
		return name + afterSpace
	}
	return name
}

func blobID(content []byte) [sha1.Size]byte {
	return sha1.Sum(append(fmt.Appendf(nil, "blob %d\x00", len(content)), content...))
}

// literal returns a binary hunk: the content, deflated, in lines of base 85
// that each start with a letter for their length.
func literal(content []byte) string {
	const (
		lengths = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
		digits  = "0123456789" + lengths + "!#$%&()*+-;<=>?@^_`{|}~"
	)
	var deflated bytes.Buffer
	w := zlib.NewWriter(&deflated)
	_, _ = w.Write(content) // a buffer does not fail
	_ = w.Close()
	out := fmt.Appendf(nil, "literal %d\n", len(content))
	for line := range slices.Chunk(deflated.Bytes(), len(lengths)) {
		out = append(out, lengths[len(line)-1])
		for group := range slices.Chunk(line, 4) {
			var word uint32
			for i, b := range group {
				word |= uint32(b) << (24 - 8*i)
			}
			for unit := uint32(85 * 85 * 85 * 85); unit > 0; unit /= 85 {
				out = append(out, digits[word/unit%85])
			}
		}
		out = append(out, '\n')
	}
	return string(out) + "\n"
}
