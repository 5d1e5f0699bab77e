package index

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/zeebo/xxh3"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/index/store"
	"jatlas/pkg/internal/java/archive"
)

const unitPrefix = keyPrefix + "unit/"

// A unitKey is the hash of a unit's content, the extractor's version and the watch.
type unitKey string

func (k unitKey) part(p segment.Part) string { return k.summary() + "/" + strconv.Itoa(int(p)) }

// summary is the key of the value that is written with all the parts, and so says
// that the unit is whole.
func (k unitKey) summary() string { return unitPrefix + string(k) }

type summary struct {
	segment.Counts
	Bytes int64
}

// A unit is a record's line for one segment.
type unit struct {
	Key unitKey
	summary
	// Stamp vouches for the files of a folder's unit, unless it is 0.
	Stamp uint64 `json:",omitempty"`
	// Shadowed marks the classes that the release does not load.
	Shadowed bool   `json:",omitempty"`
	Faults   faults `json:",omitzero"`

	segment *segment.Segment
}

func (ix *Index) openUnit(key unitKey) *segment.Segment {
	return segment.Open(func(p segment.Part) ([]byte, error) { return ix.readPart(key, p) }, ix.cache)
}

// A contentHash makes a unitKey from names and numbers.
type contentHash []byte

func (h *contentHash) add(name string, numbers ...uint64) {
	*h = append(binary.AppendUvarint(*h, uint64(len(name))), name...)
	for _, n := range numbers {
		*h = binary.LittleEndian.AppendUint64(*h, n)
	}
}

func (h contentHash) key() unitKey {
	return unitKey(fmt.Sprintf("%x", xxh3.Hash128Seed(h, segment.Version).Bytes()))
}

// A worker holds the buffers that one unit after another is built with.
type worker struct {
	builder *segment.Builder
	reader  archive.Reader
	parts   [segment.NumParts][]byte
}

// unitFiles are the files of one unit.
type unitFiles struct {
	count int
	name  func(i int) string // as a class loader would ask for it
	path  func(i int) string // for messages
	read  func(i int) ([]byte, error)
}

// extract makes a segment of all of the files that can be read. Its parts last until the worker's next.
func (w *worker) extract(ctx context.Context, files unitFiles, problems *faults) ([segment.NumParts][]byte, segment.Counts, error) {
	classes := 0
	for i := 0; i < files.count && ctx.Err() == nil; i++ {
		data, err := files.read(i)
		switch name := files.name(i); {
		case err != nil:
			problems.add("unreadable-file", err)
		case !archive.IsClass(name):
			w.builder.AddResource(name, data)
		default:
			if err := w.builder.AddClass(data); err != nil {
				problems.add("unreadable-class", fmt.Errorf("%s: %w", files.path(i), err))
			} else {
				classes++
			}
		}
	}
	counts := w.builder.FinishInto(&w.parts)
	counts.Classes = classes
	return w.parts, counts, ctx.Err()
}

// fill completes u from the store, or else by building and storing its segment.
// It reports whether it had to build.
func (ix *Index) fill(ctx context.Context, w *worker, u *unit, content contentHash, files unitFiles) (built bool, err error) {
	content.add("", ix.watchHash)
	key := content.key()
	u.Key = key
	if data, err := ix.store.Get(key.summary()); err == nil && json.Unmarshal(data, &u.summary) == nil {
		return false, nil
	}
	parts, counts, err := w.extract(ctx, files, &u.Faults)
	if err != nil {
		return false, err
	}
	if len(u.Faults.Notes) > 0 {
		// A sound copy of the same jar must not find this segment.
		var actual contentHash
		actual.add(string(key))
		for _, part := range parts {
			actual.add("", xxh3.Hash(part))
		}
		u.Key = actual.key()
	}
	u.summary = summary{Counts: counts}
	var entries []store.Entry
	for p, part := range parts {
		entries = append(entries, store.Entry{Key: u.Key.part(segment.Part(p)), Value: part})
		u.Bytes += int64(len(part))
	}
	data, _ := json.Marshal(u.summary) // plain fields cannot fail
	if err := ix.store.PutAll(append(entries, store.Entry{Key: u.Key.summary(), Value: data})...); err != nil {
		return false, err
	}
	ix.mu.Lock()
	defer ix.mu.Unlock()
	ix.usage().Written += u.Bytes
	ix.usage().Unpacked++
	return true, nil
}
