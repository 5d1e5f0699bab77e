package panel

import (
	"slices"
	"strings"
	"testing"
)

func TestAChapterLinksOnlyWithinTheGuide(t *testing.T) {
	c := newChapter(new(visit), "names", []byte("# The `graph` page\n\n## Kinds of edge\n\n"+
		"[Here](#kinds-of-edge), [there](call-graph.md#scope), [*not* held](ci.md), [away](https://example.com). ![Shot](a.png)<script>\n\n"+
		"| Flag | Rows |\n|---|--:|\n| `a\\|<b>` | 1 |\n"))
	if want := []link{{"Kinds of edge", "/ui/guide?page=names#kinds-of-edge"}}; c.Title != "The graph page" || !slices.Equal(c.Sections, want) {
		t.Errorf("the title is %q, and the sections are %v", c.Title, c.Sections)
	}
	for _, part := range []string{
		`<h2 id="kinds-of-edge">`, `<a href="/ui/guide?page=names#kinds-of-edge">Here</a>`, `<a href="/ui/guide?page=call-graph#scope">there</a>`,
		", <em>not</em> held, away.", "<td><code>a|&lt;b&gt;</code></td>", "<td>1</td>", "!<img", "!<script", "!example.com",
	} {
		if unwanted, negated := strings.CutPrefix(part, "!"); strings.Contains(string(c.HTML), unwanted) == negated {
			t.Errorf("want %q in:\n%s", part, c.HTML)
		}
	}
}
