package segment

import (
	"sync"
	"sync/atomic"
)

// A Cache bounds the memory of the parts that its segments have loaded, apart from
// their types and filters, which stay. It drops parts that have not been used
// lately, by the clock algorithm, so that a hit takes no lock.
type Cache struct {
	mu    sync.Mutex
	room  int64
	queue []cached
}

// A slot holds a loaded part. It does not point back to its segment, so the cache
// keeps no closed segment alive.
type slot struct {
	reader atomic.Pointer[partReader]
	recent atomic.Bool
}

type cached struct {
	slot *slot
	size int64
}

// minCached parts are kept whatever their size, or a reader that moves between a
// few huge parts would load one at every step.
const minCached = 4

// NewCache returns a cache of the given size.
func NewCache(bytes int64) *Cache { return &Cache{room: bytes} }

func (c *Cache) admit(s *slot, size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.room -= int64(size)
	for chances := len(c.queue); c.room < 0 && len(c.queue) >= minCached; chances-- {
		oldest := c.queue[0]
		c.queue = c.queue[1:]
		if chances > 0 && oldest.slot.recent.Swap(false) {
			c.queue = append(c.queue, oldest)
			continue
		}
		oldest.slot.reader.Store(nil)
		c.room += oldest.size
	}
	c.queue = append(c.queue, cached{s, int64(size)})
}
