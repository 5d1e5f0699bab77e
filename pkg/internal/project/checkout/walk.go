package checkout

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jatlas/pkg/internal/config"
)

// A walker lists the paths that belong in a tree.
type walker struct {
	scanState
	ctx     context.Context
	root    string
	began   time.Time
	exclude []string // with links resolved
	all     bool     // no ignore rule applies
}

// A visitedFolder is a folder that is being walked.
type visitedFolder struct {
	rel    string // "" for the root
	real   string // with links resolved
	parent *visitedFolder
	rules  []rule
	repo   *repository // nil outside git
	// hidden marks an ignored folder, entered only for its tracked files.
	hidden bool
}

func walk(ctx context.Context, root string, opts Options, began time.Time) (scanState, error) {
	w := &walker{ctx: ctx, root: root, began: began, all: opts.Only != nil}
	for _, dir := range opts.Exclude {
		// A folder that holds the checkout also holds what its links lead to.
		if dir = config.RealPath(dir); !HoldsAbs(dir, config.RealPath(root)) {
			w.exclude = append(w.exclude, dir)
		}
	}
	if w.all {
		for _, rel := range opts.Only {
			w.visitNamed(rel)
		}
	} else {
		top := &visitedFolder{real: config.RealPath(root)}
		w.inheritRules(top)
		w.visit(top)
	}
	slices.SortFunc(w.entries, func(a, b entry) int { return strings.Compare(a.Path, b.Path) })
	w.entries = slices.Compact(w.entries)
	slices.Sort(w.ignored)
	slices.Sort(w.absent)
	return w.scanState, ctx.Err()
}

func (w *walker) abs(rel string) string { return filepath.Clean(locate(w.root, rel)) }

func (w *walker) watch(abs string) {
	seen, _, _ := observe(abs, w.began)
	w.watches = append(w.watches, seen)
}

func (w *walker) add(rel string) { w.entries = append(w.entries, entry{File: File{Path: rel}}) }

func (w *walker) visitNamed(rel string) {
	switch now := StampOf(w.abs(rel)); {
	case now.Folder:
		w.visit(&visitedFolder{rel: rel, real: config.RealPath(w.abs(rel))})
	case now.Regular:
		w.add(rel)
	default:
		w.watch(w.abs(rel))
	}
}

func (w *walker) visit(here *visitedFolder) {
	if w.ctx.Err() != nil || slices.Contains(w.exclude, here.real) {
		return
	}
	abs := w.abs(here.rel)
	seen, names, err := observe(abs, w.began)
	w.watches = append(w.watches, seen)
	if err != nil {
		w.unlisted = append(w.unlisted, here.rel+"/")
		return
	}
	holds := func(name string) bool {
		return slices.ContainsFunc(names, func(e os.DirEntry) bool { return e.Name() == name })
	}
	if !w.all && here.parent != nil && holds(".git") {
		repo := openRepository(abs)
		if repo != nil && repo.isWorktree() {
			return
		}
		if repo != nil {
			here.repo, here.rules, here.hidden = repo, w.repositoryRules(repo, here.rel), false
			repo.dir, repo.rel = abs, here.rel
			w.listTracked(repo)
		}
	}
	if !w.all && holds(".gitignore") {
		here.rules = slices.Concat(here.rules, w.readRules(filepath.Join(abs, ".gitignore"), here.rel, ""))
	}
	for _, name := range names {
		w.visitChild(here, name)
	}
}

func (w *walker) visitChild(here *visitedFolder, name os.DirEntry) {
	switch name.Name() {
	case ".git", ".hg", ".svn", ".jj":
		return
	}
	rel := path.Join(here.rel, name.Name())
	linked := name.Type()&(os.ModeSymlink|os.ModeIrregular) != 0 // Windows junctions are irregular
	folder := name.IsDir()
	if linked {
		target := StampOf(w.abs(rel))
		if folder = target.Folder; !folder && !target.Regular {
			w.watch(w.abs(rel))
		}
	}
	hidden := !w.all && (here.hidden || ignores(here.rules, rel, folder)) && !isJavaSource(here, rel, folder)
	if hidden && !here.repo.tracks(rel, folder && !linked) {
		if folder {
			rel += "/"
		}
		w.ignored = append(w.ignored, rel)
		return
	}
	if !folder {
		w.add(rel)
		return
	}
	child := &visitedFolder{rel: rel, real: filepath.Join(here.real, name.Name()), parent: here, rules: here.rules, repo: here.repo, hidden: hidden && !linked}
	if linked {
		child.real = config.RealPath(child.real)
		for above := here; above != nil; above = above.parent {
			if HoldsAbs(child.real, above.real) {
				return
			}
		}
		if slices.ContainsFunc(w.exclude, func(dir string) bool { return HoldsAbs(dir, child.real) }) {
			return
		}
	}
	w.visit(child)
}

// isJavaSource reports whether a path is a package or a source below
// src/*/java. A rule such as "build/" is not meant for those.
func isJavaSource(parent *visitedFolder, rel string, folder bool) bool {
	if !folder && !strings.HasSuffix(rel, ".java") {
		return false
	}
	parts := strings.Split(parent.rel, "/")
	for i := 0; i+2 < len(parts); i++ {
		if parts[i] == "src" && parts[i+2] == "java" {
			return true
		}
	}
	return false
}
