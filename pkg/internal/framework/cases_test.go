package framework_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
)

// facts returns all that the package finds, one fact to a line, each starting
// with its kind.
func facts(s *graph.Snapshot) []string {
	var lines []string
	for _, entry := range s.Model().EntryPoints() {
		lines = append(lines, entry.Kind+" "+entry.Method.ID()+" "+entry.Label)
	}
	walker := s.Walker(graph.Options{})
	for t := range s.Types(graph.Project) {
		for m := range t.Methods() {
			if m.Generated() {
				continue
			}
			for _, edge := range walker.Callees(m.Node()) {
				if edge.Kind == framework.Filter || edge.Kind == framework.Advice {
					continue // entry points have these kinds too, so wiringFacts calls them "around"
				}
				line := fmt.Sprintf("%s %s -> %s", edge.Kind, m.ID(), edge.To.ID())
				if place := s.Model().Places[edge.To.ID()]; place.Resource != "" {
					line += fmt.Sprintf(" %s:%d", place.Resource, place.Line)
				}
				lines = append(lines, line)
			}
		}
	}
	for id := range s.Model().Places {
		statement := graph.NameOnly(id)
		for _, last := range walker.Callers(statement) {
			for _, edge := range walker.Callers(last.From) {
				if slices.ContainsFunc(walker.Callees(edge.From), func(e graph.Edge) bool { return e.To == last.From }) &&
					slices.ContainsFunc(walker.Callees(last.From), func(e graph.Edge) bool { return e.To == statement }) {
					lines = append(lines, fmt.Sprintf("chain %s -> %s -> %s", edge.From.ID(), last.From.ID(), id))
				} else {
					lines = append(lines, fmt.Sprintf("chain %s reaches %s only among callers", edge.From.ID(), id))
				}
			}
		}
	}
	for _, test := range framework.Tests(s) {
		name := test.Class.Name() + "#" + test.Method.Name()
		lines = append(lines, "runs "+name, "needs "+name+list(test.Fixtures, func(m graph.Method) string {
			if strings.HasPrefix(m.Name(), "<") {
				return ""
			}
			return " " + m.ID()
		}))
		if test.Context {
			lines = append(lines, "context "+name)
		}
	}
	lines = append(lines, wiringFacts(s)...)
	for _, id := range s.Model().Names(framework.QueuePrefix) {
		for _, edge := range walker.Callees(graph.NameOnly(id)) {
			lines = append(lines, fmt.Sprintf("%s %s -> %s", edge.Kind, id, edge.To.ID()))
		}
	}
	for _, missing := range framework.MissingRoutes(s) {
		lines = append(lines, "missing "+missing.Caller.ID()+" "+missing.Route)
	}
	for _, m := range framework.Starters(s) {
		lines = append(lines, "starts "+m.ID())
	}
	for _, managed := range framework.ManagedTypes(s) {
		name := managed.Type.Name()
		lines = append(lines, fmt.Sprintf("managed %s %s%s", managed.Role, name,
			list(managed.Methods, func(m graph.Method) string { return " " + strings.TrimPrefix(m.ID(), name) })))
	}
	return lines
}

func list(methods []graph.Method, spell func(graph.Method) string) string {
	var words []string
	for _, m := range methods {
		words = append(words, spell(m))
	}
	slices.Sort(words)
	return strings.Join(words, "")
}

// A case's header says "check KIND...". The facts of those kinds must be
// exactly the header's own lines and, after "oracle CLASS ARG", the lines that
// this program prints. So every near miss in the sources is checked too.
func checkCase(t *testing.T, l loader, path string, jars []string) {
	text, err := os.ReadFile(path)
	fixture.Check(t, err)
	classpath := joinPaths(append(slices.Clip(jars), oracles(t))...)
	classes := fixture.Javac(t, fixture.Unpack(t, string(text)), "-g", "-parameters", "-proc:none", "-cp", classpath)
	header := string(txtar.Parse(text).Comment)
	var kinds []string
	for _, match := range regexp.MustCompile(`(?m)^(check|oracle) (.*)$`).FindAllStringSubmatch(header, -1) {
		if words := strings.Fields(match[2]); match[1] == "check" {
			kinds = words
		} else {
			header += fixture.Java(t, classes, "-cp", joinPaths(classes, classpath), "oracle."+words[0], words[1])
		}
	}
	expectSame(t, only(strings.Split(header, "\n"), kinds...), only(facts(l.snapshot(t, []string{classes}, jars)), kinds...))
}

func TestCases(t *testing.T) {
	t.Parallel()
	l := newLoader(t)
	for _, path := range fixture.Files(t, "testdata/cases", ".txtar") {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) { checkCase(t, l, path, frameworkJars(t)) })
	}
	t.Run("junit-6", func(t *testing.T) {
		jars := frameworkJars(t, "-Djunit-jupiter.version=6.1.3")
		if !strings.Contains(joinPaths(jars...), "junit-platform-engine-6.") {
			t.Fatalf("JUnit 6 is not among %v", jars)
		}
		checkCase(t, l, "testdata/cases/junit.txtar", jars)
	})
}

// Each package of a class folder is a unit of its own, and these name no known annotation.
func TestAnnotationsAreFoundFromAfar(t *testing.T) {
	t.Parallel()
	classes := fixture.Javac(t, fixture.Unpack(t, `-- marks/Hourly.java --
package marks;
@java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME)
@org.springframework.scheduling.annotation.Scheduled(cron = "@hourly") public @interface Hourly {}
-- jobs/Job.java --
package jobs;
@org.springframework.stereotype.Component class Job { @marks.Hourly void run() {} @Deprecated void nearMiss() {} }
-- kit/Contract.java --
package kit;
public abstract class Contract { @org.junit.Test public void holds() {} }
-- heir/ListTest.java --
package heir;
public class ListTest extends kit.Contract {}
`), "-proc:none", "-cp", joinPaths(frameworkJars(t)...))
	library := t.TempDir()
	fixture.Check(t, os.Rename(filepath.Join(classes, "kit"), filepath.Join(library, "kit")))
	expectSame(t, []string{"runs heir.ListTest#holds", "scheduled jobs.Job#run() cron @hourly"},
		only(facts(newLoader(t).snapshot(t, []string{classes}, []string{library})), "scheduled", "runs"))
}

func TestMainsAreWhatJava25Launches(t *testing.T) {
	t.Parallel()
	bin, classes := filepath.Join(fixture.JDK(t, "25"), "bin"), t.TempDir()
	fixture.Run(t, "testdata/mains", filepath.Join(bin, "javac"), "-d", classes, "Launched.java", "Compact.java")
	s := newLoader(t).snapshot(t, []string{classes}, nil)
	var launched []string
	for class := range s.Types(graph.Project) {
		if out, err := exec.CommandContext(t.Context(), filepath.Join(bin, "java"), "-cp", classes, class.Name()).Output(); err == nil {
			launched = append(launched, "main "+strings.TrimSpace(string(out))+" "+class.Name())
		}
	}
	expectSame(t, only(launched, "main"), only(facts(s), "main"))
}

// Each of these shapes has more ways through it than could ever be listed.
func TestTanglesEnd(t *testing.T) {
	t.Parallel()
	const n = 30
	var source strings.Builder
	source.WriteString(`-- Tangle.java --
import jakarta.ws.rs.*;
import org.junit.jupiter.api.*;
abstract class Node { @Path("next") public Node next() { return null; } }
@Path("") class Start extends Node {}
@Test @interface A0 {}
@Test @interface B0 {}
`)
	inner := ""
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&source, "class Node%d extends Node { @GET public void get() {} }\n", i)
		fmt.Fprintf(&source, "@A%[1]d @B%[1]d @interface A%[2]d {} @A%[1]d @B%[1]d @interface B%[2]d {}\n", i-1, i)
		inner += fmt.Sprintf("@Nested class Inner%d extends Outer {}\n", i)
	}
	fmt.Fprintf(&source, "class Outer { @A%d void test() {} %s }\n", n, inner)
	classes := fixture.Javac(t, fixture.Unpack(t, source.String()), "-proc:none", "-cp", joinPaths(frameworkJars(t)...))
	methods := map[string]int{}
	for _, entry := range newLoader(t).snapshot(t, []string{classes}, nil).Model().EntryPoints() {
		methods[entry.Method.ID()]++
	}
	if len(methods) != n+2 || methods["Outer#test()"] != n+1 {
		t.Errorf("want every get, next, and test on each of its classes, got %v", methods)
	}
}
