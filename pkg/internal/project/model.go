// Package project describes a project's build as a [Model]: its modules, their
// compilations and their test tasks. The packages below it each read one kind
// of build, and importer keeps a model current. Nothing above this layer knows
// a build tool's files.
//
// A path called Dir or File is relative to the project, with slashes, and may be
// shown to the user. Every other path is absolute, may lie in the cache, and is
// only for reading.
package project

import (
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/checkout"
)

// A Model is a project's build at one moment. It is immutable once it has been
// handed on.
type Model struct {
	// Builds are the outermost builds in the project. Most projects have one.
	Builds []Build
	// Modules are sorted by Dir.
	Modules []*Module
	// JDK is the home of the JDK whose classes answers are about, or "".
	JDK string
	// Gaps make the answers that they can alter incomplete. Errors in Java source
	// are not among them: see Diagnostics.
	Gaps []Gap
	// Notes leave answers complete.
	Notes []notice.Note
	// Diagnostics holds the problems of each File that has any, build files
	// included, in order of position.
	Diagnostics map[string][]Diagnostic

	// Guessed says that no build was read: modules and roots come from the names of
	// files.
	Guessed bool
	// Prebuilt says that others write the classes. They may lag behind the sources,
	// and there is no compiler to ask.
	Prebuilt bool
	// FlatPath, if it is not nil, is the one path on which all code runs, because
	// the compilations' own are not known.
	FlatPath []Entry

	// Structure changes with everything but the Files of source roots, and so
	// with the content of a library.
	Structure checkout.Hash
	// Generation changes whenever anything in the model or a class file may have.
	// It is "" for classes that others write, which must be looked at each time.
	Generation string
}

// A Kind says where a module's description comes from.
type Kind string

// The kinds of build. Plain is source folders with no build file, and Given is
// compiled code that the user names.
const (
	Maven   Kind = "maven"
	Gradle  Kind = "gradle"
	Eclipse Kind = "eclipse"
	Plain   Kind = "plain"
	Given   Kind = "given"
)

// A Build tells how one build was read.
type Build struct {
	Kind Kind
	Dir  string
	// Tool is the program that ran, such as "Maven 3.9.9", or "".
	Tool string
	// Log is the file that holds the tool's output, or "".
	Log string
	// LeftOut names the plugins and tasks that were not run.
	LeftOut []string
}

// A Module is a Maven module, a Gradle or Eclipse project, or a plain folder.
type Module struct {
	// Name is unique in the project: Maven's artifactId, Gradle's project name.
	Name string
	Dir  string // "." for the project's root
	Kind Kind
	// BuildDir is the Dir of the Build that it belongs to.
	BuildDir string
	// OutputDir is where its own build writes, such as "core/target", or "".
	OutputDir string
	// Selector is how the tool names it on a command line: "group:artifact", ":app".
	Selector string
	// Compilations are in the order in which the build runs them.
	Compilations []*Compilation
	Tests        []TestTask
}

// Java is the Language of a compilation of Java sources.
const Java = "java"

// A Compilation is one run of a compiler. A module has one for its main code, for
// its tests, for each further source set, and for each release of a
// multi-release jar.
type Compilation struct {
	// ID is unique in the project, and stays the same from one model to the next.
	ID string
	// Name is unique in its module: "main", "test", or the build's own word.
	Name     string
	Language string // Java, "kotlin", "groovy" or "scala"
	Test     bool
	// Guessed says that the build did not describe it, so that an error in it may
	// not be the code's.
	Guessed bool
	// Versioned says that its classes are those of one release in a multi-release jar.
	Versioned bool
	Roots     []Root
	// Output is the folder or archive of its class files. It need not exist. For
	// Java sources it is "" until the compiler has set it.
	Output string

	// Classpath and ModulePath are in the compiler's order, and hold none of the
	// compilation's own classes.
	Classpath, ModulePath []Entry
	// ProcessorPath is nil if the compiler looks for processors on the Classpath.
	ProcessorPath []Entry
	// RuntimePath is what its code sees when it runs, where the build says so.
	RuntimePath []Entry
	// ProcessorDir is where its own build puts the sources that processors write.
	ProcessorDir string

	// JDK is the home of the JDK whose compiler the build runs.
	JDK string
	// Release is the level of its sources as a feature release: 8, 17.
	Release int
	// Encoding is the Java name of its sources' charset, or "" if none is declared.
	Encoding string
	// Patches maps the name of a Java module to what --patch-module adds to it.
	Patches map[string][]Entry
	// Flags are javac's recorded arguments, but for the files, the paths above,
	// -d, -s, -h, -sourcepath and -encoding.
	Flags []string
	// OptionPaths are the places that the options of processors among the Flags may name.
	OptionPaths []OptionPath
	// Bytecode is nil unless a step of the build writes classes into its output, or may after an edit.
	Bytecode *Bytecode
}

// A Root is a folder of sources or of resources.
type Root struct {
	Dir string
	// Path is where to read its files: in the checkout, or in the cache for what
	// was generated there.
	Path string
	// Resources marks a root that is not compiled.
	Resources bool
	// Target is the folder on the classpath that its resources are copied to, or "".
	Target string
	// Generated marks a root that a generator or a processor writes.
	Generated bool
	// Excluded lists the sources below it that the build leaves out, by File.
	Excluded []string
	// Filtered says that the build has patterns that may leave a new source out.
	Filtered bool
	// Files are the sources that are compiled, sorted by Path, which starts with Dir.
	Files []checkout.File
	// Contents are the files of a root of resources in the checkout, sorted by Path.
	Contents []checkout.File `json:"-"`
	// Staged holds where to read the files whose changes are only being tried.
	Staged map[string]string `json:"-"`
}

// Abs returns where to read one of the root's files.
func (r *Root) Abs(file string) string {
	if abs := r.Staged[file]; abs != "" {
		return abs
	}
	if r.Dir != "." {
		file = strings.TrimPrefix(file, r.Dir+"/")
	}
	return filepath.Join(r.Path, filepath.FromSlash(file))
}

// An Entry is one element of a path: a compilation's classes, or a library.
type Entry struct {
	// Compilation is an ID, or "" for a library.
	Compilation string
	// Path is a library's jar or class folder.
	Path string
	// Coordinates are "group:artifact:version", or "" if not known.
	Coordinates string
}

// A TestTask is one way in which the build runs tests.
type TestTask struct {
	// Name is Gradle's path of the task, or the id of Maven's execution.
	Name string `json:"name"`
	// Runner is "surefire", "failsafe" or "gradle", and Version is its version.
	Runner  string `json:"runner"`
	Version string `json:"version"`
	// Phase is the phase of Maven that it is bound to.
	Phase string `json:"phase"`
	// Disabled says that the build skips it.
	Disabled bool `json:"disabled"`
	// Compilations are the IDs of those whose classes it searches for tests.
	Compilations []string `json:"-"`
	// Includes and Excludes are the runner's patterns for files, as declared.
	// With no Includes, the runner's defaults hold.
	Includes []string `json:"includes"`
	Excludes []string `json:"excludes"`
	// Options are its other settings, by the runner's own names: tags, groups,
	// name filters, suite files, forks and parallelism.
	Options map[string][]string `json:"options"`
}

// A Gap is something of the build that is missing or failed.
type Gap struct {
	notice.Note
	// Compilations are the IDs of those that it affects directly. With none, it
	// affects the whole project.
	Compilations []string
	// Download says that it comes from a failed download, and Transient that the
	// network failed, so that another try may succeed.
	Download, Transient bool
}

// ImportPending is the code of the gap for the compilations that a compile has yet to finish.
const ImportPending = "import-pending"

// The severities of a Diagnostic.
const (
	Error   = "error"
	Warning = "warning"
)

// A Diagnostic is one problem that a compiler or a build tool found.
type Diagnostic struct {
	Line, Column int // from 1
	Severity     string
	Message      string
}

// Compilations yields every compilation, with its module.
func (m *Model) Compilations() iter.Seq2[*Module, *Compilation] {
	return func(yield func(*Module, *Compilation) bool) {
		for _, module := range m.Modules {
			for _, c := range module.Compilations {
				if !yield(module, c) {
					return
				}
			}
		}
	}
}

// Clone returns a copy whose modules, compilations and roots may be changed.
func (m *Model) Clone() *Model {
	clone := *m
	clone.Gaps, clone.Notes = slices.Clip(m.Gaps), slices.Clip(m.Notes)
	clone.Modules = cloneEach(m.Modules)
	for _, module := range clone.Modules {
		module.Compilations = cloneEach(module.Compilations)
		for _, c := range module.Compilations {
			c.Roots, c.OptionPaths = slices.Clone(c.Roots), slices.Clone(c.OptionPaths)
		}
	}
	return &clone
}

func cloneEach[T any](list []*T) []*T {
	clones := make([]*T, len(list))
	for i, element := range list {
		clones[i] = new(*element)
	}
	return clones
}

// Visible returns what the compilation's code can reach, compiled or at run
// time, in order and each once.
func (c *Compilation) Visible() []Entry {
	var all []Entry
	for _, module := range slices.Sorted(maps.Keys(c.Patches)) {
		all = append(all, c.Patches[module]...)
	}
	seen := map[Entry]bool{{Compilation: c.ID}: true}
	return slices.DeleteFunc(slices.Concat(all, c.ModulePath, c.Classpath, c.RuntimePath), func(e Entry) bool {
		repeated := seen[e]
		seen[e] = true
		return repeated
	})
}
