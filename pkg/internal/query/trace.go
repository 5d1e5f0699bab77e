package query

import (
	"context"
	"fmt"
	"strings"

	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
)

// kindTrace is the kind of a described stack trace.
const kindTrace = "stack-trace"

// A Frame is one of the project's frames in a stack trace.
type Frame struct {
	ID string `json:"id"`
	Location
	Text string `json:"text"` // the source line
	// Via is "lambda" or "proxy" for such a frame, and "stale" if its line has left its method.
	Via string `json:"via"`
	// Exception is the line that heads the frame's part of the trace.
	Exception string `json:"exception"`
}

// describeTrace lists the project's frames, each with its line.
func (s *session) describeTrace(trace string) (Answer, error) {
	own, others := s.state.OwnFrames(trace)
	if len(own) == 0 {
		return nil, s.state.NoOwnFrame(others)
	}
	a := &DescribeAnswer{Kind: kindTrace, OtherFrames: others, Outcome: s.confined()}
	a.note(program.StaleFrameNotes(own)...)
	basis, lines := s.state.NewBasis(), quoter{session: s}
	for _, f := range own {
		basis.AddCode(f.Nodes[0])
		row := Frame{ID: f.Nodes[0].ID(), Location: f.Location, Text: lines.line(f.Location), Exception: f.Exception}
		if len(program.IDs(f.Nodes)) > 1 {
			row.ID, _, _ = strings.Cut(row.ID, "(") // any of the overloads
		}
		switch {
		case f.Stale:
			row.Via = "stale"
		case f.Proxy:
			row.Via = "proxy"
		case f.Lambda:
			row.Via = "lambda"
		}
		a.Frames = append(a.Frames, row)
	}
	a.gap(basis.Gaps()...)
	return a, nil
}

func (a *DescribeAnswer) traceText() string {
	var ids, files []string
	for _, f := range a.Frames {
		ids, files = append(ids, f.ID), append(files, f.File)
	}
	var b strings.Builder
	spell := format.NewAbbreviator(ids, files)
	for i := 0; i < len(a.Frames); i++ {
		f, first := a.Frames[i], i
		if f.Exception != "" && (i == 0 || a.Frames[i-1].Exception != f.Exception) {
			format.WriteRow(&b, 0, format.Excerpt(f.Exception))
		}
		times := ""
		for i+1 < len(a.Frames) && a.Frames[i+1] == f {
			i++
			times = fmt.Sprintf("%d times", i-first+1)
		}
		format.WriteRow(&b, 1, spell.Name(f.ID, f.File), spell.Place(f.File, f.Line), format.Bracketed(f.Via, times), spell.Quote(f.File, f.Line, f.Text))
	}
	if a.OtherFrames > 0 {
		fmt.Fprintf(&b, "Not listed: %s of libraries, proxies and the JDK.\n", format.Counted(a.OtherFrames, "frame"))
	}
	return b.String()
}

// ofTrace gives the source of the method that a frame or a whole trace means.
func (q Source) ofTrace(ctx context.Context, s *session) (Answer, error) {
	if err := s.compiled(ctx); err != nil {
		return nil, err
	}
	found, err := s.state.Resolve(q.Type)
	if err != nil {
		return nil, err
	}
	ids := program.IDs(found.Nodes)
	q.Type, _, _ = symbol.Split(ids[0])
	q.Methods = append(ids, q.Methods...)
	answer, err := q.answer(ctx, s)
	if err != nil && notice.AsError(err).Code == "unknown-name" { // a generated method has no source
		q.Methods = nil
		answer, err = q.answer(ctx, s)
	}
	if err == nil {
		answer.Summary().note(found.Notes...)
	}
	return answer, err
}
