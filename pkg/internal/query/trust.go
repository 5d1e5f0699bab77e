package query

import (
	"errors"
	"strings"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/workspace"
)

// untrusted reports whether the question needs a build that it may not run.
func (s *session) untrusted() bool { return s.NoBuild && !s.state.Model.Prebuilt }

// sayUntrusted adds to what came of a question that the build was not run.
func (s *session) sayUntrusted(answer Answer, err error) {
	if s.state == nil || !s.untrusted() {
		return
	}
	note := workspace.NotTrustedNote()
	if err == nil {
		answer.Summary().note(note)
	} else if failure, ok := errors.AsType[*notice.Error](err); ok && !LacksBuild(err) {
		failure.Action += " Note (" + note.Code + "): " + note.Message
	}
}

// LacksBuild reports whether a question may have failed only because it could
// not run the build.
func LacksBuild(err error) bool {
	return strings.Contains(notice.AsError(err).Action, workspace.NotTrustedNote().Message)
}
