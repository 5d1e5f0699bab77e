package framework_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
)

// facts returns all that the package finds, one fact to a line, each starting
// with its kind.
func facts(s *graph.Snapshot) []string {
	var lines []string
	for _, entry := range s.Model().EntryPoints {
		lines = append(lines, entry.Kind+" "+entry.Method.ID()+" "+entry.Label)
	}
	view := s.View(graph.Options{})
	for t := range s.Types(graph.Project) {
		for m := range t.Methods() {
			if m.Generated() {
				continue
			}
			for _, edge := range view.Callees(m.Node()) {
				line := fmt.Sprintf("%s %s -> %s", edge.Kind, m.ID(), edge.To.ID())
				if place := s.Model().Places[edge.To.ID()]; place.Resource != "" {
					line += fmt.Sprintf(" %s:%d", place.Resource, place.Line)
				}
				lines = append(lines, line)
			}
		}
	}
	for _, test := range framework.Tests(s) {
		name := test.Class.Name() + "#" + test.Method.Name()
		lines = append(lines, "runs "+name, "needs "+name+list(test.Fixtures, func(m graph.Method) string {
			if strings.HasPrefix(m.Name(), "<") {
				return ""
			}
			return " " + m.ID()
		}))
		if test.Context {
			lines = append(lines, "context "+name)
		}
	}
	for _, m := range framework.Starters(s) {
		lines = append(lines, "starts "+m.ID())
	}
	for _, managed := range framework.ManagedTypes(s) {
		name := managed.Type.Name()
		lines = append(lines, fmt.Sprintf("managed %s %s%s", managed.Role, name,
			list(managed.Methods, func(m graph.Method) string { return " " + strings.TrimPrefix(m.ID(), name) })))
	}
	return lines
}

func list(methods []graph.Method, spell func(graph.Method) string) string {
	var words []string
	for _, m := range methods {
		words = append(words, spell(m))
	}
	slices.Sort(words)
	return strings.Join(words, "")
}

// A case's header says "check KIND...". The facts of those kinds must be
// exactly the header's own lines and, after "oracle CLASS ARG", the lines that
// this program prints. So every near miss in the sources is checked too.
func TestCases(t *testing.T) {
	t.Parallel()
	jars, oracle, l := frameworkJars(t), oracles(t), newLoader(t)
	directive := regexp.MustCompile(`(?m)^(check|oracle) (.*)$`)
	for _, path := range fixture.Files(t, "testdata/cases", ".txtar") {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			text, err := os.ReadFile(path)
			fixture.Check(t, err)
			classpath := joinPaths(append(slices.Clip(jars), oracle)...)
			classes := fixture.Javac(t, fixture.Unpack(t, string(text)), "-proc:none", "-cp", classpath)
			header := string(txtar.Parse(text).Comment)
			var kinds []string
			for _, match := range directive.FindAllStringSubmatch(header, -1) {
				if words := strings.Fields(match[2]); match[1] == "check" {
					kinds = words
				} else {
					header += fixture.Java(t, classes, "-cp", joinPaths(classes, classpath), "oracle."+words[0], words[1])
				}
			}
			expectSame(t, only(strings.Split(header, "\n"), kinds...), only(facts(l.snapshot(t, []string{classes}, jars)), kinds...))
		})
	}
}
