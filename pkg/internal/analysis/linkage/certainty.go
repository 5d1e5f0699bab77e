package linkage

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// A certainty says how surely the module's code gets to a method or a use. That of
// a chain is that of its weakest call, and all of the project's code is taken to run.
type certainty uint8

const (
	unreached certainty = iota
	// handled is below a library's method that catches linkage errors.
	handled
	// possible is behind a condition in a library, or one of several targets of a call.
	possible
	// sure is what a library does whenever it is called and returns.
	sure
)

// onward returns the certainty of a site of n, if n itself were sure.
func (n *node) onward(guarded bool) certainty {
	switch {
	case n.method.Type.Origin() == graph.Project && (!n.catches || !n.method.Generated()):
		return sure // but not the table of a switch, which allows for missing constants
	case n.catches && guarded:
		return handled
	case guarded:
		return possible
	}
	return sure
}

func (e edge) targets() []*node {
	if e.call != nil {
		return e.call.targets
	}
	return []*node{e.to}
}

// rank gives each node the greatest certainty that it has, and a short chain with it.
func (w *walk) rank() {
	ranked := slices.Clone(w.order[:w.own])
	for _, n := range ranked {
		n.certainty = sure
	}
	for level := sure; level > unreached; level-- {
		followed := map[*virtualCall]bool{}
		for i := 0; i < len(ranked); i++ {
			from := ranked[i]
			for _, e := range from.edges {
				if from.onward(e.guarded) < level || level == sure && len(e.targets()) > 1 || followed[e.call] {
					continue
				}
				if e.call != nil {
					followed[e.call] = true
				}
				for _, to := range e.targets() {
					if to.certainty == unreached {
						to.certainty, to.parent, to.via = level, from, e
						ranked = append(ranked, to)
					}
				}
			}
		}
	}
	w.order = ranked
}

// findings returns every fault that the walk met.
func (w *walk) findings() []Finding {
	w.rank()
	findings := w.declared
	reported := map[*virtualCall]certainty{}
	for _, n := range w.order {
		for _, f := range n.faults {
			source, line := n.inSource(f.line)
			finding := w.finding(f.fault, source.method.ID(), source.method.Type, line, min(n.certainty, n.onward(f.guarded)))
			findings = append(findings, finding.at(source, line, nil))
		}
		for _, e := range n.edges {
			level := min(n.certainty, n.onward(e.guarded))
			if e.call == nil || len(e.call.faults) == 0 || reported[e.call] >= level {
				continue
			}
			reported[e.call] = level
			source, line := n.inSource(e.line)
			for _, f := range e.call.faults {
				if f.receiver.Home() != w.Classpath || f.receiver.Origin() != graph.Project { // else its declaration has it
					finding := w.finding(f.fault, f.receiver.Name(), f.receiver, 0, level)
					findings = append(findings, finding.at(source, line, &e.call.resolved))
				}
			}
		}
	}
	return findings
}

// finding decides whether a fault counts. In a library, a missing class may be an
// optional dependency and a missing part of the JDK may be for another Java, so
// those count only where they are sure. But a class that has gone from a package
// that is still there is a clash of versions, as any other fault is.
func (w *walk) finding(f *fault, from string, holder graph.Type, line int, level certainty) Finding {
	needed := possible
	if cause := w.load(f.cause); cause.Valid() && cause.Origin() == graph.JDK || !cause.Valid() && !w.hasPackageOf(f.cause, holder) {
		needed = sure
	}
	// Some compilers pass one interface as another with no cast, which a JVM allows.
	onlyIfNew := f.problem == Incompatible && strings.HasPrefix(f.reason, notA) && w.load(f.cause).Is(segment.Interface)
	return Finding{
		Problem: f.problem, From: from, To: f.to, Reason: f.reason, Module: w.Module,
		cause: f.cause, holder: holder, line: line, certainty: level,
		counts: level >= needed && !onlyIfNew, onlyIfNew: level >= needed && onlyIfNew,
	}
}

// hasPackageOf reports whether the walk has met the package of a missing class in a
// library other than the user's own, which may have left the class out on purpose.
func (w *walk) hasPackageOf(name string, user graph.Type) bool {
	if w.packages == nil {
		w.packages = map[string][]*graph.Root{}
		for _, root := range w.snapshot.Roots() {
			w.addPackages(root)
		}
	}
	roots := w.packages[symbol.Package(name)]
	return len(roots) > 0 && !slices.Contains(roots, user.Root())
}

func (w *walk) addPackages(root *graph.Root) {
	if root.Origin != graph.Library {
		return
	}
	for _, unit := range root.Units {
		previous := ""
		for i := range unit.NumClasses() {
			name := unit.Class(i).Name()
			if p := symbol.Package(name); p != previous {
				previous = p
				if t, ok := w.Type(name); ok && t.Root() == root && !slices.Contains(w.packages[p], root) {
					w.packages[p] = append(w.packages[p], root)
				}
			}
		}
	}
}

// inSource returns the method in source that a line of n belongs to. A lambda's body
// keeps its own lines; a bridge or an accessor has none that mean anything.
func (n *node) inSource(line int) (*node, int) {
	for n.method.Generated() && n.parent != nil {
		if n.parent.method.Type != n.method.Type || n.method.Is(segment.Bridge) {
			line = n.via.line
		}
		n = n.parent
	}
	return n, line
}

// at places a finding at a line of n, with the chain that leads there. A method that
// is called at that line ends the chain.
func (f Finding) at(n *node, line int, called *graph.Method) Finding {
	if called != nil {
		f.Chain = append(f.Chain, graph.Edge{From: n.method.Node(), To: called.Node(), Declared: called.Node(), Kind: graph.Direct, Line: line})
	}
	for {
		if !f.Method.Valid() && n.method.Type.Origin() == graph.Project {
			f.Type, f.Method, f.Line = n.method.Type, n.method, line
		}
		if n.parent == nil {
			slices.Reverse(f.Chain)
			return f
		}
		to, kind, declared := n.method, n.via.kind, n.method
		if n.via.call != nil {
			if declared = n.via.call.resolved; declared == to {
				kind = graph.Direct
			}
		}
		n, line = n.parent.inSource(n.via.line)
		f.Chain = append(f.Chain, graph.Edge{From: n.method.Node(), To: to.Node(), Declared: declared.Node(), Kind: kind, Line: line})
	}
}
