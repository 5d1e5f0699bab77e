package cli

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"jatlas/pkg/internal/fixture"
)

// A userDisk is a folder with a JATLAS_HOME, a checkout and the user's other files.
type userDisk struct {
	*testing.T
	base, home, checkout string
	binary               string
	env                  []string
}

// newUserDisk takes paths below a new folder.
func newUserDisk(t *testing.T, home, checkout string) *userDisk {
	base, err := filepath.EvalSymlinks(t.TempDir())
	fixture.Check(t, err)
	d := &userDisk{T: t, base: base, home: filepath.Join(base, home), checkout: filepath.Join(base, checkout)}
	d.binary = fixture.Binary(t)
	d.env = append(append(os.Environ(), testEnvironment(t)...), "JATLAS_HOME="+d.home)
	fixture.Check(t, os.CopyFS(d.checkout, os.DirFS(filepath.Join(fixture.Repo(), "testdata", "plain"))))
	return d
}

func (d *userDisk) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(d.Context(), d.binary, append(args, "--project", d.checkout)...)
	cmd.Dir, cmd.Env = d.checkout, d.env
	return cmd
}

// cacheOf spells a project's folder as the first release does.
func (d *userDisk) cacheOf(root string) string {
	sum := sha256.Sum256([]byte(root))
	return filepath.Join(d.home, "projects", fmt.Sprintf("%s-%x", filepath.Base(root), sum[:6]))
}

// remember ages all that is on the disk, and returns a check that it is as it was.
func (d *userDisk) remember() (check func(after string)) {
	describe := func(path string) string {
		info, err := os.Lstat(path)
		if err != nil {
			return "gone"
		}
		target, _ := os.Readlink(path)
		var content []byte
		if info.Mode().IsRegular() {
			content, _ = os.ReadFile(path)
		}
		return fmt.Sprintf("%v %q %q", info.Mode(), target, content)
	}
	was, old := map[string]string{}, time.Now().AddDate(-1, 0, 0)
	fixture.Check(d, filepath.WalkDir(d.base, func(path string, entry fs.DirEntry, err error) error {
		if was[path] = describe(path); err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		return os.Chtimes(path, old, old)
	}))
	return func(after string) {
		d.Helper()
		for path, want := range was {
			if got := describe(path); got != want {
				d.Fatalf("after %s, %s is %.100s, and was %.100s", after, path, got, want)
			}
		}
	}
}

func TestCommandsLeaveTheUsersFoldersInTheHome(t *testing.T) {
	for name, checkout := range map[string]string{"beside": "app", "within": "home/projects/app", "shared": "home/shared/app"} {
		t.Run(name, func(t *testing.T) {
			d := newUserDisk(t, "home", checkout)
			for _, file := range []string{"projects/thesis/a.tex", "projects/thesis/root", "projects/photos-0123456789ab/logs/a", "shared/a", "shared/jdk/a.jdk"} {
				fixture.Write(t, d.home, file, "mine")
			}
			check := d.remember()
			for _, args := range [][]string{{"status"}, {"clean"}, {"clean", "--all"}} {
				fixture.Output(t, d.command(args...))
				check(fmt.Sprint(args))
			}
		})
	}
}

func TestCacheThatWouldDoHarmIsRefused(t *testing.T) {
	for _, link := range []string{"", ".", "store", "build", "run", "logs", "logs/jatlas.log", "root"} {
		t.Run(cmp.Or(link, "home is the checkout"), func(t *testing.T) {
			d := newUserDisk(t, "home", "app")
			cause := "the project's own folder"
			if link == "" {
				d.env = append(d.env, "JATLAS_HOME="+d.checkout)
			} else {
				for _, file := range []string{"badger-0/a", "mirror/a", "socket", "store/a", "jatlas.log"} {
					fixture.Write(t, d.base, "mine/"+file, "mine")
				}
				cause = filepath.Join(d.cacheOf(d.checkout), link)
				target := filepath.Join(d.base, "mine")
				if link == "root" || link == "logs/jatlas.log" {
					target = filepath.Join(target, "jatlas.log")
				}
				fixture.Check(t, os.MkdirAll(filepath.Dir(cause), 0o700))
				fixture.Check(t, os.Symlink(target, cause))
			}
			check, mine := d.remember(), fixture.Digest(t, d.checkout)
			out, err := d.command("status").CombinedOutput()
			if check("status"); err == nil || !strings.Contains(string(out), cause) || fixture.Digest(t, d.checkout) != mine {
				t.Errorf("status gives %v: %s", err, out)
			}
			if link != "logs/jatlas.log" { // which goes with its folder
				_ = d.command("clean", "--all").Run()
				check("clean")
			}
		})
	}
}

func TestCacheOfTheFirstReleaseIsRemoved(t *testing.T) {
	d := newUserDisk(t, "home", "app")
	gone := filepath.Join(d.base, "gone")
	for _, root := range []string{gone, d.checkout, filepath.Join(d.checkout, "src")} {
		fixture.Write(t, d.cacheOf(root), "root", root)
		for _, file := range []string{"checkout", "store/badger-1/MANIFEST", "build/mirror/a", "logs/jatlas.log", "run/start.lock"} {
			fixture.Write(t, d.cacheOf(root), file, "")
		}
	}
	for _, file := range []string{"jdk/build.lock", "jdk/" + strings.Repeat("5a", 16) + "-10001.jdk", "jdtls/1.134/95213272.index", "maven-1.57.0/maven-core-3.9.11.jar"} {
		fixture.Write(t, d.home, "shared/"+file, "")
	}
	fixture.Output(t, d.command("status"))
	if _, err := os.Stat(d.cacheOf(gone)); err == nil {
		t.Error("the cache of a deleted project stays")
	}
	fixture.Output(t, d.command("clean", "--all"))
	if left := fixture.Files(t, d.home, ""); len(left) > 0 {
		t.Errorf("clean leaves %v", left)
	}
}

// scatter puts files and links in dir, under names that jatlas and builds also use.
func (d *userDisk) scatter(random *rand.Rand, dir string) {
	names := []string{"root", "run", "store", "logs", "build", "mirror", "jdk", "jdtls", "old.jdk", "build.aside", "1.index", "notes-0123456789ab", "论文 1"}
	targets := []string{"elsewhere", "elsewhere/file", "nowhere"}
	for range 6 {
		path := filepath.Join(dir, "mine")
		if name := names[random.IntN(len(names))]; random.IntN(4) > 0 {
			path = filepath.Join(dir, name)
		}
		if _, err := os.Lstat(path); err == nil {
			continue
		}
		// A file where jatlas needs a folder is refused, and no command would get far.
		if isNeeded := filepath.Base(dir) == "shared" && strings.HasPrefix(filepath.Base(path), "jd"); isNeeded || random.IntN(2) == 0 {
			path = filepath.Join(path, names[random.IntN(len(names))])
		}
		fixture.Check(d, os.MkdirAll(filepath.Dir(path), 0o755))
		if random.IntN(3) == 0 {
			fixture.Check(d, os.Symlink(filepath.Join(d.base, targets[random.IntN(len(targets))]), path))
		} else {
			fixture.Check(d, os.WriteFile(path, fmt.Append(nil, random.Uint64()), 0o644))
		}
	}
}

// The first seed answers from classes, and the others, in a long run, import a Maven build.
func TestEveryCommandLeavesForeignFiles(t *testing.T) {
	layouts := [][2]string{{"home", "home/projects/app"}, {"home", "app"}, {"app/.cache", "app"}}
	if !fixture.Long() {
		layouts = layouts[:1]
	}
	for seed, layout := range layouts {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			d, random := newUserDisk(t, layout[0], layout[1]), rand.New(rand.NewPCG(uint64(seed), 0))
			classes := filepath.Join(d.checkout, "target", "classes")
			fixture.Check(t, os.CopyFS(classes, os.DirFS(fixture.Javac(t, filepath.Join(d.checkout, "src")))))
			fixture.Write(t, d.base, "elsewhere/file", "mine")
			fixture.Write(t, d.checkout, "pom.xml", `<project><modelVersion>4.0.0</modelVersion><groupId>g</groupId><artifactId>app</artifactId>
<version>1</version><properties><maven.compiler.release>17</maven.compiler.release></properties><build><sourceDirectory>src</sourceDirectory></build></project>`)
			fixture.Write(t, d.cacheOf(d.checkout), "notes.txt", "mine")
			for _, dir := range []string{"shared/jdk", "shared/jdtls", "shared", "projects/thesis", "projects", "installs", "."} {
				d.scatter(random, filepath.Join(d.home, dir))
			}
			for _, dir := range []string{"target/classes", "target/generated-sources", "target", "src/greet", "."} {
				d.scatter(random, filepath.Join(d.checkout, dir))
			}
			check := d.remember()

			library := fixture.Artifact(t, fixture.Lang3)
			arguments := map[string][]string{
				"search": {"Names"}, "source": {"greet.Names"}, "describe": {"greet.Names"}, "methods": {"greet"}, "references": {"Names#tidy"},
				"callers": {"Names#tidy"}, "callees": {"Reception#welcome"}, "path": {"Reception#welcome", "Names#tidy"},
				"rename": {"Names#tidy", "neat"}, "impact": {"Names#tidy"}, "upgrade": {library, library}, "completion": {"bash"},
				"serve": {"--port", "0"}, "flow": {"Reception#welcome"},
				"signature": {"Names#tidy", "neat(String name)"}, "move": {"greet.Names", "greet.text"}, "delete": {"Reception#welcome"},
			}
			run := func(args ...string) {
				if seed == 0 {
					args = append(args, "--classes", classes)
				}
				cmd := d.command(args...)
				var out []byte
				var err error
				if args[0] == "serve" {
					out, err = untilFirstOutput(cmd)
				} else {
					out, err = cmd.CombinedOutput()
				}
				t.Logf("%v: %v: %.150s", args, err, out)
				if mustAnswer := args[0] == "search" || args[0] == "callers" || args[0] == "clean"; mustAnswer && err != nil {
					t.Errorf("%v gives %v: %s", args, err, out)
				}
				check(fmt.Sprint(args))
			}
			commands := regexp.MustCompile(`(?m)^  ([a-z]+) +[A-Z][a-z]`).FindAllStringSubmatch(fixture.Output(t, d.command("help")), -1)
			if len(commands) < len(arguments) {
				t.Fatalf("the help lists only %v", commands)
			}
			for _, command := range commands {
				if name := command[1]; name != "jatlas" && name != "clean" {
					run(append([]string{name}, arguments[name]...)...)
				}
			}
			run("clean")
			run("clean", "--all")
			if left, _ := os.ReadDir(d.cacheOf(d.checkout)); len(left) != 1 {
				t.Errorf("clean leaves %v, and only notes.txt is not the cache", left)
			}
		})
	}
}

// untilFirstOutput runs a server until it has said something, and interrupts it.
func untilFirstOutput(cmd *exec.Cmd) ([]byte, error) {
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	out := make([]byte, 200)
	n, _ := pipe.Read(out)
	if cmd.Process.Signal(os.Interrupt) != nil {
		_ = cmd.Process.Kill()
	}
	return out[:n], cmd.Wait()
}
