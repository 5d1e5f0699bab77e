package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var licenceName = regexp.MustCompile(`(?i)^(licen[sc]e|copying|notice|patents)([-_][\w-]+)?(\.(txt|md))?$`)

// licences returns the licence texts of Go and of every module in the binary,
// with those that a module keeps beside a linked package. A module with no
// licence is an error. One that a folder of jatlas replaces is jatlas's own.
func (p platform) licences() ([]byte, error) {
	listed, err := p.goTool("list", "-deps", "-f",
		"{{if and .Module (not .Module.Main) (not (and .Module.Replace (not .Module.Replace.Version)))}}{{.Module.Path}} {{.Module.Version}}\t{{.Module.Dir}}\t{{.Dir}}{{end}}", mainPackage)
	if err != nil {
		return nil, err
	}
	goroot, err := p.goTool("env", "GOROOT")
	if err != nil {
		return nil, err
	}
	folders := map[string][]string{"Go": {goroot}}
	if _, err := os.Stat(filepath.Join(goroot, "LICENSE")); err != nil {
		folders["Go"] = []string{filepath.Dir(goroot)} // where Homebrew puts it
	}
	for line := range strings.Lines(listed) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		module, root := fields[0], fields[1]
		for dir := fields[2]; len(dir) >= len(root); dir = filepath.Dir(dir) {
			folders[module] = append(folders[module], dir)
		}
	}
	var out bytes.Buffer
	out.WriteString("jatlas includes the following software.\n")
	for _, module := range slices.Sorted(maps.Keys(folders)) {
		if err := appendLicences(&out, module, folders[module]); err != nil {
			return nil, err
		}
	}
	return out.Bytes(), nil
}

// appendLicences writes the licence files in folders, of which the shortest
// is the module's root.
func appendLicences(out *bytes.Buffer, module string, folders []string) error {
	slices.Sort(folders)
	before := out.Len()
	for _, dir := range slices.Compact(folders) {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if entry.IsDir() || !licenceName.MatchString(entry.Name()) {
				continue
			}
			path := filepath.Join(dir, entry.Name())
			text, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			fmt.Fprintf(out, "\n==== %s: %s ====\n\n%s", module, filepath.ToSlash(path[len(folders[0])+1:]), text)
		}
	}
	if out.Len() == before {
		return fmt.Errorf("%s has no licence file in %s, so it cannot be shipped", module, folders[0])
	}
	return nil
}
