package query

import (
	"context"
)

// Restart asks for JDT.LS to be started afresh, even after it has been given up on.
type Restart struct{}

func (Restart) name() string          { return "restart" }
func (Restart) blank() *RestartAnswer { return new(RestartAnswer) }

// RestartAnswer describes the new language server.
type RestartAnswer struct {
	JDTLS JDTLSStatus `json:"jdtls"`
	Outcome
}

// Text implements [Answer].
func (a *RestartAnswer) Text() string { return "JDT.LS is " + a.JDTLS.State + ".\n" }

func (Restart) answer(ctx context.Context, s *session) (Answer, error) {
	builder := s.workspace.Builder()
	builder.StopServer(ctx)
	if err := s.compiled(ctx); err != nil {
		return nil, err
	}
	return &RestartAnswer{JDTLS: jdtlsStatus(builder.Status()), Outcome: s.outcome()}, nil
}
