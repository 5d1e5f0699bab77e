package pom

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/fixture"
)

func TestAsEditorsSaveIt(t *testing.T) {
	const text = "<?xml version=\"1.0\" encoding=\"NAME\"?>\r\n<project xmlns=\"http://maven.apache.org/POM/4.0.0\"><name>&copy; 订单服务</name>" +
		"<parent><relativePath>..\\父模块</relativePath></parent><modules><module> 订单模块/ </module></modules></project>"
	for name, mark := range map[string]string{"UTF-8": "\ufeff", "UTF-16LE": "\ufeff", "GBK": ""} {
		saved, err := charset.Lookup(name).NewEncoder().String(mark + strings.Replace(text, "NAME", name, 1))
		fixture.Check(t, err)
		dir := t.TempDir()
		fixture.Write(t, dir, "pom.xml", saved)
		project, err := Read(filepath.Join(dir, "pom.xml"))
		fixture.Check(t, err)
		if project.ParentPom() != "../父模块/pom.xml" || !slices.Equal(project.ModulePoms(), []string{"订单模块/pom.xml"}) {
			t.Errorf("%s: read %+v", name, project)
		}
	}
}
