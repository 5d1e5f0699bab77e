package index

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/archive"
	"jatlas/pkg/internal/project/checkout"
)

// refreshFolder returns a folder's record, or a draft whose units are being
// filled. Only the units with a changed or too recent file are read.
func (l *loader) refreshFolder(o origin, generation string) *record {
	old, cause := l.lookupRecord(o)
	if old != nil && generation != "" && old.Generation == generation {
		return l.keep(old)
	}
	vouched := map[uint64]unit{}
	if old != nil {
		for _, u := range old.Units {
			if u.Stamp != 0 && !u.Faults.Transient {
				vouched[u.Stamp] = u
			}
		}
	}
	listing := listFolder(o.Path, o.Own, l.watch)
	r := l.draft(o, formFolder)
	r.Generation, r.Faults, r.Bundled, r.Embedded = generation, listing.faults, listing.bundled, listing.embedded
	for i := range listing.files {
		f := &listing.files[i]
		f.stamp = checkout.StampOf(f.path)
		r.HasClasses = r.HasClasses || archive.IsClass(f.name)
	}
	groups := cut(listing.files, func(f looseFile) (string, int64) { return f.name, f.stamp.Size }, folderUnitBytes, true)
	r.Units = make([]unit, len(groups))
	for i, files := range groups {
		u := &r.Units[i]
		u.Stamp = l.unitStamp(files)
		if known, ok := vouched[u.Stamp]; ok {
			*u = known
		} else if l.takeTurn() {
			l.build(o, cause, func(w *worker) (bool, error) { return l.fillFromFiles(w, u, files) })
		}
	}
	return r
}

func (l *loader) unitStamp(files []looseFile) uint64 {
	hash := make(contentHash, 0, 64*len(files))
	for _, f := range files {
		sum := stampSum(f.stamp, l.began)
		if sum == 0 {
			return 0
		}
		hash.add(f.name, sum)
	}
	return xxh3.Hash(hash) | 1
}

func (l *loader) fillFromFiles(w *worker, u *unit, files []looseFile) (built bool, err error) {
	if err := l.workers.ctx.Err(); err != nil {
		return false, err
	}
	contents, failures := make([][]byte, len(files)), make([]error, len(files))
	var hash contentHash
	for i, f := range files {
		if contents[i], failures[i] = readFile(f.path); failures[i] != nil {
			hash.add(f.name)
			continue
		}
		sum := xxh3.Hash128(contents[i])
		hash.add(f.name, sum.Hi, sum.Lo)
	}
	return l.fill(l.workers.ctx, w, u, hash, unitFiles{
		count: len(files),
		name:  func(i int) string { return files[i].name },
		path:  func(i int) string { return files[i].path },
		read:  func(i int) ([]byte, error) { return contents[i], failures[i] },
	})
}

func readFile(path string) ([]byte, error) {
	if err := archive.CheckSize(checkout.StampOf(path).Size); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return os.ReadFile(path)
}

// A looseFile is a class or a resource in a folder.
type looseFile struct {
	name  string // as a class loader would ask for it
	path  string
	stamp checkout.Stamp
}

// A listing is what a folder holds. It may be an unpacked war or Boot jar.
type listing struct {
	files             []looseFile // by package, then by name
	bundled, embedded []string    // paths of jars
	faults            faults
}

func listFolder(dir string, own bool, watch segment.Watch) (l listing) {
	var all []looseFile
	var layout archive.Layout
	walkFolder(dir, "", map[string]bool{}, &l.faults, func(f looseFile) {
		if archive.IsJar(f.name) || wanted(watch, f.name, own) || strings.Contains(f.name, "-INF/classes/") {
			all = append(all, f)
			layout.Observe(f.name)
		}
	})
	for _, f := range all {
		name, visible := layout.Name(f.name)
		switch {
		case layout.Bundles(f.name):
			l.bundled = append(l.bundled, f.path)
		case archive.IsJar(name):
			l.embedded = append(l.embedded, f.path)
		// Only a jar can be multi-release.
		case visible && wanted(watch, name, own) && !strings.HasPrefix(name, "META-INF/versions/"):
			l.files = append(l.files, looseFile{name: name, path: f.path})
		}
	}
	slices.SortStableFunc(l.files, func(a, b looseFile) int {
		aFolder, aBase := path.Split(a.name)
		bFolder, bBase := path.Split(b.name)
		return cmp.Or(strings.Compare(aFolder, bFolder), strings.Compare(aBase, bBase))
	})
	return l
}

// walkFolder visits the regular files under dir in order, but not those in
// hidden folders. It follows links, though none twice and none that leads back up.
func walkFolder(dir, prefix string, followed map[string]bool, problems *faults, visit func(looseFile)) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		problems.add("unreadable-file", err)
	}
	for _, entry := range entries {
		f := looseFile{name: prefix + entry.Name(), path: dir + string(filepath.Separator) + entry.Name()}
		regular, folder := entry.Type().IsRegular(), entry.IsDir()
		if entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
			stamp := checkout.StampOf(f.path)
			regular, folder = stamp.Regular, stamp.Folder && mayFollow(f.path, followed)
		}
		if regular {
			visit(f)
		} else if folder && !strings.HasPrefix(entry.Name(), ".") {
			walkFolder(f.path, f.name+"/", followed, problems, visit)
		}
	}
}

func mayFollow(link string, followed map[string]bool) bool {
	target, err := filepath.EvalSymlinks(link)
	if err != nil || followed[target] {
		return false
	}
	followed[target] = true
	parent, err := filepath.EvalSymlinks(filepath.Dir(link))
	return err == nil && !checkout.HoldsAbs(target, parent)
}
