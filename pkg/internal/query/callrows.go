package query

import (
	"context"

	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
)

// lookAhead is how many rows past a page are made, to see which continue its calls.
const lookAhead = 200

// callRows turns the edges of a walk into rows: nearest first, and within each
// level main code before tests.
type callRows struct {
	quoter
	answer *CallsAnswer
	wide   bool
	end    int // of the page
	// callers are those of the page's rows that are sure to be reached.
	callers []graph.Node

	level callLevel
	tests []graph.Edge // of the level, held back until it ends
}

// A callLevel is a depth. The possible calls, which come last, have levels of their own.
type callLevel struct {
	depth    int
	possible bool
}

func (r *callRows) add(edge graph.Edge, depth int) {
	if level := (callLevel{depth, edge.Kind == graph.Possible && !r.wide}); level != r.level {
		r.endLevel()
		r.level = level
	}
	if inTests(edge) && len(r.answer.Calls)+len(r.tests)-lookAhead < r.end {
		r.tests = append(r.tests, edge)
	} else if inTests(edge) {
		r.count(edge)
	} else {
		r.list(edge)
	}
}

func (r *callRows) endLevel() {
	for _, edge := range r.tests {
		r.list(edge)
	}
	r.tests = r.tests[:0]
}

func (r *callRows) list(edge graph.Edge) {
	switch a := r.answer; {
	case r.onlyCounts():
		r.count(edge)
	case len(a.Calls) >= r.end || len(a.Calls) < r.Offset:
		a.Calls = append(a.Calls, r.call(edge, r.level.depth))
	default:
		a.Calls = append(a.Calls, r.quotedCall(edge, r.level.depth))
	}
	if r.answer.Direction == Callers && len(r.answer.Calls) <= r.end && !r.level.possible {
		r.callers = append(r.callers, edge.From.Method.Node())
	}
}

// onlyCounts reports whether all the rows have been made that the page needs.
func (r *callRows) onlyCounts() bool { return len(r.answer.Calls)-lookAhead >= r.end }

func (r *callRows) count(edge graph.Edge) {
	r.answer.beyondPage(1)
	r.answer.leaveOut(Remainder{sortOfCall(Call{Kind: string(edge.Kind), Depth: r.level.depth, Test: inTests(edge)}), 1})
}

// addDistant ends the rows with the reflection that the walk did not follow. There are
// thousands of these, the same for every method, so they are only counted unless a limit or
// an offset asks for them.
func (r *callRows) addDistant(ctx context.Context, walker *graph.Walker, targets []graph.Node) error {
	r.level = callLevel{depth: 1, possible: true}
	asked, counted := r.Limit > 0 || r.Offset > 0, 0
	for _, n := range targets {
		for distant := range walker.DistantReflection(n) {
			if !asked || len(r.answer.Calls) >= r.end {
				counted += distant.Sites
				continue
			}
			if err := ctx.Err(); err != nil {
				return err
			}
			for _, edge := range distant.Edges() {
				r.list(edge)
			}
		}
	}
	if counted > 0 {
		r.answer.beyondPage(counted)
		r.answer.leaveOut(Remainder{"possible calls by distant reflection", counted})
	}
	return nil
}

func (r *callRows) pastThePage() int { return r.answer.Omitted + max(0, len(r.answer.Calls)-r.end) }

func sortOfCall(c Call) string {
	switch {
	case c.Kind == string(graph.Possible):
		return "possible calls"
	case c.Depth > 1 && c.Test:
		return "deeper calls in tests"
	case c.Depth > 1:
		return "deeper calls in main code"
	}
	return "direct calls in " + sortOfCode(c.Test)
}

func sortOfCode(test bool) string {
	if test {
		return "tests"
	}
	return "main code"
}

// sortCallsAfter tells apart the rows that would lengthen a line of the page.
func sortCallsAfter(page []Call) func(Call) string {
	shown := map[[2]string]bool{}
	for _, c := range page {
		shown[[2]string{c.Caller, c.Callee}] = true
	}
	return func(c Call) string {
		if shown[[2]string{c.Caller, c.Callee}] {
			return "more sites of the calls above"
		}
		return sortOfCall(c)
	}
}

const libraryCallersCode = "library-callers"

// callersInLibraries returns a note if methods that the project does not call are
// not its own, and have or may have callers outside the scope.
func (s *session) callersInLibraries(w Walk, asked []graph.Node) []notice.Note {
	if w.Scope == ScopeLibraries || w.Scope == ScopeAll {
		return nil
	}
	w.Scope = ScopeLibraries
	options := s.options(w, asked)
	options.NearReflection = true
	walker := s.state.Graph.Walker(options)
	var callers []string
	inJDK := false
	for _, n := range asked {
		if t := n.Type(); t.Valid() && t.Origin() != graph.Project {
			inJDK = inJDK || t.Origin() == graph.JDK
			for _, edge := range walker.Callers(n) {
				callers = append(callers, symbol.Short(edge.From.ID()))
			}
		}
	}
	switch callers = withoutRepeats(callers); {
	case len(callers) > 0:
		return []notice.Note{notice.Notef(libraryCallersCode, `It has %s in libraries: %s. The scope "libraries" lists them, and walks on to the project.`,
			format.Counted(len(callers), "caller"), notice.Some(callers))}
	case inJDK:
		return []notice.Note{notice.Notef(libraryCallersCode, "The JDK's own code is not read, and may call it.")}
	}
	return nil
}
