package jdtls

import (
	"io"
	"slices"
	"strings"
	"sync"
)

const (
	keptLines     = 20
	keptLineBytes = 400
)

// A logTail passes a server's log on and keeps its last lines.
type logTail struct {
	out    io.Writer           // may be nil
	redact func(string) string // likewise

	mu    sync.Mutex
	lines []string
}

func (l *logTail) Write(text []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.out != nil {
		_, _ = l.out.Write(text) // A full disk must not stop the server.
	}
	for line := range strings.Lines(string(text)) {
		// Stack frames would push out the message that explains them.
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "at ") {
			if l.redact != nil {
				line = l.redact(line)
			}
			l.lines = append(l.lines, strings.ToValidUTF8(strings.Clone(line[:min(len(line), keptLineBytes)]), ""))
		}
	}
	l.lines = slices.Delete(l.lines, 0, max(0, len(l.lines)-keptLines))
	return len(text), nil
}

func (l *logTail) last() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.lines)
}
