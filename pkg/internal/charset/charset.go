// Package charset turns the bytes of a text file into text.
//
// A byte-order mark decides the encoding. Next comes the one that is declared
// for the file, and otherwise it is UTF-8. Text is valid UTF-8 with no mark, its
// lines end in "\n", and they keep their numbers. [Decode] refuses bytes that are
// not in their encoding, so that nobody is shown garbled text.
package charset

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"

	"jatlas/pkg/internal/notice"
)

// UTF8 is the encoding of a file for which none is declared.
const UTF8 = "UTF-8"

// Lookup returns the encoding that Java or IANA calls name, or nil.
func Lookup(name string) encoding.Encoding {
	name = strings.ToLower(strings.TrimSpace(name))
	switch name {
	case "cp932", "windows-932":
		name = "windows-31j"
	case "ms936", "cp936", "euc_cn", "x-mswin-936":
		name = "gbk"
	case "ms950", "cp950":
		name = "big5"
	case "ms949", "cp949", "euc_kr":
		name = "euc-kr"
	case "euc_jp":
		name = "euc-jp"
	default:
		if part, ok := strings.CutPrefix(name, "iso8859_"); ok {
			name = "iso-8859-" + part
		}
	}
	if enc, err := ianaindex.IANA.Encoding(name); err == nil && enc != nil {
		return enc
	}
	if enc, err := htmlindex.Get(name); err == nil && enc != encoding.Replacement {
		return enc
	}
	return nil
}

// Name returns the name of data's encoding. The declared name may be empty.
func Name(data []byte, declared string) string {
	switch {
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		return UTF8
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return "UTF-16LE"
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return "UTF-16BE"
	case Lookup(declared) == unicode.UTF8:
		return UTF8
	}
	return cmp.Or(declared, UTF8)
}

// Decode returns the text of a source file. If data is not in its encoding, the
// error is a notice that names the file and the setting.
func Decode(file string, data []byte, declared string) (string, error) {
	name := Name(data, declared)
	text, valid := decode(data, name)
	if valid {
		return text, nil
	}
	problem := fmt.Sprintf("%s is not valid %s", file, name)
	if Lookup(name) == nil {
		problem = fmt.Sprintf("%s is declared to be %s, an encoding that jatlas does not know", file, name)
	} else if before, _, found := strings.Cut(text, "\ufffd"); found {
		problem += fmt.Sprintf(" (line %d)", strings.Count(before, "\n")+1)
	}
	return "", notice.Failed(InvalidCode, problem, Advice)
}

// InvalidCode is the code of the notice about a file that is not in its
// encoding, and Advice is its next step.
const (
	InvalidCode = "bad-encoding"
	Advice      = `Save it as UTF-8, or declare its encoding: in the build, or else in jatlas.toml under [import], such as encoding = "GBK".`
)

// Skim is [Decode] for a reader that looks for names or structure and shows no
// text. Bytes that are not in the encoding become U+FFFD.
func Skim(data []byte, declared string) string {
	text, _ := decode(data, Name(data, declared))
	return text
}

// Properties returns the text of a .properties file. As in Java's resource
// bundles, it is UTF-8, or ISO-8859-1 if it is not valid UTF-8.
func Properties(data []byte) string {
	if utf8.Valid(data) {
		return Skim(data, UTF8)
	}
	return Skim(data, "ISO-8859-1")
}

// decode returns data's text in the named encoding, and whether that is all of it.
func decode(data []byte, name string) (text string, valid bool) {
	if codec := Lookup(name); codec == nil || name == UTF8 {
		text, valid = string(data), codec != nil && utf8.Valid(data)
		if !valid {
			text = strings.ToValidUTF8(text, "\ufffd")
		}
	} else {
		// A decoder does not fail: it writes U+FFFD, which a file may also hold.
		text, _ = codec.NewDecoder().String(string(data))
		if valid = !strings.Contains(text, "\ufffd"); !valid {
			again, _ := codec.NewEncoder().String(text)
			valid = again == string(data)
		}
	}
	// UTF-16 with no mark can be valid in another encoding, but no text starts with NUL.
	valid = valid && !strings.Contains(text[:min(len(text), 2)], "\x00")
	text = strings.TrimPrefix(text, "\ufeff")
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n"), valid
}
