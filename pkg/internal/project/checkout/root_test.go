package checkout

import (
	"path/filepath"
	"testing"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/notice"
)

func TestRoots(t *testing.T) {
	top := config.RealPath(fixture.Unpack(t, `
-- repo/.git/HEAD --
-- repo/maven/pom.xml --
<project><modules><module>group</module></modules>
<profiles><profile><modules><module>far\away/pom.xml</module></modules></profile></profiles></project>
-- repo/maven/group/pom.xml --
<project><modules><module>core/</module></modules></project>
-- repo/maven/group/core/pom.xml --
<project/>
-- repo/maven/group/core/src/A.java --
-- repo/maven/far/away/pom.xml --
<project/>
-- repo/maven/example/pom.xml --
<project><parent/></project>
-- repo/broken/pom.xml --
<project><modules>
-- repo/broken/child/pom.xml --
<project><parent/></project>
-- repo/gradle/settings.gradle.kts --
-- repo/gradle/app/build.gradle.kts --
-- repo/gradle/included/settings.gradle --
-- repo/plain/src/A.java --
-- eclipse/.classpath --
-- eclipse/src/A.java --
-- nothing/A.java --
`))
	for _, c := range []struct{ dir, named, around string }{
		{"repo/maven/group/core", "repo/maven", "repo/maven"},
		{"repo/maven/group/core/src", "repo/maven/group/core/src", "repo/maven"},
		{"repo/maven/far/away", "repo/maven", "repo/maven"},
		{"repo/maven/example", "repo/maven/example", "repo/maven/example"},
		{"repo/broken/child", "repo/broken", "repo/broken"},
		{"repo/gradle/app", "repo/gradle", "repo/gradle"},
		{"repo/gradle/included", "repo/gradle/included", "repo/gradle/included"},
		{"repo/plain", "repo/plain", "repo"},
		{"eclipse/src", "eclipse/src", "eclipse"},
		{"nothing", "nothing", ""},
		{"absent", "", ""},
	} {
		check := func(find func(string) (string, error), want string) {
			got, err := find(filepath.Join(top, c.dir))
			if want == "" && (err == nil || notice.AsError(err).Code != "no-project") || want != "" && got != filepath.Join(top, want) {
				t.Errorf("%s: got %q, %v; want %q", c.dir, got, err, want)
			}
		}
		check(RootOf, c.named)
		check(RootAround, c.around)
	}
}
