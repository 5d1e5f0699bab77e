package panel

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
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
	Example address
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
}

func loadTools(v *visit) any {
	page := toolsPage{visit: v, Tools: v.panel.server.Tools(), Tool: mcp.Tool{Tool: new(query.Tool)}}
	name := v.Here.Get("tool")
	i := slices.IndexFunc(page.Tools, func(t mcp.Tool) bool { return t.Name == name || name == "" })
	if i < 0 {
		page.Problem = v.Problem(notice.Bad("usage", fmt.Sprintf("there is no tool %q", name), "Choose one from the list."), "")
		return page
	}
	page.Tool = page.Tools[i]
	page.Example = exampleOf(v, page.Tool)
	arguments := map[string]any{}
	for _, arg := range page.Tool.Args {
		if arg.Name == mcp.ProjectArg {
			arguments[arg.Name] = v.Project.Root
			continue
		}
		field := toolField{Argument: arg, Parameter: argPrefix + arg.Name, Value: v.Here.Get(argPrefix + arg.Name), Choices: arg.Enum}
		if arg.Type == query.Boolean {
			field.Choices = []string{"true", "false"}
		}
		if arg.Default != nil {
			field.Default = fmt.Sprint(arg.Default)
		}
		if field.Value != "" {
			arguments[arg.Name] = field.Value
		}
		page.Fields = append(page.Fields, field)
	}
	if v.request.Method == http.MethodPost {
		started := time.Now()
		result := v.panel.server.Run(v.request.Context(), page.Tool.Name, arguments)
		page.Run = &toolRun{Result: result, Bytes: int64(len(result.Text)), Took: time.Since(started)}
	}
	return page
}

// exampleOf returns the form as the tool's example fills it in.
func exampleOf(v *visit, tool mcp.Tool) address {
	filled := v.Go("tools", "tool", tool.Name)
	var arguments map[string]any
	_ = json.Unmarshal([]byte(tool.Example), &arguments)
	for name, value := range arguments {
		if items, isList := value.([]any); isList {
			texts := make([]string, len(items))
			for i, item := range items {
				texts[i] = fmt.Sprint(item)
			}
			value = strings.Join(texts, ", ")
		}
		filled = filled.With(argPrefix+name, value)
	}
	return filled
}
