package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestProjectCachesAreOnePerFolder(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("JATLAS_HOME", filepath.Join(dir, "home"))
	home, err := FindHome()
	if err != nil {
		t.Fatal(err)
	}
	root, link := filepath.Join(dir, "My 商店"), filepath.Join(dir, "link")
	if err := os.Mkdir(root, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(root, link); err != nil {
		t.Fatal(err)
	}
	cache := home.Project(root)
	if home.Project(link) != cache || home.Project(root+"2").ID == cache.ID || !strings.HasPrefix(cache.ID, "my-") {
		t.Errorf("the folder has %+v and its link has %+v", cache, home.Project(link))
	}
	if err := cache.Create(); err != nil {
		t.Fatal(err)
	}
	if all, err := home.Projects(); err != nil || len(all) != 1 || all[0] != cache {
		t.Errorf("Projects() = %+v, %v", all, err)
	}
}

func TestUnwritableHomeSaysWhatToDo(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	if err := Home(file).Project(t.TempDir()).Create(); err == nil || !strings.Contains(err.Error(), "Set JATLAS_HOME") {
		t.Errorf("got %v", err)
	}
}
