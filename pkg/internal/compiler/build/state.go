package build

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"jatlas/pkg/internal/java/archive"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/mirror"
)

// state is what a builder knows between requests and between processes. A copy
// that has been published is never changed.
type state struct {
	Import  imported
	Outcome outcome
	result  *Result // the two above, put together
}

// A mode is one way to import a project. Each is tried if the one before fails.
type mode int

const (
	asDeclared  mode = iota
	localGradle      // the installed Gradle in place of the wrapper's
	asPlain          // all sources as one plain folder
)

// imported describes the import that the mirror holds.
type imported struct {
	// The keys of the survey that it was made from.
	Definition, Poms, Derived checkout.Hash

	// Ended is zero until its first compile has.
	Began, Ended time.Time
	Offline      bool
	// Attempts counts the imports before it that had the same definition and
	// failed or left dependencies unresolved.
	Attempts int
	Mode     mode
	// Failure says why Mode is not asDeclared.
	Failure []notice.Note
	// Salvage holds the libraries of the last import that worked, for asPlain.
	Salvage []Entry

	JDK   string // the default for modules
	Agent string // Lombok's jar, or ""
	Model *model // nil until the server has reported it
}

// outcome describes the last compile.
type outcome struct {
	Sources     checkout.Hash // the key of the survey that it was made from
	Generation  string
	Gaps, Notes []notice.Note
	Diagnostics map[string][]Diagnostic
	// WarningsUnheard says that there is no error, and that warnings were not waited for.
	WarningsUnheard bool
	// Retry says that another import might do better with no file changed.
	Retry bool
	// Seal is the fingerprint of the class files, taken when the server stops.
	Seal checkout.Hash
}

func (s *state) describes(found *survey) bool {
	return s.importFits(found) && s.Import.Poms == found.poms && s.Outcome.Sources == found.sources
}

// importFits reports whether the import still serves, poms aside.
func (s *state) importFits(found *survey) bool {
	if s.Import.Definition != found.definition || s.retryDue(found.Offline) {
		return false
	}
	if s.Import.Model == nil {
		return true // begun, and not yet read
	}
	_, err := archive.JDKFiles(s.Import.Model.JDK)
	return s.Import.Derived == found.derived && (err == nil || s.Import.Model.JDK == "")
}

// retryDue spaces out the imports that a missing download calls for, so that a
// lasting fault does not put a JVM behind every question.
func (s *state) retryDue(offline bool) bool {
	if !s.Outcome.Retry || offline {
		return false
	}
	return s.Import.Offline || time.Since(s.Import.Ended) > min(time.Minute<<min(2*s.Import.Attempts, 6), time.Hour)
}

func (s *state) assemble() {
	s.result = &Result{
		Modules: s.Import.Model.modules(), JDK: s.Import.Model.JDK, Generation: s.Outcome.Generation,
		Gaps: s.Outcome.Gaps, Notes: s.Outcome.Notes, Diagnostics: s.Outcome.Diagnostics,
	}
}

func (b *Builder) importFile() string  { return filepath.Join(b.dir, "import") }
func (b *Builder) outcomeFile() string { return filepath.Join(b.dir, "outcome") }

// restore reads the stored state. Whatever is missing or damaged is redone.
func (b *Builder) restore(ctx context.Context) {
	var s state
	if !mirror.Load(b.importFile(), &s.Import) || s.Import.Model == nil {
		return
	}
	if !mirror.Load(b.outcomeFile(), &s.Outcome) {
		b.state.Import = s.Import
		return
	}
	s.assemble()
	if s.Outcome.Seal != (checkout.Hash{}) && s.Outcome.Seal != b.classesFingerprint(context.WithoutCancel(ctx), s.result) {
		s.Import.Definition = checkout.Hash{}
		b.state.Import = s.Import
		return
	}
	b.state = s
	b.published.Store(&s)
	b.latest.Store(&s)
}

// withdraw is called before anything that may change class files, so that a
// crash leaves no outcome that vouches for them.
func (b *Builder) withdraw() error {
	b.published.Store(nil)
	return os.RemoveAll(b.outcomeFile())
}

func (b *Builder) publish() error {
	b.state.assemble()
	s := b.state
	b.published.Store(&s)
	b.latest.Store(&s)
	return mirror.Save(b.outcomeFile(), &s.Outcome)
}

// seal records the class files, so that the next process can tell if the cache
// was damaged in between. Without it, they are trusted.
func (b *Builder) seal(ctx context.Context) {
	if b.published.Load() != nil && b.state.Outcome.Seal == (checkout.Hash{}) {
		b.state.Outcome.Seal = b.classesFingerprint(ctx, b.state.result)
		_ = mirror.Save(b.outcomeFile(), &b.state.Outcome)
	}
}

func (b *Builder) classesFingerprint(ctx context.Context, result *Result) checkout.Hash {
	outputs := []string{}
	for _, module := range result.Modules {
		for _, root := range module.Roots {
			outputs = append(outputs, filepath.ToSlash(root.Output))
		}
	}
	slices.Sort(outputs)
	tree, err := checkout.Scan(ctx, b.dir, nil, checkout.Options{Only: slices.Compact(outputs), Cache: filepath.Join(b.dir, "classes.tree")})
	if err != nil {
		return checkout.Hash{}
	}
	return tree.Fingerprint()
}
