// Package process starts programs that cannot outlive this one and, where the
// system can enforce it, cannot write outside the folders that they are given.
package process

import (
	"context"
	"errors"
	"os/exec"
	"runtime"
	"time"
)

// A Process is a child, with whatever it starts in turn.
type Process struct {
	cmd  *exec.Cmd
	done chan struct{}
	err  error
}

// Start starts cmd. If writable is not nil and [CanConfine] holds, the child and
// its descendants can write only to devices and below those folders, which must
// exist.
func Start(cmd *exec.Cmd, writable []string) (*Process, error) {
	cmd.WaitDelay = time.Second // A grandchild may keep the output open.
	p := &Process{cmd: cmd, done: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux signals a child when the thread that started it ends, and confines a
		// thread for good. So the thread is kept until the child has gone, and is
		// never used again.
		runtime.LockOSThread()
		defer close(p.done)
		if writable != nil && CanConfine() {
			if err := confineThread(writable); err != nil {
				started <- err
				return
			}
		}
		release, err := startTethered(cmd)
		started <- err
		if err == nil {
			p.err = cmd.Wait()
			release()
		}
	}()
	return p, <-started
}

// Run is Start, and waits for the end. When ctx ends first, it kills the process
// and returns the context's error.
func Run(ctx context.Context, cmd *exec.Cmd, writable []string) error {
	p, err := Start(cmd, writable)
	if err != nil {
		return err
	}
	select {
	case <-p.done:
		if errors.Is(p.err, exec.ErrWaitDelay) {
			return nil
		}
		return p.err
	case <-ctx.Done():
		p.Kill()
		return ctx.Err()
	}
}

// Done is closed when the process has ended and its output has been read.
func (p *Process) Done() <-chan struct{} { return p.done }

// Kill ends the process and its descendants, and waits for that.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // It fails only if the process has ended.
	<-p.done
}
