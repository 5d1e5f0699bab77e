package web

import (
	"fmt"
	"path/filepath"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/query"
)

// A Project is one project that a server answers for.
type Project struct {
	Root    string // absolute
	Service query.Service
}

// Confine returns the absolute path of a file that a client names, or "" for none.
// Unlike the command line's user, a client may name only a file in the project.
// The noun says what the file is for.
func (p Project) Confine(noun, name string) (string, error) {
	if name == "" {
		return "", nil
	}
	// The system would take "link/.." for the folder above the link's target.
	path := filepath.Clean(name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.Root, path)
	}
	if !p.holds(path) {
		return "", notice.Bad("usage", fmt.Sprintf("the %s %s is outside the project", noun, path), "Give a path inside the project.")
	}
	return path, nil
}

// holds reports whether an absolute path lies in the project, once the links in
// as much of it as exists are followed.
func (p Project) holds(path string) bool {
	for path = filepath.Clean(path); ; path = filepath.Dir(path) {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return checkout.HoldsAbs(p.Root, resolved)
		}
		if filepath.Dir(path) == path {
			return false
		}
	}
}

// Projects are those that one server answers for.
type Projects []Project

// Roots returns their folders.
func (projects Projects) Roots() []string {
	roots := make([]string, len(projects))
	for i, p := range projects {
		roots[i] = p.Root
	}
	return roots
}

// Find finds a served project by its folder's name, its root or a path in it.
func (projects Projects) Find(name string) (Project, error) {
	if name == "" && len(projects) == 1 {
		return projects[0], nil
	}
	var found []Project
	for _, p := range projects {
		switch {
		case filepath.IsAbs(name) && p.holds(name):
			if found == nil || len(p.Root) > len(found[0].Root) {
				found = []Project{p}
			}
		case name == filepath.Base(p.Root):
			found = append(found, p)
		}
	}
	if len(found) == 1 {
		return found[0], nil
	}
	message := fmt.Sprintf("%q does not name exactly one project that is served", name)
	if name == "" {
		message = "several projects are served, and the call names none"
	}
	err := notice.Bad("no-project", message, `Give the argument "project" one of the candidates.`)
	err.Candidates = projects.Roots()
	return Project{}, err
}
