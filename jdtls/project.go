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

// A Project is one module as the server has imported it.
type Project struct {
	// JDK is the home of the JDK that it is compiled against.
	JDK string
	// Output receives the classes of source folders that name no other.
	Output string
	// Natures tell the build tool, as "org.eclipse.m2e.core.maven2Nature" does.
	Natures []string
	// Classpath is in order, and leaves out the JDK and a source folder that is
	// the project's own folder.
	Classpath []Entry
	// Options holds the compiler options that were asked for.
	Options map[string]string
}

// EntryKind tells what a classpath entry is.
type EntryKind int

// The kinds of classpath entry.
const (
	LibraryEntry EntryKind = iota + 1
	ProjectEntry
	SourceEntry
)

// An Entry is one element of a project's classpath.
type Entry struct {
	Kind EntryKind `json:"kind"`
	// Path is a library or a source folder, or "/" and another project's name.
	Path string `json:"path"`
	// Output is where a source folder is compiled to, if not the project's Output.
	Output string `json:"output"`
	// Attributes include "test", "gradle_scope" and "maven.groupId".
	Attributes map[string]string `json:"attributes"`
}

// Project describes the project in dir, with the named compiler options, such
// as "org.eclipse.jdt.core.compiler.source".
func (s *Server) Project(ctx context.Context, dir string, options ...string) (*Project, error) {
	const prefix = "org.eclipse.jdt.ls.core."
	var reply struct {
		JDK       string   `json:"org.eclipse.jdt.ls.core.vm.location"`
		Output    string   `json:"org.eclipse.jdt.ls.core.outputPath"`
		Natures   []string `json:"org.eclipse.jdt.ls.core.natureIds"`
		Classpath []Entry  `json:"org.eclipse.jdt.ls.core.classpathEntries"`
	}
	keys := []string{prefix + "vm.location", prefix + "outputPath", prefix + "natureIds", prefix + "classpathEntries"}
	if err := s.Execute(ctx, &reply, "java.project.getSettings", URI(dir), keys); err != nil {
		return nil, err
	}
	project := &Project{JDK: reply.JDK, Output: reply.Output, Natures: reply.Natures, Classpath: reply.Classpath}
	if len(options) > 0 {
		if err := s.Execute(ctx, &project.Options, "java.project.getSettings", URI(dir), options); err != nil {
			return nil, err
		}
	}
	return project, nil
}

// UpdateProjects reads the build files of the projects in dirs again, and
// returns when their classpaths are current. Report edits to those files with
// [Server.Changed] first.
func (s *Server) UpdateProjects(ctx context.Context, dirs ...string) error {
	if err := s.await(ctx, s.settled.done); err != nil {
		return err
	}
	var identifiers []protocol.TextDocumentIdentifier
	for _, dir := range dirs {
		identifiers = append(identifiers, protocol.TextDocumentIdentifier{URI: uri.File(dir)})
	}
	// The server's receipt does not say which update it is for. So they take
	// turns, and one that its caller gave up keeps its turn until it has ended.
	select {
	case s.updating <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	receipt := newEvent()
	s.mu.Lock()
	s.updated = receipt
	s.mu.Unlock()
	go func() {
		defer func() { <-s.updating }()
		ctx := context.WithoutCancel(ctx)
		if s.notify(ctx, "java/projectConfigurationsUpdate", map[string]any{"identifiers": identifiers}) == nil {
			_ = s.await(ctx, receipt.done)
		}
	}()
	return s.await(ctx, receipt.done)
}
