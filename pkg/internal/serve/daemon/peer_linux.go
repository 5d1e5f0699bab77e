package daemon

import "golang.org/x/sys/unix"

func peerOfSocket(fd uintptr) (pid int, err error) {
	peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0, err
	}
	return int(peer.Pid), nil
}
