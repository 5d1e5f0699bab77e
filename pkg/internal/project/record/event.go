// Package record reads what the hooks in Maven and Gradle write while a build
// runs, and turns it into a [project.Recording].
//
// A hook appends one JSON object to a line of one file. Its paths are absolute,
// as the build sees them in the mirror. Events may come in any order, and a later
// event about one module, compilation or test task replaces an earlier one.
package record

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"jatlas/pkg/internal/project"
)

// An Event has exactly one of its fields set.
type Event struct {
	// Loaded names the tool, such as "Maven 3.9.9". It proves that the hook ran.
	Loaded      string       `json:"loaded,omitempty"`
	Module      *Module      `json:"module,omitempty"`
	Compilation *Compilation `json:"compilation,omitempty"`
	Library     *Library     `json:"library,omitempty"`
	Artifact    *Artifact    `json:"artifact,omitempty"`
	Tests       *Tests       `json:"tests,omitempty"`
	Gap         *Gap         `json:"gap,omitempty"`
	// Inputs are files and folders that a generator or another compiler reads.
	Inputs []string `json:"inputs,omitempty"`
	// Declarations are inputs whose Java is compiled against, and not run or read.
	Declarations []string `json:"declarations,omitempty"`
	// LeftOut names a plugin or a task that was not run.
	LeftOut string `json:"leftOut,omitempty"`
	// Unwoven names a step that may write or rewrite classes, and was not run or failed.
	Unwoven string `json:"unwoven,omitempty"`
}

// A Module is a Maven module or a Gradle project.
type Module struct {
	// Selector identifies it in the other events: see [project.Module].
	Selector string `json:"selector"`
	Name     string `json:"name"`
	Dir      string `json:"dir"`
	// OutputDir is the folder that its build writes, such as target.
	OutputDir string `json:"outputDir"`
}

// A Compilation is one run of a compiler, whether or not it was skipped.
type Compilation struct {
	Module   string `json:"module"`
	Name     string `json:"name"`
	Language string `json:"language"` // "" is Java
	Test     bool   `json:"test"`
	Guessed  bool   `json:"guessed"`
	JDK      string `json:"jdk"`
	// Output is the folder that the build writes its classes to. An element of any
	// path that names it stands for the compilation. Several may share one.
	Output string `json:"output"`
	// Classes is a folder with only its own classes, for a language other than
	// Java. "" is Output.
	Classes string `json:"classes"`
	// Args are javac's arguments without the source files. Of another language's,
	// only the paths and the encoding count.
	Args []string `json:"args"`
	// Roots are the source folders, and Sources the files that the compiler gets.
	Roots   []string `json:"roots"`
	Sources []string `json:"sources"`
	// Filtered says that the build has patterns for which sources it compiles.
	Filtered  bool       `json:"filtered"`
	Resources []Resource `json:"resources"`
	// Runtime is the classpath on which its code runs.
	Runtime []string `json:"runtime"`
	// Bytecode is nil unless other steps wrote classes to Output.
	Bytecode *Bytecode `json:"bytecode"`
}

// Bytecode lists the class files that some steps wrote or rewrote, and the files and
// folders that they read. Those count among the Declarations.
type Bytecode struct {
	Steps   []string `json:"steps"`
	Classes []string `json:"classes"`
	Reads   []string `json:"reads"`
	// Idle says that a step looked at the classes and wrote none, which an edit may change.
	Idle bool `json:"idle"`
}

// A Resource is a folder whose files are copied to Target on the classpath.
type Resource struct {
	Dir    string `json:"dir"`
	Target string `json:"target"`
}

// A Library gives a jar its "group:artifact:version".
type Library struct {
	Path        string `json:"path"`
	Coordinates string `json:"coordinates"`
}

// An Artifact says that an element of a path stands for others: a module's jar
// for its outputs, a shaded jar for its outputs and then itself, and the
// stand-in for a missing library for none.
type Artifact struct {
	Path     string   `json:"path"`
	Contents []string `json:"contents"`
	// AsModule, unless it is empty, replaces Contents on a module path.
	AsModule []string `json:"asModule"`
}

// Tests is a test task.
type Tests struct {
	project.TestTask
	Module string `json:"module"`
	// Classes are the outputs that it searches for tests.
	Classes []string `json:"classes"`
	// Added is what the runner puts on the classpath after the compilation's own.
	Added []string `json:"added"`
}

// A Gap is something that is missing or failed.
type Gap struct {
	// Module is "" for the whole build. Compilations are names in that module, and
	// with none it affects them all.
	Module       string   `json:"module"`
	Compilations []string `json:"compilations"`
	// Code is that of the note, such as "unresolved-dependency".
	Code string `json:"code"`
	// Subject is what failed: a library's coordinates, a plugin, a task.
	Subject string `json:"subject"`
	// Cause is the tool's own reason. Only its first line is shown.
	Cause string `json:"cause"`
	// Download says that a download failed, and Awaited where its file would be.
	Download bool   `json:"download"`
	Awaited  string `json:"awaited"`
	// Transient says that the network failed, and no repository said "not found".
	Transient bool `json:"transient"`
	// File and Line are the place in a build file or a source, if there is one.
	File string `json:"file"`
	Line int    `json:"line"`
}

// ReadEvents returns the events in a file. A file that is missing has none, and a
// last line that a dying build left unfinished is dropped.
func ReadEvents(file string) ([]Event, error) {
	f, err := os.Open(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	var events []Event
	for lines := bufio.NewReader(f); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return events, nil
		} else if err != nil {
			return nil, err
		}
		var event Event
		if err := json.Unmarshal(bytes.TrimSpace(line), &event); err != nil {
			return nil, fmt.Errorf("line %d of the build's record %s: %w", len(events)+1, file, err)
		}
		events = append(events, event)
	}
}
