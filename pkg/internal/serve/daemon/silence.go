package daemon

import (
	"context"
	"fmt"
	"net"
	"slices"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"jatlas/pkg/internal/notice"
)

const (
	// pingInterval is how often a waiting client pings the owner, and how long
	// it gives each ping. A busy owner still answers pings at once.
	pingInterval = time.Second
	// How many pings in a row an owner may miss, if it is known to be suspended, and if not.
	maxMissedSuspended = 3
	maxMissed          = 30
)

// watchOwner runs while a call on conn waits. It wakes a daemon that was
// suspended, and returns an error for any other owner that stays silent.
func (s site) watchOwner(ctx context.Context, conn net.Conn, progress notice.Reporter) error {
	missed, suspended := 0, 0
	for pause(ctx, pingInterval) == nil {
		if !s.missesPing(ctx) {
			missed, suspended = 0, 0
			continue
		}
		missed++
		owner, name := peer(conn), "the project's owner"
		if owner != nil {
			name += fmt.Sprintf(", process %d,", owner.Pid)
		}
		message := "Waiting: " + name + " does not answer"
		switch {
		case !isSuspended(owner):
			suspended = 0
		case isDaemon(owner) && owner.Resume() == nil:
			// No terminal's job control will ever continue it.
			message = fmt.Sprintf("Waking the project's daemon, process %d, which was suspended", owner.Pid)
		default:
			suspended++
		}
		progress.Report(notice.Progress{Stage: "daemon", Message: message})
		if suspended == maxMissedSuspended {
			return notice.Failed(codeUnreachable, name+" is suspended",
				fmt.Sprintf(`Continue it, with "fg" in its terminal or "kill -CONT %d", or end it.`, owner.Pid))
		}
		if missed == maxMissed {
			return notice.Failed(codeUnreachable, fmt.Sprintf("%s has not answered for %v", name, 2*maxMissed*pingInterval),
				"Continue it if it is paused, as by a debugger, or end it and ask again.")
		}
	}
	return nil
}

// missesPing is false for an owner that has gone, which the call itself will notice.
func (s site) missesPing(ctx context.Context) bool {
	limited, cancel := context.WithTimeout(ctx, pingInterval)
	defer cancel()
	conn, err := s.dial(limited)
	if err != nil {
		return false
	}
	_, err = exchange(limited, conn, methodPing, nil, nil)
	return err != nil && limited.Err() != nil && ctx.Err() == nil
}

// peer returns the process at the other end, or nil if the system does not tell.
func peer(conn net.Conn) *process.Process {
	socket, ok := conn.(syscall.Conn)
	if !ok {
		return nil
	}
	pid := 0
	if raw, err := socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { pid, _ = peerOfSocket(fd) })
	}
	if pid <= 0 {
		return nil
	}
	return &process.Process{Pid: int32(pid)}
}

func isSuspended(p *process.Process) bool {
	if p == nil {
		return false
	}
	status, _ := p.Status()
	return slices.Contains(status, process.Stop)
}

func isDaemon(p *process.Process) bool {
	args, _ := p.CmdlineSlice()
	return len(args) > 2 && args[1] == "daemon" && args[2] == "--project"
}
