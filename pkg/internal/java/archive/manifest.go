package archive

import (
	"bytes"
	"net/url"
	"path"
	"path/filepath"
	"strings"
)

// A manifest holds the main attributes of META-INF/MANIFEST.MF, under
// lower-case names.
type manifest map[string]string

func (j *Jar) manifest() (manifest, error) {
	entry, ok := j.Find("META-INF/MANIFEST.MF")
	if !ok {
		return nil, nil
	}
	r := readers.Get().(*Reader)
	defer r.release()
	data, err := r.Read(j, entry)
	main, _, _ := bytes.Cut(data, []byte("\r\n\r\n")) // a signed jar's has a section for every file
	return parseManifest(string(main)), err
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func parseManifest(text string) manifest {
	// Not decoded first: a line may be folded in the middle of a character.
	text = lineEnds.Replace(strings.TrimPrefix(text, byteOrderMark))
	main, _, _ := strings.Cut(text, "\n\n")
	attributes := manifest{}
	for line := range strings.Lines(strings.ReplaceAll(main, "\n ", "")) {
		if name, value, ok := strings.Cut(line, ":"); ok {
			attributes[strings.ToLower(name)] = strings.TrimSpace(value)
		}
	}
	return attributes
}

// classPath resolves the URLs of the Class-Path attribute against the folder
// of the jar. Only local files are kept.
func (m manifest) classPath(folder string) []string {
	var paths []string
	for field := range strings.FieldsSeq(m["class-path"]) {
		link, err := url.Parse(field)
		if err != nil || link.Host != "" || link.Scheme != "" && link.Scheme != "file" {
			continue
		}
		name := link.Path + link.Opaque
		if filepath.VolumeName(strings.TrimPrefix(name, "/")) != "" {
			name = strings.TrimPrefix(name, "/")
		}
		if name = filepath.FromSlash(name); !filepath.IsAbs(name) {
			name = filepath.Join(folder, name)
		}
		paths = append(paths, filepath.Clean(name))
	}
	return paths
}

// Coordinates returns the jar's Maven group:artifact:version, or "". A shaded
// jar holds the pom.properties of all that it swallowed, so only one whose
// artifact is in the jar's file name counts, and of those the longest.
func (j *Jar) Coordinates() string {
	file := path.Base(filepath.ToSlash(j.path))
	var best Entry
	artifact := ""
	for _, e := range j.entries {
		if !strings.HasPrefix(e.Name, "META-INF/maven/") || !strings.HasSuffix(e.Name, "/pom.properties") {
			continue
		}
		if name := path.Base(path.Dir(e.Name)); len(name) > len(artifact) && strings.Contains(file, name) {
			best, artifact = e, name
		}
	}
	if artifact == "" {
		return ""
	}
	data, err := j.Read(best)
	if err != nil {
		return ""
	}
	p := ParseProperties(data)
	if p["groupId"] == "" || p["artifactId"] == "" || p["version"] == "" {
		return ""
	}
	return p["groupId"] + ":" + p["artifactId"] + ":" + p["version"]
}
