package patch

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/project/checkout"
)

// git apply, run in the project's folder, turns every form of a file into the
// same form of the edited text, wherever the repository's top is.
func TestGitAppliesIt(t *testing.T) {
	const before, after = "class Old {\n  /* 订单服务 */ Old() {}\n  Old other;\n}", "import a.B;\nclass New {\n  /* 订单服务 */ New() {}\n}"
	in := func(name string) func(string) string {
		return func(text string) string {
			encoded, err := charset.Lookup(name).NewEncoder().String(text)
			fixture.Check(t, err)
			return encoded
		}
	}
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	forms := map[string]func(string) string{
		"plain":      strings.Clone,
		"a space 中文": crlf,
		`"quoted"`:   func(text string) string { return "\ufeff" + text + "\n" },
		"astral":     strings.NewReplacer("订单", "😀").Replace,
		"gbk":        func(text string) string { return in("GBK")(crlf(text)) },
		"utf 16":     func(text string) string { return in("UTF-16LE")("\ufeff" + text) },
	}
	for _, git := range []struct{ top, autocrlf, attributes string }{
		{}, {top: "."}, {top: ".."}, {top: ".", autocrlf: "true"}, {top: "..", attributes: "*.java text=auto eol=crlf"},
	} {
		top, converts := git.top, git.autocrlf+git.attributes != ""
		root := filepath.Join(t.TempDir(), "project")
		var files []File
		for dir, form := range forms {
			if converts && !strings.Contains(form(before), "\r") {
				continue // git would give it other line ends, as a checkout does.
			}
			fixture.Write(t, root, dir+"/Gone.java", form(before))
			fixture.Write(t, root, dir+"/Here.java", form(after))
			files = append(files, File{From: dir + "/Gone.java", Before: []byte(form(before))},
				File{From: dir + "/Here.java", To: dir + "/There.java", Before: []byte(form(after)), After: []byte(form(after))})
			for _, names := range [][2]string{{"/Stays.java", "/Stays.java"}, {"/Old.java", "/New.java"}} {
				fixture.Write(t, root, dir+names[0], form(before))
				declared := map[string]string{"gbk": "GBK"}[dir]
				edited, err := Rewrite([]byte(form(before)), declared, charset.Skim([]byte(form(after)), declared))
				fixture.Check(t, err)
				files = append(files, File{From: dir + names[0], To: dir + names[1], Before: []byte(form(before)), After: edited})
			}
		}
		if top != "" {
			fixture.Run(t, filepath.Join(root, top), "git", "init", "-q")
			fixture.Run(t, root, "git", "config", "core.autocrlf", cmp.Or(git.autocrlf, "false"))
			fixture.Write(t, root, ".gitattributes", git.attributes)
		}
		diff := Format(t.Context(), root, files)
		if !utf8.ValidString(diff) {
			t.Error("the diff would not survive JSON")
		}
		apply := checkout.Git(t.Context(), root, "apply")
		apply.Stdin = strings.NewReader(diff)
		fixture.Output(t, apply)
		for _, file := range files {
			dir, _, _ := strings.Cut(file.To, "/")
			if _, err := os.Stat(filepath.Join(root, file.From)); (err == nil) != (file.From == file.To) {
				t.Errorf("%v: %s: %v", git, file.From, err)
			}
			if got, err := os.ReadFile(filepath.Join(root, file.To)); file.To != "" && string(got) != forms[dir](after) {
				t.Errorf("%v: %s holds %q (%v)", git, file.To, got, err)
			}
		}
	}
}

func TestNameBeyondTheEncoding(t *testing.T) {
	if _, err := Rewrite([]byte("int d\xe9j\xe0;"), "ISO-8859-1", "int 订单;"); err == nil {
		t.Error("Latin-1 took a Chinese name")
	}
}

func TestUndeclaredEncodingIsRefused(t *testing.T) {
	if _, err := Rewrite([]byte("/* \xb6\xa9\xb5\xa5 */ int a;"), "", "int b;"); err == nil || !strings.Contains(err.Error(), "not valid UTF-8") {
		t.Errorf("got %v", err)
	}
}
