package panel

import (
	"html/template"
	"io/fs"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer/html"
	"github.com/yuin/goldmark/v2/text"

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
		source, _ := fs.ReadFile(docs.Guide, name+".md")
		c := newChapter(v, name, source)
		page.Chapters = append(page.Chapters, c)
		if name == v.choice("page", names...) {
			page.Chapter = c
		}
	}
	return page
}

// newChapter renders a page of the manual. A link to a page that the binary
// does not hold becomes plain text, so that nothing leads outside.
func newChapter(v *visit, name string, source []byte) chapter {
	document := parser.New(parser.WithAutoHeadingID(), parser.WithExtensions(extension.NewTableParser())).Parse(source)
	c := chapter{Name: name, Title: name}
	for _, node := range descendants(document) {
		switch node := node.(type) {
		case *ast.Heading:
			switch node.Level {
			case 1:
				c.Title = textOf(node, source)
			case 2:
				id, _ := node.Attribute("id")
				c.Sections = append(c.Sections, link{textOf(node, source), guideLink(v, name, "#"+id.Value(source))})
			}
		case *ast.Link:
			if to := guideLink(v, name, node.Destination.Value(source)); to != "" {
				node.Destination = text.NewSingleLineValue(to, text.IdentityDecoder)
			} else {
				unwrap(node)
			}
		case *ast.Image:
			node.Parent().RemoveChild(node)
		}
	}
	// The security policy forbids the inline styles that would align a column.
	tables := extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignNone))
	var out strings.Builder
	_ = html.New(html.WithExtensions(tables)).Render(&out, source, document) // a builder does not fail
	c.HTML = template.HTML(out.String())
	return c
}

// guideLink returns the address of a link's target, or "" if the guide lacks it.
func guideLink(v *visit, from, target string) string {
	file, section, _ := strings.Cut(target, "#")
	for _, name := range docs.GuidePages() {
		if file == name+".md" || file == "" && name == from {
			return strings.TrimSuffix(v.Go("guide", "page", name).String()+"#"+section, "#")
		}
	}
	return ""
}

// descendants lists all below a node in reading order. The tree may then be changed.
func descendants(node ast.Node) (all []ast.Node) {
	for child := range node.Children() {
		all = append(append(all, child), descendants(child)...)
	}
	return all
}

// unwrap puts a node's children in its place.
func unwrap(node ast.Node) {
	parent := node.Parent()
	for _, child := range slices.Collect(node.Children()) {
		parent.InsertBefore(node, child)
	}
	parent.RemoveChild(node)
}

func textOf(heading ast.Node, source []byte) string {
	var b strings.Builder
	for _, node := range descendants(heading) {
		switch node := node.(type) {
		case *ast.Text:
			b.WriteString(node.Value.Value(source))
		case *ast.CodeSpan:
			b.WriteString(node.Value.Value(source))
		}
	}
	return b.String()
}
