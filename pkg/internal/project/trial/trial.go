// Package trial checks what a build tool records of a project in a txtar archive.
// Only tests import it.
package trial

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/importer"
)

// A Trial imports the folder "project" of an archive.
type Trial struct {
	*testing.T
	dir, Root string
	Importer  *importer.Importer
}

// New unpacks an archive. $BUILD_ROOT is its folder "elsewhere".
func New(t *testing.T, kind project.Kind, tool project.Tool, home config.Home, archive string) *Trial {
	real := func(dir string) string {
		dir, err := filepath.EvalSymlinks(dir)
		fixture.Check(t, err)
		return dir
	}
	c := &Trial{T: t, dir: real(fixture.Unpack(t, archive))}
	c.Root = filepath.Join(c.dir, "project")
	c.Importer = importer.New(c.Root, home, map[project.Kind]project.Tool{kind: tool})
	t.Setenv("JAVA_HOME", fixture.JDK(t, "17"))
	t.Setenv("BUILD_ROOT", filepath.Join(c.dir, "elsewhere"))
	return c
}

// Input is the project as it is now.
func (c *Trial) Input() importer.Input {
	tree, err := checkout.Scan(c.Context(), c.Root, nil, checkout.Options{})
	fixture.Check(c, err)
	return importer.Input{Tree: tree}
}

// facts imports the project, which must leave it as it was, and describes the model.
func (c *Trial) facts() []string {
	before := fixture.Digest(c, c.dir)
	model, err := c.Importer.Import(c.Context(), c.Input())
	fixture.Check(c, err)
	if fixture.Digest(c, c.dir) != before {
		c.Error("the import changed the user's files")
	}
	facts, log := describe(model), readText(model.Builds[0].Log)
	c.Cleanup(func() {
		if c.Failed() {
			c.Logf("%s\n%s", strings.Join(facts, "\n"), log)
		}
	})
	return facts
}

func describe(model *project.Model) (facts []string) {
	say := func(format string, args ...any) { facts = append(facts, fmt.Sprintf(format, args...)) }
	names := map[string]string{}
	for module, c := range model.Compilations() {
		names[c.ID] = module.Name + "/" + c.Name
	}
	named := func(ids []string) (list []string) {
		for _, id := range ids {
			list = append(list, names[id])
		}
		return list
	}
	for _, c := range model.Compilations() {
		var sources, resources, classes []string
		for _, root := range c.Roots {
			for _, file := range root.Files {
				sources = append(sources, file.Path)
			}
			if root.Resources {
				resources = append(resources, root.Dir+">"+root.Target)
			}
		}
		name := names[c.ID]
		say("%s %s %d %s %s %s sources %v", name, c.Language, c.Release, c.Encoding,
			map[bool]string{true: "test-code"}[c.Test], map[bool]string{true: "guessed"}[c.Guessed], sources)
		classes, _ = filepath.Glob(filepath.Join(c.Output, "*.class"))
		say("%s classes %v", name, classes)
		say("%s resources %v", name, resources)
		say("%s flags %v", name, c.Flags)
		if c.Bytecode != nil {
			for _, class := range c.Bytecode.Classes {
				say("%s bytecode %s from [%s]", name, class.Path, class.Source)
			}
		}
		for _, named := range c.OptionPaths {
			for _, file := range named.Contents {
				say("%s option-file %s", name, file.Path)
			}
		}
		for kind, path := range map[string][]project.Entry{"classpath": c.Classpath, "modules": c.ModulePath, "processors": c.ProcessorPath, "runtime": c.RuntimePath} {
			var entries []string
			for _, entry := range path {
				entries = append(entries, names[entry.Compilation]+entry.Coordinates+" "+strings.TrimSuffix(filepath.Base(entry.Path), "."))
			}
			say("%s %s %v", name, kind, entries)
		}
	}
	for _, module := range model.Modules {
		for _, task := range module.Tests {
			say("task %s %v includes=%v %v %s", task.Name, named(task.Compilations), task.Includes, task.Options, map[bool]string{true: "disabled"}[task.Disabled])
		}
	}
	for _, gap := range model.Gaps {
		say("gap %s %v %s", gap.Code, named(gap.Compilations), gap.Message)
	}
	for _, note := range model.Notes {
		say("note %s %s", note.Code, note.Message)
	}
	for file, list := range model.Diagnostics {
		say("diagnostic %s:%d %s", file, list[0].Line, list[0].Message)
	}
	say("left out %v", model.Builds[0].LeftOut)
	return facts
}

// Check follows the lines at the head of an archive:
//
//	has SUBJECT WORDS, not SUBJECT WORDS  whether a fact about the subject has all the words
//	quiet FILE: OLD => NEW                an edit that must not call for a run
//	stale FILE: OLD => NEW                one that must, and is then undone
//	edit FILE: OLD => NEW                 one that is imported
func (c *Trial) Check(head string) {
	facts := c.facts()
	for line := range strings.Lines(head) {
		verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch verb {
		case "has", "not":
			words := strings.Fields(rest)
			holds := slices.ContainsFunc(facts, func(fact string) bool {
				return strings.HasPrefix(fact, words[0]+" ") && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(fact, word) })
			})
			if holds != (verb == "has") {
				c.Errorf("untrue: %s", line)
			}
		case "quiet", "stale", "edit":
			file, change, _ := strings.Cut(rest, ": ")
			old, replacement, _ := strings.Cut(change, " => ")
			before := readText(filepath.Join(c.Root, file))
			if !strings.Contains(before, old) {
				c.Fatalf("no such text: %s", line)
			}
			fixture.Write(c, c.Root, file, strings.Replace(before, old, replacement, 1))
			model, err := c.Importer.Current(c.Context(), c.Input())
			fixture.Check(c, err)
			if (model != nil) != (verb == "quiet") {
				c.Errorf("untrue: %s", line)
			}
			switch verb {
			case "stale":
				fixture.Write(c, c.Root, file, before)
			case "edit":
				facts = c.facts()
			}
		}
	}
}

func readText(file string) string {
	content, _ := os.ReadFile(file)
	return string(content)
}
