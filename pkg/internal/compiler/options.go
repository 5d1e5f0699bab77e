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
		if filepath.IsAbs(named.Word) {
			copies[named.Word] = c.stagedPath(named.File)
		}
		if err := c.stage(named); err != nil {
			return nil, err
		}
	}
	args = slices.Clone(args)
	for i, arg := range args {
		args[i] = project.MapOptionWords(arg, func(word string) string { return cmp.Or(copies[word], word) })
	}
	return args, nil
}

// stage makes the copy of a file or folder hold what that does, and nothing else.
func (c *Compiler) stage(named project.OptionPath) error {
	intact := map[string]bool{}
	for _, file := range named.Contents {
		to := c.stagedPath(file.Path)
		intact[to] = c.staged[to] == stagedFile{file.Hash, checkout.StampOf(to)}
	}
	err := filepath.WalkDir(c.stagedPath(named.File), func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || intact[file] {
			return nil
		}
		return os.Remove(file)
	})
	for _, file := range named.Contents {
		to := c.stagedPath(file.Path)
		if err != nil || intact[to] {
			continue
		}
		// A file that has gone meanwhile makes a new model.
		if content, gone := os.ReadFile(filepath.Join(c.root, filepath.FromSlash(file.Path))); gone == nil {
			err = errors.Join(os.RemoveAll(to), writeFile(to, content))
			c.staged[to] = stagedFile{checkout.Sum(content), checkout.StampOf(to)}
		}
	}
	return err
}

func (c *Compiler) stagedPath(file string) string {
	return filepath.Join(c.javac.working, filepath.FromSlash(file))
}

// A stagedFile describes a copy as it was written.
type stagedFile struct {
	hash  checkout.Hash
	stamp checkout.Stamp
}
