package mcp

import (
	"cmp"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
)

// The tools that follow calls.

func traceCalls() Tool {
	symbol := symbolArg("Where to start")
	symbol.Required = false
	return Tool{
		Name:  "traceCalls",
		Title: "Trace callers, callees or a path",
		Description: "Show who calls a method, what it calls, or how calls lead from one method to another, as a tree with file:line. " +
			"Follows interfaces, overrides, lambdas, Spring events and MyBatis mappers, and marks the routes and tests that it reaches. " +
			"Give symbol for callers or callees, or from and to for paths.",
		Args: []Arg{
			symbol,
			{Name: "direction", alias: "command", Type: String, Enum: []string{"callers", "callees", "path"}, Description: "By default path if to is given, else callers."},
			{Name: "from", Type: String, Description: "The symbol at which a path starts."},
			{Name: "to", Type: String, Description: "The symbol at which a path ends."},
			{Name: "depth", Type: Integer, Description: "Levels to walk, nearest first; 0 is unlimited. By default 1, and 0 for a path."},
			{Name: "scope", Type: String, Enum: []string{"project", "libraries", "all"}, Default: "project",
				Description: "project walks the project's code, libraries walks libraries too, and all also lists calls into the JDK."},
			{Name: "wide", Type: Boolean, Description: "Also dispatch calls whose named receiver is a JDK type, such as Runnable#run."},
			{Name: "overrides", Type: Boolean, Description: "Let a named method also mean the project's methods that override it."},
			{Name: "excludeTests", Type: Boolean, Description: "Leave out test code."},
			{Name: "include", Type: Array, Description: "Walk only these packages and those below them."},
			{Name: "exclude", Type: Array, Description: "Stay out of these packages and those below them."},
			formatArg(query.CallFormats, "text is a tree; dot and mermaid are pictures."),
		},
		Example: `{"symbol": "OrderRepository#save", "direction": "callers", "depth": 3}`,
		run:     runTraceCalls,
	}
}

func runTraceCalls(c *call) (reply, error) {
	walk := query.Walk{
		Depth: c.number("depth"), Scope: query.Scope(c.text("scope")), Wide: c.flag("wide"), Overrides: c.flag("overrides"),
		ExcludeTests: c.flag("excludeTests"), Include: c.texts("include"), Exclude: c.texts("exclude"),
	}
	start, direction := cmp.Or(c.text("from"), c.text("symbol")), c.text("direction")
	switch {
	case start == "":
		return reply{}, notice.Bad("usage", "traceCalls has nowhere to start", `Give "symbol", or "from" and "to".`)
	case c.has("to") && direction == "callers":
		return reply{}, notice.Bad("usage", "a path follows calls forwards", `Give the caller as "from" and the callee as "to", with no direction.`)
	case c.has("to") || direction == "path" || c.has("from") && direction == "":
		return c.reply(query.Path{From: start, To: c.text("to"), Walk: walk})
	}
	if !c.has("depth") {
		walk.Depth = 1
	}
	return c.reply(query.Calls{Symbol: start, Direction: cmp.Or(query.Direction(direction), query.Callers), Walk: walk})
}

func listEntryPoints() Tool {
	return Tool{
		Name:  "listEntryPoints",
		Title: "List entry points",
		Description: "List where the project's code is entered from outside: HTTP routes with verb and full path, main methods, " +
			"listeners, scheduled and lifecycle methods, and tests. Use it to find the handler of a URL.",
		Args: []Arg{
			{Name: "kind", alias: "kinds", Type: Array, Description: "Only these kinds, such as http, main or test."},
			{Name: "keyword", Type: String, Description: "A part of the route or of the method's name."},
			{Name: "excludeTests", Type: Boolean, Description: "Leave out test code."},
		},
		Example: `{"kind": ["http"], "keyword": "/orders"}`,
		run: func(c *call) (reply, error) {
			return c.reply(query.EntryPoints{Kinds: c.texts("kind"), Keyword: c.text("keyword"), ExcludeTests: c.flag("excludeTests")})
		},
	}
}
