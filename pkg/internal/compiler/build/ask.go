package build

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"jatlas/jdtls"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/checkout"
)

// Decompile returns Java source for one top-level class. Classes holds it and
// those nested in it, by binary name. It uses the server that is running, or
// else one that opens no project, so nothing of the project runs. The input
// needs no Tree.
func (b *Builder) Decompile(ctx context.Context, in Input, classes map[string][]byte) (string, error) {
	release, err := b.take(ctx, in.Progress)
	if err != nil {
		return "", err
	}
	defer release()
	if b.session != nil && b.supervisor.Status().PID == 0 {
		b.stop(ended())
	}
	var options jdtls.Options
	if b.session != nil {
		options = b.session.options
	} else if options, err = b.baseOptions(ctx, in, filepath.Join(b.dir, "decompiler")); err != nil {
		return "", err
	}
	var text string
	err = b.supervisor.Do(ctx, options, func(server *jdtls.Server) (err error) {
		text, err = server.Decompile(ctx, classes)
		return err
	})
	return text, b.explain(err)
}

// A Place is a position in a source file, by its File. The column counts UTF-16
// code units.
type Place struct {
	File string
	jdtls.Position
}

// ask runs work with a server that has the project as it is now.
func (b *Builder) ask(ctx context.Context, in Input, work func(*jdtls.Server) error) error {
	release, err := b.take(ctx, in.Progress)
	if err != nil {
		return err
	}
	defer release()
	return b.explain(b.compile(ctx, in, work))
}

// Diagnostics is Build, with every warning in the result.
func (b *Builder) Diagnostics(ctx context.Context, in Input) (*Result, error) {
	release, err := b.take(ctx, in.Progress)
	if err != nil {
		return nil, err
	}
	defer release()
	if _, ok := b.Current(ctx, in); !ok || b.state.Outcome.WarningsUnheard {
		if err := b.compile(ctx, in, func(*jdtls.Server) error { return nil }); err != nil {
			return nil, b.explain(err)
		}
	}
	return b.state.result, nil
}

// References returns the uses, in the project's sources, of what is named at a
// place, in no order.
func (b *Builder) References(ctx context.Context, in Input, at Place) ([]Place, error) {
	var places []Place
	err := b.ask(ctx, in, func(server *jdtls.Server) (err error) {
		places, err = b.references(ctx, server, at)
		return err
	})
	return places, err
}

func (b *Builder) references(ctx context.Context, server *jdtls.Server, at Place) ([]Place, error) {
	found, err := server.References(ctx, b.mirror.Path(at.File), at.Position)
	var places []Place
	for _, use := range found {
		if file, ok := b.mirror.Rel(use.Path); ok {
			places = append(places, Place{file, use.Start})
		}
	}
	return places, err
}

// ReferencesByName is References for what no source of the project declares: a
// member of a library, or one that is implicit or generated. link spells it as
// Javadoc would, such as "java.util.List#add(int,java.lang.Object)", and is
// looked up from each of the modules whose names are given.
func (b *Builder) ReferencesByName(ctx context.Context, in Input, link string, modules []string) ([]Place, error) {
	const opening = "/** {@link "
	name, _, _ := strings.Cut(link, "(")
	column := len(utf16.Encode([]rune(opening+name[:strings.LastIndexAny(name, ".#")+1]))) + 1
	var places []Place
	err := b.ask(ctx, in, func(server *jdtls.Server) error {
		places = nil
		for _, module := range b.state.result.Modules {
			roots := slices.DeleteFunc(slices.Clone(module.Roots), func(r Root) bool { return r.Resources || r.Generated })
			if !slices.Contains(modules, module.Name) || len(roots) == 0 {
				continue
			}
			root := roots[max(0, slices.IndexFunc(roots, func(r Root) bool { return r.Test }))] // tests see the most
			// The server finds references only from a position, so it is given one.
			probe := path.Join(root.Dir, "JatlasProbe.java")
			found, err := b.withFile(ctx, server, probe, opening+link+"} */ class JatlasProbe {}\n", func() ([]Place, error) {
				at := Place{probe, jdtls.Position{Line: 1, Column: column}}
				found, err := b.references(ctx, server, at)
				if err != nil || len(found) > 0 {
					return found, err
				}
				// A name that was not understood has no references either.
				if hover, err := server.Hover(ctx, b.mirror.Path(probe), at.Position); err != nil || hover != "" {
					return nil, err
				}
				return nil, notice.Failed("not-searchable", fmt.Sprintf("JDT.LS cannot look up %s from module %s", link, module.Name),
					`Ask for its "callers" instead.`)
			})
			if err != nil {
				return err
			}
			places = append(places, slices.DeleteFunc(found, func(p Place) bool { return p.File == probe })...)
		}
		return nil
	})
	return places, err
}

// withFile lets the server see a source that is never compiled.
func (b *Builder) withFile(ctx context.Context, server *jdtls.Server, file, text string, work func() ([]Place, error)) ([]Place, error) {
	if err := b.mirror.Lend(file, []byte(text)); err != nil {
		return nil, err
	}
	defer func() {
		_ = os.Remove(b.mirror.Path(file))
		b.session.unsent = append(b.session.unsent, file)
		soon, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = b.tell(soon, server, false) // or else before the next compile
	}()
	if err := server.Changed(ctx, jdtls.Changes{Created: []string{b.mirror.Path(file)}}); err != nil {
		return nil, err
	}
	return work()
}

// Rename returns the changes that would rename what is named at a place, by
// File. Generated sources are left out, since they follow by themselves.
func (b *Builder) Rename(ctx context.Context, in Input, at Place, newName string) (*jdtls.Refactoring, error) {
	mapped := &jdtls.Refactoring{Edits: map[string][]jdtls.Edit{}, Moves: map[string]string{}}
	err := b.ask(ctx, in, func(server *jdtls.Server) error {
		refactoring, err := server.Rename(ctx, b.mirror.Path(at.File), at.Position, newName)
		if err != nil {
			return err
		}
		own := func(abs string) (string, bool) {
			file, ok := b.mirror.Rel(abs)
			module := b.state.Import.Model.moduleOf(file)
			return file, ok && module != nil && !slices.ContainsFunc(module.Roots, func(r Root) bool { return r.Generated && checkout.Holds(r.Dir, file) })
		}
		for abs, edits := range refactoring.Edits {
			if file, ok := own(abs); ok {
				mapped.Edits[file] = edits
			}
		}
		for from, to := range refactoring.Moves {
			if file, ok := own(from); ok {
				mapped.Moves[file], _ = b.mirror.Rel(to)
			}
		}
		return nil
	})
	return mapped, err
}
