package format

import "slices"

// A Tree is one page of the rows of a walk along calls, nearest first.
type Tree struct {
	// ToCallers says that the walk went from each method to those that call it.
	ToCallers   bool
	Targets     []string
	Calls       []Call
	EntryPoints []EntryPoint
	// LaterPage says that rows came before these.
	LaterPage bool
}

// A callEnd is a method, or a lambda written in it.
type callEnd struct{ id, lambda string }

// A branch is one line of a call tree: the sites of one kind that join its end
// to its parent's.
type branch struct {
	end      callEnd
	call     Call           // the first site; zero for a root
	sites    map[int]string // the text of each line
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
	toCallers bool
	roots     []*branch
	first     map[callEnd]*branch
	byMethod  map[string][]*branch
	branches  map[branchKey]*branch
}

func newCallTree(rows Tree) *callTree {
	t := &callTree{
		toCallers: rows.ToCallers,
		first:     map[callEnd]*branch{},
		byMethod:  map[string][]*branch{},
		branches:  map[branchKey]*branch{},
	}
	for _, id := range rows.Targets {
		t.addRoot(&branch{end: callEnd{id: id}})
	}
	for _, call := range rows.Calls {
		t.add(call, rows.LaterPage)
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
	if t.toCallers {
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
			b = &branch{end: far, call: call, sites: map[int]string{}, depth: call.Depth, parent: parent}
			t.branches[key] = b
			parent.children = append(parent.children, b)
			t.place(far, b)
		}
		if call.Line != 0 {
			b.sites[call.Line] = call.Text
		}
	}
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
	if named := t.first[callEnd{id: call.Declared}]; t.toCallers && above(named) && !slices.Contains(found, named) {
		found = append(found, named)
	}
	if found == nil && exact != nil {
		found = append(found, exact)
	}
	return found
}

// repetition says why a branch is not continued, if its end has calls elsewhere.
func (t *callTree) repetition(b *branch) string {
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
