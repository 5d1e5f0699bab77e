package impact

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/program"
)

// maxFilter keeps the filters within what an operating system lets one command
// have. Past it, whole classes are named.
const maxFilter = 100_000

// A filter names a class, and those of its tests to run: all when there are none.
type filter struct {
	class   graph.Type
	methods []string
}

// filters names the selected tests. A runner takes a class with its nested ones,
// so only a class that is selected with all of them is named alone.
func (r *Result) filters() []filter {
	unselected := map[graph.Type]int{}
	for _, test := range r.Known {
		unselected[test.Top]++
	}
	size := 0
	for _, test := range r.Tests {
		unselected[test.Top]--
		size += len(test.Class.Name()) + len(test.Method.Name())
	}
	var filters []filter
	for _, test := range r.Tests {
		if len(filters) == 0 || filters[len(filters)-1].class != runnable(test.Test) {
			filters = append(filters, filter{class: runnable(test.Test)})
		}
		last := &filters[len(filters)-1]
		if name := test.Method.Name(); unselected[test.Top] > 0 && size <= maxFilter && !slices.Contains(last.methods, name) {
			last.methods = append(last.methods, name)
		}
	}
	return filters
}

// runnable returns the class by which a runner finds a test. A nested class that
// is inherited can only be reached through the outermost class.
func runnable(test framework.Test) graph.Type {
	if strings.HasPrefix(test.Class.Name()+"$", test.Top.Name()+"$") {
		return test.Class
	}
	return test.Top
}

// plain puts a wildcard for each character that a shell, or a CI system that
// pastes text into one, would take for its own, such as the $ of a nested class.
func plain(name string, wildcard rune) string {
	return strings.Map(func(c rune) rune {
		if c == '.' || c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) {
			return c
		}
		return wildcard
	}, name)
}

// MavenArguments returns the arguments with which mvn runs just the selection.
func (r *Result) MavenArguments() []string {
	switch {
	case r.RunAll:
		return []string{"test"}
	case len(r.Tests) == 0:
		return []string{"test", "-DskipTests"}
	}
	var patterns []string
	for _, f := range r.filters() {
		for i, method := range f.methods {
			f.methods[i] = plain(method, '?')
		}
		pattern := plain(f.class.Name(), '?')
		if len(f.methods) > 0 {
			pattern += "#" + strings.Join(f.methods, "+")
		}
		patterns = append(patterns, pattern)
	}
	return []string{"test", "-Dtest=" + strings.Join(patterns, ","), "-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false"}
}

// GradleArguments returns the arguments with which gradle runs just the
// selection.
func (r *Result) GradleArguments(state *program.Program) []string {
	switch {
	case r.RunAll:
		return []string{"test"}
	case len(r.Tests) == 0:
		return []string{"test", "-x", "test"}
	}
	byTask := map[string][]string{}
	for _, f := range r.filters() {
		task, class := gradleTask(state, f.class), plain(f.class.Name(), '*')
		if len(f.methods) == 0 {
			byTask[task] = append(byTask[task], "--tests", class)
		}
		for _, method := range f.methods {
			byTask[task] = append(byTask[task], "--tests", class+"."+plain(method, '*'))
		}
	}
	var arguments []string
	for _, task := range slices.Sorted(maps.Keys(byTask)) {
		arguments = append(append(arguments, task), byTask[task]...)
	}
	return arguments
}

// gradleTask returns the task that runs a class.
func gradleTask(state *program.Program, class graph.Type) string {
	var path string
	if file, ok := state.FileOf(class); ok {
		path = file.Path
	}
	return state.Sources.GradleTestTask(class.Root().Dir, path)
}
