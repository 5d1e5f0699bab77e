package jdtls

import (
	"context"
	"fmt"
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
	var text string
	if err := s.call(ctx, "java/classFileContents", map[string]string{"uri": URI(target)}, &text); err != nil {
		return "", err
	}
	// When the decompiler gives up, its header is followed by Java's "null".
	if _, body, _ := strings.Cut(text, "\n"); text == "" || body == "null" {
		return "", fmt.Errorf("JDT.LS could not decompile %s", outermost)
	}
	return text, nil
}
