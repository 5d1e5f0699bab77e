package cli

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/fixture"
)

// A saved is a project as someone keeps it.
type saved struct {
	files     map[string]string
	encodings map[string]string // by file; UTF-8 if absent
	parent    string            // the folder that holds the project
	env       []string
	// finish runs once the files are written, and returns the folder to ask about.
	finish []func(t *testing.T, dir string) string
}

func (s *saved) edit(suffix string, change func(name, text string) string) {
	for name, text := range s.files {
		if strings.HasSuffix(name, suffix) {
			s.files[name] = change(name, text)
		}
	}
}

// encode saves the sources of one language in an encoding, and has their
// module's pom say so. A plain folder has one encoding, so there the settings
// declare GB18030, the extension of GBK that spells every language.
func (s *saved) encode(language, encoding string) {
	if _, maven := s.files["pom.xml"]; !maven {
		if encoding == "GBK" {
			s.edit(config.FileName, func(_, text string) string {
				return strings.Replace(text, "[import]", "[import]\nencoding = 'GB18030'", 1)
			})
			s.edit(".java", func(name, text string) string {
				s.encodings[name] = "GB18030"
				return text
			})
		}
		return
	}
	for name, text := range s.files {
		if name == language+"/pom.xml" {
			s.files[name] = strings.Replace(text, ">UTF-8<", ">"+encoding+"<", 1)
		} else if strings.HasPrefix(name, language+"/") {
			s.encodings[name] = encoding
		}
	}
}

type form struct {
	name  string
	apply func(*saved)
}

// forms can all be applied at once, in this order.
var forms = []form{
	{"GBK", func(s *saved) { s.encode("zh", "GBK") }},
	{"Shift-JIS", func(s *saved) { s.encode("ja", "Shift_JIS") }},
	{"Latin-1", func(s *saved) { s.encode("de", "ISO-8859-1") }},
	{"byte-order marks", func(s *saved) {
		s.edit("", func(name, text string) string {
			if s.encodings[name] != "" {
				return text
			}
			return "\ufeff" + text
		})
	}},
	{"CRLF", func(s *saved) {
		s.edit("", func(_, text string) string { return strings.ReplaceAll(text, "\n", "\r\n") })
	}},
	{"a pom and the settings in UTF-16", func(s *saved) {
		for _, file := range []string{config.FileName, "main/pom.xml"} {
			s.edit(file, func(name, text string) string {
				s.encodings[name] = "UTF-16LE"
				return "\ufeff" + strings.TrimPrefix(text, "\ufeff")
			})
		}
	}},
	{"spaces and Chinese in the path", func(s *saved) { s.parent = "我的 项目 (2)" }},
	{"LC_ALL=C", func(s *saved) { s.env = append(s.env, "LC_ALL=C", "LANG=C") }},
	{"git worktree", func(s *saved) {
		s.finish = append(s.finish, func(t *testing.T, dir string) string {
			main := filepath.Join(t.TempDir(), "main")
			fixture.Check(t, os.Rename(dir, main))
			for _, args := range [][]string{{"init", "-q"}, {"add", "."}, {"commit", "-qm", "Start"}, {"worktree", "add", "-q", "--detach", dir}} {
				fixture.Run(t, main, "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "core.autocrlf=false"}, args...)...)
			}
			return dir
		})
	}},
	{"symlinked folders", func(s *saved) {
		s.finish = append(s.finish, func(t *testing.T, dir string) string {
			sources, away, link := filepath.Join(dir, "ja", "src"), filepath.Join(t.TempDir(), "src"), filepath.Join(t.TempDir(), "link")
			fixture.Check(t, os.Rename(sources, away))
			fixture.Check(t, os.Symlink(away, sources))
			fixture.Check(t, os.Symlink(dir, link))
			return link
		})
	}},
	{"read-only", func(s *saved) {
		s.finish = append(s.finish, func(t *testing.T, dir string) string {
			chmod := func(folders, files fs.FileMode) {
				fixture.Check(t, filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
					if err != nil || entry.Type() == fs.ModeSymlink {
						return err
					}
					if entry.IsDir() {
						return os.Chmod(path, folders)
					}
					return os.Chmod(path, files)
				}))
			}
			chmod(0o555, 0o444)
			t.Cleanup(func() { chmod(0o755, 0o644) })
			return dir
		})
	}},
}

func (s *saved) write(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), s.parent, "forms")
	for name, text := range s.files {
		if encoding := s.encodings[name]; encoding != "" {
			var err error
			text, err = charset.Lookup(encoding).NewEncoder().String(text)
			fixture.Check(t, err)
		}
		fixture.Write(t, dir, name, text)
	}
	for _, finish := range s.finish {
		dir = finish(t, dir)
	}
	return dir
}

// formQuestions each come with a part of the right answer. The first is asked
// before the import.
var formQuestions = [][2]string{
	{"search app.*", "app.lib.订单"},
	{"callers Maß#größe --depth 0", "app.build.Main#main(java.lang.String[])"},
	{"search app.*", `"complete":true,"notes":[],"omitted":0,"leftOut":[],"offset":0,"total":4`},
	{"source 订单", "计算订单的总价"},
	{"source 注文表 --method 表示", `return \"ソース表\"`},
	{"source Maß", "Die Größe für Müller"},
	{"describe 订单", "public int 总价(int 数量)"},
	{"callees Main#main --depth 0", "app.target.注文表#表示()"},
	{"methods Main.java:1", "app.build.Main#<init>()"},
	{"references 订单#总价", "订单().总价(2)"},
	{"diagnostics", `"diagnostics":[],"otherWarnings":0,"complete":true`},
}

// answers returns what the binary prints for each question about the project in
// the given forms.
func answers(t *testing.T, maven bool, forms ...form) map[string]string {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", "forms.txtar"))
	fixture.Check(t, err)
	s := &saved{files: map[string]string{}, encodings: map[string]string{}}
	for _, file := range archive.Files {
		if maven || filepath.Base(file.Name) != "pom.xml" {
			s.files[file.Name] = string(file.Data)
		}
	}
	for _, form := range forms {
		form.apply(s)
	}
	dir, binary := s.write(t), fixture.Binary(t)
	env := slices.Concat(os.Environ(), []string{
		"CI=", "JATLAS_HOME=" + fixture.SharedHome(t), "JDTLS_HOME=" + fixture.JDTLS(t),
		"JAVA_HOME=" + fixture.JDK(t, "17"), "JATLAS_JAVA_HOME=" + fixture.JDK(t, "25"),
	}, s.env)
	ask := func(question string) string {
		cmd := exec.Command(binary, append(strings.Fields(question), "--json", "-C", dir)...)
		cmd.Env = env
		out, _ := cmd.Output() // a failure is JSON too, and a gate may fail
		return string(out)
	}
	defer ask("stop")
	defer ask("clean")
	got := map[string]string{}
	for i, question := range formQuestions {
		key := string(rune('a'+i)) + ". " + question[0]
		if got[key] = ask(question[0]); !strings.Contains(got[key], question[1]) {
			t.Errorf("%s lacks %s:\n%s", question[0], question[1], got[key])
		}
	}
	return got
}

func TestEveryFormOfAProjectGivesTheSameAnswers(t *testing.T) {
	builds := map[string]bool{"Maven": true}
	if fixture.Long() {
		builds["plain folder"] = false
	}
	for _, build := range slices.Sorted(maps.Keys(builds)) {
		t.Run(build, func(t *testing.T) {
			clean := answers(t, builds[build])
			compare := func(name string, forms ...form) {
				t.Run(name, func(t *testing.T) {
					if diff := cmp.Diff(clean, answers(t, builds[build], forms...)); diff != "" {
						t.Errorf("(-clean +saved)\n%s", diff)
					}
				})
			}
			compare("all at once", forms...)
			if fixture.Long() {
				for _, form := range forms {
					compare(form.name, form)
				}
			}
		})
	}
}

func TestASourceInAnUndeclaredEncodingIsNamedAndNeverShown(t *testing.T) {
	const names = "src/greet/Names.java"
	plain := filepath.Join(fixture.Repo(), "testdata", "plain")
	dir := filepath.Join(t.TempDir(), "plain")
	fixture.Check(t, os.CopyFS(dir, os.DirFS(plain)))
	original, err := os.ReadFile(filepath.Join(dir, names))
	fixture.Check(t, err)
	text, err := charset.Lookup("GBK").NewEncoder().String(strings.Replace(string(original), "Trims", "整理 Trims", 1))
	fixture.Check(t, err)
	fixture.Write(t, dir, names, text)
	fixture.Commit(t, dir)
	classes := " --classes " + fixture.Javac(t, filepath.Join(plain, "src"))
	binary, env := fixture.Binary(t), slices.Concat(os.Environ(), testEnvironment(t))
	ask := func(question string) string {
		cmd := exec.Command(binary, append(strings.Fields(question), "-C", dir)...)
		cmd.Env = env
		out, _ := cmd.CombinedOutput() // some of them fail
		return string(out)
	}
	defer ask("clean")

	questions := []string{"source Names" + classes, "search Names" + classes}
	if fixture.Long() {
		questions = append(questions, "source Names", "search Names", "callers Names#tidy", "rename Names#tidy neat")
	}
	for _, question := range questions {
		out := ask(question)
		if !strings.Contains(out, names+" is not valid UTF-8 (line 6)") || !strings.Contains(out, "encoding = ") || strings.Contains(out, "Trims") {
			t.Errorf("%s:\n%s", question, out)
		}
	}
	// The classes that the user gives are right whatever the text is.
	if out := ask("callers Names#tidy" + classes); !strings.Contains(out, "Greeter#greet") || strings.Contains(out, "\ufffd") {
		t.Errorf("callers:\n%s", out)
	}
	fixture.Write(t, dir, config.FileName, "[import]\nencoding = 'GBK'\n")
	if out := ask("source Names" + classes); !strings.Contains(out, "整理 Trims") || strings.Contains(out, charset.InvalidCode) {
		t.Errorf("with the encoding declared:\n%s", out)
	}
}
