package owned_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"jatlas/internal/owned"
)

func TestOnlyClaimedFoldersAreRemoved(t *testing.T) {
	base := t.TempDir()
	ours, theirs, link := filepath.Join(base, "ours"), filepath.Join(base, "theirs"), filepath.Join(base, "link")
	file := filepath.Join(theirs, "file")
	if err := errors.Join(
		os.Mkdir(theirs, 0o755), os.WriteFile(file, []byte("kept"), 0o644),
		owned.Claim(ours), os.Symlink(theirs, filepath.Join(ours, "out")), owned.Claim(ours), os.Symlink(ours, link),
	); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{theirs, file, link} {
		_, err := owned.Remove(path)
		if claimErr := owned.Claim(path); !errors.Is(err, owned.ErrForeign) || !errors.Is(claimErr, owned.ErrForeign) {
			t.Errorf("%s: Remove gives %v, and Claim %v", path, err, claimErr)
		}
	}
	if _, err := owned.Remove(ours); err != nil || owned.IsFolder(ours) || !owned.IsFile(file) {
		t.Errorf("Remove gives %v; the folder stays: %t; the other file stays: %t", err, owned.IsFolder(ours), owned.IsFile(file))
	}
}
