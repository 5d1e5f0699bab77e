package checkout

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/pkg/internal/config"
)

// A Change is what differs between a base revision and the disk. Its paths are
// relative to the project, and start with "../" for what lies beside it.
type Change struct {
	// Files is sorted by path. A file that links lead to is there under each of its names.
	Files []ChangedFile
	// Unknown lists the files and folders that could not be compared: they are
	// not checked out, or no repository has them as they were at the base.
	Unknown []string
}

// A ChangedFile was added, edited or removed. It may be a link or a submodule.
type ChangedFile struct {
	Path string
	// Added marks a regular file at a path where the base has nothing.
	Added bool
	// Before is what a regular file held at the base. It is nil unless it was
	// asked for and the repository has it.
	Before []byte
	// Linked says that the change also lists the file under a link's name.
	Linked bool
}

// Compare returns what differs on disk from the merge base of HEAD and a
// revision. It covers the tree's repository with its submodules, the inputs,
// which are paths that the build reads, and wherever links in those lead.
// Another repository has no such base, and is compared only for the revision
// HEAD, with its own.
//
// Content is compared, so no flag in git's index and no setting hides a change.
func Compare(ctx context.Context, tree *Tree, revision string, inputs []string, wantsBefore func(path string) bool) (*Change, error) {
	base, err := mergeBase(ctx, tree.root, revision)
	if err != nil {
		return nil, err
	}
	c := newComparison(ctx, tree.root)
	top, _, _ := GitFolders(c.root)
	if err := c.addRepository(top, base); err != nil {
		return nil, err
	}
	c.addTree(tree)
	c.follow(inputs, revision == "HEAD")

	change := &Change{}
	wanted := map[string][]string{} // IDs, by repository
	names := map[string][]string{}
	for abs, was := range c.changed {
		if names[abs] = c.namesOf(abs); was.id != "" && was.regular && slices.ContainsFunc(names[abs], wantsBefore) {
			wanted[was.top] = append(wanted[was.top], was.id)
		}
	}
	contents := map[string][]byte{}
	for top, ids := range wanted {
		maps.Copy(contents, readBlobs(ctx, top, ids))
	}
	for abs, was := range c.changed {
		for i, name := range names[abs] {
			file := ChangedFile{Path: name, Added: was.regular && was.id == "", Linked: i == 0 && len(names[abs]) > 1}
			if was.regular {
				file.Before = contents[was.id]
			}
			change.Files = append(change.Files, file)
		}
	}
	for _, abs := range c.unknown {
		change.Unknown = append(change.Unknown, c.namesOf(abs)...)
	}
	slices.SortFunc(change.Files, func(a, b ChangedFile) int { return strings.Compare(a.Path, b.Path) })
	change.Unknown = slices.Compact(slices.Sorted(slices.Values(change.Unknown)))
	return change, ctx.Err()
}

// Uncommitted returns the paths, as a Change spells them, of the files of the
// repository around root that differ from HEAD or are new, sorted.
func Uncommitted(ctx context.Context, root string) (paths []string, err error) {
	c := newComparison(ctx, root)
	top, _, _ := GitFolders(c.root)
	if top == "" {
		return nil, errNoGit(root)
	}
	if err := c.addRepository(top, headOf(ctx, top)); err != nil {
		return nil, err
	}
	for abs := range c.changed {
		paths = append(paths, c.namesOf(abs)...)
	}
	slices.Sort(paths)
	return paths, ctx.Err()
}

// addTree adds what the scan found and git did not list: ignored sources, and
// ignored links to them.
func (c *comparison) addTree(tree *Tree) {
	for _, file := range tree.files {
		if abs := filepath.Join(c.root, filepath.FromSlash(file.Path)); !c.listed[abs] && !c.noteLinks(abs) {
			c.changed[abs] = baseFile{regular: true}
		}
	}
}

// noteLinks records the links on the way to a path, and reports whether it has any.
func (c *comparison) noteLinks(abs string) (linked bool) {
	for above := range upFrom(abs) {
		if HoldsAbs(above, c.root) {
			break
		}
		if _, known := c.links[above]; known {
			return true
		}
		if info, err := os.Lstat(above); err == nil && isLink(info) {
			c.links[above], linked = config.RealPath(above), true
		}
	}
	return linked
}

// follow extends the comparison to the inputs, and to the targets of the links
// in them and in the project.
func (c *comparison) follow(inputs []string, withHead bool) {
	queue := []string{c.root}
	for _, input := range inputs {
		abs := filepath.Clean(locate(c.root, input))
		c.noteLinks(abs)
		queue = append(queue, config.RealPath(abs))
	}
	for seen := map[string]bool{}; len(queue) > 0; queue = queue[1:] {
		abs := queue[0]
		stamp := StampOf(abs)
		if seen[abs] || !stamp.Folder && !stamp.Regular || abs != c.root && HoldsAbs(abs, c.root) {
			continue
		}
		seen[abs] = true
		if top, _, _ := GitFolders(abs); !c.compared[top] {
			if top == "" || !withHead || c.addRepository(top, headOf(c.ctx, top)) != nil {
				c.unknown = append(c.unknown, abs)
			}
		}
		for link, target := range c.links {
			// A link that is itself a change already stands for all behind it.
			if _, changed := c.changed[link]; HoldsAbs(abs, link) && !changed {
				queue = append(queue, target)
			}
		}
	}
}

// namesOf returns a file's own path, and then those that links give it.
func (c *comparison) namesOf(abs string) (names []string) {
	const mostNames = 64 // links can lead to each other for ever
	all := []string{abs}
	for i := 0; i < len(all) && len(all) < mostNames; i++ {
		for link, target := range c.links {
			if !strings.HasPrefix(all[i], target) || !HoldsAbs(target, all[i]) || HoldsAbs(target, link) {
				continue
			}
			if name := link + all[i][len(target):]; !slices.Contains(all, name) {
				all = append(all, name)
			}
		}
	}
	for _, name := range all {
		if rel, err := filepath.Rel(c.root, name); err == nil {
			name = rel
		}
		names = append(names, path.Clean(filepath.ToSlash(name)))
	}
	return names
}
