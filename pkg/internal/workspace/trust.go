package workspace

import (
	"os"
	"path/filepath"

	"jatlas/internal/owned"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/notice"
)

// NotTrusted is the code of the note, and of the error, for a request that may
// not run the build.
const NotTrusted = "not-trusted"

func trustRecord(cache config.ProjectCache) string { return filepath.Join(cache.Dir, "trusted") }

// Trusted reports whether the user has ever let a project's build run. The
// first release kept no record of that but the import itself.
func Trusted(cache config.ProjectCache) bool {
	for _, record := range []string{filepath.Join(cache.Build(), "import"), trustRecord(cache)} {
		if _, err := os.Stat(record); err == nil {
			return true
		}
	}
	return false
}

// NotTrustedNote says what a request that may not run the build goes without.
func NotTrustedNote() notice.Note {
	return notice.Notef(NotTrusted, "Only this project's source and the JDK are known. Libraries, calls and diagnostics need its build, "+
		`which runs the project's code. Ask the user to run "jatlas scan" in the project if they trust it.`)
}

// admit refuses a request that needs the build and may not run it, and records
// that any other may.
func (w *Workspace) admit(r Request) error {
	switch {
	case !r.imports():
	case r.NoBuild:
		return notice.Failed(NotTrusted, "the project's build may not run", NotTrustedNote().Message)
	case !r.NoProject:
		w.recordTrust.Do(func() {
			if err := os.WriteFile(trustRecord(w.cache), nil, 0o600); err != nil {
				w.logf("recording that the project is trusted: %v", err)
			}
		})
	}
	return nil
}

// dropFirstImport deletes the folder in which the first release imported the project,
// but keeps what it proves: that the user let the build run.
func (w *Workspace) dropFirstImport() {
	var err error
	if _, missing := os.Lstat(w.cache.Build()); missing != nil {
		return
	}
	if Trusted(w.cache) {
		err = os.WriteFile(trustRecord(w.cache), nil, 0o600)
	}
	if err == nil {
		_, err = owned.RemoveProven(w.cache.Build())
	}
	if err != nil {
		w.logf("removing the first release's import: %v", err)
	}
}
