package index

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
	"weak"

	"github.com/zeebo/xxh3"

	"jatlas/internal/parallel"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/index/store"
	"jatlas/pkg/internal/java/archive"
	"jatlas/pkg/internal/project/checkout"
)

const (
	// recordVersion must change with what a record holds, and with which files
	// go into which unit.
	recordVersion = 1
	version       = recordVersion<<16 | segment.Version

	keyPrefix    = "index/"
	recordPrefix = keyPrefix + "root/"
)

// An origin is all that decides a root's content, beside the files themselves.
type origin struct {
	Path    string
	Own     bool
	Release int
}

func (o origin) key() string {
	return fmt.Sprintf("%s%t/%d/%s", recordPrefix, o.Own, o.Release, o.Path)
}

// A record is what is known of a root. Once committed it is not changed.
type record struct {
	Version int
	Watch   uint64 // the hash of the watch that its units were built under
	Origin  origin
	Form    form
	// Stamp vouches for a jar's record, and Generation for a folder's, unless
	// they are zero.
	Stamp      uint64 `json:",omitempty"`
	Generation string `json:",omitempty"`
	Day        int64  // about when it was last used

	Coordinates string `json:",omitempty"`
	Faults      faults `json:",omitzero"`
	Units       []unit
	HasClasses  bool `json:",omitempty"` // of a folder

	// The jars that the root leads to. Within a jar the first two are names of
	// entries; all else are paths.
	Bundled   []string `json:",omitempty"`
	Embedded  []string `json:",omitempty"`
	ClassPath []string `json:",omitempty"`

	root    *Root
	damaged bool // Repair has taken units out
}

func today() int64 { return time.Now().Unix() / (24 * 60 * 60) }

// stampSum reduces a stamp to a number, which is 0 if a later write could leave
// the stamp as it is.
func stampSum(s checkout.Stamp, began time.Time) uint64 {
	if !s.SettledBy(began).Settled {
		return 0
	}
	var buffer [32]byte
	for i, n := range [...]uint64{uint64(s.Size), uint64(s.Mtime), uint64(s.Ctime), s.Inode} {
		binary.LittleEndian.PutUint64(buffer[8*i:], n)
	}
	return xxh3.Hash(buffer[:]) | 1
}

// lookupRecord returns an origin's record, or nil, and why its units would now have
// to be built.
func (ix *Index) lookupRecord(o origin) (*record, string) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	r := ix.records[o]
	if r == nil {
		switch r = ix.readRecord(o.key()); {
		case r == nil && ix.store.Loss() != "":
			return nil, string(ix.store.Loss())
		case r == nil:
			return nil, "new"
		case ix.outdated(r):
			return nil, "older-format"
		}
		ix.adopt(r)
	}
	if r.damaged {
		return r, "damaged"
	}
	return r, "changed"
}

// minReadAhead is the fewest jars of a folder whose records are read together.
const minReadAhead = 32

// readAhead does what lookupRecord would do first, for the jars in a folder and those inside them.
func (ix *Index) readAhead(folder origin, jars []string) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	unread := map[string]bool{}
	for _, path := range jars {
		if ix.records[origin{path, true, folder.Release}] == nil && ix.records[origin{path, false, folder.Release}] == nil {
			unread[path] = true
		}
	}
	if len(unread) < minReadAhead {
		return
	}
	var stored []store.Entry
	for _, folder.Own = range [...]bool{true, false} {
		stored = append(stored, ix.store.GetAll(folder.key())...)
	}
	found := make([]*record, len(stored))
	const batch = 128
	parallel.Each(len(stored), batch, func(i int) { found[i] = decodeRecord(stored[i].Value) })
	for _, r := range found {
		if outer, _, _ := strings.Cut(r.Origin.Path, archive.Separator); unread[outer] && !ix.outdated(r) && ix.records[r.Origin] == nil {
			ix.adopt(r)
		}
	}
}

// outdated reports whether the same files would give other units today.
func (ix *Index) outdated(r *record) bool { return r.Version != version || r.Watch != ix.watchHash }

// readRecord returns nil if there is none.
func (ix *Index) readRecord(key string) *record {
	data, err := ix.store.Get(key)
	if err != nil {
		return nil
	}
	return decodeRecord(data)
}

// decodeRecord gives version 0 to one that cannot be decoded.
func decodeRecord(data []byte) *record {
	r := new(record)
	if json.Unmarshal(data, r) != nil {
		return new(record)
	}
	return r
}

// commit makes r its origin's record, and stores it if that changes anything.
func (ix *Index) commit(r *record) {
	r.Version, r.Watch, r.Day = version, ix.watchHash, today()
	ix.mu.Lock()
	defer ix.mu.Unlock()
	old := ix.records[r.Origin]
	if r.allFaults().Transient {
		r.Stamp, r.Generation = 0, ""
	}
	ix.adopt(r)
	// JSON would not give back a path that is not UTF-8.
	paths := slices.Concat([]string{r.Origin.Path}, r.Bundled, r.Embedded, r.ClassPath)
	if r.Form == formMissing || !utf8.ValidString(strings.Join(paths, "/")) {
		return
	}
	data, _ := json.Marshal(r) // plain fields cannot fail
	if old != nil && !old.damaged {
		if before, _ := json.Marshal(old); string(before) == string(data) {
			return
		}
	}
	// A record only saves time, so the answer does not depend on this write.
	if ix.store.Put(r.Origin.key(), data) == nil {
		ix.usage().Written += int64(len(data))
	}
}

// adopt gives r its root and puts it in place of the older record, keeping that
// one's pointers where the content is the same. The caller holds ix.mu.
func (ix *Index) adopt(r *record) {
	old := ix.records[r.Origin]
	unchanged := map[unitKey]*segment.Segment{}
	if old != nil {
		for _, u := range old.Units {
			unchanged[u.Key] = u.segment
		}
	}
	root := &Root{
		Path: r.Origin.Path, Own: r.Origin.Own, Coordinates: r.Coordinates, Label: r.Coordinates,
		Notes: r.allFaults().notes(r.Origin.Path), form: r.Form, release: r.Origin.Release,
	}
	if root.Label == "" {
		root.Label = filepath.Base(root.Path)
	}
	classFiles := &classReader{root: Root{Path: root.Path, form: root.form, release: root.release}}
	for i := range r.Units {
		u := &r.Units[i]
		if u.segment = unchanged[u.Key]; u.segment == nil {
			u.segment = ix.openUnit(u.Key)
			ix.opened[weak.Make(u.segment)] = u.Key
		}
		u.segment.SetClassFiles(classFiles.read)
		if !u.Shadowed {
			root.Units = append(root.Units, u.segment)
		}
		addCounts(&root.Counts, u.Counts)
	}
	if old != nil && sameRoot(old.root, root) {
		root = old.root
	}
	r.root, ix.records[r.Origin] = root, r
}

func sameRoot(a, b *Root) bool {
	return a.form == b.form && a.Label == b.Label && a.Counts == b.Counts &&
		slices.Equal(a.Units, b.Units) && slices.Equal(a.Notes, b.Notes)
}

func (r *record) allFaults() (all faults) {
	all.merge(r.Faults)
	for _, u := range r.Units {
		all.merge(u.Faults)
	}
	return all
}

func addCounts(total *segment.Counts, c segment.Counts) {
	total.Classes += c.Classes
	total.Methods += c.Methods
	total.CallSites += c.CallSites
}
