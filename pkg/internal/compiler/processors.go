package compiler

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/pkg/internal/java/archive"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
)

const processorService = "META-INF/services/javax.annotation.processing.Processor"

// processing describes the last run of a unit's annotation processors.
type processing struct {
	// Own covers the unit's settings and declarations, and Seen those of other units.
	Own, Seen checkout.Hash
	// Classes are the class files that they wrote, relative to processedFolder and sorted.
	Classes []string
	// Asked and Loaded have the base names of the resources that they asked their Filer and
	// their class loader for. Read covers those, and the files that their options name.
	Asked, Loaded []string
	Read          checkout.Hash
	// Unparsed holds the hashes of the sources whose errors kept the processors from running.
	Unparsed map[string]checkout.Hash
	// Errors are those that the processors found in sources.
	Errors map[string][]project.Diagnostic
	// Failure says what else went wrong, or is "".
	Failure string
	// Idle says that they wrote no code and found no error, and so are taken to
	// have no interest in the unit, whatever other units declare.
	Idle bool
}

// processorsIn lists the processors that a jar or a folder offers.
func (p *plan) processorsIn(abs string) []string {
	l := p.library(abs)
	if l.processors == nil {
		l.processors = []string{}
		service, err := os.ReadFile(filepath.Join(abs, processorService))
		if err != nil {
			service, _ = archive.ReadEntry(abs, processorService)
		}
		for line := range strings.Lines(string(service)) {
			name, _, _ := strings.Cut(line, "#")
			l.processors = append(l.processors, strings.Fields(name)...)
		}
	}
	return l.processors
}

// processorPath returns where javac would look for the unit's processors.
func (u *unit) processorPath() []project.Entry {
	// From this release on, javac must be asked to search the class path.
	const explicitSince = 23
	asked := u.flags.proc != "" || u.flags.processors != nil || u.flags.processorOptions
	switch {
	case u.flags.proc == "none":
		return nil
	case len(u.compilation.ProcessorPath) > 0:
		return u.compilation.ProcessorPath
	case u.jdk.Major >= explicitSince && !asked:
		return nil
	}
	return u.visible()
}

// extras returns the folders that the build would copy or write to the unit's classes.
func (u *unit) extras() (folders []string) {
	for _, root := range u.compilation.Roots {
		if root.Resources && root.Target == "" {
			folders = append(folders, root.Path)
		}
	}
	return append(folders, u.abs(processedFolder))
}

// isNeeded reports whether a processor is worth a run of javac. Lombok runs inside Eclipse's compiler.
func isNeeded(processor string) bool {
	return !strings.HasPrefix(processor, "lombok.") && !project.OnlyDescribesCode(processor)
}

// hasProcessors reports whether javac would run any for the unit that is needed.
func (p *plan) hasProcessors(u *unit) bool {
	if u.flags.processors != nil {
		return u.flags.proc != "none" && slices.ContainsFunc(u.flags.processors, isNeeded)
	}
	return slices.ContainsFunc(u.processorPath(), func(entry project.Entry) bool {
		if other := p.byID[entry.Compilation]; other != nil {
			return other.Processor
		}
		abs := p.libraryPath(entry)
		return abs != "" && slices.ContainsFunc(p.processorsIn(abs), isNeeded)
	})
}

// processorCode covers the code and the resources of the unit's processors, as far as it is the project's.
func (p *plan) processorCode(u *unit) checkout.Hash {
	k, found := newKey(), u.flags.processors != nil
	for _, entry := range u.processorPath() {
		if other := p.byID[entry.Compilation]; other != nil {
			k.addHash(other.name, other.Built)
			found = found || other.Processor
		}
	}
	if !found {
		return checkout.Hash{}
	}
	for _, entry := range u.processorPath() {
		if other := p.byID[entry.Compilation]; other != nil {
			p.addResources(k, other, func(string) bool { return true })
		}
	}
	return k.sum()
}

// process runs the unit's processors, unless nothing that they can see has changed.
// It returns the generated sources that it wrote or removed.
func (c *Compiler) process(ctx context.Context, u *unit) (changed []string, err error) {
	defer func() {
		u.Processor = slices.ContainsFunc(u.extras(), func(dir string) bool { return checkout.StampOf(filepath.Join(dir, processorService)).Regular })
	}()
	names := u.sourceNames(func(name string) bool { return !isGenerated(name) })
	if len(names) == 0 || !c.plan.hasProcessors(u) {
		u.Processing = processing{}
		return u.removeSources(isGenerated)
	}
	k := newKey()
	k.add(u.settings, u.descriptor, u.declarations(false), c.plan.processorCode(u))
	last, next := u.Processing, processing{Own: k.sum(), Seen: u.seen(), Unparsed: map[string]checkout.Hash{}, Errors: map[string][]project.Diagnostic{}}
	holds := last.Own == next.Own && (last.Idle || last.Seen == next.Seen) && last.Read == c.plan.resourcesRead(u, last)
	for name, hash := range last.Unparsed {
		holds = holds && u.Sources[name].Hash == hash
	}
	if holds {
		return nil, nil
	}

	u.Processing = processing{}
	written := c.javac.scratch()
	if err := cmp.Or(emptyFolder(written), emptyFolder(u.abs(processedFolder)), u.copyResources()); err != nil {
		return nil, err
	}
	args, err := c.stageOptions(u, c.plan.javacArgs(u, false))
	if err != nil {
		return nil, err
	}
	processors := u.processorPath()
	if len(u.compilation.ProcessorPath) == 0 { // The class path starts with the unit's own resources.
		processors = append([]project.Entry{{Path: u.abs(processedFolder)}}, processors...)
	}
	args = append(args, "-proc:only", "-s", written, "-d", u.abs(processedFolder), "-processorpath", c.plan.joinPath(processors))
	if u.flags.processors != nil {
		args = append(args, "-processor", strings.Join(u.flags.processors, ","))
	}
	run, err := c.javac.run(ctx, u, args, names)
	if err != nil {
		return nil, err
	}
	next.Failure = run.failure
	for _, e := range run.errors {
		switch _, known := u.Sources[e.name]; {
		case e.byProcessor() && known:
			next.Errors[e.name] = append(next.Errors[e.name], e.Diagnostic)
		case e.name == "":
			next.Failure = cmp.Or(next.Failure, e.Message)
		case known && !e.unresolved():
			next.Unparsed[e.name] = u.Sources[e.name].Hash
		}
	}
	files := slices.DeleteFunc(filesBelow(written), func(file string) bool { return !strings.HasSuffix(file, ".java") })
	next.Classes = slices.DeleteFunc(filesBelow(u.abs(processedFolder)), func(file string) bool { return !archive.IsClass(file) })
	slices.Sort(next.Classes)
	next.Idle = len(files)+len(next.Classes) == 0 && len(run.errors) == 0 && next.Failure == ""
	next.Asked, next.Loaded = run.asked, run.loaded
	next.Read = c.plan.resourcesRead(u, next)
	// While the processors cannot run, what they last wrote is the best that there is.
	if len(files) > 0 || len(next.Unparsed) == 0 && run.failure == "" {
		if changed, err = u.takeGenerated(written, files); err != nil {
			return nil, err
		}
	}
	if !run.died {
		u.Processing = next
	}
	u.Processing.Failure = next.Failure
	return changed, nil
}

// takeGenerated makes the files in a folder the unit's generated sources.
func (u *unit) takeGenerated(dir string, files []string) (changed []string, err error) {
	wanted := map[string]bool{}
	for _, below := range files {
		content, err := os.ReadFile(filepath.Join(dir, below))
		if err != nil {
			return nil, err
		}
		name := path.Join(generatedFolder, below)
		file := checkout.File{Path: path.Join(processorDir(u.module, u.compilation), below), Size: int64(len(content)), Hash: checkout.Sum(content)}
		if wanted[name] = true; u.Sources[name].Hash == file.Hash && u.Sources[name].File == file.Path {
			continue
		}
		changed = append(changed, name)
		if err := u.writeSource(name, file, content, ""); err != nil {
			return nil, err
		}
	}
	removed, err := u.removeSources(func(name string) bool { return isGenerated(name) && !wanted[name] })
	return append(changed, removed...), err
}

// copyResources puts resources where Maven has them when processors run. It leaves
// out what is too large to be a processor's input.
func (u *unit) copyResources() error {
	const maxFile, maxAll = 256 << 10, 8 << 20
	var all int64
	for _, root := range u.compilation.Roots {
		if !root.Resources || checkout.IsOutside(path.Clean(root.Target)) {
			continue
		}
		for _, file := range filesBelow(root.Path) {
			from := filepath.Join(root.Path, file)
			stamp := checkout.StampOf(from)
			if !stamp.Regular || stamp.Size > maxFile || all > maxAll || project.LanguageOf(file) != "" || strings.HasSuffix(file, ".class") {
				continue
			}
			if content, err := os.ReadFile(from); err == nil {
				all += stamp.Size
				if err := writeFile(u.abs(path.Join(processedFolder, root.Target, file)), content); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
