package index

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"jatlas/pkg/internal/java/archive"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/checkout"
)

// Load returns the roots of each entry, in the order that a class loader would
// search them, as the files are now. One root may stand under several entries.
//
// What cannot be read becomes a root's note. An error is a cancellation, or a
// cache that cannot be written; the units built until then are not lost.
func (ix *Index) Load(ctx context.Context, entries []Entry, options Options) ([][]*Root, Stats, error) {
	ix.mu.Lock()
	expected := max(len(entries), len(ix.records)) // one folder may hold thousands of jars
	ix.mu.Unlock()
	l := &loader{
		Index: ix, options: options, began: time.Now(), workers: newWorkerPool(ctx, options.Threads, true, ix.watch),
		current: make(map[origin]*record, expected), ownPaths: map[string]bool{},
		rebuilt: map[string]int{}, found: len(entries),
	}
	defer func() {
		if l.holdsBuilding {
			ix.building.unlock()
		}
	}()
	for _, entry := range entries {
		if entry.Own {
			l.ownPaths[filepath.Clean(entry.Path)] = true
		}
	}
	expansions := make([][]*record, len(entries))
	for i, entry := range entries {
		l.expansion, l.ownEntry = nil, entry.Own
		l.visit(filepath.Clean(entry.Path), entry.Own, entry.Generation)
		expansions[i] = l.expansion
	}
	if err := cmp.Or(l.workers.wait(), ctx.Err()); err != nil {
		return nil, Stats{}, err
	}
	for _, r := range l.drafts {
		ix.commit(r)
	}
	if l.holdsBuilding {
		ix.packIfDue()
		ix.collectIfDue()
		l.report("done", l.found)
	}

	roots := make([][]*Root, len(entries))
	for i, expansion := range expansions {
		for _, r := range expansion {
			roots[i] = append(roots[i], r.root)
		}
	}
	return roots, l.stats(), nil
}

// A loader is the state of one Load. It goes through the classpath in order on
// the caller's goroutine, and hands units to its workers as it finds them.
type loader struct {
	*Index
	options       Options
	began         time.Time
	workers       *workerPool
	holdsBuilding bool

	ownPaths       map[string]bool
	current        map[origin]*record
	drafts         []*record // to commit when their units are filled
	libraryJars    int
	visited, found int

	ownEntry  bool // of the entry being expanded
	expansion []*record

	rebuiltMu sync.Mutex
	rebuilt   map[string]int
}

func (l *loader) origin(path string, own bool) origin {
	return origin{Path: path, Own: own, Release: l.options.Release}
}

// visit expands a path on disk.
func (l *loader) visit(path string, own bool, generation string) {
	o, stamp := l.origin(path, own), checkout.StampOf(path)
	switch {
	case stamp.Folder:
		l.visitFolder(o, generation, true)
	case stamp.Regular:
		l.visitJar(o, &lazyJar{path: path, stamp: stampSum(stamp, l.began)})
	default:
		l.expand(o, func() *record {
			r := l.draft(o, formMissing)
			// A module without sources has no output folder.
			if generation == "" {
				r.Faults.note(notice.Notef("missing-path", "not indexed: there is no jar or folder %s. Build the project, or correct the path.", path))
			}
			return r
		})
	}
}

// expand adds an origin's record to the entry's expansion, calling refresh once
// in a Load. It returns nil if there is no need to go on from there.
func (l *loader) expand(o origin, refresh func() *record) *record {
	l.visited++
	r := l.current[o]
	switch {
	case l.workers.ctx.Err() != nil || r != nil && slices.Contains(l.expansion, r):
		return nil
	case r == nil:
		r = refresh()
		l.current[o] = r
	}
	l.expansion = append(l.expansion, r)
	return r
}

func (l *loader) visitJar(o origin, jar *lazyJar) {
	defer jar.release()
	r := l.expand(o, func() *record {
		if !o.Own {
			if l.libraryJars++; l.options.MaxJars > 0 && l.libraryJars > l.options.MaxJars {
				return &record{root: l.leftOutRoot(o.Path)}
			}
		}
		return l.refreshJar(o, jar)
	})
	if r == nil {
		return
	}
	nested := r.Bundled
	if l.ownEntry {
		nested = slices.Concat(nested, r.Embedded)
	}
	l.found += len(nested)
	for _, name := range nested {
		path := o.Path + archive.Separator + name
		l.visitJar(l.origin(path, false), &lazyJar{path: path, stamp: jar.stamp, outer: jar, name: name})
	}
	for _, path := range r.ClassPath {
		l.visitListed(path, o.Path)
	}
}

// visitListed follows an element of a jar's Class-Path. Like the JVM, it says
// nothing of one that is missing.
func (l *loader) visitListed(path, by string) {
	stamp := checkout.StampOf(path)
	// Many manifests list ".", which would make a library of all around the jar.
	if l.ownPaths[path] || checkout.HoldsAbs(path, by) || !stamp.Regular && !stamp.Folder {
		return
	}
	l.found++
	if stamp.Folder {
		l.visitFolder(l.origin(path, false), "", false)
	} else {
		l.visit(path, false, "")
	}
}

func (l *loader) visitFolder(o origin, generation string, withJars bool) {
	r := l.expand(o, func() *record { return l.refreshFolder(o, generation) })
	if r == nil || !withJars || generation != "" {
		return
	}
	// Beside classes, jars are libraries; on their own they are what was meant.
	own := o.Own && !r.HasClasses && len(r.Bundled) == 0
	jars := r.Bundled
	if o.Own || !r.HasClasses {
		jars = slices.Concat(jars, r.Embedded)
	}
	if own {
		for _, path := range jars {
			l.ownPaths[path] = true
		}
	}
	l.found += len(jars)
	l.readAhead(o, jars)
	for _, path := range jars {
		l.visit(path, own || l.ownPaths[path], "")
	}
}

func (l *loader) draft(o origin, f form) *record {
	r := &record{Origin: o, Form: f}
	l.drafts = append(l.drafts, r)
	return r
}

// keep returns a record that still holds, renewed if it would soon seem unused.
func (l *loader) keep(r *record) *record {
	if today()-r.Day < renewAfterDays {
		return r
	}
	renewed := *r
	renewed.Units = slices.Clone(r.Units)
	l.drafts = append(l.drafts, &renewed)
	return &renewed
}

// takeTurn waits until this Load may build. Another may have built the same
// units meanwhile, which are then found by their content.
func (l *loader) takeTurn() bool {
	l.holdsBuilding = l.holdsBuilding || l.building.lock(l.workers.ctx) == nil
	return l.holdsBuilding
}

// build has a worker run fill, and counts a unit that it had to build.
func (l *loader) build(o origin, cause string, fill func(*worker) (built bool, err error)) {
	l.report(filepath.Base(o.Path), l.visited-1)
	l.workers.do(func(w *worker) error {
		built, err := fill(w)
		if built {
			l.rebuiltMu.Lock()
			defer l.rebuiltMu.Unlock()
			l.rebuilt[cause]++
		}
		return err
	})
}

func (l *loader) report(message string, done int) {
	l.options.Progress.Report(notice.Progress{Stage: "indexing", Message: message, Done: int64(done), Total: int64(l.found)})
}

func (l *loader) stats() Stats {
	stats := Stats{Rebuilt: l.rebuilt}
	for _, r := range l.current {
		addCounts(&stats.Counts, r.root.Counts)
		stats.Units += len(r.Units)
	}
	stats.ReusedUnits = stats.Units
	for _, n := range l.rebuilt {
		stats.ReusedUnits -= n
	}
	return stats
}

func (ix *Index) leftOutRoot(path string) *Root {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	if ix.leftOut[path] == nil {
		ix.leftOut[path] = &Root{Path: path, Label: filepath.Base(path), Notes: []notice.Note{
			notice.Notef("max-jars", "not indexed: the library jars beyond maxJars. Raise it, or set it to 0 for all."),
		}}
	}
	return ix.leftOut[path]
}
