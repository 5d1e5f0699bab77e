package index

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/index/segment"
)

// A new process reads the parts that stay in memory, of every unit. They are small and lie far
// apart, so with thousands of units that is most of a small question. A large index therefore
// keeps copies of them together, in packs. A unit's key says which pack, and is its name there,
// so a pack that is old or gone only costs time.

const (
	packPrefix = keyPrefix + "pack/"
	numPacks   = 64 // for each part

	// minPackedUnits is the fewest that are packed. They are packed anew once one in repackShare is new.
	minPackedUnits = 2048
	repackShare    = 8
)

func (k unitKey) pack() int { return int(segment.Hash(string(k)) % numPacks) }

func packKey(p segment.Part, pack int) string { return fmt.Sprintf("%s%d/%d", packPrefix, p, pack) }

// packs reads each pack when it is first needed.
type packs struct {
	exist func() bool
	parts [segment.NumResidentParts][numPacks]struct {
		once   sync.Once
		byUnit map[unitKey][]byte
	}
}

// readPart returns a part of a unit, from its pack if that has it.
func (ix *Index) readPart(key unitKey, p segment.Part) ([]byte, error) {
	if p < segment.NumResidentParts && ix.packs.exist() {
		pack := &ix.packs.parts[p][key.pack()]
		pack.once.Do(func() {
			data, _ := ix.store.Get(packKey(p, key.pack()))
			pack.byUnit = unpack(data)
		})
		if data, ok := pack.byUnit[key]; ok {
			return data, nil
		}
	}
	return ix.store.Get(key.part(p))
}

// A pack is a unit's key and then its part, again and again, each after its length.
func appendPacked(pack, field []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(pack, uint32(len(field))), field...)
}

func unpack(data []byte) map[unitKey][]byte {
	const lengthBytes = 4
	next := func() (field []byte) {
		size := min(int(binary.LittleEndian.Uint32(data)), len(data)-lengthBytes)
		field, data = data[lengthBytes:][:size:size], data[lengthBytes+size:]
		return field
	}
	parts := map[unitKey][]byte{}
	for len(data) >= lengthBytes {
		if key := unitKey(next()); len(data) >= lengthBytes {
			parts[key] = next()
		}
	}
	return parts
}

// packIfDue writes the packs anew, or gives them up if the units have become few. The caller
// holds ix.building. A failure only costs time, so none is reported.
func (ix *Index) packIfDue() {
	ix.mu.Lock()
	usage, units := ix.usage(), 0
	for _, r := range ix.records {
		units += len(r.Units)
	}
	var records []*record
	if usage.Unpacked > max(units, minPackedUnits)/repackShare {
		if usage.Packed, usage.Unpacked = units >= minPackedUnits, 0; usage.Packed {
			records = slices.Collect(maps.Values(ix.records))
		}
	}
	ix.mu.Unlock()
	if records != nil {
		ix.writePacks(records)
	}
}

func (ix *Index) writePacks(records []*record) {
	// That is about the order in which they were stored. A kernel maps much more of the store
	// than is read, and reads that lie apart would each add that to our memory.
	slices.SortFunc(records, func(a, b *record) int { return strings.Compare(a.Origin.Path, b.Origin.Path) })
	var packs [numPacks][segment.NumResidentParts][]byte
	for _, r := range records {
		for _, u := range r.Units {
			for p := range segment.Part(segment.NumResidentParts) {
				if data, err := ix.store.Get(u.Key.part(p)); err == nil {
					pack := &packs[u.Key.pack()][p]
					*pack = appendPacked(appendPacked(*pack, []byte(u.Key)), data)
				}
			}
		}
	}
	for i := range packs {
		for p, pack := range packs[i] {
			if ix.store.Put(packKey(segment.Part(p), i), pack) != nil {
				return
			}
		}
	}
}
