package mirror

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"jatlas/pkg/internal/fixture"
)

func TestLinksThatToolsLeaveLeadNowhere(t *testing.T) {
	root := fixture.Unpack(t, "-- edited/A --\n-- deleted/A --\n-- soft --\n-- hard --\n")
	outside := fixture.Unpack(t, "-- A --\nmine\n")
	before := fixture.Digest(t, outside)
	m := New(root, t.TempDir())
	fixture.Check(t, m.Reset())
	sync(t, m, nil)
	for _, name := range []string{"edited", "deleted", "soft", "hard"} {
		fixture.Check(t, os.RemoveAll(m.Path(name)))
	}
	fixture.Check(t, errors.Join(
		os.Symlink(outside, m.Path("edited")), os.Symlink(outside, m.Path("deleted")), os.Symlink(outside, m.Path("written")),
		os.Symlink(filepath.Join(outside, "A"), m.Path("soft")), os.Link(filepath.Join(outside, "A"), m.Path("hard")),
		os.RemoveAll(filepath.Join(root, "deleted"))))
	for _, name := range []string{"edited/A", "soft", "hard", "written/A"} {
		fixture.Write(t, root, name, "new")
	}
	fixture.Check(t, m.Write("written/A", []byte("new")))
	sync(t, m, nil)
	if fixture.Digest(t, outside) != before || fixture.Digest(t, root) != fixture.Digest(t, m.Path(".")) {
		t.Errorf("outside are %v, and the mirror holds %v", fixture.Files(t, outside, ""), fixture.Files(t, m.Path("."), ""))
	}
}
