package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"
)

//go:embed VisitCalls.java
var asmPeer string

// scanner returns a project that has only a folder of jars, with the JDK indexed.
func (b *bench) scanner(jars string) *project {
	b.project(b.folder("project"), "--no-daemon", "--classes", b.plugin("org.objectweb.asm")).ask("scan")
	return b.project(b.folder("project"), "--classes", jars)
}

// scanAfresh scans into an empty store on some cores, and returns the store's size.
func (p project) scanAfresh(cores int) (scan answer, diskBytes float64) {
	p.ask("clean")
	before := diskUse(p.home)
	p.prefix = onCores(cores)
	scan = p.askWhole("scan", "--no-daemon")
	return scan, diskUse(p.home) - before
}

func (b *bench) indexRows() {
	p, peer := b.scanner(b.corpus()), b.folder("asm")
	classpath := b.plugin("org.objectweb.asm") + string(filepath.ListSeparator) + peer
	timed(b.command(b.tool("javac"), "-cp", classpath, writeFile(peer, "VisitCalls.java", asmPeer)))

	var two, one, floor, asm costs
	var perSite series
	for range b.runs {
		scan, disk := p.scanAfresh(2)
		two.add(scan.cost)
		perSite.add(disk / float64(scan.CallSites))
		alone, _ := p.scanAfresh(1)
		one.add(alone.cost)

		inflated := timed(b.command(append(onCores(1), must(os.Executable()), "-floor", b.corpus())...))
		floor.add(inflated)
		visited := timed(b.command(slices.Concat(onCores(2), []string{b.tool("java")}, quickJVM, []string{"-cp", classpath, "VisitCalls", b.corpus()})...))
		asm.add(visited)
		if string(inflated.output) != fmt.Sprintln(scan.Classes) || string(visited.output) != fmt.Sprintln(scan.Classes, scan.CallSites) {
			failf("jatlas read %d classes with %d calls, the floor %q and ASM %q", scan.Classes, scan.CallSites, inflated.output, visited.output)
		}
	}
	const work = "`scan --classes` of the corpus, "
	b.report(work+"CPU", "s", two.cpu, "the floor", floor.cpu, atMost(2, 1))
	b.report(work+"peak memory", "MB", two.peak, "the limit", series{150}, noMore)
	b.report(work+"disk for a call site", "B", perSite, "the limit", series{50}, noMore)
	b.report(work+"CPU", "s", two.cpu, "ASM", asm.cpu, less)
	b.report(work+"wall time", "s", two.wall, "ASM", asm.wall, less)
	b.report(work+"wall time on one core", "s", one.wall, "itself on two", two.wall,
		target{"at least 1.6", func(ratio float64) bool { return ratio >= 1.6 }})
}

// inflateAll is the floor: it reads a folder of jars and inflates their classes,
// on one thread. It returns the number of classes.
func inflateAll(dir string) (classes int) {
	var buffer []byte
	var visit func(jar []byte)
	visit = func(jar []byte) {
		for _, file := range openZip(jar).File {
			switch filepath.Ext(file.Name) {
			case ".class":
				buffer = inflate(file, buffer)
				classes++
			case ".jar":
				visit(inflate(file, nil))
			}
		}
	}
	for _, path := range jarsIn(dir) {
		visit(must(os.ReadFile(path)))
	}
	return classes
}

func jarsIn(dir string) []string { return must(filepath.Glob(filepath.Join(dir, "*.jar"))) }

func openZip(data []byte) *zip.Reader {
	return must(zip.NewReader(bytes.NewReader(data), int64(len(data))))
}

// inflate returns an entry's content, in buffer if that is large enough.
func inflate(file *zip.File, buffer []byte) []byte {
	content := must(file.Open())
	defer content.Close()
	buffer = slices.Grow(buffer[:0], int(file.UncompressedSize64))[:file.UncompressedSize64]
	must(io.ReadFull(content, buffer))
	return buffer
}

const callgraph2Version = "2.0.1"

// callgraph2Settings turn its value analysis off, which leaves the call graph.
const callgraph2Settings = `parse.method.call.type.value=false
first.parse.init.method.type=false
analyse.field.relationship=false
continue.when.error=true
log.method.spend.time=false
`

func (b *bench) callgraph2Rows() {
	p, tool := b.scanner(b.corpus()), b.folder("callgraph2")
	writeFile(tool, "pom.xml", pom("peer", "<dependencies>"+dependency("com.github.adrninistrator", "java-callgraph2", callgraph2Version)+"</dependencies>"))
	b.dependencies(tool, "copy-dependencies", "-DoutputDirectory=lib")

	var ours, theirs costs
	var ourDisk, theirDisk series
	for range b.runs {
		scan, disk := p.scanAfresh(2)
		ours.add(scan.cost)
		ourDisk.add(disk / (1 << 20))

		// It writes a merged jar beside its input.
		input, output := b.copyOf(b.corpus()), b.folder("callgraph2")
		writeFile(output, "_javacg_config/config.properties", callgraph2Settings+"output.root.path="+output+"\n")
		writeFile(output, "_javacg_config/jar_dir.properties", strings.Join(jarsIn(input), "\n"))
		cmd := b.command(append(onCores(2), b.tool("java"), "-cp", filepath.Join(tool, "lib", "*"), "com.adrninistrator.javacg.stat.JCallGraph")...)
		cmd.Dir = output
		run := timed(cmd)
		theirs.add(run)
		theirDisk.add(diskUse(output) / (1 << 20))
		// It exits with 0 whatever happens.
		if diskUse(output) < float64(scan.CallSites) {
			failf("java-callgraph2 wrote no call graph: %.2000s", run.output)
		}
		check(os.RemoveAll(input))
		check(os.RemoveAll(output))
	}
	const work, against = "`scan --classes` of the corpus, ", "java-callgraph2 " + callgraph2Version
	b.report(work+"CPU", "s", ours.cpu, against, theirs.cpu, target{})
	b.report(work+"peak memory", "MB", ours.peak, against, theirs.peak, target{})
	b.report(work+"disk", "MB", ourDisk, against, theirDisk, target{})
}
