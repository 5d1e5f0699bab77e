package panel

import (
	"html/template"
	"io"
	"io/fs"
	"strings"

	"github.com/gomarkdown/markdown"
	"github.com/gomarkdown/markdown/ast"
	"github.com/gomarkdown/markdown/html"
	"github.com/gomarkdown/markdown/parser"

	"jatlas/docs"
)

type guidePage struct {
	*visit
	Chapters []chapter
	Chapter  chapter
	Kinds    []string
}

// A chapter is one page of the manual.
type chapter struct {
	Name, Title string
	Sections    []link
	HTML        template.HTML
}

func loadGuide(v *visit) any {
	page := guidePage{visit: v, Kinds: append(languageKinds(), "event", "sql")}
	names := docs.GuidePages()
	for _, name := range names {
		c := readChapter(v, name, names)
		page.Chapters = append(page.Chapters, c)
		if name == v.choice("page", names...) {
			page.Chapter = c
		}
	}
	return page
}

// readChapter renders a page of the manual. A link to a page that the binary
// does not hold becomes plain text, so that nothing leads outside.
func readChapter(v *visit, name string, embedded []string) chapter {
	text, _ := fs.ReadFile(docs.Guide, name+".md")
	document := parser.NewWithExtensions(parser.NoIntraEmphasis | parser.Tables | parser.FencedCode | parser.AutoHeadingIDs | parser.SpaceHeadings).Parse(text)
	c := chapter{Name: name, Title: name}
	hook := func(_ io.Writer, node ast.Node, entering bool) (ast.WalkStatus, bool) {
		switch node := node.(type) {
		case *ast.Heading:
			if entering && node.Level == 1 {
				c.Title = textOf(node)
			} else if entering && node.Level == 2 {
				c.Sections = append(c.Sections, link{textOf(node), v.Go("guide", "page", name).String() + "#" + node.HeadingID})
			}
		case *ast.TableCell:
			node.Align = 0
		case *ast.Link:
			if entering {
				node.Destination = []byte(guideLink(v, name, string(node.Destination), embedded))
			}
			return ast.GoToNext, len(node.Destination) == 0
		}
		return ast.GoToNext, false
	}
	renderer := html.NewRenderer(html.RendererOptions{Flags: html.SkipHTML | html.SkipImages, RenderNodeHook: hook})
	c.HTML = template.HTML(markdown.Render(document, renderer))
	return c
}

func guideLink(v *visit, from, target string, embedded []string) string {
	file, section, _ := strings.Cut(target, "#")
	for _, name := range embedded {
		if file == name+".md" || file == "" && name == from {
			return strings.TrimSuffix(v.Go("guide", "page", name).String()+"#"+section, "#")
		}
	}
	return ""
}

func textOf(heading ast.Node) string {
	var b strings.Builder
	ast.WalkFunc(heading, func(node ast.Node, _ bool) ast.WalkStatus {
		if leaf := node.AsLeaf(); leaf != nil {
			b.Write(leaf.Literal)
		}
		return ast.GoToNext
	})
	return b.String()
}
