package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/pkg/internal/compiler/build"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index"
	"jatlas/pkg/internal/java/archive"
	"jatlas/pkg/internal/notice"
)

// A plan lists a view's classpath entries, each once, and the orders in which
// modules see them. An order's roots are still indexes of entries.
type plan struct {
	entries []plannedEntry
	orders  []graph.Order
	byPath  map[string]int
}

type plannedEntry struct {
	index.Entry
	built build.Entry
	// What is known of the module whose output it is.
	module, dir string
	test        bool
	resources   []string // the folders of the checkout that are copied into it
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

func (p *plan) addLibrary(entry build.Entry) int {
	return p.add(plannedEntry{Entry: index.Entry{Path: entry.Path}, built: entry})
}

func planClasspath(r Request, e extent, state *State) (*plan, error) {
	p := &plan{byPath: map[string]int{}}
	for _, path := range r.Classes {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			return nil, notice.Bad("no-classes", fmt.Sprintf("the compiled code at %s does not exist", path),
				"Build the project first, or name a class folder, a jar, a war or a folder of jars.")
		}
		p.add(givenClasses(path, state))
	}
	for _, module := range state.modules() {
		for _, root := range module.Roots {
			if e == withClasses && root.Output != "" {
				i := p.add(plannedEntry{
					Entry:  index.Entry{Path: root.Output, Own: true, Generation: state.Build.Generation},
					module: module.Name, dir: module.Dir, test: root.Test,
				})
				p.entries[i].test = p.entries[i].test && root.Test
				p.entries[i].resources = append(p.entries[i].resources, root.Dir)
				if webapp := path.Join(module.Dir, "src/main/webapp"); !root.Test && !slices.Contains(p.entries[i].resources, webapp) {
					p.entries[i].resources = append(p.entries[i].resources, webapp)
				}
			}
		}
	}
	for _, module := range state.modules() {
		p.addOrder(graph.Order{Module: module.Name}, module.Classpath)
		p.addOrder(graph.Order{Module: module.Name, Test: true}, module.TestClasspath)
	}
	for _, element := range r.Classpath {
		paths := []string{element}
		if filepath.Base(element) == "*" {
			var err error
			if paths, err = archive.ExpandClasspath("*", filepath.Dir(element)); err != nil {
				return nil, err
			}
		}
		for _, path := range paths {
			i := p.addLibrary(build.Entry{Path: path})
			for o := range p.orders {
				p.orders[o].Roots = append(p.orders[o].Roots, i)
			}
		}
	}
	return p, nil
}

func (p *plan) addOrder(order graph.Order, classpath []build.Entry) {
	for _, entry := range classpath {
		if entry.Module == "" {
			order.Roots = append(order.Roots, p.addLibrary(entry))
		} else if i, ok := p.byPath[entry.Path]; ok {
			order.Roots = append(order.Roots, i)
		}
	}
	p.orders = append(p.orders, order)
}

// givenClasses describes compiled code that the request names. With no build to
// ask, its place says which module it is from, and whether it holds tests: as
// target/test-classes, build/classes/java/test and bin/test do.
func givenClasses(path string, state *State) plannedEntry {
	entry := plannedEntry{Entry: index.Entry{Path: path, Own: true}, built: build.Entry{Path: path}}
	name := filepath.Base(path)
	entry.test = name == "test" || name == "test-classes" || name == "testFixtures" ||
		strings.HasSuffix(name, "Test") || strings.HasSuffix(name, "-tests.jar")
	if state.Tree != nil {
		if relative, err := filepath.Rel(state.Tree.Root(), path); err == nil && filepath.IsLocal(relative) {
			module := state.Sources.ModuleOf(filepath.ToSlash(relative))
			entry.module, entry.dir = module.Name, module.Dir
		}
	}
	return entry
}

// link gives the state the graph of the roots that each entry expanded to, and
// returns what could not be read. The previous graph stands if its inputs do.
func (s *State) link(p *plan, expanded [][]*index.Root, previous *State) (gaps []notice.Note) {
	before := &linked{}
	if previous != nil && previous.Graph != nil {
		before = previous.linked
	}
	l := &linked{resources: readResources(s.Tree, p, before.resources), inputs: make([]*index.Root, 0, len(before.inputs))}

	positions := make(map[*index.Root]int, len(before.inputs))
	leaders := make([]int, 0, len(before.inputs)) // by position: the first entry that leads there
	for i := range p.entries {
		for _, input := range expanded[i] {
			if _, seen := positions[input]; !seen {
				positions[input] = len(l.inputs)
				l.inputs, leaders = append(l.inputs, input), append(leaders, i)
			}
		}
	}
	if s.JDK != nil {
		l.inputs = append(l.inputs, s.JDK.Root)
	}
	for _, input := range l.inputs {
		gaps = append(gaps, input.Notes...)
	}
	if before.resources != nil && slices.Equal(l.inputs, before.inputs) && l.resources.equal(before.resources) &&
		(s.Build == nil || s.Build.Generation == previous.Build.Generation) {
		s.Graph, s.linked = previous.Graph, before
		return gaps
	}

	var roots []*graph.Root
	l.origins = make(map[*graph.Root]Origin, len(l.inputs))
	for position, i := range leaders {
		input, entry := l.inputs[position], p.entries[i]
		root := &graph.Root{Path: input.Path, Units: input.Units}
		built := entry.built
		if input.Path != entry.Path {
			built = build.Entry{Path: input.Path, Coordinates: input.Coordinates}
		}
		if input.Own {
			root.Module, root.Dir, root.Test = entry.module, entry.dir, entry.test
			if unit := l.resources[entry.Path].unit; unit != nil {
				root.Units = append(slices.Clip(root.Units), unit)
			}
		} else {
			root.Origin, root.Library = graph.Library, cmp.Or(built.Coordinates, input.Label)
		}
		roots, l.origins[root] = append(roots, root), Origin{input, built}
	}
	if s.JDK != nil {
		root := &graph.Root{Path: s.JDKHome, Origin: graph.JDK, Units: s.JDK.Root.Units}
		roots, l.origins[root] = append(roots, root), Origin{s.JDK.Root, build.Entry{}}
	}
	orders := make([]graph.Order, len(p.orders))
	for o, order := range p.orders {
		orders[o] = graph.Order{Module: order.Module, Test: order.Test}
		for _, i := range order.Roots {
			for _, input := range expanded[i] {
				orders[o].Roots = append(orders[o].Roots, positions[input])
			}
		}
	}
	s.Graph, s.linked = graph.New(roots, orders, framework.Known{}), l
	return gaps
}
