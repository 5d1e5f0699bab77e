package cli

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/query"
)

var update = flag.Bool("update", false, "rewrite the table of commands in docs/cli.md from the declarations")

// The rows of the questions come first in the table of commands, up to that of setup.
func TestReferenceListsTheDeclaredCommands(t *testing.T) {
	const head, next = "| Command | Answers | JSON |\n|---|---|---|\n", "| `setup` |"
	var rows strings.Builder
	for _, e := range query.Questions() {
		for _, declared := range e.Commands {
			fmt.Fprintf(&rows, "| `%s` | %s | `%s` |\n", synopsis(declared.Name, e.Zero), declared.Short, jsonFields(reflect.TypeOf(e.NewAnswer()).Elem(), true))
		}
	}
	page, err := os.ReadFile(filepath.Join(fixture.Repo(), "docs", "cli.md"))
	fixture.Check(t, err)
	before, rest, _ := strings.Cut(string(page), head)
	saved, after, found := strings.Cut(rest, next)
	switch diff := cmp.Diff(saved, rows.String()); {
	case !found:
		t.Error("docs/cli.md has no table of commands")
	case *update:
		fixture.Write(t, fixture.Repo(), "docs/cli.md", before+head+rows.String()+next+after)
	case diff != "":
		t.Errorf("docs/cli.md is out of date; run this test with -update (-saved +declared):\n%s", diff)
	}
}

// synopsis spells a command's operands, and its flags unless they are many.
func synopsis(name string, q query.Question) string {
	const mostFlags = 4
	var flags []string
	for _, arg := range query.Arguments(q) {
		flag := "[" + strings.TrimSpace("--"+arg.Flag+" "+arg.Placeholder) + "]"
		switch {
		case arg.Operand != "":
			name += " " + arg.Operand
		case arg.Flag != "" && arg.Type == query.Array:
			flags = append(flags, flag+"...")
		case arg.Flag != "":
			flags = append(flags, flag)
		}
	}
	if len(flags) > mostFlags {
		flags = []string{"[OPTION]..."}
	}
	return strings.TrimSpace(name + " " + strings.Join(flags, " "))
}

// jsonFields lists a struct's fields, but for those that every answer has.
func jsonFields(t reflect.Type, nested bool) string {
	var names []string
	for field := range t.Fields() {
		switch name := field.Tag.Get("json"); {
		case field.Type == reflect.TypeFor[query.Outcome]():
		case field.Anonymous:
			names = append(names, jsonFields(field.Type, nested))
		case jsonShape(field.Type, nested) != "":
			names = append(names, name+": "+jsonShape(field.Type, nested))
		default:
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

func jsonShape(t reflect.Type, nested bool) string {
	switch {
	case t == reflect.TypeFor[query.Call]():
		return "call"
	case t.Kind() == reflect.Slice && jsonShape(t.Elem(), nested) != "":
		return "[" + jsonShape(t.Elem(), nested) + "]"
	case t.Kind() == reflect.Struct && nested:
		return "{" + jsonFields(t, false) + "}"
	}
	return ""
}
