package graph

import "slices"

// This file finds what reflection may run in the classes that a site can only guess at.

// A guessing is the classes that some sites can only guess at, with what they ask of them.
type guessing struct {
	holder Type // one whose code has such a site
	asked  []reflection
	all    *findings // nil until needed

	// A walk to callers asks about one node at a time.
	seeker *finder
	calls  []*reflectiveCall // of the seeker, beside asked
	last   Node
	found  int // how many nodes had a finding
}

func (g *guessing) everything(w *Walker) *findings {
	if g.all == nil {
		f := w.newFinder(g.holder)
		for _, asked := range g.asked {
			r := f.call(asked)
			r.findGuessed(r.candidates(nil))
		}
		g.all, g.seeker, g.calls = f.findings, nil, nil
		g.all.targets = slices.Clone(g.all.targets) // without the spare room
	}
	return g.all
}

// A sought is a node with what many guessings ask about it.
type sought struct {
	Node
	constructor, initializer  bool
	lifecycle, knowsLifecycle bool
	above                     []uint32 // the hashes of its class and of the supertypes
	family                    *lineage
}

func newSought(n Node) *sought {
	valid := n.Method.Valid()
	return &sought{Node: n, constructor: valid && n.Method.isConstructor(), initializer: valid && n.Method.isInitializer()}
}

func (s *sought) isLifecycle(w *Walker) bool {
	if !s.knowsLifecycle {
		s.lifecycle, s.knowsLifecycle = w.isLifecycle(s.Method), true
	}
	return s.lifecycle
}

// hasRelative reports whether the node's class, or with below one of its subtypes, may extend the type with a hash.
func (s *sought) hasRelative(w *Walker, hash uint32, below bool) bool {
	t := s.Method.Type
	if below && len(t.directSubtypes()) > 0 {
		if s.family == nil {
			s.family = w.lineageOf(lineageKey{t, true, true})
		}
		return s.family.hashes.has(hash)
	}
	if s.above == nil {
		ancestry := t.homeAncestry()
		s.above = make([]uint32, 0, len(ancestry.types)+len(ancestry.missing))
		for _, super := range ancestry.types {
			s.above = append(s.above, super.hash)
		}
		for _, name := range ancestry.missing {
			s.above = append(s.above, nameHash(name))
		}
	}
	return slices.Contains(s.above, hash)
}

// mayLead reports whether the guessing finds n, or a synthetic method that leads there. That is rare,
// and towards then has it too.
func (g *guessing) mayLead(w *Walker, n, through *sought) bool {
	if through != nil && g.towards(w, through).has(through.Node) {
		g.everything(w)
		return true
	}
	return g.towards(w, n).has(n.Node)
}

// towards returns findings among which is one node, if it can be found. They last until the next call.
// Once it has found many, it is cheaper to find everything, which takes a pass over the whole project.
func (g *guessing) towards(w *Walker, to *sought) *findings {
	const typesPerTarget = 4
	if g.all != nil || g.found > w.snapshot.numOf[Project]/typesPerTarget {
		return g.everything(w)
	}
	if g.seeker == nil {
		g.seeker = w.newFinder(g.holder)
		for _, asked := range g.asked {
			g.calls = append(g.calls, g.seeker.call(asked))
		}
	}
	f := g.seeker
	if g.last == to.Node {
		return f.findings
	}
	if len(f.targets) > 0 {
		*f.findings, f.added, f.proxied = findings{targets: f.targets[:0]}, methodSet{}, smallSet[Node]{}
	}
	if g.last, f.only = to.Node, to.Method; to.Method.Valid() {
		for i := range g.calls {
			g.calls[i].findTowards(to)
		}
	}
	g.found += min(len(f.targets), 1)
	return f.findings
}

// findGuessed acts on those of some classes that are the project's, and that the guesses admit.
func (r *reflectiveCall) findGuessed(candidates []Type) {
	onlyInitializes := r.action == readField || r.action == initialize
	for _, t := range candidates {
		if t.Origin() == Project && admits(r.classes.guesses, t) && (!onlyInitializes || len(r.walker.initializers(t)) > 0) {
			r.act(t, Possible)
		}
	}
}

// findTowards is findGuessed for the classes that can lead to a node, whose method is the only one wanted.
func (r *reflectiveCall) findTowards(to *sought) {
	w, m := r.walker, to.Method
	switch {
	case to.initializer:
	case r.action == callMethod:
		if !r.means(m, Possible) {
			return
		}
	case r.action == construct && to.constructor:
		if r.mayAdmit(to, false) {
			r.findGuessed([]Type{m.Type})
		}
		return
	case r.action == initialize, r.action == readField, r.action == construct && !w.walksPossible(), !to.isLifecycle(w):
		return
	case r.action >= serialize && !to.constructor && !isSerializationHook(m):
		return
	}
	if r.action == provide || m.Type.hash == objectHash {
		r.findGuessed(r.candidates(&to.Node))
	} else if r.mayAdmit(to, true) {
		for family := w.dispatcher.descendantsOf(m.Type); len(family) > 0 && !slices.Contains(r.targets, to.Node); family = family[1:] {
			r.findGuessed(family[:1])
		}
	}
}

// mayAdmit is false if the guesses do not admit a node's class, or with below none of its subtypes either.
func (r *reflectiveCall) mayAdmit(to *sought, below bool) bool {
	if r.bounds == nil {
		for _, g := range r.classes.guesses {
			r.bounds = append(r.bounds, nameHash(g.bound))
		}
	}
	for _, bound := range r.bounds {
		if bound == objectHash || to.hasRelative(r.walker, bound, below) {
			return true
		}
	}
	return false
}

func admits(guesses []guess, t Type) bool {
	return slices.ContainsFunc(guesses, func(g guess) bool {
		return (g.bound == objectName || t.Extends(g.bound)) && (g.pattern == Hole || Matches(g.pattern, t.Name()))
	})
}

// candidates returns classes among which are all that findGuessed needs, for a node or for all.
func (r *reflectiveCall) candidates(to *Node) (types []Type) {
	w := r.walker
	if r.action == provide {
		for _, service := range w.servicesFor(to) {
			types = append(types, w.snapshot.Named(service)...)
		}
		return types
	}
	for _, g := range r.classes.guesses {
		switch {
		case g.bound != objectName:
			types = append(types, slices.Concat(w.snapshot.Named(g.bound), w.snapshot.Descendants(g.bound))...)
		case r.action == callMethod && !slices.Contains(r.names, Hole):
			return r.having()
		default:
			return w.snapshot.projectTypes()
		}
	}
	return types
}

// having returns, in order, the types that declare or inherit a method of the project with one of the names.
func (r *reflectiveCall) having() []Type {
	var declaring []Type
	starts, types := r.walker.methodStarts(), r.walker.snapshot.projectTypes()
	for i := range r.patterns {
		p, rest := &r.patterns[i], starts
		for _, t := range types {
			own := rest.starts[:rest.counts[0]]
			rest.starts, rest.counts = rest.starts[len(own):], rest.counts[1:]
			for index, start := range own {
				if start&p.mask == p.start && (Method{t, index}).hasNameLike(start, r.patterns[i:i+1]) {
					declaring = append(declaring, t)
					break
				}
			}
		}
	}
	return slices.SortedFunc(slices.Values(descend(declaring)), compareNumbers)
}

// methodStarts is how the names of the project's methods start, class by class. It is far quicker
// to search again than the classes.
type methodStarts struct {
	starts []nameStart
	counts []int32
}

func (w *Walker) methodStarts() methodStarts {
	if all := &w.started; all.counts == nil {
		for _, t := range w.snapshot.projectTypes() {
			rows := t.methodTable().rows
			all.counts = append(all.counts, int32(len(rows)))
			for i := range rows {
				all.starts = append(all.starts, rows[i].start)
			}
		}
	}
	return w.started
}

// guessers returns the holders of the guessing sites that may mean m, which is n's method or leads there.
func (g *reflectorGroup) guessers(w *Walker, n Node, m Method, lifecycle bool) (holders []Method) {
	const maxAsks = 100
	if len(g.guessing) == 0 || !w.givesPossible(false) {
		return nil
	}
	wanted, through := newSought(n), (*sought)(nil)
	if m != n.Method && !m.isInitializer() { // which only fills the table of a switch
		through = newSought(m.Node())
	}
	if g.asks++; g.asks <= maxAsks || w.givesPossible(true) {
		name := m.Name()
		for _, site := range g.guessing {
			meant := site.action == callMethod && site.matches(name) || name == initializer || lifecycle && !site.byName()
			if !meant || !w.givesPossible(site.isVague(site.guesses)) {
				continue
			}
			if guesses := w.lookupAt(site.siteIn).guesses; guesses != nil && guesses.mayLead(w, wanted, through) {
				holders = append(holders, site.holder)
			}
		}
		return holders
	}
	// A walk that keeps asking does better to ask each guessing once, than to read each site.
	if g.guessed == nil {
		g.groupGuesses(w)
	}
	byName, start := through == nil && !wanted.initializer, n.Method.row().start
	for _, sites := range g.guessed {
		if byName && sites.starts != nil && !slices.ContainsFunc(sites.starts, func(p [2]nameStart) bool { return start&p[1] == p[0] }) {
			continue
		}
		if sites.mayLead(w, wanted, through) {
			holders = append(holders, sites.holders.list...)
		}
	}
	return holders
}

// sharedGuess is the holders of the sites that guess the same.
type sharedGuess struct {
	*guessing
	holders smallSet[Method]
	starts  [][2]nameStart // with their masks, those of the names; nil unless it only calls methods
}

func newSharedGuess(g *guessing) *sharedGuess {
	shared := &sharedGuess{guessing: g}
	for _, asked := range g.asked {
		if asked.action != callMethod {
			return &sharedGuess{guessing: g}
		}
		for _, p := range patternsOf(asked.names) {
			if start := [2]nameStart{p.start, p.mask}; !slices.Contains(shared.starts, start) {
				shared.starts = append(shared.starts, start)
			}
		}
	}
	return shared
}

// groupGuesses leaves out the vague sites.
func (g *reflectorGroup) groupGuesses(w *Walker) {
	g.guessed = []*sharedGuess{}
	shared := map[*guessing]*sharedGuess{}
	for _, site := range g.guessing {
		if site.isVague(site.guesses) {
			continue
		}
		if guesses := w.lookupAt(site.siteIn).guesses; guesses != nil {
			remember(shared, guesses, func() *sharedGuess {
				g.guessed = append(g.guessed, newSharedGuess(guesses))
				return g.guessed[len(g.guessed)-1]
			}).holders.add(site.holder)
		}
	}
}
