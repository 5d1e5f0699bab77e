package graph_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/archive"
	"jatlas/pkg/internal/java/symbol"
)

var javaBase struct {
	once sync.Once
	root *graph.Root
}

func jdkRoot(t *testing.T) *graph.Root {
	javaBase.once.Do(func() {
		jdk, err := archive.OpenJDK(fixture.JDK(t, "17"))
		fixture.Check(t, err)
		defer jdk.Close()
		builder := segment.NewBuilder(false, framework.Watch())
		for _, class := range jdk.Classes() {
			if class.Module == "java.base" || class.Module == "java.compiler" || class.Module == "java.xml" {
				data, err := jdk.Read(class)
				fixture.Check(t, err)
				fixture.Check(t, builder.AddClass(data))
			}
		}
		parts, _ := builder.Finish()
		javaBase.root = &graph.Root{Origin: graph.JDK, Units: []*segment.Segment{segment.FromParts(parts)}}
	})
	return javaBase.root
}

func rootOf(t *testing.T, path string, origin graph.Origin) *graph.Root {
	dir := path
	if archive.IsJar(path) {
		dir = fixture.Unzip(t, path)
	}
	unit := segment.FromParts(partsOf(t, dir))
	unit.SetClassFiles(func(name string) ([]byte, error) {
		return os.ReadFile(filepath.Join(dir, strings.ReplaceAll(name, ".", "/")+".class"))
	})
	return &graph.Root{Path: path, Origin: origin, Units: []*segment.Segment{unit}}
}

// partsOf indexes a class folder or a jar.
func partsOf(t *testing.T, path string) [segment.NumParts][]byte {
	dir := path
	if archive.IsJar(path) {
		dir = fixture.Unzip(t, path)
	}
	builder := segment.NewBuilder(true, framework.Watch())
	for _, file := range fixture.Files(t, dir, "") {
		data, err := os.ReadFile(file)
		fixture.Check(t, err)
		if name := filepath.ToSlash(file[len(dir)+1:]); archive.IsClass(name) {
			fixture.Check(t, builder.AddClass(data))
		} else if framework.Watch().WantsResource(name, true) {
			builder.AddResource(name, data)
		}
	}
	parts, _ := builder.Finish()
	return parts
}

func snapshotOf(t *testing.T, project string, libraries ...string) *graph.Snapshot {
	roots := []*graph.Root{rootOf(t, project, graph.Project), jdkRoot(t)}
	for _, path := range libraries {
		roots = append(roots, rootOf(t, path, graph.Library))
	}
	return graph.New(roots, nil)
}

func methodsOf(class graph.Type) (nodes []graph.Node) {
	for m := range class.Methods() {
		if !m.Generated() {
			nodes = append(nodes, m.Node())
		}
	}
	return nodes
}

func node(t *testing.T, snapshot *graph.Snapshot, id string) graph.Node {
	t.Helper()
	owner, _, _ := symbol.Split(id)
	for _, class := range snapshot.Named(owner) {
		for _, n := range methodsOf(class) {
			if n.ID() == id {
				return n
			}
		}
	}
	t.Fatalf("no method %s", id)
	return graph.Node{}
}

func walk(t *testing.T, walker *graph.Walker, start graph.Node, direction graph.Direction, depth int) (edges []graph.Edge) {
	fixture.Check(t, walker.Walk(t.Context(), []graph.Node{start}, direction, depth, func(edge graph.Edge, _ int) bool {
		if edge.Kind != graph.Contains {
			edges = append(edges, edge)
		}
		return true
	}))
	return edges
}

// touchedMethods runs Java in dir and returns the methods that it executed.
func touchedMethods(t *testing.T, snapshot *graph.Snapshot, dir string, args ...string) map[graph.Method]bool {
	flags := []string{"-Xint", "-XX:+UnlockDiagnosticVMOptions", "-XX:+LogTouchedMethods", "-XX:+PrintTouchedMethodsAtExit",
		"-Dsun.reflect.noInflation=true"} // the JVM does not log what it calls natively
	touched := map[graph.Method]bool{}
	for line := range strings.Lines(fixture.Java(t, dir, append(flags, args...)...)) {
		owner, member, _ := strings.Cut(strings.TrimSpace(line), ".")
		name, descriptor, _ := strings.Cut(member, ":")
		for _, class := range snapshot.Named(strings.ReplaceAll(owner, "/", ".")) {
			if m, ok := class.Declared(name, descriptor); ok {
				touched[m] = true
			}
		}
	}
	return touched
}
