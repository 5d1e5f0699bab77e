package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/term"
	"golang.org/x/text/width"

	"jatlas/pkg/internal/notice"
)

const (
	// quietFor is how long work may take before its progress is shown.
	quietFor   = time.Second
	frameEvery = 100 * time.Millisecond
	// lineEvery spaces the plain lines of one stage.
	lineEvery = 5 * time.Second
	barCells  = 20
)

// A meter shows the progress of long work: as a bar that is redrawn on a
// terminal, and as occasional lines elsewhere.
type meter struct {
	out io.Writer
	// columns is the terminal's width, or 0 for plain lines.
	columns int
	latest  atomic.Pointer[notice.Progress]

	quit, done chan struct{}

	shown   notice.Progress
	shownAt time.Duration
	drawn   bool
}

func startMeter(out io.Writer) *meter {
	m := &meter{out: out, quit: make(chan struct{}), done: make(chan struct{})}
	if file, ok := out.(*os.File); ok && isTerminal(out) && os.Getenv("TERM") != "dumb" {
		m.columns, _, _ = term.GetSize(int(file.Fd()))
	}
	go func() {
		defer close(m.done)
		started := time.Now()
		frames := time.NewTicker(frameEvery)
		defer frames.Stop()
		for {
			select {
			case <-frames.C:
				m.show(time.Since(started))
			case <-m.quit:
				return
			}
		}
	}()
	return m
}

func (m *meter) report(p notice.Progress) { m.latest.Store(&p) }

// stop erases the bar. Nothing is written after it returns.
func (m *meter) stop() {
	close(m.quit)
	<-m.done
	if m.drawn {
		fmt.Fprintf(m.out, "\r%s\r", fitted("", m.columns-1))
	}
}

func (m *meter) show(elapsed time.Duration) {
	p := m.latest.Load()
	if p == nil || elapsed < quietFor {
		return
	}
	line := escapeControls(strings.Join(strings.Fields(p.String()), " "))
	seconds := int(elapsed.Seconds())
	switch {
	case m.columns > 0:
		// The last column stays empty, since writing it wraps some terminals.
		fmt.Fprintf(m.out, "\r%s", fitted(fmt.Sprintf("[%s] %ds %s", bar(*p, elapsed), seconds, line), m.columns-1))
		m.drawn = true
	case m.shownAt == 0 || p.Stage != m.shown.Stage || *p != m.shown && elapsed-m.shownAt >= lineEvery:
		fmt.Fprintf(m.out, "[%ds] %s\n", seconds, line)
		m.shown, m.shownAt = *p, elapsed
	}
}

// bar fills with the work done, or sweeps while the total is unknown.
func bar(p notice.Progress, elapsed time.Duration) string {
	if p.Total > 0 {
		return fitted(strings.Repeat("=", int(barCells*min(max(p.Done, 0), p.Total)/p.Total)), barCells)
	}
	return fitted(strings.Repeat(" ", int(elapsed/frameEvery)%barCells)+"===", barCells)
}

// fitted cuts or pads s to a number of terminal columns.
func fitted(s string, columns int) string {
	for i, r := range s {
		cells := 1
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			cells = 2
		}
		if cells > columns {
			s = s[:i]
			break
		}
		columns -= cells
	}
	return s + strings.Repeat(" ", columns)
}
