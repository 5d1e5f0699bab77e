package internal_test

import (
	"path/filepath"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
)

// The Maven extension needs Maven's jars, and is linted by its own package.
func TestShippedJavaHasNoWarning(t *testing.T) {
	jars, err := filepath.Glob(filepath.Join(fixture.JDTLS(t), "plugins", "*.jar"))
	fixture.Check(t, err)
	// Those jars name others that are not there, and lack some annotations' classes.
	args := []string{"-J-XX:TieredStopAtLevel=1", "-Xlint:all,-path,-classfile", "-Werror", "-proc:none", "-d", t.TempDir(),
		"-cp", strings.Join(jars, string(filepath.ListSeparator)), filepath.Join("compiler", "JavacWorker.java")}
	for _, dir := range []string{"testrun/agent", "../../jdtls/bundle", "../../cmd/bench"} {
		args = append(args, fixture.Files(t, dir, ".java")...)
	}
	fixture.Run(t, ".", filepath.Join(fixture.JDK(t, "25"), "bin", "javac"), args...)
}
