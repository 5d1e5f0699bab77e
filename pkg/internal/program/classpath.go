package program

import (
	"cmp"
	"path/filepath"
	"slices"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index"
	"jatlas/pkg/internal/java/archive"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/layout"
)

// A plan lists a program's classpath entries, each once, and the orders in which
// compilations see them. An order's roots are still indexes of entries.
type plan struct {
	entries []plannedEntry
	orders  []graph.Order
	byPath  map[string]int
	byID    map[string]int // of a compilation
}

type plannedEntry struct {
	index.Entry
	named project.Entry
	// What is known of the module whose output it is.
	module, dir string
	test        bool
	resources   []project.Root
}

func (p *plan) add(entry plannedEntry) int {
	i, known := p.byPath[entry.Path]
	if !known {
		i = len(p.entries)
		p.byPath[entry.Path] = i
		p.entries = append(p.entries, entry)
	}
	return i
}

func planClasspath(in Input) (*plan, error) {
	p, model := &plan{byPath: map[string]int{}, byID: map[string]int{}}, in.Model
	outputs := map[string]plannedEntry{}
	var listed []project.Entry
	for module, c := range model.Compilations() {
		if c.Output != "" && !in.LibrariesOnly {
			listed = append(listed, project.Entry{Compilation: c.ID})
			outputs[c.ID] = plannedEntry{
				Entry: index.Entry{Path: c.Output, Own: true, Generation: model.Generation}, named: project.Entry{Compilation: c.ID},
				module: module.Name, dir: module.Dir, test: c.Test, resources: layout.ResourceRoots(module, c),
			}
		}
	}
	for _, entry := range slices.Concat(model.FlatPath, listed) {
		if output, ok := outputs[entry.Compilation]; ok {
			p.byID[entry.Compilation] = p.add(output)
		}
	}
	if model.FlatPath == nil {
		for module, c := range model.Compilations() {
			p.addOrder(module, c)
		}
	}
	for _, element := range in.MoreLibraries {
		paths := []string{element}
		if filepath.Base(element) == "*" {
			var err error
			if paths, err = archive.ExpandClasspath("*", filepath.Dir(element)); err != nil {
				return nil, err
			}
		}
		for _, path := range paths {
			i := p.addLibrary(project.Entry{Path: path})
			for o := range p.orders {
				p.orders[o].Roots = append(p.orders[o].Roots, i)
			}
		}
	}
	return p, nil
}

func (p *plan) addLibrary(entry project.Entry) int {
	return p.add(plannedEntry{Entry: index.Entry{Path: entry.Path}, named: entry})
}

func (p *plan) addOrder(module *project.Module, c *project.Compilation) {
	order := graph.Order{Module: module.Name, Test: c.Test}
	for _, entry := range RunPath(module, c) {
		if entry.Compilation == "" {
			order.Roots = append(order.Roots, p.addLibrary(entry))
		} else if i, ok := p.byID[entry.Compilation]; ok {
			order.Roots = append(order.Roots, i)
		}
	}
	p.orders = append(p.orders, order)
}

// RunPath returns the path on which a compilation's code runs, which starts with its
// own classes. Kotlin is compiled against the sources of its module's Java, so those
// classes are on no path that the build records.
func RunPath(module *project.Module, c *project.Compilation) []project.Entry {
	path, visible := []project.Entry{{Compilation: c.ID}}, c.Visible()
	for _, other := range module.Compilations {
		entry := project.Entry{Compilation: other.ID}
		if other.Language != c.Language && other.Test == c.Test && !slices.Contains(visible, entry) {
			path = append(path, entry)
		}
	}
	return append(path, visible...)
}

// link gives the program the graph of the roots that each entry expanded to, and
// returns what could not be read. The previous graph stands if its inputs do.
func (p *Program) link(plan *plan, expanded [][]*index.Root, previous *Program) (gaps []notice.Note) {
	before := &linked{}
	if previous.Graph != nil {
		before = previous.linked
	}
	l := &linked{resources: readResources(p.Tree, plan, before.resources), inputs: make([]*index.Root, 0, len(before.inputs))}

	positions := make(map[*index.Root]int, len(before.inputs))
	leaders := make([]int, 0, len(before.inputs)) // by position: the first entry that leads there
	for i := range plan.entries {
		for _, input := range expanded[i] {
			if _, seen := positions[input]; !seen {
				positions[input] = len(l.inputs)
				l.inputs, leaders = append(l.inputs, input), append(leaders, i)
			}
		}
	}
	if p.JDK != nil {
		l.inputs = append(l.inputs, p.JDK.Root)
	}
	for _, input := range l.inputs {
		gaps = append(gaps, input.Notes...)
	}
	if before.resources != nil && slices.Equal(l.inputs, before.inputs) && l.resources.equal(before.resources) &&
		p.Model.Generation == previous.Model.Generation {
		p.Graph, p.linked = previous.Graph, before
		return gaps
	}

	var roots []*graph.Root
	l.origins = make(map[*graph.Root]Origin, len(l.inputs))
	for position, i := range leaders {
		input, entry := l.inputs[position], plan.entries[i]
		root := &graph.Root{Path: input.Path, Units: input.Units}
		named := entry.named
		if input.Path != entry.Path {
			named = project.Entry{Compilation: named.Compilation, Path: input.Path, Coordinates: input.Coordinates}
		}
		if input.Own {
			root.Module, root.Dir, root.Test = entry.module, entry.dir, entry.test
			if unit := l.resources[entry.Path].unit; unit != nil {
				root.Units = append(slices.Clip(root.Units), unit)
			}
		} else {
			root.Origin, root.Library = graph.Library, cmp.Or(named.Coordinates, input.Label)
		}
		roots, l.origins[root] = append(roots, root), Origin{input, named}
	}
	if p.JDK != nil {
		root := &graph.Root{Path: p.JDKHome, Origin: graph.JDK, Units: p.JDK.Root.Units}
		roots, l.origins[root] = append(roots, root), Origin{p.JDK.Root, project.Entry{}}
	}
	orders := make([]graph.Order, len(plan.orders))
	for o, order := range plan.orders {
		orders[o] = graph.Order{Module: order.Module, Test: order.Test}
		for _, i := range order.Roots {
			for _, input := range expanded[i] {
				orders[o].Roots = append(orders[o].Roots, positions[input])
			}
		}
	}
	p.Graph, p.linked = graph.New(roots, orders, framework.Known{}), l
	return gaps
}
