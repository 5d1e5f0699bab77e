package cli

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"jatlas/pkg/internal/fixture"
)

// TestScripts runs the built binary as the files in testdata/script say. Each
// starts with a copy of testdata/plain in $WORK/plain, and with CI set, so that
// no daemon outlives it.
func TestScripts(t *testing.T) {
	binary := fixture.Binary(t)
	plain := filepath.Join(fixture.Repo(), "testdata", "plain")
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	fixture.Check(t, err)
	t.Cleanup(func() { _ = busy.Close() })
	variables := append(testEnvironment(t),
		"PATH="+filepath.Dir(binary)+string(filepath.ListSeparator)+os.Getenv("PATH"),
		"CLASSES="+fixture.Javac(t, filepath.Join(plain, "src")),
		"BUSY_PORT="+strconv.Itoa(busy.Addr().(*net.TCPAddr).Port))

	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"),
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, variables...)
			return os.CopyFS(filepath.Join(env.WorkDir, "plain"), os.DirFS(plain))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

func testEnvironment(t *testing.T) []string {
	return []string{
		"CI=true", "JATLAS_HOME=" + fixture.SharedHome(t), "JDTLS_HOME=" + fixture.JDTLS(t), "JAVA_HOME=" + fixture.JDK(t, "25"),
		"JATLAS_TOKEN=", "GORACE=atexit_sleep_ms=0",
	}
}

// exits is the script command "exits CODE PROGRAM ARGUMENT...".
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}
