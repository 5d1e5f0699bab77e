package query

import (
	"strings"

	"jatlas/pkg/internal/graph"
)

// A quoter reads lines of the project's source. Rows come file by file, so it keeps the last.
type quoter struct {
	*session
	path  string
	lines []string // nil if the file is not given out
}

// line returns a line without its indentation, or "" for a place outside the source.
func (q *quoter) line(at Location) string {
	if at.File != q.path {
		q.path, q.lines = at.File, nil
		if file, ok := q.state.Sources.File(at.File); ok && q.refuseDisguised(file) == nil {
			if text, err := q.state.Sources.Text(file); err == nil {
				q.lines = strings.Split(text, "\n")
			}
		}
	}
	if at.Line < 1 || at.Line > len(q.lines) {
		return ""
	}
	return strings.TrimSpace(q.lines[at.Line-1])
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
