package project

import (
	"context"
	"io"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/mirror"
)

// A Tool is a build tool whose real build is run in the mirror, and recorded.
type Tool interface {
	// Survey says what can be known of the build in dir without running it. It is
	// called for each change to a file that is not Java source, so it is quick.
	Survey(tree *checkout.Tree, dir string, settings config.Import) Survey
	// Record runs the build. What is wrong with the build is a gap in the
	// recording, which has no modules if the tool could not read it at all. An
	// error means that no tool could be run.
	Record(ctx context.Context, run Run) (*Recording, error)
}

// A Fetcher is a Tool that can download one artifact.
type Fetcher interface {
	// Fetch puts the artifact's jar, and nothing else, into an empty folder below
	// run.Work. Only Maven is given a run with no Mirror, for which the user's own
	// settings alone count.
	Fetch(ctx context.Context, run Run, artifact Artifact, into string) error
}

// An Artifact is a jar in a Maven repository.
type Artifact struct {
	Coordinates string // "group:artifact:version"
	Classifier  string // "" or "sources"
}

// A Survey lists what a build reads and writes. Its paths are relative to the
// project, may lie outside it, and need not exist.
type Survey struct {
	// Definition lists the files and folders whose content decides the build:
	// scripts, poms, their settings, and the sources of build logic. A path outside
	// the mirror's reach, such as the user's own settings, is absolute.
	Definition []string
	// Environment holds the variables that alter the build, as NAME=value.
	Environment []string
	// Needs lists other files and folders that it reads, which the checkout's tree
	// may lack, such as a module beside the project.
	Needs []string
	// Outputs lists the folders that it writes, which are not copied to the mirror.
	Outputs []string
}

// A Run is the terms on which a Tool runs one build.
type Run struct {
	// Dir is the root of the build.
	Dir string
	// Mirror holds a current copy of the checkout, and whatever earlier runs wrote.
	Mirror *mirror.Mirror
	// Work is a folder in the cache that is this build's alone, and is kept.
	Work     string
	Home     config.Home
	Settings config.Import
	// JDK is the home of the JDK that the user's own command would run on.
	JDK string
	// Offline forbids every download.
	Offline bool
	// Log takes the tool's output, and keeps secrets out of the file.
	Log      io.Writer
	Progress notice.Reporter
	// Previous is the last recording of this build, or nil.
	Previous *Recording
}

// A Recording is what a provider learned of one build. Its source roots have no
// Files yet, and those of a Tool have their Path in the mirror.
type Recording struct {
	Build
	Modules     []*Module
	Gaps        []Gap
	Notes       []notice.Note
	Diagnostics map[string][]Diagnostic
	// Inputs lists the files and folders, relative to the project, whose change
	// calls for another run: what generators and other compilers read.
	Inputs []string
	// Declarations are inputs too, but their Java was only compiled against. So it
	// counts by its declarations and constants, and not by its code.
	Declarations []string
	// Awaited lists, by absolute path, the missing libraries whose arrival does.
	Awaited []string
}
