package refactor

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"jatlas/jdtls"
	"jatlas/pkg/internal/analysis/mention"
	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/compiler/patch"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/project/checkout"
)

// A draft holds changes to files, which it knows by their present paths. Edits are made
// in steps: those of one step all refer to the text that the step before left.
type draft struct {
	program *program.Program
	files   map[string]*draftFile
	err     error // the first file that could not be read
}

type draftFile struct {
	content  []byte
	encoding string
	text     string
	to       string // its new path, or "" if it is deleted
	steps    [][]jdtls.Edit
	pending  []jdtls.Edit
}

func (d *draft) file(name string) *draftFile {
	if f := d.files[name]; f != nil {
		return f
	}
	tree, f := d.program.Tree, &draftFile{to: name}
	content, err := os.ReadFile(tree.Abs(name))
	if known, ok := tree.Lookup(name); err != nil || ok && !known.Opaque && known.Hash != checkout.Sum(content) {
		d.err = cmp.Or[error](d.err, notice.Failed("files-changed", name+" changed while the refactoring was worked out", "Ask again."))
	}
	f.content, f.encoding = content, mention.EncodingOf(d.program, name, content)
	f.text, d.files[name] = charset.Skim(content, f.encoding), f
	return f
}

func (d *draft) edit(name string, edits ...jdtls.Edit) {
	f := d.file(name)
	f.pending = append(f.pending, edits...)
}

func (d *draft) editAll(edits map[string][]jdtls.Edit) {
	for name, list := range edits {
		d.edit(name, list...)
	}
}

// replace edits the text that stands at an offset.
func (d *draft) replace(name string, offset int, old, text string) {
	if old != text {
		d.edit(name, jdtls.Edit{Start: offset, End: offset + len(old), Text: text})
	}
}

// outline parses a Java file as the last step left it.
func (d *draft) outline(name string) *outline.File { return outline.Parse(name, d.file(name).text) }

// pathAfter returns where a file will be, or "".
func (d *draft) pathAfter(name string) string {
	if f := d.files[name]; f != nil {
		return f.to
	}
	return name
}

// pathBefore is the inverse of pathAfter.
func (d *draft) pathBefore(name string) string {
	for from, f := range d.files {
		if f.to == name {
			return from
		}
	}
	return name
}

// offsetAfter follows the start of a word through all steps. It fails for one that is
// within a larger edit.
func (d *draft) offsetAfter(name string, offset, length int) (int, bool) {
	f := d.files[name]
	if f == nil {
		return offset, true
	}
	for _, step := range f.steps {
		shift := 0
		for _, e := range step {
			switch {
			case e.End <= offset:
				shift += len(e.Text) - (e.End - e.Start)
			case e.Start == offset && e.End == offset+length:
				length = len(e.Text)
			case e.Start <= offset:
				return 0, false
			}
		}
		offset += shift
	}
	return offset, true
}

// commit ends a step, and returns all the changes so far.
func (d *draft) commit() (files []patch.File, err error) {
	if d.err != nil {
		return nil, d.err
	}
	for _, name := range slices.Sorted(maps.Keys(d.files)) {
		f := d.files[name]
		if err := f.applyPending(); err != nil {
			return nil, notice.Internal(fmt.Sprintf("%s: %v", name, err))
		}
		file := patch.File{From: name, To: f.to, Before: f.content, After: f.content}
		if f.to == "" {
			file.After = nil
		} else if len(f.steps) > 0 {
			if file.After, err = patch.Rewrite(f.content, f.encoding, f.text); notice.IsError(err) {
				_, err = charset.Decode(name, f.content, f.encoding)
				return nil, err
			} else if err != nil {
				return nil, notice.Bad("cannot-rename", fmt.Sprintf("%s cannot be changed: %v", name, err), "Choose a name that its encoding can spell.")
			}
		}
		if _, taken := d.program.Tree.Lookup(f.to); taken && f.to != name {
			return nil, notice.Bad("would-break", fmt.Sprintf("%s cannot become %s, which exists", path.Base(name), f.to), "Choose another name.")
		}
		if f.to != name || string(file.After) != string(f.content) {
			files = append(files, file)
		}
	}
	return files, nil
}

func (f *draftFile) applyPending() error {
	if len(f.pending) == 0 {
		return nil
	}
	slices.SortStableFunc(f.pending, func(a, b jdtls.Edit) int {
		return cmp.Or(a.Start-b.Start, min(a.End-a.Start, 1)-min(b.End-b.Start, 1), b.End-a.End)
	})
	var step []jdtls.Edit
	var text strings.Builder
	done := 0
	for _, e := range f.pending {
		switch {
		case e.End > len(f.text):
			return fmt.Errorf("an edit ends at %d, past the text", e.End)
		case e.Start >= done:
			text.WriteString(f.text[done:e.Start] + e.Text)
			step, done = append(step, e), e.End
		case e.End <= done: // It is a repeat, or part of what a larger edit replaces.
		case e.Text == "" && step[len(step)-1].Text == "":
			step[len(step)-1].End, done = e.End, e.End
		default:
			return fmt.Errorf("two edits overlap at %d", e.Start)
		}
	}
	f.text, f.steps, f.pending = text.String()+f.text[done:], append(f.steps, step), nil
	return nil
}

// removal deletes a span. If that is alone on its lines, they go too, with any comment that ends the last.
func removal(text string, span outline.Span) jdtls.Edit {
	start := len(strings.TrimRight(text[:span.Start], " \t"))
	rest, _, _ := strings.Cut(text[span.End:], "\n")
	trailing := strings.TrimSpace(rest)
	if start > 0 && text[start-1] != '\n' {
		return jdtls.Edit{Start: start, End: span.End}
	}
	if trailing != "" && !strings.HasPrefix(trailing, "//") {
		return jdtls.Edit{Start: span.Start, End: span.End + len(rest) - len(strings.TrimLeft(rest, " \t"))}
	}
	end := min(span.End+len(rest)+1, len(text))
	// No blank line is doubled, or left at the start or the end of a block.
	next, _, _ := strings.Cut(text[end:], "\n")
	afterBlank, afterBrace := strings.HasSuffix(text[:start], "\n\n"), strings.HasSuffix(text[:start], "{\n")
	switch {
	case strings.TrimSpace(next) == "" && (afterBlank || afterBrace):
		end = min(end+len(next)+1, len(text))
	case strings.TrimSpace(next) == "}" && afterBlank:
		start--
	}
	return jdtls.Edit{Start: start, End: end}
}
