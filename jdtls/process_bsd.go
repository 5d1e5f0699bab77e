//go:build unix && !linux

package jdtls

import (
	"os/exec"
	"strconv"
	"strings"
)

func residentBytes(pid int) int64 {
	out, _ := exec.Command("/bin/ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Output()
	kilobytes, _ := strconv.ParseInt(strings.TrimSpace(string(out)), 10, 64)
	return kilobytes << 10
}
