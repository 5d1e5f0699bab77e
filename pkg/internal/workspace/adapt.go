package workspace

import (
	"context"
	"os"
	"path"
	"slices"

	"jatlas/pkg/internal/compiler/build"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
)

// adapt describes what JDT.LS imported as a model: each output folder is a compilation.
func adapt(ctx context.Context, result *build.Result, in program.Input) (*project.Model, error) {
	model := &project.Model{JDK: result.JDK, Notes: result.Notes, Generation: result.Generation, Diagnostics: map[string][]project.Diagnostic{}}
	for _, note := range result.Gaps {
		model.Gaps = append(model.Gaps, project.Gap{Note: note})
	}
	for file, diagnostics := range result.Diagnostics {
		for _, d := range diagnostics {
			model.Diagnostics[file] = append(model.Diagnostics[file], project.Diagnostic(d))
		}
	}
	for _, m := range result.Modules {
		module := &project.Module{Name: m.Name, Dir: m.Dir, Kind: project.Kind(m.Kind), Selector: m.GradlePath}
		model.Modules = append(model.Modules, module)
		byOutput := map[string]*project.Compilation{}
		for _, r := range m.Roots {
			c := byOutput[r.Output]
			if c == nil {
				c = &project.Compilation{ID: r.Output, Language: project.Java, Test: true, Output: r.Output, Encoding: m.Encoding}
				byOutput[r.Output], module.Compilations = c, append(module.Compilations, c)
			}
			root, files := project.Root{Dir: r.Dir, Path: r.Path, Resources: r.Resources, Generated: r.Generated}, slices.Clone(in.Tree.Under(r.Dir))
			if _, err := os.Stat(r.Path); err == nil && !r.Resources && (r.Generated || len(files) == 0) {
				beyond, err := checkout.Scan(ctx, r.Path, nil, checkout.Options{Only: []string{"."}})
				if err != nil {
					return nil, err
				}
				files = slices.Clone(beyond.Files())
				for i := range files {
					files[i].Path = path.Join(r.Dir, files[i].Path)
				}
			}
			root.Files = slices.DeleteFunc(files, func(f checkout.File) bool {
				return r.Resources || project.LanguageOf(f.Path) == "" || in.Settings.Import.Excludes(f.Path)
			})
			c.Test, c.Roots = c.Test && r.Test, append(c.Roots, root)
		}
		for _, c := range module.Compilations {
			for _, e := range m.TestClasspath {
				if entry := (project.Entry{Path: e.Path, Coordinates: e.Coordinates}); !e.Test || c.Test || len(byOutput) == 1 {
					if e.Module != "" {
						entry = project.Entry{Compilation: e.Path}
					}
					c.Classpath = append(c.Classpath, entry)
				}
			}
		}
	}
	return model, nil
}
