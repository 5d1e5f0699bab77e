package query

import (
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/outline"
)

// A quoter reads lines of the project's source. Rows come file by file, so it keeps the last.
type quoter struct {
	*session
	path   string
	parsed *outline.File // nil if the file is not given out
	lines  []string      // of a file that is not Java, which has no table of them
}

// line returns a line without its indentation, or "" for a place outside the source.
func (q *quoter) line(at Location) string {
	if at.File != q.path {
		q.path, q.parsed, q.lines = at.File, nil, nil
		if file, ok := q.state.Sources.File(at.File); ok && q.refuseDisguised(file) == nil {
			if q.parsed, _ = q.state.Sources.Outline(file); q.parsed != nil && !file.IsJava() {
				q.lines = strings.Split(q.parsed.Text, "\n")
			}
		}
	}
	switch {
	case q.parsed == nil || at.Line < 1:
		return ""
	case at.Line <= len(q.lines):
		return strings.TrimSpace(q.lines[at.Line-1])
	}
	return strings.TrimSpace(q.parsed.Slice(q.parsed.LineSpan(at.Line)))
}

// quotedCall is [session.call] with the site's source line.
func (q *quoter) quotedCall(edge graph.Edge, depth int) Call {
	call := q.call(edge, depth)
	call.Text = q.line(call.Location)
	if to := edge.To; to.Lambda() == "" && to.Method.Valid() && to.Method.Type.Origin() == graph.Project {
		_, _, call.Accessor = to.Method.Accesses()
	}
	return call
}
