package checkout

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/internal/parallel"
	"jatlas/pkg/internal/config"
)

// A comparison finds where the disk differs from commits. Its paths are absolute.
type comparison struct {
	ctx      context.Context
	root     string          // with links resolved
	compared map[string]bool // the tops of repositories
	listed   map[string]bool
	links    map[string]string // where each leads in the end
	changed  map[string]baseFile
	unknown  []string
}

// A baseFile is what a changed path held at the base.
type baseFile struct {
	top, id string // id is "" for nothing
	regular bool   // it is no link, folder or submodule, then or now
}

func newComparison(ctx context.Context, root string) *comparison {
	return &comparison{
		ctx: ctx, root: config.RealPath(root),
		compared: map[string]bool{}, listed: map[string]bool{}, links: map[string]string{}, changed: map[string]baseFile{},
	}
}

func isLink(info os.FileInfo) bool { return info.Mode()&(os.ModeSymlink|os.ModeIrregular) != 0 }

// addRepository compares a work tree with a commit, or with nothing for "".
func (c *comparison) addRepository(top, commit string) error {
	base, err := readCommit(c.ctx, top, commit)
	if err != nil {
		return err
	}
	now, err := c.list(top)
	if err != nil {
		return err
	}
	c.compared[top] = true
	for name := range base {
		if _, listed := now[name]; !listed {
			now[name] = indexEntry{}
		}
	}
	var files []string // regular, then and now
	for _, name := range slices.Sorted(maps.Keys(now)) {
		abs, was := filepath.Join(top, filepath.FromSlash(name)), base[name]
		c.listed[abs] = true
		info, err := os.Lstat(abs)
		switch {
		case now[name].isAbsent(abs):
			c.unknown = append(c.unknown, abs)
		case err != nil:
			if was.id != "" {
				c.changed[abs] = baseFile{top, was.id, was.isRegular()}
			}
		case isLink(info):
			c.links[abs] = config.RealPath(abs)
			if text, _ := os.Readlink(abs); was.mode != linkMode || blobIDOf(was.id, []byte(filepath.ToSlash(text))) != was.id {
				c.changed[abs] = baseFile{}
			}
		case info.IsDir():
			c.addFolder(abs, was)
		case info.Mode().IsRegular() && was.id != "":
			files = append(files, name)
		default:
			c.changed[abs] = baseFile{regular: info.Mode().IsRegular()}
		}
	}
	for _, name := range c.edited(top, files, base) {
		was := base[name]
		c.changed[filepath.Join(top, filepath.FromSlash(name))] = baseFile{top, was.id, was.isRegular()}
	}
	return c.ctx.Err()
}

// list returns the paths that git tracks or does not ignore. Only the project's
// own ignore files can hide a resource, not the settings of one user or clone.
func (c *comparison) list(top string) (map[string]indexEntry, error) {
	tracked, err := readIndex(c.ctx, top)
	if err != nil {
		return nil, gitFailure(c.ctx, err)
	}
	entries := make(map[string]indexEntry, len(tracked))
	for _, entry := range tracked {
		entries[entry.name] = entry
	}
	others := []string{"--work-tree=" + top, "ls-files", "-z", "--others", "-x", "node_modules/", "-x", ".gradle/"}
	for _, filter := range [][]string{
		{"--exclude-standard"},
		{"--exclude-per-directory=.gitignore", "-x", ".DS_Store", "-x", "Thumbs.db", "-x", "*~", "-x", ".*.sw?", "--", ":(glob)**/src/*/resources/**"},
	} {
		out, err := gitOutput(c.ctx, top, slices.Concat(others, filter)...)
		if err != nil {
			return nil, err
		}
		for name := range strings.FieldsFuncSeq(out, func(r rune) bool { return r == 0 }) {
			entries[strings.TrimSuffix(name, "/")] = indexEntry{}
		}
	}
	return entries, nil
}

// addFolder compares a submodule with the commit that the base names for it. In
// any other nested repository all is new.
func (c *comparison) addFolder(abs string, was object) {
	repo, commit := openRepository(abs), ""
	if was.mode == submoduleMode {
		commit = was.id
	}
	if was.id != "" && (repo == nil || commit == "") {
		c.changed[abs] = baseFile{}
	}
	if repo != nil && (commit != "" || !repo.isWorktree()) && c.addRepository(abs, commit) != nil {
		c.unknown = append(c.unknown, abs)
	}
}

// edited returns the files whose content is not what a checkout of the base gives.
func (c *comparison) edited(top string, files []string, base map[string]object) []string {
	ids := make([]blobIDs, len(files))
	parallel.Each(len(files), 1, func(i int) {
		if c.ctx.Err() == nil {
			ids[i] = identify(locate(top, files[i]), base[files[i]].id, false)
		}
	})
	var differing []string
	unixEOL := map[string]string{}
	for i, name := range files {
		if ids[i].plain != base[name].id {
			differing, unixEOL[name] = append(differing, name), ids[i].unixEOL
		}
	}
	conversions := conversionsOf(c.ctx, top, differing)
	return slices.DeleteFunc(differing, func(name string) bool {
		id, converted := base[name].id, conversions[name]
		return converted.lineEnds && unixEOL[name] == id || converted.lfs && identify(locate(top, name), id, true).pointer == id
	})
}
