package impact_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"jatlas/pkg/internal/analysis/impact"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/framework"
)

// A case is a project with a library of its own under lib/. Its header has paragraphs,
// and those with a line "edit FILE: OLD => NEW" say all that the edit gives: each
// "test CLASS#METHOD REASON", "route LABEL", "untested ID" and "contract CHANGE NAME USER...".
// The classes are those of the files as they stand, so OLD is what the base has.
func TestCases(t *testing.T) {
	t.Parallel()
	for _, file := range fixture.Files(t, filepath.Join("testdata", "cases"), ".txtar") {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			archive, err := os.ReadFile(file)
			fixture.Check(t, err)
			p := compileCase(t, string(archive))
			for paragraph := range strings.SplitSeq(string(txtar.Parse(archive).Comment), "\n\n") {
				if _, rest, found := strings.Cut(paragraph, "\nedit "); found {
					lines := strings.Split(strings.TrimSpace(rest), "\n")
					p.edit(lines[0])
					result, _ := p.impact(p.state())
					if got, want := factsOf(result), slices.Sorted(slices.Values(lines[1:])); !slices.Equal(got, want) {
						t.Errorf("%s\ngives\n%s\nwith the notes %v", paragraph, strings.Join(got, "\n"), result.Notes)
					}
				}
			}
		})
	}
}

func compileCase(t *testing.T, archive string) *project {
	dir := fixture.Unpack(t, archive)
	library := fixture.Javac(t, filepath.Join(dir, "lib"))
	fixture.Check(t, os.RemoveAll(filepath.Join(dir, "lib")))
	fixture.Write(t, dir, ".gitignore", "target/\n")
	fixture.Write(t, dir, "pom.xml", "<project><artifactId>case</artifactId></project>")
	p := commit(t, dir)
	p.request.Classpath = []string{library, fixture.Artifact(t, "org.junit.jupiter:junit-jupiter-api:5.11.4")}
	for _, set := range [][2]string{{"main", "classes"}, {"test", "test-classes"}} {
		classpath := strings.Join(slices.Concat(p.request.Classpath, p.request.Classes), string(filepath.ListSeparator))
		out := filepath.Join(dir, "target", set[1])
		fixture.Check(t, os.CopyFS(out, os.DirFS(fixture.Javac(t, filepath.Join(dir, "src", set[0], "java"), "-cp", classpath))))
		if resources := filepath.Join(dir, "src", set[0], "resources"); exists(resources) {
			fixture.Check(t, os.CopyFS(out, os.DirFS(resources)))
		}
		p.request.Classes = append(p.request.Classes, out)
	}
	return p
}

// edit commits a base from which one edit leads to the files as they stand.
func (p *project) edit(step string) {
	file, change, _ := strings.Cut(step, ": ")
	old, now, _ := strings.Cut(change, " => ")
	p.git("add", "-A")
	text := p.read(file)
	if !strings.Contains(text, now) {
		p.Fatalf("%s has no %q", file, now)
	}
	base := filepath.Join(p.TempDir(), "base")
	fixture.Check(p, os.WriteFile(base, []byte(strings.Replace(text, now, old, 1)), 0o600))
	p.git("update-index", "--cacheinfo", "100644,"+strings.TrimSpace(p.git("hash-object", "-w", base))+","+file)
	p.git("commit", "-qm", "base", "--allow-empty")
}

func factsOf(result *impact.Result) (facts []string) {
	for _, test := range result.Tests {
		facts = append(facts, "test "+test.Class.Name()+"#"+test.Name()+" "+string(test.Reason))
	}
	for _, entry := range result.EntryPoints {
		if framework.IsRoute(entry.EntryPoint) {
			facts = append(facts, "route "+entry.Label)
		}
	}
	for _, id := range result.Untested {
		facts = append(facts, "untested "+id)
	}
	for _, c := range result.Contracts {
		facts = append(facts, strings.Join(append([]string{"contract", c.Change, c.Name}, c.Users...), " "))
	}
	return slices.Sorted(slices.Values(facts))
}

// verdicts are records that say the same of every test.
type verdicts struct {
	verdict impact.Verdict
	touched *impact.Touched
}

func (v *verdicts) Judge(_ framework.Test, touched *impact.Touched) impact.Verdict {
	v.touched = touched
	return v.verdict
}

func TestRecordsStandInForTheWalkAlone(t *testing.T) {
	t.Parallel()
	archive, err := os.ReadFile(filepath.Join("testdata", "cases", "scanners.txtar"))
	fixture.Check(t, err)
	p := compileCase(t, string(archive))
	p.edit("src/main/java/p/Job.java: /**/ => @Override public int size() { return 2; }")
	state, records := p.state(), &verdicts{verdict: impact.Unaffected}
	change, err := p.since(state, "HEAD")
	fixture.Check(t, err)
	analysis := impact.New(state)
	analysis.UseRecords(records)
	fixture.Check(t, analysis.AddChange(t.Context(), change))
	result, err := analysis.Result(t.Context())
	fixture.Check(t, err)
	if facts := strings.Join(factsOf(result), "\n"); strings.Contains(facts, "JobTest#sizes") || !strings.Contains(facts, "RulesTest#* unmodelled") {
		t.Errorf("want the caller spared, and the reader of classes kept; got\n%s", facts)
	}
	// No record can have the new override, so it counts where it is now called.
	var touched []string
	for m := range records.touched.Methods {
		touched = append(touched, m.ID())
	}
	if !slices.Contains(touched, "p.Base#twice()") || slices.Contains(touched, "p.Job#run()") {
		t.Errorf("touched %v", touched)
	}
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}
