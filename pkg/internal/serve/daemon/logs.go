package daemon

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"gopkg.in/natefinch/lumberjack.v2"

	"jatlas/pkg/internal/notice"
)

const (
	logMegabytes = 4
	logBackups   = 2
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

// A logFile is an owner's log, which hides credentials and is rotated as it
// fills. Writing never fails: no answer depends on the log.
type logFile struct {
	mu     sync.Mutex
	file   *lumberjack.Logger
	lines  *notice.Redactor // writes to file
	closed bool
}

func newLogFile(path string) *logFile {
	file := &lumberjack.Logger{Filename: path, MaxSize: logMegabytes, MaxBackups: logBackups}
	_ = os.Mkdir(filepath.Dir(path), 0o700) // Lumberjack's would be open to all.
	return &logFile{file: file, lines: notice.NewRedactor(file)}
}

func (l *logFile) Write(text []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.usable() {
		_, _ = l.lines.Write(text)
	}
	return len(text), nil
}

// usable keeps a write from bringing back the folders of a deleted cache.
func (l *logFile) usable() bool { return !l.closed && !missing(filepath.Dir(l.file.Filename)) }

func (l *logFile) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.usable() {
		_ = l.lines.Flush()
	}
	_ = l.file.Close()
	l.closed = true
}
