package main

import (
	"fmt"
	"log"
	"strings"
)

const (
	fewModules    = 20
	manyModules   = 200
	moduleClasses = 25
)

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
	b.reportQueries(input, many.queries, against, few.queries, target{})
	b.report(input+"from an edit to a fresh `callers`", "ms", many.edit, against, few.edit, target{})
	b.report(input+"peak memory of the daemon and its JVM", "MB", many.peak, "the limit", series{memoryLimitMB}, less)
}
