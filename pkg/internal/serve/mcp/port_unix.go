//go:build !windows

package mcp

import "syscall"

const errAddressInUse = syscall.EADDRINUSE
