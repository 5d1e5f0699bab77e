package impact_test

import (
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/acceptance/mutate"
	"jatlas/pkg/internal/analysis/impact"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/program"
)

// mutateAndRun makes count changes that compile, taking the kinds in turn. After
// each it runs all the tests, and checks that those that fail were selected.
func (p *project) mutateAndRun(pool mutate.Pool, kinds []string, count int, each func(mutate.Mutant, *impact.Result)) {
	state := p.state()
	if errors := state.FilesWithErrors(); len(errors)+len(state.Gaps) > 0 {
		p.Fatalf("the project does not build: %v %v", errors, state.Gaps)
	}
	// Some of a library's tests need more of its build than they get here.
	before := p.runTests(state)
	broken := slices.DeleteFunc(slices.Sorted(maps.Keys(before)), func(test string) bool { return !before[test] })
	if len(before) < 20 || len(broken)*20 > len(before) {
		p.Fatalf("of %d tests, these fail with no change: %v", len(before), broken)
	}

	random := rand.New(rand.NewPCG(5, 150))
	made, killed, missed := map[string]int{}, 0, 0
	for turn, total := 0, 0; total < count; turn++ {
		if turn > 20*count {
			p.Fatalf("only %d of the changes compile", total)
		}
		m, ok := pool.Draw(random, kinds[turn%len(kinds)])
		if !ok {
			continue
		}
		fixture.Check(p, m.Apply())
		if state = p.state(); len(state.FilesWithErrors()) == 0 {
			total++
			made[m.Kind]++
			result, selected := p.impact(state)
			failures := 0
			for test, failed := range p.runTests(state) {
				if !failed || before[test] {
					continue
				}
				if failures++; !selected[test] {
					missed++
					p.Errorf("%s %s: %s fails and is not selected", m.Kind, m.About, test)
				}
			}
			killed += min(failures, 1)
			p.Logf("%s %s: %d selected, %d failed", m.Kind, m.About, len(selected), failures)
			each(m, result)
		}
		p.restore()
	}
	p.Logf("%d tests (%d fail with no change); %d changes %v; %d made tests fail; %d failing tests were not selected",
		len(before), len(broken), count, made, killed, missed)
	if killed*3 < count {
		p.Error("too few changes make a test fail for the check to mean much")
	}
}

func (p *project) mutants(keep func(file string) bool) mutate.Pool {
	var all, kept []string
	for _, file := range p.state().Sources.Files() {
		if all = append(all, file.Path); keep(file.Path) {
			kept = append(kept, file.Path)
		}
	}
	pool, err := mutate.Project{Dir: p.dir, Sources: all}.Mutants(kept)
	fixture.Check(p, err)
	return pool
}

func TestMutantsOfShop(t *testing.T) {
	t.Parallel()
	p := commit(t, fixture.Sample(t, "shop"))
	t.Run("selections", func(t *testing.T) { checkShopSelections(t, p) })

	pool := p.mutants(func(string) bool { return true })
	for _, edit := range [][3]string{
		{"server/data/src/main/resources/shop/OrderMapper.xml", "insert into", "insert onto"},
		{"server/data/src/main/resources/schema.sql", "create table", "create tables"},
	} {
		pool.Add("resource", edit[0], func() error {
			p.replace(edit[0], edit[1], edit[2])
			return nil
		})
	}
	count := 2
	if fixture.Long() {
		count = 55
	}
	p.mutateAndRun(pool, []string{"body", "constant", "annotation", "fixture", "initializer", "add-override", "delete-override", "annotation",
		"field", "signature", "supertype", "delete-file", "rename-file", "resource", "body", "annotation"}, count, func(mutate.Mutant, *impact.Result) {})
}

// lang3 lays out commons-lang3 with the tests of some of its packages.
func lang3(t *testing.T, packages []string) string {
	const base = "org/apache/commons/lang3"
	dir := t.TempDir()
	copyInto := func(to, from string) { fixture.Check(t, os.CopyFS(filepath.Join(dir, to), os.DirFS(from))) }
	copyInto("src/main/java/org", filepath.Join(fixture.Unzip(t, fixture.Artifact(t, fixture.Lang3+":jar:sources")), "org"))
	tests := filepath.Join(fixture.Unzip(t, fixture.Artifact(t, fixture.Lang3+":jar:test-sources")), base)
	for _, pkg := range packages {
		copyInto(path.Join("src/test/java", base, pkg), filepath.Join(tests, pkg))
	}
	for to, from := range map[string]string{
		"pom.xml": filepath.Join("testdata", "lang3-pom.xml"),
		"src/test/java/" + base + "/AbstractLangTest.java": filepath.Join(tests, "AbstractLangTest.java"),
	} {
		data, err := os.ReadFile(from)
		fixture.Check(t, err)
		fixture.Write(t, dir, to, string(data))
	}
	// A test that a change breaks halfway leaves ToStringStyle's thread-local
	// registry filled, and every later test on that thread fails for it.
	fixture.Write(t, dir, "src/test/resources/junit-platform.properties",
		"junit.jupiter.execution.timeout.default=60s\njunit.jupiter.execution.timeout.thread.mode.default=SEPARATE_THREAD\n")
	return dir
}

// classDependents asks jdeps which top-level classes use each.
func classDependents(t *testing.T, state *program.Program) map[string][]string {
	args := []string{"-v", "-filter:none"}
	for _, c := range state.Model.Compilations() {
		if !slices.Contains(args, c.Output) {
			args = append(args, c.Output)
		}
	}
	dependents := map[string][]string{}
	for line := range strings.Lines(fixture.Run(t, ".", filepath.Join(fixture.JDK(t, "17"), "bin", "jdeps"), args...)) {
		if words := strings.Fields(line); len(words) >= 3 && words[1] == "->" {
			dependents[outermost(words[2])] = append(dependents[outermost(words[2])], outermost(words[0]))
		}
	}
	return dependents
}

func outermost(class string) string {
	name, _, _ := strings.Cut(class, "$")
	return name
}

func TestMutantsOfCommonsLang(t *testing.T) {
	t.Parallel()
	packages, count := []string{"compare", "mutable", "tuple"}, 5
	if fixture.Long() {
		packages, count = []string{"builder", "compare", "math", "mutable", "tuple"}, 120
	}
	p := commit(t, lang3(t, packages))
	pool := p.mutants(func(file string) bool {
		return slices.Contains(packages, path.Base(path.Dir(file))) ||
			slices.Contains([]string{"ObjectUtils.java", "Validate.java", "AbstractLangTest.java"}, path.Base(file))
	})
	dependents := classDependents(t, p.state())

	var bodies, ours, theirs int
	var ratios float64
	p.mutateAndRun(pool, []string{"body", "constant", "body", "fixture", "body", "initializer", "body", "add-override", "body", "delete-override",
		"body", "field", "body", "signature", "body", "supertype", "body", "rename-file"}, count, func(m mutate.Mutant, result *impact.Result) {
		if m.Kind != "body" {
			return
		}
		if result.RunAll {
			t.Errorf("%s: runAll is set: %v", m.About, result.Notes)
		}
		affected := []string{outermost(strings.Fields(m.About)[0])}
		for i := 0; i < len(affected); i++ {
			for _, user := range dependents[affected[i]] {
				if !slices.Contains(affected, user) {
					affected = append(affected, user)
				}
			}
		}
		byClass := 0
		for _, test := range result.Known {
			if slices.Contains(affected, outermost(test.Top.Name())) {
				byClass++
			}
		}
		if byClass > 0 {
			bodies++
			ours, theirs, ratios = ours+len(result.Tests), theirs+byClass, ratios+float64(len(result.Tests))/float64(byClass)
		}
	})
	t.Logf("%d body changes: on average %.1f tests selected against %.1f by class (%.1f%%); mean ratio %.1f%%",
		bodies, float64(ours)/float64(bodies), float64(theirs)/float64(bodies), 100*float64(ours)/float64(theirs), 100*ratios/float64(bodies))
	if bodies == 0 || 2*ours > theirs {
		t.Error("want, on average, at most half as many tests as a selection by class")
	}
}
