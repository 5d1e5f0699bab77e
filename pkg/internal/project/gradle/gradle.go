// Package gradle records a Gradle build. It runs the project's own Gradle in the
// mirror with the init script in script/, which runs generators and the compilers
// of other languages, and describes Java's compilations without running them.
package gradle

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/record"
)

// Tool is Gradle, from 7.4 on.
type Tool struct{}

//go:embed script
var script embed.FS

// A request is what the init script is told.
type request struct {
	Mirror string `json:"mirror"`
	Events string `json:"events"`
	// Broken holds the projects whose scripts are not to be run, by path.
	Broken map[string]*record.Gap `json:"broken"`
	// Artifact is what to fetch, and Into the folder for it.
	Artifact string `json:"artifact"`
	Into     string `json:"into"`
}

// maxBroken bounds the runs that each leave out one more project.
const maxBroken = 4

// Record implements [project.Tool].
func (Tool) Record(ctx context.Context, run project.Run) (*project.Recording, error) {
	s, err := newSession(ctx, run)
	if err != nil {
		return nil, err
	}
	req := request{Broken: map[string]*record.Gap{}}
	for {
		out, err := s.execute(ctx, req, ":jatlasGenerate", ":jatlasRecord", "--continue")
		if err != nil {
			return nil, err
		}
		events, err := record.ReadEvents(s.eventsFile())
		if err != nil {
			return nil, err
		}
		// The script outlives an error in a project's own text, but not one in what
		// a plugin does afterwards.
		path := out.brokenProject()
		if out.complete || path == "" || req.Broken[path] != nil || len(req.Broken) == maxBroken {
			return s.recording(out, events), nil
		}
		req.Broken[path] = out.failure()
		for _, event := range events {
			if event.Gap != nil && event.Gap.Module == path { // the error that led to it
				req.Broken[path] = event.Gap
			}
		}
	}
}

func (s *session) recording(out *output, events []record.Event) *project.Recording {
	if !out.complete {
		events = slices.DeleteFunc(events, func(e record.Event) bool { return e.Loaded == "" && e.Inputs == nil })
		events = append(events, record.Event{Gap: out.failure()})
		if s.wrapperFailure != "" { // The project's own release may do better, so it is tried again.
			events = append(events, record.Event{Gap: &record.Gap{
				Code: record.UnresolvedDependency, Subject: s.wrapperName(), Download: true, Transient: true,
			}})
		}
	}
	for _, event := range events {
		if event.Gap != nil { // before it is shortened
			event.Gap.Cause = notice.Redact(event.Gap.Cause)
		}
	}
	r := record.Convert(project.Gradle, s.Run, events)
	out.addDiagnostics(r, s.Mirror)
	if s.wrapperFailure != "" {
		r.Notes = append(r.Notes, notice.Notef("wrapper-unavailable",
			"The wrapper's Gradle %s, so %s ran in its place.", s.wrapperFailure, cmp.Or(r.Tool, "another")))
	}
	return r
}

func (s *session) eventsFile() string { return filepath.Join(s.Work, "events.jsonl") }

// writeScript saves the init script with its request, and returns its path.
func (s *session) writeScript(req request) (string, error) {
	parts, err := fs.Glob(script, "script/*.gradle")
	if err != nil {
		return "", err
	}
	var text []byte
	for _, part := range parts {
		content, err := script.ReadFile(part)
		if err != nil {
			return "", err
		}
		text = append(text, content...)
	}
	req.Mirror, req.Events = s.Mirror.Base(), s.eventsFile()
	encoded, err := json.Marshal(req)
	file := filepath.Join(s.Work, "jatlas.init.gradle")
	return file, errors.Join(err, os.RemoveAll(req.Events), os.WriteFile(file, text, 0o600),
		os.WriteFile(filepath.Join(s.Work, "request.json"), encoded, 0o600))
}
