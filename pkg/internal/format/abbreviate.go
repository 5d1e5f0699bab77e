package format

import (
	"path"
	"strconv"
	"strings"

	"jatlas/pkg/internal/java/symbol"
)

// An Abbreviator spells the names and places of one text, from top to bottom, so
// that each package and each path is said once.
type Abbreviator struct {
	names map[string]string // by ID, with the package
	// namesakes holds the class and file names that stand for several, and so stay whole.
	namesakes map[string]bool
	said      map[string]bool // types and files
	lastFile  string
	quoted    map[quotedLine]bool
}

type quotedLine struct {
	file string
	line int
}

// NewAbbreviator takes all the IDs and files that the text may hold.
func NewAbbreviator(ids, files []string) *Abbreviator {
	a := &Abbreviator{names: ShortNames(ids), namesakes: map[string]bool{}, said: map[string]bool{}, quoted: map[quotedLine]bool{}}
	meanings := map[string]string{}
	learn := func(short, whole string) {
		if other, known := meanings[short]; known && other != whole {
			a.namesakes[short] = true
		}
		meanings[short] = whole
	}
	for id := range a.names {
		owner, _, _ := symbol.Split(id)
		learn(symbol.ClassPart(owner), owner)
	}
	for _, file := range files {
		learn(path.Base(file), file)
	}
	return a
}

// Name spells an ID. It has its package the first time, unless that can be read
// from the file that stands beside it, which may be "".
func (a *Abbreviator) Name(id, file string) string {
	owner, _, _ := symbol.Split(id)
	top, _, _ := strings.Cut(owner, "$")
	implied := a.said[top] || strings.HasSuffix("/"+strings.TrimSuffix(file, path.Ext(file)), "/"+strings.ReplaceAll(top, ".", "/"))
	if a.said[top] = true; implied {
		return a.withoutPackage(id)
	}
	return a.whole(id)
}

func (a *Abbreviator) whole(id string) string {
	if name, known := a.names[id]; known {
		return name
	}
	return ShortName(id)
}

// withoutPackage keeps the package only of a class that has a namesake in the text.
func (a *Abbreviator) withoutPackage(id string) string {
	name := a.whole(id)
	owner, _, _ := symbol.Split(id)
	if class := symbol.ClassPart(owner); !strings.Contains(owner, ":") && !a.namesakes[class] {
		return class + strings.TrimPrefix(name, owner)
	}
	return name
}

// Place spells lines of a file. The file is left out if it is that of the place
// before, and has only its name if its path was given earlier. "…/" stands for the
// folder of the place before.
func (a *Abbreviator) Place(file string, lines ...int) string {
	if file == "" {
		return ""
	}
	suffix, separator := "", ":"
	for _, line := range lines {
		if line > 0 {
			suffix, separator = suffix+separator+strconv.Itoa(line), ","
		}
	}
	spelled, base, dir := file, path.Base(file), path.Dir(file)
	switch {
	case file == a.lastFile && suffix != "":
		spelled = ""
	case a.namesakes[base]:
	case a.said[file]:
		spelled = base
	case dir == path.Dir(a.lastFile) && len(dir) > len("…"):
		spelled = "…/" + base
	}
	a.said[file], a.lastFile = true, file
	return spelled + suffix
}

// Quote returns the text of a line the first time, and then "".
func (a *Abbreviator) Quote(file string, line int, text string) string {
	key := quotedLine{file, line}
	if a.quoted[key] {
		return ""
	}
	a.quoted[key] = true
	return Excerpt(text)
}

// Excerpt returns a line of source without its indentation, cut if it is very long.
func Excerpt(line string) string {
	const mostRunes = 160
	line = strings.TrimSpace(line)
	if runes := []rune(line); len(runes) > mostRunes {
		return string(runes[:mostRunes]) + "…"
	}
	return line
}
