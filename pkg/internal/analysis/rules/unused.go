package rules

import (
	"context"
	"slices"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
)

// unused reports the methods that no entry point reaches, tests included, or
// their class when none of its code is reached.
func (c *checker) unused(ctx context.Context) error {
	g := c.state.Graph
	if len(g.Model().EntryPoints()) == 0 {
		return notice.Bad("empty-rule", "the project has no entry point, so all of it would be unused",
			"Include its tests, or turn the check off in "+config.FileName+".")
	}
	walker := g.Walker(graph.Options{Safe: true, Possible: graph.WalkPossible})
	reach, err := walker.Reach(ctx, walker.NodesFor(calledFromOutside(g, walker)...), graph.ToCallees)
	if err != nil {
		return err
	}
	c.Gaps = append(c.Gaps, walker.Gaps)
	reached := map[graph.Method]bool{}
	for n := range reach.Nodes {
		reached[n.Method] = true
	}
	for t := range g.Types(graph.Project) {
		var dead []graph.Method
		alive := t.Is(segment.Interface)
		for m := range t.Methods() {
			if alive = alive || reached[m]; !reached[m] && c.isWritten(m) {
				dead = append(dead, m)
			}
		}
		// A local class that is dead is so because the method around it is.
		if len(dead) == 0 || !alive && t.Is(segment.Anonymous|segment.Local) {
			continue
		}
		if !alive && !hasConstant(t) {
			c.Findings = append(c.Findings, Finding{Rule: Unused, From: t.Name(), Type: t, Message: "no entry point reaches any code of " + t.Name()})
			continue
		}
		for _, m := range dead {
			c.Findings = append(c.Findings, Finding{Rule: Unused, From: m.ID(), Type: t, Method: m, Message: "no entry point reaches " + symbol.Short(m.ID())})
		}
	}
	return nil
}

func calledFromOutside(g *graph.Snapshot, walker *graph.Walker) (methods []graph.Method) {
	for _, entry := range g.Model().EntryPoints() {
		methods = append(methods, entry.Method)
	}
	for _, managed := range framework.ManagedTypes(g) {
		methods = append(methods, managed.Methods...)
	}
	for _, test := range framework.Tests(g) {
		methods = append(append(methods, test.Method), slices.Concat(test.Fixtures, test.Given(walker))...)
	}
	for _, providers := range g.Providers() {
		for _, provider := range providers {
			for _, t := range g.Named(provider) {
				methods = append(methods, walker.Implied(t)...)
			}
		}
	}
	return slices.DeleteFunc(methods, func(m graph.Method) bool { return m.Type.Origin() != graph.Project })
}

// hasConstant reports whether other code may use t without naming it in bytecode.
func hasConstant(t graph.Type) bool {
	for i := range t.Class().NumFields() {
		if _, constant := t.Class().Field(i).Constant(); constant && !t.Class().Field(i).Flags().Has(segment.Private) {
			return true
		}
	}
	return false
}

// isWritten reports whether m has code that someone could delete. A private
// constructor with no parameters is there so that it cannot be called.
func (c *checker) isWritten(m graph.Method) bool {
	bare := m.Name() == symbol.Constructor && m.Descriptor() == "()V"
	if m.Generated() || m.Is(segment.Abstract) || m.Name() == symbol.ClassInitializer || bare && m.Is(segment.Private) {
		return false
	}
	file, ok := c.state.FileOf(m.Type)
	if !ok || !file.IsJava() {
		ofEveryEnum := m.Name() == "values" || m.Name() == "valueOf" || m.Name() == symbol.Constructor
		return !bare && !m.Type.Is(segment.Record) && (!m.Type.Is(segment.Enum) || !ofEveryEnum)
	}
	parsed, err := c.state.Sources.Outline(file)
	if err != nil || file.Generated {
		return false
	}
	first, _ := m.Code().Lines()
	decl := parsed.FindMethod(m.Type.Name(), m.Name(), m.Descriptor(), first)
	return decl != nil && (decl.Kind == outline.Method || decl.Kind == outline.Constructor)
}
