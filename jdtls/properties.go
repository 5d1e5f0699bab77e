package jdtls

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// PropertyArguments returns the arguments that give a JVM of Java 9 or later
// these system properties. Any user of the machine can read a command line, and
// a property may be a credential, so they go in file, which only this user can
// read. The caller removes the file once the JVM has started.
func PropertyArguments(file string, properties map[string]string) ([]string, error) {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`, "\f", `\f`)
	args := []string{"@" + file}
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if option := "-D" + name + "=" + properties[name]; isNonASCIIPath(properties[name]) {
			args = append(args, option) // Windows would read the file in its legacy code page.
		} else {
			text.WriteString(`"` + escape.Replace(option) + "\"\n")
		}
	}
	return args, os.WriteFile(file, []byte(text.String()), 0o600)
}

func isNonASCIIPath(value string) bool {
	if !filepath.IsAbs(value) || !strings.ContainsFunc(value, func(r rune) bool { return r > unicode.MaxASCII }) {
		return false
	}
	_, err := os.Stat(filepath.Dir(value))
	return err == nil
}
