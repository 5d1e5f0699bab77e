package framework

import (
	"encoding/xml"
	"errors"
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

// parseXML returns as much of the document as it can read, or nil if its root
// has another name.
func parseXML(data []byte, rootNames []string) (*element, error) {
	decoder := segment.NewXMLDecoder(data)
	var top *element
	var open []*element
	for {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return top, nil
		} else if err != nil {
			return top, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			e := &element{name: token.Name.Local, line: line, attributes: token.Attr}
			switch {
			case len(open) >= maxXMLDepth:
				return top, errors.New("its elements are nested too deeply")
			case top != nil:
				parent := open[len(open)-1]
				parent.children = append(parent.children, e)
			case slices.Contains(rootNames, e.name):
				top = e
				if err := charset.CheckXML(data); err != nil {
					return top, err
				}
			default:
				return nil, nil
			}
			open = append(open, e)
		case xml.EndElement:
			if open = open[:len(open)-1]; len(open) == 0 {
				return top, nil
			}
		case xml.CharData:
			if len(open) > 0 {
				e := open[len(open)-1]
				e.text = append(e.text, token...)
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
