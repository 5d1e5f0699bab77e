package gradle

import (
	"path/filepath"
	"slices"
	"testing"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/project/checkout"
)

func TestSurvey(t *testing.T) {
	dir := fixture.Unpack(t, `
-- project/.gitignore --
gradle.properties
key.txt
-- project/settings.gradle.kts --
includeBuild("../beside")
-- project/app/build.gradle --
version = file("$rootDir/VERSION").text + file('key.txt').text + System.getenv('FLAVOUR')
-- project/app/key.txt --
-- project/VERSION --
-- project/README.md --
-- project/gradle.properties --
-- project/gradle/libs.versions.toml --
-- project/app/src/main/resources/app.properties --
-- beside/lib/build.gradle --
`)
	t.Setenv("FLAVOUR", "plain")
	t.Setenv("UNRELATED", "x")
	t.Setenv("ORG_GRADLE_PROJECT_x", "1")
	tree, err := checkout.Scan(t.Context(), filepath.Join(dir, "project"), nil, checkout.Options{})
	fixture.Check(t, err)
	s := Tool{}.Survey(tree, ".", config.Import{})
	for _, c := range []struct{ list, has, lacks []string }{
		{s.Definition, []string{"VERSION", "app/key.txt", "gradle.properties", "gradle/libs.versions.toml", "../beside/lib/build.gradle"},
			[]string{"README.md", "app/src/main/resources/app.properties"}},
		{s.Environment, []string{"FLAVOUR=plain", "ORG_GRADLE_PROJECT_x=1"}, []string{"UNRELATED=x"}},
		{s.Needs, []string{"../beside"}, nil},
		{s.Outputs, []string{"build", "app/build", ".gradle", "../beside/lib/build"}, nil},
	} {
		for _, name := range slices.Concat(c.has, c.lacks) {
			if slices.Contains(c.list, name) != slices.Contains(c.has, name) {
				t.Errorf("%s is wrongly in or out of %q", name, c.list)
			}
		}
	}
}
