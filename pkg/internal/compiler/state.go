package compiler

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"jatlas/internal/owned"
	"jatlas/jdtls"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/mirror"
)

// format changes whenever stored state must not be read by this code.
const format = 5

// A record says what a unit's folder holds. It is stored only while that is so: a
// unit with no stored record is made anew. Its maps are keyed by the path of a
// source's copy, relative to the unit's folder.
type record struct {
	// Settings is the unit's key of that name when all of it was last built.
	Settings checkout.Hash
	// Built covers all that the last build was made from. It is zero if that build
	// did not end, or compiled something else than the model describes.
	Built checkout.Hash
	// Declared covers the declarations of Sources, and Seen those of other units.
	Declared, Seen checkout.Hash

	Sources    map[string]source
	Processing processing
	// Placed holds the time of each class file that a processor or a step of the build wrote, by its name in the unit.
	Placed map[string]int64
	// Processor says that the unit offers an annotation processor.
	Processor bool
	// Problems are those that Eclipse's compiler found. Those of the whole project are under "".
	Problems map[string][]jdtls.Diagnostic
	Verdicts map[string]verdict
	Report   report

	// untold says that the compiler may have missed changes in the folder.
	untold bool
}

// A report is what the model gains from a unit's build. It is immutable.
type report struct {
	// Serial differs from one build to the next.
	Serial int64
	// ByJavac says that Eclipse had no part in the build.
	ByJavac     bool
	Diagnostics map[string][]project.Diagnostic
	Gaps        []project.Gap
	// Generated lists what processors wrote, relative to generatedFolder and sorted.
	Generated []checkout.File
}

// An outcome vouches for the class files of every unit.
type outcome struct {
	Format int
	// Model is the Generation of the model that was compiled, or "" if a file
	// changed while it was.
	Model string
	// Units holds the serial number of each unit's report, by name.
	Units map[string]int64
	// Seal is the fingerprint of the units' files, taken when the JVMs stop.
	Seal checkout.Hash

	reports map[string]report
	once    sync.Once
	result  *project.Model
}

func (c *Compiler) outcomeFile() string        { return filepath.Join(c.dir, "outcome") }
func (c *Compiler) unitsDir() string           { return filepath.Join(c.dir, "units") }
func (c *Compiler) unitDir(name string) string { return filepath.Join(c.unitsDir(), name) }

func (c *Compiler) recordFile(name string) string { return filepath.Join(c.dir, "records", name) }

// saveRecord stores that of the unit that was built last. Without it, the next process builds the unit again.
func (c *Compiler) saveRecord() {
	if u := c.unsaved; u != nil {
		if err := mirror.Save(c.recordFile(u.name), u.record); err != nil {
			fmt.Fprintf(c.log, "The state of %s is not stored: %v\n", u.title(), err)
		}
		c.unsaved = nil
	}
}

// restore reads the stored state. Whatever is missing or damaged is redone.
func (c *Compiler) restore(ctx context.Context) {
	c.records = map[string]*record{}
	if !owned.Is(c.dir) {
		return
	}
	var last outcome
	whole := mirror.Load(c.outcomeFile(), &last) && last.Format == format
	if whole && last.Seal != (checkout.Hash{}) && last.Seal != c.fingerprint(ctx, &last) {
		return
	}
	entries, _ := os.ReadDir(c.recordFile(""))
	for _, entry := range entries {
		var r record
		if mirror.Load(c.recordFile(entry.Name()), &r) && checkout.StampOf(c.unitDir(entry.Name())).Folder {
			c.records[entry.Name()] = &r
		}
	}
	last.reports = map[string]report{}
	for name, serial := range last.Units {
		r := c.records[name]
		if r == nil || r.Report.Serial != serial {
			return
		}
		last.reports[name] = r.Report
	}
	if whole {
		c.published.Store(&last)
	}
}

// withdraw is called before anything that may change class files, so that a crash
// leaves no outcome that vouches for them.
func (c *Compiler) withdraw() error {
	c.published.Store(nil)
	if !checkout.StampOf(c.unitsDir()).Folder { // The cache is new, or has been deleted.
		c.stop(ended())
		c.plan, c.records = nil, nil
	}
	if err := owned.Claim(c.dir); err != nil {
		return err
	}
	for _, dir := range []string{c.unitsDir(), c.recordFile("")} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	return os.RemoveAll(c.outcomeFile())
}

func outcomeOf(model *project.Model, units []*unit) *outcome {
	o := &outcome{Format: format, Model: model.Generation, Units: map[string]int64{}, reports: map[string]report{}}
	for _, u := range units {
		o.Units[u.name], o.reports[u.name] = u.Report.Serial, u.Report
		if u.Built == (checkout.Hash{}) {
			o.Model = ""
		}
	}
	return o
}

func (c *Compiler) publish(model *project.Model) error {
	next := outcomeOf(model, c.plan.units)
	c.published.Store(next)
	return mirror.Save(c.outcomeFile(), next)
}

// seal records the units' files, so that the next process can tell if the cache
// was damaged in between. Without it, they are trusted.
func (c *Compiler) seal(ctx context.Context) {
	if last := c.published.Load(); last != nil && last.Seal == (checkout.Hash{}) {
		last.Seal = c.fingerprint(ctx, last)
		_ = mirror.Save(c.outcomeFile(), last)
	}
}

func (c *Compiler) fingerprint(ctx context.Context, o *outcome) checkout.Hash {
	folders := []string{}
	for _, name := range slices.Sorted(maps.Keys(o.Units)) {
		for _, folder := range []string{classesFolder, keptFolder, generatedFolder, sourcesFolder} {
			folders = append(folders, path.Join(name, folder))
		}
	}
	tree, err := checkout.Scan(ctx, c.unitsDir(), nil, checkout.Options{Only: folders, Cache: filepath.Join(c.dir, "units.tree")})
	if err != nil {
		return checkout.Hash{}
	}
	return tree.Fingerprint()
}

// result returns the model that an outcome was made from, with what it adds.
func (c *Compiler) result(o *outcome, model *project.Model) *project.Model {
	o.once.Do(func() {
		o.result = model.Clone()
		problems := map[string][]project.Diagnostic{}
		maps.Copy(problems, model.Diagnostics)
		var pending, titles []string
		generation := newKey()
		generation.add(model.Generation)
		for module, compilation := range o.result.Compilations() {
			if compilation.Language != project.Java {
				continue
			}
			name := unitName(compilation.ID)
			r, finished := o.reports[name]
			if !finished {
				pending, titles = append(pending, compilation.ID), append(titles, titleOf(module, compilation))
				continue
			}
			generation.add(r.Serial)
			compilation.Output = filepath.Join(c.unitDir(name), classesFolder)
			only, followed := onlyProcesses(module, compilation)
			if only {
				compilation.Output = filepath.Join(c.unitDir(name), keptFolder)
				compilation.Roots = slices.DeleteFunc(compilation.Roots, func(root project.Root) bool { return !root.Resources })
			}
			if len(r.Generated) > 0 && (!only || followed) {
				root := project.Root{Dir: processorDir(module, compilation), Path: filepath.Join(c.unitDir(name), generatedFolder), Generated: true}
				for _, file := range r.Generated {
					file.Path = path.Join(root.Dir, file.Path)
					root.Files = append(root.Files, file)
				}
				compilation.Roots = append(compilation.Roots, root)
			}
			for file, list := range r.Diagnostics {
				if earlier := problems[file]; earlier != nil {
					list = inOrder(slices.Concat(earlier, list))
				}
				problems[file] = list
			}
			o.result.Gaps = append(o.result.Gaps, r.Gaps...)
		}
		if pending != nil {
			o.result.Gaps = append(o.result.Gaps, project.Gap{Compilations: pending, Note: notice.Notef(project.ImportPending,
				"Still to be compiled, and left out: %s. Ask again for the rest.", notice.Some(titles))})
		}
		o.result.Diagnostics, o.result.Generation = problems, generation.sum().String()
	})
	return o.result
}

// inOrder sorts diagnostics by position, and drops repeated ones.
func inOrder(list []project.Diagnostic) []project.Diagnostic {
	slices.SortFunc(list, func(a, b project.Diagnostic) int {
		return cmp.Or(a.Line-b.Line, a.Column-b.Column, strings.Compare(a.Message, b.Message))
	})
	return slices.Compact(list)
}
