package internal_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layers lists the folders from the top down. A package may import its own layer
// and those below it.
var layers = []string{
	"cmd", "pkg/internal/dist", "pkg/internal/acceptance", "pkg/cli", "pkg/internal/serve", "pkg/internal/query", "pkg/internal/format",
	"pkg/internal/workspace", "pkg/internal/testrun", "pkg/internal/analysis", "pkg/internal/program", "pkg/internal/framework",
	"pkg/internal/graph", "pkg/internal/index", "pkg/internal/compiler", "pkg/internal/project", "pkg/internal/java",
	"pkg/internal/fixture", "pkg/internal/config", "pkg/internal/charset", "pkg/internal/notice", "pkg/classfile", "jdtls", "internal", "docs",
}

func layerOf(name string) int {
	return slices.IndexFunc(layers, func(layer string) bool { return strings.HasPrefix(name+"/", layer+"/") })
}

// eachFile parses the Go files of the repository, without tests.
func eachFile(t *testing.T, visit func(name string, file *ast.File)) {
	t.Helper()
	repository, seen := os.DirFS("../.."), 0
	err := fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "testdata", "node_modules"}, entry.Name()):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		text, err := fs.ReadFile(repository, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
		if seen++; err == nil {
			visit(name, file)
		}
		return err
	})
	if err != nil || seen == 0 {
		t.Fatalf("read %d files: %v", seen, err)
	}
}

func TestImportsPointDown(t *testing.T) {
	eachFile(t, func(name string, file *ast.File) {
		if layerOf(name) < 0 {
			t.Errorf("%s is in no layer", name)
		}
		for _, spec := range file.Imports {
			imported, own := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "jatlas/")
			if own && layerOf(imported) < layerOf(name) {
				t.Errorf("%s imports %s, which is above it", name, imported)
			}
		}
	})
}

// TestKnowledgeStaysInItsLayer looks at the strings that code can compare with. Text
// for a reader, which has a space in it, may name anything, and so may an example
// of a source file's path.
func TestKnowledgeStaysInItsLayer(t *testing.T) {
	// These make sample projects, or drive other programs.
	outside := []string{"cmd", "jdtls", "pkg/internal/fixture", "pkg/internal/dist", "pkg/internal/acceptance"}
	for _, rule := range []struct {
		names  *regexp.Regexp
		owners []string
	}{
		{
			regexp.MustCompile(`pom\.xml|\.gradle(\.kts)?(/|$)|gradle\.properties|\.mvn\b|buildSrc|(^|/)target/|test-classes|src/(main|test)\b`),
			[]string{"pkg/internal/project"},
		},
		{
			regexp.MustCompile(`org[./](springframework|junit|testng|mybatis|apache[./]ibatis|hibernate|mockito)|(jakarta|javax)[./](ws|servlet|persistence|inject|ejb)`),
			[]string{"pkg/internal/framework", "pkg/internal/project"}, // build tools have plugins of those names
		},
	} {
		known := false
		eachFile(t, func(name string, file *ast.File) {
			below := func(dir string) bool { return strings.HasPrefix(name, dir+"/") }
			ast.Inspect(file, func(node ast.Node) bool {
				literal, ok := node.(*ast.BasicLit)
				if !ok || literal.Kind != token.STRING {
					return true
				}
				text, _ := strconv.Unquote(literal.Value)
				switch {
				case !rule.names.MatchString(text) || strings.Contains(text, " ") || strings.HasSuffix(text, ".java"):
				case slices.ContainsFunc(rule.owners, below):
					known = true
				case !slices.ContainsFunc(outside, below):
					t.Errorf("%s knows %q, which belongs in %s", name, text, rule.owners[0])
				}
				return true
			})
		})
		if !known {
			t.Errorf("%s has no name that matches %s", rule.owners[0], rule.names)
		}
	}
}
