package charset

import (
	"strings"
	"testing"
)

func encode(t *testing.T, text, name string) []byte {
	t.Helper()
	data, err := Lookup(name).NewEncoder().Bytes([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestDecodeRecognisesUndeclaredEncodings(t *testing.T) {
	for name, comments := range map[string][]string{
		"GBK":          {"订单", "计算订单的总价，含税。", "返回id和name", "用户"},
		"Shift_JIS":    {"注文", "注文の合計を計算する。", "表示", "ソース"},
		"ISO-8859-1":   {"café", "Größe für Müller", "AÇÃO e informação", "© 2020", "déjà à côté"},
		"windows-1252": {"don’t", "“quoted” – 5 €"},
		"UTF-16LE":     {"订单", "plain"},
		"UTF-16BE":     {"注文", "plain"},
		"UTF-8":        {"订单 café 😀"},
	} {
		for _, comment := range comments {
			want := "package a;\n// " + comment + "\nclass A {}\n"
			for _, eol := range []string{"\n", "\r\n", "\r"} {
				saved := strings.ReplaceAll(want, "\n", eol)
				if got := Decode(encode(t, saved, name), ""); got != want {
					t.Errorf("%s: got %q, want %q", name, got, want)
				}
				if strings.HasPrefix(name, "UTF") {
					if got := Decode(encode(t, "\ufeff"+saved, name), "GBK"); got != want {
						t.Errorf("%s with a mark: got %q, want %q", name, got, want)
					}
				}
			}
		}
	}
}

func TestDeclaredEncodingWins(t *testing.T) {
	for name, text := range map[string]string{"Big5": "訂單", "EUC_KR": "주문", "Cp1251": "заказ", "ISO8859_1": "Ã©", "MS932": "ｱｲｳ"} {
		if got := Decode(encode(t, text, name), name); got != text {
			t.Errorf("%s: got %q, want %q", name, got, text)
		}
	}
	if got := Decode(encode(t, "// 订单", "GBK"), "UTF-8"); got != "// 订单" {
		t.Errorf("a false declaration of UTF-8 gave %q", got)
	}
}

func TestStrayByteLeavesUTF8Readable(t *testing.T) {
	if got := Decode([]byte("// 计算订单的总价 \xff\n"), ""); got != "// 计算订单的总价 \ufffd\n" {
		t.Errorf("got %q", got)
	}
}
