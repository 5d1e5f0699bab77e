package daemon

import "golang.org/x/sys/unix"

func peerOfSocket(fd uintptr) (pid int, err error) {
	return unix.GetsockoptInt(int(fd), unix.SOL_LOCAL, unix.LOCAL_PEERPID)
}
