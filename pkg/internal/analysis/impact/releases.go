package impact

import (
	"slices"

	"jatlas/pkg/internal/graph"
)

// A multi-release jar has classes that no classpath shows. They run wherever a test uses the jar.

func (a *Analysis) isVersioned(root *graph.Root) bool {
	for _, c := range a.state.Model.Compilations() {
		if c.Versioned && c.ID == a.state.CompilationOf(root) {
			return true
		}
	}
	return false
}

// versionedBeside returns the roots of such classes in the modules whose main code is on a classpath.
func (a *Analysis) versionedBeside(cp *graph.Classpath) (versioned []*graph.Root) {
	roots := a.state.Graph.Roots()
	for _, root := range roots {
		isBase := func(base *graph.Root) bool {
			return base.Origin == graph.Project && base.Dir == root.Dir && !base.Test && cp.HoldsRoot(base)
		}
		if root.Origin == graph.Project && a.isVersioned(root) && slices.ContainsFunc(roots, isBase) {
			versioned = append(versioned, root)
		}
	}
	return versioned
}

// widenIfItHides widens for a file whose classes take the place of namesakes, since no call names them.
func (a *Analysis) widenIfItHides(file *compiledFile) {
	hides := func(t graph.Type) bool { return len(a.state.Graph.Named(t.Name())) > 1 && a.isVersioned(t.Root()) }
	if !a.sought[file.Path] && slices.ContainsFunc(file.classes, hides) {
		a.widenAround(file.Path, file.Path+" changed and takes the place of another release's class")
	}
	a.sought[file.Path] = true
}
