package jdtls

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// Decompile returns Java source for one top-level class, wherever its bytes
// came from. Classes holds that class and those nested in it, by binary name.
// It needs no project.
func (s *Server) Decompile(ctx context.Context, classes map[string][]byte) (string, error) {
	dir, err := os.MkdirTemp(s.options.Data, "decompile")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	var outermost, target string
	for name, content := range classes {
		file := name[strings.LastIndexAny(name, `./\`)+1:] + ".class"
		if err := os.WriteFile(filepath.Join(dir, file), content, 0o600); err != nil {
			return "", err
		}
		if outermost == "" || len(name) < len(outermost) {
			outermost, target = name, filepath.Join(dir, file)
		}
	}
	return s.contents(ctx, URI(target), outermost)
}

// LibrarySource returns the source file of a top-level class on a project's
// classpath or in its JDK. It comes from attached sources, which the build tool
// may download first, or else from the decompiler. If several libraries hold
// the class, jar chooses among them; it may be empty.
func (s *Server) LibrarySource(ctx context.Context, name, jar string) (text string, decompiled bool, err error) {
	found, err := s.searchSymbols(ctx, name, false)
	if err != nil {
		return "", false, err
	}
	for _, symbol := range found {
		rest, inLibrary := strings.CutPrefix(symbol.Location.URI, "jdt://contents/")
		library, _, _ := strings.Cut(rest, "/")
		library, _ = url.PathUnescape(library)
		if inLibrary && strings.TrimPrefix(symbol.Container+"."+symbol.Name, ".") == name && (jar == "" || library == filepath.Base(jar)) {
			text, err = s.contents(ctx, symbol.Location.URI, name)
			return text, strings.HasPrefix(text, decompilerHeader), err
		}
	}
	return "", false, fmt.Errorf("JDT.LS knows no library class %s", name)
}

const decompilerHeader = "// Source code is decompiled from a .class file"

func (s *Server) contents(ctx context.Context, uri, name string) (string, error) {
	var text string
	if err := s.call(ctx, "java/classFileContents", map[string]string{"uri": uri}, &text); err != nil {
		return "", err
	}
	// When the decompiler gives up, its header is followed by Java's "null".
	if _, body, _ := strings.Cut(text, "\n"); text == "" || body == "null" {
		return "", fmt.Errorf("JDT.LS could not decompile %s", name)
	}
	return text, nil
}
