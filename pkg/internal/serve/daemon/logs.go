package daemon

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"jatlas/pkg/internal/notice"
)

const (
	logLimit   = 4 << 20
	logBackups = 2
)

func (s site) logPath() string { return filepath.Join(s.Logs(), "jatlas.log") }

// crashLog receives a daemon's stderr, where the Go runtime reports its death.
func (s site) crashLog() string { return filepath.Join(s.Logs(), "crash.log") }

// openCrashLog starts a new crash log, and keeps the last one that said something.
func (s site) openCrashLog() (*os.File, error) {
	if err := os.MkdirAll(s.Logs(), 0o700); err != nil {
		return nil, err
	}
	if info, err := os.Stat(s.crashLog()); err == nil && info.Size() > 0 {
		_ = os.Rename(s.crashLog(), s.crashLog()+".1")
	}
	return os.OpenFile(s.crashLog(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}

// lastCrash returns the first words of the last daemon's crash, in brackets.
func (s site) lastCrash() string {
	text, _ := os.ReadFile(s.crashLog())
	if line, _, _ := strings.Cut(strings.TrimSpace(string(text)), "\n"); line != "" {
		return fmt.Sprintf(" (%.200s)", notice.Redact(line))
	}
	return ""
}

// A rotatingLog is a file that is renamed to path.1, then path.2, as it fills.
// Writing never fails: no answer depends on the log. Credentials are hidden.
type rotatingLog struct {
	path  string
	limit int64

	mu     sync.Mutex
	file   *os.File
	size   int64
	closed bool
	lines  *notice.Redactor // writes to the file; nil until the first write
}

func (l *rotatingLog) Write(text []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return len(text), nil
	}
	if l.lines == nil {
		l.lines = notice.NewRedactor(logFile{l})
	}
	return l.lines.Write(text)
}

// A logFile takes a rotatingLog's redacted text, while its lock is held.
type logFile struct{ *rotatingLog }

func (l logFile) Write(text []byte) (int, error) {
	if l.file == nil {
		l.open()
	}
	if l.size > 0 && l.size+int64(len(text)) > l.limit {
		_ = l.file.Close()
		for n := logBackups; n > 1; n-- {
			_ = os.Rename(fmt.Sprint(l.path, ".", n-1), fmt.Sprint(l.path, ".", n))
		}
		_ = os.Rename(l.path, l.path+".1")
		l.open()
	}
	n, _ := l.file.Write(text)
	l.size += int64(n)
	return len(text), nil
}

// open leaves file nil on failure, and the methods of a nil file only fail.
func (l *rotatingLog) open() {
	_ = os.Mkdir(filepath.Dir(l.path), 0o700) // Not MkdirAll, which would revive a deleted cache.
	l.file, _ = os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	l.size = 0
	if info, err := l.file.Stat(); err == nil {
		l.size = info.Size()
	}
}

func (l *rotatingLog) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.lines != nil {
		_ = l.lines.Flush()
	}
	_ = l.file.Close()
	l.closed = true
}
