package compiler

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
)

// addOptionFiles adds the files that the options of the unit's processors name. Java is
// left out, since it counts by its declarations.
func (p *plan) addOptionFiles(k key, u *unit) {
	for _, named := range u.compilation.OptionPaths {
		if named.File == "" {
			k.addHash(named.Word, p.library(named.Word).stamp)
		}
		for _, file := range named.Contents {
			if project.LanguageOf(file.Path) != project.Java {
				k.addHash(file.Path, file.Hash)
			}
		}
	}
}

// stageOptions copies the files that the options of the unit's processors name below javac's
// working folder, which stands for the project, and points the arguments at the copies.
// The build's own copy may be older, and a processor may write to a path that it is given.
func (c *Compiler) stageOptions(u *unit, args []string) ([]string, error) {
	copies := map[string]string{} // by word
	for _, named := range u.compilation.OptionPaths {
		if named.File == "" || filepath.IsAbs(named.File) {
			continue
		}
		staged := filepath.Join(c.javac.working, filepath.FromSlash(named.File))
		if filepath.IsAbs(named.Word) {
			copies[named.Word] = staged
		}
		if err := c.stage(named, staged); err != nil {
			return nil, err
		}
	}
	args = slices.Clone(args)
	for i, arg := range args {
		args[i] = project.MapOptionWords(arg, func(word string) string { return cmp.Or(copies[word], word) })
	}
	return args, nil
}

// stage makes a file or folder hold what the named one does, and nothing else.
func (c *Compiler) stage(named project.OptionPath, staged string) error {
	wanted := map[string]bool{}
	for _, file := range named.Contents {
		from, to := filepath.Join(c.root, filepath.FromSlash(file.Path)), filepath.Join(c.javac.working, filepath.FromSlash(file.Path))
		wanted[to] = true
		stamp := checkout.StampOf(to)
		if last, known := c.staged[to]; known && last.hash == file.Hash && last.stamp == stamp {
			continue
		}
		content, err := os.ReadFile(from)
		if err != nil {
			wanted[to] = false
			continue
		}
		if err := errors.Join(os.RemoveAll(to), writeFile(to, content)); err != nil {
			return err
		}
		c.staged[to] = stagedFile{checkout.Sum(content), checkout.StampOf(to)}
	}
	return filepath.WalkDir(staged, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || wanted[file] {
			return nil
		}
		return os.Remove(file)
	})
}

// A stagedFile describes a copy as it was written.
type stagedFile struct {
	hash  checkout.Hash
	stamp checkout.Stamp
}
