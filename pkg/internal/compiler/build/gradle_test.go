package build

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/java/archive"
)

func openGradle(t *testing.T, root string) *project {
	t.Setenv("GRADLE_HOME", fixture.GradleHome(t))
	return open(t, root)
}

// daemonsIn counts, by their logs, the Gradle daemons that served a folder.
func daemonsIn(dir string) (started, ended int) {
	logs, _ := filepath.Glob(filepath.Join(gradleUserHome(), "daemon", "*", "daemon-*.out.log"))
	for _, log := range logs {
		if text := readText(log); strings.Contains(text, dir) {
			started++
			ended += min(1, strings.Count(text, "Daemon vm is shutting down"))
		}
	}
	return started, ended
}

func TestGradle(t *testing.T) {
	root := fixture.Sample(t, "gradle")
	commitAll(t, root)
	p := openGradle(t, root)
	p.write("gradle.properties", "org.gradle.jvmargs="+strings.Join(fixture.QuickJVM, " "))
	result := p.whole()
	app := p.module(result, "app")
	var modules []string
	for _, entry := range app.TestClasspath {
		if entry.Module != "" {
			modules = append(modules, entry.Module+" "+filepath.Base(entry.Path))
		}
	}
	isJUnit := func(e Entry) bool { return strings.HasPrefix(e.Coordinates, "org.junit.jupiter:junit-jupiter-api:") }
	if !slices.Equal(modules, []string{"app test", "app main", "model main"}) || app.GradlePath != ":app" || app.Kind != Gradle ||
		!slices.ContainsFunc(app.TestClasspath, isJUnit) || slices.ContainsFunc(app.Classpath, isJUnit) || classFile(app, "units.app.ConverterTest") == "" {
		t.Errorf("module is %+v", app)
	}
	p.replace("model/src/main/java/units/Unit.java", "double toBase(", "double toBasis(")
	if got := strings.Join(errorsOf(p.build()), "\n"); !strings.Contains(got, "app/src/main/java/units/app/Converter.java") {
		t.Errorf("errors are %s", got)
	}
	for deadline, ticks := time.Now().Add(2*time.Minute), time.Tick(200*time.Millisecond); ; <-ticks {
		if started, ended := daemonsIn(p.dir); started > 0 && ended == started {
			break
		} else if time.Now().After(deadline) {
			t.Fatalf("of %d Gradle daemons, %d ended", started, ended)
		}
	}
}

func TestAwkwardGradle(t *testing.T) {
	onlyWhenLong(t)
	top := unpack(t, "gradle")
	root := filepath.Join(top, "gradle")
	for _, name := range []string{"app", "model"} {
		fixture.Check(t, os.CopyFS(filepath.Join(root, name), os.DirFS(filepath.Join(fixture.Repo(), "testdata", "gradle", name))))
	}
	copyFile(t, filepath.Join(fixture.Repo(), "testdata", "gradle", "build.gradle"), root, "build.gradle")
	vendorJar(t, root, "extra/vendor/vendor.jar", "vendor")
	fixture.Write(t, root, "extra/src/main/java/Legacy.java", encoded(t, "Big5", "class Legacy { static String text = \"許功蓋\"; }"))
	commitAll(t, top)
	p := openGradle(t, root)

	wantNotes(t, p.build().Gaps, "generated-sources-missing", `extra/build/made, which is empty. Run "gradle testClasses"`)
	fixture.Output(t, fixture.Gradle(t, root, "-q", ":extra:stamp"))
	result := p.whole()
	p.run(result, "extra", "Main", "beside vendor 許功蓋 stamp")

	tests := p.module(result, "app").TestClasspath
	junit := tests[slices.IndexFunc(tests, func(e Entry) bool { return strings.Contains(e.Coordinates, ":junit-jupiter-api:") })]
	_, err := archive.ReadEntry(p.SourcesJar(t.Context(), p.input(), junit), "org/junit/jupiter/api/Test.java")
	fixture.Check(t, err)

	p.offline = true
	p.replace("extra/build.gradle", "dependencies {", "dependencies {\n    implementation 'sample:absent:1'")
	wantNotes(t, p.build().Gaps, "unresolved-dependency", "sample:absent:1")

	p.replace("extra/build.gradle", "dependencies {", "dependensees {")
	result = p.build()
	wantNotes(t, result.Gaps, "import-failed", "dependensees")
	if result.Modules[0].Kind != Plain || classFile(result.Modules[0], "units.Mile") == "" {
		t.Errorf("modules are %v", result.Modules)
	}
}
