package patch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"jatlas/jdtls"
	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/project/checkout"
)

func edit(line, column, endLine, endColumn int, text string) jdtls.Edit {
	return jdtls.Edit{Range: jdtls.Range{Start: jdtls.Position{Line: line, Column: column}, End: jdtls.Position{Line: endLine, Column: endColumn}}, Text: text}
}

// git apply, run in the project's folder, turns every form of a file into the
// same form of the edited text, wherever the repository's top is.
func TestGitAppliesIt(t *testing.T) {
	const before, after = "class Old {\n  /* 订单服务 */ Old() {}\n  Old other;\n}", "class New {\n  /* 订单服务 */ New() {}\n  New other;\n}"
	edits := []jdtls.Edit{edit(2, 14, 3, 6, "New() {}\n  New"), edit(1, 7, 1, 10, "New")}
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
	for _, top := range []string{"", ".", ".."} {
		root := filepath.Join(t.TempDir(), "project")
		var files []File
		for dir, form := range forms {
			for _, names := range [][2]string{{"/Stays.java", "/Stays.java"}, {"/Old.java", "/New.java"}} {
				fixture.Write(t, root, dir+names[0], form(before))
				edited, err := Apply([]byte(form(before)), map[string]string{"gbk": "GBK"}[dir], edits)
				fixture.Check(t, err)
				files = append(files, File{From: dir + names[0], To: dir + names[1], Before: []byte(form(before)), After: edited})
			}
		}
		if top != "" {
			fixture.Run(t, filepath.Join(root, top), "git", "init", "-q")
		}
		diff := Format(root, files)
		if !utf8.ValidString(diff) {
			t.Error("the diff would not survive JSON")
		}
		apply := checkout.Git(t.Context(), root, "apply")
		apply.Stdin = strings.NewReader(diff)
		fixture.Output(t, apply)
		for _, file := range files {
			dir, _, _ := strings.Cut(file.To, "/")
			if got, err := os.ReadFile(filepath.Join(root, file.To)); string(got) != forms[dir](after) {
				t.Errorf("top %q: %s holds %q (%v)", top, file.To, got, err)
			}
		}
	}
}

func TestNameBeyondTheEncoding(t *testing.T) {
	if _, err := Apply([]byte("int d\xe9j\xe0;"), "ISO-8859-1", []jdtls.Edit{edit(1, 5, 1, 9, "订单")}); err == nil {
		t.Error("Latin-1 took a Chinese name")
	}
}

// Columns count characters, so in bytes of another encoding an edit would land in the wrong place.
func TestUndeclaredEncodingIsRefused(t *testing.T) {
	if _, err := Apply([]byte("/* \xb6\xa9\xb5\xa5 */ int a;"), "", []jdtls.Edit{edit(1, 14, 1, 15, "b")}); err == nil || !strings.Contains(err.Error(), "not valid UTF-8") {
		t.Errorf("got %v", err)
	}
}
