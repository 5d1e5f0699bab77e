package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/notice"
)

// FileName is the settings file, at the root of a project.
const FileName = "jatlas.toml"

const maxSettingsSize = 1 << 20

// Settings are the contents of jatlas.toml, validated and with defaults.
type Settings struct {
	Import Import `toml:"import"`
	Rules  []Rule `toml:"rule"`
	Check  Check  `toml:"check"`
}

// Import holds what decides the build model. Its paths are clean, relative to
// the project and inside it, with "/".
type Import struct {
	Tool          string `toml:"tool"`           // one of tools; empty to go by the files
	MavenSettings string `toml:"maven_settings"` // a settings.xml, as for "mvn -s"
	MavenProfiles List   `toml:"maven_profiles"` // "!name" deactivates
	Encoding      string `toml:"encoding"`       // of sources, where the build declares none
	Release       int    `toml:"release"`        // of a plain folder; 0 is the JDK's own
	Sources       List   `toml:"sources"`        // a plain folder's source roots
	TestSources   List   `toml:"test_sources"`
	Libraries     List   `toml:"libraries"` // a plain folder's jars, as patterns for Match
	Exclude       List   `toml:"exclude"`   // patterns for Match
}

// Excludes reports whether the file or folder at a project-relative path is
// left out of the project.
func (im Import) Excludes(file string) bool {
	for _, pattern := range im.Exclude {
		if Match(pattern, file) {
			return true
		}
	}
	return false
}

// Match reports whether pattern names file or a folder above it. Each element
// is matched by path.Match, and "**" stands for any number of elements.
func Match(pattern, file string) bool {
	if pattern == "" {
		return true
	}
	want, pattern, _ := strings.Cut(pattern, "/")
	for want == "**" {
		if Match(pattern, file) {
			return true
		}
		var more bool
		if _, file, more = strings.Cut(file, "/"); !more {
			return false
		}
	}
	name, file, _ := strings.Cut(file, "/")
	ok, _ := path.Match(want, name)
	return ok && name != "" && Match(pattern, file)
}

// A Rule either forbids uses (From and Forbid) or cycles (NoCycles). Its
// patterns are kept as they were written.
type Rule struct {
	Name          string `toml:"name"`
	From          List   `toml:"from"`
	Forbid        List   `toml:"forbid"`
	Transitive    bool   `toml:"transitive"`
	ExceptThrough List   `toml:"except_through"`
	NoCycles      string `toml:"no_cycles"`
	Line          int    `toml:"-"` // of its [[rule]] header

	KeyLines map[string]int `toml:"-"`
}

// LineOf returns the line of one of the rule's keys, or else that of the rule.
func (r Rule) LineOf(key string) int { return cmp.Or(r.KeyLines[key], r.Line) }

// Check selects the built-in checks.
type Check struct {
	Unused  bool `toml:"unused"`
	Linkage bool `toml:"linkage"`
	Wiring  bool `toml:"wiring"`
}

// A List is written as one string or as an array of them.
type List []string

// UnmarshalText reads the form with one string.
func (l *List) UnmarshalText(text []byte) error {
	*l = List{string(text)}
	return nil
}

// Load reads the settings of the project at root. With no file, they are the
// defaults.
func Load(root string) (Settings, error) {
	data, err := readSettings(filepath.Join(root, FileName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Settings{}, notice.Bad("bad-settings", fmt.Sprintf("cannot read %s: %v", FileName, err), "Make it a readable text file, or remove it.")
	}
	return Parse(data)
}

func readSettings(name string) ([]byte, error) {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxSettingsSize+1))
	if len(data) > maxSettingsSize {
		return nil, errors.New("it is larger than 1 MiB")
	}
	return data, err
}

// Parse reads the contents of a settings file.
func Parse(data []byte) (Settings, error) {
	settings := Settings{Check: Check{Linkage: true}}
	if len(data) == 0 {
		return settings, nil
	}
	text := charset.Stored(data)
	if err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&settings); err != nil {
		return Settings{}, explain(err, text)
	}
	if err := settings.validate(keyLines(text)); err != nil {
		return Settings{}, err
	}
	return settings, nil
}
