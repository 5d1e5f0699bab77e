package impact

import (
	"slices"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/project"
)

// A multi-release jar has classes that no classpath shows. They run wherever a test uses the jar.

// findVersioned returns the roots of such classes.
func (a *Analysis) findVersioned() []*graph.Root {
	ids := map[string]bool{}
	for module, c := range a.state.Model.Compilations() {
		// Gradle does not say which source sets its jars pack.
		ids[c.ID] = c.Versioned || module.Kind == project.Gradle && !c.Test && c.Name != "main"
	}
	return slices.DeleteFunc(slices.Clone(a.state.Graph.Roots()), func(root *graph.Root) bool {
		return root.Origin != graph.Project || !ids[a.state.CompilationOf(root)]
	})
}

// versionedBeside returns those in the modules whose main code is on a classpath.
func (a *Analysis) versionedBeside(cp *graph.Classpath) []*graph.Root {
	return slices.DeleteFunc(slices.Clone(a.versioned()), func(root *graph.Root) bool {
		return !slices.ContainsFunc(a.state.Graph.Roots(), func(base *graph.Root) bool {
			return base.Origin == graph.Project && base.Dir == root.Dir && !base.Test && cp.HoldsRoot(base)
		})
	})
}

// widenIfItHides widens for a file whose classes take the place of namesakes, since no call names them.
func (a *Analysis) widenIfItHides(file *compiledFile) {
	hides := func(t graph.Type) bool {
		return len(a.state.Graph.Named(t.Name())) > 1 && slices.Contains(a.versioned(), t.Root())
	}
	if !a.hiding[file] && slices.ContainsFunc(file.classes, hides) {
		a.hiding[file] = true
		a.widenAround(file.Path, file.Path+" changed and takes the place of another release's class")
	}
}
