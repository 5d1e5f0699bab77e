package main

import (
	"bytes"
	"encoding/json"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jatlas/jdtls"
)

// largeSources need nothing but each other, compile on JDK 17 and 25, and
// together exceed largeLines.
var largeSources = []string{
	"org.apache.commons:commons-math3:3.6.1", "org.apache.commons:commons-lang3:3.17.0",
	"commons-codec:commons-codec:1.17.1", "commons-net:commons-net:3.11.1", "org.apache.commons:commons-text:1.13.0",
	"commons-io:commons-io:2.18.0", "org.apache.bcel:bcel:6.10.0",
}

const (
	largeLines    = 500_000
	sourceRoot    = "src/main/java"
	seededMethods = 200
)

// largeProject returns one Maven module of real source, imported by its daemon.
func (b *bench) largeProject() *project {
	if b.large != nil {
		return b.large
	}
	dir, jars := b.folder("large"), b.folder("sources")
	for _, artifact := range largeSources {
		b.dependencies(jars, "copy", "-Dartifact="+artifact+":jar:sources", "-DoutputDirectory="+jars)
	}
	lines := 0
	for _, jar := range jarsIn(jars) {
		for _, file := range openZip(must(os.ReadFile(jar))).File {
			if strings.HasPrefix(file.Name, "org/") && strings.HasSuffix(file.Name, ".java") && filepath.IsLocal(file.Name) {
				text := inflate(file, nil)
				lines += bytes.Count(text, []byte("\n"))
				writeFile(dir, sourceRoot+"/"+file.Name, strings.ToValidUTF8(string(text), "?")) // One has comments in Latin-1.
			}
		}
	}
	if log.Printf("the large project has %d lines", lines); lines < largeLines {
		failf("that is fewer than %d", largeLines)
	}
	writeFile(dir, "pom.xml", pom("large", ""))
	b.large = b.project(dir)
	b.large.askWhole("scan")
	return b.large
}

// A declared method is known to both sides.
type declared struct {
	ID, File string
	Line     int
	at       jdtls.Position
}

func (p *project) seededMethods() (chosen []declared) {
	var all []declared
	check(json.Unmarshal(p.askWhole("methods").Methods, &all))
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(len(all)) {
		m := all[i]
		name := m.ID[strings.IndexByte(m.ID, '#')+1 : strings.IndexByte(m.ID, '(')]
		var found bool
		if m.File != "" {
			m.at, found = declaration(filepath.Join(p.dir, m.File), name, m.Line-1, m.Line+1)
		}
		if found {
			if chosen = append(chosen, m); len(chosen) == seededMethods {
				return chosen
			}
		}
	}
	failf("only %d of %d methods were found in their source", len(chosen), len(all))
	return nil
}

func (b *bench) callsRows() {
	p := b.largeProject()
	methods, dir := p.seededMethods(), b.copyOf(p.dir)
	options := b.tuned(dir)
	options.HeapMB = 2048
	server := must(jdtls.Start(b.ctx, options))
	defer kill(server)
	b.awaitSymbol(server, "org.apache.commons.lang3", "CharUtils")
	must(server.Build(b.ctx, false))

	agent := p.agent()
	defer agent.Close()

	pass := func(methods []declared) (commands, tools, theirs float64) {
		ourSites, theirSites := 0, 0
		began := time.Now()
		for _, m := range methods {
			for _, caller := range must(server.IncomingCalls(b.ctx, filepath.Join(dir, m.File), m.at)) {
				theirSites += len(caller.Sites)
			}
		}
		theirs = time.Since(began).Seconds()
		var answers []answer
		for _, m := range methods {
			a := p.askWhole("callers", m.ID)
			commands, ourSites, answers = commands+a.wall, ourSites+len(a.Calls), append(answers, a)
		}
		for i, m := range methods {
			tools += agent.timeCallers(m.ID, answers[i])
		}
		log.Printf("%d methods: jatlas lists %d calls in %.1f s, and JDT.LS %d in %.1f s", len(methods), ourSites, commands, theirSites, theirs)
		if ourSites == 0 || theirSites == 0 {
			failf("one side found no caller at all")
		}
		return commands, tools, theirs
	}
	pass(methods[:seededMethods/4]) // to warm both up
	var commands, tools, theirs series
	for range b.runs {
		command, tool, their := pass(methods)
		commands.add(command)
		tools.add(tool)
		theirs.add(their)
	}
	const work, against = "`callers` of 200 methods through the daemon, on 500,000 lines, ", "JDT.LS's incoming calls, warm"
	b.report(work+"over MCP", "s", tools, against, theirs, atMost(1, 10))
	b.report(work+"from 200 new processes", "s", commands, against, theirs, target{})
}

// An edit adds one more call of a method each time it is made.
type edit struct {
	file, after, statement string
	callee, caller         string
	made                   int
}

func (e *edit) make(p *project) {
	before, rest, found := strings.Cut(string(must(os.ReadFile(filepath.Join(p.dir, e.file)))), e.after)
	if !found {
		failf("%s lacks %q", e.file, e.after)
	}
	writeFile(p.dir, e.file, before+e.after+"\n"+e.statement+rest)
}

// time returns the seconds from the write to an answer that shows the new call.
func (e *edit) time(p *project) float64 {
	began := time.Now()
	e.make(p)
	e.made++
	p.callers(e.callee, e.caller, e.made)
	return time.Since(began).Seconds()
}

func (b *bench) editRow() {
	p := b.largeProject()
	e := edit{
		file: sourceRoot + "/org/apache/commons/lang3/CharUtils.java", after: "boolean isAscii(final char ch) {", statement: "BooleanUtils.negate(true);",
		callee: "org.apache.commons.lang3.BooleanUtils#negate", caller: "org.apache.commons.lang3.CharUtils#isAscii(",
	}
	e.time(p) // the JVM may have stopped meanwhile
	var ours, theirs series
	for range b.runs {
		theirs.add(timed(b.command(slices.Concat([]string{b.tool("java")}, quickJVM, []string{
			"-jar", b.plugin("org.eclipse.jdt.core.compiler.batch"), "-17", "-nowarn", "-proc:none", "-encoding", "UTF-8",
			"-d", b.folder("ecj"), filepath.Join(p.dir, sourceRoot),
		})...)).wall)
		ours.add(e.time(p))
	}
	b.report("From an edit of one method there to a fresh `callers`", "s", ours, "a full ECJ batch compile", theirs, atMost(1, 50))
}
