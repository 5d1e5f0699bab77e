package jdtls

import "context"

// A ProjectSpec describes a Java project that no build tool stands behind.
type ProjectSpec struct {
	Name string `json:"name"`
	// Dir must lie in one of the server's folders for the project to outlast a restart.
	Dir string `json:"dir"`
	// Sources and Output are folders below Dir.
	Sources []string `json:"sources"`
	Output  string   `json:"output"`
	// Classpath includes the JDK's archives.
	Classpath []PathEntry `json:"classpath"`
	// Options are the compiler's, such as "org.eclipse.jdt.core.compiler.source".
	Options map[string]string `json:"options"`
}

// A PathEntry is a jar or class folder, or else the name of another project.
type PathEntry struct {
	Library string `json:"library,omitempty"`
	Project string `json:"project,omitempty"`
	// Attributes are Eclipse's, such as "module" and "add-exports".
	Attributes map[string]string `json:"attributes,omitempty"`
}

// OpenProject makes a project, or changes it to fit.
func (s *Server) OpenProject(ctx context.Context, spec ProjectSpec) error {
	return s.askSettled(ctx, "openProject", spec, nil)
}

// KeepProjects forgets every project but those named. It deletes no file.
func (s *Server) KeepProjects(ctx context.Context, names []string) error {
	return s.askSettled(ctx, "keepProjects", names, nil)
}

// BuildProject compiles what has changed in one project, and builds no other. With
// full set, it looks at the libraries again and compiles everything. It returns how
// the compiler crashed, or "".
func (s *Server) BuildProject(ctx context.Context, name string, full bool) (crash string, err error) {
	err = s.askSettled(ctx, "buildProject", map[string]any{"project": name, "full": full}, &crash)
	return crash, err
}

func (s *Server) askSettled(ctx context.Context, method string, params, result any) error {
	if err := s.await(ctx, s.settled.done); err != nil {
		return err
	}
	return s.askBundle(ctx, method, params, result)
}
