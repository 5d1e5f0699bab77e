package main

import (
	"fmt"
	"log"
	"path/filepath"
)

// editsInARound is enough for the store to fill up and be compacted.
const editsInARound = 1000

// growthRows compare the most that a project takes in a second round of edits
// with the most that it took in the first.
func (b *bench) growthRows() {
	var memory, store, cache [2]series
	for range b.runs {
		p := b.project(b.modules(4))
		defer p.stop()
		for round := range 2 {
			var largestStore, largestCache float64
			for i := range editsInARound {
				method := fmt.Sprint("edit", round*editsInARound+i)
				writeFile(p.dir, "m3/"+sourceRoot+"/m3/Edited.java", "package m3; class Edited { void "+method+"() { m1.C0.run(0); } }")
				p.callers("m1.C0#run", "m3.Edited#"+method+"(", 1)
				if i%20 == 0 {
					index := p.ask("status").Index
					largestStore = max(largestStore, index.SizeBytes)
					largestCache = max(largestCache, diskUse(filepath.Dir(index.Dir), index.Dir))
				}
			}
			memory[round].add(p.peak())
			store[round].add(largestStore / (1 << 20))
			cache[round].add(largestCache / (1 << 20))
		}
		p.stop()
		log.Printf("%d edits made", 2*editsInARound)
	}
	const work, against = "A second thousand edits: ", "the first thousand"
	b.report(work+"peak memory of the daemon and its JVM", "MB", memory[1], against, memory[0], atMost(1.3, 1))
	b.report(work+"the store at its largest", "MB", store[1], against, store[0], atMost(1.3, 1))
	b.report(work+"the rest of the project's cache", "MB", cache[1], against, cache[0], atMost(1.3, 1))
}
