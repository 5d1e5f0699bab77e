package index

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"weak"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/index/store"
	"jatlas/pkg/internal/java/archive"
	"jatlas/pkg/internal/project/checkout"
)

const (
	usageKey = keyPrefix + "ledger"
	// Garbage is looked for after writes of half the live bytes and this much.
	collectSlackBytes = 1 << 20
	// A record in use is rewritten now and then, so that an old one is unused.
	renewAfterDays  = 7
	forgetAfterDays = 30
)

// A diskUsage decides when to collect, across processes.
type diskUsage struct {
	Live    int64 // bytes of units at the last collection
	Written int64 // bytes since then

	Packed   bool `json:",omitempty"` // there are packs
	Unpacked int  // units built since that was decided

	saved int64 // Written, as it is in the store
}

// usage returns the diskUsage. The caller holds ix.mu.
func (ix *Index) usage() *diskUsage {
	if ix.diskUsage == nil {
		ix.diskUsage = readUsage(ix.store)
	}
	return ix.diskUsage
}

func readUsage(s *store.Store) *diskUsage {
	usage := new(diskUsage)
	if data, err := s.Get(usageKey); err == nil && json.Unmarshal(data, usage) == nil {
		usage.saved = usage.Written
	}
	return usage
}

// collectIfDue deletes what nothing refers to, if enough was written for that to
// be worth a look. The caller holds ix.building. A failure only puts the
// work off, so none is reported.
func (ix *Index) collectIfDue() {
	ix.mu.Lock()
	usage := ix.usage()
	var garbage []string
	changed := usage.Written != usage.saved
	if usage.Written > usage.Live/2+collectSlackBytes {
		garbage, usage.Live = ix.findGarbage()
		usage.Written = 0
	}
	if changed {
		data, _ := json.Marshal(usage) // plain fields cannot fail
		_ = ix.store.Put(usageKey, data)
		usage.saved = usage.Written
	}
	deleted := len(garbage) > 0 && ix.store.Delete(garbage...) == nil
	ix.mu.Unlock()
	if deleted {
		_ = ix.store.Flush()
	}
}

// findGarbage returns the keys of dead records, and of the units that neither a
// live record nor a snapshot refers to. The caller holds ix.mu.
func (ix *Index) findGarbage() (garbage []string, liveBytes int64) {
	keys, err := ix.store.Keys(keyPrefix)
	if err != nil {
		return nil, 0
	}
	live := map[string]bool{usageKey: true}
	mark := func(key string, r *record) bool {
		file, _ := archive.SplitPath(r.Origin.Path)
		if stamp := checkout.StampOf(file); ix.outdated(r) || today()-r.Day > forgetAfterDays || !stamp.Regular && !stamp.Folder {
			return false
		}
		live[key] = true
		for _, u := range r.Units {
			if !live[u.Key.summary()] {
				live[u.Key.summary()] = true
				liveBytes += u.Bytes
			}
		}
		return true
	}
	maps.DeleteFunc(ix.records, func(o origin, r *record) bool {
		return !mark(o.key(), r) && (r.Form != formMissing || today()-r.Day > forgetAfterDays)
	})
	for _, key := range keys {
		if strings.HasPrefix(key, recordPrefix) && !live[key] {
			if r := ix.readRecord(key); r != nil {
				mark(key, r)
			}
		}
	}
	maps.DeleteFunc(ix.opened, func(pointer weak.Pointer[segment.Segment], key unitKey) bool {
		if pointer.Value() == nil {
			return true
		}
		live[key.summary()] = true
		return false
	})
	// Keys are sorted, so a summary goes before its parts and never outlives them.
	return slices.DeleteFunc(keys, func(key string) bool {
		return live[key] || ix.usage().Packed && strings.HasPrefix(key, packPrefix) ||
			strings.HasPrefix(key, unitPrefix) && live[key[:strings.LastIndexByte(key, '/')]]
	}), liveBytes
}

// Repair checks every unit that was loaded, and forgets those that are damaged,
// so that the next Load or JDK builds them again. Call it when a segment reports
// an error. It reports whether it found damage; another caller may have been first.
func (ix *Index) Repair(ctx context.Context) (found bool, err error) {
	if err := ix.building.lock(ctx); err != nil {
		return false, err
	}
	defer ix.building.unlock()
	ix.mu.Lock()
	defer ix.mu.Unlock()
	found = ix.forgetDamagedJDKs()
	var damagedKeys []string
	for o, r := range ix.records {
		sound := slices.DeleteFunc(slices.Clone(r.Units), func(u unit) bool {
			if ix.intact(u) {
				return false
			}
			damagedKeys = append(damagedKeys, u.Key.summary(), o.key())
			return true
		})
		if len(sound) < len(r.Units) {
			rest := *r
			rest.Units, rest.Stamp, rest.Generation, rest.damaged = sound, 0, "", true
			ix.records[o] = &rest
		}
	}
	return found || len(damagedKeys) > 0, ix.store.Delete(damagedKeys...)
}

func (ix *Index) intact(u unit) bool {
	for p := range segment.Part(segment.NumParts) {
		if _, err := ix.store.Get(u.Key.part(p)); err != nil {
			return false
		}
	}
	return u.segment.Err() == nil
}
