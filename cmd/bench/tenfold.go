package main

import (
	"fmt"
	"strings"
)

// The smaller of the two generated programs has this many of each thing.
const tenfoldBase = 200

// tenfoldSources returns a program, by file, with n each of: implementations that call
// their own interface, methods of one class, and classes in a chain of calls.
func tenfoldSources(n, revision int) map[string]string {
	classes := map[string]string{
		"Task": "interface Task { int run(Task next); }",
		"End":  "class End { static int stop() { return 0; } }",
		"Main": "class Main { public static void main(String[] args) { Step0.go(); } }",
	}
	var methods strings.Builder
	for i := range n {
		next, more := fmt.Sprintf("Step%d.go()", i+1), ""
		if i == n-1 {
			next, more = "End.stop()", " + End.stop()"
		}
		classes[fmt.Sprint("Task", i)] = fmt.Sprintf("class Task%d implements Task { public int run(Task next) { return next.run(this)%s; } }", i, more)
		classes[fmt.Sprint("Step", i)] = fmt.Sprintf("class Step%d { static int go() { return %s + %d; } }", i, next, revision)
		fmt.Fprintf(&methods, "    int m%d() { return m%d(); }\n", i, (i+1)%n)
	}
	classes["Large"] = "class Large {\n" + methods.String() + "}"
	files := map[string]string{}
	for name, text := range classes {
		files[sourceRoot+"/p/"+name+".java"] = "package p;\n\n" + text + "\n"
	}
	return files
}

// tenfoldProject returns that program, compiled and indexed, with its chain changed
// since the last commit.
func (b *bench) tenfoldProject(n int) *project {
	dir, classes := b.folder("tenfold"), b.folder("classes")
	for name, text := range tenfoldSources(n, 1) {
		writeFile(dir, name, text)
	}
	git := []string{"git", "-C", dir, "-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "commit.gpgsign=false"}
	for _, words := range [][]string{{"init", "-q"}, {"add", "."}, {"commit", "-qm", "base"}} {
		timed(b.command(append(git, words...)...))
	}
	var list strings.Builder
	for name, text := range tenfoldSources(n, 2) {
		fmt.Fprintf(&list, "%q\n", writeFile(dir, name, text))
	}
	timed(b.command(b.tool("javac"), "-J"+quickJVM[0], "-J"+quickJVM[1], "-g", "-d", classes, "@"+writeFile(b.folder("list"), "files", list.String())))
	p := b.project(dir, "--classes", classes)
	p.askWhole("scan", "--no-daemon")
	return p
}

// tenfoldRows asks the same questions of a generated program and of one ten times its size.
func (b *bench) tenfoldRows() {
	ask := func(args ...string) func(*project) cost {
		return func(p *project) cost { return p.askRows(args...).cost }
	}
	small, large := b.tenfoldProject(tenfoldBase), b.tenfoldProject(10*tenfoldBase)
	for _, question := range []struct {
		work string
		ask  func(*project) cost
	}{
		{"implementations: `impact`", ask("impact", "p.Task0#run")},
		{"implementations: `callers --depth 0`", ask("callers", "p.Task0#run", "--depth", "0")},
		{"implementations: `callees --depth 0`", ask("callees", "p.Task0#run", "--depth", "0")},
		{"implementations: `path`", ask("path", "p.Task0#run", "p.End#stop")},
		{"implementations: a transitive rule", func(p *project) cost { return p.breakRule(transitiveRule("p.Task*", "p.End")) }},
		{"changed files: `impact`", ask("impact")},
		{"methods of a class: `impact`", ask("impact", "p.Large")},
		{"methods of a class: `describe`", ask("describe", "p.Large")},
		{"methods of a class: `callers`", ask("callers", "p.Large")},
		{"depth: `impact`", ask("impact", "p.End#stop")},
		{"depth: `callees --depth 0`", ask("callees", "p.Main#main", "--depth", "0")},
		{"depth: `path`", ask("path", "p.Main#main", "p.End#stop")},
	} {
		var one, ten costs
		for range b.runs {
			one.add(question.ask(small))
			ten.add(question.ask(large))
		}
		b.report("10 times the "+question.work+", CPU", "s", ten.cpu, "itself", one.cpu, atMost(15, 1))
	}
}
