package rules_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
)

// A project is a folder and the compiled code to check in it.
type project struct {
	dir    string
	view   query.View
	engine *query.Engine
}

func open(t *testing.T, dir string, view query.View) project {
	t.Helper()
	engine, err := query.NewEngine(dir, query.EngineOptions{Home: config.Home(fixture.SharedHome(t))})
	fixture.Check(t, err)
	t.Cleanup(func() { fixture.Check(t, engine.Close()) })
	return project{dir, view, engine}
}

// ask saves settings as the project's jatlas.toml and checks it.
func (p project) ask(t *testing.T, settings string, q query.Check) (*query.CheckAnswer, error) {
	t.Helper()
	fixture.Write(t, p.dir, config.FileName, settings)
	return query.Ask(t.Context(), p.engine, q, query.Options{View: p.view}, nil)
}

// check is ask for an answer that must be complete.
func (p project) check(t *testing.T, settings string, q query.Check) *query.CheckAnswer {
	t.Helper()
	a, err := p.ask(t, settings, q)
	fixture.Check(t, err)
	if !a.Complete {
		t.Errorf("incomplete: %v", a.Notes)
	}
	return a
}

// rule returns settings with one rule, whose keys are separated by "; ".
func rule(keys string) string {
	return "[check]\nlinkage = false\n[[rule]]\nname = 'r'\n" + strings.ReplaceAll(keys, "; ", "\n") + "\n"
}

// wantFindings compares findings with lines of the form "from > to", which have
// the ends of a chain's calls in between.
func wantFindings(t *testing.T, a *query.CheckAnswer, want string) {
	t.Helper()
	var got, wanted []string
	for _, f := range a.Findings {
		names := []string{symbol.Short(f.From)}
		for _, call := range f.Chain[:max(len(f.Chain)-1, 0)] {
			names = append(names, symbol.Short(call.Callee))
		}
		if f.To != "" {
			names = append(names, symbol.Short(f.To))
		}
		got = append(got, strings.Join(names, " > "))
	}
	for line := range strings.Lines(strings.TrimSpace(want)) {
		wanted = append(wanted, strings.TrimSpace(line))
	}
	if diff := cmp.Diff(wanted, got); diff != "" {
		t.Errorf("findings (-want +got)\n%s", diff)
	}
}

func wantError(t *testing.T, err error, code, text string) {
	t.Helper()
	if err == nil || notice.AsError(err).Code != code || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want %s with %q", err, code, text)
	}
}
