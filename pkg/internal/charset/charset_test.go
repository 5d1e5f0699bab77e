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

func TestStoredFilesOpenAsInTheFirstRelease(t *testing.T) {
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
				if got := Stored(encode(t, saved, name)); got != want {
					t.Errorf("%s: got %q, want %q", name, got, want)
				}
				if strings.HasPrefix(name, "UTF") {
					if got := Stored(encode(t, "\ufeff"+saved, name)); got != want {
						t.Errorf("%s with a mark: got %q, want %q", name, got, want)
					}
				}
			}
		}
	}
}

func TestDecodeTakesTheMarkOrTheDeclaration(t *testing.T) {
	for name, text := range map[string]string{"Big5": "訂單", "EUC_KR": "주문", "Cp1251": "заказ", "ISO8859_1": "Ã©", "MS932": "ｱｲｳ",
		"utf8": "订单 \ufffd", "UTF-8": "😀", "UTF-16LE": "订单 \ufffd", "UTF-16BE": "注文"} {
		if got, err := Decode("A.java", encode(t, text+"\r\n\r", name), name); got != text+"\n\n" {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
		if !strings.HasPrefix(name, "UTF") {
			continue
		}
		if got, err := Decode("A.java", encode(t, "\ufeff"+text, name), "GBK"); got != text {
			t.Errorf("%s with a mark: got %q, %v", name, got, err)
		}
	}
}

func TestDecodeRefusesAnotherEncoding(t *testing.T) {
	for _, c := range []struct{ text, saved, declared, want string }{
		{"\r\n// 订单", "GBK", "", "A.java is not valid UTF-8 (line 2)"},
		{"// café", "ISO-8859-1", "UTF-8", "A.java is not valid UTF-8 (line 1)"},
		{"// café\n", "ISO-8859-1", "GBK", "A.java is not valid GBK (line 1)"},
		{"class A {}", "UTF-16LE", "", "A.java is not valid UTF-8"},
		{"class A {}", "UTF-16BE", "", "A.java is not valid UTF-8"},
		{"class A {}", "UTF-8", "x-none", "A.java is declared to be x-none"},
	} {
		got, err := Decode("A.java", encode(t, c.text, c.saved), c.declared)
		if got != "" || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestXMLAndPropertiesSayTheirOwnEncoding(t *testing.T) {
	for name, want := range map[string]string{"UTF-8": "订单", "Big5": "訂單", "ISO-8859-1": "Ã©", "UTF-16LE": "注文", "UTF-16BE": "注文"} {
		var got string
		if err := DecodeXML(encode(t, "<?xml version='1.0' encoding='"+name+"'?><a>"+want+"</a>", name), &got); got != want {
			t.Errorf("XML in %s: got %q, %v", name, got, err)
		}
	}
	for _, name := range []string{"UTF-8", "ISO-8859-1"} {
		if got := Properties(encode(t, "a=Größe", name)); got != "a=Größe" {
			t.Errorf("properties in %s: got %q", name, got)
		}
	}
}
