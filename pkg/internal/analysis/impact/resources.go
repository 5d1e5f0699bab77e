package impact

import (
	"iter"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/program/source"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/layout"
)

// literals yields the strings of a source file as they are written, each with its offset.
func literals(code string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for _, match := range codeTexts().FindAllStringSubmatchIndex(code, -1) {
			// The first two groups are a text block and a string.
			if start, end := max(match[2], match[4]), max(match[3], match[5]); start >= 0 && !yield(start, code[start:end]) {
				return
			}
		}
	}
}

// A literal is a string in a source file.
type literal struct {
	file   *source.File
	offset int
	text   string
}

// markLiteral takes the declaration that holds a string for changed.
func (a *Analysis) markLiteral(at literal) {
	file := a.compiled(at.file)
	if file == nil || len(file.classes) == 0 {
		return
	}
	decl := file.memberAround(at.offset)
	if decl == nil {
		for _, t := range file.classes {
			a.seed(slices.Collect(t.Methods())...)
		}
		return
	}
	a.mark(file, decl, body)
	// A container reads what the annotations of a class that it manages name.
	if t, ok := file.class(decl.Binary); ok && a.isManaged(t) {
		a.rewired[t] = true
	}
}

// addResource reports whether a changed file is a resource, and allows for it if so.
// One that code names is taken to be read by the code that has a part of its path.
// Any other may be read by a convention, and concerns its whole module.
func (a *Analysis) addResource(file checkout.ChangedFile, readers *readers) bool {
	name := file.Path
	places := a.state.Sources.Around(name)
	if len(places) == 0 || !places[0].Resources || places[0].Dir == places[0].Module.Dir || layout.IsBuildFile(name) || symbol.IsSourceFile(name) && a.state.Sources.InSourceRoot(name) {
		return false
	}
	var libraries []string
	for _, root := range a.state.Graph.Roots() {
		if root.Origin == graph.Library {
			libraries = append(libraries, root.Library)
		}
	}
	resource := strings.TrimPrefix(name, places[0].Dir+"/")
	var parts []literal
	named := false
	if !framework.MayLoadUnasked(resource, libraries) && !readers.isNamedOutsideCode(name, resource) {
		for _, at := range readers.literals() {
			whole, part := namesPath(at.text, name)
			if named = named || whole; whole || part {
				parts = append(parts, at)
			}
		}
	}
	_, exists := a.state.Tree.Lookup(name)
	edited := exists && !file.Added
	if edited {
		a.resources = append(a.resources, name)
	}
	switch {
	case named:
		for _, at := range parts {
			a.markLiteral(at)
		}
		maps.Copy(a.editedRoots, a.rootsNear(name)) // what is not modelled may read it too
		if !a.state.Sources.IsForTests(name) || framework.MayConfigure(name) {
			a.markChangedWiringNear(name)
		}
	case edited && !framework.MayLoadUnasked(resource, libraries):
		a.widenInto(a.widenedForFile, name+" changed", a.concernedBy(name))
	default:
		a.widenAround(name, name+" changed")
	}
	return true
}

// placeholder matches what a format or a pattern leaves open in a path.
var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[-\d$.]*[a-zA-Z]|\$?\{[^}]*\}|[*?]+`) })

// namesPath reports whether a string ends in the name of a file, or else could be a
// piece of its path: a folder, the start or the end of its name, or a pattern.
func namesPath(text, file string) (whole, part bool) {
	base := path.Base(file)
	if strings.Contains(text, base) {
		before, after, _ := strings.Cut(text, base)
		whole = strings.TrimRightFunc(before, isNamePart) == before && strings.TrimLeftFunc(after, isNamePart) == after
	}
	text = strings.TrimRight(text, `/\`)
	last := text[strings.LastIndexAny(text, `/\:`)+1:]
	if strings.ContainsAny(last, "%{*?") {
		pattern := placeholder().ReplaceAllString(last, graph.Hole)
		if strings.Trim(pattern, graph.Hole+".") != "" {
			return whole, graph.Matches(pattern, base)
		}
		if last == text {
			return whole, false
		}
		_, part = namesPath(text[:len(text)-len(last)-1], file)
		return whole, part
	}
	const shortest = 3
	stem := strings.TrimSuffix(base, path.Ext(base))
	isPiece := len(last) >= shortest && (strings.HasPrefix(base, last) || strings.HasSuffix(base, last))
	// A bundle is named with dots, and without its locale.
	bundle, _, _ := strings.Cut(stem, "_")
	isPiece = isPiece || path.Ext(base) == ".properties" && strings.HasSuffix(last, "."+bundle)
	return whole, last != "" && (isPiece || last == stem || strings.Contains("/"+file, "/"+last+"/"))
}

// literals returns the strings of all source files.
func (r *readers) literals() []literal {
	if r.strings != nil {
		return r.strings
	}
	r.strings = []literal{}
	for _, file := range r.state.Sources.Files() {
		parsed, err := r.state.Sources.Outline(file)
		if err != nil {
			continue // a doubt says so
		}
		for offset, text := range literals(parsed.Text) {
			r.strings = append(r.strings, literal{file, offset, text})
		}
	}
	return r.strings
}

// isNamedOutsideCode reports whether a build file or another resource may name a
// resource, or a folder above it on the classpath.
func (r *readers) isNamedOutsideCode(file, resource string) bool {
	const largest = 1 << 20
	r.readAll()
	isOther := func(reader string) bool {
		return reader != file && !symbol.IsSourceFile(reader) || layout.IsScript(reader)
	}
	for dir := resource; dir != "."; dir = path.Dir(dir) {
		if slices.ContainsFunc(slices.Concat(r.loose[dir], r.resolved[strings.TrimSuffix(file, resource)+dir]), isOther) {
			return true
		}
	}
	// A file of any kind can include another, or list it.
	return slices.ContainsFunc(r.state.Tree.Files(), func(other checkout.File) bool {
		if !isOther(other.Path) || looksLikeDocument(other.Path) || other.Size > largest || !layout.BelowSrc(other.Path) && !layout.IsBuildFile(other.Path) {
			return false
		}
		data, _ := os.ReadFile(r.state.Tree.Abs(other.Path))
		return strings.Contains(string(data), path.Base(file))
	})
}
