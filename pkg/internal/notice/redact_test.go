package notice

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestRedactByShape(t *testing.T) {
	for text, want := range map[string]string{
		"from (https://ann:pw@repo.invalid/m2): refused":   "from (https://***@repo.invalid/m2): refused",
		"https://ann:p@ss@repo.invalid/m2":                 "https://***@repo.invalid/m2",
		"https://ann:a/b+c@repo.invalid/m2":                "https://***@repo.invalid/m2",
		"https://onlytoken@repo.invalid":                   "https://***@repo.invalid",
		"GET https://repo.invalid/a?sig=abc&v=1 failed":    "GET https://repo.invalid/a?sig=***&v=1 failed",
		`-Dhttp.proxyPassword="a b" -Dx=1 NEXUS_PASS=abc`:  "-Dhttp.proxyPassword=*** -Dx=1 NEXUS_PASS=***",
		"Authorization: Bearer abc.def":                    "Authorization: Bearer ***",
		"seen ...<password>abc</password>... @3:1":         "seen ...<password>***</password>... @3:1",
		`{"token": "abc"}`:                                 `{"token": ***}`,
		"https://repo.invalid:8443/npm/@scope/a":           "",
		`Syntax error on token "=", password is not known`: "",
		"Owner#setPassword(String) at Token.java:3":        "",
	} {
		if want == "" {
			want = text
		}
		if got := Redact(text); got != want || Redact(got) != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestRedactWhatWasLearnt(t *testing.T) {
	LearnSettings(`<server><password>one&amp;1</password><passphrase><![CDATA[two-2]]></passphrase></server>
<property><name>Private-Token</name><value>three-3</value></property> <url>https://ann:four%404@repo.invalid</url>
nexusPassword = five 5
export MAVEN_OPTS="-Drepo.token=six-6 -Dfile.encoding=UTF-8"
db.password=clinic`)
	got := Redact("one&1 two-2 three-3 four@4 five 5 six-6 clinic. UTF-8 ann org.clinic.Owner clinic-api")
	if want := "*** *** *** *** *** *** ***. UTF-8 ann org.clinic.Owner clinic-api"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEveryMessageIsRedacted(t *testing.T) {
	const leak = "https://ann:hidden-7@repo.invalid"
	said := fmt.Sprint(Notef("a", "%s", leak), Bad("a", leak, leak), Failed("a", leak, leak), Internal(leak), AsError(errors.New(leak)))
	Reporter(func(p Progress) { said += p.String() }).Report(Progress{Message: leak})
	if strings.Contains(said, "hidden-7") || strings.Count(said, "repo.invalid") != 8 {
		t.Error(said)
	}
}

func TestRedactorJoinsWrites(t *testing.T) {
	const text = "a https://ann:hidden-8@repo.invalid\r\ntoken=hidden-9"
	for cut := range len(text) {
		var out strings.Builder
		log := NewRedactor(&out)
		fmt.Fprint(log, text[:cut])
		fmt.Fprint(log, text[cut:])
		if err := log.Flush(); err != nil || out.String() != "a https://***@repo.invalid\r\ntoken=***" {
			t.Fatalf("cut at %d: %q, %v", cut, out.String(), err)
		}
	}
}
