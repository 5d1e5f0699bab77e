package panel

import (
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
	Text           string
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
}

type diffLine struct {
	// codeLine has the number in the old file, which is the one that exists.
	codeLine
	// Change is "added", "removed", "gap" between hunks, or empty.
	Change string
}

var hunkHeader = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^@@ -(\d+)`) })

func readDiff(v *visit, text string) diff {
	prefix := ""
	if top, _, _ := checkout.GitFolders(v.Project.Root); top != "" {
		inside, _ := filepath.Rel(top, v.Project.Root)
		prefix = filepath.ToSlash(inside) + "/"
	}
	files := parseDiff(text, prefix)
	d := diff{Text: text, Total: len(files)}
	for _, f := range files {
		d.Added, d.Removed = d.Added+f.Added, d.Removed+f.Removed
	}
	d.Files, d.Pager = pageAround(v, "filesFrom", filesPerPage, files, 0)
	return d
}

// parseDiff takes the prefix off each path.
func parseDiff(text, prefix string) (files []*fileDiff) {
	pathIn := func(spelled, side string) string {
		spelled = strings.TrimSuffix(spelled, "\t")
		if unquoted, err := strconv.Unquote(spelled); err == nil {
			spelled = unquoted
		}
		if spelled == "/dev/null" {
			return ""
		}
		return strings.TrimPrefix(strings.TrimPrefix(spelled, side), prefix)
	}
	f, number, inHunk := new(fileDiff), 0, false
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		if paths, found := strings.CutPrefix(line, "diff --git "); found {
			// Where the two paths differ, later lines name them.
			same := pathIn(paths[:len(paths)/2], "a/")
			f, inHunk = &fileDiff{Old: same, New: same}, false
			files = append(files, f)
		} else if match := hunkHeader().FindStringSubmatch(line); match != nil {
			if inHunk {
				f.Lines = append(f.Lines, diffLine{Change: "gap"})
			}
			number, _ = strconv.Atoi(match[1])
			inHunk = true
		} else if inHunk {
			number = f.add(line, number)
		} else {
			f.readHeader(line, pathIn)
		}
	}
	return files
}

func (f *fileDiff) readHeader(line string, pathIn func(spelled, side string) string) {
	if rest, found := strings.CutPrefix(line, "--- "); found {
		f.Old = pathIn(rest, "a/")
	} else if rest, found := strings.CutPrefix(line, "+++ "); found {
		f.New = pathIn(rest, "b/")
	} else if rest, found := strings.CutPrefix(line, "rename from "); found {
		f.Old = pathIn(rest, "")
	} else if rest, found := strings.CutPrefix(line, "rename to "); found {
		f.New = pathIn(rest, "")
	} else if strings.HasPrefix(line, "deleted file") {
		f.New = ""
	} else if strings.HasPrefix(line, "new file") {
		f.Old = ""
	}
	f.Binary = f.Binary || line == "GIT binary patch"
}

// add takes a line of a hunk, which would have that number in the old file, and returns the next one's.
func (f *fileDiff) add(line string, number int) int {
	if strings.HasPrefix(line, `\`) {
		return number
	}
	shown := diffLine{codeLine: highlight(f.Old+f.New, line[min(1, len(line)):], number)[0]}
	switch {
	case strings.HasPrefix(line, "+"):
		shown.Change, shown.Number = "added", 0
		f.Added, number = f.Added+1, number-1
	case strings.HasPrefix(line, "-"):
		shown.Change = "removed"
		f.Removed++
	}
	f.Lines = append(f.Lines, shown)
	return number + 1
}
