// Package docs holds the pages of the manual that the panel shows as its guide.
package docs

import "embed"

// Guide holds the Markdown file of each of [GuidePages].
//
//go:embed call-graph.md names.md frameworks.md map.md
var Guide embed.FS

// GuidePages returns the pages' names, without ".md", in reading order.
func GuidePages() []string { return []string{"call-graph", "names", "frameworks", "map"} }
