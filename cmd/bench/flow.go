package main

import (
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A route is an entry point as an answer lists it.
type route struct {
	Label, Method, File string
	Line                int
}

// flowRows asks for the flow of each route of the given project.
func (b *bench) flowRows() {
	if b.folderGiven == "" {
		log.Print("skipped: name an application with -project")
		return
	}
	p := b.project(b.freshCopy())
	defer p.stop()
	routes := p.ask("entrypoints", "--kind", "http", "--exclude-tests").EntryPoints
	if len(routes) == 0 {
		failf("%s has no routes", b.folderGiven)
	}
	var largest float64
	slowest, worst := routes[0], 0.0
	for _, r := range routes {
		text := timed(p.prepare(b.command(p.binary, "--project", p.dir, "flow", r.Label)))
		largest = max(largest, float64(len(text.output)))
		if size := float64(len(p.ask("flow", r.Label).output)); size > worst {
			slowest, worst = r, size
		}
	}
	b.report("The longest text of a route's `flow`", "B", series{largest}, "the limit", series{4096}, noMore)
	var flows, callers series
	for range b.runs {
		flows.add(typical(func() answer { return p.ask("flow", slowest.Label) }))
		callers.add(typical(func() answer { return p.ask("callers", slowest.Method) }))
	}
	b.report("`flow` of the route with the largest answer, "+slowest.Label+", through the daemon", "ms", flows, "`callers` of its handler", callers, atMost(5, 1))
	if b.earlier != "" {
		b.editAgainstEarlier(p, slowest)
	}
}

// editAgainstEarlier adds a call to a handler, in turn under each binary.
func (b *bench) editAgainstEarlier(p *project, handler route) {
	old := b.project(b.freshCopy())
	old.binary, old.home = b.earlier, b.folder("home")
	defer old.stop()
	lines := strings.SplitAfter(string(must(os.ReadFile(filepath.Join(p.dir, handler.File)))), "\n")
	opening := slices.IndexFunc(lines[handler.Line-1:], func(line string) bool { return strings.HasSuffix(strings.TrimSpace(line), "{") })
	if opening < 0 {
		failf("the body of %s was not found", handler.Method)
	}
	ours := edit{
		file: handler.File, after: strings.Join(lines[:handler.Line+opening], ""), statement: "Thread.dumpStack();",
		callee: "java.lang.Thread#dumpStack", caller: handler.Method,
	}
	theirs := ours
	var now, before series
	for run := range b.runs + 1 {
		if a, z := ours.time(p), theirs.time(old); run > 0 { // the first starts the JVMs
			now.add(a)
			before.add(z)
		}
	}
	b.report("From an edit of that handler to a fresh `callers`", "s", now, "the earlier binary", before, atMost(3, 2))
}
