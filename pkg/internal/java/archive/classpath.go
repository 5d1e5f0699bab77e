package archive

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const byteOrderMark = "\uFEFF"

// ExpandClasspath returns the absolute paths that a classpath names, in order.
// It is spelled as for java -cp: paths joined by the system's list separator,
// where lib/* is every jar directly in lib, by name. Or it is @file, and that
// file holds such lists, one on a line, which may be quoted and follow -cp.
// Relative paths start at dir. A path need not exist, but a wildcard's folder
// and the file must.
func ExpandClasspath(classpath, dir string) ([]string, error) {
	lists := []string{classpath}
	if name, ok := strings.CutPrefix(classpath, "@"); ok {
		var err error
		if lists, err = readClasspathFile(absolute(name, dir)); err != nil {
			return nil, fmt.Errorf("cannot read the classpath file: %w", err)
		}
	}
	var paths []string
	for _, list := range lists {
		for _, element := range filepath.SplitList(list) {
			if element == "" {
				continue
			}
			element = absolute(element, dir)
			if filepath.Base(element) != "*" {
				paths = append(paths, element)
				continue
			}
			jars, err := jarsIn(filepath.Dir(element))
			if err != nil {
				return nil, fmt.Errorf("cannot list the jars of %s: %w", element, err)
			}
			paths = append(paths, jars...)
		}
	}
	return paths, nil
}

func absolute(path, dir string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func jarsIn(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	var jars []string
	for _, e := range entries {
		if strings.EqualFold(filepath.Ext(e.Name()), ".jar") && !isResourceFork(e.Name()) && !e.IsDir() {
			jars = append(jars, filepath.Join(folder, e.Name()))
		}
	}
	return jars, err
}

func readClasspathFile(path string) ([]string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	// PowerShell redirects output as UTF-16.
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return nil, err
	}
	var lists []string
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSpace(line)
		for _, option := range [...]string{"-cp", "-classpath", "--class-path"} {
			if rest, ok := strings.CutPrefix(line, option); ok && (rest == "" || strings.ContainsAny(rest[:1], " \t=")) {
				line = strings.TrimLeft(rest, " \t=")
			}
		}
		if len(line) >= 2 && (line[0] == '"' || line[0] == '\'') && line[len(line)-1] == line[0] {
			line = strings.ReplaceAll(line[1:len(line)-1], `\\`, `\`)
		}
		if !strings.HasPrefix(line, "#") {
			lists = append(lists, line)
		}
	}
	return lists, nil
}
