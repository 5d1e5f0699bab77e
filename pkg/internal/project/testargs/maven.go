package testargs

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/project"
)

const (
	surefire = "surefire"
	failsafe = "failsafe"
)

// maven returns nil if there is no test to run.
func (t *tasks) maven(choice Choice, p precision) []string {
	if choice.All {
		if len(t.all) == 0 || slices.ContainsFunc(t.all, func(each *task) bool { return !each.Disabled && each.isLate() }) {
			return []string{"verify"}
		}
		return []string{"test"}
	}
	goal, chosen := "test", map[string][]Test{}
	precisions := map[string]precision{surefire: p, failsafe: p}
	for _, test := range choice.Tests {
		if !test.Chosen {
			continue
		}
		claims := t.claims(test)
		for _, c := range claims {
			if c.isLate() {
				goal = "verify"
			}
			chosen[c.Runner] = append(chosen[c.Runner], test)
			precisions[c.Runner] = max(precisions[c.Runner], t.closest(c, claims, test))
		}
	}
	if len(chosen) == 0 {
		return nil
	}
	arguments := []string{goal}
	// PowerShell cuts a word that starts with a dash at its first dot, so -D stands alone.
	define := func(properties ...string) {
		for _, property := range properties {
			arguments = append(arguments, "-D", property)
		}
	}
	if p := precisions[surefire]; p != byTask {
		define("test="+surefirePatterns(filters(chosen[surefire], choice.Tests, p)), "surefire.failIfNoSpecifiedTests=false")
	}
	if p := precisions[failsafe]; p != byTask && goal == "verify" {
		define("it.test="+surefirePatterns(filters(chosen[failsafe], choice.Tests, p)), "it.failIfNoSpecifiedTests=false", "failsafe.failIfNoSpecifiedTests=false")
	}
	if len(arguments) > 1 {
		define("failIfNoTests=false")
	}
	return arguments
}

// isLate reports whether "mvn test" stops before the task.
func (t *task) isLate() bool {
	return t.Runner == failsafe || t.Phase == "verify" || strings.HasSuffix(t.Phase, "package") || strings.HasSuffix(t.Phase, "integration-test")
}

// closest returns how closely a runner's filter can name a test. One filter serves
// all executions of the runner, in place of their includes and excludes.
func (t *tasks) closest(c claim, claims []claim, test Test) precision {
	intrudes := slices.ContainsFunc(t.searchers[test.Compilation], func(other *task) bool {
		return other.Runner == c.Runner && !other.Disabled && !slices.ContainsFunc(claims, func(c claim) bool { return c.task == other })
	})
	switch {
	case !c.sure || intrudes || !isPlain(test.Top):
		return byTask
	// Once a filter names any method, it drops the classes that a named class leads to.
	case test.Class != test.Top || test.Method == "":
		return byClass
	// The JUnit Platform needs a later version anyway.
	case !test.Platform && !isAtLeast(c.Version, 2, 20):
		return byClass
	}
	return byMethod
}

func isAtLeast(version string, major, minor int) bool {
	var has [2]int
	_, err := fmt.Sscanf(version, "%d.%d", &has[0], &has[1])
	return err == nil && slices.Compare(has[:], []int{major, minor}) >= 0
}

func surefirePatterns(filters []filter) string {
	if len(filters) == 0 {
		return "no-test" // which no class can be called
	}
	var patterns []string
	for _, f := range filters {
		patterns = append(patterns, strings.TrimSuffix(f.class+"#"+strings.Join(f.methods, "+"), "#"))
	}
	return strings.Join(patterns, ",")
}

// guessMaven serves where the build is not known. Only it can say which runner takes
// a class that is named like an integration test.
func guessMaven(test Test) []claim {
	name, unit := symbol.ClassPart(test.Top), &task{TestTask: project.TestTask{Runner: surefire}}
	if strings.HasSuffix(name, "IT") || strings.HasSuffix(name, "ITCase") || strings.HasPrefix(name, "IT") && !strings.HasSuffix(name, "Test") {
		return []claim{{task: unit}, {task: &task{TestTask: project.TestTask{Runner: failsafe}}}}
	}
	return []claim{{unit, true}}
}

// surefireAdmits leaves groups aside, since they still hold under a filter.
func (t *tasks) surefireAdmits(each *task, _ Test, class string) verdict {
	for _, option := range []string{"suiteXmlFiles", "includesFile", "excludesFile", "test"} {
		if len(each.Options[option]) > 0 {
			return maybe
		}
	}
	includes, excludes := each.Includes, each.Excludes
	switch {
	case slices.ContainsFunc(slices.Concat(includes, excludes), func(pattern string) bool { return strings.HasPrefix(pattern, "!") }):
		return maybe
	case len(includes) > 0:
	case each.Runner == failsafe:
		includes = []string{"IT*", "*IT", "*ITCase"}
	case each.Version == "" || isAtLeast(each.Version, 2, 20):
		includes = []string{"Test*", "*Test", "*Tests", "*TestCase"}
	default:
		includes = []string{"Test*", "*Test", "*TestCase"}
	}
	if len(excludes) == 0 {
		excludes = []string{"*$*"}
	}
	return passes(includes, excludes, func(pattern string) verdict { return t.surefireMatches(pattern, class) })
}

func (t *tasks) surefireMatches(pattern, class string) verdict {
	pattern = strings.TrimSpace(pattern)
	if expression, ok := strings.CutPrefix(pattern, "%regex["); ok {
		if strings.Contains(expression, "#") {
			return maybe
		}
		return t.matches(strings.TrimSuffix(expression, "]"), classFile(class))
	}
	pattern, _, namesMethods := strings.Cut(pattern, "#")
	if strings.Contains(pattern, "${") || namesMethods && pattern == "" {
		return maybe
	}
	// Versions differ on whether this means a package, or a class of any language.
	if pkg, ok := strings.CutSuffix(pattern, ".*"); ok && strings.Contains("."+class, "."+pkg+".") {
		return maybe
	}
	if slices.Contains([]string{".java", ".class", ".*"}, path.Ext(pattern)) {
		pattern = strings.TrimSuffix(pattern, path.Ext(pattern))
	} else if slices.Contains([]string{".kt", ".groovy", ".scala"}, path.Ext(pattern)) {
		return maybe
	}
	if pattern = "**/" + strings.TrimPrefix(strings.ReplaceAll(pattern, ".", "/"), "/"); !strings.HasSuffix(pattern, "/") {
		pattern += ".class"
	}
	if namesMethods {
		return min(maybe, t.matchesFile(pattern, class))
	}
	return t.matchesFile(pattern, class)
}
