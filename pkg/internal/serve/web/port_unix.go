//go:build !windows

package web

import "syscall"

const errAddressInUse = syscall.EADDRINUSE
