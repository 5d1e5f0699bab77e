package panel

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
	"jatlas/pkg/internal/serve/mcp"
)

// argPrefix keeps a tool's arguments apart from the view's own parameters.
const argPrefix = "arg."

type toolsPage struct {
	*visit
	Tools   []mcp.Tool
	Tool    mcp.Tool
	Problem *problem
	Fields  []toolField
	// Run is nil until the form is posted. An address fills the form in and never runs it.
	Run *toolRun
}

type toolField struct {
	query.Argument
	Parameter, Value, Default string
	// Choices are the values of an enumeration or a boolean.
	Choices []string
}

type toolRun struct {
	mcp.Result
	Bytes int64
	Took  time.Duration
	// Diff is read from a result that is one.
	Diff diff
}

func loadTools(v *visit) any {
	page := toolsPage{visit: v, Tools: v.panel.server.Tools(), Tool: mcp.Tool{Tool: new(query.Tool)}}
	name := v.Here.Get("tool")
	i := slices.IndexFunc(page.Tools, func(t mcp.Tool) bool { return t.Name == name || name == "" })
	if i < 0 {
		page.Problem = v.problemOf(notice.Bad("usage", fmt.Sprintf("there is no tool %q", name), "Choose one from the list."), "")
		return page
	}
	page.Tool = page.Tools[i]
	if v.Here.Get("example") != "" {
		v.Here = exampleOf(v, page.Tool)
	}
	arguments := map[string]any{}
	for _, arg := range page.Tool.Args {
		if arg.Name == mcp.ProjectArg {
			arguments[arg.Name] = v.Project.Root
			continue
		}
		field := newToolField(v, arg)
		if field.Value != "" {
			arguments[arg.Name] = field.Value
		}
		page.Fields = append(page.Fields, field)
	}
	if v.request.Method == http.MethodPost {
		started := time.Now()
		result := v.panel.server.Run(v.request.Context(), page.Tool.Name, arguments)
		page.Run = &toolRun{Result: result, Bytes: int64(len(result.Text)), Took: time.Since(started)}
		if slices.ContainsFunc(refactorings(), func(q query.Registration) bool { return q.Tool.Name == page.Tool.Name }) {
			page.Run.Diff = readDiff(v, result.Text)
		}
	}
	return page
}

func newToolField(v *visit, arg query.Argument) toolField {
	field := toolField{Argument: arg, Parameter: argPrefix + arg.Name, Value: v.Here.Get(argPrefix + arg.Name), Choices: arg.Enum}
	if arg.Type == query.Boolean {
		field.Choices = []string{"true", "false"}
	}
	if arg.Default != nil {
		field.Default = fmt.Sprint(arg.Default)
	}
	return field
}
