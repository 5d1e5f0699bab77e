package project

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/internal/process"
)

// Command returns a command that runs in the build's folder in the mirror, on the
// run's JDK and with its output in the log. Its environment is the user's, without
// what could lead git or a build back to the checkout, and with temporary files
// in [Run.Temp]. A JVM must be told that folder as java.io.tmpdir.
func (r Run) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = r.Mirror.Path(r.Dir), r.Log, r.Log
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(leadsToCheckout, name)
	})
	cmd.Env = append(cmd.Env, "JAVA_HOME="+r.JDK, "TMPDIR="+r.Temp(), "TMP="+r.Temp(), "TEMP="+r.Temp(),
		"GIT_CEILING_DIRECTORIES="+r.Mirror.Base(), "GIT_TERMINAL_PROMPT=0")
	if process.InASCIILocale() { // Any other may be what the build reads its sources by.
		cmd.Env = append(cmd.Env, "LC_ALL="+process.UTF8Locale())
	}
	return cmd
}

var leadsToCheckout = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX",
	"MAVEN_BASEDIR", "MAVEN_PROJECTBASEDIR", "OLDPWD", "JATLAS_TOKEN",
}

// Temp is the folder for the build's temporary files. Execute empties it.
func (r Run) Temp() string { return filepath.Join(r.Work, "tmp") }

// Execute runs cmd to its end, and leaves none of its children. Where the system
// can enforce it, they write only to the mirror, to Work and to the tool's own
// caches, which are made if they are missing.
func (r Run) Execute(ctx context.Context, cmd *exec.Cmd, caches ...string) error {
	if err := os.RemoveAll(r.Temp()); err != nil {
		return err
	}
	writable := []string{r.Mirror.Base(), r.Work}
	if err := os.MkdirAll(r.Temp(), 0o700); err != nil {
		return err
	}
	for _, cache := range caches {
		if os.MkdirAll(cache, 0o755) == nil { // The tool reports one that it cannot use.
			writable = append(writable, cache)
		}
	}
	return process.Run(ctx, cmd, writable)
}
