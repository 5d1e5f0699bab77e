package project

import (
	"fmt"

	"jatlas/pkg/internal/notice"
)

// HasClasspath reports whether the model knows where compiled code is. The guess
// that serves before the first import does not.
func (m *Model) HasClasspath() bool { return !m.Guessed || m.Prebuilt }

// RequireCompiler refuses a question that only a compiler answers, if the model has none.
func (m *Model) RequireCompiler(question string) error {
	if !m.Prebuilt {
		return nil
	}
	return notice.Bad("needs-import", fmt.Sprintf("%q is answered by the compiler, which --classes skips", question), "Ask again without --classes.")
}

// AdviceOnMissingTypes says how the user gets a library onto the classpath.
func (m *Model) AdviceOnMissingTypes() string {
	if m.Prebuilt {
		return "Name their jars with --classpath."
	}
	return "Check the build's dependencies."
}

// AdviceOnMissingClasses says what the user can do about a source with no class.
func (m *Model) AdviceOnMissingClasses() string {
	if m.Prebuilt {
		return "Build the project, and name the folder with its classes in --classes."
	}
	return `See why with "jatlas diagnostics", or getDiagnostics.`
}
