package program

import (
	"slices"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
)

// A BuildSummary says what was recorded of one build.
type BuildSummary struct {
	Kind string `json:"kind"` // maven, gradle, eclipse or plain
	Dir  string `json:"dir"`
	// Tool is the program that ran, and Log the file with its output. Both are ""
	// if none did.
	Tool string `json:"tool"`
	Log  string `json:"log"`
	// LeftOut names the plugins and tasks that were not run.
	LeftOut []string        `json:"leftOut"`
	Modules []ModuleSummary `json:"modules"`
	// Gaps say what failed in it, or in the project as a whole.
	Gaps []notice.Note `json:"gaps"`
}

// A ModuleSummary lists a module's compilations.
type ModuleSummary struct {
	Name         string               `json:"name"`
	Dir          string               `json:"dir"`
	Compilations []CompilationSummary `json:"compilations"`
}

// A CompilationSummary describes one run of a compiler.
type CompilationSummary struct {
	Name     string `json:"name"`
	Language string `json:"language"`
	Test     bool   `json:"test"`
	Release  int    `json:"release"`
	Sources  int    `json:"sources"`
	// Output is the folder of its classes.
	Output string `json:"output"`
	// State is Compiled, or else "errors", "guessed", "gap" or "gap upstream".
	State string `json:"state"`
}

// Compiled is the state of a compilation with nothing amiss.
const Compiled = "compiled"

// Builds describes the builds of a program that has a graph.
func (p *Program) Builds() []BuildSummary {
	var builds []BuildSummary
	for _, build := range p.Model.Builds {
		summary := BuildSummary{
			Kind: string(build.Kind), Dir: build.Dir, Tool: build.Tool, Log: build.Log,
			LeftOut: append([]string{}, build.LeftOut...), Modules: []ModuleSummary{}, Gaps: []notice.Note{},
		}
		for _, module := range p.Model.Modules {
			// The Eclipse projects of a checkout are read as one build.
			if module.Kind == project.Eclipse && build.Kind == project.Eclipse || module.Kind != project.Eclipse && module.BuildDir == build.Dir {
				summary.Modules = append(summary.Modules, p.summarizeModule(module))
				for _, c := range module.Compilations {
					for _, gap := range p.GapsOf(c.ID) {
						if !slices.Contains(summary.Gaps, gap) {
							summary.Gaps = append(summary.Gaps, gap)
						}
					}
				}
			}
		}
		builds = append(builds, summary)
	}
	return builds
}

func (p *Program) summarizeModule(module *project.Module) ModuleSummary {
	summary := ModuleSummary{Name: module.Name, Dir: module.Dir, Compilations: []CompilationSummary{}}
	for _, c := range module.Compilations {
		one := CompilationSummary{Name: c.Name, Language: c.Language, Test: c.Test, Release: c.Release, Output: c.Output, State: Compiled}
		for _, root := range c.Roots {
			one.Sources += len(root.Files)
			for _, file := range root.Files {
				if p.hasErrors(file.Path) {
					one.State = "errors"
				}
			}
		}
		switch {
		case c.Guessed:
			one.State = "guessed"
		case slices.ContainsFunc(p.Model.Gaps, func(gap project.Gap) bool { return slices.Contains(gap.Compilations, c.ID) }):
			one.State = "gap"
		case len(p.GapsOf(c.ID)) > 0:
			one.State = "gap upstream"
		}
		summary.Compilations = append(summary.Compilations, one)
	}
	return summary
}
