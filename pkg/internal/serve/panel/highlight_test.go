package panel

import (
	"html"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func TestHighlightingChangesNoText(t *testing.T) {
	pieces := []string{`"`, `"""`, `'`, `\`, "/*", "*/", "//", "\n", " ", "<b>", "<!--", "-->", "&lt;", "class", "Name", "f(", "@A", "1.5", "订单", `a="`}
	spans := regexp.MustCompile(`<span class="\w+">|</span>`)
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 600 {
		text := ""
		for range 30 {
			text += pieces[random.IntN(len(pieces))]
		}
		var got strings.Builder
		for _, line := range highlight([]string{"A.java", "a.xml", "a.txt"}[i%3], text+"\n", 1) {
			bare := spans.ReplaceAllString(string(line.HTML), "")
			if strings.ContainsAny(bare, "<>") {
				t.Fatalf("%q gave markup: %s", text, line.HTML)
			}
			got.WriteString(html.UnescapeString(bare) + "\n")
		}
		if got.String() != text+"\n" {
			t.Fatalf("got %q from %q", &got, text)
		}
	}
}

func TestHighlightingFollowsTokensAcrossLines(t *testing.T) {
	lines := highlight("A.java", "/* a\nclass */ String record = \"\"\"\n// text\n\"\"\";", 7)
	for i, want := range []string{
		`<span class="c">/* a</span>`,
		`<span class="c">class */</span> <span class="nc">String</span> record = <span class="s">&#34;&#34;&#34;</span>`,
		`<span class="s">// text</span>`,
		`<span class="s">&#34;&#34;&#34;</span>;`,
	} {
		if string(lines[i].HTML) != want || lines[i].Number != 7+i {
			t.Errorf("line %d is %s, want %s", lines[i].Number, lines[i].HTML, want)
		}
	}
}
