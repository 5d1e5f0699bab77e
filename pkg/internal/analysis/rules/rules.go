// Package rules checks a project against its jatlas.toml.
//
// A use is one declaration or method naming another type or member. A finding is
// one breach of a rule. A baseline is a file of findings that are accepted.
//
// Not seen: inlined constants and annotations kept only in source, which leave
// no trace in a class file, and whatever the call graph does not see.
package rules

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"jatlas/pkg/internal/analysis/linkage"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
)

// The names of the built-in checks.
const (
	Unused  = "unused"
	Linkage = "linkage"
)

// A Finding is one breach of a rule.
type Finding struct {
	Rule, Message string
	From, To      string
	// Type, Method, Field and Line say where it is. For a declaration Line is 0,
	// and Method or Field is set if the declaration is a member's.
	Type   graph.Type
	Method graph.Method
	Field  string
	Line   int
	Chain  []graph.Edge
	// At, if it has a file, says where it is in their place.
	At program.Location

	// target stands for To in a baseline, when To may vary while the breach stays.
	target string
	// minor marks an edge of a cycle that is not among the lightest to cut.
	minor bool
}

// A Report is all that the rules found, before a baseline is applied.
type Report struct {
	Findings []Finding
	// Gaps are what the walks could not follow.
	Gaps []graph.Gaps
	// Doubts are the links to computed targets that may break a rule.
	Doubts []graph.Link
}

type checker struct {
	Report
	state  *program.Program
	walker *graph.Walker
}

// Check applies a state's rules, and the built-in checks that are selected.
func Check(ctx context.Context, state *program.Program, selected config.Check) (*Report, error) {
	c := &checker{state: state, walker: state.Graph.Walker(graph.Options{})}
	for _, rule := range state.Settings.Rules {
		check := c.forbidden
		if rule.NoCycles != "" {
			check = c.cycles
		}
		if err := check(ctx, rule); err != nil {
			return nil, err
		}
	}
	if selected.Unused {
		if err := c.unused(ctx); err != nil {
			return nil, err
		}
	}
	if selected.Wiring {
		for _, check := range wiringRules {
			check(c)
		}
	}
	if selected.Linkage {
		c.dangling()
		unlinked, err := linkage.Check(ctx, state.Graph)
		if err != nil {
			return nil, err
		}
		for _, f := range unlinked {
			c.Findings = append(c.Findings, Finding{
				Rule: Linkage, Message: f.Message(), From: f.From, To: f.To, Type: f.Type, Method: f.Method, Line: f.Line, Chain: f.Chain,
			})
		}
	}
	slices.SortStableFunc(c.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
	})
	return &c.Report, nil
}

// matchesNothing is the error for a pattern that is most likely misspelt.
func matchesNothing(rule config.Rule, key, pattern, among string) error {
	return notice.Bad("empty-rule",
		fmt.Sprintf("%s:%d: in the rule %q, %s = %q matches nothing in %s", config.FileName, rule.LineOf(key), rule.Name, key, pattern, among),
		`Correct the pattern or remove it. A package with those below it is written "shop.web..".`)
}

func malformed(rule config.Rule, key, pattern string, cause error) error {
	return notice.Bad("bad-pattern",
		fmt.Sprintf("%s:%d: in the rule %q, %s = %q is not a pattern: %v", config.FileName, rule.LineOf(key), rule.Name, key, pattern, cause),
		`Write it like "shop.web..", "shop.(*)..", "shop.Order", "shop.Order#total(int)" or "@Entity".`)
}

// subjects returns the project's classes that pass a test. Rules are about the
// product, so test code counts only when nothing else passes.
func (c *checker) subjects(test func(graph.Type) bool) []graph.Type {
	var product, tests []graph.Type
	for t := range c.state.Graph.Types(graph.Project) {
		switch {
		case !test(t):
		case t.Root().Test:
			tests = append(tests, t)
		default:
			product = append(product, t)
		}
	}
	if len(product) > 0 {
		return product
	}
	return tests
}
