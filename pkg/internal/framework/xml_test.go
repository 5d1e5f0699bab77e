package framework_test

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"jatlas/pkg/internal/fixture"
)

const mapperXML = `<?xml version="1.0" encoding="ENCODING"?>
<!DOCTYPE mapper DOCTYPE>
<mapper namespace="app.Users">
  <!-- 查询用户 -->
  <select id="查询">select '表' BODY</select>
  <select id="count">select count(*) from users</select>
</mapper>
`

func TestMapperFilesAsSaved(t *testing.T) {
	t.Parallel()
	l := newLoader(t)
	classes := fixture.Javac(t, fixture.Unpack(t, "-- app/Users.java --\npackage app; interface Users { int 查询(); int count(); int injected(); }"))
	outside := t.TempDir()
	fixture.Write(t, outside, "more.xml", `</select><select id="injected">select 1`)
	var bomb strings.Builder
	bomb.WriteString(`[<!ENTITY a "ha">`)
	for c := 'b'; c <= 'z'; c++ {
		bomb.WriteString(`<!ENTITY ` + string(c) + ` "` + strings.Repeat("&"+string(c-1)+";", 10) + `">`)
	}
	both := []string{"sql app.Users#count() -> sql:app.Users.count Users.xml:6", "sql app.Users#查询() -> sql:app.Users.查询 Users.xml:5"}

	for name, c := range map[string]struct {
		declared, doctype, body, newline string
		encoding                         encoding.Encoding
		broken, refused                  bool
	}{
		"clean":             {declared: "UTF-8"},
		"BOM and CRLF":      {declared: "UTF-8", encoding: unicode.UTF8BOM, newline: "\r\n"},
		"GBK":               {declared: "GBK", encoding: simplifiedchinese.GBK},
		"GBK called UTF-8":  {declared: "UTF-8", encoding: simplifiedchinese.GBK, broken: true, refused: true},
		"UTF-16":            {declared: "UTF-16", encoding: unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)},
		"external entity":   {declared: "UTF-8", doctype: `[<!ENTITY more SYSTEM "file://` + outside + `/more.xml">]`, body: "&more;"},
		"entity bomb":       {declared: "UTF-8", doctype: bomb.String() + "]", body: "&z;"},
		"bare less-than":    {declared: "UTF-8", body: "where a < 1", broken: true},
		"nested too deeply": {declared: "UTF-8", body: strings.Repeat("<if>", 100_000), broken: true},
	} {
		t.Run(name, func(t *testing.T) {
			text := strings.NewReplacer("ENCODING", c.declared, " DOCTYPE", " "+c.doctype, "BODY", c.body).Replace(mapperXML)
			if c.newline != "" {
				text = strings.ReplaceAll(text, "\n", c.newline)
			}
			if c.encoding != nil {
				var err error
				text, err = c.encoding.NewEncoder().String(text)
				fixture.Check(t, err)
			}
			dir := t.TempDir()
			fixture.Check(t, os.CopyFS(dir, os.DirFS(classes)))
			fixture.Write(t, dir, "Users.xml", text)
			s := l.snapshot(t, []string{dir}, nil)
			want, notes := both, s.Model().Notes
			if c.broken {
				want = both[1:]
			}
			if got := only(facts(s), "sql"); !c.refused {
				expectSame(t, want, got)
			} else if len(got) > 0 {
				t.Errorf("read from a file in another encoding: %v", got)
			}
			if noted := len(notes) == 1 && strings.Contains(notes[0].Message, "Users.xml"); noted != c.broken {
				t.Errorf("notes: %v", notes)
			}
		})
	}
}
