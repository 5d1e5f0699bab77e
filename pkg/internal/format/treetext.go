package format

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/java/symbol"
)

const (
	// foldFrom is how many calls of one sort under one method become a count.
	foldFrom = 3
	// maxQuoted is the most calls of a tree whose deeper lines are still quoted.
	maxQuoted = 80
	// maxFoldedTypes bounds the types that a count of accessors names.
	maxFoldedTypes = 6
)

// Write writes the tree indented, with the targets at the margin and each
// call's site beside it. It leaves out the targets that have no calls, and
// returns their names.
func (t Tree) Write(b *strings.Builder) (idle []string) {
	tree := newCallTree(t)
	w := treeWriter{out: b, tree: tree, spell: abbreviatorOf(t.Calls, t.Targets...), entries: EntryMarks(t.EntryPoints)}
	w.quotesAll = len(t.Calls) <= maxQuoted
	for _, root := range tree.roots {
		if len(root.children) > 0 {
			w.write(root, 0)
		} else {
			idle = append(idle, strings.TrimSpace(w.spell.names[root.end.id]+" "+Bracketed(w.entries[root.end.id])))
		}
	}
	return idle
}

type treeWriter struct {
	out     *strings.Builder
	tree    *callTree
	spell   *Abbreviator
	entries map[string]string
	// quotesAll is false if only the direct calls have their source lines.
	quotesAll bool
}

func (w *treeWriter) arrow() string {
	if w.tree.toCallers {
		return "← "
	}
	return "→ "
}

func (w *treeWriter) write(b *branch, indent int) {
	name, kind := w.spell.Name(b.end.id, b.call.File), kindMark(b.call.Kind)
	if b.parent != nil {
		name = w.arrow() + name
	}
	if via := b.call.Declared; kind == "dispatch" && via != "" && via != b.end.id && via != b.parent.end.id {
		kind = "via " + w.spell.withoutPackage(via)
		if _, member, _ := symbol.Split(via); strings.Contains(b.call.Callee, "#"+member+"(") {
			kind, _, _ = strings.Cut(kind, "#") // the callee's line names the method
		}
	}
	repetition := w.tree.repetition(b)
	if b.continued {
		repetition = fmt.Sprintf("continued, at depth %d", b.depth)
	}
	listed, folds := w.fold(b)
	marks := []string{lambdaMark(b.end.lambda), kind, w.entries[b.end.id], repetition}
	for _, f := range folds {
		if b.parent != nil {
			marks = append(marks, "+"+f.count())
		}
	}
	for i, site := range w.quotedSites(b) {
		if place := w.spell.Place(b.call.File, site.lines...); i == 0 {
			WriteRow(w.out, indent, name, place, Bracketed(marks...), site.text)
		} else {
			WriteRow(w.out, indent+2, place, site.text)
		}
	}
	for _, child := range listed {
		w.write(child, indent+1)
	}
	for _, f := range folds {
		if b.parent == nil {
			WriteRow(w.out, indent+1, w.arrow()+f.count()+" of "+ownersOf(f.branches))
		}
	}
}

// A quotedSite is a text with the lines that have it.
type quotedSite struct {
	lines []int
	text  string
}

// quotedSites returns at least one. Lines with the same text, or with none, share a site.
func (w *treeWriter) quotedSites(b *branch) (sites []quotedSite) {
	for _, line := range slices.Sorted(maps.Keys(b.sites)) {
		text := ""
		if w.quotesAll || b.depth == 1 {
			text = w.spell.Quote(b.call.File, line, b.sites[line])
		}
		if i := slices.IndexFunc(sites, func(s quotedSite) bool { return s.text == text }); i >= 0 {
			sites[i].lines = append(sites[i].lines, line)
		} else {
			sites = append(sites, quotedSite{[]int{line}, text})
		}
	}
	if sites == nil {
		return []quotedSite{{}}
	}
	return sites
}

// A fold is the calls of one sort under one method, which the text only counts.
type fold struct {
	noun     string
	branches []*branch
}

func (f fold) count() string { return Counted(len(f.branches), f.noun) }

// foldedAs returns the noun under which a branch may be counted, or "".
func (w *treeWriter) foldedAs(b *branch) string {
	deep, callee := b.depth > 1, !w.tree.toCallers
	switch {
	case len(b.children) > 0:
		return ""
	case callee && b.call.Accessor:
		return "accessor"
	case callee && deep && strings.HasPrefix(b.end.id, framework.ColumnPrefix):
		return "column"
	case callee && deep && b.call.Kind == string(framework.Binds):
		return "bound member"
	case deep && w.tree.first[b.end] != b && !strings.HasPrefix(b.end.id, framework.TablePrefix):
		return "repeat"
	}
	return ""
}

// fold parts a branch's children into those that get a line and those that are counted.
// In a short tree, and next to a target, a few of a sort are not worth a count.
func (w *treeWriter) fold(parent *branch) (listed []*branch, folds []fold) {
	byNoun := map[string][]*branch{}
	for _, child := range parent.children {
		noun := w.foldedAs(child)
		byNoun[noun] = append(byNoun[noun], child)
	}
	maps.DeleteFunc(byNoun, func(noun string, branches []*branch) bool {
		return noun == "" || len(branches) < foldFrom && (w.quotesAll || parent.depth == 0)
	})
	for _, noun := range slices.Sorted(maps.Keys(byNoun)) {
		folds = append(folds, fold{noun, byNoun[noun]})
	}
	return slices.DeleteFunc(slices.Clone(parent.children), func(child *branch) bool { return byNoun[w.foldedAs(child)] != nil }), folds
}

// ownersOf names the types of the branches' methods, the commonest first.
func ownersOf(branches []*branch) string {
	counts := map[string]int{}
	for _, b := range branches {
		owner, _, _ := symbol.Split(b.end.id)
		counts[symbol.ClassPart(owner)]++
	}
	owners := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	if extra := len(owners) - maxFoldedTypes; extra > 0 {
		owners = append(owners[:maxFoldedTypes], fmt.Sprintf("and %d more", extra))
	}
	return strings.Join(owners, ", ")
}
