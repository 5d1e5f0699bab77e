package jdtls

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

type command struct {
	Name      string `json:"command"`
	Arguments []any  `json:"arguments"`
}

// Execute runs one of the server's commands and decodes its JSON result into
// result, which may be nil. Field names are matched exactly. See [URI] for
// arguments that name files.
func (s *Server) Execute(ctx context.Context, result any, name string, arguments ...any) error {
	return s.call(ctx, protocol.MethodWorkspaceExecuteCommand, command{name, arguments}, result)
}

// URI spells a path as the server's commands take it.
func URI(path string) string { return string(uri.File(path)) }

// Projects returns the folders of the imported Java projects, in order.
func (s *Server) Projects(ctx context.Context) ([]string, error) {
	var uris []uri.URI
	if err := s.Execute(ctx, &uris, "java.project.getAll"); err != nil {
		return nil, err
	}
	var dirs []string
	for _, u := range uris {
		dirs = append(dirs, pathOf(u))
	}
	slices.Sort(dirs)
	return dirs, nil
}
