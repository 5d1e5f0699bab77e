// Package charset reads text files as people save them.
//
// A byte-order mark decides the encoding. Next comes the encoding that the
// build declares. Failing both, a file is recognised as UTF-8, UTF-16, GBK,
// Shift-JIS or windows-1252, which extends Latin-1. Recognition is a guess from
// a few bytes of evidence; other encodings, such as Big5 and EUC-KR, must be
// declared.
package charset

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
)

// UTF8 is the name that Detect gives to UTF-8, and so to ASCII.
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

// Detect returns the name of the encoding in which to read data. The declared
// name may be empty. A declaration of UTF-8 is not believed against invalid
// bytes, because tools report it for builds that declare nothing.
func Detect(data []byte, declared string) string {
	switch {
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		return UTF8
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return "UTF-16LE"
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return "UTF-16BE"
	}
	if declared != "" && !strings.EqualFold(declared, UTF8) && !strings.EqualFold(declared, "utf8") && Lookup(declared) != nil {
		return declared
	}
	if name := unmarkedUTF16(data); name != "" {
		return name
	}
	if utf8.Valid(data) {
		return UTF8
	}
	return likeliest(data)
}

// Decode returns data as valid UTF-8, with no byte-order mark and with every
// line ended by "\n". Lines keep their numbers.
func Decode(data []byte, declared string) string {
	if name := Detect(data, declared); name != UTF8 {
		if decoded, err := Lookup(name).NewDecoder().Bytes(data); err == nil {
			data = decoded
		}
	}
	text := strings.TrimPrefix(string(data), "\ufeff")
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "\ufffd")
	}
	if strings.IndexByte(text, '\r') >= 0 {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	return text
}
