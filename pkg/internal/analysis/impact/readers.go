package impact

import (
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/layout"
)

// readers knows which of the project's files name which paths. That nothing
// names a document, or a file beside the project, is what shows it harmless.
type readers struct {
	state *program.Program
	// The files that name a path. Resolved paths are relative to the project;
	// loose ones are as written, less any leading variable or "..".
	resolved, loose map[string][]string
	patterns        map[string][]string // of files' names, in build files
	seen            map[string]bool
	strings         []literal // nil until needed
	whole           bool      // more than the build files were read
}

func newReaders(state *program.Program) *readers {
	r := &readers{state: state, resolved: map[string][]string{}, loose: map[string][]string{}, patterns: map[string][]string{}, seen: map[string]bool{}}
	for _, file := range state.Tree.Files() {
		if layout.IsBuildFile(file.Path) {
			r.read(file.Path)
		}
	}
	return r
}

// Inputs returns the paths that the build reads and the project's own repository
// may not cover: its modules, its roots, and what it names beside the project.
func Inputs(state *program.Program) (paths []string) {
	for name := range newReaders(state).resolved {
		if checkout.IsOutside(name) {
			paths = append(paths, name)
		}
	}
	for _, place := range state.Sources.Places() {
		if !state.Model.Guessed && !place.Generated {
			paths = append(paths, place.Module.Dir, place.Dir)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// of returns the files that name a file or a folder above it.
func (r *readers) of(file string) (found []string) {
	r.readAll()
	// To name a module is not to read the documents in it.
	for dir, module := file, r.state.Sources.ModuleOf(file); !isAbove(dir) && dir != module.Dir; dir = path.Dir(dir) {
		found = slices.Concat(found, r.resolved[dir], r.loose[withoutParents(dir)])
	}
	if !checkout.IsOutside(file) {
		found = append(found, r.loose[path.Base(file)]...)
		for pattern, files := range r.patterns {
			if matches, _ := path.Match(pattern, path.Base(file)); matches {
				found = append(found, files...)
			}
		}
	}
	return r.onePerModule(found, file)
}

// inOtherModules returns the files outside a file's module that name it, or a
// folder above it within that module.
func (r *readers) inOtherModules(file string) (found []string) {
	r.readAll()
	module := r.state.Sources.ModuleOf(file)
	for dir := file; !isAbove(dir) && dir != module.Dir; dir = path.Dir(dir) {
		found = append(found, r.resolved[dir]...)
	}
	return r.onePerModule(slices.DeleteFunc(found, func(reader string) bool {
		return layout.IsBuildFile(file) || r.state.Sources.ModuleOf(reader) == module
	}), file)
}

// onePerModule drops the readers that would widen the selection no further.
func (r *readers) onePerModule(found []string, file string) []string {
	type effect struct {
		module      string
		build, test bool
	}
	chosen := map[effect]string{}
	for _, reader := range found {
		key := effect{r.state.Sources.ModuleOf(reader).Dir, layout.IsBuildFile(reader), r.state.Sources.IsForTests(reader)}
		if chosen[key] == "" && reader != file {
			chosen[key] = reader
		}
	}
	return slices.Sorted(maps.Values(chosen))
}

func (r *readers) readAll() {
	if r.whole {
		return
	}
	r.whole = true
	for _, file := range r.state.Tree.Files() {
		if !looksLikeDocument(file.Path) {
			r.read(file.Path)
		}
	}
	for _, file := range r.state.Sources.Files() {
		r.read(file.Path)
	}
}

// The parts of a text that can be paths are the first group that matched. A
// comment or an address on the web matches with none.
var (
	codeTexts = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|"""(.*?)"""|"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'`)
	})
	xmlTexts = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)<!--.*?-->|<(?:description|name)>[^<]*|"([^"<]*)"|'([^'<]*)'|>([^<]+)`)
	})
	settingTexts = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s*#.*|(.+)`) })
)

func textsOf(file string) *regexp.Regexp {
	switch extension := path.Ext(file); {
	case symbol.IsSourceFile(file) || layout.IsScript(file) || extension == ".json" || extension == ".proto":
		return codeTexts()
	case slices.Contains([]string{".xml", ".xsd", ".wsdl", ".classpath"}, extension):
		return xmlTexts()
	case slices.Contains([]string{".properties", ".yml", ".yaml", ".toml", ".conf", ".config", ".sh"}, extension):
		return settingTexts()
	}
	return nil
}

// read records the paths that a file names, and reads those in turn.
func (r *readers) read(file string) {
	const largest = 4 << 20
	texts, abs := textsOf(file), r.state.Tree.Abs(file)
	if texts == nil || r.seen[file] {
		return
	}
	r.seen[file] = true
	if stamp := checkout.StampOf(abs); !stamp.Regular || stamp.Size > largest {
		return
	}
	data, _ := os.ReadFile(abs)
	words := map[string]bool{}
	for _, match := range texts.FindAllSubmatch(data, -1) {
		text := strings.TrimSpace(string(slices.Concat(match[1:]...)))
		text = strings.NewReplacer(`\\`, "/", `\`, "/").Replace(text)
		parts := strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(" \t\r\n,;=\"'()[]#", c) })
		for _, word := range append(parts, text) {
			// A plain word within a sentence is no path.
			if word != "" && (word == text || texts == settingTexts() || strings.ContainsAny(word, "./")) {
				words[word] = true
			}
		}
	}
	for _, word := range slices.Sorted(maps.Keys(words)) {
		if !strings.Contains(word, "://") || strings.HasPrefix(word, "file:") {
			r.add(file, word[strings.LastIndexByte(word, ':')+1:])
		}
	}
}

// add records a word that may be a path, as far as it is spelled out.
func (r *readers) add(reader, word string) {
	if name := path.Base(word); layout.IsBuildFile(reader) && strings.Contains(name, "*") && strings.Trim(name, "*.") != "" {
		r.patterns[name] = append(r.patterns[name], reader)
	}
	if strings.HasPrefix(word, "/") && !strings.HasPrefix(word, "/..") && !layout.IsBuildFile(reader) {
		word = path.Base(word) // a route or a place on the classpath, unless it ends in a file's name
		if path.Ext(word) == "" {
			return
		}
	}
	if strings.HasPrefix(strings.TrimLeft(word, "/"), "$") {
		_, word, _ = strings.Cut(strings.TrimLeft(word, "/"), "/")
	}
	if end := strings.IndexAny(word, "*$?{%"); end >= 0 {
		word = path.Dir(word[:end] + "_")
	}
	if word = path.Clean(strings.TrimLeft(word, "/")); isAbove(word) {
		return
	}
	r.loose[withoutParents(word)] = append(r.loose[withoutParents(word)], reader)
	// A build starts from its file's folder, and a test from its module's.
	from := r.state.Sources.ModuleOf(reader).Dir
	if from == "" || layout.IsBuildFile(reader) || looksLikeDocument(reader) {
		from = path.Dir(reader)
	}
	for _, name := range slices.Compact([]string{path.Join(from, word), path.Join(path.Dir(reader), word)}) {
		if isAbove(name) {
			continue
		}
		r.resolved[name] = append(r.resolved[name], reader)
		if checkout.IsOutside(name) && checkout.IsOutside(word) {
			for _, script := range layout.BuildScripts {
				r.read(path.Join(name, script))
			}
		}
		if checkout.IsOutside(name) || looksLikeDocument(name) {
			r.read(name)
		}
	}
}

// isAbove reports whether a clean path is the project's folder or one that holds it.
func isAbove(dir string) bool { return dir == "." || dir == "/" || path.Base(dir) == ".." }

func withoutParents(file string) string {
	for strings.HasPrefix(file, "../") {
		file = file[len("../"):]
	}
	return file
}
