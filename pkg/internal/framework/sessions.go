package framework

import (
	"maps"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
)

// linkSessions follows calls such as session.update("namespace.id"). An id that is
// only partly known is a possible call of each statement that it fits.
func (d *description) linkSessions(known statements) {
	if len(known.declared) == 0 {
		return
	}
	tracer, ids := d.Tracer(), slices.Sorted(maps.Keys(known.declared))
	for _, session := range []string{"org.apache.ibatis.session.SqlSession", "org.mybatis.spring.SqlSessionTemplate"} {
		for from, site := range d.Mentions(session) {
			name := site.Ref.Name()
			if !strings.HasPrefix(name, "select") && !slices.Contains([]string{"insert", "update", "delete"}, name) {
				continue
			}
			patterns := tracer.At(from, site).Argument(0).Strings()
			for _, id := range ids {
				link := graph.Link{From: from.Node(), Place: graph.Place{Line: site.Line}}
				// MyBatis also takes an id without its namespace.
				if !slices.Contains(patterns, id) && !slices.Contains(patterns, id[strings.LastIndexByte(id, '.')+1:]) {
					link.Kind = graph.Possible
				}
				if link.Kind == "" || slices.ContainsFunc(patterns, func(pattern string) bool { return graph.Matches(pattern, id) }) {
					d.linkStatement(link, id, known)
				}
			}
		}
	}
}
