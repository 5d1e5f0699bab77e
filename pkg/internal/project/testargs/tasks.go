package testargs

import (
	"regexp"
	"slices"
	"strings"

	"jatlas/pkg/internal/project"
)

// tasks holds the test tasks that one tool has in some modules.
type tasks struct {
	tool project.Kind
	all  []*task // with the disabled ones
	// modules and searchers are by the ID of a compilation.
	modules   map[string]*project.Module
	searchers map[string][]*task
	patterns  map[string]*regexp.Regexp
}

type task struct {
	project.TestTask
	module *project.Module // nil if the task is guessed
}

func newTasks(modules []*project.Module, tool project.Kind) *tasks {
	t := &tasks{tool: tool, modules: map[string]*project.Module{}, searchers: map[string][]*task{}, patterns: map[string]*regexp.Regexp{}}
	for _, module := range modules {
		for _, c := range module.Compilations {
			t.modules[c.ID] = module
		}
		for _, recorded := range module.Tests {
			if module.Kind != tool {
				continue
			}
			each := &task{recorded, module}
			t.all = append(t.all, each)
			for _, id := range recorded.Compilations {
				t.searchers[id] = append(t.searchers[id], each)
			}
		}
	}
	return t
}

// A verdict says whether a task runs a test. The least of several holds.
type verdict int

const (
	no verdict = iota
	maybe
	yes
)

func verdictOf(holds bool) verdict {
	if holds {
		return yes
	}
	return no
}

func (v verdict) not() verdict { return yes - v }

// A claim is a task that may run a test. Unless it is sure to, a filter that names
// the test could run what the build would not, or fail for finding nothing.
type claim struct {
	*task
	sure bool
}

// claims returns the tasks that may run a test.
func (t *tasks) claims(test Test) (claims []claim) {
	module := t.modules[test.Compilation]
	if module == nil || module.Kind != t.tool || len(module.Tests) == 0 {
		if t.tool == project.Maven {
			return guessMaven(test)
		}
		return guessGradle(test, module)
	}
	searchers := t.searchers[test.Compilation]
	for _, each := range t.all {
		var runs verdict
		switch {
		case each.Disabled:
		case slices.Contains(searchers, each):
			runs = t.admits(each, test)
		case len(searchers) == 0 && each.module == module, len(each.Options["dependenciesToScan"]) > 0:
			runs = min(maybe, t.admits(each, test))
		}
		if runs != no {
			claims = append(claims, claim{each, runs == yes})
		}
	}
	return claims
}

func (t *tasks) admits(each *task, test Test) verdict {
	admits := t.gradleAdmits
	if t.tool == project.Maven {
		admits = t.surefireAdmits
	}
	return max(admits(each, test, test.Top), min(maybe, admits(each, test, test.Class)))
}

// passes applies a list of what to include, which is all if it is empty, and one
// of what to exclude.
func passes(includes, excludes []string, matches func(pattern string) verdict) verdict {
	included, excluded := verdictOf(len(includes) == 0), no
	for _, pattern := range includes {
		included = max(included, matches(pattern))
	}
	for _, pattern := range excludes {
		excluded = max(excluded, matches(pattern))
	}
	return min(included, excluded.not())
}

// matches reports whether a regular expression matches all of a text.
func (t *tasks) matches(expression, text string) verdict {
	compiled, known := t.patterns[expression]
	if !known {
		compiled, _ = regexp.Compile("^(?:" + expression + ")$") // Java has syntax that Go lacks
		t.patterns[expression] = compiled
	}
	if compiled == nil {
		return maybe
	}
	return verdictOf(compiled.MatchString(text))
}

var antWildcards = strings.NewReplacer(`\*\*/`, `(?:.*/)?`, `\*\*`, `.*`, `\*`, `[^/]*`, `\?`, `[^/]`)

// matchesFile applies one of Ant's patterns to the file of a class.
func (t *tasks) matchesFile(pattern, class string) verdict {
	if pattern = strings.TrimPrefix(strings.ReplaceAll(pattern, `\`, "/"), "/"); strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	return t.matches(antWildcards.Replace(regexp.QuoteMeta(pattern)), classFile(class))
}

func classFile(class string) string { return strings.ReplaceAll(class, ".", "/") + ".class" }
