package mcp

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
	"jatlas/pkg/internal/workspace"
)

// consent is the user's word on the build of a project that they did not name.
// They are asked once in a server's life.
type consent struct{ asked, given atomic.Bool }

func (c *consent) record(answer *mcp.ElicitationResult) {
	if answer != nil && answer.Action == mcp.ElicitationResponseActionAccept && c.asked.Load() {
		c.given.Store(true)
	}
}

func (s *Server) consentFor(root string) *consent {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.consents[root] == nil {
		s.consents[root] = new(consent)
	}
	return s.consents[root]
}

// trustQuestion names the elicitation among a call's input requests. It has the project
// in it, so that an answer counts for no other.
func trustQuestion(root string) string { return "trust:" + root }

// mayBuild stays true once it is, so that cleaning the cache asks nothing anew.
func (s *Server) mayBuild(root string) bool {
	consent := s.consentFor(root)
	if s.config.Trusted == nil || consent.given.Load() {
		return true
	}
	if s.config.Trusted(root) {
		consent.given.Store(true)
	}
	return consent.given.Load()
}

// explainUntrusted turns the refusal to run the build into an incomplete answer,
// and reports whether the reply lacks anything for that reason.
func explainUntrusted(r reply, err error, inJSON bool) (_ reply, untrusted bool, _ error) {
	if err == nil {
		return r, slices.Contains(r.answer.Summary().Notes, workspace.NotTrustedNote()), nil
	}
	if notice.AsError(err).Code == workspace.NotTrusted {
		return unanswered(workspace.NotTrustedNote(), inJSON), true, nil
	}
	return r, query.LacksBuild(err), err
}

// askConsent asks the user to let the build run, if the client can. A client of
// the 2026-07-28 revision gets the question as the call's result, and repeats
// the call with the answer. Any other is waited for, but no longer than within:
// a later answer counts for later calls.
func (s *Server) askConsent(ctx context.Context, root string, within time.Duration) (question *mcp.CallToolResult) {
	modern, offered := clientCapabilities(ctx)
	hasForms := offered.Elicitation != nil && (offered.Elicitation.Form != nil || offered.Elicitation.URL == nil)
	if !hasForms || s.consentFor(root).asked.Swap(true) {
		return nil
	}
	params := mcp.ElicitationParams{
		Message: fmt.Sprintf("Let jatlas run the build of %s, now and later? That runs the project's code, as mvn or gradle would. "+
			"Accept only if you trust the project. Without it, jatlas knows only the source and the JDK.", root),
		RequestedSchema: map[string]any{"type": "object", "properties": map[string]any{}},
	}
	if modern {
		return server.NewInputRequestBuilder("").Elicit(trustQuestion(root), params).ToolResult()
	}
	answered := make(chan struct{})
	s.start(func() {
		defer close(answered)
		asking, cancel := context.WithCancel(context.WithoutCancel(ctx))
		defer cancel()
		defer context.AfterFunc(s.lifetime, cancel)()
		answer, err := s.mcp.RequestElicitation(asking, mcp.ElicitationRequest{Params: params})
		if err != nil && asking.Err() == nil {
			s.config.Log.Warn("cannot ask the user to trust the project", "error", err)
		}
		s.consentFor(root).record(answer)
	})
	select {
	case <-answered:
	case <-ctx.Done():
	case <-time.After(within):
	}
	return nil
}
