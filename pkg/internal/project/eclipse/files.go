package eclipse

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/magiconair/properties"

	"jatlas/pkg/internal/charset"
)

// A description is a .project file.
type description struct {
	Name    string   `xml:"name"`
	Natures []string `xml:"natures>nature"`
	Links   []struct {
		Name     string `xml:"name"`
		Location string `xml:"location"`
		URI      string `xml:"locationURI"`
	} `xml:"linkedResources>link"`
}

// A classpath is a .classpath file.
type classpath struct {
	Entries []entry `xml:"classpathentry"`
}

type entry struct {
	Kind       string      `xml:"kind,attr"`
	Path       string      `xml:"path,attr"`
	Including  string      `xml:"including,attr"`
	Excluding  string      `xml:"excluding,attr"`
	Exported   bool        `xml:"exported,attr"`
	Attributes []attribute `xml:"attributes>attribute"`
}

type attribute struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

func (e entry) is(name string) bool { return slices.Contains(e.Attributes, attribute{name, "true"}) }

// A factorypath is a .factorypath file, which lists annotation processors.
type factorypath struct {
	Entries []struct {
		Kind    string `xml:"kind,attr"`
		ID      string `xml:"id,attr"`
		Enabled bool   `xml:"enabled,attr"`
	} `xml:"factorypathentry"`
}

// readXML leaves into as it is if there is no such file.
func readXML(file string, into any) error {
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return charset.DecodeXML(data, into)
}

// readPreferences returns one plugin's settings for the project in dir. Eclipse
// too passes over a file that it cannot read.
func readPreferences(dir, plugin string) map[string]string {
	loader := properties.Loader{Encoding: properties.ISO_8859_1, DisableExpansion: true}
	data, _ := os.ReadFile(filepath.Join(dir, ".settings", plugin+".prefs"))
	if read, err := loader.LoadBytes(data); err == nil {
		return read.Map()
	}
	return nil
}
