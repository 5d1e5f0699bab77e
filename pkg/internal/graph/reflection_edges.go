package graph

import (
	"maps"
	"slices"

	"jatlas/pkg/internal/index/segment"
)

// This file turns what reflection finds into a site's edges. Many sites ask for the same,
// and a walk to callers reads each once for every node that it may reach. So the finding
// is done once, and knows nothing of the site.

// findings are the methods that some reflection leads to, in the order of their edges.
type findings struct {
	targets  []Node
	kinds    []Kind       // nil if all are Possible
	declared map[int]Node // by position, where it is not the target
	order    keyOrder     // of targets
	bundles  map[int]*fan // by their first position
	made     []int32      // the positions of the synthetic methods
	possible bool         // some possible call was met, listed or not
	unlisted bool         // one that runs code is not listed
}

func (f *findings) add(to, declared Node, kind Kind) {
	at := len(f.targets)
	if kind != Possible && f.kinds == nil {
		f.kinds = slices.Repeat([]Kind{Possible}, at)
		f.kinds = append(f.kinds, kind)
	} else if f.kinds != nil {
		f.kinds = append(f.kinds, kind)
	}
	if declared != to {
		if f.declared == nil {
			f.declared = map[int]Node{}
		}
		f.declared[at] = declared
	}
	if to.Method.Generated() {
		f.made = append(f.made, int32(at))
	}
	f.targets = append(f.targets, to)
}

func (f *findings) kind(at int) Kind {
	if f.kinds == nil {
		return Possible
	}
	return f.kinds[at]
}

func (f *findings) has(n Node) bool { return f.order.has(f.targets, n) }

// A lookup is what the sites that ask for the same things lead to.
type lookup struct {
	known   *findings // on the classes that are known
	guesses *guessing // or nil
}

type lookupKey struct {
	asked  string
	home   *Classpath
	origin Origin
	vague  bool // such calls are edges too
}

type siteLookupKey struct {
	siteKey
	vague bool
}

func (w *Walker) lookupAt(at siteIn) *lookup {
	vague, holder := w.givesPossible(true), at.holder.Type
	return remember(w.siteLookups, siteLookupKey{at.key(), vague}, func() *lookup {
		all := w.requestAt(at)
		return remember(w.lookups, lookupKey{all.spelled, holder.Home(), holder.Origin(), vague}, func() *lookup {
			f := w.newFinder(holder)
			for _, asked := range all.asked {
				f.call(asked).findKnown()
			}
			var guessed []reflection
			for _, asked := range all.asked {
				if rest, ok := f.call(asked).findPossible(); ok {
					guessed = append(guessed, rest)
				}
			}
			found := &lookup{known: f.findings}
			if len(guessed) > 0 && !w.reflectors().indexing {
				found.guesses = remember(w.guessings, lookupKey{asked: spell(guessed), home: holder.Home()}, func() *guessing {
					return &guessing{holder: holder, asked: guessed}
				})
			}
			return found
		})
	})
}

// reflect adds the edges of a reflective site: first those that are known, then the
// possible ones. They start where the member is looked up, since the lookup's result may
// be stored and invoked anywhere.
func (x *expansion) reflect(at siteIn, line int) {
	w := x.walker
	found := w.lookupAt(at)
	w.Gaps.Possible = w.Gaps.Possible || found.known.possible
	if x.only != nil {
		x.reflectOnly(found.known, nil, line)
		if found.guesses != nil {
			x.reflectOnly(found.guesses.towards(w, newSought(x.to)), found.known, line)
		}
		return
	}
	x.noteUnlisted(found, line)
	for i := range found.known.targets {
		x.reflected(found.known, i, nil, line)
	}
	if found.guesses != nil {
		x.reflectGuessed(found.guesses.everything(w), found.known, line)
	}
}

func (x *expansion) noteUnlisted(found *lookup, line int) {
	if _, noted := x.walker.Gaps.Reflection[x.from]; found.known.unlisted && !noted {
		x.walker.Gaps.Reflection[x.from] = line
	}
}

// reflected adds the edge of one finding, unless the earlier ones have it.
func (x *expansion) reflected(f *findings, at int, earlier *findings, line int) {
	to, kind := f.targets[at], f.kind(at)
	switch {
	case earlier != nil && earlier.has(to):
	case to.Method.isInitializer() && slices.Contains(x.walker.initializers(x.from.Method.Type), to.Method):
	case kind == Init:
		x.initializer(to.Method, cause{line: line})
	case kind != Possible || !x.implied.has(to.Method):
		declared, differs := f.declared[at]
		if !differs {
			declared = to
		}
		x.add(to, declared, cause{line, kind})
	}
}

// reflectOnly adds the edges to the one node that is wanted.
func (x *expansion) reflectOnly(f, earlier *findings, line int) {
	positions := slices.AppendSeq(make([]int, 0, 8), f.order.positions(f.targets, x.to))
	for _, at := range f.made {
		if x.only.sought.has(f.targets[at].Method) { // No other leads to the node.
			positions = append(positions, int(at))
		}
	}
	slices.Sort(positions)
	for _, at := range positions {
		x.reflected(f, at, earlier, line)
	}
}

// guessesPerBundle is how many guessed targets share a bundle. A site that differs from
// the others in one target has single edges for that one's bundle only.
const guessesPerBundle = 256

func (x *expansion) reflectGuessed(f, earlier *findings, line int) {
	single := map[int]bool{}
	differs := func(n Node) {
		for at := range f.order.positions(f.targets, n) {
			single[at/guessesPerBundle] = true
		}
	}
	for _, n := range earlier.targets {
		differs(n)
	}
	for _, m := range slices.Concat(x.walker.initializers(x.from.Method.Type), x.implied.list) {
		differs(m.Node())
	}
	for _, at := range f.made {
		single[int(at)/guessesPerBundle] = true
	}
	for first := 0; first < len(f.targets); first += guessesPerBundle {
		end := min(first+guessesPerBundle, len(f.targets))
		if x.bundled && !single[first/guessesPerBundle] {
			x.edges = append(x.edges, Edge{From: x.from, Kind: Possible, Line: line, fan: f.bundle(first, end)})
			continue
		}
		for at := first; at < end; at++ {
			x.reflected(f, at, earlier, line)
		}
	}
}

func (f *findings) bundle(first, end int) *fan {
	if f.bundles == nil {
		f.bundles = map[int]*fan{}
	}
	return remember(f.bundles, first, func() *fan {
		bundle := &fan{nodes: f.targets[first:end:end], declared: map[Node]Node{}}
		for at := first; at < end; at++ {
			if declared, differs := f.declared[at]; differs {
				bundle.declared[f.targets[at]] = declared
			}
		}
		return bundle
	})
}

// Reflective returns the project's methods that use reflection on names that
// could not be followed. They may be synthetic.
func (s *Snapshot) Reflective() (methods []Method) {
	w := s.Walker(Options{})
	for at := range sitesAiming("", s.bearing(segment.TagOpenReflection, "")) {
		x := expansion{walker: w, from: at.holder.Node()}
		x.reflect(at, 0)
	}
	for _, n := range slices.SortedFunc(maps.Keys(w.Gaps.Reflection), Node.Compare) {
		methods = append(methods, n.Method)
	}
	return methods
}
