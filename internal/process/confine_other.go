//go:build !linux

package process

import "errors"

// CanConfine reports whether the system can limit where a child writes.
func CanConfine() bool { return false }

func confineThread([]string) error { return errors.ErrUnsupported }
