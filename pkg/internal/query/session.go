package query

import (
	"context"
	"iter"
	"maps"
	"slices"

	"jatlas/pkg/internal/compiler"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/workspace"
)

// maxNotesOfACode keeps a hundred unreadable jars from burying an answer.
const maxNotesOfACode = 5

// A session is one attempt at one question.
type session struct {
	Options
	workspace *workspace.Workspace
	progress  notice.Reporter
	retry     bool // see [workspace.Request]
	// early says that only the finished compilations are asked, and settled that the
	// others cannot alter the answer.
	early, settled bool
	// state is what compiled or declared gave last.
	state *program.Program
}

func (s *session) request() workspace.Request {
	return workspace.Request{
		Classes: s.View.Classes, Classpath: s.View.Classpath, NoProject: s.View.NoProject,
		MaxJars: s.View.MaxJars, Threads: s.View.Threads, Offline: s.Offline, NoBuild: s.NoBuild, Retry: s.retry, Progress: s.progress,
	}
}

// compiled sets the state to the project as it is now, with all its classes.
func (s *session) compiled(ctx context.Context) (err error) {
	if s.early {
		s.state, err = s.workspace.Finished(ctx, s.request())
		return err
	}
	s.state, err = s.workspace.Compiled(ctx, s.request())
	return err
}

// withCompiler is compiled, for a question that only the compiler can answer.
func (s *session) withCompiler(ctx context.Context, question string) error {
	s.workspace.Compiler().RequireEclipse()
	if err := s.compiled(ctx); err != nil {
		return err
	}
	return s.state.Model.RequireCompiler(question)
}

// declared sets the state to the project's sources and libraries; see
// [workspace.Workspace.Declared].
func (s *session) declared(ctx context.Context, wait bool) (err error) {
	s.state, err = s.workspace.Declared(ctx, s.request(), wait)
	return err
}

// input is what the compiler needs to know of the state and the request.
func (s *session) input() compiler.Input {
	return s.workspace.CompilerInput(s.state.Input, s.request())
}

func (s *session) damage() error {
	if s.state == nil || s.state.Graph == nil {
		return nil
	}
	return s.state.Graph.Err()
}

// pageEnd returns how many rows an answer needs to fill the requested page.
func (s *session) pageEnd(rows int) int {
	if s.Limit == 0 || s.Offset > rows-s.Limit {
		return rows
	}
	return s.Offset + s.Limit
}

// confined starts an answer that adds only the gaps that can alter it.
func (s *session) confined() Outcome { return Outcome{Complete: true} }

// ofAllCode starts an answer that rests on all the compiled code.
func (s *session) ofAllCode(withoutTests bool) Outcome {
	o, basis := s.confined(), s.state.NewBasis()
	basis.WithoutTests = withoutTests
	basis.AddEverything()
	o.gap(basis.Gaps()...)
	return o
}

// ofAnyGap starts an answer that any gap can alter.
func (s *session) ofAnyGap() Outcome {
	o := s.confined()
	o.gap(s.state.Gaps...)
	return o
}

// outcome is ofAnyGap for an answer about the project as a whole. It also says how the
// build was run, which would only lengthen every other answer.
func (s *session) outcome() Outcome {
	o := s.ofAnyGap()
	o.note(s.state.Model.Notes...)
	return o
}

// gap adds notes that make the answer incomplete. The first of them leads the notes.
func (o *Outcome) gap(notes ...notice.Note) {
	if o.Complete && len(notes) > 0 {
		others := o.Notes
		o.Complete, o.Notes, notes = false, nil, slices.Concat(notes, others)
	}
	o.note(notes...)
}

// note adds notes, each once.
func (o *Outcome) note(notes ...notice.Note) {
	for _, n := range notes {
		alike := 0
		for _, known := range o.Notes {
			if known.Code == n.Code {
				alike++
			}
		}
		switch {
		case slices.Contains(o.Notes, n) || alike > maxNotesOfACode:
		case alike == maxNotesOfACode:
			o.Notes = append(o.Notes, notice.Notef(n.Code, "There are more of this kind."))
		default:
			o.Notes = append(o.Notes, n)
		}
	}
}

// beyondPage adds rows that lie beyond the page and were not kept.
func (o *Outcome) beyondPage(rows int) {
	o.Total += rows
	o.Omitted += rows
}

func sortedKeys[V any](m map[string]V) iter.Seq[string] {
	return slices.Values(slices.Sorted(maps.Keys(m)))
}
