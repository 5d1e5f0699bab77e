package mcp

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
)

// A Tool is an MCP tool as a server offers it.
type Tool struct {
	*query.Tool
	// Args are all of its arguments, the common ones last.
	Args []query.Argument

	run func(*call) (reply, error)
	// inJSON marks a tool whose failures are JSON too.
	inJSON bool
}

// ProjectArg names the argument that chooses among the served projects.
const ProjectArg = "project"

// commonArguments are those that belong to no question. Every tool has the
// first three; a question's declaration says whether its tool has the others.
type commonArguments struct {
	Limit   int    `arg:"limit" help:"rows to return, whatever their size. By default, as many as fit a short answer"`
	Offset  int    `arg:"offset" help:"rows to skip"`
	Project string `arg:"project" brief:"The project: its folder's name, or an absolute path in it."`
	Wait    bool   `arg:"wait"`
	Format  string `arg:"format"`
}

// declareTools returns the tools that the questions declare, and analyzeCallGraph.
func declareTools(config Config) []Tool {
	var tools []Tool
	for _, offer := range query.OfferedTools(query.Questions()) {
		tools = append(tools, Tool{Tool: offer.Tool, Args: offer.AllArguments(), run: func(c *call) (reply, error) { return c.reply(offer) }})
	}
	tools = append(tools, analyzeCallGraph(config))
	common := slices.DeleteFunc(query.ToolArguments(commonArguments{}), func(arg query.Argument) bool {
		return arg.Meaning() == "" || arg.Name == ProjectArg && len(config.Projects) == 1
	})
	for i := range tools {
		tools[i].Args = append(tools[i].Args, common...)
	}
	return tools
}

func (t Tool) wire() mcp.Tool {
	schema := mcp.ToolInputSchema{Type: "object", Properties: map[string]any{}}
	for _, arg := range t.Args {
		property := map[string]any{"type": arg.Type}
		if arg.Brief != "" {
			property["description"] = arg.Brief
		}
		if arg.Type == query.Array {
			property["items"] = map[string]any{"type": query.String}
		}
		if arg.Enum != nil {
			property["enum"] = arg.Enum
		}
		if arg.Default != nil {
			property["default"] = arg.Default
		}
		if arg.Required {
			schema.Required = append(schema.Required, arg.Name)
		}
		schema.Properties[arg.Name] = property
	}
	hints := mcp.ToolAnnotation{
		Title:           t.Title,
		ReadOnlyHint:    new(!t.Writes && !t.RunsCode),
		DestructiveHint: new(t.Writes || t.RunsCode),
		OpenWorldHint:   new(t.Downloads || t.RunsCode),
	}
	if !*hints.ReadOnlyHint { // MCP gives it no meaning for the others
		hints.IdempotentHint = new(!t.RunsCode)
	}
	return mcp.Tool{Name: t.Name, Description: t.Description, InputSchema: schema, Annotations: hints}
}

// parse reads arguments as models and forms really send them: any type as a
// string, and null or "" for one that is not meant. A name that the tool lacks
// is refused, because ignoring it would answer another question.
func (t Tool) parse(given map[string]any) (map[string]any, error) {
	// One client entry should work whether one project is served or several.
	declared := append(slices.Clone(t.Args), query.Argument{Name: ProjectArg, Type: query.String})
	parsed := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		value := given[name]
		if value == nil || value == "" {
			continue
		}
		i := slices.IndexFunc(declared, func(a query.Argument) bool { return name != "" && (a.Name == name || a.Alias == name) })
		if i < 0 {
			err := notice.Bad("usage", fmt.Sprintf("%s has no argument %q", t.Name, name), "Use only the candidates.")
			for _, arg := range t.Args {
				err.Candidates = append(err.Candidates, arg.Name)
			}
			return nil, err
		}
		arg := declared[i]
		var ok bool
		if parsed[arg.Name], ok = convert(arg, value); !ok {
			spelled, _ := json.Marshal(value)
			return nil, notice.Bad("usage", fmt.Sprintf("%q cannot be %s", name, clip(string(spelled), 80)), "Give "+expected(arg)+".")
		}
	}
	for _, arg := range t.Args {
		switch {
		case parsed[arg.Name] != nil:
		case arg.Required:
			return nil, notice.Bad("usage", fmt.Sprintf("%s needs the argument %q", t.Name, arg.Name), "Call it like this: "+t.Example+".")
		case arg.Default != nil:
			parsed[arg.Name] = arg.Default
		}
	}
	return parsed, nil
}

func expected(a query.Argument) string {
	switch {
	case a.Enum != nil:
		return "one of: " + strings.Join(a.Enum, ", ")
	case a.Type == query.Integer:
		return "a whole number, 0 or more"
	case a.Type == query.Boolean:
		return "true or false"
	case a.Type == query.Array:
		return "an array of strings"
	}
	return "a string"
}

func convert(a query.Argument, value any) (any, bool) {
	spelled := strings.TrimSpace(fmt.Sprint(value))
	switch a.Type {
	case query.Integer:
		n, err := strconv.ParseFloat(spelled, 64)
		return int(min(n, math.MaxInt32)), err == nil && n >= 0 && n == math.Trunc(n)
	case query.Boolean:
		b, err := strconv.ParseBool(spelled)
		return b, err == nil
	case query.Array:
		return stringList(value)
	}
	_, isString := value.(string)
	return spelled, isString && (a.Enum == nil || slices.Contains(a.Enum, spelled))
}

// stringList reads an array, the JSON of one, or items between commas or line ends.
func stringList(value any) ([]string, bool) {
	var list []string
	text, isString := value.(string)
	if !isString {
		data, err := json.Marshal(value)
		ok := err == nil && json.Unmarshal(data, &list) == nil
		return list, ok
	}
	if json.Unmarshal([]byte(text), &list) == nil {
		return list, true
	}
	list = nil
	nesting, start := 0, 0
	for i, r := range text + "\n" {
		switch {
		case r == '(':
			nesting++
		case r == ')':
			nesting--
		case r == '\n' || r == ',' && nesting == 0:
			if item := strings.TrimSpace(text[start:i]); item != "" {
				list = append(list, item)
			}
			start = i + 1
		}
	}
	return list, true
}
