package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"jatlas/pkg/internal/java/archive"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/query"
)

// A project is what the options name, with nothing left relative to the working
// directory, which the project's owner does not share.
type project struct {
	root    string
	workDir string
	options query.Options
}

// locate finds the project named dir, or with "" the one around the working
// directory. If optional, or with --classes, the working directory may stand in.
func (a *app) locate(dir string, optional bool) (project, error) {
	p := project{options: a.options}
	var err error
	if p.workDir, err = os.Getwd(); err != nil {
		return p, notice.Failed("no-project", "cannot read the working directory: "+err.Error(), "Change to a folder that exists.")
	}
	if dir != "" {
		p.root, err = checkout.RootOf(dir)
	} else if p.root, err = checkout.RootAround(p.workDir); err != nil && (optional || len(a.classes) > 0) {
		p.options.View.NoProject = true
		p.root, err = filepath.EvalSymlinks(p.workDir)
	}
	if err != nil {
		return p, err
	}
	for _, path := range a.classes {
		if path == "" {
			return p, notice.Bad("usage", "--classes is empty", "Give it a class folder, a jar, a war or a folder of jars.")
		}
		p.options.View.Classes = append(p.options.View.Classes, p.path(path))
	}
	for _, spec := range a.classpath {
		paths, err := archive.ExpandClasspath(spec, p.workDir)
		if err != nil {
			return p, notice.Bad("bad-classpath", fmt.Sprintf("--classpath %s: %v", spec, err), "Spell it as for java -cp, or as @file.")
		}
		p.options.View.Classpath = append(p.options.View.Classpath, paths...)
	}
	return p, nil
}

// path makes a path absolute. It starts at the working directory, unless it
// exists only in the project, as the paths in answers do.
func (p project) path(name string) string {
	if name == "" {
		return ""
	}
	if !exists(name) && !filepath.IsAbs(name) && exists(filepath.Join(p.root, name)) {
		return filepath.Join(p.root, name)
	}
	if abs, err := filepath.Abs(name); err == nil {
		return abs
	}
	return name
}

// file spells a file of the project as answers do, and leaves any other name alone.
func (p project) file(name string) string {
	abs := p.path(name)
	dir, err := filepath.EvalSymlinks(filepath.Dir(abs))
	if err != nil || !exists(abs) {
		return name
	}
	if rel, err := filepath.Rel(p.root, filepath.Join(dir, filepath.Base(abs))); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return name
}

// symbol respells the file of a symbol written as File.java:31 or File.java:31:7.
func (p project) symbol(name string) string {
	file, position, found := strings.Cut(name, ".java:")
	line, _, _ := strings.Cut(position, ":")
	if _, err := strconv.Atoi(line); !found || err != nil {
		return name
	}
	return p.file(file+".java") + ":" + position
}

// library makes a jar's path absolute, and leaves Maven coordinates alone.
func (p project) library(name string) string {
	if strings.Count(name, ":") >= 2 && !exists(name) {
		return name
	}
	return p.path(name)
}

// respell rewrites each argument of a question's draft that may hold a path.
func (p project) respell(draft any) {
	byKind := map[query.Kind]func(string) string{
		query.KindSymbol: p.symbol, query.KindFile: p.file, query.KindPath: p.path, query.KindLibrary: p.library,
	}
	for _, arg := range query.Arguments(draft) {
		if respell := byKind[arg.Kind]; respell != nil {
			for _, text := range arg.Texts(draft) {
				*text = respell(*text)
			}
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
