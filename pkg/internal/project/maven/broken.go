package maven

import (
	"encoding/xml"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/pom"
	"jatlas/pkg/internal/project/record"
)

// brokenPoms lets a build go on when Maven rejects some of its poms. It puts a
// stand-in for each into the mirror: first one that keeps the module's name, parent
// and modules, and then, if that is rejected too, one with no parent.
type brokenPoms struct {
	run   project.Run
	tries map[string]int // by file
	gaps  []record.Gap   // the first of each pom
}

// replace reports whether it has replaced a pom, so that another run may go further.
func (b *brokenPoms) replace(events []record.Event) (replaced bool, err error) {
	if b.tries == nil {
		b.tries = map[string]int{}
	}
	root, done := path.Join(b.run.Dir, "pom.xml"), map[string]bool{}
	for _, event := range events {
		if event.Gap == nil || event.Gap.Code != record.BrokenBuildFile {
			continue
		}
		file, mirrored := b.run.Mirror.Rel(event.Gap.File)
		if !mirrored || done[file] || b.tries[file] > 1 {
			continue
		}
		done[file] = true
		declared, _ := pom.Read(event.Gap.File)
		if declared == nil {
			declared = pom.Salvage(event.Gap.File)
		}
		absent := slices.DeleteFunc(declared.ModulePoms(), func(module string) bool {
			return checkout.StampOf(b.run.Mirror.Path(path.Join(path.Dir(file), module))).Regular
		})
		if len(absent) > 0 && strings.Contains(strings.ToLower(event.Gap.Cause), "does not exist") {
			for _, module := range absent {
				module = path.Join(path.Dir(file), module)
				b.gaps = append(b.gaps, record.Gap{Code: record.BrokenBuildFile, File: b.run.Mirror.Path(module), Cause: file + " names it as a module, but it does not exist"})
				if err := b.run.Mirror.Lend(module, standIn(module, &pom.Project{}, false)); err != nil {
					return false, err
				}
			}
			replaced = true
			continue
		}
		if file == root { // All else depends on it.
			return false, nil
		}
		if b.tries[file]++; b.tries[file] == 1 {
			b.gaps = append(b.gaps, *event.Gap)
		}
		if err := b.run.Mirror.Lend(file, standIn(file, declared, b.tries[file] == 1 && !event.Gap.Download)); err != nil {
			return false, err
		}
		replaced = true
	}
	return replaced, nil
}

func standIn(file string, declared *pom.Project, inherits bool) []byte {
	var text strings.Builder
	element := func(name string, values ...string) {
		if i := slices.IndexFunc(values, func(value string) bool { return strings.TrimSpace(value) != "" }); i >= 0 {
			fmt.Fprintf(&text, "<%s>", name)
			_ = xml.EscapeText(&text, []byte(strings.TrimSpace(values[i])))
			fmt.Fprintf(&text, "</%s>", name)
		}
	}
	literal := func(value string) string {
		if strings.Contains(value, "${") && !inherits {
			return ""
		}
		return value
	}
	text.WriteString("<project><modelVersion>4.0.0</modelVersion>")
	var parent pom.Parent
	if declared.Parent != nil {
		parent = *declared.Parent
	}
	if inherits && declared.Parent != nil {
		text.WriteString("<parent>")
		element("groupId", parent.GroupID)
		element("artifactId", parent.ArtifactID)
		element("version", parent.Version)
		element("relativePath", declared.ParentPom())
		text.WriteString("</parent>")
	}
	element("groupId", literal(declared.GroupID), literal(parent.GroupID), "unknown")
	element("artifactId", literal(declared.ArtifactID), "module-"+checkout.Sum([]byte(file)).String()[:8])
	element("version", literal(declared.Version), literal(parent.Version), "0")
	if len(declared.Modules) > 0 || strings.TrimSpace(declared.Packaging) == "pom" {
		text.WriteString("<packaging>pom</packaging><modules>")
		for _, module := range declared.Modules {
			element("module", module)
		}
		text.WriteString("</modules>")
	}
	return []byte(text.String() + "</project>\n")
}

// mark adds the gaps of the replaced poms to the events of the last run, and calls
// their compilations guessed. So are those of the modules that inherit from them.
func (b *brokenPoms) mark(events []record.Event) []record.Event {
	guessed := map[string]bool{}
	for _, gap := range b.gaps {
		var modules []string
		for _, event := range events {
			if m := event.Module; m != nil && checkout.HoldsAbs(filepath.Dir(gap.File), m.Dir) {
				modules, guessed[m.Selector] = append(modules, m.Selector), true
			}
		}
		if modules == nil {
			modules = []string{""}
		}
		for _, module := range modules {
			gap.Module = module
			events = append(events, record.Event{Gap: new(gap)})
		}
	}
	for _, event := range events {
		if c := event.Compilation; c != nil && guessed[c.Module] {
			c.Guessed = true
		}
	}
	return events
}
