package query

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"jatlas/pkg/internal/checkout"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/source"
	"jatlas/pkg/internal/symbol"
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
	if err := s.refuseDisguised(file); err != nil {
		return nil, err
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

// refuseDisguised keeps a symbolic link in the checkout from giving out a file
// that is not the project's. Source may be linked from anywhere, since the build
// compiles it, but must be source by its real name too. XML outside the project
// is as likely to be settings with a password, and is never given out.
func (s *session) refuseDisguised(file *source.File) error {
	root := s.workspace.Root()
	real, err := filepath.EvalSymlinks(filepath.Join(root, filepath.FromSlash(file.Path)))
	if err != nil {
		return nil // it is generated in the mirror, or reading it will fail
	}
	if realRoot, err := filepath.EvalSymlinks(root); err == nil {
		root = realRoot
	}
	if symbol.IsSourceFile(filepath.ToSlash(real)) || filepath.Ext(real) == ".xml" && checkout.HoldsAbs(root, real) {
		return nil
	}
	return notice.Bad("foreign-file", file.Path+" is a link to a file that is neither source nor the project's XML",
		"Replace the link with the file, if it belongs to the project.")
}
