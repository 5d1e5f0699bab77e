package panel

import (
	"cmp"
	"slices"
	"strings"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
)

// walkRows bounds the rows of a walk beyond its first level, which is always whole.
const walkRows = 20_000

// A neighbourhood is what walks in one direction have found around some
// methods. A lambda counts as the method that it is written in.
type neighbourhood struct {
	visit     *visit
	direction query.Direction
	walk      query.Walk

	// bundles has a key for each method whose calls are all known.
	bundles  map[string][]*bundle
	entries  map[string]query.EntryPoint
	outcomes []query.Outcome
}

// A bundle is the calls between a method and one of its neighbours.
type bundle struct {
	far   string
	calls []query.Call
}

func newNeighbourhood(v *visit, direction query.Direction, walk query.Walk) *neighbourhood {
	return &neighbourhood{visit: v, direction: direction, walk: walk, bundles: map[string][]*bundle{}, entries: map[string]query.EntryPoint{}}
}

// explore walks from a symbol and keeps what is new.
func (n *neighbourhood) explore(symbol string, depth int) reply[*query.CallsAnswer] {
	q := query.Calls{Symbol: symbol, Direction: n.direction, Walk: n.walk}
	q.Depth = depth
	r := ask(n.visit, q, 0, walkRows, "symbol")
	if r.Problem == nil && r.Answer.Omitted > 0 {
		// The last level was cut, so only those before it can be trusted.
		if depth = r.Answer.Calls[len(r.Answer.Calls)-1].Depth - 1; depth == 0 {
			q.Depth, depth = 1, 1
			r = ask(n.visit, q, 0, 0, "symbol")
		}
	}
	if r.Problem == nil {
		n.learn(r.Answer.Targets, r.Answer.Calls, depth)
		n.note(r.Answer.Reach, r.Answer.Outcome)
	}
	return r
}

func (n *neighbourhood) note(reach query.Reach, outcome query.Outcome) {
	for _, entry := range reach.EntryPoints {
		if _, known := n.entries[entry.Method]; !known {
			n.entries[entry.Method] = entry
		}
	}
	n.outcomes = append(n.outcomes, outcome)
}

// learn takes the rows of a walk that is whole down to the given depth.
func (n *neighbourhood) learn(targets []string, calls []query.Call, depth int) {
	type pair struct{ near, far string }
	type site struct {
		pair
		query.Location
	}
	found, seen := map[pair]*bundle{}, map[site]bool{}
	whole := map[string][]*bundle{}
	isTarget := map[string]bool{}
	for _, id := range targets {
		whole[id], isTarget[id] = nil, true
	}
	add := func(ends pair, call query.Call) {
		if _, isWhole := whole[ends.near]; !isWhole || seen[site{ends, call.Location}] {
			return
		}
		seen[site{ends, call.Location}] = true
		if found[ends] == nil {
			found[ends] = &bundle{far: ends.far}
			whole[ends.near] = append(whole[ends.near], found[ends])
		}
		found[ends].calls = append(found[ends].calls, call)
	}
	for _, call := range calls {
		if _, known := whole[n.ends(call).far]; !known && call.Depth < depth {
			whole[n.ends(call).far] = nil
		}
	}
	for _, call := range calls {
		if call.MakesOwnLambda() || call.Depth > depth {
			continue
		}
		ends := pair(n.ends(call))
		add(ends, call)
		// The callers of a method include the sites that name it.
		if n.direction == query.Callers && isTarget[call.Declared] {
			add(pair{call.Declared, ends.far}, call)
		}
	}
	rank := func(b *bundle) int { return b.rank(n.direction == query.Callees, len(whole[b.far]) > 0) }
	for id, bundles := range whole {
		if _, known := n.bundles[id]; !known {
			slices.SortStableFunc(bundles, func(a, b *bundle) int { return cmp.Compare(rank(a), rank(b)) })
			n.bundles[id] = bundles
		}
	}
}

func (n *neighbourhood) ends(call query.Call) struct{ near, far string } {
	if n.direction == query.Callers {
		return struct{ near, far string }{call.Callee, call.Caller}
	}
	return struct{ near, far string }{call.Caller, call.Callee}
}

// rank keeps tests, calls that nobody wrote, accessors and dead ends from crowding
// the rest off the picture.
func (b *bundle) rank(toCallee, leadsOn bool) int {
	switch kind := b.kind(); {
	case b.calls[0].Test:
		return 4
	case kind == "init" || kind == "callback" || kind == "possible":
		return 3
	case toCallee && (b.calls[0].Accessor || kind == "binds" || strings.HasPrefix(b.far, framework.ColumnPrefix)):
		return 2
	case toCallee && !leadsOn && framework.Prefix(b.far) == "":
		return 1
	}
	return 0
}

// kind returns the kind that the bundle is drawn as: that of its surest call.
func (b *bundle) kind() string {
	if slices.ContainsFunc(b.calls, func(c query.Call) bool { return c.Kind == "direct" }) {
		return "direct"
	}
	return b.calls[0].Kind
}

// exploreFrom finds the neighbours of a method that the walks so far stopped
// at, and theirs, for the counts. A failure leaves the picture incomplete.
func (n *neighbourhood) exploreFrom(id string) {
	if failed := n.explore(id, 2).Problem; failed != nil {
		note := notice.Notef("not-expanded", "%s could not be expanded. %s.", id, failed.Message)
		n.outcomes = append(n.outcomes, query.Outcome{Notes: []notice.Note{note}})
	}
}
