package outline

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jatlas/jdtls"
	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/fixture"
)

const lang3Pom = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>sample</groupId><artifactId>lang3</artifactId><version>1</version>
  <properties>
    <maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>
    <project.build.sourceEncoding>ISO-8859-1</project.build.sourceEncoding>
  </properties>
</project>`

func TestLang3HasTheTypesThatJDTLSFinds(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	fixture.Check(t, err)
	sources := filepath.Join(dir, "src", "main", "java")
	fixture.Check(t, os.CopyFS(sources, os.DirFS(fixture.Unzip(t, fixture.Artifact(t, fixture.Lang3+":jar:sources")))))
	fixture.Write(t, dir, "pom.xml", lang3Pom)

	type place struct {
		File, Name   string
		Line, Column int
	}
	var ours, theirs []place
	for _, name := range fixture.Files(t, sources, ".java") {
		data, err := os.ReadFile(name)
		fixture.Check(t, err)
		f := Parse(name, charset.Skim(data, "ISO-8859-1"))
		for d := range f.All() {
			if d.IsType() && d.Name != "" {
				line, column := f.Position(d.NameSpan.Start)
				ours = append(ours, place{name, strings.ReplaceAll(d.Binary, "$", "."), line, column})
			}
		}
	}

	server, err := jdtls.Start(t.Context(), jdtls.Options{
		Home: fixture.JDTLS(t), JavaHome: fixture.JDK(t, "25"), Data: t.TempDir(), Folders: []string{dir},
		SharedIndex: config.Home(fixture.SharedHome(t)).JDTLSShared(),
	})
	fixture.Check(t, err)
	ended, end := context.WithCancel(t.Context())
	end()
	defer server.Close(ended)
	fixture.Check(t, server.WaitImported(t.Context()))
	symbols, err := server.Symbols(t.Context(), "*", true)
	fixture.Check(t, err)
	for _, s := range symbols {
		theirs = append(theirs, place{s.Location.Path, s.Container + "." + s.Name, s.Location.Start.Line, s.Location.Start.Column})
	}

	for _, places := range [][]place{ours, theirs} {
		slices.SortFunc(places, func(a, b place) int { return strings.Compare(a.Name, b.Name) })
	}
	t.Logf("%d types", len(theirs))
	if diff := cmp.Diff(theirs, ours); diff != "" || len(ours) < 300 {
		t.Errorf("%d types (-JDT.LS +outline):\n%s", len(ours), diff)
	}
}
