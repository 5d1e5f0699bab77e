package testrun

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"jatlas/internal/owned"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/mirror"
)

// archiveVersion changes with the meaning of an archive.
const archiveVersion = 4

// An archive holds a checkout's records, all of which held for one state of its files.
// It names no absolute path and no commit.
type archive struct {
	Setting checkout.Hash
	Files   []checkout.File
	// Sources is a zip of the Java files, by their hashes.
	Sources []byte
	Keys    []string
	Records map[Name]record
	// Initializers holds what went into the static fields of each class, in any run so far.
	Initializers map[string]set
	// Failed holds the tests that have not passed since they failed, or were cut short.
	Failed map[Name]bool
}

func newArchive() *archive {
	return &archive{Records: map[Name]record{}, Initializers: map[string]set{}, Failed: map[Name]bool{}}
}

// settingOf covers what tests run on, and no file of the project need show.
func settingOf(state *program.Program) checkout.Hash {
	parts := map[string]bool{runtime.GOOS: true}
	for _, c := range state.Model.Compilations() {
		parts[fmt.Sprint(c.Release)] = true
		for _, entry := range slices.Concat(c.Classpath, c.ModulePath, c.ProcessorPath, c.RuntimePath) {
			if entry.Compilation == "" {
				parts[entry.Coordinates+" "+filepath.Base(entry.Path)] = true
			}
		}
	}
	return checkout.Sum(fmt.Append(nil, slices.Sorted(maps.Keys(parts))))
}

func (a *archive) sources() *zip.Reader {
	reader, err := zip.NewReader(bytes.NewReader(a.Sources), int64(len(a.Sources)))
	if err != nil {
		return new(zip.Reader)
	}
	return reader
}

// changeUntil returns what differs between the archive's files and a tree.
func (a *archive) changeUntil(tree *checkout.Tree) *checkout.Change {
	change, sources := new(checkout.Change), a.sources()
	for _, was := range a.Files {
		if now, _ := tree.Lookup(was.Path); now.Hash != was.Hash {
			file := checkout.ChangedFile{Path: was.Path}
			if content, err := fs.ReadFile(sources, was.Hash.String()); err == nil {
				file.Before = content
			}
			change.Files = append(change.Files, file)
		}
	}
	for _, now := range tree.Files() {
		if _, existed := checkout.Search(a.Files, now.Path); !existed {
			change.Files = append(change.Files, checkout.ChangedFile{Path: now.Path, Added: true})
		}
	}
	return change
}

// moveTo makes a tree the archive's state. A source that has changed on disk meanwhile
// is left out, which only widens.
func (a *archive) moveTo(state *program.Program) error {
	var out bytes.Buffer
	writer, kept, written := zip.NewWriter(&out), map[string]*zip.File{}, map[string]bool{}
	for _, file := range a.sources().File {
		kept[file.Name] = file
	}
	for _, file := range state.Tree.Files() {
		name := file.Hash.String()
		// Other files may hold secrets. Without them, a change to one only widens.
		if written[name] || filepath.Ext(file.Path) != ".java" {
			continue
		}
		written[name] = true
		if old := kept[name]; old != nil {
			if err := writer.Copy(old); err != nil {
				return err
			}
		} else if content, err := os.ReadFile(state.Tree.Abs(file.Path)); err == nil && checkout.Sum(content) == file.Hash {
			entry, err := writer.Create(name)
			if err == nil {
				_, err = entry.Write(content)
			}
			if err != nil {
				return err
			}
		}
	}
	err := writer.Close()
	a.Setting, a.Files, a.Sources = settingOf(state), state.Tree.Files(), out.Bytes()
	return err
}

// A shelf is the folder for the archives of all checkouts, and the file of one of them.
type shelf struct{ dir, own string }

// maxArchives is how many it keeps.
const maxArchives = 32

func (r *Runner) shelf() shelf {
	dir := filepath.Join(r.home.Shared(), "records")
	return shelf{dir, filepath.Join(dir, fmt.Sprintf("%s.%d", checkout.Sum([]byte(r.cache.Root)), archiveVersion))}
}

// files lists the archives, the latest first.
func (s shelf) files() (files []string) {
	entries, _ := os.ReadDir(s.dir)
	times := map[string]time.Time{}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == filepath.Ext(s.own) {
			file := filepath.Join(s.dir, entry.Name())
			files, times[file] = append(files, file), info.ModTime()
		}
	}
	slices.SortFunc(files, func(a, b string) int { return times[b].Compare(times[a]) })
	return files
}

// load returns the checkout's archive. One that has none, as at a new path in CI, starts
// from the latest that has the same sources for the most part, or else from nothing.
func (s shelf) load(tree *checkout.Tree) *archive {
	files := []string{s.own}
	if !owned.IsFile(s.own) {
		files = s.files()
	}
	for _, file := range files {
		a := newArchive()
		var paths []string
		if file != s.own && (!mirror.Load(file+".paths", &paths) || !sharesMost(tree, paths)) {
			continue
		}
		if mirror.Load(file, a) {
			return a
		}
	}
	return newArchive()
}

// sampleOf returns some of a tree's sources, by which another checkout knows the project.
func sampleOf(tree *checkout.Tree) (paths []string) {
	for _, file := range tree.Files() {
		if symbol.IsSourceFile(file.Path) {
			paths = append(paths, file.Path)
		}
	}
	var sample []string
	for some := range slices.Chunk(paths, len(paths)/64+1) {
		sample = append(sample, some[0])
	}
	return sample
}

func sharesMost(tree *checkout.Tree, paths []string) bool {
	shared := 0
	for _, path := range paths {
		if _, ok := tree.Lookup(path); ok {
			shared++
		}
	}
	return 2*shared > len(paths)
}

func (s shelf) save(a *archive, tree *checkout.Tree) error {
	if err := owned.Claim(s.dir); err != nil {
		return err
	}
	err := errors.Join(mirror.Save(s.own, a), mirror.Save(s.own+".paths", sampleOf(tree)))
	files := s.files()
	for _, old := range files[min(len(files), maxArchives):] {
		err = errors.Join(err, os.RemoveAll(old), os.RemoveAll(old+".paths"))
	}
	return err
}
