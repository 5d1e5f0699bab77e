package framework_test

import (
	"encoding/json"
	"flag"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pelletier/go-toml/v2"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
)

var (
	scriptFile     = flag.String("requests", "testdata/requests/shop.toml", "what to start, and the requests that drive its routes")
	builtProject   = flag.String("project", "", "the `folder` of a built application, in place of shop")
	builtClasses   = flag.String("classes", "", "its class folders, as a classpath")
	builtLibraries = flag.String("libraries", "", "its jars, as a classpath")
)

// A script starts an application on an embedded database, and drives its routes.
type script struct {
	Main      string
	Arguments []string
	Request   []request
}

// A request's texts may have ${NAME} for what an earlier one kept.
type request struct {
	Send          string // a verb and a path
	JSON, Form    string
	GraphQL       string
	Routes        []string // the fields that a GraphQL request fetches, its root first
	Authorization string
	Error         string            // a part of the response, if the request is to fail
	Keep          map[string]string // patterns, for the first group that they find in the response
}

// The oracles are the running context, and the statements that its database is given.
func TestRunningApplication(t *testing.T) {
	t.Parallel()
	built := fixture.Built{Dir: *builtProject, Classes: filepath.SplitList(*builtClasses), Classpath: filepath.SplitList(*builtLibraries)}
	if built.Dir == "" {
		built = fixture.Shop(t)
	}
	text, err := os.ReadFile(*scriptFile)
	fixture.Check(t, err)
	var plan script
	fixture.Check(t, toml.NewDecoder(strings.NewReader(string(text))).DisallowUnknownFields().Decode(&plan))
	app, s := serve(t, built, plan), newLoader(t).snapshot(t, built.Classes, built.Classpath)
	routes := slices.DeleteFunc(s.Model().EntryPoints(), func(e graph.EntryPoint) bool { return !framework.IsRoute(e) })

	t.Run("routes", func(t *testing.T) {
		var found []string
		for _, route := range routes {
			if route.Kind == framework.KindHTTP {
				found = append(found, "http "+route.Method.ID()+" "+route.Label)
			} else {
				found = append(found, "graphql "+route.Label)
			}
		}
		expectSame(t, only(app.reported, "http", "graphql"), only(found, "http", "graphql"))
		t.Logf("%d routes", len(found))
	})
	t.Run("beans and injections", func(t *testing.T) {
		expectSame(t, only(app.reported, "defines", "injects"), only(wiringFacts(s), "defines", "injects"))
		t.Logf("%d beans, %d injections", len(only(app.reported, "defines")), len(only(app.reported, "injects")))
	})
	t.Run("tables", func(t *testing.T) {
		seen := map[string][]string{}
		for _, r := range plan.Request {
			app.drive(t, r, routes, seen)
		}
		var uses, tables tally
		jatlas := jatlasOn(t, built)
		for _, route := range routes {
			saw, driven := seen[route.Label]
			listed := tablesInFlow(t, jatlas("flow", route.Label, "--json"))
			t.Logf("%s: saw %v, listed %v", route.Label, saw, listed)
			if !driven {
				t.Errorf("no request drives %s", route.Label)
			}
			for _, table := range saw {
				if !slices.Contains(listed, table) {
					t.Errorf("%s used %s, which its flow lacks", route.Label, table)
				}
			}
			uses.add(listed, saw)
			tables.add(withoutDirection(listed), withoutDirection(saw))
		}
		t.Logf("the database saw %d of the %d tables listed, and %d of the %d reads and writes", tables.seen, tables.listed, uses.seen, uses.listed)
		if tables.listed == 0 || tables.seen*10 < tables.listed*9 {
			t.Error("that is fewer than nine tables in ten")
		}
	})
}

type tally struct{ listed, seen int }

func (c *tally) add(listed, seen []string) {
	for _, item := range listed {
		if c.listed++; slices.Contains(seen, item) {
			c.seen++
		}
	}
}

func distinct(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }

func withoutDirection(uses []string) []string {
	return distinct(strings.Fields(strings.ReplaceAll(strings.Join(uses, " "), "!", "")))
}

// jatlasOn returns a function that runs the binary on built classes, through a daemon that ends with the test.
func jatlasOn(t *testing.T, built fixture.Built) func(args ...string) []byte {
	binary, env := fixture.Binary(t), append(os.Environ(), "CI=false", "JATLAS_HOME="+fixture.SharedHome(t))
	run := func(args ...string) []byte {
		var errs strings.Builder
		cmd := exec.Command(binary, append(args, "--project", built.Dir)...) // It also runs in a clean-up, when the test's context has ended.
		cmd.Env, cmd.Stderr = env, &errs
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("jatlas %s: %v\n%s%s", args[:min(2, len(args))], err, out, &errs)
		}
		return out
	}
	t.Cleanup(func() { run("stop") })
	flags := []string{"--classpath", joinPaths(built.Classpath...)}
	for _, folder := range built.Classes {
		flags = append(flags, "--classes", folder)
	}
	return func(args ...string) []byte { return run(append(args, flags...)...) }
}

// tablesInFlow returns the tables of an answer, with "!" after a write.
func tablesInFlow(t *testing.T, answer []byte) (tables []string) {
	var flow struct {
		Effects []struct{ Kind, Target string }
	}
	fixture.Check(t, json.Unmarshal(answer, &flow))
	for _, effect := range flow.Effects {
		if table, ok := strings.CutPrefix(effect.Target, framework.TablePrefix); ok {
			tables = append(tables, table+map[string]string{"writes": "!"}[effect.Kind])
		}
	}
	return distinct(tables)
}

// A served application runs until its test ends.
type served struct {
	log, address string
	reported     []string // the lines that it printed as it started
	kept         map[string]string
}

func serve(t *testing.T, built fixture.Built, plan script) *served {
	app := &served{log: filepath.Join(t.TempDir(), "log"), kept: map[string]string{}}
	output, err := os.Create(app.log)
	fixture.Check(t, err)
	classpath := joinPaths(slices.Concat(built.Classes, built.Classpath, []string{oracles(t)})...)
	args := slices.Concat(fixture.QuickJVM[:2], []string{"-cp", classpath, "oracle.Serve", plan.Main}, plan.Arguments)
	cmd := exec.CommandContext(t.Context(), filepath.Join(fixture.JDK(t, "17"), "bin", "java"), args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = t.TempDir(), output, output
	_, err = cmd.StdinPipe() // it stays open until the process ends
	fixture.Check(t, err)
	fixture.Check(t, cmd.Start())
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the test's context kills it
		close(ended)
	}()
	t.Cleanup(func() {
		<-ended
		fixture.Check(t, output.Close())
	})
	var port []string
	for started, poll := regexp.MustCompile(`(?m)^port (\d+)\r?\n`), time.Tick(100*time.Millisecond); port == nil; port = started.FindStringSubmatch(app.printed(t)) {
		select {
		case <-ended:
			t.Fatalf("%s did not start:\n%s", plan.Main, app.printed(t))
		case <-poll:
		}
	}
	app.address, app.reported = "http://127.0.0.1:"+port[1], strings.Split(app.printed(t), "\n")
	return app
}

func (app *served) printed(t *testing.T) string {
	text, err := os.ReadFile(app.log)
	fixture.Check(t, err)
	return strings.ReplaceAll(string(text), "\r", "")
}

// drive sends a request, and adds the tables of its statements to those seen of its routes. A
// statement belongs to the GraphQL field whose fetcher is on the stack, or else to the first route.
func (app *served) drive(t *testing.T, r request, routes []graph.EntryPoint, seen map[string][]string) {
	before := len(app.printed(t))
	sent := app.send(t, r)
	if r.GraphQL == "" {
		for _, route := range framework.MatchRoutes(routes, sent) {
			r.Routes = append(r.Routes, route.Label)
		}
	}
	if len(r.Routes) == 0 {
		t.Fatalf("%s has no route", sent)
	}
	statements := map[string]string{}
	for _, label := range r.Routes {
		statements[label] = ""
	}
	for line := range strings.Lines(app.printed(t)[before:]) {
		owner, outermost := r.Routes[0], 0
		for _, route := range routes {
			at := strings.LastIndex(line, " "+route.Method.Type.Name()+"#"+route.Method.Name()+" ")
			if route.Kind == framework.KindGraphQL && at > outermost {
				owner, outermost = route.Label, at
			}
		}
		statements[owner] += line
	}
	for _, label := range slices.Sorted(maps.Keys(statements)) {
		seen[label] = distinct(append(seen[label], fixture.TablesInTrace(statements[label])...))
	}
}

// send returns the verb and the path that it sent.
func (app *served) send(t *testing.T, r request) string {
	fill := func(text string) string { return os.Expand(text, func(name string) string { return app.kept[name] }) }
	kind, body := "application/json", fill(r.JSON)
	if r.Form != "" {
		kind, body = "application/x-www-form-urlencoded", fill(r.Form)
	} else if r.GraphQL != "" {
		query, err := json.Marshal(map[string]string{"query": fill(r.GraphQL)})
		fixture.Check(t, err)
		r.Send, body = "POST /graphql", string(query)
	}
	verb, path, _ := strings.Cut(fill(r.Send), " ")
	request, err := http.NewRequestWithContext(t.Context(), verb, app.address+path, strings.NewReader(body))
	fixture.Check(t, err)
	if request.Header.Set("Content-Type", kind); r.Authorization != "" {
		request.Header.Set("Authorization", fill(r.Authorization))
	}
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	fixture.Check(t, err)
	answer, err := io.ReadAll(response.Body)
	fixture.Check(t, err)
	fixture.Check(t, response.Body.Close())
	failed := response.StatusCode >= 400 || r.GraphQL != "" && strings.Contains(string(answer), `"errors":[`)
	if failed != (r.Error != "") || !strings.Contains(string(answer), r.Error) {
		t.Errorf("%s %s answered %s: %.500s", r.Send, body, response.Status, answer)
	}
	for name, pattern := range r.Keep {
		match := regexp.MustCompile(pattern).FindSubmatch(answer)
		if match == nil {
			t.Fatalf("%s %s: there is no %s in %.500s", r.Send, body, pattern, answer)
		}
		app.kept[name] = string(match[1])
	}
	return verb + " " + path
}
