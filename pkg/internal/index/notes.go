package index

import (
	"errors"
	"io/fs"

	"jatlas/pkg/internal/java/archive"
	"jatlas/pkg/internal/notice"
)

// maxNotes is how many faults of one root are told one by one.
const maxNotes = 10

// Faults are what could not be read.
type faults struct {
	Notes []notice.Note `json:",omitempty"`
	More  int           `json:",omitempty"` // beyond maxNotes
	// Transient is set when the system was at fault and not the content, so that
	// the next Load tries again.
	Transient bool `json:"Passing,omitempty"`
}

// add records an error, which must name its file.
func (f *faults) add(code string, err error) {
	advice := "Rebuild it or download it again."
	if errors.Is(err, archive.ErrLimit) {
		code, advice = "over-limit", "The limits are in docs/limits.md."
	} else if _, ok := errors.AsType[*fs.PathError](err); ok {
		f.Transient, advice = true, "Check that it exists and may be read."
	}
	f.note(notice.Notef(code, "not indexed: %.1000s. %s", err, advice))
}

func (f *faults) note(note notice.Note) {
	if len(f.Notes) < maxNotes {
		f.Notes = append(f.Notes, note)
	} else {
		f.More++
	}
}

func (f *faults) merge(other faults) {
	for _, note := range other.Notes {
		f.note(note)
	}
	f.More += other.More
	f.Transient = f.Transient || other.Transient
}

func (f faults) notes(path string) []notice.Note {
	if f.More == 0 {
		return f.Notes
	}
	return append(f.Notes, notice.Notef(f.Notes[maxNotes-1].Code, "not indexed: %d more files of %s.", f.More, path))
}
