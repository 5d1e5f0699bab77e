// Package testargs turns a choice of tests into the arguments with which Maven or
// Gradle runs them, as the project's own test tasks would.
//
// Arguments never leave out a chosen test that the build runs. Where a tool cannot
// be told of just that test, they name its class, or all that its task runs. They
// are plain words, which bash, zsh and PowerShell pass on as they are.
package testargs

import (
	"runtime"
	"slices"
	"strings"
	"unicode"

	"jatlas/pkg/internal/project"
)

// A Test is one test method on one class, or a class whose tests are not known.
type Test struct {
	// Compilation is the ID of the one that holds Class.
	Compilation string
	// Dir is that of its module, and File is its source, or "". They serve where
	// the build's tasks are not known.
	Dir, File string
	// Class is the binary name of the class that it runs on, and Top that of the
	// class which a runner is handed for it.
	Class, Top string
	// Method is "" for a class whose tests are not known.
	Method string
	// Whole says that its runner may know it by another name than its method's.
	Whole bool
	// Platform says that it is written for JUnit Jupiter.
	Platform bool
	// Tags are its tags, categories and groups.
	Tags []string
	// Chosen says that it is to run.
	Chosen bool
}

// A Choice is what is to run.
type Choice struct {
	// Tests are the project's tests. A class is named alone if all of its are chosen.
	Tests []Test
	// All asks for every test that the build runs, whether it is in Tests or not.
	All bool
}

// An Invocation is one run of a build tool, in the folder of its build.
type Invocation struct {
	Kind      project.Kind
	Dir       string
	Arguments []string
}

// Invocations returns a run for each Maven or Gradle build that has a chosen test.
func Invocations(model *project.Model, choice Choice) (all []Invocation) {
	for _, build := range model.Builds {
		if build.Kind != project.Maven && build.Kind != project.Gradle {
			continue
		}
		modules := slices.DeleteFunc(slices.Clone(model.Modules), func(m *project.Module) bool { return m.BuildDir != build.Dir })
		tasks := newTasks(modules, build.Kind)
		own := slices.DeleteFunc(slices.Clone(choice.Tests), func(t Test) bool { return tasks.modules[t.Compilation] == nil })
		if arguments := tasks.arguments(Choice{own, choice.All}, longest()); arguments != nil {
			all = append(all, Invocation{build.Kind, build.Dir, arguments})
		}
	}
	return all
}

// Arguments returns those of one tool, which is Maven or Gradle, goal or task
// included. With no test to run, they run none.
func Arguments(model *project.Model, tool project.Kind, choice Choice) []string {
	switch arguments := newTasks(model.Modules, tool).arguments(choice, longest()); {
	case arguments != nil:
		return arguments
	case tool == project.Maven:
		return []string{"test", "-DskipTests"}
	}
	return []string{"test", "-x", "test"}
}

// Excluded returns a function that reports whether the build is known not to hand
// a test to a runner. A suite may still run it.
func Excluded(model *project.Model) func(Test) bool {
	maven, gradle := newTasks(model.Modules, project.Maven), newTasks(model.Modules, project.Gradle)
	return func(test Test) bool { return len(maven.claims(test)) == 0 || len(gradle.claims(test)) == 0 }
}

// longest is how many bytes the arguments may have. Windows allows a script's
// command 8,191, of which the tool's own launcher needs some. Linux allows one
// argument 128 KB.
func longest() int {
	if runtime.GOOS == "windows" {
		return 6_500
	}
	return 100_000
}

// A precision says how closely a filter names tests.
type precision int

const (
	byMethod precision = iota
	byClass
	byTask
)

// arguments returns the closest that fit, or nil if there is no test to run.
func (t *tasks) arguments(choice Choice, limit int) (arguments []string) {
	for _, p := range []precision{byMethod, byClass, byTask} {
		if t.tool == project.Maven {
			arguments = t.maven(choice, p)
		} else {
			arguments = t.gradle(choice, p, limit)
		}
		if len(strings.Join(arguments, " ")) <= limit {
			break
		}
	}
	return arguments
}

// A filter names a class, and those of its tests to run: all when there are none.
type filter struct {
	class   string
	methods []string
}

// filters names the chosen ones among all tests. A nested class has a $ in its name,
// so its tests are named by the class around it.
func filters(chosen, all []Test, p precision) (found []filter) {
	partial, whole := map[string]bool{}, map[string]bool{}
	for _, test := range all {
		partial[test.Top] = partial[test.Top] || !test.Chosen
	}
	for _, test := range chosen {
		whole[test.Top] = whole[test.Top] || p != byMethod || !partial[test.Top] || test.Whole || test.Class != test.Top || !isPlain(test.Method)
	}
	index := map[string]int{}
	for _, test := range chosen {
		i, known := index[test.Top]
		if !known {
			i, index[test.Top] = len(found), len(found)
			found = append(found, filter{class: test.Top})
		}
		if !whole[test.Top] && !slices.Contains(found[i].methods, test.Method) {
			found[i].methods = append(found[i].methods, test.Method)
		}
	}
	return found
}

// isPlain reports whether a name means nothing to a shell, or to a CI system that
// pastes text into one.
func isPlain(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(c rune) bool {
		return c != '.' && c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c)
	})
}
