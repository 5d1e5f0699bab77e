//go:build unix && !linux

package jdtls

import (
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

// dieWithParent has no equivalent here, so the guarding shell does all the work.
func dieWithParent(*syscall.SysProcAttr) {}

func residentBytes(pid int) int64 {
	out, _ := exec.Command("/bin/ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Output()
	kilobytes, _ := strconv.ParseInt(strings.TrimSpace(string(out)), 10, 64)
	return kilobytes << 10
}
