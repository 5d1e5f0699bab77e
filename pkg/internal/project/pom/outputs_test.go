package pom

import (
	"strings"
	"testing"
)

func TestConfineOutputs(t *testing.T) {
	const forced = "<directory>${project.basedir}/out</directory><outputDirectory>${project.build.directory}/classes</outputDirectory>" +
		"<testOutputDirectory>${project.build.directory}/test-classes</testOutputDirectory>"
	const resources = "<resources><resource><directory>/kept</directory></resource></resources>"
	plugin := func(dir string) string {
		return "<plugins><plugin><configuration><generatedSourcesDirectory>" + dir + "</generatedSourcesDirectory></configuration></plugin></plugins>"
	}
	for _, c := range [][2]string{
		{"\xef\xbb\xbf<project><name>\xd6\xd0</name></project>\r\n", "\xef\xbb\xbf<project><name>\xd6\xd0</name><build>FORCED</build></project>\r\n"},
		{"<project><build /></project>", "<project><build>FORCED</build></project>"},
		{"<project><build><directory>\n/x</directory><outputDirectory/>" + resources + "</build></project>", "<project><build>FORCED\n" + resources + "</build></project>"},
		{"<project><build>" + plugin("${basedir}/gen") + "</build></project>", "<project><build>FORCED" + plugin("${basedir}/gen") + "</build></project>"},
		{"<project><build>" + plugin("${env.X}") + "</build></project>", "<project><build>FORCED" + plugin("${project.build.directory}/generated-sources/annotations") + "</build></project>"},
		{"<project><build></project>", "<project><build></project>"},
	} {
		if got, want := string(ConfineOutputs([]byte(c[0]), "out")), strings.ReplaceAll(c[1], "FORCED", forced); got != want {
			t.Errorf("%q\n got %q\nwant %q", c[0], got, want)
		}
	}
}
