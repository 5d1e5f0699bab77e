// Package maven records a Maven build. It runs the user's Maven in the mirror with
// an extension, whose Java source is in the folder of that name.
//
// The extension takes the goals that cannot alter a compilation out of the poms
// (Plan), and stands in front of those that remain (Step). It records the compiler's
// arguments and puts the compiling off until something needs the classes
// (JavaCompiler), and watches what every other goal reads and writes (Watch).
package maven

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/record"
)

// Tool is Maven, as a [project.Tool] and a [project.Fetcher].
type Tool struct{}

// Record implements [project.Tool].
func (Tool) Record(ctx context.Context, run project.Run) (*project.Recording, error) {
	l, err := newLauncher(ctx, run)
	if err != nil {
		return nil, err
	}
	leftovers := filepath.Join(run.Work, "leftovers")
	if err := os.WriteFile(leftovers, []byte(strings.Join(findLeftovers(run), "\n")), 0o600); err != nil {
		return nil, err
	}
	broken := brokenPoms{run: run}
	for mayUpgrade := true; ; {
		properties := map[string]string{"jatlas.leftovers": leftovers, "jatlas.mayUpgrade": fmt.Sprint(mayUpgrade)}
		events, err := l.run(ctx, properties, "--fail-never", "verify")
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(events, func(e record.Event) bool { return e.Gap != nil && e.Gap.Code == tooOld }); i >= 0 {
			mayUpgrade = false
			l.upgrade(ctx, events[i].Gap.Cause)
			continue
		}
		if again, err := broken.replace(events); err != nil {
			return nil, err
		} else if again {
			continue
		}
		recording := record.Convert(project.Maven, l.terms, broken.mark(events))
		recording.Notes = append(recording.Notes, l.notes...)
		return recording, nil
	}
}

// findLeftovers lists what earlier runs of the build wrote in the mirror, each
// folder after its files.
func findLeftovers(run project.Run) (paths []string) {
	places := []string{run.Dir}
	if run.Previous != nil {
		for _, module := range run.Previous.Modules {
			places = append(places, module.Dir, module.OutputDir)
		}
	}
	slices.Sort(places)
	walked := checkout.Folders{}
	for _, place := range places {
		if place == "" || filepath.IsAbs(place) || walked[place] || !checkout.IsOutside(place) && walked.Holds(place) {
			continue
		}
		walked[place] = true
		_ = filepath.WalkDir(run.Mirror.Path(place), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && entry.Name() == ".git" {
				return fs.SkipDir
			}
			if rel, ok := run.Mirror.Rel(path); ok && err == nil && (entry.IsDir() || !run.Mirror.IsCopy(rel)) {
				paths = append(paths, path)
			}
			return nil
		})
	}
	slices.Reverse(paths)
	return paths
}

// Fetch implements [project.Fetcher].
func (t Tool) Fetch(ctx context.Context, run project.Run, artifact project.Artifact, into string) error {
	l, err := newLauncher(ctx, run)
	if err != nil {
		return err
	}
	parts := strings.Split(artifact.Coordinates, ":")
	name := strings.Join(slices.DeleteFunc([]string{parts[0], parts[1], "jar", artifact.Classifier, parts[2]}, func(s string) bool { return s == "" }), ":")
	events, err := l.run(ctx, map[string]string{"jatlas.fetch": name, "jatlas.into": into}, "validate")
	if files, _ := os.ReadDir(into); err != nil || len(files) > 0 {
		return err
	}
	i := slices.IndexFunc(events, func(e record.Event) bool { return e.Gap != nil })
	if i < 0 {
		return errors.New("the build reported nothing")
	}
	if events[i].Gap.Code == record.UnresolvedDependency || run.Mirror == nil {
		return errors.New(notice.Redact(events[i].Gap.Cause))
	}
	// The poms cannot be read, but the user's settings may still lead to it.
	run.Mirror = nil
	if err := t.Fetch(ctx, run, artifact, into); err != nil {
		return fmt.Errorf("%w; the project's own repositories are not known: %s", err, notice.Redact(events[i].Gap.Cause))
	}
	return nil
}
