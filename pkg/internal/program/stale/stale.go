// Package stale finds where the classes of a user's own build do not match the
// sources in the checkout.
//
// It has four kinds of evidence: the classes' declarations, lines and calls;
// hashes from earlier runs; git; and dates. With none, classes count as current.
// A source folder of which no class was given is not judged.
//
// Blind spots: on a first look at a fresh checkout, dates and git say nothing,
// so an edit that keeps each declaration, line and called name is missed. Only
// Java is compared with its classes. Resources and build files are not judged.
package stale

import (
	"context"
	"maps"
	"slices"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program/source"
	"jatlas/pkg/internal/project/checkout"
)

// Input is what is judged.
type Input struct {
	Tree    *checkout.Tree
	Sources *source.Index
	Graph   *graph.Snapshot
	// Open returns a reader of a root's class files, by binary name.
	Open func(*graph.Root) (read func(name string) ([]byte, error), done func())
	// ClassFile returns the class file or the jar that holds a class.
	ClassFile func(graph.Type) string
}

// A Report lists sources by what is wrong with them, each list sorted.
type Report struct {
	Changed    []string // their classes are of another version
	Uncompiled []string // they have no class
	Deleted    []string // only their classes are left
}

// Gaps returns a note for each list that is not empty.
func (r Report) Gaps() (gaps []source.Gap) {
	add := func(paths []string, format string) {
		if len(paths) > 0 {
			gaps = append(gaps, source.Gap{Note: notice.Notef("stale-classes", format, notice.Some(paths)), Paths: paths})
		}
	}
	add(r.Changed, "Sources do not match their classes: %s. Run the project's build again, or a clean build if that does not help.")
	add(r.Uncompiled, "Sources have no classes: %s. Run the project's build again, or exclude them in jatlas.toml if it leaves them out.")
	add(r.Deleted, "Sources are gone, but their classes are still there: %s. Run a clean build of the project.")
	return gaps
}

// Memory is what one run leaves for the next on the same classes, by the path
// of a source. Losing it loses evidence and nothing else.
type Memory map[string]Record

// A Record holds two looks at a source and its classes.
type Record struct {
	Last    Look
	Stale   bool // the verdict on Last
	Current Look // the latest that was judged current; zero if none was
}

// A Look identifies a source and its classes at one moment.
type Look struct {
	Source, Classes checkout.Hash
	Built           int64 // when the classes were written, in nanoseconds
}

type judge struct {
	Input
	*pairing
	before, after Memory
	history       *history
	readers       map[*graph.Root]func(string) ([]byte, error)
	closers       []func()
}

// Find judges the classes. It returns the memory to pass next time, and leaves
// the one that it was given unchanged.
func Find(ctx context.Context, in Input, before Memory) (Report, Memory, error) {
	j := &judge{
		Input: in, before: before, after: make(Memory, len(before)),
		history: newHistory(ctx, in.Tree.Root()), readers: map[*graph.Root]func(string) ([]byte, error){},
	}
	// Pairing reads every unit, which jars with no sources at hand do not repay.
	if len(in.Sources.Files()) == 0 && len(before) == 0 && !slices.ContainsFunc(j.history.committed(), symbol.IsSourceFile) {
		return Report{}, j.after, ctx.Err()
	}
	defer func() {
		for _, done := range j.closers {
			done()
		}
	}()
	j.pairing = j.pair()
	var report Report
	for _, p := range j.pairs {
		if ctx.Err() != nil {
			break
		}
		if j.changed(p) {
			report.Changed = append(report.Changed, p.file.Path)
		}
	}
	report.Uncompiled, report.Deleted = j.uncompiled(), j.deleted()
	slices.Sort(report.Changed)
	report.Changed = slices.Compact(report.Changed)
	return report, j.after, ctx.Err()
}

// changed judges a source that has classes, and records the verdict.
func (j *judge) changed(p *pair) bool {
	record := j.before[p.file.Path]
	look := Look{Source: p.file.Hash, Classes: record.Last.Classes, Built: p.built.Mtime}
	if look != record.Last {
		classes := j.read(p.classes)
		look.Classes = hashOf(classes)
		current := record.Current
		switch sameClasses := look.Classes == current.Classes; {
		case sameClasses && look.Source == current.Source:
			record.Stale = false
		case sameClasses && look.Built == current.Built:
			record.Stale = true
		default:
			record.Stale = j.writtenSinceBuild(p) || j.contradicts(p.file, classes)
		}
		record.Last = look
		if !record.Stale {
			record.Current = look
		}
	}
	j.after[p.file.Path] = record
	return record.Stale
}

// read returns the files of classes, by name. The index reports those that
// cannot be read.
func (j *judge) read(classes []graph.Type) map[string][]byte {
	files := make(map[string][]byte, len(classes))
	for _, t := range classes {
		if j.readers[t.Root()] == nil {
			read, done := j.Open(t.Root())
			j.readers[t.Root()], j.closers = read, append(j.closers, done)
		}
		files[t.Name()], _ = j.readers[t.Root()](t.Name())
	}
	return files
}

func hashOf(classes map[string][]byte) checkout.Hash {
	var sums []byte
	for _, name := range slices.Sorted(maps.Keys(classes)) {
		sum := checkout.Sum(classes[name])
		sums = append(sums, sum[:]...)
	}
	return checkout.Sum(sums)
}

func (j *judge) contradicts(file *source.File, classes map[string][]byte) bool {
	if !file.IsJava() {
		return false
	}
	parsed, err := j.Sources.Outline(file)
	return err == nil && mismatch(parsed, classes) != ""
}
