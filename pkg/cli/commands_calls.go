package cli

import (
	"github.com/spf13/cobra"

	"jatlas/pkg/internal/query"
)

// The commands that follow calls.

const scopeHelp = `

Scopes:
  project    walk the project's code; calls into libraries are leaves, and calls
             into the JDK are only counted
  libraries  walk libraries too
  all        also list the calls into the JDK`

func walkFlags(cmd *cobra.Command, walk *query.Walk, depth int) {
	flags := cmd.Flags()
	flags.IntVar(&walk.Depth, "depth", depth, "walk `N` levels, nearest first; 0 is unlimited")
	choice(cmd, (*string)(&walk.Scope), "scope", []string{"project", "libraries", "all"}, "the `SCOPE` of the walk")
	flags.BoolVar(&walk.Wide, "wide", false, "also dispatch calls whose named receiver is a JDK type")
	flags.BoolVar(&walk.Overrides, "overrides", false, "let a named method also mean the project's methods that override it")
	flags.BoolVar(&walk.ExcludeTests, "exclude-tests", false, "leave out test code")
	flags.StringSliceVar(&walk.Include, "include", nil, "walk only this `PACKAGE` and those below it (repeatable)")
	flags.StringSliceVar(&walk.Exclude, "exclude", nil, "stay out of this `PACKAGE` and those below it (repeatable)")
}

func (a *app) callersCommand() *cobra.Command {
	return a.callsCommand(query.Callers, &cobra.Command{
		Use:   "callers SYMBOL",
		Short: "Show who calls a method",
		Long: `Show who calls a method, as a tree with each call's file:line. Calls through
interfaces, lambdas and frameworks are followed, and entry points are marked.` + scopeHelp,
		Example: `  jatlas callers OrderRepository#save
  jatlas callers OrderService.java:31 --depth 0 --exclude-tests
  jatlas callers Inventory --depth 3 --format mermaid`,
	})
}

func (a *app) calleesCommand() *cobra.Command {
	return a.callsCommand(query.Callees, &cobra.Command{
		Use:   "callees SYMBOL",
		Short: "Show what a method calls",
		Long:  `Show what a method calls, as a tree with each call's file:line.` + scopeHelp,
		Example: `  jatlas callees OrderService#place --depth 2
  jatlas callees OrderService#place --scope all
  jatlas callees OrderController --depth 0 --format dot | dot -Tsvg > calls.svg`,
	})
}

func (a *app) callsCommand(direction query.Direction, cmd *cobra.Command) *cobra.Command {
	q := query.Calls{Direction: direction}
	walkFlags(cmd, &q.Walk, 1)
	return a.question(cmd, query.CallFormats, func(p project, operands []string) query.Question {
		q.Symbol = p.symbol(operands[0])
		return q
	})
}

func (a *app) pathCommand() *cobra.Command {
	var q query.Path
	cmd := &cobra.Command{
		Use:     "path FROM TO",
		Short:   "Show how calls lead from one method to another",
		Long:    `Show chains of calls from one symbol to another, shortest first.` + scopeHelp,
		Example: `  jatlas path OrderController#create OrderRepository#save`,
	}
	walkFlags(cmd, &q.Walk, 0)
	return a.question(cmd, query.CallFormats, func(p project, operands []string) query.Question {
		q.From, q.To = p.symbol(operands[0]), p.symbol(operands[1])
		return q
	})
}

func (a *app) entryPointsCommand() *cobra.Command {
	var q query.EntryPoints
	cmd := &cobra.Command{
		Use:   "entrypoints",
		Short: "List routes, main methods, listeners and tests",
		Example: `  jatlas entrypoints --exclude-tests
  jatlas entrypoints --kind http --keyword /orders`,
	}
	cmd.Flags().StringSliceVar(&q.Kinds, "kind", nil, "list only this `KIND`, such as http, main or test (repeatable)")
	cmd.Flags().StringVar(&q.Keyword, "keyword", "", "list only those whose route or method holds this `TEXT`")
	cmd.Flags().BoolVar(&q.ExcludeTests, "exclude-tests", false, "leave out test code")
	return a.question(cmd, nil, func(project, []string) query.Question { return q })
}
