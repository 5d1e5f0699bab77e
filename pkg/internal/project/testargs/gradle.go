package testargs

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/project"
)

// gradle returns nil if there is no test to run. A filter only narrows what a task
// runs, and fails the task if it leaves nothing.
func (t *tasks) gradle(choice Choice, p precision, limit int) (arguments []string) {
	chosen, sure := map[string][]Test{}, map[string]bool{}
	for _, test := range choice.Tests {
		if !test.Chosen && !choice.All {
			continue
		}
		for _, c := range t.claims(test) {
			chosen[c.Name], sure[c.Name] = append(chosen[c.Name], test), sure[c.Name] || c.sure
		}
	}
	if choice.All {
		p = byTask
		for _, each := range t.all {
			if !each.Disabled && len(each.Compilations) > 0 {
				chosen[each.Name] = nil
			}
		}
		if len(t.all) == 0 || len(chosen) == 0 {
			// The plain name means that task of every project, whatever they are called.
			maps.DeleteFunc(chosen, func(name string, _ []Test) bool { return strings.HasSuffix(name, ":test") })
			chosen["test"] = nil
		}
	}
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		if !isPlain(taskPunctuation.Replace(name)) {
			return t.everyGradleTask(chosen)
		}
		arguments = append(arguments, name)
		if p == byTask || !sure[name] || slices.ContainsFunc(chosen[name], func(test Test) bool { return !isGradlePattern(test.Top) }) {
			continue
		}
		for _, f := range filters(chosen[name], choice.Tests, p) {
			if len(f.methods) == 0 {
				arguments = append(arguments, "--tests", f.class)
			}
			for _, method := range f.methods {
				arguments = append(arguments, "--tests", f.class+"."+method)
			}
		}
	}
	if p == byTask && len(strings.Join(arguments, " ")) > limit {
		return t.everyGradleTask(chosen)
	}
	return arguments
}

// everyGradleTask names tasks without their projects, which runs them in all. That
// is short, and leaves out a project's odd name. It does not reach an included build,
// whose tasks keep their paths.
func (t *tasks) everyGradleTask(chosen map[string][]Test) (names []string) {
	for name := range chosen {
		included := slices.ContainsFunc(t.all, func(each *task) bool { return each.Name == name && len(each.Options["includedBuild"]) > 0 })
		if !included {
			name = name[strings.LastIndexByte(name, ':')+1:]
		}
		// Gradle takes the start of a name for it, or says that it is ambiguous.
		parts := strings.Split(name, ":")
		for i, part := range parts {
			if odd := strings.IndexFunc(part, func(c rune) bool { return c != '-' && !isPlain(string(c)) }); odd >= 0 {
				parts[i] = part[:odd]
			}
		}
		names = append(names, cmp.Or(strings.Join(parts, ":"), "check"))
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

var taskPunctuation = strings.NewReplacer(":", "", "-", "")

// isGradlePattern reports whether a class's name, as a filter, means that class.
// Gradle takes one that starts with a capital for a name without its package.
func isGradlePattern(class string) bool {
	return isPlain(class) && (!startsWithCapital(class) || symbol.Package(class) == "")
}

func startsWithCapital(text string) bool { return strings.IndexFunc(text, unicode.IsUpper) == 0 }

// guessGradle serves where the build is not known: a project is named after its
// folder, and a task after its source set.
func guessGradle(test Test, module *project.Module) []claim {
	selector, name := strings.ReplaceAll(path.Join("/", test.Dir), "/", ":"), "test"
	if module != nil && module.Kind == project.Gradle {
		selector = cmp.Or(module.Selector, selector)
	}
	if parts := strings.Split(strings.TrimPrefix(test.File, test.Dir+"/"), "/"); len(parts) > 3 && parts[0] == "src" && parts[1] != "main" {
		name = parts[1]
	}
	return []claim{{&task{TestTask: project.TestTask{Name: strings.TrimSuffix(selector, ":") + ":" + name}}, true}}
}

func (t *tasks) gradleAdmits(each *task, test Test, class string) verdict {
	options := each.Options
	if len(options["suiteXmlFiles"]) > 0 {
		return maybe
	}
	runs := min(
		passes(each.Includes, each.Excludes, func(pattern string) verdict { return t.matchesFile(pattern, class) }),
		passes(options["includePatterns"], options["excludePatterns"], func(pattern string) verdict { return t.matchesName(pattern, class, test) }),
		passes(options["includeEngines"], options["excludeEngines"], func(engine string) verdict {
			if test.Platform && (engine == "junit-jupiter" || engine == "junit-vintage") {
				return verdictOf(engine == "junit-jupiter")
			}
			return maybe
		}))
	for _, kind := range []string{"Tags", "Categories", "Groups"} {
		runs = min(runs, passes(options["include"+kind], options["exclude"+kind], func(tag string) verdict {
			if test.Method == "" || !isPlain(strings.ReplaceAll(tag, "-", "")) {
				return maybe // its tags are not known, or this is an expression
			}
			return verdictOf(slices.Contains(test.Tags, tag))
		}))
	}
	return runs
}

// matchesName applies a pattern of a task's own filter.
func (t *tasks) matchesName(pattern, class string, test Test) verdict {
	if startsWithCapital(pattern) {
		class = symbol.ClassPart(class)
	}
	expression := strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")
	found := max(t.matches(expression, class), t.matches(expression, class+"."+test.Method))
	if test.Method == "" || strings.Contains(pattern, "[") {
		return max(found, maybe)
	}
	return found
}
