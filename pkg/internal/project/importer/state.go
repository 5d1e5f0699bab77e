package importer

import (
	"maps"
	"path/filepath"
	"time"

	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/mirror"
)

// stateFormat is raised when what is stored changes its form or its meaning.
const stateFormat = 5

// state is what is kept between processes. It is replaced, never changed.
type state struct {
	Format int
	// Dir is the importer's folder, as the recordings name it.
	Dir    string
	JDK    jdkChoice
	Builds map[buildID]*stored
}

// stored is the outcome of one run of a build.
type stored struct {
	project.Recording
	// Salvaged says that the run failed as a whole, so that the modules, if there
	// are any, are those of an earlier one.
	Salvaged bool

	// Key covers what decided the run but for its inputs, which Read covers.
	Key, Read checkout.Hash
	// Products covers what the run left in the mirror that the model names.
	Products checkout.Hash

	Offline bool
	Ended   time.Time
	// Failures counts the runs before it that had the same key and a transient gap.
	Failures int
}

func (m *Importer) stateFile() string { return filepath.Join(m.dir, "state") }

// loaded returns the state. One that is missing, damaged or older is empty. The
// caller holds mu.
func (m *Importer) loaded() *state {
	if m.state == nil {
		if m.state = new(state); !mirror.Load(m.stateFile(), m.state) || m.state.Format != stateFormat {
			m.state = &state{Format: stateFormat}
		}
	}
	return m.state
}

// update replaces the state with a changed copy, and stores that. The caller holds mu.
func (m *Importer) update(change func(*state)) error {
	next := *m.loaded()
	next.Builds = map[buildID]*stored{}
	maps.Copy(next.Builds, m.state.Builds)
	next.Dir = m.dir
	change(&next)
	m.state = &next
	return mirror.Save(m.stateFile(), m.state)
}

// retryDue reports whether a run that left a gap may do better now, with no file
// changed. Runs that the network failed are spaced out, so that a lasting outage
// does not put a build behind every question.
func (s *stored) retryDue(in Input) bool {
	for _, gap := range s.Gaps {
		wait := min(time.Minute<<min(2*s.Failures, 6), time.Hour)
		if in.Retry || gap.Download && !in.Offline && (s.Offline || gap.Transient && time.Since(s.Ended) > wait) {
			return true
		}
	}
	return false
}
