package compiler

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"jatlas/internal/owned"
	"jatlas/jdtls"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
)

// Decompile returns Java source for one top-level class. Classes holds it and
// those nested in it, by binary name. It uses the server that is running, or
// else one that opens no project, so nothing of the project runs. The input
// needs no Model.
func (c *Compiler) Decompile(ctx context.Context, in Input, classes map[string][]byte) (string, error) {
	release, err := c.take(ctx)
	if err != nil {
		return "", err
	}
	defer release()
	if err := owned.Claim(c.dir); err != nil {
		return "", c.explain(err)
	}
	if c.session != nil && c.supervisor.Status().PID == 0 {
		c.stop(ended())
	}
	var options jdtls.Options
	if c.session != nil {
		options = c.session.options
	} else if options, err = c.serverOptions(ctx, in, "decompiler"); err != nil {
		return "", err
	}
	var text string
	err = c.supervisor.Do(ctx, options, func(server *jdtls.Server) (err error) {
		text, err = server.Decompile(ctx, classes)
		return err
	})
	return text, c.explain(err)
}

// A Place is a position in a source file, by its File. The column counts UTF-16
// code units.
type Place struct {
	File string
	jdtls.Position
}

// ask runs work with a server that has every unit as it is now.
func (c *Compiler) ask(ctx context.Context, in Input, work func(*jdtls.Server) error) error {
	release, err := c.take(ctx)
	if err != nil {
		return err
	}
	defer release()
	if err = c.catchUp(ctx, in); err == nil && len(c.plan.units) > 0 {
		err = c.withServer(ctx, in, c.plan.units, work)
	}
	return c.explain(err)
}

// catchUp makes the plan and the units fit a model, for a question to JDT.LS. The caller has the turn.
func (c *Compiler) catchUp(ctx context.Context, in Input) error {
	c.RequireEclipse()
	if _, current := c.Current(ctx, in.Model); current {
		return c.replan(ctx, in)
	}
	return c.compile(ctx, in)
}

// StartServer leaves a JDT.LS running with the project as it is now, though no
// question needs one yet. A model with no Java gets none.
func (c *Compiler) StartServer(ctx context.Context, in Input) error {
	return c.ask(ctx, in, func(*jdtls.Server) error { return nil })
}

// copiesOf returns the absolute path of a File in each unit that compiles it.
func (p *plan) copiesOf(file string) (copies []string) {
	for _, u := range p.units {
		for name, s := range u.Sources {
			if s.File == file {
				copies = append(copies, u.abs(name))
			}
		}
	}
	return copies
}

// original returns the path that a copy, or a folder of copies, stands for. The
// unit is nil for any other path.
func (p *plan) original(abs string) (file string, generated bool, _ *unit) {
	for _, u := range p.units {
		name, ok := u.nameOf(abs)
		if !ok {
			continue
		}
		if below, ok := strings.CutPrefix(name, generatedFolder+"/"); ok {
			return path.Join(processorDir(u.module, u.compilation), below), true, u
		}
		for i, root := range u.compilation.Roots {
			if below, ok := strings.CutPrefix(name, rootFolder(i)+"/"); ok {
				return path.Join(root.Dir, below), root.Generated, u
			}
		}
	}
	return "", false, nil
}

// uses collects the places that searches find, each once.
type uses struct {
	places []Place
	seen   map[Place]bool
	units  map[*unit]bool // those that have any
}

func newUses() *uses { return &uses{seen: map[Place]bool{}, units: map[*unit]bool{}} }

func (s *uses) add(p *plan, found []jdtls.Location) {
	for _, use := range found {
		file, _, u := p.original(use.Path)
		if place := (Place{file, use.Start}); u != nil {
			if s.units[u] = true; !s.seen[place] {
				s.seen[place], s.places = true, append(s.places, place)
			}
		}
	}
}

// References returns the uses, in the project's sources, of what is named at a
// place, in no order.
func (c *Compiler) References(ctx context.Context, in Input, at Place) ([]Place, error) {
	all := newUses()
	err := c.ask(ctx, in, func(server *jdtls.Server) error {
		for _, abs := range c.plan.copiesOf(at.File) {
			found, err := server.References(ctx, abs, at.Position)
			if err != nil {
				return err
			}
			all.add(c.plan, found)
		}
		return nil
	})
	return all.places, err
}

// ReferencesByName is References for what no source of the project declares: a
// member of a library, or one that is implicit or generated. link spells it as
// Javadoc would, such as "java.util.List#add(int,java.lang.Object)", and is
// looked up from each of the modules whose names are given.
func (c *Compiler) ReferencesByName(ctx context.Context, in Input, link string, modules []string) ([]Place, error) {
	all := newUses()
	err := c.ask(ctx, in, func(server *jdtls.Server) error {
		understood := map[*project.Module]bool{}
		for _, u := range slices.Backward(c.plan.units) {
			if !slices.Contains(modules, u.module.Name) || len(u.Sources) == 0 {
				continue
			}
			known := all.units[u] // An earlier search has covered it.
			if !known {
				found, ok, err := c.probe(ctx, server, u, link)
				if err != nil {
					return err
				}
				all.add(c.plan, found)
				known = ok
			}
			understood[u.module] = understood[u.module] || known
		}
		for _, module := range in.Model.Modules {
			if known, asked := understood[module]; asked && !known {
				return notice.Failed("not-searchable", fmt.Sprintf("JDT.LS cannot look up %s from module %s", link, module.Name),
					`Ask for its "callers" instead.`)
			}
		}
		return nil
	})
	return all.places, err
}

// probe searches from a source that has only a link, since the server finds
// references only from a position.
func (c *Compiler) probe(ctx context.Context, server *jdtls.Server, u *unit, link string) (found []jdtls.Location, understood bool, err error) {
	const opening = "/** {@link "
	name, _, _ := strings.Cut(link, "(")
	at := jdtls.Position{Line: 1, Column: len(utf16.Encode([]rune(opening+name[:strings.LastIndexAny(name, ".#")+1]))) + 1}
	file := filepath.Join(u.abs(probeFolder), "JatlasProbe.java")
	if err := writeFile(file, []byte(opening+link+"} */ class JatlasProbe {}\n")); err != nil {
		return nil, false, err
	}
	defer func() {
		_ = os.Remove(file)
		if u.refresh(ctx, server, probeFolder) != nil {
			u.untold = true
		}
	}()
	if err := u.refresh(ctx, server, probeFolder); err != nil {
		return nil, false, err
	}
	if found, err = server.References(ctx, file, at); err != nil || len(found) > 0 {
		return found, true, err
	}
	// A name that was not understood has no references either.
	hover, err := server.Hover(ctx, file, at)
	return nil, hover != "", err
}
