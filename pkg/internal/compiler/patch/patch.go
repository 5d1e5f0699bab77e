// Package patch turns edits to source files into a diff that "git apply" takes
// in the project's folder, whatever the files' encodings and line ends.
//
// Blind spots: git applies no patch to a file outside that folder or behind a
// symbolic link.
package patch

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha1"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"github.com/klauspost/compress/zlib"
	"golang.org/x/text/encoding"

	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/project/checkout"
)

// Rewrite returns a file's content with new text, saved as it was: in its encoding, with
// its byte-order mark, and with each line's own end. The text is as [charset.Decode]
// gives it, whose error is that for content that is not in its encoding. declared is
// the encoding that the build names, or "".
func Rewrite(content []byte, declared, newText string) ([]byte, error) {
	oldText, err := charset.Decode("it", content, declared)
	if err != nil {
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
	starts := append(lineStarts(text), len(text))
	var out strings.Builder
	done, line, counted := 0, 0, 0
	// lineAt takes offsets of the old text in order. Each starts a line or ends the text.
	lineAt := func(offset int) int {
		line, counted = line+strings.Count(oldText[counted:offset], "\n"), offset
		if offset > 0 && oldText[offset-1] != '\n' {
			return line + 1
		}
		return line
	}
	for _, edit := range udiff.Lines(oldText, newText) {
		first, last := lineAt(edit.Start), lineAt(edit.End)
		like := max(0, min(first, len(starts)-3)) // the last line has no end
		end := text[starts[like]:starts[like+1]]
		end = cmp.Or(end[len(strings.TrimRight(end, "\r\n")):], "\n")
		out.WriteString(text[done:starts[first]] + strings.ReplaceAll(edit.New, "\n", end))
		done = starts[last]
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

// A File is the change to one file. Its paths are relative to the project, and To
// is "" for a file that is deleted.
type File struct {
	From, To      string
	Before, After []byte
}

// IsBinary reports whether the file's bytes cannot stand in a diff that is text.
func (f File) IsBinary() bool { return !utf8.Valid(f.Before) || bytes.IndexByte(f.Before, 0) >= 0 }

// Format returns the diff of files in the project at root. It is valid UTF-8.
func Format(ctx context.Context, root string, files []File) string {
	// git reads a plain diff's paths from the working directory, and those of its own
	// format, which alone has moves, deletions and binary files, from the repository's top.
	var prefix string
	if top, _, _ := checkout.GitFolders(root); top != "" {
		prefix, _ = filepath.Rel(top, root)
	}
	// git would take a plain diff that follows a bare move for a part of it.
	var out, bareMoves strings.Builder
	for _, f := range files {
		deleted, edited := f.To == "", !bytes.Equal(f.Before, f.After)
		moved := !deleted && f.From != f.To
		if !moved && !edited && !deleted {
			continue
		}
		w, from, to := &out, f.From, cmp.Or(f.To, f.From)
		if !edited {
			w = &bareMoves
		}
		if moved || deleted || f.IsBinary() {
			from, to = path.Join(filepath.ToSlash(prefix), from), path.Join(filepath.ToSlash(prefix), to)
			fmt.Fprintf(w, "diff --git %s %s\n", quoted("a/"+from, ""), quoted("b/"+to, ""))
		}
		newName := quoted("b/"+to, "\t")
		if moved {
			fmt.Fprintf(w, "rename from %s\nrename to %s\n", quoted(from, ""), quoted(to, ""))
		} else if deleted {
			newName = "/dev/null"
			w.WriteString("deleted file mode 100644\n")
		}
		switch {
		case !edited:
		case f.IsBinary():
			w.WriteString(binaryPatch(ctx, root, f))
		default:
			w.WriteString(udiff.Unified(quoted("a/"+from, "\t"), newName, string(f.Before), string(f.After)))
		}
	}
	return out.String() + bareMoves.String()
}

// binaryPatch describes the content as git sees it, which is after it has converted line ends.
func binaryPatch(ctx context.Context, root string, f File) string {
	if bytes.Contains(f.Before, []byte("\r\n")) && convertsLineEnds(ctx, root, f) {
		f.Before, f.After = bytes.ReplaceAll(f.Before, []byte("\r\n"), []byte("\n")), bytes.ReplaceAll(f.After, []byte("\r\n"), []byte("\n"))
	}
	var after [sha1.Size]byte
	if f.To != "" {
		after = blobID(f.After)
	}
	return fmt.Sprintf("index %x..%x\nGIT binary patch\n%s%s", blobID(f.Before), after, literal(f.After), literal(f.Before))
}

// convertsLineEnds follows gitattributes(5). To ask git for the content would run its filters.
func convertsLineEnds(ctx context.Context, root string, f File) bool {
	listed, _ := checkout.Git(ctx, root, "check-attr", "-z", "text", "eol", "--", f.From).Output()
	attributes := map[string]string{"text": "unspecified", "eol": "unspecified"}
	for fields := strings.Split(string(listed), "\x00"); len(fields) > 2; fields = fields[3:] {
		attributes[fields[1]] = fields[2]
	}
	looksLikeText := bytes.IndexByte(f.Before, 0) < 0 && bytes.Count(f.Before, []byte("\r")) == bytes.Count(f.Before, []byte("\r\n"))
	switch text := attributes["text"]; {
	case text == "unset":
		return false
	case text == "auto":
		return looksLikeText
	case text == "set" || attributes["eol"] == "crlf" || attributes["eol"] == "lf":
		return true
	}
	setting, _ := checkout.Git(ctx, root, "config", "core.autocrlf").Output()
	return looksLikeText && slices.Contains([]string{"true", "yes", "on", "1", "input"}, strings.ToLower(strings.TrimSpace(string(setting))))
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
