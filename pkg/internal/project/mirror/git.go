package mirror

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"jatlas/pkg/internal/project/checkout"
)

// CopyGit gives the mirror a git folder of its own, for builds that ask git for
// a version. It has the checkout's HEAD, refs and index as they are now, and
// borrows its objects. It has none of its settings, which may hold credentials
// or name the checkout as the place to write. Outside git it does nothing.
func (m *Mirror) CopyGit() error {
	top, gitDir, commonDir := checkout.GitFolders(m.root)
	if top == "" {
		return nil
	}
	private := filepath.Join(m.place(top), ".git")
	put := func(name, content string) error {
		_, err := write(filepath.Join(private, name), []byte(content), 0o600)
		return err
	}
	take := func(dir string, names ...string) error {
		for _, name := range names {
			err := filepath.WalkDir(filepath.Join(dir, name), func(path string, _ fs.DirEntry, _ error) error {
				content, err := os.ReadFile(path)
				if err != nil || strings.HasSuffix(path, ".lock") {
					return nil // a folder, or a ref that has just been packed
				}
				return put(strings.TrimPrefix(path, dir), string(content))
			})
			if err != nil {
				return err
			}
		}
		return nil
	}
	settings := "[core]\n\tbare = false\n"
	original, _ := os.ReadFile(filepath.Join(commonDir, "config"))
	gitFormat := regexp.MustCompile(`(?mi)^\s*(objectformat|refstorage)\s*=.*$`)
	if format := gitFormat.FindAllString(string(original), -1); format != nil {
		settings += "\trepositoryformatversion = 1\n[extensions]\n" + strings.Join(format, "\n") + "\n"
	}
	// A split index keeps most of its entries in a second file.
	perWorktree := []string{"HEAD", "index"}
	entries, _ := os.ReadDir(gitDir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "sharedindex.") {
			perWorktree = append(perWorktree, entry.Name())
		}
	}
	return errors.Join(
		os.MkdirAll(filepath.Join(private, "refs"), 0o700),
		take(commonDir, "refs", "packed-refs", "reftable", "shallow"),
		take(gitDir, perWorktree...),
		put("config", settings),
		put("objects/info/alternates", filepath.ToSlash(filepath.Join(commonDir, "objects"))+"\n"))
}
