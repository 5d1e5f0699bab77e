package cli

import (
	"github.com/spf13/cobra"

	"jatlas/pkg/internal/query"
)

// The commands that read code.

func (a *app) searchCommand() *cobra.Command {
	var q query.Search
	cmd := &cobra.Command{
		Use:   "search NAME",
		Short: "Find types in the project, its libraries and the JDK",
		Long: `Find types by their simple or qualified name, in which * stands for any text.

Before the first import ends, a name that matches in the project or the JDK is
answered at once, without the libraries. --wait waits for them.`,
		Example: `  jatlas search OrderService
  jatlas search 'shop.web.*Controller'
  jatlas search OrdServ --fuzzy`,
	}
	cmd.Flags().BoolVar(&q.Fuzzy, "fuzzy", false, "match substrings and camel humps in any letter case, best first")
	return a.question(cmd, nil, func(_ project, operands []string) query.Question {
		q.Name = operands[0]
		return q
	})
}

func (a *app) sourceCommand() *cobra.Command {
	var q query.Source
	cmd := &cobra.Command{
		Use:   "source TYPE",
		Short: "Print a type's source, decompiled if there is none",
		Long: `Print a type's source: from the project, a sources jar or the JDK's src.zip, or
else decompiled and marked so. --limit and --offset count lines.`,
		Example: `  jatlas source shop.OrderService
  jatlas source java.util.ArrayList --method add --method remove`,
	}
	cmd.Flags().StringSliceVar(&q.Methods, "method", nil, "print only the methods with this `NAME` (repeatable)")
	return a.question(cmd, nil, func(p project, operands []string) query.Question {
		q.Type = p.symbol(operands[0])
		return q
	})
}

func (a *app) describeCommand() *cobra.Command {
	return a.question(&cobra.Command{
		Use:   "describe SYMBOL",
		Short: "Show a symbol's signature, Javadoc, members and hierarchy",
		Example: `  jatlas describe Inventory
  jatlas describe 'OrderService#place(Order)'`,
	}, nil, func(p project, operands []string) query.Question {
		return query.Describe{Symbol: p.symbol(operands[0])}
	})
}

func (a *app) methodsCommand() *cobra.Command {
	var q query.Methods
	cmd := &cobra.Command{
		Use:   "methods [TYPE]",
		Short: "List the methods of a type, a package or the project",
		Example: `  jatlas methods OrderService
  jatlas methods shop.web --keyword create`,
	}
	cmd.Flags().StringVar(&q.Keyword, "keyword", "", "list only the methods whose full name holds this `TEXT`")
	return a.question(cmd, nil, func(_ project, operands []string) query.Question {
		if len(operands) > 0 {
			q.Type = operands[0]
		}
		return q
	})
}

func (a *app) referencesCommand() *cobra.Command {
	return a.question(&cobra.Command{
		Use:   "references SYMBOL",
		Short: "List where the source mentions a symbol",
		Long: `List every mention of a type, method or field in the project's source, inlined
constants and annotation uses included. It needs the import, so not --classes.`,
		Example: `  jatlas references Order#id`,
	}, nil, func(p project, operands []string) query.Question {
		return query.References{Symbol: p.symbol(operands[0])}
	})
}
