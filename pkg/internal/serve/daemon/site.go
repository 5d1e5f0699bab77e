package daemon

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"jatlas/internal/owned"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/index/store"
	"jatlas/pkg/internal/notice"
)

// A site is where the processes of one project meet: its locks and its socket.
type site struct{ config.ProjectCache }

func (s site) ownerLock() string { return filepath.Join(s.Run(), "owner.lock") }
func (s site) startLock() string { return filepath.Join(s.Run(), "start.lock") }

// maxSocketPath is within the limits of Linux, macOS and Windows.
const maxSocketPath = 100

// socket returns the socket's path. One that would be too long in the cache
// moves to a folder that others could have made, and so must be checked.
func (s site) socket() (path string, moved bool) {
	path = filepath.Join(s.Run(), "socket")
	if len(path) <= maxSocketPath {
		return path, false
	}
	sum := sha256.Sum256([]byte(path))
	return filepath.Join(shortFolder(), fmt.Sprintf("%x", sum[:10])), true
}

// listen is for the holder of the owner lock, to whom any socket is a stale one.
func (s site) listen() (net.Listener, error) {
	path, _ := s.socket()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	if err := checkPrivate(filepath.Dir(path)); err != nil {
		return nil, err
	}
	s.removeSocket() // Listen reports what matters.
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
	if err != nil {
		return nil, err
	}
	// By the time it closes, the name may be a successor's.
	listener.SetUnlinkOnClose(false)
	return listener, nil
}

// removeSocket leaves whatever else has the socket's name outside the cache.
func (s site) removeSocket() {
	path, moved := s.socket()
	if info, err := os.Lstat(path); err == nil && (!moved || info.Mode().Type() == fs.ModeSocket && owned.IsFolder(filepath.Dir(path))) {
		_ = os.Remove(path)
	}
}

// checkRun refuses locks that a link would put outside the cache.
func (s site) checkRun() error {
	for _, path := range []string{s.Dir, s.Run(), s.startLock(), s.ownerLock()} {
		if _, err := os.Readlink(path); err == nil {
			return s.Check()
		}
	}
	return nil
}

func (s site) dial(ctx context.Context) (net.Conn, error) {
	path, moved := s.socket()
	if moved {
		if err := checkPrivate(filepath.Dir(path)); err != nil {
			return nil, err
		}
	}
	return new(net.Dialer).DialContext(ctx, "unix", path)
}

const codeUnreachable = "owner-unreachable"

func (s site) unreachable(cause error) error {
	return notice.Failed(codeUnreachable, fmt.Sprintf("another process holds %s and cannot be asked: %v", s.ownerLock(), cause),
		"Wait for that jatlas to end, or give this one a JATLAS_HOME of its own.")
}

// whenVacant runs act under the start lock if the project has no owner. Act
// takes over the owner lock.
func (s site) whenVacant(ctx context.Context, progress notice.Reporter, act func(owner *lock) error) error {
	if _, err := os.Stat(s.Root); err != nil {
		return notice.Bad("no-project", "cannot open the project: "+err.Error(), "Name a folder that exists, with --project.")
	}
	if err := s.Check(); err != nil {
		return err
	}
	start, err := s.waitStartLock(ctx, progress)
	if err != nil {
		return err
	}
	defer start.release()
	held, err := tryLock(s.ownerLock())
	if held == nil {
		return err
	}
	if err := s.Create(); err != nil {
		held.release()
		return err
	}
	return act(held)
}

// waitStartLock says what it waits for, and gives up when the holder has had
// all the time that making an owner leave can take.
func (s site) waitStartLock(ctx context.Context, progress notice.Reporter) (*lock, error) {
	for _, limit := range []time.Duration{pingInterval, 2 * evictTimeout} {
		limited, cancel := context.WithTimeout(ctx, limit)
		l, err := waitLock(limited, s.startLock())
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
			return l, err
		}
		progress.Report(notice.Progress{Stage: "daemon", Message: "Waiting for another jatlas, which is starting or stopping the project's daemon"})
	}
	return nil, notice.Failed(codeUnreachable, fmt.Sprintf("another jatlas has held %s for %v", s.startLock(), 2*evictTimeout),
		"Continue that command if it is suspended, or end it.")
}

// A lock excludes all others, in this process too. Its holder may delete its file.
type lock struct{ file *flock.Flock }

// tryLock returns nil if the lock is taken.
func tryLock(path string) (*lock, error) {
	l := &lock{flock.New(path)}
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	locked := false
	if err == nil {
		locked, err = l.file.TryLock()
	}
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist): // Its last holder may be deleting the folder.
		return nil, store.Unwritable(filepath.Dir(path), err)
	case locked && l.intact():
		return l, nil
	}
	l.release()
	return nil, nil
}

func waitLock(ctx context.Context, path string) (*lock, error) {
	for {
		if l, err := tryLock(path); l != nil || err != nil {
			return l, err
		}
		if err := pause(ctx, retryDelay); err != nil {
			return nil, err
		}
	}
}

// intact reports whether the locked file is still the one that others will try.
func (l *lock) intact() bool {
	held, err := l.file.Stat()
	if err != nil {
		return false
	}
	named, err := os.Stat(l.file.Path())
	return err == nil && os.SameFile(held, named)
}

func (l *lock) release() { _ = l.file.Close() }
