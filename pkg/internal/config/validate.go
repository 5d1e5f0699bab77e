package config

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2/unstable"

	"jatlas/pkg/internal/charset"
)

// keyLines maps each dotted key of a valid document to the lines that hold it.
func keyLines(text string) map[string][]int {
	lines := map[string][]int{}
	var parser unstable.Parser
	parser.Reset([]byte(text))
	var table []string
	line, counted := 1, 0
	for parser.NextExpression() {
		expression := parser.Expression()
		var key []string
		for parts := expression.Key(); parts.Next(); {
			key = append(key, string(parts.Node().Data))
			offset := int(parts.Node().Raw.Offset)
			line += strings.Count(text[counted:offset], "\n")
			counted = offset
		}
		if expression.Kind == unstable.KeyValue {
			key = slices.Concat(table, key)
		} else {
			table = key
		}
		dotted := strings.Join(key, ".")
		lines[dotted] = append(lines[dotted], line)
	}
	return lines
}

// nth returns 0, the unknown line, for a key written inside an inline table.
func nth(lines []int, n int) int {
	if n < len(lines) {
		return lines[n]
	}
	return 0
}

// ruleKeyLines returns the line of each key under the i-th [[rule]] header.
func ruleKeyLines(lines map[string][]int, i int) map[string]int {
	start, end := nth(lines["rule"], i), nth(lines["rule"], i+1)
	found := map[string]int{}
	for dotted, all := range lines {
		key, ofRule := strings.CutPrefix(dotted, "rule.")
		next, _ := slices.BinarySearch(all, start)
		if line := nth(all, next); ofRule && line > 0 && (end == 0 || line < end) {
			found[key] = line
		}
	}
	return found
}

func (s *Settings) validate(lines map[string][]int) error {
	if err := s.Import.validate(func(key string) int { return nth(lines["import."+key], 0) }); err != nil {
		return err
	}
	named := map[string]bool{}
	for i := range s.Rules {
		rule := &s.Rules[i]
		rule.Line, rule.KeyLines = nth(lines["rule"], i), ruleKeyLines(lines, i)
		if err := rule.validate(); err != nil {
			return err
		}
		if named[rule.Name] {
			return badSettings(rule.Line, fmt.Sprintf("two rules are named %q", rule.Name), "Rename one of them.")
		}
		named[rule.Name] = true
	}
	return nil
}

func (r *Rule) validate() error {
	bad := func(key, problem, action string) error {
		return badSettings(r.LineOf(key), fmt.Sprintf("rule %q %s", r.Name, problem), action)
	}
	switch {
	case strings.TrimSpace(r.Name) == "":
		return badSettings(r.Line, "a rule has no name", `Add name = "...".`)
	case r.NoCycles != "" && (len(r.From)+len(r.Forbid)+len(r.ExceptThrough) > 0 || r.Transitive):
		return bad("no_cycles", "mixes no_cycles with the keys of a forbidden use", "Make two rules of it.")
	case r.NoCycles == "" && (len(r.From) == 0 || len(r.Forbid) == 0):
		return bad("", "is incomplete", "Give it from and forbid, or no_cycles.")
	case len(r.ExceptThrough) > 0 && !r.Transitive:
		return bad("except_through", "has except_through, but sees only direct uses", "Add transitive = true, or remove except_through.")
	}
	keys := []string{"from", "forbid", "except_through"}
	for i, patterns := range []List{r.From, r.Forbid, r.ExceptThrough} {
		if slices.Contains(patterns, "") {
			return bad(keys[i], "has an empty pattern", "Fill it in or remove it.")
		}
	}
	return nil
}

var tools = []string{"maven", "gradle", "eclipse", "plain"}

func (im *Import) validate(line func(key string) int) error {
	if im.Tool != "" && !slices.Contains(tools, im.Tool) {
		return badSettings(line("tool"), fmt.Sprintf("unknown tool %q", im.Tool), "Use one of "+strings.Join(tools, ", ")+".")
	}
	if im.MavenSettings != "" {
		var err error
		if im.MavenSettings, err = cleanPath(im.MavenSettings, line("maven_settings")); err != nil {
			return err
		}
	}
	for _, profile := range im.MavenProfiles {
		if !isProfile(strings.TrimPrefix(profile, "!")) {
			return badSettings(line("maven_profiles"), fmt.Sprintf("%q is not the id of a Maven profile", profile), `List one id in each string, as in ["ci", "!docs"].`)
		}
	}
	if im.Encoding != "" && charset.Lookup(im.Encoding) == nil {
		return badSettings(line("encoding"), fmt.Sprintf("unknown encoding %q", im.Encoding), "Use a name such as UTF-8, GBK, Shift_JIS or ISO-8859-1.")
	}
	im.Encoding = strings.TrimSpace(im.Encoding)
	if im.Release != 0 && (im.Release < 8 || im.Release > 99) {
		return badSettings(line("release"), fmt.Sprintf("%d is not a Java release that can be compiled", im.Release), "Use 8 or later.")
	}
	for _, list := range []struct {
		key   string
		paths List
	}{{"sources", im.Sources}, {"test_sources", im.TestSources}, {"libraries", im.Libraries}, {"exclude", im.Exclude}} {
		for i, written := range list.paths {
			clean, err := cleanPath(written, line(list.key))
			if err != nil {
				return err
			}
			if _, err := path.Match(clean, ""); err != nil || strings.Count(clean, "**") > 4 {
				return badSettings(line(list.key), fmt.Sprintf("%q is not a valid pattern", written), "Use *, ?, [a-z] and up to four **.")
			}
			list.paths[i] = clean
		}
	}
	return nil
}

func cleanPath(written string, line int) (string, error) {
	clean := path.Clean(strings.ReplaceAll(written, `\`, "/"))
	if written == "" || path.IsAbs(clean) || clean == ".." || strings.HasPrefix(clean, "../") || strings.Contains(clean, ":") {
		return "", badSettings(line, fmt.Sprintf("%q is not a path inside the project", written), "Write it relative to "+FileName+".")
	}
	return clean, nil
}

// isProfile admits nothing that Maven could read as another option.
func isProfile(id string) bool {
	return id != "" && id[0] != '-' && !strings.ContainsFunc(id, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-+", r)
	})
}
