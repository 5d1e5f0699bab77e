package jdtls

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"jatlas/internal/owned"
)

const (
	// Version is the release of JDT.LS that is installed and tested.
	Version = "1.57.0"
	// MinJava is the oldest Java that runs it.
	MinJava = 21
)

// ErrNotInstalled is wrapped by errors that an install would cure.
var ErrNotInstalled = errors.New("not installed")

// An Installer finds JDT.LS, a Java and build tools, and installs what is missing:
// from conda-forge if micromamba or mamba is on PATH, and otherwise, or if that
// fails, from its publisher, with a checksum. An install appears whole or not at
// all, and several processes may attempt one at once. Downloads use the proxy
// that the environment names.
type Installer struct {
	// Dir holds the installs.
	Dir string
	// JavaHome, if set, is the only Java that is considered.
	JavaHome string
	// Offline forbids installing.
	Offline bool
	// Progress may be nil. Downloads count bytes.
	Progress func(Progress)

	origins origins // zero but in tests
}

// FindServer returns the folder of JDT.LS: that of JDTLS_HOME, or else an
// earlier install.
func (in *Installer) FindServer() (string, error) {
	if home := os.Getenv("JDTLS_HOME"); home != "" {
		found, err := serverIn(home)
		if err != nil {
			return "", fmt.Errorf("JDTLS_HOME is wrong: %w", err)
		}
		return found, nil
	}
	home, err := serverIn(in.serverDir())
	if err != nil {
		return "", fmt.Errorf("JDT.LS %s is %w", Version, ErrNotInstalled)
	}
	return home, nil
}

func (in *Installer) serverDir() string { return filepath.Join(in.Dir, "jdtls-"+Version) }

// serverIn returns the JDT.LS in dir, which may be a package manager's prefix.
func serverIn(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	for _, inner := range []string{".", "libexec/jdtls", "Library/libexec/jdtls", "libexec"} {
		home := filepath.Join(dir, filepath.FromSlash(inner))
		if _, err := launcherJar(home); err == nil {
			_, err = os.Stat(filepath.Join(home, configFolder(), "config.ini"))
			return home, err
		}
	}
	_, err = launcherJar(dir)
	return "", err
}

// FindJava returns a Java that can run JDT.LS: JavaHome, or else the newest
// on this machine, preferring the versions that it is known to run on.
func (in *Installer) FindJava() (JDK, error) {
	if in.JavaHome != "" {
		jdk, err := ReadJDK(in.JavaHome)
		if err == nil && jdk.Major < MinJava {
			return JDK{}, fmt.Errorf("JDT.LS needs Java %d or later, and %s is Java %d", MinJava, in.JavaHome, jdk.Major)
		}
		return jdk, err
	}
	found := in.origins.jdks(in.Dir)
	if len(found) == 0 {
		return JDK{}, missingJava(fmt.Sprintf("JDT.LS needs Java %d or later, and no Java was found", MinJava))
	}
	newest := slices.MaxFunc(found, func(a, b JDK) int { return cmp.Compare(fitness(a), fitness(b)) })
	if newest.Major < MinJava {
		return JDK{}, missingJava(fmt.Sprintf("JDT.LS needs Java %d or later, and the newest found is %d", MinJava, newest.Major))
	}
	return newest, nil
}

// newestTestedJava is the newest Java that the pinned JDT.LS is known to run on.
const newestTestedJava = 25

// fitness prefers, among the Javas that will do, a tested one, then a full JDK,
// then the newest.
func fitness(jdk JDK) int {
	score := jdk.Major
	if jdk.Major >= MinJava && jdk.Major <= newestTestedJava {
		score += 2000
	}
	if jdk.Major >= MinJava && jdk.Compiler {
		score += 1000
	}
	return score
}

type missingJava string

func (e missingJava) Error() string { return string(e) }
func (missingJava) Unwrap() error   { return ErrNotInstalled }

// InstallServer is FindServer, installing JDT.LS if it is missing.
func (in *Installer) InstallServer(ctx context.Context) (string, error) {
	return install(ctx, in, in.FindServer, recipe{
		title: "JDT.LS " + Version, dir: in.serverDir(), conda: []string{"--no-deps", "jdtls=" + Version},
		archive: in.origins.server,
		content: serverIn,
	})
}

// InstallJava is FindJava, installing a JDK if none will do.
func (in *Installer) InstallJava(ctx context.Context) (JDK, error) {
	return install(ctx, in, in.FindJava, recipe{
		title: fmt.Sprint("Java ", MinJava), dir: filepath.Join(in.Dir, fmt.Sprint("jdk-", MinJava)),
		conda:   []string{fmt.Sprint("openjdk=", MinJava)},
		archive: in.origins.java,
		content: func(dir string) (string, error) {
			// The publisher's archive has one top folder, and macOS may add a "._" file.
			entries, _ := os.ReadDir(dir)
			entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return strings.HasPrefix(entry.Name(), ".") })
			if len(entries) == 1 {
				dir = filepath.Join(dir, entries[0].Name())
			}
			_, err := ReadJDK(dir)
			return dir, err
		},
	})
}

// A recipe says how one thing is installed.
type recipe struct {
	title, dir string
	conda      []string
	archive    func(context.Context) (archive, error)
	// content checks what was unpacked into dir, and returns the folder to keep.
	content func(dir string) (string, error)
}

func install[T any](ctx context.Context, in *Installer, find func() (T, error), r recipe) (T, error) {
	found, err := find()
	if !errors.Is(err, ErrNotInstalled) {
		return found, err
	}
	if in.Offline {
		return found, fmt.Errorf("%w; it cannot be installed offline", err)
	}
	fail := func(err error) (T, error) { return found, fmt.Errorf("installing %s: %w", r.title, err) }
	if err := os.MkdirAll(in.Dir, 0o755); err != nil {
		return fail(err)
	}
	in.report(Progress{Message: "Installing " + r.title})
	lock := flock.New(r.dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return fail(err)
	}
	defer lock.Close()
	if found, err := find(); err == nil {
		return found, nil
	}
	if err := in.fetch(ctx, r); err != nil {
		return fail(err)
	}
	return find()
}

// fetch makes an install aside and renames it into place. The lock is held, so
// whatever of ours is in the way was left by a crash or has been damaged.
func (in *Installer) fetch(ctx context.Context, r recipe) error {
	// Claim takes an empty folder too.
	if _, err := os.Lstat(r.dir); err == nil {
		if err := owned.Claim(r.dir); err != nil {
			return fmt.Errorf("%w; move it away", err)
		}
	}
	removeStages(r.dir)
	defer removeStages(r.dir)
	var failures []error
	for _, route := range []func(context.Context, recipe, string) error{in.fromConda, in.fromPublisher} {
		stage, err := os.MkdirTemp(in.Dir, stagePrefix(r.dir))
		if err == nil {
			err = owned.Claim(stage)
		}
		if err != nil {
			return err
		}
		unpacked := filepath.Join(stage, "content")
		err = route(ctx, r, unpacked)
		if err == nil {
			if unpacked, err = r.content(unpacked); err == nil {
				return publish(ctx, unpacked, r.dir)
			}
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if !errors.Is(err, exec.ErrNotFound) {
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

func stagePrefix(dir string) string { return "." + filepath.Base(dir) + ".partial" }

// removeStages deletes the folders in which the install at dir was being made.
func removeStages(dir string) {
	entries, _ := os.ReadDir(filepath.Dir(dir))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), stagePrefix(dir)) {
			_, _ = owned.Remove(filepath.Join(filepath.Dir(dir), entry.Name())) // What stays only wastes room.
		}
	}
}

// publish moves an install into place. On Windows, a virus scanner that has one
// of the new files open makes the rename fail for a while.
func publish(ctx context.Context, unpacked, dir string) error {
	if err := owned.Mark(unpacked); err != nil {
		return err
	}
	if _, err := owned.Remove(dir); err != nil {
		return err
	}
	return retry(ctx, 8, func() (bool, error) { return true, os.Rename(unpacked, dir) })
}

func (in *Installer) fromConda(ctx context.Context, r recipe, dir string) error {
	client, err := exec.LookPath("micromamba")
	if err != nil {
		if client, err = exec.LookPath("mamba"); err != nil {
			return err
		}
	}
	// The prefix is moved afterwards, so it must hold no links into the
	// client's cache. Programs find their libraries by relative paths.
	cmd := exec.Command(client, append([]string{"create", "-y", "-q", "--copy", "-p", dir, "--override-channels", "-c", "conda-forge"}, r.conda...)...)
	var output bytes.Buffer
	cmd.Stderr = &output
	p, err := startProcess(cmd, nil)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = p.Close() })()
	_, _ = io.Copy(io.Discard, p)
	<-p.done
	if !p.outcome().Success() {
		text := strings.TrimSpace(output.String())
		return fmt.Errorf("%s failed (%v): %s", filepath.Base(client), p.outcome(), text[max(0, len(text)-500):])
	}
	return nil
}

func (in *Installer) report(p Progress) {
	if in.Progress != nil {
		in.Progress(p)
	}
}
