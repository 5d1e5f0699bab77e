// Package build says what a project's build is, and compiles it, by driving
// JDT.LS over a mirror of the checkout.
//
// To import is to have JDT.LS run the project's build logic and report the
// model: modules, source roots and classpaths. The model and the outcome of the
// last compile are stored, so an unchanged project needs no JVM.
//
// A path called Dir or File is relative to the project, with slashes, and may be
// shown to the user. Every other path is absolute, may lie in the mirror, and is
// only for reading.
//
// Blind spots: JDT.LS runs no Maven plugin that it does not know and no Gradle
// task, so generated sources exist only after the user's own build, and it
// compiles no language but Java. A Result has a note for each.
package build

import "jatlas/pkg/internal/notice"

// A Result is a project, imported and compiled. It is immutable.
type Result struct {
	// Modules are sorted by Dir. There are none if nothing could be imported.
	Modules []Module
	// JDK is the home of the JDK that the project is compiled against.
	JDK string
	// Gaps make answers incomplete: a failed import, an unresolved dependency,
	// missing generated code. Compile errors in Java sources are not among them,
	// because whether one matters depends on the question: see Diagnostics.
	Gaps []notice.Note
	// Notes leave answers complete.
	Notes []notice.Note
	// Diagnostics holds the errors of each File that has any, build files
	// included, in order of position. It may hold warnings too, but only
	// [Builder.Diagnostics] is sure to.
	Diagnostics map[string][]Diagnostic
	// Generation changes whenever Modules, a class file or a jar may have.
	Generation string
}

// A Kind is a build system.
type Kind string

// The kinds of build. Plain is source folders with no build file.
const (
	Maven   Kind = "maven"
	Gradle  Kind = "gradle"
	Eclipse Kind = "eclipse"
	Plain   Kind = "plain"
)

// A Module is a set of sources with one classpath.
type Module struct {
	// Name is unique in the project: Maven's artifactId, Gradle's project name.
	Name string
	Dir  string // "." for the project's root
	Kind Kind
	// GradlePath is how Gradle names the module, such as ":app".
	GradlePath string
	// Level is the source level as a feature release: 8, 17.
	Level int
	// Encoding is the Java name of the sources' charset.
	Encoding string
	Roots    []Root
	// Classpath is what main code sees and TestClasspath what tests see, in
	// order. Each starts with the module's own outputs, and is transitive.
	Classpath, TestClasspath []Entry
}

// A Root is a folder of sources or of resources.
type Root struct {
	Dir string
	// Path is where to read its files: in the checkout, or in the mirror for
	// what an annotation processor wrote there.
	Path string
	// Output is the folder of its class files, which roots may share. It may not
	// exist, and it holds no copies of resources.
	Output string
	// Resources marks a root that is not compiled. In any root, the files that
	// are not Java are resources.
	Resources bool
	Test      bool
	// Generated marks a root that is build output. Its files are usually not in
	// the checkout's Tree.
	Generated bool
}

// An Entry is one element of a classpath: a module's output folder or a library.
type Entry struct {
	// Path is a jar or a class folder. That of a library is never in the mirror.
	Path string
	// Module names the module whose output this is, and is "" for a library.
	Module string
	// Coordinates are "group:artifact:version", or "" if not known.
	Coordinates string
	// Sources is the library's sources jar, if it was on disk at import.
	Sources string
	// Test marks an entry that only tests see.
	Test bool
}

// A Diagnostic is one problem that the compiler or the import found.
type Diagnostic struct {
	Line, Column int // from 1
	// Severity is "error" or "warning".
	Severity string
	Message  string
}
