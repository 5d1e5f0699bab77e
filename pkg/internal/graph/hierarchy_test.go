package graph_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
)

// hierarchy describes a random family of types over two packages, in the form
// that testdata/RunHierarchies.java reads. Interfaces declare the methods face0
// and face1. Classes declare those, and own with any visibility.
func hierarchy(random *rand.Rand, family string) string {
	const invokevirtual, invokeinterface = 182, 185
	var spec, sites strings.Builder
	var interfaces, classes []string
	pick := func(flags ...segment.Flags) segment.Flags { return flags[random.IntN(len(flags))] }
	for i := range 12 {
		isInterface := i < 4
		name := fmt.Sprintf("%s/%c/T%d", family, 'a'+random.IntN(2), i)
		access, super := segment.Public|pick(0, 0, segment.Abstract), "java/lang/Object"
		if isInterface {
			access |= segment.Interface | segment.Abstract
		} else if len(classes) > 0 && random.IntN(6) > 0 {
			super = classes[max(0, len(classes)-1-random.IntN(3))]
		}
		fmt.Fprintf(&spec, "type %s %d %s", name, access, super)
		for _, parent := range interfaces {
			if random.IntN(4) == 0 {
				spec.WriteString(" " + parent)
			}
		}
		spec.WriteString("\n")

		methods, opcode := []string{"face0", "face1"}, invokeinterface
		if isInterface {
			interfaces = append(interfaces, name)
		} else {
			classes, methods, opcode = append(classes, name), append(methods, "own"), invokevirtual
		}
		for _, method := range methods {
			for _, pkg := range "ab" {
				fmt.Fprintf(&sites, "site %s/%c/Call%d%s %s %s %d\n", family, pkg, i, method, name, method, opcode)
			}
			flags := segment.Public
			if method == "own" {
				flags = pick(segment.Public, segment.Protected, 0, 0, 0, segment.Private)
			}
			if access.Has(segment.Abstract) && !flags.Has(segment.Private) {
				flags |= pick(0, segment.Abstract)
			}
			if random.IntN(3) == 0 || (isInterface || method == "own") && random.IntN(2) == 0 {
				fmt.Fprintf(&spec, "method %s %d\n", method, flags)
			}
		}
	}
	return spec.String() + sites.String()
}

func TestDispatchAgreesWithTheJVM(t *testing.T) {
	t.Parallel()
	families := 60
	if fixture.Long() {
		families = 1000
	}
	random := rand.New(rand.NewPCG(20, 26))
	var spec strings.Builder
	for i := range families {
		spec.WriteString(hierarchy(random, fmt.Sprintf("h%d", i)))
	}
	dir, classes := t.TempDir(), t.TempDir()
	fixture.Write(t, dir, "spec", spec.String())
	asm, _ := filepath.Glob(filepath.Join(fixture.JDTLS(t), "plugins", "org.objectweb.asm_*.jar"))
	out := fixture.Java(t, "testdata", "-cp", asm[0], "RunHierarchies.java", filepath.Join(dir, "spec"), classes)

	ran := map[string]map[string]bool{}
	for line := range strings.Lines(strings.ReplaceAll(out, "/", ".")) {
		site, owner, _ := strings.Cut(strings.TrimSpace(line), " ")
		if !strings.HasPrefix(owner, "!") { // the JVM refused this call
			if ran[site] == nil {
				ran[site] = map[string]bool{}
			}
			ran[site][owner] = true
		}
	}
	snapshot := snapshotOf(t, classes)
	walker := snapshot.Walker(graph.Options{})
	fanned := 0
	for site, owners := range ran {
		caller := methodsOf(snapshot.Named(site)[0])[0]
		var listed []string
		for _, edge := range walker.Callees(caller) {
			listed = append(listed, edge.To.Type().Name())
			if !slices.ContainsFunc(walker.Callers(edge.To), func(back graph.Edge) bool { return back == edge }) {
				t.Errorf("the callers of %s lack %s", edge.To.ID(), site)
			}
		}
		slices.Sort(listed)
		if want := slices.Sorted(maps.Keys(owners)); !slices.Equal(listed, want) {
			t.Errorf("%s: listed %v, but the JVM ran %v", site, listed, want)
		}
		if len(owners) > 1 {
			fanned++
		}
	}
	t.Logf("%d sites compared, %d with several targets", len(ran), fanned)
	if fanned < 5*families {
		t.Errorf("only %d sites had several targets; the generator has gone dull", fanned)
	}
}
