package mcp

import "jatlas/pkg/internal/query"

// The tools that read and edit code.

func symbolArg(what string) Arg {
	return Arg{Name: "symbol", Type: String, Required: true,
		Description: what + ": Type, Type#member, Type#method(ParamType) or path/File.java:LINE. Simple type names work."}
}

func formatArg(formats []string, description string) Arg {
	return Arg{Name: "format", Type: String, Enum: formats, Default: formats[0], Description: description}
}

func waitArg() Arg {
	return Arg{Name: "wait", Type: Boolean, Description: "Wait for the first import instead of answering early without the libraries."}
}

func searchJavaTypes() Tool {
	return Tool{
		Name:  "searchJavaTypes",
		Title: "Search Java types",
		Description: "Find classes, interfaces, enums, records and annotations by name, in the project, its libraries and the JDK. " +
			"Gives each one's qualified name, and its file:line or library.",
		Args: []Arg{
			{Name: "name", Type: String, Required: true, Description: "A simple or qualified type name. * stands for any text."},
			{Name: "matchMode", Type: String, Enum: []string{"strict", "fuzzy"}, Default: "strict",
				Description: "strict is the exact name. fuzzy is substring and camel humps in any letter case, best first."},
			waitArg(),
		},
		Example: `{"name": "OrderService"}`,
		run: func(c *call) (reply, error) {
			return c.reply(query.Search{Name: c.text("name"), Fuzzy: c.text("matchMode") == "fuzzy"})
		},
	}
}

func getSourceCodeByFQN() Tool {
	return Tool{
		Name:  "getSourceCodeByFQN",
		Title: "Read a type's source",
		Description: "Read the source of a type of the project, a library or the JDK. A type with no source is decompiled. " +
			"Give methodNames to read only those methods of a large class. Rows are lines.",
		Args: []Arg{
			{Name: "fullyQualifiedName", Type: String, Required: true, Description: "The type, such as java.util.Map.Entry. A simple name works if it fits one type."},
			{Name: "methodNames", Type: Array, Description: "Only every overload of exactly these names, with Javadoc, annotations and line ranges."},
			waitArg(),
		},
		Downloads: true,
		Example:   `{"fullyQualifiedName": "java.util.ArrayList", "methodNames": ["add"]}`,
		run: func(c *call) (reply, error) {
			r, err := c.reply(query.Source{Type: c.text("fullyQualifiedName"), Methods: c.texts("methodNames")})
			r.budget = sourceBudget
			return r, err
		},
	}
}

func describeSymbol() Tool {
	return Tool{
		Name:  "describeSymbol",
		Title: "Describe a symbol",
		Description: "Get the signature, Javadoc and annotations of a type, method or field. For a type, also its members, " +
			"supertypes and subtypes; for a method, what it overrides and its implementations. Shorter than the source.",
		Args:    []Arg{symbolArg("What to describe")},
		Example: `{"symbol": "shop.Inventory"}`,
		run:     func(c *call) (reply, error) { return c.reply(query.Describe{Symbol: c.text("symbol")}) },
	}
}

func findReferences() Tool {
	return Tool{
		Name:  "findReferences",
		Title: "Find references",
		Description: "Find every mention of a type, method or field in the project's source, inlined constants and annotation uses included. " +
			"Grouped by enclosing member, with each source line. For who calls a method, traceCalls is quicker.",
		Args:    []Arg{symbolArg("What to look for")},
		Example: `{"symbol": "shop.Order#id"}`,
		run:     func(c *call) (reply, error) { return c.reply(query.References{Symbol: c.text("symbol")}) },
	}
}

func getDiagnostics() Tool {
	return Tool{
		Name:  "getDiagnostics",
		Title: "Get compiler errors",
		Description: "Compile the files as they are saved now, and list errors and warnings. " +
			"Call it after an edit, without files, to see errors in dependent files too.",
		Args: []Arg{
			{Name: "files", alias: "file", Type: Array, Description: "Only these files, relative to the project. By default, all."},
			formatArg(query.GateFormats, "text, or a report for a CI system."),
		},
		Example: `{}`,
		run:     func(c *call) (reply, error) { return c.reply(query.Diagnostics{Files: c.texts("files")}) },
	}
}

func previewRename() Tool {
	return Tool{
		Name:  "previewRename",
		Title: "Preview a rename",
		Description: "Get the diff that renames a type, method or field everywhere, overrides included. " +
			"Nothing is written: apply it with git apply. Rows are lines.",
		Args: []Arg{
			symbolArg("What to rename"),
			{Name: "new", alias: "newName", Type: String, Required: true, Description: "The new simple name."},
		},
		Example: `{"symbol": "Inventory#reserve", "new": "hold"}`,
		run: func(c *call) (reply, error) {
			return c.reply(query.Rename{Symbol: c.text("symbol"), NewName: c.text("new")})
		},
	}
}
