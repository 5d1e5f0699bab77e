package panel

import "fmt"

// rowsPerList is how many rows of a long list a page holds, unless its view says otherwise.
const rowsPerList = 200

// A pager leads through a list that is longer than a page.
type pager struct {
	Text           string
	Previous, Next string
}

// pager returns nil for a list that fits one page.
func (v *visit) pager(parameter string, size, total int) *pager {
	offset := v.Here.number(parameter, 0)
	if offset == 0 && total <= size {
		return nil
	}
	p := &pager{Text: fmt.Sprintf("%s–%s of %s", grouped(min(offset+1, total)), grouped(min(offset+size, total)), grouped(total))}
	if offset > 0 {
		p.Previous = v.Here.With(parameter, max(min(offset, total)-size, 0)).String()
	}
	if offset+size < total {
		p.Next = v.Here.With(parameter, offset+size).String()
	}
	return p
}

// pageAround returns the page of rows that the parameter asks for, or else the
// one that holds the row at the given index.
func pageAround[T any](v *visit, parameter string, size int, rows []T, index int) ([]T, *pager) {
	from := min(v.Here.number(parameter, max(index, 0)/size*size), len(rows))
	paged := *v
	paged.Here = v.Here.With(parameter, from)
	return rows[from:min(from+size, len(rows))], paged.pager(parameter, size, len(rows))
}

// A pageOf is the part of a list that is shown.
type pageOf[T any] struct {
	Rows  []T
	Total int
	Pager *pager
}

func newPageOf[T any](v *visit, parameter string, rows []T) pageOf[T] {
	page := pageOf[T]{Total: len(rows)}
	page.Rows, page.Pager = pageAround(v, parameter, rowsPerList, rows, 0)
	return page
}
