//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// startTethered starts cmd so that it dies with this process, however that
// ends. Calling release kills whatever the child has left in its group.
//
// The group is led by a shell that waits for the end of a pipe which only this
// process holds, and then kills the group.
func startTethered(cmd *exec.Cmd) (release func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
	guard := exec.Command("/bin/sh", "-c", "read line; kill -s KILL 0")
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	guard.Dir = "/"
	pipe, err := guard.StdinPipe()
	if err != nil {
		return nil, err
	}
	if guard.Start() != nil {
		// A container may have no shell; Linux's own signal still holds.
		return func() {}, cmd.Start()
	}
	release = func() {
		_ = pipe.Close()
		_ = guard.Wait()
	}
	cmd.SysProcAttr.Pgid = guard.Process.Pid
	if err := cmd.Start(); err != nil {
		release()
		return nil, err
	}
	return release, nil
}
