package linkage

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
)

// A Version is one version of a library.
type Version struct {
	Root *graph.Root
	// Open gives a way to read the files of its classes, until done is called.
	Open func() (read func(name string) ([]byte, error), done func())
}

// An Upgrade is what comes of putting one version of a library in place of another.
type Upgrade struct {
	// Breaks link with the old version and not with the new.
	Breaks []Finding
	// Deprecated are the project's uses of what only the new version deprecates.
	Deprecated []Finding
	// Changed are the library's methods that the project reaches and whose code differs.
	Changed []string
	// Needs are the classes that the new version needs and the classpath lacks.
	Needs []string
	// Unlinked fail with the old version already, so what lies behind them is not seen.
	Unlinked []Finding
	// Replaced are the roots that were taken to be the library.
	Replaced []*graph.Root
	// Used reports whether the project's code gets to any class of the old version.
	Used bool
}

// Change words the finding of an upgrade as what has happened to To.
func (f Finding) Change() string {
	switch reason := f.Reason; {
	case reason == "is missing" && f.Problem == MissingClass && !f.removed:
		return "needed by the new version, and missing"
	case reason == "is missing":
		return "removed"
	case strings.HasPrefix(reason, "is not "):
		return "no longer " + strings.TrimPrefix(reason, "is not ")
	}
	return "now " + strings.TrimPrefix(f.Reason, "is ")
}

// Compare links the project with each version in place of the one that its classpaths
// have, or at their end if they have none. If the build will bring the new version's
// own dependencies, what fails only for want of those is not a break.
func Compare(ctx context.Context, s *graph.Snapshot, old, next Version, bringsDependencies bool) (*Upgrade, error) {
	oldNames, nextNames := classNames(old.Root), classNames(next.Root)
	u := &Upgrade{Replaced: versionsOf(s, oldNames)}
	if len(u.Replaced) == 0 {
		u.Replaced = versionsOf(s, nextNames)
	}
	before, after := &side{Version: old, Snapshot: s.WithLibrary(old.Root, u.Replaced)}, &side{Version: next, Snapshot: s.WithLibrary(next.Root, u.Replaced)}
	lost := losesSupertype(before, after, oldNames)
	before.verifyLibraries, after.verifyLibraries = lost, lost
	if err := before.examine(ctx, nil); err != nil {
		return nil, err
	}
	needs := map[string]bool{}
	err := after.examine(ctx, func(t graph.Type, super string) bool {
		brought := bringsDependencies && t.Root() == next.Root && !oldNames[super] && !before.missing[super]
		if brought {
			needs[super] = true
		}
		return brought
	})
	if err != nil {
		return nil, err
	}
	known := map[use]bool{}
	for _, f := range before.findings {
		known[f.use()] = true
	}
	found := distinct(after.findings, func(f Finding) bool {
		ofLibrary, inLibrary := oldNames[f.cause] || nextNames[f.cause], f.holder.Root() == next.Root
		switch {
		case known[f.use()]:
			return false
		case f.Problem == MissingClass && !ofLibrary && f.counts && (inLibrary || nextNames[f.To]):
			needs[f.cause] = true
			return !bringsDependencies
		}
		return f.counts || f.onlyIfNew || ofLibrary && !inLibrary && f.certainty > handled
	})
	for _, f := range found {
		if f.removed = oldNames[f.To]; f.Problem == Deprecated {
			u.Deprecated = append(u.Deprecated, f)
		} else {
			u.Breaks = append(u.Breaks, f)
		}
	}
	u.Needs, u.Used = slices.Sorted(maps.Keys(needs)), before.used
	u.Unlinked = distinct(before.findings, Finding.fails)
	if u.Changed, err = changedMethods(ctx, before, after); err != nil {
		return nil, err
	}
	for _, side := range []*side{before, after} {
		if err := side.Err(); err != nil {
			return nil, fmt.Errorf("linking with %s: %w", side.Root.Library, err)
		}
	}
	return u, nil
}

// A side is the project with one version of the library.
type side struct {
	Version
	*graph.Snapshot
	findings        []Finding
	reached         map[graph.Method]bool // the version's methods
	used            bool
	verifyLibraries bool            // their code is read again, which only a lost supertype is worth
	missing         map[string]bool // the classes that were looked for in vain
	read            func(name string) ([]byte, error)
	files           map[string]*classCode
}

func (s *side) examine(ctx context.Context, mayLack supertypeFilter) (err error) {
	s.reached, s.missing, s.files = map[graph.Method]bool{}, map[string]bool{}, map[string]*classCode{}
	s.findings, err = examine(ctx, s.Snapshot, mayLack, s.verifyLibraries, func(w *walk) {
		for _, n := range w.order {
			if n.method.Type.Root() == s.Root {
				s.reached[n.method] = true
			}
		}
		for name, c := range w.classes {
			if c.Valid() {
				s.used = s.used || c.Root() == s.Root
			} else {
				s.missing[name] = true
			}
		}
	})
	return err
}

func classNames(root *graph.Root) map[string]bool {
	names := map[string]bool{}
	for _, unit := range root.Units {
		for i := range unit.NumClasses() {
			names[unit.Class(i).Name()] = true
		}
	}
	return names
}

// versionsOf returns the libraries that are some version of the one with these
// classes. File names and coordinates may say nothing, so it goes by the share of
// classes in common: a third of each side's. That leaves out a jar that bundles the
// library among much else, and one that repeats a few of its classes.
func versionsOf(s *graph.Snapshot, names map[string]bool) (roots []*graph.Root) {
	for _, root := range s.Roots() {
		if root.Origin != graph.Library {
			continue
		}
		size, shared := 0, 0
		for _, unit := range root.Units {
			for i := range unit.NumClasses() {
				if size++; names[unit.Class(i).Name()] {
					shared++
				}
			}
		}
		if shared > 0 && 3*shared >= max(size, len(names)) {
			roots = append(roots, root)
		}
	}
	return roots
}
