package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/notice"
)

const example = `[[rule]]
name = "网页不访问数据库"
from = "shop.web.."  # a comment
forbid = ["java.sql..", "@Entity"]
transitive = true
except_through = "shop.service.."

[[rule]]
name = "no-cycles"
no_cycles = "shop.(*).."

[check]
unused = true

[import]
maven_profiles = ["ci", "!docs"]
sources = ['.\src\']
release = 17
`

func TestLoadReadsTheFileHoweverItIsSaved(t *testing.T) {
	want := Settings{
		Import: Import{MavenProfiles: List{"ci", "!docs"}, Sources: List{"src"}, Release: 17},
		Rules: []Rule{
			{Name: "网页不访问数据库", From: List{"shop.web.."}, Forbid: List{"java.sql..", "@Entity"}, Transitive: true, ExceptThrough: List{"shop.service.."}, Line: 1},
			{Name: "no-cycles", NoCycles: "shop.(*)..", Line: 8},
		},
		Check: Check{Unused: true, Linkage: true},
	}
	crlf := strings.ReplaceAll(example, "\n", "\r\n")
	for _, form := range [][2]string{{"UTF-8", example}, {"UTF-8", "\ufeff" + crlf}, {"UTF-16LE", "\ufeff" + crlf}, {"UTF-16BE", "\ufeff" + crlf}, {"GBK", crlf}} {
		data, err := charset.Lookup(form[0]).NewEncoder().Bytes([]byte(form[1]))
		if err != nil {
			t.Fatal(err)
		}
		root := t.TempDir()
		if err := os.WriteFile(filepath.Join(root, FileName), data, 0o644); err != nil {
			t.Fatal(err)
		}
		got, err := Load(root)
		if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(Rule{}, "KeyLines")); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", form[0], err, diff)
		}
	}
}

func TestLoadWithoutAFile(t *testing.T) {
	if got, err := Load(t.TempDir()); err != nil || got.Check != (Check{Linkage: true}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestBadSettingsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"[check]\n\nunusd = true":                     `jatlas.toml:3: unknown key "check.unusd". The keys here are unused, linkage, wiring.`,
		"\n[import]\njvm_args = ['-Xmx1g']":           `jatlas.toml:3: unknown key "import.jvm_args"`,
		"[[rules]]\nname = 'a'":                       `jatlas.toml:1: unknown key "rules". The keys here are import, rule, check.`,
		"[[rule]]\nname = 'a'\nform = 'b'":            `jatlas.toml:3: unknown key "rule.form"`,
		"[check]\nunused = 'yes'":                     `jatlas.toml:2: "check.unused" must be true or false`,
		"[check]\nunused = ":                          `jatlas.toml:2: `,
		"\n[[rule]]\nname = 'a'\nfrom = 'b'":          `jatlas.toml:2: rule "a" is incomplete`,
		"[[rule]]\nno_cycles = 'b'":                   `jatlas.toml:1: a rule has no name`,
		"[[rule]]\nname='a'\nno_cycles='b'\nfrom='c'": `mixes no_cycles`,
		"[import]\nmaven_profiles = ['a -Dx=y']":      `jatlas.toml:2: "a -Dx=y" is not the id of a Maven profile`,
		"[import]\n\nencoding = 'klingon'":            `jatlas.toml:3: unknown encoding`,
		"[[rule]]\nname = \"a\nfrom = 'b'":            `jatlas.toml:2: a string has no closing quote`,
		"[[rule]]\nname = 'a\nfrom = 'b'":             `jatlas.toml:2: a string has no closing quote`,
		"[[rule]]\nname = \"a":                        `jatlas.toml:2: a string has no closing quote`,
		"[[rule]]\nname = 'a":                         `jatlas.toml:2: a string has no closing quote`,
		"[check]\nunused =\u00a0true":                 `jatlas.toml:2: a no-break or other special space (U+00A0)`,
		"[check]\n\u00a0unused = true":                `jatlas.toml:2: a no-break or other special space (U+00A0)`,
		"[check]\nunused\u3000= true":                 `jatlas.toml:2: a no-break or other special space (U+3000)`,
		"[check]\nunused = true\u200b":                `jatlas.toml:2: an invisible character (U+200B)`,
		"[import]\ntool = “maven”":                    `jatlas.toml:2: “ (U+201C)`,
		"[import]\nexclude = ['a'，'b']":               `jatlas.toml:2: ， (U+FF0C)`,
		"[[rule]]\nname='a'\nfrom='b'\nforbid='c'\n[[rule]]\nname='d'\nfrom='b'\nforbid=''": `jatlas.toml:8: rule "d" has an empty pattern`,
		"[import]\ntool = 'make'":                                `jatlas.toml:2: unknown tool "make"`,
		"[import]\nmaven_settings = '../s.xml'":                  `is not a path inside the project`,
		"[import]\nrelease = 5":                                  `jatlas.toml:2: 5 is not a Java release`,
		"import.sources = 'a/../../b'":                           `jatlas.toml:1: "a/../../b" is not a path inside the project`,
		"[import]\nlibraries = ['/opt/a.jar']":                   `is not a path inside the project`,
		"[import]\nexclude = ['[a']":                             `is not a valid pattern`,
		strings.Repeat("[[rule]]\nname='a'\nno_cycles='b'\n", 2): `jatlas.toml:4: two rules are named "a"`,
	} {
		_, err := Parse([]byte(text))
		if err == nil || !strings.Contains(err.Error(), want) || notice.AsError(err).Blame != notice.BadRequest {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, file string
		want          bool
	}{
		{"old", "old/A.java", true},
		{"old", "older/A.java", false},
		{"old", "a/old/A.java", false},
		{"**/old", "a/b/old/A.java", true},
		{"**/old", "old", true},
		{"lib/*.jar", "lib/a.jar", true},
		{"lib/*.jar", "lib/x/a.jar", false},
		{"lib/**/*.jar", "lib/x/y/a.jar", true},
		{"lib/*", "lib", false},
	} {
		if got := Match(c.pattern, c.file); got != c.want {
			t.Errorf("Match(%q, %q) = %v", c.pattern, c.file, got)
		}
	}
}
