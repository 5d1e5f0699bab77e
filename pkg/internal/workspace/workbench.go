package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"jatlas/internal/owned"
	"jatlas/pkg/internal/compiler"
	"jatlas/pkg/internal/compiler/patch"
	"jatlas/pkg/internal/index"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/project/checkout"
)

// keptPatches is how many of the newest patch files stay in the cache.
const keptPatches = 50

// A Workbench tries out changes to a program, without writing to the checkout.
type Workbench struct {
	*compiler.Editor
	w       *Workspace
	request Request
	base    *program.Program
	staged  int
}

func (w *Workspace) refactoringDir() string { return filepath.Join(w.cache.Dir, "refactor") }
func (w *Workspace) stagingDir() string     { return filepath.Join(w.refactoringDir(), "staged") }

// Refactor gives work a workbench. Meanwhile, questions that need the compiler wait.
func (w *Workspace) Refactor(ctx context.Context, r Request, p *program.Program, work func(*Workbench) error) error {
	w.compiling.Lock()
	defer w.compiling.Unlock()
	if err := owned.Claim(w.refactoringDir()); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(w.stagingDir()) }()
	return w.compiler.Edit(ctx, w.CompilerInput(p.Input, r), func(editor *compiler.Editor) error {
		return work(&Workbench{Editor: editor, w: w, request: r, base: p})
	})
}

// Try returns the program as it would be after some changes, compiled and indexed. It
// holds until the next try, and the editor answers for it.
func (b *Workbench) Try(ctx context.Context, files []patch.File) (*program.Program, error) {
	changes, places := make([]checkout.Staged, len(files)), map[string]string{}
	for i, file := range files {
		if changes[i].From = file.From; file.To == "" {
			continue
		}
		b.staged++
		abs := filepath.Join(b.w.stagingDir(), strconv.Itoa(b.staged), path.Base(file.To))
		if err := b.w.writeToCache(abs, file.After); err != nil {
			return nil, err
		}
		changes[i].File = checkout.File{Path: file.To, Size: int64(len(file.After)), Hash: checkout.Sum(file.After)}
		changes[i].Abs, places[file.To] = abs, abs
	}
	in := b.base.Input
	in.Tree, in.Imported = in.Tree.With(changes), in.Imported.Clone()
	in.Imported.Generation = checkout.Sum(fmt.Append(nil, in.Imported.Generation, in.Tree.Fingerprint())).String()
	for _, c := range in.Imported.Compilations() {
		for i := range c.Roots {
			c.Roots[i].Files, c.Roots[i].Staged = checkout.Restage(c.Roots[i].Files, changes), places
		}
	}
	var err error
	if in.Model, err = b.Compile(ctx, in.Imported); err != nil {
		return nil, err
	}
	return b.w.loader.Load(ctx, in, index.Options{Threads: b.request.Threads, MaxJars: b.request.MaxJars, Progress: b.request.Progress}, b.base)
}

// SavePatch keeps a diff in the cache, and returns its file.
func (b *Workbench) SavePatch(diff string) (string, error) {
	w := b.w
	dir := filepath.Join(w.refactoringDir(), "patches")
	entries, _ := os.ReadDir(dir)
	time := func(entry fs.DirEntry) int64 { return checkout.StampOf(filepath.Join(dir, entry.Name())).Mtime }
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return cmp.Compare(time(b), time(a)) })
	for _, old := range entries[min(len(entries), keptPatches-1):] {
		_ = os.Remove(filepath.Join(dir, old.Name()))
	}
	file := filepath.Join(dir, checkout.Sum([]byte(diff)).String()[:12]+".patch")
	return file, w.writeToCache(file, []byte(diff))
}

func (w *Workspace) writeToCache(file string, content []byte) error {
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, content, 0o600)); err != nil {
		return notice.Failed("cache-unwritable", fmt.Sprintf("cannot write to the cache %s: %v", w.options.Home, err),
			"Free some space there, or set JATLAS_HOME to a folder that you can write to.")
	}
	return nil
}
