//go:build !linux && !darwin

package daemon

import "errors"

func peerOfSocket(uintptr) (pid int, err error) { return 0, errors.ErrUnsupported }
