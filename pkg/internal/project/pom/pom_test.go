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

// Maven, which runs on Java 17 here, says which profiles are active.
func TestFitsJDKAsMavenDoes(t *testing.T) {
	text := "<project><modelVersion>4.0.0</modelVersion><groupId>g</groupId><artifactId>a</artifactId><version>1</version><packaging>pom</packaging><profiles>"
	for i, condition := range []string{"17", "1.8", "!17", "!21", "[9,)", "[21,)", "(,17)", "(,18)", "[1.8,17]", "(17,18)", "[1.8,11)", "[17,21)"} {
		text += "<profile><id>p" + string(rune('a'+i)) + "</id><activation><jdk>" + condition + "</jdk></activation>" +
			"<build><plugins><plugin><artifactId>marks-" + string(rune('a'+i)) + "</artifactId></plugin></plugins></build></profile>"
	}
	dir := t.TempDir()
	fixture.Write(t, dir, "pom.xml", text+"</profiles></project>")
	// Maven warns of the plugin with no version in each active profile.
	out, _ := fixture.Maven(t, dir, "--offline", "--show-version", "validate").CombinedOutput()
	_, version, _ := strings.Cut(string(out), "Java version: ")
	project, err := Read(filepath.Join(dir, "pom.xml"))
	fixture.Check(t, err)
	for _, profile := range project.Profiles {
		if want := strings.Contains(string(out), profile.Plugins[0].ArtifactID); profile.FitsJDK(version) != want {
			t.Errorf("%s: Maven says %t", profile.Activation["jdk"], want)
		}
	}
}
