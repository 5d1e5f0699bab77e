package archive

import (
	"strings"

	"github.com/magiconair/properties"

	"jatlas/pkg/internal/charset"
)

// ParseProperties reads a .properties file, and expands no ${name}. Values lose
// the spaces at their ends. A file that Java would refuse gives none.
func ParseProperties(data []byte) map[string]string {
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	parsed, err := loader.LoadBytes([]byte(charset.Properties(data)))
	if err != nil {
		return nil
	}
	values := parsed.Map()
	for name, value := range values {
		values[name] = strings.TrimSpace(value)
	}
	return values
}
