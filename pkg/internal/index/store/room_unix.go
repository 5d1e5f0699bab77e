//go:build unix

package store

import (
	"errors"

	"golang.org/x/sys/unix"
)

func freeBytes(dir string) (int64, error) {
	var disk unix.Statfs_t
	if err := unix.Statfs(dir, &disk); err != nil {
		return 0, err
	}
	if disk.Blocks == 0 {
		return 0, errors.ErrUnsupported
	}
	return int64(min(float64(disk.Bavail)*float64(disk.Bsize), 1<<62)), nil
}
