package main

import (
	"encoding/json"
	"io/fs"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// probe is a method that no project is likely to call.
const probe = "java.lang.Thread#dumpStack"

// buildRows compares the import of the folder that the user gave with its own build.
func (b *bench) buildRows() {
	if b.folderGiven == "" {
		log.Print("the build rows need -project, and are left out")
		return
	}
	var ours, theirs, peak, inSecond, secondJVMs series
	var p, second *project
	var built string
	for range b.runs {
		if p != nil { // The next clone would start from its cache.
			p.ask("clean")
			second.ask("clean")
		}
		p, built, second = b.project(b.freshCopy()), b.freshCopy(), b.project(b.freshCopy())
		theirs.add(b.watch(func() { b.ownBuild(built) }).cpu)
		first := b.watch(func() { p.askWhole("callers", probe, "--no-daemon") })
		ours.add(first.cpu)
		peak.add(first.peak)
		again := b.watch(func() { second.askWhole("callers", probe, "--no-daemon") })
		inSecond.add(again.cpu)
		secondJVMs.add(float64(again.jvms))
	}
	name := filepath.Base(b.folderGiven)
	b.report("The first complete `callers` on "+name+", CPU", "s", ours, "its own compile of main and tests", theirs, atMost(2, 1))
	b.report("The memory of all its processes at once", "MB", peak, "3 GB", series{3072}, noMore)
	b.report("The same in a second clone, CPU", "s", inSecond, "the first clone", ours, atMost(1, 10))
	b.report("JVMs that the second clone starts", "JVMs", secondJVMs, "one", series{1}, atMost(0, 1))

	indexed, written := p.indexedClasses(), namedClasses(built, nameInOutput)
	extra, missing := difference(indexed, written), difference(written, indexed)
	if len(extra)+len(missing) > 0 {
		log.Printf("only indexed: %.1500v\nonly written by the build: %.1500v", extra[:min(len(extra), 20)], missing[:min(len(missing), 20)])
	}
	b.report("Named classes that only one side has", "classes", series{float64(len(extra) + len(missing))},
		"those that its own build writes", series{float64(len(written))}, atMost(0, 1))
	unchanged := b.watch(func() { p.askWhole("callers", probe, "--no-daemon") })
	b.report("JVMs that a question starts when nothing has changed", "JVMs", series{float64(unchanged.jvms)}, "one", series{1}, atMost(0, 1))

	defer p.stop()
	logs, e := p.buildLogs(), p.anyEdit()
	p.stop()
	first := e.time(p)
	var edits series
	for range max(b.runs, 3) {
		edits.add(e.time(p))
	}
	if !maps.Equal(logs, p.buildLogs()) {
		failf("an edit of %s ran the build tool", e.file)
	}
	b.report("From an edit to a fresh `callers`, with no process running", "s", series{first}, "the CPU of its own compile", theirs, target{})
	b.report("From an edit of one method to a fresh `callers`, with no build tool run", "s", edits, "the CPU of its own compile", theirs, target{})
	b.report("The first `diagnostics` after that", "s", series{p.ask("diagnostics").wall}, "the CPU of its own compile", theirs, target{})
}

// freshCopy returns a clone of the given folder, or a copy if it is no repository.
func (b *bench) freshCopy() string { return b.cloneOf(b.folderGiven) }

func (b *bench) cloneOf(folder string) string {
	if _, err := os.Stat(filepath.Join(folder, ".git")); err != nil {
		return b.copyOf(folder)
	}
	dir := filepath.Join(b.folder("clone"), filepath.Base(folder))
	timed(b.command("git", "clone", "-q", folder, dir))
	return dir
}

// ownBuild compiles main code and tests, on a JVM that is tuned as jatlas's are.
func (b *bench) ownBuild(dir string) {
	words, flags := strings.Fields(b.ownCommand), strings.Join(quickJVM, " ")
	if _, err := os.Stat(filepath.Join(dir, "pom.xml")); len(words) == 0 && err == nil {
		words = []string{"mvn", "-B", "-q", "test-compile"}
	} else if len(words) == 0 {
		words = []string{"gradle", "--no-daemon", "--no-build-cache", "-q", "testClasses"}
	}
	cmd := b.command(words...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "JAVA_TOOL_OPTIONS="+flags)
	timed(cmd)
}

var (
	buildOutput = regexp.MustCompile(`(?:^|/)(?:target/(?:test-)?classes|build/classes/\w+/\w+)/(.*)`)
	// Compilers number anonymous and local classes as they like, and differ on
	// which package-info files get a class.
	unnamed  = regexp.MustCompile(`\$\d|(?:package|module)-info\.class$`)
	versions = regexp.MustCompile(`^META-INF/versions/\d+/`)
)

// nameInOutput returns a class file's path in the output folder that holds it, or "".
func nameInOutput(file string) string {
	if match := buildOutput.FindStringSubmatch(file); match != nil && !strings.HasPrefix(file, "buildSrc/") {
		return versions.ReplaceAllString(match[1], "")
	}
	return ""
}

func namedClasses(dir string, nameOf func(file string) string) map[string]bool {
	names := map[string]bool{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(file string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(file, ".class") && !unnamed.MatchString(file) && nameOf(file) != "" {
			names[nameOf(file)] = true
		}
		return nil
	})
	return names
}

func difference(a, b map[string]bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(a)), func(name string) bool { return b[name] })
}

func (p *project) indexedClasses() map[string]bool {
	all := map[string]bool{}
	for _, build := range p.ask("status").Builds {
		for _, module := range build.Modules {
			for _, compilation := range module.Compilations {
				maps.Copy(all, namedClasses(compilation.Output, func(file string) string { return file }))
			}
		}
	}
	return all
}

// buildLogs returns when each build's log was last written.
func (p *project) buildLogs() map[string]int64 {
	times := map[string]int64{}
	for _, build := range p.ask("status").Builds {
		if build.Log != "" {
			times[build.Log] = must(os.Stat(build.Log)).ModTime().UnixNano()
		}
	}
	return times
}

// anyEdit returns an edit of a seeded method of the project's main Java code. It passes
// over a file that a step reads to write classes, whose edit only the build tool can answer.
func (p *project) anyEdit() *edit {
	var all []declared
	check(json.Unmarshal(p.askWhole("methods").Methods, &all))
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(len(all)) {
		m := all[i]
		text, err := os.ReadFile(filepath.Join(p.dir, m.File))
		if err != nil || !strings.Contains(m.File, "src/main/java/") || strings.Contains(m.ID, "<") || m.Line < 1 {
			continue
		}
		name, _, _ := strings.Cut(m.ID[strings.IndexByte(m.ID, '#')+1:], "(")
		lines := strings.SplitAfter(string(text), "\n")[m.Line-1:]
		header := strings.TrimSpace(lines[0])
		if len(lines) > 1 && strings.TrimSpace(lines[1]) == "{" {
			header = strings.TrimSpace(lines[0] + lines[1])
		}
		if strings.Contains(header, " "+name+"(") && strings.HasSuffix(header, "{") && strings.Count(string(text), header) == 1 {
			e := &edit{file: m.File, after: header, statement: "java.lang.Thread.dumpStack();", callee: probe, caller: m.ID}
			if !p.leavesStale(e, string(text)) {
				return e
			}
			log.Printf("an edit of %s needs the build tool, so another is timed", m.File)
		}
	}
	failf("no method of %s can be edited", p.dir)
	return nil
}

// leavesStale tries an edit, and puts the file's text back.
func (p *project) leavesStale(e *edit, text string) bool {
	e.make(p)
	notes := p.ask("callers", probe).Notes
	writeFile(p.dir, e.file, text)
	p.askWhole("callers", probe) // or the same edit would find itself compiled
	return slices.ContainsFunc(notes, func(n note) bool { return n.Code == "stale-bytecode" })
}
