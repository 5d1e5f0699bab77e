package framework_test

import (
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/framework"
)

func TestTestsOfCommonsLang(t *testing.T) {
	t.Parallel()
	const lang3 = "org.apache.commons:commons-lang3:3.17.0"
	pkg := "org.apache.commons.lang3.builder"
	if fixture.Long() {
		pkg = "org.apache.commons.lang3"
	}
	classes := []string{fixture.Artifact(t, lang3), fixture.Artifact(t, lang3+":jar:tests")}
	jars := slices.DeleteFunc(frameworkJars(t), func(jar string) bool {
		return !strings.Contains(jar, "junit") && !strings.Contains(jar, "opentest4j") && !strings.Contains(jar, "hamcrest")
	})
	if fixture.Long() { // JUnit loads every class, and some name these
		for _, name := range []string{"org.easymock:easymock:5.4.0", "org.junit-pioneer:junit-pioneer:1.9.1", "org.openjdk.jmh:jmh-core:1.37"} {
			jars = append(jars, fixture.Artifact(t, name))
		}
	}
	discovered := fixture.Java(t, "", "-cp", joinPaths(slices.Concat(classes, jars, []string{oracles(t)})...), "oracle.Tests", pkg)
	var found []string
	for _, test := range framework.Tests(newLoader(t).snapshot(t, classes, jars)) {
		if strings.HasPrefix(test.Class.Name(), pkg+".") {
			found = append(found, "runs "+test.Class.Name()+"#"+test.Method.Name())
		}
	}
	t.Logf("%d tests", len(found))
	expectSame(t, only(strings.Split(discovered, "\n"), "runs"), only(found, "runs"))
}
