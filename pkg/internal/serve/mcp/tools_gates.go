package mcp

import (
	"jatlas/pkg/internal/analysis/rules"
	"jatlas/pkg/internal/query"
)

// The tools that judge a change.

func analyzeImpact() Tool {
	return Tool{
		Name:  "analyzeImpact",
		Title: "Find what a change affects",
		Description: "List the members that the working tree changes, the routes and other entry points that reach them, and the tests to run, " +
			"each with the chain of calls that explains it. Give symbols to ask before editing.",
		Args: []Arg{
			{Name: "base", Type: String, Description: "Compare with the merge base of this git revision. By default HEAD, which gives the uncommitted changes."},
			{Name: "symbols", alias: "symbol", Type: Array, Description: "Take these types, methods or fields as the change, in place of a diff."},
			formatArg(query.ImpactFormats, "markdown is a pull-request comment; maven and gradle are the arguments that run just the selected tests."),
		},
		Example: `{"base": "origin/main"}`,
		run: func(c *call) (reply, error) {
			return c.reply(query.Impact{Base: c.text("base"), Symbols: c.texts("symbols")})
		},
	}
}

func checkProject() Tool {
	return Tool{
		Name:  "checkProject",
		Title: "Check the project's rules",
		Description: "Check the rules in jatlas.toml (forbidden uses, package cycles, unused code), and find uses that would not link " +
			"on the real classpath. It writes nothing unless updateBaseline is set, which replaces the baseline.",
		Args: []Arg{
			{Name: "baseline", Type: String, Description: "A file of accepted findings, inside the project, such as jatlas.baseline. Only new findings are listed."},
			{Name: "updateBaseline", Type: Boolean, Description: "Accept the present findings by writing the baseline. Set it only if the user asks."},
			formatArg(query.GateFormats, "text, or a report for a CI system."),
		},
		Writes:  true,
		Example: `{}`,
		run: func(c *call) (reply, error) {
			baseline, err := c.project.Baseline(c.text("baseline"))
			if err != nil {
				return reply{}, err
			}
			update := c.flag("updateBaseline")
			if update && baseline != "" {
				// What can be refused without the build is refused before it.
				if err := rules.CheckBaselineTarget(c.project.Root, baseline, nil); err != nil {
					return reply{}, err
				}
			}
			return c.reply(query.Check{Baseline: baseline, UpdateBaseline: update, ByClient: update})
		},
	}
}

func analyzeUpgrade() Tool {
	return Tool{
		Name:  "analyzeUpgrade",
		Title: "Find what a library upgrade breaks",
		Description: "Compare two versions of a library as this project uses it. Lists the uses that would break, with file:line, " +
			"the newly deprecated ones, and the library methods that the project reaches whose code changed.",
		Args: []Arg{
			{Name: "old", Type: String, Required: true, Description: "The version in use: a jar, or group:artifact:version."},
			{Name: "new", Type: String, Required: true, Description: "The version to move to, in the same form."},
			formatArg(query.GateFormats, "text, or a report for a CI system."),
		},
		Downloads: true,
		Example:   `{"old": "com.google.guava:guava:20.0", "new": "com.google.guava:guava:33.0.0-jre"}`,
		run:       func(c *call) (reply, error) { return c.reply(query.Upgrade{Old: c.text("old"), New: c.text("new")}) },
	}
}
