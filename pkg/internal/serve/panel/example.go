package panel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/query"
	"jatlas/pkg/internal/serve/mcp"
)

// ownNames are names from the project, to stand for the made-up ones of an example.
// Any may be empty.
type ownNames struct {
	method, test string
	// header is the method's, as it is written.
	header string
	route  query.EntryPoint
}

// findOwnNames prefers a method that an entry point calls, since that has both callers and callees.
func findOwnNames(v *visit) (own ownNames) {
	var entries []query.EntryPoint
	if r := ask(v, query.EntryPoints{}, 0, 0, ""); r.Problem == nil {
		entries = r.Answer.EntryPoints
	}
	if i := slices.IndexFunc(entries, isRoute); i >= 0 {
		own.route = entries[i]
	}
	if i := slices.IndexFunc(entries, func(e query.EntryPoint) bool { return e.Kind == framework.KindTest }); i >= 0 {
		own.test = entries[i].Method
	}
	const tries = 10
	entries = slices.DeleteFunc(entries, func(e query.EntryPoint) bool { return !isRoute(e) && e.Kind != framework.KindTest })
	for _, entry := range entries[:min(len(entries), tries)] {
		r := ask(v, query.Calls{Symbol: entry.Method, Direction: query.Callees, Walk: query.Walk{Depth: 2}}, 0, 0, "")
		if r.Problem != nil {
			break
		}
		written := map[string]bool{}
		for _, call := range r.Answer.Calls {
			_, member, _ := symbol.Split(call.Callee)
			if call.Depth == 1 && flowKind(call.Kind) == "calls" && member != symbol.Constructor && classOf(call.Callee) != classOf(entry.Method) {
				written[call.Callee] = true
			} else if written[call.Caller] && flowKind(call.Kind) == "calls" {
				if isRoute(entry) {
					own.route = entry
				}
				own.method = call.Caller
				return own
			}
		}
	}
	if r := ask(v, query.Methods{}, 0, 1, ""); r.Problem == nil && len(r.Answer.Methods) > 0 {
		own.method = r.Answer.Methods[0].ID
	}
	return own
}

// replace returns the project's name of the same sort as one of an example.
func (own ownNames) replace(argument, value string) string {
	fits := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(value) }
	owner, member, _ := symbol.Split(own.method)
	switch {
	case argument == "base":
		return "HEAD"
	case argument == "header":
		start, rest, _ := strings.Cut(own.header, ")")
		if !strings.HasSuffix(start, "(") {
			start += ", "
		}
		return start + value[strings.LastIndex(value, ", ")+len(", "):] + rest // the example's new parameter
	case argument == "methodName":
		return member
	case fits(`^[A-Z]+ /`):
		return cmp.Or(own.route.Label, own.method)
	case fits(`^/`):
		return routeOf(own.route).Path
	case fits(`^[A-Z]\w+Test$`):
		return classOf(own.test)
	case fits(`^(shop\.)?[A-Z]\w+#`):
		return own.method
	case fits(`^shop\.[A-Z]\w+$`):
		return owner
	case fits(`^[A-Z]\w+$`):
		return symbol.SimpleName(owner)
	}
	return value
}

// exampleOf returns the form as the tool's example fills it in, with the project's own names.
func exampleOf(v *visit, tool mcp.Tool) address {
	filled := v.Go("tools", "tool", tool.Name)
	var arguments map[string]any
	_ = json.Unmarshal([]byte(tool.Example), &arguments)
	if len(arguments) == 0 {
		return filled
	}
	own := findOwnNames(v)
	if arguments["header"] != nil {
		if r := ask(v, query.Describe{Symbol: own.method}, 0, 1, ""); r.Problem == nil {
			own.header = r.Answer.Signature
		}
	}
	for name, value := range arguments {
		items, isList := value.([]any)
		if !isList {
			items = []any{value}
		}
		texts := make([]string, len(items))
		for i, item := range items {
			texts[i] = own.replace(name, fmt.Sprint(item))
		}
		filled = filled.With(argPrefix+name, strings.Join(texts, ", "))
	}
	return filled
}
