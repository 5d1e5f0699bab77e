package main

import (
	"fmt"
	"log"
	"os"
	"strings"
)

const (
	// A question with a small answer, in the corpus and in its multiples.
	corpusCallee = "org.eclipse.jdt.ls.core.internal.handlers.InitHandler#triggerInitialization"
	corpusCaller = "org.eclipse.jdt.ls.core.internal.handlers."

	memoryLimitMB = 2048
	fewModules    = 20
	manyModules   = 200
	moduleClasses = 25
)

// queryTimes are in milliseconds. An unchanged scan is the freshness check alone.
type queryTimes struct{ callers, freshness, noDaemon series }

// add asks a project whose daemon is running, and then stops that.
func (q *queryTimes) add(p *project, callee, caller string) (peak float64) {
	defer p.stop()
	p.callers(callee, caller, 1)
	q.callers.add(typical(func() answer { return p.callers(callee, caller, 1) }))
	q.freshness.add(typical(func() answer { return p.askWhole("scan") }))
	peak = p.peak()
	p.stop()
	q.noDaemon.add(typical(func() answer { return p.callers(callee, caller, 1, "--no-daemon") }))
	return peak
}

func (b *bench) reportQueries(input string, big queryTimes, against string, small queryTimes) {
	// What the freshness check has grown by is taken off.
	growth := max(0, big.freshness.median()-small.freshness.median())
	b.report(input+"small `callers` through the daemon, freshness check aside", "ms", series{big.callers.median() - growth}, against, small.callers, atMost(2, 1))
	b.report(input+"the same with its freshness check", "ms", big.callers, against, small.callers, target{})
	b.report(input+"the same from a new process, no daemon", "ms", big.noDaemon, against, small.noDaemon, target{})
}

func (b *bench) scaleRows(times int) {
	jars := b.multiply(times)
	defer os.RemoveAll(jars)
	sides := [...]struct {
		*project
		wall, cpu, peak series
		queries         queryTimes
		classes         int
	}{{project: b.scanner(b.corpus())}, {project: b.scanner(jars)}}
	small, big := &sides[0], &sides[1]
	for range b.runs {
		for i := range sides {
			side := &sides[i]
			scan, _ := side.scanAfresh(2)
			log.Printf("%d classes in %.1f s; %d of %d units reused", scan.Classes, scan.wall, scan.ReusedUnits, scan.Units)
			side.classes = scan.Classes
			side.wall.add(1e6 * scan.wall / float64(scan.Classes))
			side.cpu.add(1e6 * scan.cpu / float64(scan.Classes))
			side.peak.add(max(scan.peak, side.queries.add(side.project, corpusCallee, corpusCaller)))
		}
		if big.classes != times*small.classes {
			failf("%d classes are not %d times %d", big.classes, times, small.classes)
		}
	}
	big.ask("clean")
	input := fmt.Sprintf("%d times the corpus: ", times)
	b.report(input+"`scan`, wall time for a class", "µs", big.wall, "the corpus", small.wall, atMost(1.3, 1))
	b.report(input+"`scan`, CPU for a class", "µs", big.cpu, "the corpus", small.cpu, atMost(1.3, 1))
	b.reportQueries(input, big.queries, "the corpus", small.queries)
	b.report(input+"peak memory of the scan or the daemon", "MB", big.peak, "the limit", series{memoryLimitMB}, less)
}

// modules generates a Maven build in which module i uses module (i-1)/2.
func (b *bench) modules(count int) string {
	dir := b.folder("modules")
	var list strings.Builder
	for m := range count {
		name, parent, dependencies := fmt.Sprint("m", m), fmt.Sprint("m", (m-1)/2), ""
		if fmt.Fprintf(&list, "<module>%s</module>", name); m > 0 {
			dependencies = "<dependencies>" + dependency("bench", parent, "1") + "</dependencies>"
		}
		writeFile(dir, name+"/pom.xml", pom(name, dependencies))
		for c := range moduleClasses {
			writeFile(dir, fmt.Sprintf("%s/%s/%s/C%d.java", name, sourceRoot, name, c), fmt.Sprintf(`package %s;

public class C%d {
    public static int run(int n) {
        return n <= 0 ? 0 : C%d.next(n) + %s.C%[2]d.run(n - 1);
    }

    static int next(int n) {
        return String.valueOf(n).length();
    }
}
`, name, c, (c+1)%moduleClasses, parent))
		}
	}
	writeFile(dir, "pom.xml", pom("all", "<packaging>pom</packaging><modules>"+list.String()+"</modules>"))
	return dir
}

func (b *bench) moduleRows() {
	const callee, caller = "m1.C0#run", "m3.C0#run"
	sides := [...]struct {
		modules           int
		first, edit, peak series
		queries           queryTimes
	}{{modules: fewModules}, {modules: manyModules}}
	few, many := &sides[0], &sides[1]
	warmUp := b.project(b.modules(4))
	defer warmUp.stop()
	warmUp.callers(callee, caller, 1)
	warmUp.stop()
	for range b.runs {
		for i := range sides {
			side := &sides[i]
			p := b.project(b.modules(side.modules))
			defer p.stop()
			first := p.callers(callee, caller, 1)
			log.Printf("%d modules in %.1f s", side.modules, first.wall)
			side.first.add(1000 * first.wall / float64(side.modules*moduleClasses))
			e := edit{file: "m4/" + sourceRoot + "/m4/C1.java", after: "int next(int n) {", statement: "m1.C0.run(0);", callee: callee, caller: "m4.C1#next"}
			e.time(p)
			side.edit.add(1000 * e.time(p))
			side.peak.add(side.queries.add(p, callee, caller))
		}
	}
	input, against := fmt.Sprint(manyModules, " modules: "), fmt.Sprint(fewModules, " modules")
	b.report(input+"first `callers`, wall time for a class", "ms", many.first, against, few.first, atMost(1.3, 1))
	b.reportQueries(input, many.queries, against, few.queries)
	b.report(input+"from an edit to a fresh `callers`", "ms", many.edit, against, few.edit, target{})
	b.report(input+"peak memory of the daemon and its JVM", "MB", many.peak, "the limit", series{memoryLimitMB}, less)
}
