package project

import (
	"slices"

	"jatlas/pkg/internal/project/checkout"
)

// Bytecode is the classes that steps other than compilers wrote or rewrote, as a
// weaver does. It is immutable once its recording is stored.
type Bytecode struct {
	// Steps names the plugins' goals or the tasks.
	Steps []string
	// Path is the output that they wrote to, in the mirror.
	Path    string
	Classes []WrittenClass
	// Reads lists the files and folders that the steps read. Sources is the Java in
	// them and of the Classes, as it was then, sorted by Path.
	Reads   []string
	Sources []checkout.File
}

// A WrittenClass is one class file of a [Bytecode], to whose Path its own is relative.
type WrittenClass struct {
	checkout.File
	// Source is the File that was compiled to it before it was rewritten, or "".
	Source string
}

// StepsThatRead returns the steps that write classes and read any of the files, and
// those of the files that they read.
func (m *Model) StepsThatRead(files []string) (steps, read []string) {
	for _, c := range m.Compilations() {
		if c.Bytecode == nil {
			continue
		}
		for _, file := range files {
			_, isSource := checkout.Search(c.Bytecode.Sources, file)
			if isSource || slices.ContainsFunc(c.Bytecode.Reads, func(place string) bool { return checkout.Holds(place, file) }) {
				steps, read = append(steps, c.Bytecode.Steps...), append(read, file)
			}
		}
	}
	slices.Sort(steps)
	slices.Sort(read)
	return slices.Compact(steps), slices.Compact(read)
}
