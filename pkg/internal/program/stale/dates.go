package stale

import (
	"path"
	"time"

	"jatlas/pkg/internal/project/checkout"
)

// inPlace reports whether a file got its date by being written, and not from an
// archive or a copy that keeps dates.
func inPlace(s checkout.Stamp) bool { return s.Ctime-s.Mtime < int64(20*time.Millisecond) }

// arrival returns when a file came to be where it is, whatever date it was given.
func arrival(s checkout.Stamp) int64 { return max(s.Mtime, s.Ctime) }

// writtenAfter reports whether a source is newer than a class. An old date does
// not hide that, unless the class was itself copied, perhaps along with the source.
func writtenAfter(source, class checkout.Stamp) bool {
	return source.Mtime > class.Mtime || inPlace(class) && source.Ctime > arrival(class)
}

// writtenSinceBuild reports whether dates and git show that a source was changed
// after its classes were compiled.
func (j *judge) writtenSinceBuild(p *pair) bool {
	if p.file.Generated || !writtenAfter(p.written, p.built) {
		return false
	}
	if p.folder.pairs == 1 && !j.history.usable() {
		// With no other source to compare it with, its folder tells an edit from a checkout.
		return checkout.StampOf(j.Tree.Abs(path.Dir(p.file.Path))).Mtime <= p.built.Mtime
	}
	return j.newerThan(p.file.Path, p.written, p.built, p.folder)
}

// newerThan tells an edit from a checkout, for a source that is newer than a class.
func (j *judge) newerThan(name string, written, built checkout.Stamp, f *folder) bool {
	switch {
	case !j.history.usable():
		return !f.fresh()
	case j.history.uncommitted(name), arrival(written) > arrival(built) && j.history.movedSince(arrival(built))[name]:
		return true
	}
	// A CI runner that keeps its clone updates some sources, and then unpacks classes.
	unpackedLater := inPlace(written) && arrival(built) > arrival(written)
	return written.Mtime > built.Mtime && !f.fresh() && !unpackedLater
}
