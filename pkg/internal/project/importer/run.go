package importer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/record"
)

// record runs the builds that are due, and stores each outcome.
func (m *Importer) record(ctx context.Context, in Input, v *inventory, due []*build) error {
	in.Progress.Report(notice.Progress{Stage: "import", Message: "Copying the project"})
	if err := os.WriteFile(m.runningFile(), nil, 0o600); err != nil {
		return err
	}
	copied, current, err := m.fill(ctx, v)
	if err != nil {
		return err
	}
	for _, b := range due {
		outcome, err := m.run(ctx, in, v, b)
		if err != nil {
			return err
		}
		if err := m.store(ctx, in, b, outcome, copied, current); err != nil {
			return err
		}
	}
	return os.Remove(m.runningFile())
}

// name is that of the build's own folder and of its log.
func (b buildID) name() string { return fmt.Sprintf("%s-%.8s", b.Kind, checkout.Sum([]byte(b.Dir))) }

// run has a tool record one build.
func (m *Importer) run(ctx context.Context, in Input, v *inventory, b *build) (*stored, error) {
	name := b.name()
	run := project.Run{
		Dir: b.Dir, Mirror: m.mirror, Work: filepath.Join(m.dir, name), Home: m.home, Settings: in.Settings, JDK: v.jdk,
		Offline: in.Offline, Progress: in.Progress,
	}
	if b.stored != nil && !b.stored.Salvaged {
		run.Previous = &b.stored.Recording
	}
	logFile := filepath.Join(m.cache.Logs(), name+".log")
	if err := errors.Join(os.MkdirAll(run.Work, 0o700), os.MkdirAll(m.cache.Logs(), 0o700)); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(logFile, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	log := notice.NewRedactor(file)
	defer func() { _ = log.Flush() }()
	run.Log = log

	r, err := m.tools[b.Kind].Record(ctx, run)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		failure := notice.AsError(err)
		r = &project.Recording{Build: project.Build{Kind: b.Kind, Dir: b.Dir}, Gaps: []project.Gap{{
			Note: notice.Notef(record.ImportFailed, "The build could not be run: %v", failure), Download: true, Transient: true,
		}}}
	}
	r.Log = logFile
	outcome := &stored{Recording: *r, Offline: in.Offline}
	if len(r.Modules) > 0 {
		return outcome, m.settle(ctx, v, &outcome.Recording)
	}
	if outcome.Salvaged = true; len(r.Gaps) == 0 {
		outcome.Gaps = []project.Gap{{Note: notice.Notef(record.ImportFailed, "The build reported no module. Its log is %s.", logFile)}}
	}
	if b.stored != nil {
		outcome.Modules, outcome.Inputs, outcome.Declarations = b.stored.Modules, b.stored.Inputs, b.stored.Declarations
	}
	return outcome, nil
}

// settle points a new recording at the checkout wherever the mirror only holds a
// copy, and gives what the build generated roots of its own.
func (m *Importer) settle(ctx context.Context, v *inventory, r *project.Recording) error {
	for entry := range entriesOf(r) {
		if rel, ok := m.mirror.Rel(entry.Path); ok && m.mirror.IsCopy(rel) {
			entry.Path = v.tree.Abs(rel)
		}
	}
	for i, library := range r.Awaited {
		if rel, ok := m.mirror.Rel(library); ok {
			library = v.tree.Abs(rel)
		}
		r.Awaited[i] = filepath.ToSlash(library)
	}
	outputs := checkout.Folders{}
	for _, module := range r.Modules {
		outputs[module.OutputDir] = module.OutputDir != "" && !checkout.Holds(module.OutputDir, module.Dir)
	}
	for _, c := range (&project.Model{Modules: r.Modules}).Compilations() {
		if c.Bytecode != nil {
			v.settleBytecode(c)
		}
		for i, named := range c.OptionPaths {
			if filepath.IsAbs(named.Word) && (outputs.Holds(named.File) || v.outputs.Holds(named.File)) {
				c.OptionPaths[i].File = ""
			}
		}
		var roots []project.Root
		for _, root := range c.Roots {
			if _, mirrored := m.mirror.Rel(root.Path); !mirrored { // named by an absolute path, and read in place
				if rel, err := filepath.Rel(v.tree.Root(), root.Path); err == nil {
					root.Dir = filepath.ToSlash(rel)
				}
				roots = append(roots, root)
				continue
			}
			generated := root
			generated.Generated = true
			isOutput := outputs.Holds(root.Dir) || v.outputs.Holds(root.Dir)
			if !isOutput {
				root.Path = v.tree.Abs(root.Dir)
				roots = append(roots, root)
			}
			if !root.Resources {
				var err error
				if generated.Files, err = m.generatedIn(ctx, v, generated, c.Language); err != nil {
					return err
				}
			}
			if len(generated.Files) > 0 || root.Resources && isOutput {
				roots = append(roots, generated)
			}
		}
		c.Roots = roots
	}
	return nil
}

// generatedIn lists the sources that the build wrote in a root. Where it rewrote a
// file that git would keep, the checkout's stands.
func (m *Importer) generatedIn(ctx context.Context, v *inventory, root project.Root, language string) (files []checkout.File, err error) {
	if !checkout.StampOf(root.Path).Folder {
		return nil, nil
	}
	tree, err := checkout.Scan(ctx, root.Path, nil, checkout.Options{Only: []string{"."}})
	for _, file := range tree.Files() {
		file.Path = path.Join(root.Dir, file.Path)
		_, kept := v.tree.Lookup(file.Path)
		_, excluded := slices.BinarySearch(root.Excluded, file.Path)
		if project.LanguageOf(file.Path) == language && (!kept || v.outputs.Holds(file.Path)) && !excluded && !m.mirror.IsCopy(file.Path) {
			files = append(files, file)
		}
	}
	return files, err
}

// store keeps an outcome. It gets its key only if the mirror held all that the
// build has now shown itself to read, as that is now.
func (m *Importer) store(ctx context.Context, in Input, b *build, outcome *stored, copied []checkout.File, current bool) error {
	outcome.Ended = time.Now()
	put := func(s stored) error {
		m.mu.Lock()
		defer m.mu.Unlock()
		return m.update(func(state *state) { state.Builds[b.buildID] = &s })
	}
	if err := put(*outcome); err != nil || !current {
		return err
	}
	v, err := m.inspect(ctx, in, true)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(v.builds, func(other *build) bool { return other.buildID == b.buildID })
	if i < 0 || !v.wasCopied(copied) {
		return nil
	}
	r := &outcome.Recording
	outcome.Key, outcome.Read, outcome.Products = v.keyOf(v.builds[i], r), v.inputsOf(r), v.productsOf(r)
	if b.stored != nil && b.stored.Key == outcome.Key {
		outcome.Failures = b.stored.Failures + 1
	}
	return put(*outcome)
}

// wasCopied reports whether the mirror got every file that the builds read.
func (v *inventory) wasCopied(copied []checkout.File) bool {
	for _, place := range v.wanted {
		for _, file := range at(v.files, place) {
			i, found := checkout.Search(copied, file.Path)
			if (!found || copied[i].Hash != file.Hash) && !filepath.IsAbs(file.Path) && !v.settings.Excludes(file.Path) {
				return false
			}
		}
	}
	return true
}
