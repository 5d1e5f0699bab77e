package compiler

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/checkout"
)

// A source describes the copy of one file in a unit. Copies are in UTF-8.
type source struct {
	File string
	// Hash is that of the original, and Declared covers its declarations.
	Hash, Declared checkout.Hash
	Size           int64
	Encoding       string
	// Misread says why the original is not in its encoding, or is "".
	Misread string
	// Lombok says that it may use Lombok.
	Lombok bool
}

func isGenerated(name string) bool { return strings.HasPrefix(name, generatedFolder+"/") }

// copySources makes the unit's copies agree with the model, and returns those that
// it wrote or removed. It reports false if a file has changed since the model was made.
func (u *unit) copySources() (changed []string, agrees bool, err error) {
	agrees = true
	wanted := make(map[string]bool, len(u.Sources))
	for i := range u.compilation.Roots {
		root, folder := &u.compilation.Roots[i], rootFolder(i)+"/"
		for _, file := range root.Files {
			if root.Resources || !strings.HasSuffix(file.Path, ".java") {
				continue
			}
			below := file.Path
			if root.Dir != "." {
				below = strings.TrimPrefix(below, root.Dir+"/")
			}
			name := folder + below
			if below == descriptorName {
				if name = u.descriptor; name == "" {
					continue
				}
			}
			if old := u.Sources[name]; old.Hash == file.Hash && old.File == file.Path && old.Encoding == u.compilation.Encoding {
				wanted[name] = true
				continue
			}
			content, err := os.ReadFile(root.Abs(file.Path))
			if err != nil {
				agrees = false
				continue
			}
			if actual := checkout.Sum(content); !file.Opaque && actual != file.Hash {
				file.Hash, agrees = actual, false
			}
			wanted[name], changed = true, append(changed, name)
			if err := u.writeSource(name, file, content, u.compilation.Encoding); err != nil {
				return nil, false, err
			}
		}
	}
	removed, err := u.removeSources(func(name string) bool { return !wanted[name] && !isGenerated(name) })
	return append(changed, removed...), agrees, err
}

func (u *unit) writeSource(name string, file checkout.File, content []byte, encoding string) error {
	s := source{File: file.Path, Hash: file.Hash, Size: file.Size, Encoding: encoding}
	text, err := charset.Decode(file.Path, content, encoding)
	if err != nil {
		text, s.Misread = charset.Skim(content, encoding), notice.AsError(err).Message
	}
	s.Declared, s.Lombok = declarationsHash(text), strings.Contains(text, "lombok.")
	delete(u.Sources, name)
	if err := writeFile(u.abs(name), []byte(text)); err != nil {
		return err
	}
	u.Sources[name] = s
	return nil
}

// removeSources deletes copies, and the folders that this leaves empty, which
// Eclipse would take for packages. It returns the outermost of what has gone.
func (u *unit) removeSources(unwanted func(name string) bool) (removed []string, err error) {
	folders := u.sourceFolders()
	for name := range u.Sources {
		if !unwanted(name) {
			continue
		}
		if err := os.Remove(u.abs(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		delete(u.Sources, name)
		for dir := path.Dir(name); dir != sourcesFolder && !slices.Contains(folders, dir) && os.Remove(u.abs(dir)) == nil; dir = path.Dir(dir) {
			name = dir
		}
		removed = append(removed, name)
	}
	return removed, nil
}

// sourceFolders lists the folders that Eclipse compiles.
func (u *unit) sourceFolders() (folders []string) {
	for i, root := range u.compilation.Roots {
		if !root.Resources {
			folders = append(folders, rootFolder(i))
		}
	}
	return append(folders, generatedFolder, probeFolder)
}

// sourceNames returns the names of the copies that count, sorted.
func (u *unit) sourceNames(counts func(name string) bool) []string {
	names := slices.DeleteFunc(slices.Collect(maps.Keys(u.Sources)), func(name string) bool { return !counts(name) })
	slices.Sort(names)
	return names
}

// declarations covers those of the unit's own sources, or of the generated ones.
func (u *unit) declarations(generated bool) checkout.Hash {
	var all checkout.Hash
	k := newKey()
	for name, s := range u.Sources {
		if isGenerated(name) == generated {
			k.Reset()
			k.addHash(name, s.Declared)
			for i, b := range k.sum() {
				all[i] ^= b // in any order
			}
		}
	}
	return all
}

// nameOf returns the name in the unit of an absolute path.
func (u *unit) nameOf(abs string) (string, bool) {
	name, ok := strings.CutPrefix(abs, u.dir+string(filepath.Separator))
	return filepath.ToSlash(name), ok
}

func writeFile(abs string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(abs), 0o700); err != nil {
		return err
	}
	return os.WriteFile(abs, content, 0o600)
}

// emptyFolder leaves an empty folder at abs.
func emptyFolder(abs string) error {
	return errors.Join(os.RemoveAll(abs), os.MkdirAll(abs, 0o700))
}

// filesBelow lists the files in a folder, relative to it and with slashes.
func filesBelow(dir string) (files []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, name)
		}
		return nil
	})
	return files
}
