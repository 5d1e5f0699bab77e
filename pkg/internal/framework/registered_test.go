package framework_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
)

// A registeredApp is one of the applications in testdata/registered.
type registeredApp struct {
	*graph.Snapshot
	header, classes string
	jars            []string
}

func openRegistered(t *testing.T, name string) registeredApp {
	data, err := os.ReadFile("testdata/registered/" + name + ".txtar")
	fixture.Check(t, err)
	jars := jarsOf(t, "testdata/registered/pom.xml")
	classes := fixture.Javac(t, fixture.Unpack(t, string(data)), "-parameters", "-proc:none", "-cp", joinPaths(jars...))
	return registeredApp{newLoader(t).snapshot(t, []string{classes}, jars), string(txtar.Parse(data).Comment), classes, jars}
}

// lines returns the rest of each line of the header that starts with a word.
func (app registeredApp) lines(word string) (rests []string) {
	for _, match := range regexp.MustCompile(`(?m)^`+word+` (.*)`).FindAllStringSubmatch(app.header, -1) {
		rests = append(rests, match[1])
	}
	return rests
}

func (app registeredApp) run(t *testing.T, args ...string) []string {
	output := fixture.Java(t, app.classes, append([]string{"-cp", joinPaths(append(app.jars, app.classes)...), "app.Main"}, args...)...)
	return strings.Split(strings.ReplaceAll(output, "\r", ""), "\n")
}

func bareName(m graph.Method) string { return m.Type.Name() + "#" + m.Name() }

func TestRoutesThatCodeRegisters(t *testing.T) {
	t.Parallel()
	app := openRegistered(t, "routes")
	var known []graph.EntryPoint
	var unknown, got []string
	for _, e := range app.Model().EntryPoints() {
		switch {
		case framework.HasUnknownPath(e):
			unknown = append(unknown, bareName(e.Method))
		case e.Kind == framework.KindMessage:
			e.Kind, e.Label = framework.KindHTTP, "WS "+e.Label
			fallthrough
		case e.Kind == framework.KindHTTP:
			known = append(known, e)
		}
	}
	unasked := slices.Clone(known)
	for _, request := range app.lines("request") {
		var methods []string
		for _, e := range framework.MatchRoutes(known, request) {
			unasked, methods = slices.DeleteFunc(unasked, func(other graph.EntryPoint) bool { return other == e }), append(methods, bareName(e.Method))
			for link := range app.Model().Links(e.Method.Node(), graph.ToCallees) {
				if link.Kind == framework.Filter && !strings.Contains(e.Label, "*.") { // A suffix may be on any path.
					methods = append(methods, bareName(link.To.Method))
				}
			}
		}
		got = append(got, "served "+request+": "+sortedWords(strings.Join(methods, " ")))
	}
	expectSame(t, only(app.run(t, app.lines("request")...), "served"), only(got, "served"))
	expectSame(t, app.lines("unknown"), []string{sortedWords(strings.Join(unknown, " "))})
	for _, e := range unasked {
		t.Errorf("no request is served by %s %s", e.Label, e.Method.ID())
	}
}

func TestListenersThatCodeRegisters(t *testing.T) {
	t.Parallel()
	app := openRegistered(t, "listeners")
	var got []string
	for _, fact := range only(facts(app.Snapshot), "message") {
		if strings.Contains(fact, " -> ") {
			got = append(got, regexp.MustCompile(`\(.*?\)`).ReplaceAllString(fact, ""))
		}
	}
	expectSame(t, only(append(app.run(t), app.lines("also")...), "message"), only(got, "message"))
}

func TestRequestsOfOtherClients(t *testing.T) {
	t.Parallel()
	app := openRegistered(t, "clients")
	var got []string
	for _, class := range []string{"app.Clients", "app.Clients$Api"} {
		for m := range app.Named(class)[0].Methods() {
			for link := range app.Model().Links(m.Node(), graph.ToCallees) {
				got = append(got, "http app.Clients#"+m.Name()+" "+strings.Replace(link.Text, "http://127.0.0.1:{?}", "", 1))
			}
		}
	}
	expectSame(t, only(app.run(t), "http"), slices.Compact(only(got, "http")))
}
