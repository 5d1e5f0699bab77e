package main

import (
	"fmt"
	"log"
	"os"
)

const (
	// A question with a small answer, in the corpus and in its multiples.
	corpusCallee = "org.eclipse.jdt.ls.core.internal.handlers.InitHandler#triggerInitialization"
	corpusCaller = "org.eclipse.jdt.ls.core.internal.handlers."

	memoryLimitMB = 1024
)

// queryTimes are in milliseconds. An unchanged scan is the freshness check alone.
type queryTimes struct{ callers, freshness, noDaemon series }

// add asks a project whose daemon is running, and then stops that.
func (q *queryTimes) add(p *project, callee, caller string) (peak float64) {
	defer p.stop()
	p.callers(callee, caller, 1)
	// The two take turns, since a new daemon gets quicker as its heap settles.
	var scans series
	q.callers.add(typical(func() answer {
		scans.add(1000 * p.askWhole("scan").wall)
		return p.callers(callee, caller, 1)
	}))
	q.freshness.add(scans.median())
	peak = p.peak()
	p.stop()
	q.noDaemon.add(typical(func() answer { return p.callers(callee, caller, 1, "--no-daemon") }))
	return peak
}

func (b *bench) reportQueries(input string, big queryTimes, against string, small queryTimes, noDaemon target) {
	// What the freshness check has grown by is taken off.
	growth := max(0, big.freshness.median()-small.freshness.median())
	b.report(input+"small `callers` through the daemon, freshness check aside", "ms", series{big.callers.median() - growth}, against, small.callers, atMost(2, 1))
	b.report(input+"the same with its freshness check", "ms", big.callers, against, small.callers, target{})
	b.report(input+"the same from a new process, no daemon", "ms", big.noDaemon, against, small.noDaemon, noDaemon)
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
	b.reportQueries(input, big.queries, "the corpus", small.queries, atMost(5, 1))
	b.report(input+"peak memory of the scan or the daemon", "MB", big.peak, "the limit", series{memoryLimitMB}, less)
}
