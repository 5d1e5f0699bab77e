package impact

import (
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/testargs"
)

// A testKey tells one test from all others.
type testKey struct {
	top, class graph.Type
	method     graph.Method
}

func keyOf(test framework.Test) testKey { return testKey{test.Top, test.Class, test.Method} }

// Choose describes all of a project's tests for a build tool, with some as chosen.
func Choose(state *program.Program, known []framework.Test, chosen func(framework.Test) bool) (choice testargs.Choice) {
	for _, test := range known {
		described := describe(state, test)
		described.Chosen = chosen(test)
		choice.Tests = append(choice.Tests, described)
	}
	return choice
}

func describe(state *program.Program, test framework.Test) testargs.Test {
	described := testargs.Test{
		Compilation: state.CompilationOf(test.Top.Root()), Dir: test.Top.Root().Dir, Class: test.Class.Name(), Top: test.Top.Name(),
		Whole: test.Whole, Platform: test.Platform, Tags: test.Tags,
	}
	if file, ok := state.FileOf(test.Top); ok {
		described.File = file.Path
	}
	if test.Name() == test.Method.Name() && !test.Suite {
		described.Method = test.Name()
	}
	return described
}

// Choice returns the selection, for a build tool.
func (r *Result) Choice() testargs.Choice {
	selected := map[testKey]bool{}
	for _, test := range r.Tests {
		selected[keyOf(test.Test)] = true
	}
	choice := Choose(r.state, r.Known, func(test framework.Test) bool { return selected[keyOf(test)] })
	choice.All = r.RunAll
	return choice
}

// MavenArguments returns the arguments with which mvn runs the selection.
func (r *Result) MavenArguments() []string {
	return testargs.Arguments(r.state.Model, project.Maven, r.Choice())
}

// GradleArguments returns the arguments with which gradle runs the selection.
func (r *Result) GradleArguments() []string {
	return testargs.Arguments(r.state.Model, project.Gradle, r.Choice())
}
