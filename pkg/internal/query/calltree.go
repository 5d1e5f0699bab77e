package query

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxIdleTargets bounds how many targets without calls the text names.
const maxIdleTargets = 10

// A callEnd is a method, or a lambda written in it.
type callEnd struct{ id, lambda string }

// A branch is one line of a call tree: the sites of one kind that join its end
// to its parent's.
type branch struct {
	end      callEnd
	call     Call // the first site; zero for a root
	lines    []int
	depth    int
	parent   *branch
	children []*branch
	// continued marks a root whose own line was on an earlier page.
	continued bool
}

type branchKey struct {
	parent     *branch
	end        callEnd
	kind, file string
}

// A callTree rebuilds a walk from its rows. An end's calls hang under its
// first, and so nearest, branch.
type callTree struct {
	direction Direction
	roots     []*branch
	first     map[callEnd]*branch
	byMethod  map[string][]*branch
	branches  map[branchKey]*branch
}

func newCallTree(a *CallsAnswer) *callTree {
	t := &callTree{
		direction: a.Direction,
		first:     map[callEnd]*branch{},
		byMethod:  map[string][]*branch{},
		branches:  map[branchKey]*branch{},
	}
	for _, id := range a.Targets {
		t.addRoot(&branch{end: callEnd{id: id}})
	}
	for _, call := range a.Calls {
		t.add(call, a.Offset > 0)
	}
	return t
}

func (t *callTree) addRoot(root *branch) {
	t.roots = append(t.roots, root)
	t.place(root.end, root)
}

func (t *callTree) place(end callEnd, b *branch) {
	if t.first[end] == nil {
		t.first[end] = b
		t.byMethod[end.id] = append(t.byMethod[end.id], b)
	}
}

func (t *callTree) add(call Call, laterPage bool) {
	near, far := callEnd{call.Caller, call.CallerLambda}, callEnd{call.Callee, call.CalleeLambda}
	if t.direction == Callers {
		near, far = far, near
	}
	parents := t.parents(near, call)
	if parents == nil {
		root := &branch{end: near, depth: call.Depth - 1, continued: laterPage && call.Depth > 1}
		t.addRoot(root)
		parents = []*branch{root}
	}
	if call.MakesOwnLambda() {
		t.place(far, parents[0])
		return
	}
	for _, parent := range parents {
		key := branchKey{parent, far, call.Kind, call.File}
		b := t.branches[key]
		if b == nil {
			b = &branch{end: far, call: call, depth: call.Depth, parent: parent}
			t.branches[key] = b
			parent.children = append(parent.children, b)
			t.place(far, b)
		}
		if call.Line != 0 && !slices.Contains(b.lines, call.Line) {
			b.lines = append(b.lines, call.Line)
		}
	}
}

// MakesOwnLambda reports whether the row only joins a method to a lambda that
// is written in it.
func (c Call) MakesOwnLambda() bool {
	return c.Caller == c.Callee && c.CalleeLambda != "" && c.CallerLambda != c.CalleeLambda && c.Kind != "dispatch"
}

// parents returns the branches that a row continues: that of its near end, or
// of the method or lambda that shares the near end's depth, and in a caller
// tree that of the method which the site names.
func (t *callTree) parents(near callEnd, call Call) []*branch {
	above := func(b *branch) bool { return b != nil && b.depth == call.Depth-1 }
	var found []*branch
	exact := t.first[near]
	if above(exact) {
		found = append(found, exact)
	} else if i := slices.IndexFunc(t.byMethod[near.id], above); i >= 0 {
		found = append(found, t.byMethod[near.id][i])
	}
	if named := t.first[callEnd{id: call.Declared}]; t.direction == Callers && above(named) && !slices.Contains(found, named) {
		found = append(found, named)
	}
	if found == nil && exact != nil {
		found = append(found, exact)
	}
	return found
}

// echo says why a branch is not continued, if its end has calls elsewhere.
func (t *callTree) echo(b *branch) string {
	first := t.first[b.end]
	if first == b || len(first.children) == 0 {
		return ""
	}
	for up := b.parent; up != nil; up = up.parent {
		if up == first || up.end == b.end {
			return "cycle"
		}
	}
	return "repeat"
}

// Text implements [Answer]. It is an indented tree with the targets at the
// margin and each call's site beside it.
func (a *CallsAnswer) Text() string {
	tree := newCallTree(a)
	ids := append(callEnds(a.Calls), a.Targets...)
	for _, call := range a.Calls {
		ids = append(ids, call.Declared)
	}
	w := treeWriter{tree: tree, names: shortNames(ids), entries: entryMarks(a.EntryPoints)}
	var idle []string
	for _, root := range tree.roots {
		if len(root.children) > 0 {
			w.write(root, 0)
		} else {
			idle = append(idle, strings.TrimSpace(w.names[root.end.id]+" "+bracketed(w.entries[root.end.id])))
		}
	}
	switch {
	case len(a.Calls) == 0 && a.Total > 0:
		w.WriteString(a.nothing(""))
	case len(idle) > 0 && a.Offset == 0 && a.Omitted == 0:
		// Only a page with every row shows that a target has no calls.
		if extra := len(idle) - maxIdleTargets; extra > 0 {
			idle = append(idle[:maxIdleTargets], fmt.Sprintf("and %d more", extra))
		}
		whole := Outcome{Complete: a.Complete}
		w.WriteString(whole.nothing("No " + string(a.Direction) + " of " + strings.Join(idle, ", ")))
	case len(a.Calls) == 0:
		w.WriteString(a.nothing("No " + string(a.Direction)))
	}
	if a.JDKCalls > 0 {
		fmt.Fprintf(&w, "Not listed: %s into the JDK (scope \"all\" lists them).\n", counted(a.JDKCalls, "call"))
	}
	return w.String()
}

type treeWriter struct {
	strings.Builder
	tree    *callTree
	names   map[string]string
	entries map[string]string
}

func (w *treeWriter) write(b *branch, indent int) {
	name, site, kind := w.names[b.end.id], b.call.File, kindMark(b.call.Kind)
	if b.parent != nil {
		arrow := "→ "
		if w.tree.direction == Callers {
			arrow = "← "
		}
		name = arrow + name
	}
	if site != "" {
		separator := ":"
		for _, line := range slices.Sorted(slices.Values(b.lines)) {
			site += separator + strconv.Itoa(line)
			separator = ","
		}
	}
	if via := b.call.Declared; kind == "dispatch" && via != "" && via != b.end.id && via != b.parent.end.id {
		kind = "via " + w.names[via]
	}
	echo := w.tree.echo(b)
	if b.continued {
		echo = fmt.Sprintf("continued, at depth %d", b.depth)
	}
	writeRow(&w.Builder, indent, name, site, bracketed(lambdaMark(b.end.lambda), kind, w.entries[b.end.id], echo))
	for _, child := range b.children {
		w.write(child, indent+1)
	}
}

// entryMarks returns, by method, the words that mark it as an entry point.
func entryMarks(entries []EntryPoint) map[string]string {
	marks := map[string]string{}
	for _, e := range entries {
		mark := e.Kind
		if !strings.Contains(e.Method, e.Label) {
			mark += " " + e.Label
		}
		if earlier := marks[e.Method]; earlier != "" {
			mark = strings.TrimPrefix(earlier, "entry: ") + "; " + mark
		}
		marks[e.Method] = "entry: " + mark
	}
	return marks
}
