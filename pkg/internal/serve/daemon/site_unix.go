//go:build unix

package daemon

import (
	"fmt"
	"os"
	"syscall"
)

// shortFolder ignores TMPDIR, which is often long and differs between clients.
func shortFolder() string { return fmt.Sprint("/tmp/jatlas-", os.Geteuid()) }

// checkPrivate makes sure that only this user can enter dir. A cache that was
// restored from an archive may have lost its permissions.
func checkPrivate(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || !info.IsDir() || int(stat.Uid) != os.Geteuid() {
		return fmt.Errorf("%s is not a folder of this user's", dir)
	}
	if info.Mode().Perm() != 0o700 {
		return os.Chmod(dir, 0o700)
	}
	return nil
}

// detached keeps a daemon clear of its starter's terminal and signals.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
