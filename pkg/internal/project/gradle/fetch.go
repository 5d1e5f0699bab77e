package gradle

import (
	"context"
	"errors"
	"os"
	"strings"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/record"
)

// Fetch implements [project.Fetcher], with the repositories of the first project
// that has the artifact.
func (Tool) Fetch(ctx context.Context, run project.Run, artifact project.Artifact, into string) error {
	s, err := newSession(ctx, run)
	if err != nil {
		return err
	}
	notation := strings.TrimSuffix(artifact.Coordinates+":"+artifact.Classifier, ":")
	out, err := s.execute(ctx, request{Broken: map[string]*record.Gap{}, Artifact: notation, Into: into}, ":jatlasFetch")
	if err != nil {
		return err
	}
	if entries, _ := os.ReadDir(into); len(entries) == 0 {
		return errors.New(run.Mirror.Scrub(notice.Redact(out.failure().Cause)))
	}
	return nil
}
