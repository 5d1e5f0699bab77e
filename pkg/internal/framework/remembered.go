package framework

import (
	"sync"

	"github.com/zeebo/xxh3"
)

// rememberedBytes is how much input a generation of a memory stands for.
const rememberedBytes = 16 << 20

// A memory keeps what was parsed by its content, so that an edit costs only the
// file that changed. It forgets what two generations have not asked for. Its values
// are shared, and must not be changed.
type memory[V any] struct {
	mutex      sync.Mutex
	young, old map[xxh3.Uint128]V
	bytes      int
}

func (m *memory[V]) recall(content []byte, parse func() V) V {
	key := xxh3.Hash128(content)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	value, ok := m.young[key]
	if ok {
		return value
	}
	if value, ok = m.old[key]; !ok {
		value = parse()
	}
	if m.bytes += len(content); m.young == nil || m.bytes > rememberedBytes {
		m.young, m.old, m.bytes = map[xxh3.Uint128]V{}, m.young, len(content)
	}
	m.young[key] = value
	return value
}
