package query

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program/source"
	"jatlas/pkg/internal/project/checkout"
)

// File asks for the text of a file that an answer can point into: a source
// file, or a resource that declares something in the graph, such as a mapper.
// Any other may be settings with a password, and is not given out.
type File struct {
	// Path is relative to the project, with "/", as answers spell it.
	Path string `json:"path" required:"src/main/java/shop/Order.java"`
}

func (File) declaration() Declaration { return Declaration{} }

func (File) newAnswer() *SourceAnswer { return new(SourceAnswer) }

func (q File) answer(ctx context.Context, s *session) (Answer, error) {
	if err := s.declared(ctx, false); err != nil {
		return nil, err
	}
	file, found := s.state.Sources.File(q.Path)
	if !found && isCitable(q.Path) {
		if err := s.compiled(ctx); err != nil {
			return nil, err
		}
		file, found = s.citedResource(q.Path)
	}
	if !found {
		return nil, notice.Bad("unknown-file", fmt.Sprintf("%q is neither a source file of the project nor a resource that an answer cites", q.Path), "Give a path as an answer spells it.")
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

// isCitable reports whether a resource is of a kind that is given out: a mapper or a schema.
func isCitable(file string) bool { return path.Ext(file) == ".xml" || path.Ext(file) == ".sql" }

// citedResource returns the resource at a path, if the graph places something in it.
func (s *session) citedResource(file string) (*source.File, bool) {
	model := s.state.Graph.Model()
	for _, id := range model.Names("") {
		place, _ := model.PlaceOf(id)
		if place.Resource == "" || framework.Prefix(id) == framework.PropertyPrefix || path.Base(place.Resource) != path.Base(file) {
			continue
		}
		if resource, found := s.state.Sources.Resource(place.Resource, place.Root.Dir); found && resource.Path == file {
			return resource, true
		}
	}
	return nil, false
}

// refuseDisguised keeps a symbolic link in the checkout from giving out a file
// that is not the project's. Source may be linked from anywhere, since the build
// compiles it, but must be source by its real name too. A resource must be one
// of the project's, under the same name.
func (s *session) refuseDisguised(file *source.File) error {
	root := s.workspace.Root()
	given := filepath.Join(root, filepath.FromSlash(file.Path))
	if info, err := os.Lstat(given); err == nil && info.Mode().IsRegular() && symbol.IsSourceFile(file.Path) {
		return nil // Its name is its real one, whatever links lead to its folder.
	}
	real, err := filepath.EvalSymlinks(given)
	if err != nil {
		return nil // it is generated in the mirror, or reading it will fail
	}
	if realRoot, err := filepath.EvalSymlinks(root); err == nil {
		root = realRoot
	}
	if symbol.IsSourceFile(filepath.ToSlash(real)) || isCitable(file.Path) && filepath.Base(real) == path.Base(file.Path) && checkout.HoldsAbs(root, real) {
		return nil
	}
	return notice.Bad("foreign-file", file.Path+" is a link to a file that is neither source nor one of the project's resources",
		"Replace the link with the file, if it belongs to the project.")
}
