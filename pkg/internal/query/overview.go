package query

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
)

// Overview asks what a project is made of.
type Overview struct{}

func (Overview) declaration() Declaration {
	return Declaration{
		Commands: []Command{{
			Name: "overview", Group: ReadCode,
			Short:    "Show the modules, and count the routes, tables and queues",
			Examples: []string{"jatlas overview"},
		}},
		Tool: &Tool{
			Name: "getOverview", Title: "Get an overview",
			Description: "Start here: the modules with their dependencies and sizes, and the routes, tables and queues.",
			Example:     `{}`,
		},
	}
}

func (Overview) newAnswer() *OverviewAnswer { return new(OverviewAnswer) }

// A ModuleSummary is one module of an overview.
type ModuleSummary struct {
	Name string `json:"name"`
	// DependsOn names the project's modules that are on its classpaths.
	DependsOn []string `json:"dependsOn"`
	// Classes counts its named types outside test code, and Tests its test methods.
	Classes int `json:"classes"`
	Tests   int `json:"tests"`
}

// OverviewAnswer describes a project in a page.
type OverviewAnswer struct {
	Modules []ModuleSummary `json:"modules"`
	Routes  int             `json:"routes"`
	Tables  int             `json:"tables"`
	Queues  int             `json:"queues"`
	// Names are those of the tables and the queues.
	Names []string `json:"names"`
	Outcome
}

func (a *OverviewAnswer) lists() []list { return []list{rowsOf(&a.Modules)} }

func (Overview) answer(ctx context.Context, s *session) (Answer, error) {
	if err := s.compiled(ctx); err != nil {
		return nil, err
	}
	model := s.state.Graph.Model()
	a := &OverviewAnswer{Modules: s.summarizeModules(), Outcome: s.outcome()}
	a.gap(model.Notes...)
	a.gap(s.state.CompileErrors()...)
	a.gap(framework.SchemaNotes(s.state.Graph)...)
	a.note(s.state.ComputedGaps(framework.TablePrefix + framework.Computed)...)
	served := slices.DeleteFunc(model.EntryPoints(), func(e graph.EntryPoint) bool { return !framework.IsRoute(e) || e.Class.Root().Test })
	a.gap(slices.Concat(framework.UnknownPaths(served), framework.LibraryRoutes(s.state.Graph))...)
	routes := map[[2]string]bool{}
	for _, e := range served {
		routes[[2]string{e.Class.Root().Module, e.Label}] = true
	}
	named := func(prefix string) []string {
		return slices.DeleteFunc(model.Names(prefix), func(id string) bool { return id == framework.ComputedFor(id) })
	}
	tables, queues := named(framework.TablePrefix), named(framework.QueuePrefix)
	a.Routes, a.Tables, a.Queues, a.Names = len(routes), len(tables), len(queues), append(tables, queues...)
	return a, nil
}

func (s *session) summarizeModules() []ModuleSummary {
	g, byName, moduleOf := s.state.Graph, map[string]*ModuleSummary{}, map[string]string{}
	summary := func(name string) *ModuleSummary {
		if byName[name] == nil {
			byName[name] = &ModuleSummary{Name: name}
		}
		return byName[name]
	}
	depend := func(from, to string) {
		if m := summary(from); to != "" && to != from && !slices.Contains(m.DependsOn, to) {
			m.DependsOn = append(m.DependsOn, to)
		}
	}
	for module, compilation := range s.state.Model.Compilations() {
		moduleOf[compilation.ID] = module.Name
	}
	for module, compilation := range s.state.Model.Compilations() {
		for _, entry := range compilation.Visible() {
			depend(module.Name, moduleOf[entry.Compilation])
		}
	}
	walker := g.Walker(graph.Options{})
	for t := range g.Types(graph.Project) {
		module := s.state.LineIn(t, 0).Module
		if m := summary(module); !t.Root().Test && !t.Is(segment.Synthetic|segment.Anonymous|segment.Local) && !strings.HasSuffix(t.Name(), "-info") {
			m.Classes++
		}
		if s.state.Model.FlatPath == nil {
			continue
		}
		// With no build to ask, a module depends on those whose classes it names.
		for _, use := range walker.Uses(t) {
			if used, ok := t.Home().Type(use.To.Class); ok && used.Origin() == graph.Project && used.Root() != t.Root() {
				depend(module, s.state.LineIn(used, 0).Module)
			}
		}
	}
	for _, test := range framework.Tests(g) {
		summary(s.state.LineIn(test.Class, 0).Module).Tests++
	}
	var modules []ModuleSummary
	for name := range sortedKeys(byName) {
		slices.Sort(byName[name].DependsOn)
		modules = append(modules, *byName[name])
	}
	return modules
}

// maxNamesShown keeps an overview to a page.
const maxNamesShown = 100

// Text implements [Answer].
func (a *OverviewAnswer) Text() string {
	var b strings.Builder
	for _, m := range a.Modules {
		uses := ""
		if len(m.DependsOn) > 0 {
			uses = "uses " + strings.Join(m.DependsOn, ", ")
		}
		format.WriteRow(&b, 0, m.Name, format.Counted(m.Classes, "class")+", "+format.Counted(m.Tests, "test"), uses)
	}
	fmt.Fprintf(&b, "%s, %s, %s\n", format.Counted(a.Routes, "route"), format.Counted(a.Tables, "table"), format.Counted(a.Queues, "queue"))
	for _, prefix := range []string{framework.TablePrefix, framework.QueuePrefix} {
		var names []string
		for _, id := range a.Names {
			if name, ok := strings.CutPrefix(id, prefix); ok {
				names = append(names, name)
			}
		}
		if extra := len(names) - maxNamesShown; extra > 0 {
			names = append(names[:maxNamesShown], fmt.Sprintf("and %d more", extra))
		}
		if len(names) > 0 {
			format.WriteRow(&b, 1, prefix+" "+strings.Join(names, ", "))
		}
	}
	return b.String()
}
