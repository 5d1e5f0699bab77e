package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/java/archive"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program/source"
	"jatlas/pkg/internal/project/importer"
)

// A Text is the file that declares a type.
type Text struct {
	// Path is relative to the project, or else an archive's name and an entry:
	// src.zip!/java.base/java/util/List.java. It is empty for decompiled text.
	Path string
	*outline.File
}

// IsJava reports whether the text has an outline.
func (t *Text) IsJava() bool { return t.Path == "" || strings.HasSuffix(t.Path, ".java") }

// Text returns the source of t that is on this machine: in the project, in a
// sources jar, in the library itself or in the JDK's src.zip. The text is nil
// if there is none, and the error then tells of any archive that is damaged.
func (c *Catalog) Text(t Type) (*Text, error) {
	if t.File != nil {
		parsed, err := c.Sources.Outline(t.File)
		if err != nil {
			return nil, err
		}
		return &Text{t.File.Path, parsed}, nil
	}
	var archives []string
	if t.inJDK != nil {
		home := c.JDK.home
		archives = []string{filepath.Join(home, "lib", "src.zip"), filepath.Join(home, "src.zip")}
		if filepath.Base(home) == "jre" {
			archives = append(archives, filepath.Join(home, "..", "src.zip"))
		}
	} else {
		archives = sourceArchives(t.Root)
	}
	var damage error
	for _, name := range archives {
		text, err := c.TextIn(name, t)
		if text != nil {
			return text, nil
		}
		if damage == nil && !errors.Is(err, fs.ErrNotExist) {
			damage = err
		}
	}
	return nil, damage
}

// sourceArchives lists where a root's sources may be: near the jar,
// and in the jar itself.
func sourceArchives(root *Root) []string {
	if !archive.IsJar(root.Path) {
		return nil
	}
	return slices.DeleteFunc([]string{importer.SourcesOnDisk(root.Path), root.Path}, func(name string) bool { return name == "" })
}

// TextIn returns the source of a compiled type from an archive, or nil.
func (c *Catalog) TextIn(name string, t Type) (*Text, error) {
	jar, err := archive.Open(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Base(name), err)
	}
	defer jar.Close()
	base, err := c.sourceFile(t)
	if err != nil {
		return nil, err
	}
	pkg := symbol.Package(t.Name)
	proper := path.Join(strings.ReplaceAll(pkg, ".", "/"), base)
	var entries []archive.Entry
	for _, name := range []string{proper, t.Library() + "/" + proper} {
		if entry, ok := jar.Find(name); ok {
			entries = append(entries, entry)
		}
	}
	if len(entries) == 0 {
		// Some archives keep a source root's folder, and Kotlin's folders need
		// not be packages.
		for _, entry := range jar.Entries() {
			if path.Base(entry.Name) == base {
				entries = append(entries, entry)
			}
		}
	}
	for _, entry := range entries {
		data, err := jar.Read(entry)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", filepath.Base(name), err)
		}
		file := filepath.Base(name) + archive.Separator + entry.Name
		decoded, err := charset.Decode(file, data, "")
		if err != nil {
			// Without the advice: no setting declares a library's encoding.
			return nil, errors.New(notice.AsError(err).Message)
		}
		text := &Text{file, &outline.File{Text: decoded}}
		if !text.IsJava() {
			text.Package = source.ForeignPackage(text.Text)
		} else {
			text.File = outline.Parse(base, text.Text)
		}
		if text.Package == pkg {
			return text, nil
		}
	}
	return nil, nil
}

// sourceFile returns the name of the file that a class was compiled from.
func (c *Catalog) sourceFile(t Type) (name string, err error) {
	if t.inJDK == nil {
		name = t.class.SourceFile()
	} else {
		reader := jdkReader{jdk: c.JDK}
		defer reader.close()
		if err := reader.parse(t.Name); err != nil {
			return "", err
		}
		if reader.class.SourceFile != 0 {
			name = string(reader.class.UTF8(reader.class.SourceFile))
		}
	}
	if !symbol.IsSourceFile(name) {
		top, _, _ := strings.Cut(symbol.ClassPart(t.Name), "$")
		name = top + ".java"
	}
	return path.Base(name), nil
}

// Classes returns what a decompiler needs for a compiled type: the class files
// of its top-level class and of all those nested in that, by binary name.
func (c *Catalog) Classes(t Type) (map[string][]byte, error) {
	var names []string
	var read func(string) ([]byte, error)
	if t.inJDK != nil {
		reader := jdkReader{jdk: c.JDK}
		defer reader.close()
		read = reader.read
		for i := range c.JDK.types {
			names = append(names, c.JDK.types[i].name)
		}
	} else {
		read = t.Root.ReadClass
		for _, unit := range t.Root.Units {
			for i := range unit.NumClasses() {
				names = append(names, unit.Class(i).Name())
			}
		}
	}
	top := t.Name
	for _, name := range names {
		if isNestedIn(top, name) {
			top = name
		}
	}
	classes := map[string][]byte{}
	for _, name := range names {
		if name == top || isNestedIn(name, top) {
			data, err := read(name)
			if err != nil {
				return nil, err
			}
			classes[name] = data
		}
	}
	return classes, nil
}

func isNestedIn(name, outer string) bool {
	return len(name) > len(outer) && name[len(outer)] == '$' && strings.HasPrefix(name, outer)
}
