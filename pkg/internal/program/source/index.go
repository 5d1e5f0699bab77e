// Package source knows a project's source files: which types each declares,
// which one a compiled class came from, and what each says.
//
// An Index is made from a checkout's files and a Layout, which is what the
// build says about them. Before a build is imported, or when none is, the
// layout is guessed: every source file counts, except those in the output and
// resource folders that Maven and Gradle use by default.
//
// Blind spots: only Java is outlined. Of a Kotlin, Scala or Groovy file, the
// index knows the name and the package. A guessed layout has no generated
// sources that git ignores, and takes a Gradle project's name from its folder.
package source

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/index/store"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/checkout"
)

// An Index describes the source files of one checkout.Tree. It is immutable and
// safe for concurrent use.
type Index struct {
	tree    *checkout.Tree
	layout  Layout
	modules map[string]Module         // by Dir
	beyond  map[string]*checkout.Tree // of the roots that tree does not cover, by Path
	files   []*File                   // by path
	texts   *outlineCache             // shared with the indexes before and after

	once     sync.Once
	byBase   map[string][]*File
	bySimple map[string][]Type
}

// A File is one source file.
type File struct {
	Path      string // relative to the project, with "/"
	Module    Module
	Test      bool
	Generated bool
	Hash      checkout.Hash

	abs, encoding string
	*summary
}

// Package returns the package that the file declares, whatever its folder.
func (f *File) Package() string { return f.pkg }

// IsJava reports whether the file has an outline.
func (f *File) IsJava() bool { return isJava(f.Path) }

func isJava(name string) bool { return strings.HasSuffix(name, ".java") }

// A Type is a type that is declared, with a name, in a Java file.
type Type struct {
	Name  string // binary
	Kind  outline.Kind
	Line  int // of its name
	Local bool
	File  *File
}

// Update returns the index of a tree. It reads only the files that neither
// previous nor cache knows by content; either may be nil.
func Update(ctx context.Context, previous *Index, tree *checkout.Tree, layout Layout, cache *store.Store) (*Index, error) {
	if previous == nil {
		previous = &Index{texts: new(outlineCache)}
	}
	x := &Index{tree: tree, layout: layout, texts: previous.texts}
	if err := x.scanBeyond(ctx, previous.beyond); err != nil {
		return nil, err
	}
	if previous.describesSame(x) {
		return previous, nil
	}
	x.findModules(previous)
	x.listFiles()
	for _, f := range x.files {
		if old, ok := previous.File(f.Path); ok && old.key == f.contentKey(f.Hash) && old.unread == nil && old.undecoded == nil {
			f.summary = old.summary
		}
	}
	if err := summarize(ctx, x.files, cache); err != nil {
		return nil, err
	}
	return x, nil
}

// Files returns the source files, sorted by path. The caller must not change
// the slice.
func (x *Index) Files() []*File { return x.files }

// File returns the source file at a project-relative path.
func (x *Index) File(path string) (*File, bool) {
	i, ok := slices.BinarySearchFunc(x.files, path, func(f *File, path string) int { return strings.Compare(f.Path, path) })
	if !ok {
		return nil, false
	}
	return x.files[i], true
}

// FilesEndingIn returns the file that a user's path names: the one at that
// relative or absolute path, or else all whose paths end in its elements.
func (x *Index) FilesEndingIn(name string) []*File {
	if f, ok := x.File(name); ok {
		return []*File{f}
	}
	x.once.Do(x.buildMaps)
	var files []*File
	for _, f := range x.byBase[path.Base(name)] {
		if strings.HasSuffix(f.Path, "/"+name) || f.isAt(name) {
			files = append(files, f)
		}
	}
	return files
}

// Types yields every type, in the order of files and lines.
func (x *Index) Types() iter.Seq[Type] {
	return func(yield func(Type) bool) {
		for _, f := range x.files {
			for _, t := range f.types {
				if t.File = f; !yield(t) {
					return
				}
			}
		}
	}
}

// TypesNamed returns the types with a simple name. The caller must not change
// the slice.
func (x *Index) TypesNamed(simple string) []Type {
	x.once.Do(x.buildMaps)
	return x.bySimple[simple]
}

func (x *Index) buildMaps() {
	x.byBase, x.bySimple = make(map[string][]*File, len(x.files)), make(map[string][]Type, len(x.files))
	for _, f := range x.files {
		base := path.Base(f.Path)
		x.byBase[base] = append(x.byBase[base], f)
	}
	for t := range x.Types() {
		simple := symbol.SimpleName(t.Name)
		x.bySimple[simple] = append(x.bySimple[simple], t)
	}
}

// FileOf returns the file that a class was compiled from. The class's SourceFile
// attribute may be empty. Where several files would do, it takes one in the
// module whose folder is, or is nearest above, near.
func (x *Index) FileOf(binary, sourceFile, near string) (*File, bool) {
	x.once.Do(x.buildMaps)
	var files []*File
	// Local types are not all listed, but the top-level type around them is.
	for name := binary; len(files) == 0; {
		for _, t := range x.bySimple[symbol.SimpleName(name)] {
			if t.Name == name && !t.Local && (sourceFile == "" || path.Base(t.File.Path) == sourceFile) {
				files = append(files, t.File)
			}
		}
		cut := strings.LastIndexByte(name, '$')
		if cut <= 0 {
			break
		}
		name = name[:cut]
	}
	if len(files) == 0 {
		for _, f := range x.byBase[sourceFile] {
			if f.pkg == symbol.Package(binary) {
				files = append(files, f)
			}
		}
	}
	return x.nearest(files, near)
}

func (x *Index) nearest(files []*File, near string) (*File, bool) {
	switch len(files) {
	case 0:
		return nil, false
	case 1:
		return files[0], true
	}
	module := x.ModuleOf(near)
	rank := func(f *File) (rank int) {
		for _, flaw := range []bool{f.Module != module, f.Test, f.Generated} {
			if rank *= 2; flaw {
				rank++
			}
		}
		return rank
	}
	return slices.MinFunc(files, func(a, b *File) int { return cmp.Compare(rank(a), rank(b)) }), true
}

// Resource returns the checkout's file that the build copies to a name on the
// classpath, preferring the module at or above near.
func (x *Index) Resource(name, near string) (*File, bool) {
	var files []*File
	add := func(file checkout.File, test bool) {
		files = append(files, &File{Path: file.Path, Module: x.ModuleOf(file.Path), Test: test, Hash: file.Hash, abs: x.tree.Abs(file.Path), summary: new(summary)})
	}
	roots := x.layout.Roots
	if len(roots) == 0 {
		for dir := range x.modules {
			roots = append(roots, Root{Dir: path.Join(dir, "src/main/resources")}, Root{Dir: path.Join(dir, "src/test/resources"), Test: true})
		}
		slices.SortFunc(roots, func(a, b Root) int { return strings.Compare(a.Dir, b.Dir) })
	}
	if x.tree == nil {
		return nil, false
	}
	for _, root := range roots {
		if file, ok := x.tree.Lookup(path.Join(root.Dir, name)); ok {
			add(file, root.Test)
		}
	}
	if len(files) == 0 && len(x.layout.Roots) == 0 {
		for _, file := range x.tree.Files() {
			if strings.HasSuffix(file.Path, name) && strings.HasSuffix("/"+file.Path, "/"+name) && !x.guessRoot(file.Path).output {
				add(file, false)
			}
		}
	}
	return x.nearest(files, near)
}

// Gaps returns a note for the files and folders that could not be read or are
// not checked out, whose types are missing from the index.
func (x *Index) Gaps() []notice.Note {
	var unread, undecoded []string
	for _, f := range x.files {
		if f.unread != nil {
			unread = append(unread, fmt.Sprintf("%s (%v)", f.Path, f.unread))
		} else if f.undecoded != nil {
			undecoded = append(undecoded, notice.AsError(f.undecoded).Message)
		}
	}
	// A build that was imported reports what the scan could not read.
	if x.tree != nil && len(x.layout.Roots) == 0 {
		for _, name := range x.tree.Unreadable() {
			if (isJava(name) || strings.HasSuffix(name, "/")) && !x.layout.Settings.Excludes(name) {
				unread = append(unread, name)
			}
		}
	}
	gaps := x.checkoutGaps()
	if undecoded != nil {
		gaps = append(gaps, notice.Notef(charset.InvalidCode, "%s. %s", notice.Some(undecoded), charset.Advice))
	}
	if unread != nil {
		gaps = append(gaps, notice.Notef("unreadable-source", "Some source could not be read: %s. Make it readable, or exclude it in jatlas.toml.", notice.Some(unread)))
	}
	return gaps
}
