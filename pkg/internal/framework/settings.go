package framework

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/archive"
)

// settingsFiles are Spring Boot's own files, and those that @PropertySource or an import may name.
var settingsFiles = []segment.WatchedResource{
	{Pattern: "*.properties"}, {Pattern: "*.yml"}, {Pattern: "*.yaml"},
}

// A setting is one definition of a property.
type setting struct {
	key, value string
	profile    string // "" where it always holds
	place      graph.Place
}

// settings are the properties that the project's files define.
type settings struct {
	snapshot *graph.Snapshot
	all      []setting
	byKey    map[string][]setting // by relaxed key
	problems []graph.Dangling     // files that could be read only in part
}

func relaxedKey(key string) string { return Relaxed(PropertyPrefix + key) }

// canonicalKey gives a key in lower case, with a dash between the words of a part.
func canonicalKey(key string) string {
	if key == strings.ToUpper(key) && !strings.Contains(key, ".") {
		return strings.ToLower(strings.ReplaceAll(key, "_", ".")) // an environment variable
	}
	return strings.ToLower(strings.ReplaceAll(wordStart().ReplaceAllString(key, "$1-$2"), "_", "-"))
}

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	wordStart = lazyPattern(`([a-z0-9])([A-Z])`)
	bootFile  = lazyPattern(`^(?:config/)?(?:application|bootstrap)(?:-(.+))?\.(?:properties|ya?ml)$`)
	// The build replaces @name@, which is not YAML until it has.
	buildToken  = lazyPattern(`@([\w.-]+)@`)
	yamlProblem = lazyPattern(`^yaml: line (\d+): (.*)`)
	keyOfLine   = lazyPattern(`^\s*((?:\\.|[^\s=:\\])+)`)
)

func readSettings(p *project) *settings {
	s := &settings{snapshot: p.Snapshot, byKey: map[string][]setting{}}
	named := p.propertySources()
	for _, root := range p.Roots() {
		if root.Origin != graph.Project {
			continue
		}
		for _, unit := range root.Units {
			for name, data := range unit.Resources() {
				file := graph.Place{Root: root, Resource: name}
				match := bootFile().FindStringSubmatch(name)
				switch {
				case match != nil && path.Ext(name) != ".properties":
					s.readYAML(file, match[1], charset.Skim(data, ""))
				case match != nil:
					s.readProperties(file, match[1], data)
				case path.Ext(name) == ".properties" && slices.ContainsFunc(named, func(pattern string) bool { fits, _ := path.Match(pattern, name); return fits }):
					s.readProperties(file, "", data)
				}
			}
		}
	}
	s.readImports(p)
	slices.SortStableFunc(s.all, func(a, b setting) int { return cmp.Compare(a.profile, b.profile) })
	for _, one := range s.all {
		s.byKey[relaxedKey(one.key)] = append(s.byKey[relaxedKey(one.key)], one)
	}
	return s
}

// readImports adds the resources that spring.config.import names, which may import others in turn.
func (s *settings) readImports(p *project) {
	type file struct {
		root *graph.Root
		name string
	}
	read := map[file]bool{}
	for i := 0; i < len(s.all); i++ {
		importer := s.all[i]
		if read[file{importer.place.Root, importer.place.Resource}] = true; !strings.HasPrefix(canonicalKey(importer.key), "spring.config.import") {
			continue
		}
		for _, location := range splitList(importer.value) {
			location = strings.TrimPrefix(location, "optional:")
			wanted, isRooted := strings.CutPrefix(location, "classpath:")
			if !isRooted {
				wanted = path.Join(path.Dir(importer.place.Resource), location)
			}
			p.resources(func(root *graph.Root, name string, data []byte) {
				if name != strings.TrimPrefix(wanted, "/") || read[file{root, name}] || bootFile().MatchString(name) || !onOneClasspath(p.Snapshot, root, importer.place.Root) {
					return
				}
				read[file{root, name}] = true
				if at := (graph.Place{Root: root, Resource: name}); path.Ext(name) == ".properties" {
					s.readProperties(at, importer.profile, data)
				} else {
					s.readYAML(at, importer.profile, charset.Skim(data, ""))
				}
			}, ".properties", ".yml", ".yaml")
		}
	}
}

// propertySources returns patterns for the files that annotations and bean XML name.
func (p *project) propertySources() (patterns []string) {
	var locations []string
	for _, u := range p.usesOf("org.springframework.context.annotation.PropertySource") {
		locations = append(locations, u.texts("value")...)
	}
	for doc := range p.documents("beans") {
		for _, e := range doc.all() {
			if e.name == "property-placeholder" {
				locations = append(locations, strings.Split(e.attribute("location"), ",")...)
			}
		}
	}
	for _, location := range locations {
		location = pathVariable().ReplaceAllString(strings.ReplaceAll(strings.TrimSpace(location), "${", "{"), "*")
		patterns = append(patterns, strings.TrimPrefix(location[strings.IndexByte(location, ':')+1:], "/"))
	}
	return patterns
}

// addDocument adds the settings of one document, which may name its own profile.
func (s *settings) addDocument(profile string, document []setting) {
	for _, one := range document {
		if key := canonicalKey(one.key); key == "spring.config.activate.on-profile" || key == "spring.profiles" {
			profile = one.value
		}
	}
	for _, one := range document {
		one.profile = profile
		s.all = append(s.all, one)
	}
}

// readProperties parses each entry by itself, so that it keeps its line.
func (s *settings) readProperties(file graph.Place, profile string, data []byte) {
	var document []setting
	entry, number := "", 0
	for line := range strings.Lines(charset.Properties(data) + "\n\n") {
		number++
		text := strings.TrimSpace(line)
		if entry == "" {
			if text == "#---" || text == "!---" {
				s.addDocument(profile, document)
				document = nil
			}
			if text == "" || text[0] == '#' || text[0] == '!' {
				continue
			}
			file.Line = number
		}
		entry += line
		if backslashes := len(text) - len(strings.TrimRight(text, `\`)); backslashes%2 == 1 {
			continue
		}
		file.Text = strings.TrimSpace(keyOfLine().FindString(entry))
		for key, value := range archive.ParseProperties([]byte(entry)) {
			document = append(document, setting{key: key, value: value, place: file})
		}
		entry = ""
	}
	s.addDocument(profile, document)
}

// maxSettings bounds one YAML document, whose aliases can multiply.
const maxSettings = 100_000

// readYAML reads a malformed file up to its fault.
func (s *settings) readYAML(file graph.Place, profile, text string) {
	text = buildToken().ReplaceAllString(text, "$${$1}")
	documents, err := parseYAML(text)
	if err != nil {
		problem, line := strings.TrimPrefix(err.Error(), "yaml: "), 1
		if match := yamlProblem().FindStringSubmatch(err.Error()); match != nil {
			line, _ = strconv.Atoi(match[1]) // it is digits
			problem = match[2]
		}
		at := file
		at.Line = line
		s.problems = append(s.problems, graph.Dangling{Place: at,
			Message: fmt.Sprintf("%s is not valid YAML at line %d (%s), so its properties from there on are missing", file.Resource, line, problem)})
		lines := strings.SplitAfter(text, "\n")
		if before, _ := parseYAML(strings.Join(lines[:min(max(line-1, 0), len(lines))], "")); len(before) > len(documents) {
			documents = before
		}
	}
	for _, top := range documents {
		f := flattener{budget: maxSettings}
		f.visit("", file, top)
		s.addDocument(profile, f.found)
	}
}

func parseYAML(text string) (documents []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return documents, err
		}
		documents = append(documents, document.Content...)
	}
}

type flattener struct {
	found  []setting
	open   []*yaml.Node
	budget int
}

func (f *flattener) visit(key string, at graph.Place, node *yaml.Node) {
	if f.budget--; f.budget < 0 || slices.Contains(f.open, node) {
		return
	}
	f.open = append(f.open, node)
	switch node.Kind {
	case yaml.AliasNode:
		f.visit(key, at, node.Alias)
	case yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			if pair[0].Tag == "!!merge" {
				f.visit(key, at, pair[1])
				continue
			}
			at.Line, at.Text = pair[0].Line, pair[0].Value
			f.visit(strings.TrimPrefix(key+"."+pair[0].Value, "."), at, pair[1])
		}
	case yaml.SequenceNode:
		var items []string
		for i, item := range node.Content {
			if item.Kind == yaml.ScalarNode {
				items = append(items, item.Value)
			} else {
				f.visit(fmt.Sprintf("%s[%d]", key, i), at, item)
			}
		}
		if len(items) > 0 || len(node.Content) == 0 {
			f.found = append(f.found, setting{key: key, value: strings.Join(items, ","), place: at})
		}
	default:
		if key != "" {
			f.found = append(f.found, setting{key: key, value: node.Value, place: at})
		}
	}
	f.open = f.open[:len(f.open)-1]
}

// seenBy returns the definitions of a key on t's classpath or, if it has none, in the
// applications that have t on theirs. Those that need no profile come first.
func (s *settings) seenBy(t graph.Type, key string) []setting {
	var near, far []setting
	for _, one := range s.byKey[relaxedKey(key)] {
		switch root := one.place.Root; {
		case root.Test && !t.Root().Test:
		case t.Home().HoldsRoot(root):
			near = append(near, one)
		case s.runsWith(t, root):
			far = append(far, one)
		}
	}
	if len(near) > 0 {
		return near
	}
	return far
}

// runsWith reports whether some classpath holds both t and a root.
func (s *settings) runsWith(t graph.Type, root *graph.Root) bool {
	return slices.ContainsFunc(s.snapshot.Classpaths(), func(cp *graph.Classpath) bool { return cp.HoldsRoot(root) && cp.HoldsRoot(t.Root()) })
}

// A placeholder is "${key}" or "${key:fallback}" in a text.
type placeholder struct {
	start, end    int
	key, fallback string
	hasFallback   bool
}

func firstPlaceholder(text string) (p placeholder, ok bool) {
	if p.start = strings.Index(text, "${"); p.start < 0 {
		return p, false
	}
	depth, colon := 0, -1
	for i := p.start + 1; i < len(text); i++ {
		switch {
		case text[i] == '{':
			depth++
		case text[i] == ':' && depth == 1 && colon < 0:
			colon = i
		case text[i] == '}':
			if depth--; depth > 0 {
				continue
			}
			p.end, p.key = i+1, text[p.start+2:i]
			if colon >= 0 {
				p.key, p.fallback, p.hasFallback = text[p.start+2:colon], text[colon+1:i], true
			}
			return p, true
		}
	}
	return p, false
}

// placeholderKeys returns the keys that a text names, those in fallbacks too.
func placeholderKeys(text string) (keys []string) {
	for p, ok := firstPlaceholder(text); ok; p, ok = firstPlaceholder(text) {
		if !strings.Contains(p.key, "${") {
			keys = append(keys, strings.TrimSpace(p.key))
		}
		text = text[p.start+2:]
	}
	return keys
}

// maxFillings bounds the work on one text, whose properties may name each other in a circle.
const maxFillings = 256

// fill returns each text that Spring may make of one with placeholders, as t's module sees
// them, with that of the default profile first. Known is false if a placeholder may have
// no value in the project's files; it then stays as it is written.
func (app *application) fill(t graph.Type, text string) (values []string, known bool) {
	if !strings.Contains(text, "${") {
		return []string{text}, true
	}
	known = true
	budget := maxFillings
	var fill func(done, rest string)
	fill = func(done, rest string) {
		p, ok := firstPlaceholder(rest)
		if budget--; !ok || budget < 0 {
			values, known = appendNew(values, done+rest), known && !ok
			return
		}
		var choices []string
		defined := app.settings().seenBy(t, p.key)
		if p.hasFallback && (len(defined) == 0 || defined[0].profile != "") {
			choices = append(choices, p.fallback)
		}
		for _, one := range defined {
			choices = appendNew(choices, one.value)
		}
		if len(choices) == 0 {
			known = false
			fill(done+rest[:p.end], rest[p.end:])
		}
		for _, choice := range choices {
			fill(done+rest[:p.start], choice+rest[p.end:])
		}
	}
	fill("", text)
	if budget < 0 {
		return []string{text}, false
	}
	return values, known
}

// UnreadSettings returns the settings files that could be read only in part.
func UnreadSettings(s *graph.Snapshot) []graph.Dangling { return applicationOf(s).settings().problems }
