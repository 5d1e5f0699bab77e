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
)

// A Tool is the one declaration of an MCP tool.
type Tool struct {
	Name        string
	Title       string
	Description string
	Args        []Arg
	// Writes is set if a call can replace or delete something: a file, or the cache.
	Writes bool
	// Downloads is set if a call can ask for a download: of a library, its sources or
	// the project's dependencies.
	Downloads bool
	// Example is the JSON of a typical call's arguments.
	Example string

	run func(*call) (reply, error)
	// inJSON marks a tool whose failures are JSON too.
	inJSON bool
}

// An ArgType is the JSON Schema type of an argument.
type ArgType string

// The types of arguments. An array holds strings, and an integer is not negative.
const (
	String  ArgType = "string"
	Integer ArgType = "integer"
	Boolean ArgType = "boolean"
	Array   ArgType = "array"
)

// An Arg is one argument of a tool.
type Arg struct {
	Name        string
	Type        ArgType
	Description string
	Required    bool
	Enum        []string
	Default     any

	// alias is another name that is accepted.
	alias string
}

const projectArg = "project"

func declareTools(config Config) []Tool {
	common := []Arg{
		{Name: "limit", Type: Integer, Description: "Rows to return, whatever their size. By default, as many as fit a short answer."},
		{Name: "offset", Type: Integer, Description: "Rows to skip."},
	}
	if len(config.Projects) > 1 {
		common = append(common, Arg{Name: projectArg, Type: String, Description: "The project: its folder's name, or an absolute path in it."})
	}
	tools := []Tool{
		searchJavaTypes(), getSourceCodeByFQN(), describeSymbol(), findReferences(), traceCalls(), listEntryPoints(),
		analyzeCallGraph(config), getDiagnostics(), previewRename(), analyzeImpact(), checkProject(), analyzeUpgrade(),
	}
	for i := range tools {
		tools[i].Args = append(tools[i].Args, common...)
	}
	return tools
}

func (t Tool) wire() mcp.Tool {
	schema := mcp.ToolInputSchema{Type: "object", Properties: map[string]any{}}
	for _, arg := range t.Args {
		property := map[string]any{"type": arg.Type, "description": arg.Description}
		if arg.Type == Array {
			property["items"] = map[string]any{"type": String}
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
	return mcp.Tool{Name: t.Name, Description: t.Description, InputSchema: schema, Annotations: mcp.ToolAnnotation{
		Title:           t.Title,
		ReadOnlyHint:    new(!t.Writes),
		DestructiveHint: new(t.Writes),
		IdempotentHint:  new(true),
		OpenWorldHint:   new(t.Downloads),
	}}
}

// args are a call's arguments, checked against the declaration and with its defaults.
type args map[string]any

func (a args) has(name string) bool       { return a[name] != nil }
func (a args) text(name string) string    { v, _ := a[name].(string); return v }
func (a args) number(name string) int     { v, _ := a[name].(int); return v }
func (a args) flag(name string) bool      { v, _ := a[name].(bool); return v }
func (a args) texts(name string) []string { v, _ := a[name].([]string); return v }

// parse reads arguments as models and forms really send them: any type as a
// string, and null or "" for one that is not meant. A name that the tool lacks
// is refused, because ignoring it would answer another question.
func (t Tool) parse(given map[string]any) (args, error) {
	// One client entry should work whether one project is served or several.
	declared := append(slices.Clone(t.Args), Arg{Name: projectArg, Type: String})
	parsed := args{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		value := given[name]
		if value == nil || value == "" {
			continue
		}
		i := slices.IndexFunc(declared, func(a Arg) bool { return name != "" && (a.Name == name || a.alias == name) })
		if i < 0 {
			err := notice.Bad("usage", fmt.Sprintf("%s has no argument %q", t.Name, name), "Use only the candidates.")
			for _, arg := range t.Args {
				err.Candidates = append(err.Candidates, arg.Name)
			}
			return nil, err
		}
		arg := declared[i]
		var ok bool
		if parsed[arg.Name], ok = arg.convert(value); !ok {
			spelled, _ := json.Marshal(value)
			return nil, notice.Bad("usage", fmt.Sprintf("%q cannot be %s", name, clip(string(spelled), 80)), "Give "+arg.expected()+".")
		}
	}
	for _, arg := range t.Args {
		switch {
		case parsed.has(arg.Name):
		case arg.Required:
			return nil, notice.Bad("usage", fmt.Sprintf("%s needs the argument %q", t.Name, arg.Name), "Call it like this: "+t.Example+".")
		case arg.Default != nil:
			parsed[arg.Name] = arg.Default
		}
	}
	return parsed, nil
}

func (a Arg) expected() string {
	switch {
	case a.Enum != nil:
		return "one of: " + strings.Join(a.Enum, ", ")
	case a.Type == Integer:
		return "a whole number, 0 or more"
	case a.Type == Boolean:
		return "true or false"
	case a.Type == Array:
		return "an array of strings"
	}
	return "a string"
}

func (a Arg) convert(value any) (any, bool) {
	spelled := strings.TrimSpace(fmt.Sprint(value))
	switch a.Type {
	case Integer:
		n, err := strconv.ParseFloat(spelled, 64)
		return int(min(n, math.MaxInt32)), err == nil && n >= 0 && n == math.Trunc(n)
	case Boolean:
		b, err := strconv.ParseBool(spelled)
		return b, err == nil
	case Array:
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
