package query

import (
	"context"

	"jatlas/pkg/internal/notice"
)

// Restart asks for JDT.LS to be started afresh, even after it has been given up on.
type Restart struct{}

func (Restart) declaration() Declaration { return Declaration{} }

func (Restart) newAnswer() *RestartAnswer { return new(RestartAnswer) }

// RestartAnswer describes the new language server.
type RestartAnswer struct {
	JDTLS JDTLSStatus `json:"jdtls"`
	Outcome
}

// Text implements [Answer].
func (a *RestartAnswer) Text() string { return "JDT.LS is " + a.JDTLS.State + ".\n" }

func (Restart) answer(ctx context.Context, s *session) (Answer, error) {
	javaCompiler := s.workspace.Compiler()
	javaCompiler.StopServer(ctx)
	if err := s.compiled(ctx); err != nil {
		return nil, err
	}
	if s.state.Imported != nil {
		if err := javaCompiler.StartServer(ctx, s.input()); err != nil {
			return nil, err
		}
	}
	a := &RestartAnswer{JDTLS: jdtlsStatus(javaCompiler.Status()), Outcome: s.outcome()}
	if a.JDTLS.PID == 0 {
		a.note(notice.Notef("no-jvm-needed", "There is nothing to import, so JDT.LS was not started again. It starts when a class must be decompiled."))
	}
	return a, nil
}
