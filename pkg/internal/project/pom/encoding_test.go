package pom

import (
	"path/filepath"
	"testing"

	"jatlas/pkg/internal/fixture"
)

func TestSourceEncoding(t *testing.T) {
	const (
		parent   = "<parent><artifactId>top</artifactId></parent>"
		compiler = "<build><plugins><plugin><artifactId>maven-compiler-plugin</artifactId><configuration><encoding>${own}</encoding></configuration></plugin></plugins></build>"
	)
	dir := t.TempDir()
	fixture.Write(t, dir, "pom.xml", "<project><artifactId>top</artifactId><properties><project.build.sourceEncoding>GBK</project.build.sourceEncoding></properties></project>")
	for body, want := range map[string]string{
		"":     "",
		parent: "GBK",
		"<parent><artifactId>other</artifactId></parent>":                                                     "",
		parent + "<properties><project.build.sourceEncoding>Big5</project.build.sourceEncoding></properties>": "Big5",
		parent + compiler + "<properties><own>Cp1251</own></properties>":                                      "Cp1251",
		compiler + "<properties><own>${own}</own></properties>":                                               "",
	} {
		fixture.Write(t, dir, "module/pom.xml", "<project>"+body+"</project>")
		if got := SourceEncoding(filepath.Join(dir, "module", "pom.xml")); got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}
