// Package source knows a project's source files: which types each declares,
// which one a compiled class came from, and what each says.
//
// An Index lists the files of a model's source roots.
//
// Blind spots: only Java is outlined. Of a Kotlin, Scala or Groovy file, the
// index knows the name and the package.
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
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/index/store"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/layout"
)

// An Index describes the source files of one checkout.Tree. It is immutable and
// safe for concurrent use.
type Index struct {
	*layout.Map
	tree     *checkout.Tree
	model    *project.Model
	settings config.Import
	files    []*File       // by path
	texts    *outlineCache // shared with the indexes before and after

	once     sync.Once
	byBase   map[string][]*File
	bySimple map[string][]Type
}

// A File is one source file.
type File struct {
	Path   string // relative to the project, with "/"
	Module layout.Module
	// Compilation is the ID of the first that compiles it.
	Compilation string
	Test        bool
	Generated   bool
	Hash        checkout.Hash

	abs, encoding string
	*summary
}

// Package returns the package that the file declares, whatever its folder.
func (f *File) Package() string { return f.pkg }

// IsJava reports whether the file has an outline.
func (f *File) IsJava() bool { return isJava(f.Path) }

// MayDeclareTypes is false for a file that is known to declare none.
func (f *File) MayDeclareTypes() bool { return !f.IsJava() || f.unread != nil || len(f.types) > 0 }

func isJava(name string) bool { return strings.HasSuffix(name, ".java") }

// A Type is a type that is declared, with a name, in a Java file.
type Type struct {
	Name  string // binary
	Kind  outline.Kind
	Line  int // of its name
	Local bool
	File  *File
}

// Update returns the index of a model. It reads only the files that neither
// previous nor cache knows by content; either may be nil.
func Update(ctx context.Context, previous *Index, tree *checkout.Tree, model *project.Model, settings config.Import, cache *store.Store) (*Index, error) {
	if previous == nil {
		previous = &Index{texts: new(outlineCache)}
	}
	if previous.model != nil && previous.tree == tree && previous.model.Structure == model.Structure && previous.model.Generation == model.Generation &&
		!slices.ContainsFunc(previous.files, func(f *File) bool { return f.unread != nil }) {
		return previous, nil
	}
	x := &Index{Map: layout.New(tree, model), tree: tree, model: model, settings: settings, texts: previous.texts}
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

func (x *Index) listFiles() {
	for _, place := range x.Places() {
		c := place.Compilation
		for _, file := range place.Files {
			x.files = append(x.files, &File{
				Path: file.Path, Module: layout.Module{Name: place.Module.Name, Dir: place.Module.Dir}, Compilation: c.ID,
				Test: c.Test, Generated: place.Generated, Hash: file.Hash,
				abs: place.Abs(file.Path), encoding: cmp.Or(c.Encoding, x.settings.Encoding),
			})
		}
	}
	slices.SortStableFunc(x.files, func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
	x.files = slices.CompactFunc(x.files, func(a, b *File) bool { return a.Path == b.Path })
}

// IsCompiled reports whether a source file at a path, which need not exist any
// more, would be compiled rather than copied or passed over.
func (x *Index) IsCompiled(file string) bool {
	_, listed := x.File(file)
	return listed || x.InSourceRoot(file)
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

// Near says where a class was found: in the output of a compilation, which may be
// unknown, of the module at or above Dir.
type Near struct{ Dir, Compilation string }

// FileOf returns the file that a class was compiled from. The class's SourceFile
// attribute may be empty. Where several files would do, it takes the nearest.
func (x *Index) FileOf(binary, sourceFile string, near Near) (*File, bool) {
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

func (x *Index) nearest(files []*File, near Near) (*File, bool) {
	switch len(files) {
	case 0:
		return nil, false
	case 1:
		return files[0], true
	}
	module := x.ModuleOf(near.Dir)
	rank := func(f *File) (rank int) {
		for _, flaw := range []bool{f.Compilation != near.Compilation, f.Module != module, f.Test, f.Generated} {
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
	for _, place := range x.Places() {
		below, copied := strings.CutPrefix(name, strings.TrimPrefix(place.Target+"/", "/"))
		if file, ok := x.tree.Lookup(path.Join(place.Dir, below)); ok && copied {
			add(file, place.Compilation.Test)
		}
	}
	if len(files) == 0 && x.model.Guessed {
		for _, file := range x.tree.Files() {
			if strings.HasSuffix(file.Path, name) && strings.HasSuffix("/"+file.Path, "/"+name) && !x.IsOutput(file.Path) {
				add(file, false)
			}
		}
	}
	return x.nearest(files, Near{Dir: near})
}

// A Gap tells of sources whose content is not known, or not that of their classes.
type Gap struct {
	notice.Note
	// Paths are the files and folders. There are none if they are not known.
	Paths []string
}

// Gaps tells of the files and folders that could not be read or are not checked
// out, whose types are missing from the index.
func (x *Index) Gaps() []Gap {
	var unread, undecoded Gap
	var unreadCauses, undecodedCauses []string
	for _, f := range x.files {
		if f.unread != nil {
			unread.Paths, unreadCauses = append(unread.Paths, f.Path), append(unreadCauses, fmt.Sprintf("%s (%v)", f.Path, f.unread))
		} else if f.undecoded != nil {
			undecoded.Paths, undecodedCauses = append(undecoded.Paths, f.Path), append(undecodedCauses, notice.AsError(f.undecoded).Message)
		}
	}
	gaps := x.checkoutGaps()
	if undecoded.Paths != nil {
		undecoded.Note = notice.Notef(charset.InvalidCode, "%s. %s", notice.Some(undecodedCauses), charset.Advice)
		gaps = append(gaps, undecoded)
	}
	if unread.Paths != nil {
		unread.Note = layout.UnreadableSource(unreadCauses)
		gaps = append(gaps, unread)
	}
	return gaps
}
