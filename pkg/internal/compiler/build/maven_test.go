package build

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jatlas/jdtls"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/java/archive"
	"jatlas/pkg/internal/notice"
)

// vendorJar writes a jar whose one constant is text.
func vendorJar(t *testing.T, dir, file, text string) {
	t.Helper()
	classes := fixture.Javac(t, fixture.Unpack(t, "-- Vendor.java --\npackage vendor; public class Vendor { public static final String TEXT = \""+text+"\"; }"))
	class, err := os.ReadFile(filepath.Join(classes, "vendor", "Vendor.class"))
	fixture.Check(t, err)
	fixture.Write(t, dir, file, fixture.Zip(t, "vendor/Vendor.class", string(class)))
}

func TestMavenReactor(t *testing.T) {
	top := unpack(t, "maven")
	root := filepath.Join(top, "project")
	vendorJar(t, root, "app/vendor/vendor.jar", "vendor")
	fixture.Write(t, root, "target/legacy/src/main/java/legacy/Legacy.java",
		encoded(t, "Big5", "package legacy;\npublic class Legacy { public static String text() { return \"許功蓋\"; } }\n"))
	fixture.Write(t, root, "app/pom.xml", "\ufeff"+strings.ReplaceAll(readText(filepath.Join(root, "app/pom.xml")), "\n", "\r\n"))
	commitAll(t, top)
	p := open(t, root)

	result := p.whole()
	var names []string
	for _, module := range result.Modules {
		names = append(names, module.Dir)
	}
	if diff := cmp.Diff([]string{"../beside", "app", "modular", "target/legacy"}, names); diff != "" {
		t.Errorf("modules:\n%s", diff)
	}
	p.run(result, "app", "app.Main", "beside 許功蓋 vendor")
	if legacy := p.module(result, "legacy"); legacy.Level != 8 || legacy.Encoding != "Big5" || archive.JDKRelease(result.JDK) != 17 {
		t.Errorf("module is %+v, on %s", legacy, result.JDK)
	}

	t.Log("each module is held to its own level, and sources outside the project are watched")
	p.write("target/legacy/src/test/java/Newer.java", "class Newer { Object list = java.util.List.of(); }")
	p.write("app/src/main/kotlin/Extra.kt", "class Extra")
	p.replace("../beside/src/main/java/beside/Beside.java", `"beside"`, `"edited"`)
	result = p.build()
	if got := errorsOf(result); len(got) != 1 || !strings.Contains(got[0], "Newer.java:1 The method of()") {
		t.Errorf("errors are %v", got)
	}
	wantNotes(t, result.Gaps, "other-language", "app/src/main/kotlin/Extra.kt")
	p.run(result, "app", "app.Main", "edited 許功蓋 vendor")
	p.remove("target/legacy/src/test")
	p.remove("app/src/main/kotlin")

	t.Log("the running server follows a changed pom")
	pid := p.Status().PID
	const junit = "<dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope></dependency>"
	p.replace("app/pom.xml", "<!-- more -->", junit)
	p.write("app/src/test/java/app/MainTest.java", "package app; class MainTest { @org.junit.Test public void test() {} }")
	app := p.module(p.whole(), "app")
	isJUnit := func(e Entry) bool { return e.Coordinates == "junit:junit:4.13.2" && e.Test }
	if !slices.ContainsFunc(app.TestClasspath, isJUnit) || slices.ContainsFunc(app.Classpath, isJUnit) || p.Status().PID != pid {
		t.Errorf("classpaths are %v and %v", app.Classpath, app.TestClasspath)
	}

	t.Log("artifacts come through the project's settings")
	jar, err := p.ResolveArtifact(t.Context(), p.input(), "org.hamcrest:hamcrest-core:1.3")
	fixture.Check(t, err)
	_, err = archive.ReadEntry(jar, "org/hamcrest/Matcher.class")
	fixture.Check(t, err)

	t.Log("a dependency that cannot be had leaves the rest compiled")
	p.offline = true
	p.replace("app/pom.xml", junit, junit+"<dependency><groupId>sample</groupId><artifactId>absent</artifactId><version>1</version></dependency>")
	result = p.build()
	wantNotes(t, result.Gaps, "unresolved-dependency", "sample:absent:1")
	p.run(result, "app", "app.Main", "edited 許功蓋 vendor")
	if p.offline = false; p.isCurrent() {
		t.Error("what failed offline is not tried again online")
	}

	t.Log("so does a pom that cannot be read")
	p.replace("app/pom.xml", "</dependencies>", "")
	p.remove("modular/src/main/java/module-info.java")
	result = p.build()
	wantNotes(t, result.Gaps, "broken-build-file", "app/pom.xml cannot be read")
	if classFile(result.Modules[0], "modular.Modular") == "" || strings.Contains(strings.Join(errorsOf(result), " "), "commons") {
		t.Errorf("errors are %v", errorsOf(result))
	}
}

func TestGeneratedCode(t *testing.T) {
	root := unpack(t, "processors")
	commitAll(t, root)
	p := open(t, root)

	result := p.build()
	wantNotes(t, result.Gaps, "generated-sources-missing", `antlr4-maven-plugin generates for module generated are missing. Run "mvn generate-sources"`)
	p.run(result, "generated", "app.CarMapper", "CarView(make=cart)")

	fixture.Output(t, fixture.Maven(t, root, "-q", "compile"))
	result = p.whole()
	p.run(result, "generated", "app.Terms", "3")
	var generated []string
	for _, root := range result.Modules[0].Roots {
		if root.Generated && isDir(root.Path) {
			for _, file := range fixture.Files(t, root.Path, ".java") {
				generated = append(generated, root.Dir+"/"+relativeTo(root.Path, file))
			}
		}
	}
	for _, want := range []string{"target/generated-sources/annotations/app/CarMapperImpl.java", "target/generated-sources/antlr4/sum/SumParser.java"} {
		if !slices.Contains(generated, want) {
			t.Errorf("%s is not among %v", want, generated)
		}
	}

	t.Log("processors run again after an edit")
	p.replace("src/main/java/app/Car.java", "String make;", "String make; @lombok.Builder.Default private int seats = 2;")
	p.replace("src/main/java/app/CarView.java", "String make;", "String make; private int seats;")
	p.run(p.whole(), "generated", "app.CarMapper", "CarView(make=cart, seats=2)")

	p.replace("src/main/antlr4/sum/Sum.g4", "'+'", "'-'")
	wantNotes(t, p.build().Gaps, "generated-sources-stale", "Sum.g4")
}

func TestInheritedGenerator(t *testing.T) {
	top := unpack(t, "inherited")
	p := open(t, filepath.Join(top, "project"))
	p.replace("pom.xml", "REPOSITORY", jdtls.URI(filepath.Join(top, "repository")))
	p.write("src/main/java/a/b/Told.java", "package a.b; class Told {}")
	p.run(p.whole(), "heir", "Main", "[FIRST]")

	t.Log("one build compiles what the generator writes during it")
	p.replace("src/main/antlr4/words/Words.g4", "'a';", "'a'; SECOND: 'b';")
	p.replace("src/main/java/Main.java", "words.Words.ruleNames", "words.Words.SECOND")
	p.run(p.whole(), "heir", "Main", "[2]")

	t.Log("the server does not search the module for changes that it is not told of")
	fixture.Write(t, p.mirror.Path("src/main/java"), "a/b/Untold.java", "package a.b; class Untold {}")
	for range 2 {
		p.replace("src/main/java/Main.java", "class Main", "class Main ")
		if classFile(p.whole().Modules[0], "a.b.Untold") != "" {
			t.Error("it found one")
		}
	}
}

func TestBadCoordinates(t *testing.T) {
	p := open(t, fixture.Sample(t, "plain"))
	for _, coordinates := range []string{"guava", "a:b", "-Da=b:c:d", "a:b:../../c"} {
		if _, err := p.ResolveArtifact(t.Context(), Input{}, coordinates); err == nil || notice.AsError(err).Code != "bad-coordinates" {
			t.Errorf("%s: error is %v", coordinates, err)
		}
	}
	_, err := p.ResolveArtifact(t.Context(), Input{Offline: true}, "sample:absent:1")
	if got := notice.AsError(err); got.Code != "unresolved-artifact" || !strings.Contains(got.Action, "--offline") {
		t.Errorf("error is %v", err)
	}
	t.Log(err)
}
