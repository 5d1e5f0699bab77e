//go:build !windows

package mcpserver

import "syscall"

const errAddressInUse = syscall.EADDRINUSE
