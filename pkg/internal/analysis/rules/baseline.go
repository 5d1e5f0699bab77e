package rules

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/notice"
)

const (
	baselineMark    = "jatlas-baseline "
	baselineVersion = baselineMark + "1"
	baselineHeader  = baselineVersion + `
# Findings that "jatlas check --baseline" accepts, one to a line: rule | from | to.
# Delete a line once it is fixed, or write the file again with --update-baseline.
`
)

var (
	classNumber      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\d+`) })
	localConstructor = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\$_[^#]*#<init>)\(.*\)`) })
)

// Key names a finding in a way that outlasts moved lines, renumbered lambdas and
// anonymous classes, and a change of compiler.
func Key(rule, from, to string) string {
	parts := []string{rule, from, to}
	for i, part := range parts {
		if i > 0 {
			// What a local class captures, and in what order, is the compiler's choice.
			part = localConstructor().ReplaceAllString(classNumber().ReplaceAllLiteralString(part, "$_"), "$1")
		}
		parts[i] = strings.Join(strings.Fields(part), " ")
	}
	return strings.TrimLeft(strings.TrimSuffix(strings.Join(parts, " | "), " | "), "#")
}

// Key returns the finding's line in a baseline.
func (f Finding) Key() string { return Key(f.Rule, f.From, cmp.Or(f.target, f.To)) }

// A Baseline holds the keys of accepted findings. A key that stands twice accepts
// two findings.
type Baseline []string

// ReadBaseline reads a baseline, however an editor or git has saved it.
func ReadBaseline(path string) (Baseline, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, notice.Bad("no-baseline", "there is no baseline at "+path, "Write one with --update-baseline.")
	} else if err != nil {
		return nil, notice.Bad("bad-baseline", fmt.Sprintf("the baseline cannot be read: %v", err), "Name a file that may be read.")
	}
	lines := strings.Split(charset.Stored(data), "\n")
	switch first := strings.TrimSpace(lines[0]); {
	case !strings.HasPrefix(first, baselineMark):
		return nil, notice.Bad("bad-baseline", fmt.Sprintf("%s is not a baseline: its first line is not %q", path, baselineVersion),
			"Name the right file, or a new one with --update-baseline.")
	case first != baselineVersion:
		return nil, notice.Bad("bad-baseline", fmt.Sprintf("%s is a %s, which this jatlas does not know", path, first), "Upgrade jatlas.")
	}
	var b Baseline
	for i, line := range lines[1:] {
		switch line = strings.Join(strings.Fields(line), " "); {
		case line == "" || line[0] == '#':
		case !strings.Contains(line, " | ") || strings.HasPrefix(line, "<<<<<<<"):
			return nil, notice.Bad("bad-baseline-entry", fmt.Sprintf("%s:%d: %q is not an entry", path, i+2, line),
				"Finish the merge if this is from one, or write the file again with --update-baseline.")
		default:
			b = append(b, line)
		}
	}
	return b, nil
}

// WriteBaseline accepts all of the report's findings. It replaces the file at
// once or not at all, and never one that holds anything but a baseline.
func (r *Report) WriteBaseline(path string) (Baseline, error) {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		path = real
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() {
			return nil, notice.Bad("bad-baseline", path+" is not a baseline: it is not an ordinary file", "Name a file.")
		}
		mode = info.Mode().Perm()
		if err := refuseOtherFile(path); err != nil && info.Size() > 0 {
			return nil, err
		}
	}
	b := make(Baseline, len(r.Findings))
	for i, f := range r.Findings {
		b[i] = f.Key()
	}
	slices.Sort(b)
	if err := replaceFile(path, baselineHeader+strings.Join(append(b, ""), "\n"), mode); err != nil {
		return nil, notice.Failed("baseline-unwritable", fmt.Sprintf("the baseline could not be written: %v", err), "Name a file in a folder that may be written.")
	}
	return b, nil
}

// refuseOtherFile refuses a file that is no baseline. One with a bad entry still is.
func refuseOtherFile(path string) error {
	if _, err := ReadBaseline(path); err != nil && notice.AsError(err).Code == "bad-baseline" {
		return err
	}
	return nil
}

func replaceFile(path, text string, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Sync(), file.Close(), os.Chmod(file.Name(), mode)); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// Against returns the findings that a baseline, which may be nil, does not
// accept, and its entries that are no longer found.
//
// A baseline holds every edge of a cycle, so that a shift in their weights is no
// new finding. Of new edges, those to cut are given, or else all.
func (r *Report) Against(b Baseline) (fresh []Finding, fixed []string) {
	left := map[string]int{}
	for _, key := range b {
		left[key]++
	}
	cut := map[string]bool{}
	for _, f := range r.Findings {
		if key := f.Key(); left[key] > 0 {
			left[key]--
		} else {
			fresh = append(fresh, f)
			cut[f.Rule] = cut[f.Rule] || !f.minor
		}
	}
	for _, key := range b {
		if left[key] > 0 {
			left[key]--
			fixed = append(fixed, key)
		}
	}
	return slices.DeleteFunc(fresh, func(f Finding) bool { return f.minor && cut[f.Rule] }), fixed
}
