package impact_test

import (
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/java/outline"
)

// A mutant is one change to a project, which may not compile.
type mutant struct {
	kind, about string
	apply       func()
}

// explode fails whatever runs it, and leaves the code after it reachable.
const explode = ` if (Boolean.TRUE) { throw new AssertionError("mutant"); } `

// mutants returns the changes of each kind that can be made to the files.
func (p *project) mutants(files []string) map[string][]mutant {
	byKind := map[string][]mutant{}
	for _, file := range files {
		text := p.read(file)
		parsed := outline.Parse(file, text)
		for decl := range parsed.All() {
			add := func(kind string, apply func()) {
				byKind[kind] = append(byKind[kind], mutant{kind, decl.Binary + " " + decl.Name, apply})
			}
			splice := func(kind string, start, end int, replacement string) {
				add(kind, func() { fixture.Write(p, p.dir, file, text[:start]+replacement+text[end:]) })
			}
			if strings.Contains(file, "src/test/") {
				mutateTest(decl, splice)
				continue
			}
			mutate(parsed, decl, splice)
			if decl.Parent == nil && decl.IsType() {
				add("delete-file", func() { fixture.Check(p, os.Remove(filepath.Join(p.dir, file))) })
				add("rename-file", func() { p.rename(file, decl.Name) })
			}
		}
	}
	return byKind
}

type splicer func(kind string, start, end int, replacement string)

func mutateTest(decl *outline.Decl, splice splicer) {
	isTest := slices.ContainsFunc(decl.Annotations, func(a outline.AnnotationUse) bool { return strings.HasSuffix(a.Name, "Test") })
	if decl.Kind == outline.Method && decl.Body.End > 0 && (!isTest || decl.Parent.Modifiers.Has(outline.Abstract) || decl.Parent.Parent != nil) {
		splice("fixture", decl.Body.Start+1, decl.Body.Start+1, explode)
	}
}

var interfaceList = regexp.MustCompile(`, *Serializable\b|\bimplements +\w+ *\{`)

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
func (p *project) rename(file, name string) {
	word := regexp.MustCompile(`\b` + name + `\b`)
	for _, abs := range fixture.Files(p, p.dir, ".java") {
		each := abs[len(p.dir)+1:]
		if text := p.read(each); word.MatchString(text) {
			fixture.Write(p, p.dir, each, word.ReplaceAllString(text, name+"Renamed"))
		}
	}
	fixture.Check(p, os.Rename(filepath.Join(p.dir, file), filepath.Join(p.dir, path.Dir(file), name+"Renamed.java")))
}

// draw takes a random mutant of a kind out of the pool.
func draw(random *rand.Rand, pool map[string][]mutant, kind string) (mutant, bool) {
	if len(pool[kind]) == 0 {
		return mutant{}, false
	}
	i := random.IntN(len(pool[kind]))
	m := pool[kind][i]
	pool[kind] = slices.Delete(pool[kind], i, i+1)
	return m, true
}
