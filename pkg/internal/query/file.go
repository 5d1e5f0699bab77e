package query

import (
	"context"
	"fmt"
	"path"
	"strings"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/source"
)

// File asks for the text of a file that an answer can point into: a source
// file or an XML resource. Where no build names the resource folders, any XML
// file of the project counts as one. No other file is given out.
type File struct {
	// Path is relative to the project, with "/", as answers spell it.
	Path string `json:"path"`
}

func (File) name() string         { return "file" }
func (File) blank() *SourceAnswer { return new(SourceAnswer) }
func (q File) validate() error    { return notBlank("path", q.Path, "src/main/java/shop/Order.java") }

func (q File) answer(ctx context.Context, s *session) (Answer, error) {
	if err := s.declared(ctx, false); err != nil {
		return nil, err
	}
	file, found := s.state.Sources.File(q.Path)
	if !found {
		file, found = xmlResource(s.state.Sources, q.Path)
	}
	if !found {
		return nil, notice.Bad("unknown-file", fmt.Sprintf("no source file or XML resource %q in the project", q.Path), "Give a path as an answer spells it.")
	}
	text, err := s.state.Sources.Outline(file)
	if err != nil {
		return nil, err
	}
	return &SourceAnswer{Origin: OriginSource, File: file.Path, Module: file.Module.Name, Line: 1, Code: text.Text, Outcome: Outcome{Complete: true}}, nil
}

// xmlResource finds a resource by its path in the project, which ends in its
// name on the classpath.
func xmlResource(sources *source.Index, file string) (*source.File, bool) {
	for name, more := file, path.Ext(file) == ".xml"; more; _, name, more = strings.Cut(name, "/") {
		if resource, found := sources.Resource(name, file); found && resource.Path == file {
			return resource, true
		}
	}
	return nil, false
}
