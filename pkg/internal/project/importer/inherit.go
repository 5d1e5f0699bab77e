package importer

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/internal/owned"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/mirror"
)

// runningFile exists while a build may be changing what it left in the mirror.
func (m *Importer) runningFile() string { return filepath.Join(m.dir, "running") }

// Inherit starts an importer that has no state from the recordings of another checkout,
// which may be in use. Their keys name no path of that checkout, so each is then judged
// as one of this checkout's own.
func (m *Importer) Inherit(from config.ProjectCache) (err error) {
	other := &Importer{dir: filepath.Join(from.Dir, filepath.Base(m.dir))}
	before, _ := os.ReadFile(other.stateFile())
	s := other.loaded()
	if len(s.Builds) == 0 {
		return nil
	}
	move := relocation{was: mirror.New(from.Root, s.Dir), is: mirror.New(from.Root, other.dir), to: m.mirror, products: map[string]string{}}
	for _, b := range s.Builds {
		if !move.recording(b) {
			return errors.New("its build has a gap, or depends on where it lies")
		}
	}
	if err := errors.Join(owned.Claim(m.dir), m.mirror.Reset()); err != nil {
		return err
	}
	for target, source := range move.products {
		if _, missing := os.Lstat(source); missing == nil && !move.isInProduct(target) {
			err = errors.Join(err, owned.Copy(source, target))
		}
	}
	if now, _ := os.ReadFile(other.stateFile()); owned.IsFile(other.runningFile()) || !bytes.Equal(now, before) {
		err = errors.New("its build is running")
	}
	if err != nil {
		return errors.Join(err, m.mirror.Reset())
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.update(func(own *state) { own.JDK, own.Builds = s.JDK, s.Builds })
}

// A relocation points recordings at another checkout and its mirror.
type relocation struct {
	// was is the mirror that they name, and is where that lies now, as in a cache that CI has restored.
	was, is, to *mirror.Mirror
	// products holds what must be copied, by where it goes.
	products map[string]string
}

func (r relocation) path(path *string) {
	if rel, mirrored := r.was.Rel(*path); mirrored {
		*path = r.to.Path(rel)
		r.products[*path] = r.is.Path(rel)
	} else if checkout.HoldsAbs(r.was.Root(), *path) {
		*path = r.to.Root() + (*path)[len(r.was.Root()):]
	}
}

func (r relocation) isInProduct(path string) bool {
	dir := filepath.Dir(path)
	return dir != path && (r.products[dir] != "" || r.isInProduct(dir))
}

// recording reports whether the build would give the same in the other place.
func (r relocation) recording(b *stored) bool {
	b.Log = ""
	for _, module := range b.Modules {
		if checkout.IsOutside(module.Dir) || r.isNamedForFolder(module) {
			return false
		}
		for _, c := range module.Compilations {
			if c.Bytecode != nil {
				r.path(&c.Bytecode.Path)
			}
			if r.path(&c.Output); slices.ContainsFunc(c.Flags, func(flag string) bool { return strings.Contains(flag, r.was.Root()) }) {
				return false
			}
		}
	}
	for root := range rootsOf(&b.Recording) {
		if r.path(&root.Path); checkout.IsOutside(root.Dir) {
			return false
		}
	}
	for entry := range entriesOf(&b.Recording) {
		r.path(&entry.Path)
	}
	return len(b.Gaps)+len(b.Awaited) == 0
}

// isNamedForFolder reports whether Gradle gave a root project the name of its folder, and
// would now give it another.
func (r relocation) isNamedForFolder(module *project.Module) bool {
	if module.Kind != project.Gradle || module.Dir != "." || module.Name != filepath.Base(r.was.Root()) || module.Name == filepath.Base(r.to.Root()) {
		return false
	}
	return !slices.ContainsFunc([]string{"settings.gradle", "settings.gradle.kts"}, func(file string) bool {
		script, _ := os.ReadFile(filepath.Join(r.to.Root(), file))
		return bytes.Contains(script, []byte("rootProject.name"))
	})
}
