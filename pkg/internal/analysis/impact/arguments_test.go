package impact_test

import (
	"encoding/xml"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
)

// runs has a build tool run, and returns the tests in the reports that it wrote.
func (p *project) runs(cmd *exec.Cmd) []string {
	reports := func() []string {
		return slices.DeleteFunc(fixture.Files(p, p.dir, ".xml"), func(file string) bool { return !strings.HasPrefix(filepath.Base(file), "TEST-") })
	}
	for _, file := range reports() {
		fixture.Check(p, os.Remove(file))
	}
	fixture.Output(p, cmd)
	ran := map[string]bool{}
	for _, file := range reports() {
		var suite struct {
			Cases []struct {
				Class string `xml:"classname,attr"`
				Name  string `xml:"name,attr"`
			} `xml:"testcase"`
		}
		data, err := os.ReadFile(file)
		fixture.Check(p, err)
		fixture.Check(p, xml.Unmarshal(data, &suite))
		for _, c := range suite.Cases {
			method, _, _ := strings.Cut(c.Name, "(")
			ran[c.Class+"#"+method] = true
		}
	}
	return slices.Sorted(maps.Keys(ran))
}

// touch has the body of a method differ from the last commit's. It changes the
// commit, so that the given classes still match the source.
func (p *project) touch(file, header string) {
	text := p.read(file)
	p.replace(file, header, header+" int unused = 0;")
	p.git("commit", "-q", "-m", "touch", file)
	fixture.Write(p, p.dir, file, text)
}

func TestMavenRunsJustTheSelection(t *testing.T) {
	t.Parallel()
	shop := fixture.Shop(t)
	p := commit(t, shop.Dir)
	p.request.Classes, p.request.Classpath = slices.Concat(shop.Classes, shop.TestClasses), shop.Classpath
	if result, _ := p.impact(p.state()); fixture.Long() {
		if ran := p.runs(fixture.Maven(t, p.dir, result.MavenArguments()...)); len(ran) > 0 {
			t.Errorf("with no change, Maven ran %v", ran)
		}
	}

	const tests = "core/src/test/java/shop/"
	p.touch(tests+"OrderTest.java", "void startsOpen() {")
	p.touch(tests+"DiscountContract.java", "void neverRaisesThePrice() {")
	p.touch(tests+"MoneyTest.java", "shares() {")
	p.touch("server/data/src/test/java/shop/data/LedgerTest.java", "void sumsPlacedOrders() {")
	result, selected := p.impact(p.state())
	want := slices.Sorted(maps.Keys(selected))
	if ran := p.runs(fixture.Maven(t, p.dir, result.MavenArguments()...)); len(want) != 5 || !slices.Equal(ran, want) {
		t.Errorf("mvn %v ran\n%v, want these five\n%v", result.MavenArguments(), ran, want)
	}

	// No plain word names a nested class, so the class around it runs.
	p.git("commit", "-qam", "undo")
	p.touch(tests+"OrderTest.java", "void addsTax() {")
	result, _ = p.impact(p.state())
	want = nil
	for _, test := range result.Known {
		if test.Top.Name() == "shop.OrderTest" {
			want = append(want, test.Class.Name()+"#"+test.Name())
		}
	}
	slices.Sort(want)
	if ran := p.runs(fixture.Maven(t, p.dir, result.MavenArguments()...)); len(result.Tests) != 1 || !slices.Equal(ran, want) {
		t.Errorf("for a nested test, mvn %v ran\n%v, want\n%v", result.MavenArguments(), ran, want)
	}
}

func TestGradleRunsJustTheSelection(t *testing.T) {
	t.Parallel()
	p := commit(t, fixture.Sample(t, "gradle"))
	// The selection needs classes of the right shape, and JUnit's annotations by name only.
	for _, module := range []string{"model", "app"} {
		for _, set := range []string{"main", "test"} {
			classpath := append([]string{fixture.Artifact(t, "org.junit.jupiter:junit-jupiter-api:5.11.4")}, p.request.Classes...)
			out := filepath.Join(p.dir, module, "build", "classes", "java", set)
			fixture.Check(t, os.CopyFS(out, os.DirFS(fixture.Javac(t, filepath.Join(p.dir, module, "src", set, "java"),
				"-cp", strings.Join(classpath, string(filepath.ListSeparator))))))
			p.request.Classes = append(p.request.Classes, out)
		}
	}
	if state := p.state(); fixture.Long() {
		result, _ := p.impact(state)
		if ran := p.runs(fixture.Gradle(t, p.dir, result.GradleArguments()...)); len(ran) > 0 {
			t.Errorf("with no change, Gradle ran %v", ran)
		}
	}

	p.touch("model/src/test/java/units/CelsiusTest.java", "void endsAtAbsoluteZero() {")
	p.touch("model/src/test/java/units/MileTest.java", "void convertsToMetres() {")
	p.touch("app/src/test/java/units/app/ConverterTest.java", "void readsADecimalComma() {")
	state := p.state()
	result, selected := p.impact(state)
	selected["units.CelsiusTest#convertsToKelvin"] = true // No plain word names a nested class, so the class around it runs.
	want := slices.Sorted(maps.Keys(selected))
	if ran := p.runs(fixture.Gradle(t, p.dir, result.GradleArguments()...)); len(want) != 4 || !slices.Equal(ran, want) {
		t.Errorf("gradle %v ran\n%v, want these four\n%v", result.GradleArguments(), ran, want)
	}
}
