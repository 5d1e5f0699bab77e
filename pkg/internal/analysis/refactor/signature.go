package refactor

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"jatlas/jdtls"
	"jatlas/pkg/internal/analysis/mention"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
)

const cannotRefactor = "cannot-refactor"

// Signature gives a method or a constructor a new header, and each caller the defaults of new parameters.
func (c *Change) Signature(ctx context.Context, m graph.Method, header string, defaults map[string]string) error {
	asked, methods := mention.OfMethod(m), family(m)
	if err := c.requireWritten(asked, cannotRefactor); err != nil {
		return err
	}
	topmost := m
	for _, other := range methods {
		if err := c.refuseName(asked, mention.OfMethod(other), other.Name(), cannotRefactor); err != nil {
			return err
		}
		if slices.Contains(m.Overridden(), other) && len(other.Overridden()) == 0 && mention.IsWritten(c.before, mention.OfMethod(other)) {
			topmost = other
		}
	}
	change, err := c.bench.ChangeSignature(ctx, jdtls.SignatureRequest{Method: c.declared(m), Topmost: c.declared(topmost), Header: header, Defaults: defaults})
	switch {
	case err != nil:
		return err
	case change.Mistake != "":
		return notice.Bad("bad-header", fmt.Sprintf("%q cannot be the header of %s: %s", header, m.ID(), change.Mistake),
			`Give a header such as "void place(Order order, int count)", and a default such as count=1 for each new parameter.`)
	case change.Conflict != "":
		c.wouldBreak(c.before.Locate(m.Node()), "%s", change.Conflict)
	default:
		if err := c.draftSignature(ctx, methods, change); err != nil {
			return err
		}
	}
	if len(c.breaks) == 0 {
		if err := c.judge(ctx, reshaping); err != nil {
			return err
		}
	}
	return c.refusal("the new header of "+m.ID(), "Change the header, or first change those places.")
}

func (c *Change) declared(m graph.Method) jdtls.Declared {
	file, _, decl := mention.Declaration(c.before, mention.OfMethod(m))
	return jdtls.Declared{File: file, Offset: decl.NameSpan.Start}
}

func (c *Change) draftSignature(ctx context.Context, methods []graph.Method, change jdtls.SignatureChange) error {
	m, renamed := methods[0], new(newNames)
	c.draft.editAll(change.Edits)
	name, word := change.Name, m.Name()
	if word == symbol.Constructor {
		name, word = word, change.Name
	}
	renamed.addSimple(mention.OfMethod(m), name)
	mentions := mention.Outside(c.before, renamed.symbols)
	if name != m.Name() {
		for _, s := range renamed.symbols {
			if err := c.refuseName(mention.OfMethod(m), s, name, cannotRefactor); err != nil && !change.ArgumentsChange {
				return err
			}
		}
		c.keepQuery(m, name)
		c.respell(renamed, mentions)
	} else if change.ArgumentsChange {
		c.doubt(mentions)
	}
	if change.ArgumentsChange {
		c.checkUnseenCallers(methods, mentions)
	}
	if len(change.Words) > 0 && !change.ArgumentsChange {
		c.checkParameterNames(methods)
	}
	return c.resolve(ctx, slices.Collect(maps.Keys(change.Edits)), []string{word}, append(change.Words, change.Name))
}

// checkUnseenCallers looks for the callers whose arguments no edit can change.
func (c *Change) checkUnseenCallers(methods []graph.Method, mentions []mention.Mention) {
	g := c.before.Graph
	for _, m := range mentions {
		if m.Certainty == mention.Bound && m.Binding.Spelling != framework.AsBean && !c.isMapper(m.Of.Method) {
			c.wouldBreak(m.Location, "this calls %s with the parameters that it has now", m.Of.Name())
		}
	}
	for _, m := range methods {
		at := c.before.Locate(m.Node())
		switch {
		case framework.IsDerivedQuery(g, m):
			c.wouldBreak(at, "the query of %s is derived from its name and parameters; first write the query out", m.Name())
		case c.isMapper(m) && !framework.NamesEachParameter(m):
			c.wouldBreak(at, "the statement of %s knows its parameters by their number and order; first name each in an annotation", m.Name())
		case c.isMapper(m):
			c.Gaps = append(c.Gaps, notice.Notef("framework-caller", "The statement of %s is not changed; check that it fits the new parameters.", m.ID()))
		case framework.IsCalledUnseen(g, m):
			c.Gaps = append(c.Gaps, notice.Notef("framework-caller", "A framework may call %s, at %s; check that it can supply the new parameters.", m.ID(), at.Place()))
		}
	}
}

// checkParameterNames doubts a new name where a framework may go by the old one.
func (c *Change) checkParameterNames(methods []graph.Method) {
	for _, m := range methods {
		if framework.IsCalledUnseen(c.before.Graph, m) || len(m.Code().Annotations()) > 0 || c.isMapper(m) {
			c.Gaps = append(c.Gaps, notice.Notef("framework-caller", "A framework may know the parameters of %s by their names; check %s.", m.ID(), c.before.Locate(m.Node()).Place()))
		}
	}
}

// isMapper reports whether a call of m runs a statement.
func (c *Change) isMapper(m graph.Method) bool {
	links := slices.Collect(c.before.Graph.Model().Links(m.Node(), graph.ToCallees))
	return m.Is(segment.Abstract) && slices.ContainsFunc(links, func(link graph.Link) bool { return link.Kind == framework.SQL })
}
