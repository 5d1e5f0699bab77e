package program

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"jatlas/pkg/internal/index"
	"jatlas/pkg/internal/index/store"
	"jatlas/pkg/internal/java/archive"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program/catalog"
	"jatlas/pkg/internal/program/source"
)

// A Loader makes the programs of one project. It is safe for concurrent use.
type Loader struct {
	Store *store.Store
	Index *index.Index
	// Logf reports failures that cost only time.
	Logf func(format string, args ...any)

	jdkNames catalog.JDKs
	mu       sync.Mutex
	sources  *source.Index // the newest, whose outlines the next one reuses
}

// Load reads and indexes what the input names, reusing all that it can of a
// previous program, which may be nil.
func (l *Loader) Load(ctx context.Context, in Input, options index.Options, previous *Program) (*Program, error) {
	if previous == nil {
		previous = new(Program)
	}
	p := &Program{Input: in, jdkNames: &l.jdkNames}
	if err := l.readSources(ctx, p, previous); err != nil {
		return nil, err
	}
	for _, gap := range in.Model.Gaps {
		p.Gaps = append(p.Gaps, gap.Note)
	}
	p.addGaps(p.Sources.Gaps())
	if !in.Model.HasClasspath() {
		return p, nil
	}
	if err := l.loadGraph(ctx, p, previous, options); err != nil {
		return nil, err
	}
	p.Gaps = append(p.Gaps, p.unindexed...)
	unchanged := previous.Graph == p.Graph && previous.Sources == p.Sources && (in.Model.Prebuilt || previous.Model == in.Model)
	p.uncompiled = sync.OnceValue(p.findUncompiled)
	p.packages = sync.OnceValue(p.groupClasses)
	if unchanged {
		p.uncompiled = previous.uncompiled
	}
	// A build that writes the same bytes again leaves the graph as it is.
	if in.Model.Prebuilt && in.Tree != nil && (!unchanged || len(previous.stale) > 0) {
		var err error
		if p.stale, err = l.findStale(ctx, p); err != nil {
			return nil, err
		}
		p.addGaps(p.stale)
	}
	p.compilations = sync.OnceValue(func() compilationSet { return relateCompilations(in.Model) })
	p.doubts = sync.OnceValue(p.findDoubts)
	if unchanged && len(p.stale) == 0 && slices.Equal(p.Gaps, previous.Gaps) {
		p.compilations, p.doubts = previous.compilations, previous.doubts
	}
	return p, nil
}

func (p *Program) addGaps(gaps []source.Gap) {
	for _, gap := range gaps {
		p.Gaps = append(p.Gaps, gap.Note)
	}
}

func (l *Loader) readSources(ctx context.Context, p, previous *Program) (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	known := l.sources
	if previous.Sources != nil && previous.Tree == p.Tree {
		known = previous.Sources
	}
	if p.Sources, err = source.Update(ctx, known, p.Tree, p.Model, p.Settings.Import, l.Store); err == nil {
		l.sources = p.Sources
	}
	return err
}

// loadGraph indexes the classpaths, and gives the program its graph.
func (l *Loader) loadGraph(ctx context.Context, p, previous *Program, options index.Options) error {
	plan, err := planClasspath(p.Input)
	if err != nil {
		return err
	}
	if err := l.loadJDK(ctx, p, options); err != nil {
		return err
	}
	options.Release = archive.JDKRelease(p.JDKHome)
	entries := make([]index.Entry, len(plan.entries))
	for i, entry := range plan.entries {
		entries[i] = entry.Entry
	}
	// Damage in what a snapshot reads first is mended here; damage in the rest
	// shows during a question, which then asks for a repair.
	for attempt := 0; ; attempt++ {
		roots, stats, err := l.Index.Load(ctx, entries, options)
		if err != nil {
			return err
		}
		p.Stats = stats
		gaps := p.link(plan, roots, previous)
		if p.Graph.Err() == nil {
			p.unindexed = append(p.unindexed, gaps...)
			return nil
		}
		if attempt == 2 {
			return Damaged(p.Graph.Err())
		}
		if _, err := l.Index.Repair(ctx); err != nil {
			return err
		}
		if p.JDK != nil {
			if err := l.loadJDK(ctx, p, options); err != nil {
				return err
			}
		}
	}
}

// Damaged returns the error for an index that a rebuild did not mend.
func Damaged(cause error) error {
	return notice.Failed("store-damaged", fmt.Sprintf("the index is damaged again right after a rebuild: %v", cause),
		"Check the disk that holds JATLAS_HOME, or point JATLAS_HOME at another.")
}

// loadJDK leaves a gap, not an error, when there is no JDK to read: the
// project's own calls can be answered without one.
func (l *Loader) loadJDK(ctx context.Context, p *Program, options index.Options) (err error) {
	if p.JDKHome == "" {
		p.unindexed = append(p.unindexed, notice.Notef("no-jdk",
			`No Java was found, so the JDK's types and callbacks are unknown. Set JAVA_HOME, or run "jatlas setup".`))
		return nil
	}
	if p.JDK, err = l.Index.JDK(ctx, p.JDKHome, options); err == nil || ctx.Err() != nil || notice.IsError(err) {
		return err
	}
	p.unindexed = append(p.unindexed, notice.Notef("no-jdk",
		"The JDK at %s could not be read (%v), so its types and callbacks are unknown. Set JAVA_HOME to another.", p.JDKHome, err))
	return nil
}
