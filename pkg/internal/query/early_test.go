package query

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/workspace"
)

// holdingProcessor returns the jar of a processor that waits until a file is there.
func holdingProcessor(t *testing.T, file string) string {
	classes := fixture.Javac(t, fixture.Unpack(t, `
-- Hold.java --
public class Hold extends javax.annotation.processing.AbstractProcessor {
  public java.util.Set<String> getSupportedAnnotationTypes() { return java.util.Set.of("*"); }
  public boolean process(java.util.Set<? extends javax.lang.model.element.TypeElement> found, javax.annotation.processing.RoundEnvironment round) {
    while (!new java.io.File("`+filepath.ToSlash(file)+`").exists()) java.util.concurrent.locks.LockSupport.parkNanos(20_000_000);
    return false;
  }
}`), "--release", "17")
	class, err := os.ReadFile(filepath.Join(classes, "Hold.class"))
	fixture.Check(t, err)
	return fixture.Zip(t, "Hold.class", string(class), "META-INF/services/javax.annotation.processing.Processor", "Hold")
}

func TestAnImportAnswersForWhatItHasCompiled(t *testing.T) {
	dir := fixture.Unpack(t, `
-- core/.classpath --
<classpath><classpathentry kind="src" path="src"/></classpath>
-- core/src/core/Db.java --
package core;
public class Db { public static void query() {} static void warm() { query(); } }
-- tool/.classpath --
<classpath><classpathentry kind="src" path="src"/><classpathentry kind="src" path="/core"/></classpath>
-- tool/src/tool/Tool.java --
package tool;
public class Tool { static void step() {} static void run() { step(); } public static void main(String[] args) { run(); } }
class Twin { static void run() {} }
-- web/.classpath --
<classpath><classpathentry kind="src" path="src"/><classpathentry kind="src" path="/core"/></classpath>
-- web/.factorypath --
<factorypath><factorypathentry kind="EXTJAR" id="hold.jar" enabled="true"/></factorypath>
-- web/src/web/Page.java --
package web;
class Page { static void show() { core.Db.query(); } }
class Twin { static void run() {} }
`)
	for _, name := range []string{"core", "tool", "web"} {
		fixture.Write(t, dir, name+"/.project", "<projectDescription><natures><nature>org.eclipse.jdt.core.javanature</nature></natures></projectDescription>")
	}
	release := t.TempDir()
	fixture.Write(t, dir, "web/hold.jar", holdingProcessor(t, filepath.Join(release, "go")))
	r := newReader(t, dir, fixture.JDK(t, "17"))
	r.engine.settleEvery = 50 * time.Millisecond
	wantCallers := func(a Answer, want ...string) {
		t.Helper()
		var got []string
		for _, call := range a.(*CallsAnswer).Calls {
			got = append(got, call.Caller)
		}
		if !slices.Equal(got, want) {
			t.Errorf("the callers are %v, want %v", got, want)
		}
	}
	direct := Walk{Depth: 1}

	t.Log("web is held up, and shares no classpath with tool")
	wantCallers(r.incompleteFor(walkUp("Tool#step", direct)), "tool.Tool#run()")

	t.Log("what web could alter waits, unless the patience is over")
	r.Patience = time.Millisecond
	const pending = project.ImportPending
	wantCallers(r.incompleteFor(walkUp("Db#query", direct), pending), "core.Db#warm()")
	r.incompleteFor(walkUp("Twin#run", direct), pending)
	r.incompleteFor(walkUp("#run", direct), pending)
	r.incompleteFor(walkUp("Tool#step", Walk{}), pending) // reaches an entry point
	r.incompleteFor(walkDown("Tool#run"), pending)
	r.incompleteFor(Overview{}, pending)
	waits := func(q Question, options Options) {
		t.Helper()
		ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		defer cancel()
		if a, err := r.engine.Ask(ctx, Request{Question: q, Options: options}, nil); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%+v did not wait: %+v, %v", q, a, err)
		}
	}
	waits(walkUp("Db#query", direct), Options{})
	waits(walkUp("Tool#step", direct), Options{Wait: true})
	waits(walkUp("Page#show", direct), r.Options)
	waits(Impact{Symbols: []string{"Tool#step"}}, r.Options)

	t.Log("after an edit, what was compiled before it does not count")
	fixture.Write(t, dir, "tool/src/tool/More.java", "package tool; class More { void too() { Tool.step(); } }")
	if _, err := r.engine.workspace.Finished(t.Context(), workspace.Request{}); !errors.Is(err, workspace.ErrNoneFinished) {
		t.Errorf("the error is %v", err)
	}

	fixture.Write(t, release, "go", "")
	r.Patience = 0
	wantCallers(r.incompleteFor(walkUp("Db#query", direct)), "core.Db#warm()", "web.Page#show()")
	wantCallers(r.incompleteFor(walkUp("Tool#step", direct)), "tool.More#too()", "tool.Tool#run()")
	r.refuses(walkUp("Twin#run", direct), "ambiguous-name", "tool.Twin", "web.Twin")
}
