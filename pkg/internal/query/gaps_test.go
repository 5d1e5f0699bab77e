package query

import (
	"slices"
	"testing"

	"jatlas/pkg/internal/fixture"
)

// incompleteFor checks that an answer has just these notes, and is complete only with none.
func (r reader) incompleteFor(q Question, codes ...string) Answer {
	r.Helper()
	a, err := r.engine.Ask(r.Context(), Request{Question: q, Options: r.Options}, nil)
	fixture.Check(r, err)
	var got []string
	for _, note := range a.Summary().Notes {
		if !slices.Contains([]string{"run-all", "widened"}, note.Code) {
			got = append(got, note.Code)
		}
	}
	if !slices.Equal(got, codes) || a.Summary().Complete != (len(codes) == 0) {
		r.Errorf("%+v: got %+v, want the gaps %v", q, *a.Summary(), codes)
	}
	return a
}

func walkUp(name string, walk Walk) Calls { return Calls{Symbol: name, Direction: Callers, Walk: walk} }
func walkDown(name string) Calls          { return Calls{Symbol: name, Direction: Callees} }

func TestStaleClassesSpoilOnlyWhatTheyCanAlter(t *testing.T) {
	dir := fixture.Unpack(t, `
-- app/Db.java --
package app;
class Db { static void query() {} static void flush() {} static void drop() { flush(); } }
-- app/Step.java --
package app;
interface Step { void take(); static void run(Step step) { step.take(); } }
-- app/Page.java --
package app;
class Page { static void show() { Db.drop(); } }
`)
	r := newReader(t, dir, fixture.JDK(t, "17"))
	r.View.Classes = []string{fixture.Javac(t, dir)}
	r.incompleteFor(Scan{})
	fixture.Write(t, dir, "app/Page.java", "package app;\nclass Page { static void show() { Step.run(() -> Db.query()); } }\n")

	const stale = "stale-classes"
	r.incompleteFor(Scan{}, stale)
	r.incompleteFor(walkUp("Db#query", Walk{Depth: 1}), stale) // a new call
	r.incompleteFor(walkUp("Db#drop", Walk{Depth: 1}), stale)  // one that is gone
	r.incompleteFor(walkUp("Db#flush", Walk{Depth: 1}))
	r.incompleteFor(walkUp("Db#flush", Walk{}), stale)
	r.incompleteFor(walkDown("Db#drop"))
	r.incompleteFor(walkDown("Page#show"), stale)
	r.incompleteFor(walkDown("Step#run"), stale) // a new lambda
	r.incompleteFor(Path{From: "Db#drop", To: "Db#query"})
	r.incompleteFor(Path{From: "Page#show", To: "Db#query"}, stale)
}

func pomOf(name, rest string) string {
	return "\n-- " + name + "/pom.xml --\n<project><modelVersion>4.0.0</modelVersion><parent><groupId>g</groupId><artifactId>all</artifactId><version>1</version></parent>" +
		"<artifactId>" + name + "</artifactId>" + rest + "</project>\n"
}

func TestAGapOfTheBuildIsConfined(t *testing.T) {
	dir := fixture.Unpack(t, `
-- pom.xml --
<project><modelVersion>4.0.0</modelVersion><groupId>g</groupId><artifactId>all</artifactId><version>1</version><packaging>pom</packaging>
<properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>
<modules><module>core</module><module>apart</module></modules>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope></dependency></dependencies></project>`+
		pomOf("core", "<dependencies><dependency><groupId>g</groupId><artifactId>gone</artifactId><version>1</version><scope>test</scope></dependency></dependencies>")+
		pomOf("apart", "")+`
-- core/src/main/java/core/Db.java --
package core;
public class Db { public static void query() { flush(); } public static void flush() {} public static void drop() {} }
-- core/src/main/java/core/Pool.java --
package core;
public class Pool { public void open() {} public void size() { open(); } }
-- core/src/test/java/core/NeedyTest.java --
package core;
public class NeedyTest { Object lock = new Object() {}; @org.junit.Test public void queries() { gone.Rig.start(); Db.query(); int size; new Pool().open(); } }
-- core/src/test/java/core/DropTest.java --
package core;
public class DropTest { @org.junit.Test public void drops() { Db.drop(); } }
-- apart/src/main/java/apart/Tool.java --
package apart;
public class Tool { public static void query() {} }
-- apart/src/test/java/apart/ToolTest.java --
package apart;
public class ToolTest { @org.junit.Test public void queries() { Tool.query(); } }
`)
	r := newReader(t, dir, fixture.JDK(t, "17"))
	const missing = "unresolved-dependency"
	r.incompleteFor(Scan{}, missing)
	r.incompleteFor(walkUp("Db#query", Walk{}), missing)
	r.incompleteFor(walkUp("Db#flush", Walk{}), missing)
	r.incompleteFor(walkUp("Db#flush", Walk{Depth: 1}))
	r.incompleteFor(walkUp("Db#query", Walk{ExcludeTests: true}))
	r.incompleteFor(walkUp("Db#drop", Walk{}))
	r.incompleteFor(walkUp("Tool#query", Walk{}))
	r.incompleteFor(walkDown("Db#query"))
	r.incompleteFor(walkUp("Pool#open", Walk{}), missing)
	r.incompleteFor(walkUp("Pool#size", Walk{})) // only a variable has its name
	r.incompleteFor(walkDown("Pool#size"))       // a call of open is no override
	r.incompleteFor(walkDown("NeedyTest#queries"), missing)
	r.incompleteFor(Describe{Symbol: "Tool"})
	r.incompleteFor(Diagnostics{Files: []string{"apart"}})
	if a := r.incompleteFor(Diagnostics{}, missing, "errors-withheld").(*DiagnosticsAnswer); len(a.Diagnostics) > 0 {
		t.Errorf("got %+v", a.Diagnostics)
	}
	if a := r.incompleteFor(Diagnostics{Files: []string{"NeedyTest.java"}}, missing).(*DiagnosticsAnswer); a.Failing == 0 {
		t.Errorf("got %+v", a)
	}
	selects := func(symbol, class string, codes ...string) {
		t.Helper()
		if a := r.incompleteFor(Impact{Symbols: []string{symbol}}, codes...).(*ImpactAnswer); a.RunAll || len(a.Tests) != 1 || a.Tests[0].Class != class {
			t.Errorf("%s: got %+v, want only %s", symbol, a, class)
		}
	}
	selects("Db#flush", "core.NeedyTest", missing)
	selects("Db#drop", "core.DropTest")
	states := map[string]string{}
	for _, module := range read(r, Status{}).Builds[0].Modules {
		for _, c := range module.Compilations {
			states[module.Name+" "+c.Name] = c.State
		}
	}
	if states["core main"] != "compiled" || states["core test"] != "gap" || states["apart test"] != "compiled" {
		t.Errorf("status says %v", states)
	}

	// An error of the user's own is in reach of its module alone.
	fixture.Write(t, dir, "apart/src/main/java/apart/Draft.java", "package apart;\nclass Draft { void run() { nothing(); } }\n")
	r.incompleteFor(walkUp("Db#drop", Walk{}))
	r.incompleteFor(walkUp("Tool#query", Walk{}), "compile-errors")
	selects("Db#drop", "core.DropTest")
	selects("Draft#run", "apart.ToolTest", "compile-errors")
}

// The frameworks are known by name, so a few empty types stand for them.
func TestWhatIsRegisteredOutOfSightSpoilsOnlyWhatItCanAlter(t *testing.T) {
	library := fixture.Javac(t, fixture.Unpack(t, `
-- JmsTemplate.java --
package org.springframework.jms.core;
public class JmsTemplate { public void convertAndSend(String queue, Object text) {} }
-- MessageListener.java --
package jakarta.jms;
public interface MessageListener { void onMessage(Object message); }
-- RouteLocator.java --
package org.springframework.cloud.gateway.route;
public interface RouteLocator {}
-- RepositoryRestController.java --
package org.springframework.data.rest.webmvc;
public @interface RepositoryRestController {}
-- Repository.java --
package org.springframework.data.repository;
public interface Repository<T, ID> {}
-- Entity.java --
package jakarta.persistence;
public @interface Entity {}
`))
	dir := fixture.Unpack(t, `
-- app/App.java --
package app;
import com.sun.net.httpserver.*;
class Known implements HttpHandler { public void handle(HttpExchange exchange) {} }
class Hidden implements HttpHandler { public void handle(HttpExchange exchange) {} }
class Anywhere implements jakarta.jms.MessageListener { public void onMessage(Object message) { App.store(); } }
@jakarta.persistence.Entity class Served {}
@jakarta.persistence.Entity class Kept {}
public class App {
    public interface Rows extends org.springframework.data.repository.Repository<Served, Long> {}
    static Object serve(HttpServer server) { server.createContext("/known", new Known()); return new Hidden(); }
    static void send(org.springframework.jms.core.JmsTemplate jms) { jms.convertAndSend("orders", ""); }
    static void store() {}
    static void apart() {}
    static void near() { java.net.http.HttpRequest.newBuilder(java.net.URI.create("http://gateway/x")).build(); }
    static void own() { java.net.http.HttpRequest.newBuilder(java.net.URI.create("/other")).build(); }
    static void far() { java.net.http.HttpRequest.newBuilder(java.net.URI.create("http://example.org/x")).build(); }
}
`)
	r := newReader(t, dir, fixture.JDK(t, "17"))
	r.View.Classes, r.View.Classpath = []string{fixture.Javac(t, dir, "-cp", library)}, []string{library}

	const route, unlisted, target = "computed-route", "library-routes", "computed-target"
	r.incompleteFor(EntryPoints{Keyword: "/other"}, route, unlisted, unlisted)
	r.incompleteFor(EntryPoints{Kinds: []string{"jms"}})
	r.incompleteFor(Overview{}, route, unlisted, unlisted)
	r.incompleteFor(Flow{Symbol: "GET /known/7"})
	r.incompleteFor(Flow{Symbol: "GET /other"}, route)
	r.incompleteFor(Flow{Symbol: "table:served"}, unlisted)
	r.incompleteFor(Flow{Symbol: "table:kept"})
	r.incompleteFor(Flow{Symbol: "App#near"}, target)
	r.incompleteFor(Flow{Symbol: "App#far"})
	r.incompleteFor(Flow{Symbol: "App#own"}, target)
	r.incompleteFor(walkUp("Hidden#handle", Walk{}), route)
	r.incompleteFor(walkUp("Known#handle", Walk{}))
	r.incompleteFor(Path{From: "App#own", To: "Hidden#handle"}, route)

	r.incompleteFor(Flow{Symbol: "App#send"}, target)
	r.incompleteFor(walkUp("App#store", Walk{}), target)
	r.incompleteFor(walkUp("App#store", Walk{Depth: 1}))
	r.incompleteFor(walkUp("queue:orders", Walk{}))
	r.incompleteFor(Path{From: "App#send", To: "App#store"}, target)
	r.incompleteFor(Path{From: "App#send", To: "App#apart"})
}
