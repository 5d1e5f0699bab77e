package cli

import (
	"github.com/spf13/cobra"

	"jatlas/pkg/internal/query"
)

// The commands that judge a change.

func (a *app) diagnosticsCommand() *cobra.Command {
	return a.question(&cobra.Command{
		Use:   "diagnostics [FILE]...",
		Short: "List the compiler's errors and warnings",
		Long:  `Compile the files as they are now, and list errors and warnings. An error exits with 1.`,
		Example: `  jatlas diagnostics
  jatlas diagnostics core/src/main/java/shop/Order.java
  jatlas diagnostics --format github`,
	}, query.GateFormats, func(p project, operands []string) query.Question {
		return query.Diagnostics{Files: each(operands, p.file)}
	})
}

func (a *app) renameCommand() *cobra.Command {
	return a.question(&cobra.Command{
		Use:     "rename SYMBOL NEW",
		Short:   "Print the diff that renames a symbol",
		Long:    `Print the diff that renames a type, method or field everywhere. Nothing is written.`,
		Example: `  jatlas rename Inventory#reserve hold | git apply`,
	}, nil, func(p project, operands []string) query.Question {
		return query.Rename{Symbol: p.symbol(operands[0]), NewName: operands[1]}
	})
}

func (a *app) impactCommand() *cobra.Command {
	var q query.Impact
	cmd := &cobra.Command{
		Use:   "impact [SYMBOL]...",
		Short: "Show what a change affects, and the tests to run",
		Long: `Show the members that the working tree changes, or else the named symbols, with
the entry points that reach them and the tests to run.

The formats maven and gradle print the arguments that run just those tests, and
markdown is a pull-request comment.`,
		Example: `  jatlas impact
  jatlas impact OrderService#place
  jatlas impact --base origin/main --format maven`,
	}
	cmd.Flags().StringVar(&q.Base, "base", "", "compare with the merge base of this git `REV` (default HEAD)")
	return a.question(cmd, query.ImpactFormats, func(p project, operands []string) query.Question {
		q.Symbols = each(operands, p.symbol)
		return q
	})
}

func (a *app) checkCommand() *cobra.Command {
	var q query.Check
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Check the rules in jatlas.toml, and that the code links",
		Long: `Check the rules in jatlas.toml, and find uses that would not link on the real
classpath. A finding that the baseline does not hold exits with 1.`,
		Example: `  jatlas check
  jatlas check --baseline jatlas.baseline --update-baseline
  jatlas check --baseline jatlas.baseline --format sarif > jatlas.sarif`,
	}
	cmd.Flags().StringVar(&q.Baseline, "baseline", "", "accept the findings in this `FILE`")
	cmd.Flags().BoolVar(&q.UpdateBaseline, "update-baseline", false, "write the present findings to the baseline")
	return a.question(cmd, query.GateFormats, func(p project, _ []string) query.Question {
		q.Baseline = p.path(q.Baseline)
		return q
	})
}

func (a *app) upgradeCommand() *cobra.Command {
	return a.question(&cobra.Command{
		Use:   "upgrade OLD NEW",
		Short: "Show what a library upgrade would break",
		Long: `Compare two versions of a library as this project uses it. Each is a jar, or
Maven coordinates. A use that would break exits with 1.`,
		Example: `  jatlas upgrade com.google.guava:guava:20.0 com.google.guava:guava:33.0.0-jre
  jatlas upgrade lib/billing-1.4.jar ../billing/billing-2.0.jar`,
	}, query.GateFormats, func(p project, operands []string) query.Question {
		return query.Upgrade{Old: p.library(operands[0]), New: p.library(operands[1])}
	})
}
