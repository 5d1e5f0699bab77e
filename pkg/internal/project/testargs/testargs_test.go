package testargs

import (
	"fmt"
	"strings"
	"testing"

	"jatlas/pkg/internal/project"
)

// choose reads tests such as "p.ATest#one+slow", where a leading "-" marks one that is
// not chosen, and "+" a tag. A class's outermost one is its Top, up to a "/".
func choose(text string) (choice Choice) {
	for word := range strings.FieldsSeq(text) {
		word, spared := strings.CutPrefix(word, "-")
		parts := strings.Split(word, "+")
		class, method, _ := strings.Cut(parts[0], "#")
		top, _, _ := strings.Cut(class, "/")
		choice.Tests = append(choice.Tests, Test{
			Compilation: "test", Dir: ".", Class: strings.ReplaceAll(class, "/", "$"), Top: top, Method: method, Tags: parts[1:], Chosen: !spared,
		})
	}
	choice.All = text == ""
	return choice
}

func modelOf(kind project.Kind, tasks ...project.TestTask) *project.Model {
	for i := range tasks {
		tasks[i].Compilations = []string{"test"}
	}
	return &project.Model{
		Builds:  []project.Build{{Kind: kind, Dir: "."}},
		Modules: []*project.Module{{Kind: kind, Dir: ".", BuildDir: ".", Compilations: []*project.Compilation{{ID: "test"}}, Tests: tasks}},
	}
}

type tasksOf = []project.TestTask

func option(name string, values ...string) map[string][]string {
	return map[string][]string{name: values}
}

func TestMaven(t *testing.T) {
	unit := project.TestTask{Runner: surefire, Version: "3.5.3", Phase: "test"}
	with := func(change func(*project.TestTask)) project.TestTask {
		task := unit
		change(&task)
		return task
	}
	integration := with(func(t *project.TestTask) { t.Runner, t.Phase = failsafe, "integration-test" })
	excluding := with(func(t *project.TestTask) { t.Excludes = []string{"**/Manual*", "%regex[.*Slow.*]", "p.sub.C*"} })
	for _, c := range []struct {
		name        string
		tasks       tasksOf
		tests, want string
	}{
		{"methods and classes", tasksOf{unit}, "p.ATest#a p.ATest#b -p.ATest#c p.BTest#a", "test test=p.ATest#a+b,p.BTest"},
		{"an old Surefire", tasksOf{with(func(t *project.TestTask) { t.Version = "2.12.4" })}, "p.ATest#a -p.ATest#c p.BTest#a", "test test=p.ATest,p.BTest"},
		{"a nested test", tasksOf{unit}, "p.ATest/In#a -p.ATest#c p.BTest#a -p.BTest#b", "test test=p.ATest,p.BTest"},
		{"excludes", tasksOf{excluding}, "p.ManualTest#a p.SlowTest#a p.sub.CTest#a p.BTest#a p.Odd#a", "test test=p.BTest"},
		{"only what is excluded", tasksOf{excluding}, "p.ManualTest#a", "test -DskipTests"},
		{"an integration test", tasksOf{unit, integration}, "p.AIT#a -p.BTest#a", "verify test=no-test it.test=p.AIT"},
		{"a unit test beside Failsafe", tasksOf{unit, integration}, "-p.AIT#a p.BTest#a", "test test=p.BTest"},
		{"all, with Failsafe", tasksOf{unit, integration}, "", "verify"},
		{"all", tasksOf{unit}, "", "test"},
		{"a suite file", tasksOf{with(func(t *project.TestTask) { t.Options = option("suiteXmlFiles", "all.xml") })}, "p.Odd#a", "test"},
		{"an execution that excludes it", tasksOf{unit, excluding}, "p.ManualTest#a", "test"},
		{"an odd name", tasksOf{excluding}, "p.A$BTest#a", "test"},
		{"an odd method", tasksOf{unit}, "p.ATest#a`b -p.ATest#c", "test test=p.ATest"},
		{"no record", nil, "p.ATest#a -p.ATest#c", "test test=p.ATest"},
		{"no record, and an integration test", nil, "p.AIT#a", "verify"},
		{"no record, and all", nil, "", "verify"},
	} {
		var words []string
		for _, word := range Arguments(modelOf(project.Maven, c.tasks...), project.Maven, choose(c.tests)) {
			if word != "-D" && !strings.Contains(word, "failIfNo") {
				words = append(words, word)
			}
		}
		if got := strings.Join(words, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestGradle(t *testing.T) {
	plain := project.TestTask{Name: ":test"}
	byFile := tasksOf{{Name: ":test", Excludes: []string{"**/*IT.class"}}, {Name: ":it", Includes: []string{"**/*IT*"}}}
	byTag := tasksOf{{Name: ":test", Options: option("excludeTags", "slow")}, {Name: ":slow", Options: option("includeTags", "slow")}}
	for _, c := range []struct {
		name        string
		tasks       tasksOf
		tests, want string
	}{
		{"methods and classes", tasksOf{plain}, "p.A#a -p.A#c p.B#a p.C/In#a -p.C#a", ":test --tests p.A.a --tests p.B --tests p.C"},
		{"file patterns", byFile, "p.A#a p.BIT#a", ":it --tests p.BIT :test --tests p.A"},
		{"tags", byTag, "p.A#a+slow -p.A#b", ":slow --tests p.A.a"},
		{"an expression of tags", tasksOf{{Name: ":test", Options: option("includeTags", "a & b")}}, "p.A#a", ":test"},
		{"the task's filter", tasksOf{{Name: ":test", Options: option("excludePatterns", "*Manual*")}}, "p.ManualTest#a", "test -x test"},
		{"a disabled task", tasksOf{plain, {Name: ":old", Disabled: true}}, "p.A#a", ":test --tests p.A"},
		{"all", byFile, "", ":it :test"},
		{"an odd project", tasksOf{{Name: ":my app:test"}}, "p.A#a", "test"},
		{"no record", nil, "p.A#a", ":test --tests p.A"},
	} {
		if got := strings.Join(Arguments(modelOf(project.Gradle, c.tasks...), project.Gradle, choose(c.tests)), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestLongArgumentsWiden(t *testing.T) {
	var tests strings.Builder
	for i := range 200 {
		fmt.Fprintf(&tests, "p.C%[1]dTest#aMethodWithAVeryLongNameIndeed -p.C%[1]dTest#other ", i)
	}
	choice := choose(tests.String())
	for kind, task := range map[project.Kind]project.TestTask{project.Maven: {Runner: surefire, Version: "3.5.3"}, project.Gradle: {Name: ":test"}} {
		for limit, want := range map[int][2]int{20_000: {200, 200}, 6_500: {200, 0}, 1_000: {0, 0}} {
			line := strings.Join(newTasks(modelOf(kind, task).Modules, kind).arguments(choice, limit), " ")
			if got := [2]int{strings.Count(line, "p.C"), strings.Count(line, "aMethod")}; got != want || len(line) > limit || !strings.Contains(line, "test") {
				t.Errorf("%s within %d bytes names %v classes and methods in %d, want %v", kind, limit, got, len(line), want)
			}
		}
	}
}
