//go:build unix && !linux

package process

import "syscall"

// dieWithParent has no equivalent here, so the guarding shell does all the work.
func dieWithParent(*syscall.SysProcAttr) {}
