package process

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestAConfinedChildWritesOnlyWhereItMay(t *testing.T) {
	own, other := t.TempDir(), t.TempDir()
	kept := filepath.Join(other, "kept")
	if err := os.WriteFile(kept, []byte("as it was"), 0o600); err != nil {
		t.Fatal(err)
	}
	script := `mkdir "$1/a" && echo x >"$1/f" && mv "$1/f" "$1/a/f" && echo x >/dev/null || exit 1
		ln -s "$2" "$1/link"; echo x >"$1/link/kept"; echo x >"$2/new"; rm "$2/kept"; exit 0`
	if err := Run(t.Context(), exec.Command("/bin/sh", "-c", script, "sh", own, other), []string{own}); err != nil {
		t.Fatalf("the child could not use its own folder: %v", err)
	}
	entries, _ := os.ReadDir(other)
	content, _ := os.ReadFile(kept)
	if untouched := len(entries) == 1 && string(content) == "as it was"; untouched != CanConfine() {
		t.Errorf("CanConfine is %t, and the other folder holds %v with %q", CanConfine(), entries, content)
	}
	if err := os.WriteFile(filepath.Join(other, "ours"), nil, 0o600); err != nil {
		t.Errorf("this process was confined too: %v", err)
	}
}

func TestKillEndsGrandchildren(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	cmd := exec.Command("/bin/sh", "-c", "sleep 1000 & echo started; wait")
	cmd.Stdout = writer
	p, err := Start(cmd, nil)
	if writer.Close(); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewScanner(reader)
	if !lines.Scan() {
		t.Fatal("the child did not start")
	}
	p.Kill()
	if lines.Scan() { // It returns only once the grandchild has let go of the pipe.
		t.Errorf("unexpected output %q", lines.Text())
	}
}
