package daemon

import (
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"
)

func shortFolder() string { return filepath.Join(os.TempDir(), "jatlas") }

// checkPrivate relies on the access list that dir inherits: the user's cache
// and temporary folders are private on Windows.
func checkPrivate(string) error { return nil }

// detached keeps a daemon clear of its starter's console and signals.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP}
}
