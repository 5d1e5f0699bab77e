package notice

import (
	"bytes"
	"cmp"
	"html"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// mask stands where a credential stood.
const mask = "***"

// secretName matches the end of the name of a setting that holds a credential.
const secretName = `(?:(?i:password|passwd|passphrase|pwd|secret|token|credentials?|` +
	`(?:api|access|secret|private|signing|license|gpr)[._-]?key|[._-](?:pass|pat|auth))|Pass)`

// The last group of each shape is the credential.
type shapeSet struct {
	userinfo, parameter, header, assignment, element *regexp.Regexp
	// These are too loose for messages, and serve only to learn.
	property, headerElement, name *regexp.Regexp
}

var shapes = sync.OnceValue(func() shapeSet {
	return shapeSet{
		// People leave "@" and "/" unescaped in a password. Digits before a "/" are a port.
		userinfo:   regexp.MustCompile(`\w\\?://((?:[^\s/:@"<>]*:(?:\d*[^\s\d/"<>@][^\s/"<>@]*/[^\s"<>@]*)|[^\s/"<>]+))@`),
		parameter:  regexp.MustCompile(`(?i)[?&;](?:key|sig|auth|pass|jwt|[\w-]*signature|[\w-]*(?:token|secret|password|credential|[_-]key))=([^\s&;"'<>)]+)`),
		header:     regexp.MustCompile(`(?i)(?:authorization|private-token|job-token|deploy-token|x-api-key)"?[:=][ \t]*"?(?:(?:basic|bearer|token|digest) +)?([^\s"]+)`),
		assignment: regexp.MustCompile(secretName + `(?:=|": ?)("[^"\n]*"|'[^'\n]*'|[^\s"'<]+)`),
		element:    regexp.MustCompile(`<[\w.-]*` + secretName + `>\s*(?:<!\[CDATA\[)?([^<]+?)(?:\]\]>)?\s*</`),

		property:      regexp.MustCompile(`(?m)^[ \t]*[\w.-]*` + secretName + `[ \t]*[=:][ \t]*(.+)$`),
		headerElement: regexp.MustCompile(`(?i)<name>[^<]*(?:authorization|token|key)\s*</name>\s*<value>\s*(?:(?:basic|bearer|token) +)?([^<]+)`),
		name:          regexp.MustCompile(secretName + `$`),
	}
})

// learnt holds the exact credentials that this process has seen, longest first.
// The slice is replaced and never changed.
var learnt struct {
	sync.Mutex
	values []string
}

var learnEnvironment = sync.OnceFunc(func() {
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); shapes().name.MatchString(name) {
			Learn(value)
		} else if strings.HasSuffix(strings.ToLower(name), "_proxy") && !strings.Contains(value, "://") {
			LearnSettings("http://" + value)
		} else if strings.ContainsAny(value, "=@") {
			LearnSettings(value)
		}
	}
})

// Learn makes [Redact] hide a credential wherever it stands from now on. What
// is too short to tell from other text, a reference to a variable and the path
// of a file are not learnt.
func Learn(value string) {
	const shortest = 4
	value = strings.Trim(strings.TrimSpace(value), `"'`)
	if len(value) < shortest || strings.HasPrefix(value, "${") || value == "true" || value == "false" {
		return
	}
	if filepath.IsAbs(value) {
		if _, err := os.Stat(value); err == nil {
			return
		}
	}
	decoded, _ := url.PathUnescape(value)
	learnt.Lock()
	defer learnt.Unlock()
	for _, form := range []string{value, decoded, html.UnescapeString(value), url.QueryEscape(value), strings.ReplaceAll(value, `\`, "")} {
		if len(form) >= shortest && !slices.Contains(learnt.values, form) {
			learnt.values = slices.SortedFunc(slices.Values(append(slices.Clone(learnt.values), form)),
				func(a, b string) int { return cmp.Compare(len(b), len(a)) })
		}
	}
}

// LearnSettings learns the credentials in the text of a settings file or in a
// line of options: XML, properties, shell or JVM flags. Call it before a tool
// reads that text. The environment is learnt with no call.
func LearnSettings(text string) {
	s := shapes()
	for _, match := range s.userinfo.FindAllStringSubmatch(text, -1) {
		// Without a password, the user's name is the token.
		user, password, _ := strings.Cut(match[1], ":")
		Learn(cmp.Or(password, user))
	}
	for _, shape := range []*regexp.Regexp{s.parameter, s.header, s.assignment, s.element, s.property, s.headerElement} {
		for _, match := range shape.FindAllStringSubmatch(text, -1) {
			Learn(match[1])
		}
	}
}

// Redact hides the credentials in a text: those that were learnt, and whatever
// has the shape of one. Every note, error and report of progress that this
// package makes has passed through it. A caller that shortens a tool's message
// redacts it first, since half a credential has no shape.
func Redact(text string) string {
	learnEnvironment()
	learnt.Lock()
	values := learnt.values
	learnt.Unlock()
	for _, value := range values {
		text = hideValue(text, value)
	}
	s := shapes()
	if strings.Contains(text, "@") {
		text = hideShape(text, s.userinfo)
	}
	if lower := strings.ToLower(text); slices.ContainsFunc(hints[:], func(hint string) bool { return strings.Contains(lower, hint) }) {
		for _, shape := range []*regexp.Regexp{s.parameter, s.header, s.assignment, s.element} {
			text = hideShape(text, shape)
		}
	}
	return text
}

// hints spare most lines of a log the patterns: each match has one of these.
var hints = [...]string{"pass", "pwd", "secret", "token", "credential", "key", "pat=", `pat"`, "pat>", "auth", "sig", "jwt"}

func hideShape(text string, shape *regexp.Regexp) string {
	for _, match := range slices.Backward(shape.FindAllStringSubmatchIndex(text, -1)) {
		if strings.TrimRight(text[match[2]:match[3]], ".,;)]}") != mask {
			text = text[:match[2]] + mask + text[match[3]:]
		}
	}
	return text
}

// hideValue leaves a plain word alone inside a longer name or a path: a test
// database's password is often the name of the project.
func hideValue(text, value string) string {
	const longestWord = 12
	if !strings.Contains(text, value) {
		return text
	}
	isWord := !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) })
	isNumber := !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsDigit(r) })
	if len(value) > longestWord || !isWord && !isNumber {
		return strings.ReplaceAll(text, value, mask)
	}
	inName := func(c byte) bool {
		return unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c)) || strings.IndexByte(`._-/\$#`, c) >= 0
	}
	parts := strings.Split(text, value)
	var out strings.Builder
	for i, before := range parts[:len(parts)-1] {
		after := strings.TrimPrefix(parts[i+1], ".") // which may end a sentence
		if before != "" && inName(before[len(before)-1]) || after != "" && inName(after[0]) {
			out.WriteString(before + value)
		} else {
			out.WriteString(before + mask)
		}
	}
	return out.String() + parts[len(parts)-1]
}

// A Redactor is [Redact] for a log or a tool's output. It passes on whole
// lines, so that a credential is hidden even if it comes in two writes. It is
// safe for concurrent use.
type Redactor struct {
	out io.Writer

	mu      sync.Mutex
	pending []byte // the start of a line
}

// NewRedactor returns a Redactor that writes to out.
func NewRedactor(out io.Writer) *Redactor { return &Redactor{out: out} }

func (r *Redactor) Write(text []byte) (int, error) {
	const longestLine = 1 << 20
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pending = append(r.pending, text...)
	if end := bytes.LastIndexAny(text, "\r\n"); end >= 0 {
		return len(text), r.pass(len(r.pending) - len(text) + end + 1)
	}
	if len(r.pending) > longestLine {
		return len(text), r.pass(len(r.pending))
	}
	return len(text), nil
}

// Flush passes on a last line that has no end.
func (r *Redactor) Flush() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.pass(len(r.pending))
}

func (r *Redactor) pass(n int) error {
	if n == 0 {
		return nil
	}
	text := Redact(string(r.pending[:n]))
	r.pending = slices.Delete(r.pending, 0, n)
	_, err := io.WriteString(r.out, text)
	return err
}
