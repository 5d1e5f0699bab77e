// Package mutate makes small changes to Java sources, for the checks that a selection
// of tests leaves out none that a change breaks.
package mutate

import (
	"errors"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"jatlas/pkg/internal/java/outline"
)

// A Mutant is one change to a project, which may not compile.
type Mutant struct {
	Kind, About string
	Apply       func() error
}

// A Pool holds mutants by their kind.
type Pool map[string][]Mutant

// Add adds a mutant.
func (p Pool) Add(kind, about string, apply func() error) {
	p[kind] = append(p[kind], Mutant{kind, about, apply})
}

// Draw takes a random mutant of a kind out of the pool.
func (p Pool) Draw(random *rand.Rand, kind string) (Mutant, bool) {
	if len(p[kind]) == 0 {
		return Mutant{}, false
	}
	i := random.IntN(len(p[kind]))
	m := p[kind][i]
	p[kind] = slices.Delete(p[kind], i, i+1)
	return m, true
}

// explode fails whatever runs it, and leaves the code after it reachable.
const explode = ` if (Boolean.TRUE) { throw new AssertionError("mutant"); } `

// A Project is a folder, and the paths in it of all its Java sources.
type Project struct {
	Dir     string
	Sources []string
}

func (p Project) read(file string) (string, error) {
	text, err := os.ReadFile(filepath.Join(p.Dir, file))
	return strings.ReplaceAll(string(text), "\r\n", "\n"), err // as the outline counts offsets
}

func (p Project) write(file, text string) error {
	return os.WriteFile(filepath.Join(p.Dir, file), []byte(text), 0o644)
}

// Mutants returns the changes that can be made to some of the sources, as they are now.
func (p Project) Mutants(files []string) (Pool, error) {
	pool := Pool{}
	for _, file := range files {
		text, err := p.read(file)
		if err != nil {
			return nil, err
		}
		parsed := outline.Parse(file, text)
		for decl := range parsed.All() {
			about := decl.Binary + " " + decl.Name
			splice := func(kind string, start, end int, replacement string) {
				pool.Add(kind, about, func() error { return p.write(file, text[:start]+replacement+text[end:]) })
			}
			if strings.Contains(file, "src/test/") {
				mutateTest(decl, splice)
				continue
			}
			mutate(parsed, decl, splice)
			if decl.Parent == nil && decl.IsType() {
				pool.Add("delete-file", about, func() error { return os.Remove(filepath.Join(p.Dir, file)) })
				pool.Add("rename-file", about, func() error { return p.rename(file, decl.Name) })
			}
		}
	}
	return pool, nil
}

// Insert adds a statement to the start of a random method of a file, if it has one.
func (p Project) Insert(random *rand.Rand, file, statement string) (bool, error) {
	text, err := p.read(file)
	methods := slices.DeleteFunc(slices.Collect(outline.Parse(file, text).All()), func(decl *outline.Decl) bool {
		return decl.Kind != outline.Method || decl.Body.End == 0
	})
	if err != nil || len(methods) == 0 {
		return false, err
	}
	at := methods[random.IntN(len(methods))].Body.Start + 1
	return true, p.write(file, text[:at]+" "+statement+text[at:])
}

type splicer func(kind string, start, end int, replacement string)

func mutateTest(decl *outline.Decl, splice splicer) {
	isTest := slices.ContainsFunc(decl.Annotations, func(a outline.AnnotationUse) bool { return strings.HasSuffix(a.Name, "Test") })
	if decl.Kind == outline.Method && decl.Body.End > 0 && (!isTest || decl.Parent.Modifiers.Has(outline.Abstract) || decl.Parent.Parent != nil) {
		splice("fixture", decl.Body.Start+1, decl.Body.Start+1, explode)
	}
}

var interfaceList = regexp.MustCompile(`, *Serializable\b|\bimplements +\w+ *\{`)

// jump finds a line that starts with one. Of several in a method, a run may pass each by.
var jump = regexp.MustCompile(`\n[ \t]+(return|throw|break|continue)\b`)

func mutate(parsed *outline.File, decl *outline.Decl, splice splicer) {
	hasBody := decl.Body.End > 0
	for _, a := range decl.Annotations {
		if a.Name == "Override" {
			splice("delete-override", decl.Span.Start, decl.Span.End, "")
		} else if !slices.Contains([]string{"SuppressWarnings", "Deprecated", "FunctionalInterface", "SafeVarargs"}, a.Name) {
			splice("annotation", a.Span.Start, a.Span.End, "")
		}
	}
	header := parsed.Text[decl.Span.Start:decl.NameSpan.Start]
	switch {
	case decl.Kind == outline.Method && hasBody:
		splice("body", decl.Body.Start+1, decl.Body.Start+1, explode)
		if jumps := jump.FindAllStringIndex(parsed.Slice(decl.Body), -1); len(jumps) > 1 {
			for _, at := range jumps {
				splice("branch", decl.Body.Start+at[0]+1, decl.Body.Start+at[0]+1, explode+"else")
			}
		}
		if at := strings.Index(header, "public "); at >= 0 {
			splice("signature", decl.Span.Start+at, decl.Span.Start+at+len("public "), "")
		}
	case decl.Kind == outline.Constructor:
		splice("body", decl.Body.End-1, decl.Body.End-1, explode)
	case decl.Kind == outline.Field && hasBody && decl.Name != "serialVersionUID":
		if slices.Contains([]string{"int", "long", "String"}, decl.Type) {
			splice("constant", decl.Body.End, decl.Body.End, " + 7")
		} else {
			splice("field", decl.Body.Start, decl.Body.End, " null")
		}
	case decl.Kind == outline.Class && !decl.IsLocal():
		end := decl.Body.End - 1
		splice("initializer", end, end, "static {"+explode+"}")
		splice("initializer", end, end, "{"+explode+"}")
		splice("add-override", end, end, "@Override public int hashCode() {"+explode+"return 0; }")
		splice("add-override", end, end, "@Override public String toString() {"+explode+"return null; }")
		if at := interfaceList.FindStringIndex(parsed.Text[decl.NameSpan.End : decl.Body.Start+1]); at != nil {
			splice("supertype", decl.NameSpan.End+at[0], min(decl.NameSpan.End+at[1], decl.Body.Start), "")
		}
	}
}

// rename gives a type another name, in Java sources only.
func (p Project) rename(file, name string) (err error) {
	word := regexp.MustCompile(`\b` + name + `\b`)
	for _, each := range p.Sources {
		text, unread := p.read(each)
		if err = errors.Join(err, unread); word.MatchString(text) {
			err = errors.Join(err, p.write(each, word.ReplaceAllString(text, name+"Renamed")))
		}
	}
	return errors.Join(err, os.Rename(filepath.Join(p.Dir, file), filepath.Join(p.Dir, path.Dir(file), name+"Renamed.java")))
}
