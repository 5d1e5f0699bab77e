package graph

import "jatlas/pkg/internal/index/segment"

// A sparse is a table by number, of which a question fills some stretches. Neighbours in a
// program are neighbours here, so it is far kinder to the processor's cache than a map. The
// zero sparse is empty.
type sparse[V any] struct{ pages []*sparsePage[V] }

const sparsePageSize = 32

type sparsePage[V any] struct {
	known  uint32 // a bit for each value that remember has set
	values [sparsePageSize]V
}

func (s *sparse[V]) page(number uint32) *sparsePage[V] {
	i := int(number / sparsePageSize)
	if i >= len(s.pages) {
		s.pages = append(s.pages, make([]*sparsePage[V], i+1-len(s.pages))...)
	}
	if s.pages[i] == nil {
		s.pages[i] = new(sparsePage[V])
	}
	return s.pages[i]
}

// at returns where a number's value is, and stays.
func (s *sparse[V]) at(number uint32) *V { return &s.page(number).values[number%sparsePageSize] }

// remember is the function of that name for the types of one snapshot.
func (s *sparse[V]) remember(t Type, compute func() V) V {
	page, i := s.page(t.number), t.number%sparsePageSize
	if page.known>>i&1 == 0 {
		page.values[i] = compute()
		page.known |= 1 << i
	}
	return page.values[i]
}

// A byRef is a sparse for the refs of a snapshot. Those that a question meets are far apart, so it keeps
// only a number for each.
type byRef[V any] struct {
	units  sparse[[]uint32] // by ref, one more than a place in values
	values sparse[V]
	count  uint32
}

// at returns where a ref's value is, and stays.
func (t *byRef[V]) at(u *unit, ref segment.Ref) *V {
	places := t.units.at(u.place)
	if ref.Index() >= len(*places) {
		*places = append(*places, make([]uint32, max(ref.Index()+1, u.NumRefs())-len(*places))...)
	}
	place := &(*places)[ref.Index()]
	if *place == 0 {
		t.count++
		*place = t.count
	}
	return t.values.at(*place - 1)
}

// A byMethod is a sparse for the methods of a snapshot.
type byMethod[V any] struct{ classes sparse[[]V] }

// at returns where a method's value is, until the next call.
func (t *byMethod[V]) at(m Method) *V {
	class := t.classes.at(m.Type.number)
	if m.index >= len(*class) {
		*class = append(*class, make([]V, max(m.index+1, len(m.Type.methodTable().rows))-len(*class))...)
	}
	return &(*class)[m.index]
}
