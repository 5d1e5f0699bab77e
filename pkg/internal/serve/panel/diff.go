package panel

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"jatlas/pkg/internal/project/checkout"
)

// filesPerPage is how many files of a diff are shown at once.
const filesPerPage = 50

// A diff is git's form of a change, read for a page.
type diff struct {
	Files          []*fileDiff
	Total          int
	Added, Removed int
	Pager          *pager
}

// A fileDiff has its paths from the project's root. Old is empty for a new file, and New for a deleted one.
type fileDiff struct {
	Old, New       string
	Binary         bool
	Added, Removed int
	Lines          []diffLine

	prefix string // of its paths in the diff
}

type diffLine struct {
	// codeLine has the number in the old file, which is the one that exists.
	codeLine
	// Change is "added", "removed", "gap" between hunks, or empty.
	Change string
}

var hunkHeader = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@`) })

func readDiff(v *visit, text string) diff {
	prefix := ""
	if top, _, _ := checkout.GitFolders(v.Project.Root); top != "" {
		inside, _ := filepath.Rel(top, v.Project.Root)
		prefix = filepath.ToSlash(inside) + "/"
	}
	files := parseDiff(text, prefix)
	d := diff{Total: len(files)}
	for _, f := range files {
		d.Added, d.Removed = d.Added+f.Added, d.Removed+f.Removed
	}
	d.Files, d.Pager = pageAround(v, "filesFrom", filesPerPage, files, 0)
	return d
}

// parseDiff reads files in git's own format, whose paths start with the prefix, and
// plain ones, whose paths do not.
func parseDiff(text, prefix string) (files []*fileDiff) {
	var f *fileDiff
	number, oldLeft, newLeft := 0, 0, 0
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		hunk := hunkHeader().FindStringSubmatch(line)
		switch {
		case strings.HasPrefix(line, `\`):
		case oldLeft > 0 || newLeft > 0:
			f.add(line, number)
			if !strings.HasPrefix(line, "+") {
				number, oldLeft = number+1, oldLeft-1
			}
			if !strings.HasPrefix(line, "-") {
				newLeft--
			}
		case strings.HasPrefix(line, "diff --git "):
			// Where the two paths differ, later lines name them.
			paths := strings.TrimPrefix(line, "diff --git ")
			f = &fileDiff{prefix: prefix}
			f.Old = f.pathIn(paths[:len(paths)/2], "a/")
			f.New, files = f.Old, append(files, f)
		case strings.HasPrefix(line, "--- ") && (f == nil || f.Lines != nil || f.Binary || f.pathIn(line[len("--- "):], "a/") != f.Old):
			f = new(fileDiff)
			f.readHeader(line)
			files = append(files, f)
		case f == nil:
		case hunk != nil:
			if f.Lines != nil {
				f.Lines = append(f.Lines, diffLine{Change: "gap"})
			}
			number, _ = strconv.Atoi(hunk[1])
			oldLeft, _ = strconv.Atoi(cmp.Or(hunk[2], "1"))
			newLeft, _ = strconv.Atoi(cmp.Or(hunk[3], "1"))
		default:
			f.readHeader(line)
		}
	}
	return files
}

func (f *fileDiff) pathIn(spelled, side string) string {
	spelled = strings.TrimSuffix(spelled, "\t")
	if unquoted, err := strconv.Unquote(spelled); err == nil {
		spelled = unquoted
	}
	if spelled == "/dev/null" {
		return ""
	}
	return strings.TrimPrefix(strings.TrimPrefix(spelled, side), f.prefix)
}

func (f *fileDiff) readHeader(line string) {
	if rest, found := strings.CutPrefix(line, "--- "); found {
		f.Old = f.pathIn(rest, "a/")
	} else if rest, found := strings.CutPrefix(line, "+++ "); found {
		f.New = f.pathIn(rest, "b/")
	} else if rest, found := strings.CutPrefix(line, "rename from "); found {
		f.Old = f.pathIn(rest, "")
	} else if rest, found := strings.CutPrefix(line, "rename to "); found {
		f.New = f.pathIn(rest, "")
	} else if strings.HasPrefix(line, "deleted file") {
		f.New = ""
	} else if strings.HasPrefix(line, "new file") {
		f.Old = ""
	}
	f.Binary = f.Binary || line == "GIT binary patch"
}

// add takes a line of a hunk, which would have that number in the old file.
func (f *fileDiff) add(line string, number int) {
	shown := diffLine{codeLine: highlight(cmp.Or(f.New, f.Old), line[min(1, len(line)):], max(number, 1))[0]}
	switch {
	case strings.HasPrefix(line, "+"):
		shown.Change, shown.Number = "added", 0
		f.Added++
	case strings.HasPrefix(line, "-"):
		shown.Change = "removed"
		f.Removed++
	}
	f.Lines = append(f.Lines, shown)
}
