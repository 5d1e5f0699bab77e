package checkout

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"jatlas/pkg/internal/fixture"
)

func scan(t testing.TB, root string, previous *Tree, opts Options) *Tree {
	t.Helper()
	tree, err := Scan(t.Context(), root, previous, opts)
	fixture.Check(t, err)
	return tree
}

func pathsOf(files []File) []string {
	paths := []string{}
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	return paths
}

func wantFiles(t *testing.T, tree *Tree, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, pathsOf(tree.Files())); diff != "" {
		t.Errorf("files (-want +got):\n%s", diff)
	}
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	return fixture.Output(t, Git(t.Context(), dir, append([]string{"-c", "user.name=test", "-c", "user.email=test@example.invalid"}, args...)...))
}

// settled scans until every stamp is trusted, as it is in a checkout at rest.
func settled(t testing.TB, root string, tree *Tree, opts Options) *Tree {
	t.Helper()
	for ticks := time.Tick(20 * time.Millisecond); ; <-ticks {
		tree = scan(t, root, tree, opts)
		e := tree.scanState.Load()
		if !slices.ContainsFunc(e.entries, func(e entry) bool { return !e.stamp.Settled }) &&
			!slices.ContainsFunc(e.watches, func(w watch) bool { return !w.stamp.Settled }) {
			return tree
		}
	}
}

// After each random change, an incremental scan lists what git does, with the
// content that is on disk. Half of the scans start from the cache file.
func TestAgreesWithGit(t *testing.T) {
	names := []string{"a", "b.txt", "c.jar", "out", "d e", "{x}", "中"}
	patterns := []string{"*.jar", "out/", "/a", "!c.jar", "a/out", "**/b.txt", "out/**", "!out/a", "d e", "{x}", "[ab]*", "!*/", "a/**/c.jar", "# a", "?.txt"}
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(from []string) string { return from[random.IntN(len(from))] }
		top := t.TempDir()
		git(t, top, "init", "-q")
		root := filepath.Join(top, []string{".", "pro/ject"}[seed%2])
		fixture.Write(t, top, ".gitignore", "/pro/ject/a/a\nject/b.txt\n/pro/*/中\n")
		fixture.Check(t, os.MkdirAll(root, 0o755))
		opts := Options{Cache: filepath.Join(t.TempDir(), "tree")}
		var tree *Tree
		for step := range 60 {
			name := pick(names)
			for range random.IntN(3) {
				name = path.Join(name, pick(names))
			}
			write := func(name, text string) {
				_ = os.MkdirAll(filepath.Join(root, path.Dir(name)), 0o755) // a file may be in the way
				_ = os.WriteFile(filepath.Join(root, name), []byte(text), 0o644)
			}
			switch random.IntN(8) {
			case 0:
				_ = os.RemoveAll(filepath.Join(root, name))
			case 1:
				write(path.Join(path.Dir(name), ".gitignore"), pick(patterns)+"\r\n"+pick(patterns)+"  \n"+pick(patterns))
			case 2:
				write(name, "tracked")
				_ = Git(t.Context(), root, "add", "-f", "--", name).Run()
			default:
				write(name, fmt.Sprint(step%10))
			}
			if step%2 == 0 {
				tree = nil
			}
			tree = scan(t, root, tree, opts)
			want := []File{}
			for name := range strings.SplitSeq(git(t, root, "ls-files", "-z", "-co", "--exclude-standard"), "\x00") {
				if content, err := os.ReadFile(filepath.Join(root, name)); err == nil {
					want = append(want, File{Path: name, Size: int64(len(content)), Hash: Sum(content)})
				}
			}
			slices.SortFunc(want, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
			if diff := cmp.Diff(want, tree.Files()); diff != "" {
				t.Fatalf("seed %d, step %d (-git +ours):\n%s", seed, step, diff)
			}
		}
	}
}

func TestEditsThatHide(t *testing.T) {
	root := fixture.Unpack(t, "-- A.java --\n0\n")
	file := filepath.Join(root, "A.java")
	tree := settled(t, root, nil, Options{})
	info, err := os.Stat(file)
	fixture.Check(t, err)
	for i := range 200 { // most fall within one tick of the clock
		text := fmt.Sprintln(1 + i%9)
		fixture.Write(t, root, "A.java", text)
		fixture.Check(t, os.Chtimes(file, info.ModTime(), info.ModTime()))
		if tree = scan(t, root, tree, Options{}); tree.Files()[0].Hash != Sum([]byte(text)) {
			t.Fatalf("edit %d, which kept size and mtime, was missed", i)
		}
	}
}

// The files of a folder that is swapped for another have not been written since the last scan.
func TestSwappedFolder(t *testing.T) {
	root := fixture.Unpack(t, "-- a/A.java --\na\n-- a/B.java --\na\n-- a/C.java --\na\n-- b/A.java --\nb\n-- b/B.java --\nb\n-- b/C.java --\nb\n")
	tree := settled(t, root, nil, Options{})
	for _, move := range [][2]string{{"a", "c"}, {"b", "a"}, {"c", "b"}} {
		fixture.Check(t, os.Rename(tree.Abs(move[0]), tree.Abs(move[1])))
	}
	if changes := Diff(tree, scan(t, root, tree, Options{})); len(changes.Modified) != 6 {
		t.Errorf("changes are %v", changes)
	}
}

func TestUnchangedIsTheSameTree(t *testing.T) {
	root := fixture.Sample(t, "plain")
	git(t, root, "init", "-q")
	opts := Options{Cache: filepath.Join(t.TempDir(), "tree")}
	tree := settled(t, root, nil, opts)

	const main = "src/greet/Main.java"
	content, err := os.ReadFile(tree.Abs(main))
	fixture.Check(t, err)
	fixture.Write(t, root, main+"~", string(content))
	fixture.Check(t, os.Rename(tree.Abs(main+"~"), tree.Abs(main)))
	if settled(t, root, tree, opts) != tree {
		t.Error("saving the same content gave a new tree")
	}
	if moved := scan(t, fixture.Sample(t, "plain"), nil, Options{}); moved.Fingerprint() != tree.Fingerprint() {
		t.Error("the fingerprint depends on place or time")
	}

	// A hash that is planted in the cache comes back only if the file is not read.
	planted := *tree.scanState.Load()
	planted.entries = slices.Clone(planted.entries)
	planted.entries[0].Hash = Hash{1}
	planted.save(opts.Cache)
	if got := scan(t, root, nil, opts).Files()[0].Hash; got != (Hash{1}) {
		t.Error("a new process read an unchanged file")
	}
	saved, err := os.ReadFile(opts.Cache)
	fixture.Check(t, err)
	for _, damaged := range []string{"", string(saved[:len(saved)/2]), strings.Replace(string(saved), "Main", "Mein", 1)} {
		fixture.Check(t, os.WriteFile(opts.Cache, []byte(damaged), 0o600))
		if scan(t, root, nil, opts).Fingerprint() != tree.Fingerprint() {
			t.Error("a damaged cache was believed")
		}
	}
}

func TestWhatIsLeftOut(t *testing.T) {
	root := fixture.Unpack(t, `
-- .gitignore --
build/
-- build/Out.java --
-- src/main/java/shop/build/Kept.java --
-- target/Kept.java --
-- cache/projects/Mirrored.java --
-- web/node_modules/x.js --
`)
	fixture.Write(t, root, "film.mp4", "")
	fixture.Check(t, os.Truncate(filepath.Join(root, "film.mp4"), 1<<40)) // reading it would take minutes
	elsewhere := fixture.Unpack(t, "-- Linked.java --\n")
	for link, target := range map[string]string{"linked": elsewhere, "target/up": "..", "above": "..", "dangling": "later", "into-cache": "cache/projects"} {
		fixture.Check(t, os.Symlink(target, filepath.Join(root, link)))
	}
	opts := Options{Exclude: []string{filepath.Join(root, "cache")}}
	want := []string{".gitignore", "film.mp4", "linked/Linked.java", "src/main/java/shop/build/Kept.java", "target/Kept.java"}
	tree := scan(t, root, nil, opts)
	wantFiles(t, tree, want...)
	if film, _ := tree.Lookup("film.mp4"); !film.Opaque || !slices.Equal(tree.Ignored(), []string{"build/", "web/node_modules/"}) {
		t.Errorf("film is %v, ignored are %v", film, tree.Ignored())
	}

	git(t, root, "init", "-q")
	git(t, root, "commit", "-q", "--allow-empty", "-m", "Start")
	git(t, root, "worktree", "add", "-q", "other")
	fixture.Write(t, root, "other/Other.java", "")
	fixture.Write(t, elsewhere, "New.java", "")
	next := scan(t, root, tree, opts)
	if changes := Diff(tree, next); !slices.Equal(pathsOf(changes.Added), []string{"linked/New.java"}) || changes.Removed != nil {
		t.Errorf("changes are %v", changes)
	}
	wantFiles(t, scan(t, filepath.Join(root, "other"), nil, Options{}), "Other.java")
	// The repository around it ignores this one, and so has no say in it.
	wantFiles(t, scan(t, filepath.Join(root, "build"), nil, Options{}), "Out.java")
}

func TestOnly(t *testing.T) {
	top := fixture.Unpack(t, "-- pom.xml --\n-- project/.gitignore --\n*\n-- project/lib/a.jar --\n-- project/Other.java --\n")
	root := filepath.Join(top, "project")
	opts := Options{Only: []string{"../pom.xml", "lib", "target/generated"}}
	tree := settled(t, root, nil, opts)
	wantFiles(t, tree, "../pom.xml", "lib/a.jar")
	fixture.Write(t, root, "target/generated/a/A.java", "")
	fixture.Check(t, os.Remove(filepath.Join(top, "pom.xml")))
	wantFiles(t, scan(t, root, tree, opts), "lib/a.jar", "target/generated/a/A.java")
}

// The floor is one stat of each file.
func BenchmarkWarmScan(b *testing.B) {
	root := b.TempDir()
	for i := range 5000 {
		fixture.Write(b, root, fmt.Sprintf("core/src/main/java/org/example/p%d/C%d.java", i/20, i), "class C {}")
	}
	opts := Options{Cache: filepath.Join(b.TempDir(), "tree")}
	tree := settled(b, root, nil, opts)
	b.Run("floor", func(b *testing.B) {
		for b.Loop() {
			for _, file := range tree.Files() {
				_, _ = os.Lstat(root + "/" + file.Path)
			}
		}
	})
	for name, previous := range map[string]*Tree{"resident": tree, "new process": nil} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				scan(b, root, previous, opts)
			}
		})
	}
}
