package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"jatlas/pkg/internal/fixture"
)

// nobody is the user that runs jatlas when the tests run as root.
const nobody = 65534

// An account is a home folder, and commands that run there without root.
type account struct{ home string }

func newAccount(t *testing.T) account {
	home, err := os.MkdirTemp("", "jatlas-user") // another user cannot enter t.TempDir
	fixture.Check(t, err)
	t.Cleanup(func() { fixture.Check(t, os.RemoveAll(home)) })
	fixture.Check(t, os.CopyFS(filepath.Join(home, "project"), os.DirFS(filepath.Join(fixture.Repo(), "testdata", "plain"))))
	return account{home}
}

func (a account) run(t *testing.T, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = filepath.Join(a.home, "project")
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); !strings.HasPrefix(name, "JATLAS_") && !strings.HasPrefix(name, "XDG_") &&
			name != "JDTLS_HOME" && name != "MAMBA_ROOT_PREFIX" {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	cmd.Env = append(cmd.Env, "HOME="+a.home)
	if os.Geteuid() == 0 {
		fixture.Check(t, filepath.WalkDir(a.home, func(path string, _ fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			return os.Lchown(path, nobody, nobody)
		}))
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return fixture.Output(t, cmd)
}

// runMainJob asks for callers with an empty cache. A long run has jatlas
// install JDT.LS and compile the project, and a short one gives it the classes.
func (a account) runMainJob(t *testing.T, jatlas string) {
	args := []string{"callers", "Names#tidy", "--depth", "0", "--project", ".", "--no-daemon"}
	if !fixture.Long() {
		classes := filepath.Join(a.home, "classes")
		fixture.Check(t, os.CopyFS(classes, os.DirFS(fixture.Javac(t, filepath.Join(a.home, "project", "src")))))
		args = append(args, "--classes", classes)
	}
	out := a.run(t, jatlas, args...)
	for _, want := range []string{"FriendlyGreeter#greet", "/Reception.java:15", "Main#main"} {
		if !strings.Contains(out, want) {
			t.Errorf("the callers lack %q:\n%s", want, out)
		}
	}
}

func TestInstallFromClone(t *testing.T) {
	if !fixture.Long() {
		t.Skip("it compiles jatlas once more; set JATLAS_TEST_LONG")
	}
	user, clone := newAccount(t), t.TempDir()
	fixture.Run(t, clone, "git", "clone", "--quiet", "--depth", "1", "file://"+fixture.Repo(), ".")
	fixture.Run(t, clone, "env", "GOBIN="+filepath.Join(user.home, "bin"), "go", "install", mainPackage)
	fixture.Check(t, os.RemoveAll(clone))
	user.runMainJob(t, filepath.Join(user.home, "bin", "jatlas"))
}

func TestInstallFromArchive(t *testing.T) {
	t.Chdir(fixture.Repo())
	platforms := strings.Split(allPlatforms, ",")
	if !fixture.Long() {
		// The release flags would compile every dependency once more.
		flags := compileFlags
		compileFlags, platforms = nil, []string{"linux/" + runtime.GOARCH}
		t.Cleanup(func() { compileFlags = flags })
	}
	user := newAccount(t)
	fixture.Check(t, release("v1.2.3", user.home, platforms))
	folder := filepath.Join(user.home, "jatlas_1.2.3_linux_"+runtime.GOARCH)
	fixture.Run(t, user.home, "sha256sum", "--check", "--strict", "SHA256SUMS")
	fixture.Run(t, user.home, "tar", "-xzf", folder+".tar.gz")
	if files := fixture.Files(t, folder, ""); len(files) != 4 {
		t.Errorf("want the program, the README and two files of licences, got %v", files)
	}
	jatlas := filepath.Join(folder, "jatlas")
	if out := user.run(t, jatlas, "version"); !strings.Contains(out, "1.2.3") {
		t.Errorf("the version is not stamped: %s", out)
	}
	user.runMainJob(t, jatlas)
}
