package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/notice"
)

const (
	defaultIdleLimit = 30 * time.Minute
	// leaveTimeout is how long a daemon waits for its engine to wind down.
	leaveTimeout = time.Minute
)

func idleLimit() (time.Duration, error) {
	text := os.Getenv("JATLAS_DAEMON_IDLE")
	if text == "" {
		return defaultIdleLimit, nil
	}
	limit, err := time.ParseDuration(text)
	if err != nil || limit <= 0 {
		return 0, notice.Bad("usage", fmt.Sprintf("JATLAS_DAEMON_IDLE is %q", text), "Give a duration, such as 30m.")
	}
	return limit, nil
}

// Run is the daemon of the project at root, which clients start as
// "jatlas daemon --project ROOT". It returns when the daemon has left, or has
// found another owner. The process must then end.
func Run(ctx context.Context, root string, options Options) error {
	limit, err := idleLimit()
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	s := site{options.Home.Project(root)}
	// A client may be holding the lock for a moment, to see if it is free.
	trying, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	held, err := waitLock(trying, s.ownerLock())
	if err != nil {
		if trying.Err() != nil {
			return nil
		}
		return err
	}
	defer held.release()
	if err := s.Create(); err != nil {
		return err
	}
	listener, err := s.listen()
	if err != nil {
		return err
	}
	options.Resident = true
	o, err := own(s, held, listener, options, limit)
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		o.log.Print("leaving on a signal")
		o.leave(errLeaving, 0)
	case <-o.work.Done():
	}
	select {
	case <-o.gone:
		return o.closeErr
	case <-time.After(leaveTimeout):
		return errors.New("the daemon gave up waiting for its own work to end")
	}
}

// spawn starts a daemon, and returns when the project's owner answers.
func (s site) spawn(ctx context.Context, home config.Home) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	output, err := s.openCrashLog()
	if err != nil {
		return err
	}
	defer output.Close()
	cmd := exec.Command(program, "daemon", "--project", s.Root)
	// It must hold neither the client's pipes nor a folder that someone will delete.
	cmd.Dir, cmd.Stderr = filepath.VolumeName(s.Root)+string(filepath.Separator), output
	cmd.Env, cmd.SysProcAttr = append(daemonEnvironment(), "JATLAS_HOME="+string(home)), detached()
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }() // A client that outlives its daemon must reap it.
	for {
		if _, err := s.call(ctx, methodPing, nil, nil); !errors.Is(err, errNoOwner) {
			return ctx.Err()
		}
		select {
		case err := <-ended:
			return err
		case <-time.After(retryDelay):
		}
	}
}

// daemonEnvironment is this process's, less what only holds for this moment
// and this working directory.
func daemonEnvironment() []string {
	var env []string
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		switch {
		case slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "PWD"}, name):
			continue
		case value != "" && slices.Contains([]string{"JAVA_HOME", "JATLAS_JAVA_HOME", "JDTLS_HOME", "GRADLE_HOME", "GRADLE_USER_HOME"}, name):
			if path, err := filepath.Abs(value); err == nil {
				entry = name + "=" + path
			}
		}
		env = append(env, entry)
	}
	return env
}
