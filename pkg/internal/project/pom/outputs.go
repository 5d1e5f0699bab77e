package pom

import (
	"bytes"
	"encoding/xml"
	"io"
	"path"
	"slices"
	"strings"

	"jatlas/pkg/internal/charset"
)

// pluginOutputs says where a plugin's output goes in place of one that may lie
// outside its module, below the build folder.
var pluginOutputs = map[string]string{
	"generatedSourcesDirectory":     "generated-sources/annotations",
	"generatedTestSourcesDirectory": "generated-test-sources/test-annotations",
	"defaultOutputDirectory":        "generated-sources/apt",
	"outputDirectory":               "generated-sources/output",
	"outputClassDirectory":          "classes",
	"outputFile":                    "output",
}

// ConfineOutputs rewrites a pom so that its build writes only below the pom's
// own folder, in buildDir, whatever it inherits and whatever its variables
// hold. Lines keep their numbers. A pom that is not well-formed stays as it is.
func ConfineOutputs(content []byte, buildDir string) []byte {
	if bytes.IndexByte(content, 0) >= 0 { // UTF-16
		text := charset.Skim(content, charset.OfXML(content))
		if strings.HasPrefix(text, "<?xml") {
			_, text, _ = strings.Cut(text, "?>")
		}
		content = []byte(text)
	}
	var dir strings.Builder
	_ = xml.EscapeText(&dir, []byte(buildDir))
	forced := "<directory>${project.basedir}/" + dir.String() + "</directory>" +
		"<outputDirectory>${project.build.directory}/classes</outputDirectory>" +
		"<testOutputDirectory>${project.build.directory}/test-classes</testOutputDirectory>"

	// Only offsets are needed, so the decoder reads an ASCII stand-in for any encoding.
	ascii := slices.Clone(content)
	for i, c := range ascii {
		if c > 0x7f {
			ascii[i] = 'x'
		}
	}
	decoder := xml.NewDecoder(bytes.NewReader(ascii))
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(_ string, same io.Reader) (io.Reader, error) { return same, nil }

	var (
		out      []byte
		copied   int64
		open     []string
		hasBuild bool
	)
	// replace puts text in place of what the decoder has read since from.
	replace := func(from int64, text string) {
		to := decoder.InputOffset()
		out = append(append(out, content[copied:from]...), text+strings.Repeat("\n", bytes.Count(content[from:to], []byte("\n")))...)
		copied = to
	}
	for {
		from := decoder.InputOffset()
		token, err := decoder.Token()
		if err != nil {
			return content
		}
		switch token := token.(type) {
		case xml.StartElement:
			name, parent := token.Name.Local, strings.Join(open, "/")
			isBuildOutput := (parent == "project/build" || parent == "project/profiles/profile/build") &&
				(name == "directory" || name == "outputDirectory" || name == "testOutputDirectory")
			if !isBuildOutput && (path.Base(parent) != "configuration" || pluginOutputs[name] == "") {
				open = append(open, name)
				if parent == "project" && name == "build" {
					hasBuild = true
					if bytes.HasSuffix(content[:decoder.InputOffset()], []byte("/>")) {
						replace(from, "<build>"+forced+"</build>")
					} else {
						replace(from, "<build>"+forced)
					}
				}
				continue
			}
			var value string
			if decoder.DecodeElement(&value, &token) != nil {
				return content
			}
			if isBuildOutput {
				replace(from, "")
			} else if !staysInModule(value) {
				replace(from, "<"+name+">${project.build.directory}/"+pluginOutputs[name]+"</"+name+">")
			}
		case xml.EndElement:
			if open = open[:len(open)-1]; len(open) > 0 {
				continue
			}
			if !hasBuild && from < decoder.InputOffset() {
				replace(from, "<build>"+forced+"</build></"+token.Name.Local+">")
			}
			return append(out, content[copied:]...)
		}
	}
}

// staysInModule reports whether the text of a path shows that it lies below its module.
func staysInModule(value string) bool {
	value = strings.ReplaceAll(strings.TrimSpace(value), `\`, "/")
	for _, inside := range []string{"${basedir}", "${project.basedir}", "${project.build.directory}", "${project.build.outputDirectory}"} {
		if rest, ok := strings.CutPrefix(value, inside); ok {
			value = "." + rest
		}
	}
	return !path.IsAbs(value) && !strings.ContainsAny(value, "$:") && !strings.Contains(value, "..")
}
