//go:build unix

package jdtls

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestBuildToolsAreInstalledFromTheirArchives(t *testing.T) {
	for file, tool := range map[string]BuildTool{"apache-maven-3/lib/maven-core-3.jar": Maven, "gradle-9/lib/gradle-launcher-9.jar": Gradle} {
		t.Run(tool.Name, func(t *testing.T) {
			in, downloads := publisher(t, "tool.zip", zipped(t, map[string]string{file: ""}))
			tool.archive.URL = in.origins.serverArchive.URL
			_, err := in.InstallTool(t.Context(), tool)
			contains(t, fmt.Sprint(err), "installing "+tool.Name, "SHA-256")
			tool.archive = in.origins.serverArchive
			for range 2 {
				home, err := in.InstallTool(t.Context(), tool)
				check(t, err)
				equal(t, home, in.toolDir(tool))
			}
			equal(t, downloads.Load(), 2)
		})
	}
}

func TestTheUsersBuildToolIsFound(t *testing.T) {
	prefix, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	t.Setenv("GRADLE_HOME", filepath.Join(prefix, "absent"))
	t.Setenv("PATH", filepath.Join(prefix, "bin"))
	write(t, filepath.Join(prefix, "bin", "gradle"), "#!/bin/sh")
	check(t, os.Chmod(filepath.Join(prefix, "bin", "gradle"), 0o755))
	equal(t, Gradle.UserHome(), "")
	for _, home := range []string{"share/gradle-8", "named [by] variable"} {
		write(t, filepath.Join(prefix, home, "lib", "gradle-launcher-8.jar"), "")
		equal(t, Gradle.UserHome(), filepath.Join(prefix, home))
		t.Setenv("GRADLE_HOME", filepath.Join(prefix, "named [by] variable"))
	}
}
