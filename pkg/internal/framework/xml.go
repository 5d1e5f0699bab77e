package framework

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/notice"
)

// maxXMLDepth is far beyond any mapper or descriptor.
const maxXMLDepth = 200

// xmlFiles is what a support must watch to read documents.
var xmlFiles = []segment.WatchedResource{{Pattern: "*.xml"}}

// A document is an XML resource of the project.
type document struct {
	*element
	root *graph.Root
	path string
	err  error // why the end of it is missing
}

type element struct {
	name       string
	line       int
	attributes []xml.Attr
	text       []byte
	children   []*element

	bodyLine, lastLine int // where its start tag and its end tag end
	offset             int // its place in its parent's text
}

// documents yields the project's XML resources with such a root element.
func (p *project) documents(rootNames ...string) iter.Seq[document] {
	return func(yield func(document) bool) {
		for root, unit := range p.TaggedUnits(segment.TagXML, rootNames...) {
			if root.Origin != graph.Project {
				return
			}
			for path, data := range unit.Resources() {
				if !strings.HasSuffix(path, ".xml") {
					continue
				}
				if top, err := parseXML(data, rootNames); top != nil && !yield(document{top, root, path, err}) {
					return
				}
			}
		}
	}
}

// read returns the documents, and notes those that break off.
func (d *description) read(rootNames ...string) []document {
	documents := slices.Collect(d.documents(rootNames...))
	for _, doc := range documents {
		if doc.err != nil {
			d.model.Notes = append(d.model.Notes, notice.Notef("unreadable-xml",
				"%s could be read only in part (%v), so what it declares after that is missing. Correct the file.", doc.path, doc.err))
		}
	}
	return documents
}

type parsedXML struct {
	top *element
	err error
}

var (
	rootsRead     memory[string]
	documentsRead memory[parsedXML]
)

func rootOf(data []byte) string {
	return rootsRead.recall(data, func() string { return segment.RootElement(data) })
}

// parseXML returns as much of the document as it can read, or nil if its root
// has another name. The elements are shared, and must not be changed.
func parseXML(data []byte, rootNames []string) (*element, error) {
	if !slices.Contains(rootNames, rootOf(data)) {
		return nil, nil
	}
	parsed := documentsRead.recall(data, func() parsedXML {
		top, err := parseElements(data)
		return parsedXML{top, err}
	})
	return parsed.top, parsed.err
}

func parseElements(data []byte) (top *element, mismatch error) {
	decoder := segment.NewXMLDecoder(data)
	var open []*element
	for {
		line, _ := decoder.InputPos()
		token, err := decoder.RawToken()
		end, _ := decoder.InputPos()
		if errors.Is(err, io.EOF) && len(open) > 0 {
			err = fmt.Errorf("<%s> on line %d is not closed", open[len(open)-1].name, open[len(open)-1].line)
		}
		if err != nil {
			return top, cmp.Or(mismatch, err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			e := &element{name: token.Name.Local, line: line, bodyLine: end, lastLine: end, attributes: token.Attr}
			switch {
			case len(open) >= maxXMLDepth:
				return top, fmt.Errorf("its elements are nested too deeply on line %d", line)
			case top != nil:
				parent := open[len(open)-1]
				e.offset, parent.children = len(parent.text), append(parent.children, e)
			default:
				top = e
				if err := charset.CheckXML(data); err != nil {
					return top, err
				}
			}
			open = append(open, e)
		case xml.EndElement:
			closed := len(open) - 1
			for closed >= 0 && open[closed].name != token.Name.Local {
				closed--
			}
			if closed != len(open)-1 {
				mismatch = cmp.Or(mismatch, fmt.Errorf("</%s> on line %d does not close the open element", token.Name.Local, line))
			}
			if closed >= 0 {
				open[closed].lastLine, open = end, open[:closed]
			}
			if len(open) == 0 {
				return top, mismatch
			}
		case xml.CharData:
			if len(open) > 0 {
				open[len(open)-1].text = append(open[len(open)-1].text, token...)
			}
		case xml.Comment:
			if len(open) > 0 { // so that the text keeps its lines
				open[len(open)-1].text = append(open[len(open)-1].text, strings.Repeat("\n", end-line)...)
			}
		}
	}
}

func (e *element) attribute(name string) string {
	for _, a := range e.attributes {
		if a.Name.Local == name {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}

// texts returns the text of each child of that name.
func (e *element) texts(name string) []string {
	var texts []string
	for _, child := range e.children {
		if child.name == name {
			texts = append(texts, strings.TrimSpace(string(child.text)))
		}
	}
	return texts
}

// all returns e and every element inside it.
func (e *element) all() []*element {
	all := []*element{e}
	for i := 0; i < len(all); i++ {
		all = append(all, all[i].children...)
	}
	return all
}

// lineAt returns the line of an offset in the element's text.
func (e *element) lineAt(offset int) int {
	from, line := 0, e.bodyLine
	for _, child := range e.children {
		if child.offset <= offset {
			from, line = child.offset, child.lastLine
		}
	}
	return line + strings.Count(string(e.text[from:offset]), "\n")
}
