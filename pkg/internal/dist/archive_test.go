package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
)

func TestLicences(t *testing.T) {
	t.Chdir(fixture.Repo())
	text, err := platform{"windows", "arm64"}.licences()
	fixture.Check(t, err)
	for _, want := range []string{"==== Go: LICENSE", "==== github.com/dgraph-io/badger/v4 v", "==== github.com/mark3labs/mcp-go v", "Apache License"} {
		if !bytes.Contains(text, []byte(want)) {
			t.Errorf("the licences lack %q", want)
		}
	}
	if bytes.Contains(text, []byte("pgregory.net/rapid")) {
		t.Error("the licences name a module that only tests use")
	}
	if err := appendLicences(new(bytes.Buffer), "example.com/bare", []string{t.TempDir()}); err == nil {
		t.Error("a module with no licence was accepted")
	}
}

func TestZip(t *testing.T) {
	data, err := packZip([]member{{"folder/jatlas.exe", 0o755, []byte("program")}})
	fixture.Check(t, err)
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	fixture.Check(t, err)
	if got, err := fs.ReadFile(archive, "folder/jatlas.exe"); string(got) != "program" {
		t.Errorf("read %q, %v", got, err)
	}
}

func TestBadArguments(t *testing.T) {
	for want, err := range map[string]error{
		"not a version":  release("1.0 -X a.b=c", t.TempDir(), nil),
		"not a platform": release("1.0.0", t.TempDir(), []string{"linux"}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
