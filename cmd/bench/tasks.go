package main

import (
	"bytes"
	"cmp"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// A taskSet is the tasks for one real project, as a file in the folder of tasks has them.
type taskSet struct {
	Name string
	// Has is a path by which the project is known.
	Has   string
	Tasks []task `toml:"task"`
	// Sizes compare one call's bytes with a command's.
	Sizes []struct {
		Name, Against, Command string
		Call                   toolCall
	} `toml:"size"`
	// Pages count the places of a task that one call gives.
	Pages []struct {
		Name, Task string
		Call       toolCall
	} `toml:"page"`
}

// A task is a question, its answer, and two ways to it. Each step of a way uses only what
// the question and the steps before it gave.
type task struct {
	Name, Ask string
	// Input takes the place of an argument that is "INPUT".
	Input string
	// Edit is made before the task, and undone after it.
	Edit *struct{ File, Old, New string }
	// Places, as in "Order.java:3,9", and Want, patterns, must all be in what a way prints.
	// Never is what jatlas must not print; grep's reader is left to sort that out.
	Places, Want, Never []string
	Jatlas              []toolCall
	// Grep has a shell command for each call. What does not wait for an answer shares a call.
	Grep []string
}

// grepTools give grep its best form: tracked files only, each path once, and with -p and -W
// git's own idea of a Java method. "show FILE LINES" reads a file that is known by its name.
const grepTools = `g() { git -c core.attributesFile="$ATTRIBUTES" grep -n --heading "$@" || true; }
show() { for f in $(git ls-files "*/$1"); do echo "$f"; grep -n '' "$f" | sed -n "$2p"; done; }
`

// An effort is what one way through some tasks took.
type effort struct{ calls, bytes, right float64 }

func (e *effort) add(other effort) {
	e.calls, e.bytes, e.right = e.calls+other.calls, e.bytes+other.bytes, e.right+other.right
}

// taskRows does each task of the given projects through MCP, and with grep and file reads.
func (b *bench) taskRows() {
	if b.taskProjects == "" {
		log.Print("skipped: name the projects' folders with -projects")
		return
	}
	var ours, theirs effort
	count := 0.0
	table := "| Project | Task | jatlas: calls | bytes | grep: calls | bytes | Fewer bytes |\n|---|---|--:|--:|--:|--:|---|\n"
	for folder := range strings.SplitSeq(b.taskProjects, ",") {
		set := b.tasksFor(folder)
		b.withTaskRunner(folder, func(r taskRunner) {
			for _, t := range set.Tasks {
				j, g := r.do(t)
				ours.add(j)
				theirs.add(g)
				count++
				winner := map[int]string{-1: "jatlas", 0: "neither", 1: "grep"}[cmp.Compare(j.bytes, g.bytes)]
				table += fmt.Sprintf("| %s | %s | %.0f | %.0f | %.0f | %.0f | %s |\n", set.Name, t.Name, j.calls, j.bytes, g.calls, g.bytes, winner)
			}
			r.singleCalls(set)
		})
	}
	fmt.Printf("\n%s\n", table)
	all := target{"1", func(ratio float64) bool { return ratio == 1 }}
	b.report("An agent's tasks: those that jatlas gets right", "tasks", series{ours.right}, "all", series{count}, all)
	b.report("An agent's tasks: calls", "calls", series{ours.calls}, "grep and file reads", series{theirs.calls}, less)
	b.report("An agent's tasks: bytes read", "B", series{ours.bytes}, "grep and file reads", series{theirs.bytes}, atMost(1, 2))
	if theirs.right < count {
		failf("grep's way misses the answer of %.0f tasks, so it is no fair peer", count-theirs.right)
	}
}

func (b *bench) tasksFor(folder string) taskSet {
	for _, set := range readTaskSets(b.taskFolder) {
		if _, err := os.Stat(filepath.Join(folder, set.Has)); err == nil {
			return set
		}
	}
	failf("%s has no tasks for the project in %s", b.taskFolder, folder)
	return taskSet{}
}

func readTaskSets(folder string) (sets []taskSet) {
	for _, file := range must(filepath.Glob(filepath.Join(folder, "*.toml"))) {
		var set taskSet
		if err := toml.NewDecoder(bytes.NewReader(must(os.ReadFile(file)))).DisallowUnknownFields().Decode(&set); err != nil {
			failf("%s: %v", file, err)
		}
		sets = append(sets, set)
	}
	return sets
}

// A taskRunner has a clone of a project, imported, and an MCP client of it.
type taskRunner struct {
	*project
	client     agent
	attributes string
}

func (b *bench) withTaskRunner(folder string, work func(taskRunner)) {
	p := b.project(b.cloneOf(folder))
	defer p.stop()
	p.ask("scan")
	r := taskRunner{p, p.agent(), writeFile(b.folder("git"), "attributes", "*.java diff=java\n")}
	defer r.client.Close()
	work(r)
}

func (r taskRunner) shell(command string) string {
	cmd := r.b.command("bash", "-ec", grepTools+command)
	cmd.Dir, cmd.Env = r.dir, append(os.Environ(), "ATTRIBUTES="+r.attributes)
	return string(timed(cmd).output)
}

func (r taskRunner) do(t task) (ours, theirs effort) {
	if t.Edit != nil {
		before := string(must(os.ReadFile(filepath.Join(r.dir, t.Edit.File))))
		if !strings.Contains(before, t.Edit.Old) {
			failf("%s lacks %q, so the project is at another commit than its tasks", t.Edit.File, t.Edit.Old)
		}
		writeFile(r.dir, t.Edit.File, strings.Replace(before, t.Edit.Old, t.Edit.New, 1))
		defer writeFile(r.dir, t.Edit.File, before)
	}
	var answers, outputs []string
	for _, call := range t.Jatlas {
		call.Args = maps.Clone(call.Args)
		for name, value := range call.Args {
			if value == "INPUT" {
				call.Args[name] = t.Input
			}
		}
		answers = append(answers, r.client.call(call))
	}
	for _, command := range t.Grep {
		outputs = append(outputs, r.shell(command))
	}
	return r.judge(t, "jatlas", answers, append(t.Never, "(?m)^Incomplete:")), r.judge(t, "grep", outputs, nil)
}

func (r taskRunner) judge(t task, way string, outputs, never []string) effort {
	text := strings.Join(outputs, "")
	if r.b.verbose {
		fmt.Printf("---- %s, by %s:\n%s", t.Ask, way, text)
	}
	faults := missingPlaces(text, t.Places)
	for _, pattern := range t.Want {
		if !regexp.MustCompile(pattern).MatchString(text) {
			faults = append(faults, pattern)
		}
	}
	for _, pattern := range never {
		if found := regexp.MustCompile(pattern).FindString(text); found != "" {
			faults = append(faults, "the absence of "+found)
		}
	}
	e := effort{calls: float64(len(outputs)), bytes: float64(len(text)), right: 1}
	if faults != nil {
		log.Printf("%s: the answer by %s lacks %s", t.Name, way, strings.Join(faults, "; "))
		e.right = 0
	}
	return e
}

func (r taskRunner) singleCalls(set taskSet) {
	for _, size := range set.Sizes {
		r.b.report(size.Name, "B", series{float64(len(r.client.call(size.Call)))}, size.Against, series{float64(len(r.shell(size.Command)))}, less)
	}
	for _, page := range set.Pages {
		places := set.Tasks[slices.IndexFunc(set.Tasks, func(t task) bool { return t.Name == page.Task })].Places
		all, missing := len(missingPlaces("", places)), len(missingPlaces(r.client.call(page.Call), places))
		r.b.report(page.Name, "sites", series{float64(all - missing)}, "all", series{float64(all)}, target{"1", func(ratio float64) bool { return ratio == 1 }})
	}
}

// placeMark finds a file's name, or lines as jatlas or grep gives them. Of grep's, those
// that only name the method around a match are not places.
var placeMark = regexp.MustCompile(`(?m)(\w+\.(?:java|xml|sql|html))(?:\s|$)|(\w+\.(?:java|xml|sql|html))?:(\d+(?:,\d+)*)(?:\s|$)|^(\d+)[-:\t]`)

// missingPlaces returns those that a text lacks. A line belongs to the file that was named last.
func missingPlaces(text string, places []string) (missing []string) {
	found, file := map[string]bool{}, ""
	for _, mark := range placeMark.FindAllStringSubmatch(text, -1) {
		file = cmp.Or(mark[1], mark[2], file)
		for line := range strings.SplitSeq(mark[3]+mark[4], ",") {
			found[file+":"+line] = true
		}
	}
	for _, place := range places {
		name, lines, _ := strings.Cut(place, ":")
		for line := range strings.SplitSeq(lines, ",") {
			if !found[name+":"+line] {
				missing = append(missing, name+":"+line)
			}
		}
	}
	return missing
}
