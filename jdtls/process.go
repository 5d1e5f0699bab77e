package jdtls

import (
	"io"
	"os"
	"os/exec"
	"runtime"
	"time"
)

// A process is a child that cannot outlive this one. Reading and writing it
// use its standard streams.
type process struct {
	io.Reader
	io.Writer
	cmd  *exec.Cmd
	done chan struct{} // closed when it has ended and its stderr has been read
}

func startProcess(cmd *exec.Cmd) (*process, error) {
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	cmd.WaitDelay = time.Second // A grandchild may keep stderr open.
	p := &process{Reader: stdout, Writer: stdin, cmd: cmd, done: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux signals a child when the thread that started it ends, so that
		// thread is kept until the child has gone.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.done)
		release, err := startTethered(cmd)
		started <- err
		if err == nil {
			_ = cmd.Wait() // The outcome is in ProcessState.
			release()
		}
	}()
	return p, <-started
}

// Close kills the process and waits for it.
func (p *process) Close() error {
	_ = p.cmd.Process.Kill() // It fails only if the process has ended.
	<-p.done
	return nil
}

// outcome says how the process ended. It may be called once done is closed.
func (p *process) outcome() *os.ProcessState { return p.cmd.ProcessState }
