package query

import (
	"cmp"
	"fmt"
	"strings"
)

// Path asks how calls lead from one symbol to another.
type Path struct {
	From string `json:"from"`
	To   string `json:"to"`
	Walk
}

func (Path) name() string       { return "path" }
func (Path) blank() *PathAnswer { return new(PathAnswer) }

func (q Path) validate() error {
	return cmp.Or(
		notBlank("start of the path", q.From, "OrderController#create"),
		notBlank("end of the path", q.To, "OrderRepository#save"),
		q.Walk.validate(),
	)
}

// PathAnswer lists chains of calls, shortest first.
type PathAnswer struct {
	Paths [][]Call `json:"paths"`
	Reach
	Outcome
}

func (a *PathAnswer) lists() []list { return []list{rowsOf(&a.Paths)} }

// Text implements [Answer].
func (a *PathAnswer) Text() string {
	if len(a.Paths) == 0 {
		return a.nothing("No path found")
	}
	entries := entryMarks(a.EntryPoints)
	var b strings.Builder
	for i, path := range a.Paths {
		if i > 0 {
			b.WriteByte('\n')
		}
		entry := ""
		if len(path) > 0 {
			entry = entries[path[0].Caller]
		}
		writeRow(&b, 0, fmt.Sprintf("Path %d (%s):", a.Offset+i+1, counted(len(path), "call")), bracketed(entry))
		writeChain(&b, 1, path)
	}
	return b.String()
}
