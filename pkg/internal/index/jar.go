package index

import (
	"fmt"
	"io/fs"
	"slices"
	"sync/atomic"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/archive"
)

// A lazyJar is opened only if it, or a jar inside it, has to be read. The file
// is closed when the visit and every unit's task have released it.
type lazyJar struct {
	path  string
	stamp uint64   // of the outermost file
	outer *lazyJar // and name, if it is nested
	name  string

	jar   *archive.Jar
	err   error
	tasks atomic.Int32
}

func (j *lazyJar) open() (*archive.Jar, error) {
	switch {
	case j.jar != nil || j.err != nil:
	case j.outer == nil:
		j.jar, j.err = archive.Open(j.path)
	default:
		outer, err := j.outer.open()
		if err != nil {
			return nil, err
		}
		entry, ok := outer.Find(j.name)
		if !ok {
			return nil, &fs.PathError{Op: "open", Path: j.path, Err: fs.ErrNotExist}
		}
		j.jar, j.err = outer.OpenNested(entry)
	}
	return j.jar, j.err
}

// retain keeps the file open until the returned jar is released.
func (j *lazyJar) retain() *lazyJar {
	for j.outer != nil {
		j = j.outer
	}
	j.tasks.Add(1)
	return j
}

func (j *lazyJar) release() {
	if j.tasks.Add(-1) < 0 && j.jar != nil {
		_ = j.jar.Close() // it was only read
	}
}

// refreshJar returns a jar's record, or a draft whose units are being filled.
func (l *loader) refreshJar(o origin, lazy *lazyJar) *record {
	old, cause := l.lookupRecord(o)
	if old != nil && old.Form == formJar && old.Stamp != 0 && old.Stamp == lazy.stamp {
		return l.keep(old)
	}
	r := l.draft(o, formJar)
	r.Stamp = lazy.stamp
	if !l.takeTurn() {
		return r
	}
	jar, err := lazy.open()
	if err != nil {
		r.Faults.add("unreadable-jar", err)
		return r
	}
	contents, err := jar.Contents(o.Release)
	if err != nil {
		r.Faults.add("unreadable-file", err)
	}
	r.Coordinates, r.ClassPath = jar.Coordinates(), contents.ClassPath
	r.Bundled, r.Embedded = entryNames(contents.Bundled), entryNames(contents.Embedded)

	limit := int64(libraryUnitBytes)
	if o.Own {
		limit = ownJarUnitBytes
	}
	describe := func(e archive.Entry) (string, int64) { return e.Name, e.Size() }
	files := slices.DeleteFunc(contents.Files, func(e archive.Entry) bool { return !wanted(l.watch, e.Name, o.Own) })
	groups := cut(files, describe, limit, false)
	loaded := len(groups)
	groups = append(groups, cut(contents.Shadowed, describe, limit, false)...)

	r.Units = make([]unit, len(groups))
	for i, entries := range groups {
		u, file := &r.Units[i], lazy.retain()
		u.Shadowed = i >= loaded
		l.build(o, cause, func(w *worker) (bool, error) {
			defer file.release()
			hash := make(contentHash, 0, 80*len(entries))
			for _, e := range entries {
				hash.add(e.Name, uint64(e.Size()), uint64(e.CRC()))
			}
			return l.fill(l.workers.ctx, w, u, hash, unitFiles{
				count: len(entries),
				name:  func(i int) string { return entries[i].Name },
				path:  func(i int) string { return fmt.Sprint(o.Path, archive.Separator, entries[i].Name) },
				read:  func(i int) ([]byte, error) { return w.reader.Read(jar, entries[i]) },
			})
		})
	}
	return r
}

func wanted(watch segment.Watch, name string, own bool) bool {
	return archive.IsClass(name) || watch.WantsResource(name, own)
}

func entryNames(entries []archive.Entry) (names []string) {
	for _, e := range entries {
		names = append(names, e.Name)
	}
	return names
}
