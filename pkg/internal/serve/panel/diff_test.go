package panel

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
)

func TestDiffIsReadAsGitWritesIt(t *testing.T) {
	long := strings.Repeat("same\n", 20)
	dir := fixture.Unpack(t, "-- app/a b.txt --\n-- gone\n"+long+"last\n-- app/é.txt --\n"+long+"é\n-- app/old.txt --\nold\n")
	fixture.Commit(t, dir)
	fixture.Write(t, dir, "app/a b.txt", "++ come\n"+long+"end")
	fixture.Write(t, dir, "app/new.bin", "\x00\x01")
	fixture.Check(t, os.Rename(filepath.Join(dir, "app/é.txt"), filepath.Join(dir, "app/ü.txt")))
	fixture.Check(t, os.Remove(filepath.Join(dir, "app/old.txt")))
	fixture.Run(t, dir, "git", "add", "-A")
	var got []string
	const plain = "--- a/app/c.txt\n+++ b/app/c.txt\n@@ -3,2 +3 @@\n kept\n--- cut\n"
	for _, f := range parseDiff(fixture.Run(t, dir, "git", "diff", "--cached", "--binary", "-M", "-U0")+plain+plain, "app/") {
		account := fmt.Sprintf("%s>%s %v", f.Old, f.New, f.Binary)
		for _, line := range f.Lines {
			account += fmt.Sprintf(", %s %d %s", line.Change, line.Number, line.HTML)
		}
		got = append(got, account)
	}
	if want := []string{
		"a b.txt>a b.txt false, removed 1 -- gone, added 0 ++ come, gap 0 , removed 22 last, added 0 end",
		">new.bin true", "old.txt> false, removed 1 old", "é.txt>ü.txt false",
		"app/c.txt>app/c.txt false,  3 kept, removed 4 -- cut", "app/c.txt>app/c.txt false,  3 kept, removed 4 -- cut",
	}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestItemsKeepTheirOwnCommas(t *testing.T) {
	if got := itemsIn(` A#f(int,long), b="x, \", y" ,, c=List.of(1, 2)`); !slices.Equal(got, []string{"A#f(int,long)", `b="x, \", y"`, "c=List.of(1, 2)"}) {
		t.Errorf("got %q", got)
	}
}
