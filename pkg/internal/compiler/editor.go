package compiler

import (
	"cmp"
	"context"

	"jatlas/jdtls"
	"jatlas/pkg/internal/project"
)

// An Editor works out edits, and compiles a project that has them. Files are named as in
// the model, and offsets count the bytes of their decoded text.
type Editor struct {
	c  *Compiler
	in Input // of the model that the units hold
}

// Edit gives work the compiler to itself. Afterwards the units hold the input's model again.
func (c *Compiler) Edit(ctx context.Context, in Input, work func(*Editor) error) error {
	release, err := c.take(ctx)
	if err != nil {
		return err
	}
	defer release()
	if err := c.catchUp(ctx, in); err != nil {
		return c.explain(err)
	}
	e := &Editor{c, in}
	err = work(e)
	// If the request has been cancelled, the next one does this.
	if e.in.Model != in.Model && ctx.Err() == nil {
		err = cmp.Or(err, c.explain(c.compile(ctx, in)))
	}
	return err
}

// Compile is [Compiler.Compile] for another model. The editor then answers for that one.
func (e *Editor) Compile(ctx context.Context, model *project.Model) (*project.Model, error) {
	e.in.Model = model
	if err := e.c.compile(ctx, e.in); err != nil {
		return nil, e.c.explain(err)
	}
	return e.c.result(e.c.published.Load(), model), nil
}

func (e *Editor) ask(ctx context.Context, work func(*jdtls.Server) error) error {
	return e.c.explain(e.c.withServer(ctx, e.in, e.c.plan.units, work))
}

// copies returns a copy of each of the files that is compiled.
func (e *Editor) copies(files ...string) (all []string) {
	first := map[string]string{}
	for _, u := range e.c.plan.units {
		for name, s := range u.Sources {
			if first[s.File] == "" && (name != u.descriptor || u.named) {
				first[s.File] = u.abs(name)
			}
		}
	}
	for _, file := range files {
		if first[file] != "" {
			all = append(all, first[file])
		}
	}
	return all
}

// byOriginal keys what was found in copies by their files. Generated sources are left
// out, since they follow by themselves.
func byOriginal[T any](p *plan, found map[string][]T) map[string][]T {
	mapped := map[string][]T{}
	for abs, list := range found {
		if file, generated, u := p.original(abs); u != nil && !generated && len(list) > len(mapped[file]) {
			mapped[file] = list
		}
	}
	return mapped
}

// Names is [jdtls.Server.Names].
func (e *Editor) Names(ctx context.Context, files, words []string) (names map[string][]jdtls.Name, err error) {
	if copies := e.copies(files...); copies != nil {
		err = e.ask(ctx, func(server *jdtls.Server) error {
			names, err = server.Names(ctx, copies, words)
			return err
		})
	}
	return byOriginal(e.c.plan, names), err
}

// ChangeSignature is [jdtls.Server.ChangeSignature].
func (e *Editor) ChangeSignature(ctx context.Context, request jdtls.SignatureRequest) (change jdtls.SignatureChange, err error) {
	copies := e.copies(request.Method.File, request.Topmost.File)
	if len(copies) < 2 {
		return jdtls.SignatureChange{Conflict: "its file is not compiled as Java"}, nil
	}
	request.Method.File, request.Topmost.File = copies[0], copies[1]
	err = e.ask(ctx, func(server *jdtls.Server) error {
		change, err = server.ChangeSignature(ctx, request)
		return err
	})
	change.Edits = byOriginal(e.c.plan, change.Edits)
	return change, err
}

// Move is [jdtls.Server.Move].
func (e *Editor) Move(ctx context.Context, files []string, destination string) (edits map[string][]jdtls.Edit, err error) {
	err = e.ask(ctx, func(server *jdtls.Server) error {
		edits, err = server.Move(ctx, e.copies(files...), destination)
		return err
	})
	return byOriginal(e.c.plan, edits), err
}

// Problems is [jdtls.Server.Problems].
func (e *Editor) Problems(ctx context.Context, file string) (problems []jdtls.Problem, err error) {
	if copies := e.copies(file); copies != nil {
		err = e.ask(ctx, func(server *jdtls.Server) error {
			problems, err = server.Problems(ctx, copies[0])
			return err
		})
	}
	return problems, err
}
