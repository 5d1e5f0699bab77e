package jdtls

import (
	"io"
	"os"
	"os/exec"

	"jatlas/internal/process"
)

// A jvm is a child that cannot outlive this process. Reading and writing it use
// its standard streams.
type jvm struct {
	io.Reader
	io.Writer
	cmd   *exec.Cmd
	child *process.Process
	done  <-chan struct{} // closed when it has ended and its stderr has been read
}

func startProcess(cmd *exec.Cmd, writable []string) (*jvm, error) {
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	child, err := process.Start(cmd, writable)
	return &jvm{Reader: stdout, Writer: stdin, cmd: cmd, child: child, done: child.Done()}, err
}

// Close kills the process and waits for it.
func (p *jvm) Close() error {
	p.child.Kill()
	return nil
}

// outcome says how the process ended. It may be called once done is closed.
func (p *jvm) outcome() *os.ProcessState { return p.cmd.ProcessState }
