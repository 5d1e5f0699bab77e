package query

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/workspace"
)

// maxLogBytes is how much of a log's end is given out.
const maxLogBytes = 256 << 10

var terminalEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]`) })

// Log asks for the end of what a build printed. It waits for nothing.
type Log struct {
	// Build is the folder of a build, as [StatusAnswer] has it. Empty is the last run of tests.
	Build string `json:"build"`
}

func (Log) declaration() Declaration { return Declaration{} }

func (Log) newAnswer() *LogAnswer { return new(LogAnswer) }

// LogAnswer holds the end of a log.
type LogAnswer struct {
	File string `json:"file"`
	Tail string `json:"tail"`
	// Skipped counts the bytes before the tail.
	Skipped int64 `json:"skipped"`
	Outcome
}

// Text implements [Answer].
func (a *LogAnswer) Text() string { return a.Tail }

func (q Log) answer(_ context.Context, s *session) (Answer, error) {
	cache := s.workspace.Status().Cache
	a := &LogAnswer{Outcome: Outcome{Complete: true}}
	if q.Build == "" {
		a.File = filepath.Join(cache.Logs(), "tests.log")
	}
	for _, build := range workspace.RecordedBuilds(cache) {
		if build.Dir == q.Build {
			a.File = build.Log
		}
	}
	file, err := os.Open(a.File)
	switch {
	case err != nil && q.Build == "":
		return nil, notice.Bad("no-log", "no run of tests has left a log", "Run some tests first.")
	case err != nil:
		return nil, notice.Bad("no-log", fmt.Sprintf("no build in %q has left a log", q.Build), "Scan the project, and choose a build that its status lists.")
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	a.Skipped = max(size-maxLogBytes, 0)
	tail, err := io.ReadAll(io.NewSectionReader(file, a.Skipped, maxLogBytes))
	if a.Tail = string(tail); a.Skipped > 0 {
		part, rest, _ := strings.Cut(a.Tail, "\n")
		a.Tail, a.Skipped = rest, a.Skipped+int64(len(part))+1
	}
	a.Tail = notice.Redact(terminalEscape().ReplaceAllString(strings.ToValidUTF8(a.Tail, "\ufffd"), ""))
	return a, err
}
