package testrun

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/project/importer"
)

// A writer makes a random method. Two with one seed differ only at the edit.
type writer struct {
	*rand.Rand
	// slots counts the points where a statement may stand, and edit is the one that differs.
	slots, edit int
}

// jump returns one that is allowed within some enclosing statements.
func (w *writer) jump(allowed []string) string {
	all := append([]string{"return;", "throw new IllegalStateException();"}, allowed...)
	return all[w.IntN(len(all))]
}

// slot returns what the later revision has in addition.
func (w *writer) slot(allowed []string) string {
	text := []string{"log(-1);~", "log(-1);~", "x = -y;~", "if (choose())~" + w.jump(allowed) + "~"}[w.IntN(4)]
	if w.slots++; w.slots != w.edit {
		return ""
	}
	return text
}

func (w *writer) list(depth int, allowed []string) (text string) {
	for range w.IntN(3) {
		text += w.slot(allowed) + w.statement(depth, allowed) + "~"
	}
	return text + w.slot(allowed)
}

// statement can always complete, so that what follows it compiles. A tilde is a space or a line's end.
func (w *writer) statement(depth int, allowed []string) string {
	id := fmt.Sprint(w.IntN(1 << 30))
	inner := func(more ...string) string { return w.list(depth-1, slices.Concat(allowed, more)) }
	block := func(more ...string) string { return "{~" + inner(more...) + "}" }
	simple := []string{
		"log(#);", "log(#);", "x = y;", "y~= #;", "int v#;", ";", "if (NEVER)~log(#);", "final int k# = (1);", "fail();", "log(choose()~? 1~: #);",
		"class L# {~void f() { log(#); } }", "run(() ->~log(#));", "new StringBuilder(choose() ?~\"a\" : \"b\");", "assert x != #;",
		"if (x > 1)~log(#);", "y = x > 1 ?~# : 0;",
	}
	if depth == 0 || w.IntN(4) == 0 {
		return strings.ReplaceAll(simple[w.IntN(len(simple))], "#", id)
	}
	switch w.IntN(13) {
	case 0:
		return "if (choose()~&& choose())~" + block() + "~else~" + block()
	case 1:
		return "if (choose())~{~" + inner() + w.jump(allowed) + "~}"
	case 2:
		return "if (choose())~" + w.jump(allowed) + "~else if (choose()~|| choose())~log(" + id + ");~else~" + block()
	case 3:
		return "while (choose())~" + block("break;", "continue;")
	case 4:
		return "for (int i" + id + " = 0;~i" + id + " < 2;~i" + id + "++)~" + block("break;", "continue;")
	case 5:
		return "do~" + block("break;", "continue;") + "~while (choose());"
	case 6:
		return "for (;;)~{~if (choose())~break;~" + inner("break;", "continue;") + "}"
	case 7:
		return "try~" + block() + "~catch (IllegalStateException e" + id + ")~" + block()
	case 8:
		return "try~" + block() + "~finally~" + block()
	case 9:
		return "switch (pick()) {~case 0:~" + inner("break;") + "break;~case 1:~" + inner("break;") + "case 2:~default:~" + inner("break;") + "}"
	case 10:
		return "switch (pick()) {~case 0 ->~log(" + id + ");~case 1, 2 ->~" + block("break;") + "~}"
	case 11:
		return "synchronized (Base.class)~" + block()
	}
	return "l" + id + ":~" + block("break l"+id+";")
}

const runsOfEach = 12

var methodsDrawn = map[bool]int{false: 200, true: 1500}[fixture.Long()]

// revision returns a class of random methods, with an edit in each or in none.
func revision(name string, edited bool) string {
	text := "package p;\npublic class " + name + " extends Base {\n"
	for i := range uint64(methodsDrawn) {
		body := func(edit int) (string, int) {
			w := &writer{Rand: rand.New(rand.NewPCG(77, i)), edit: edit}
			return w.statement(3, nil) + "~" + w.list(3, nil), w.slots
		}
		layout := rand.New(rand.NewPCG(15, i))
		code, slots := body(0)
		if edit := 1 + layout.IntN(slots); edited {
			code, _ = body(edit)
		}
		text += fmt.Sprintf("public static void m%d() {\nint x = 1, y = 2;\ntry {\n", i)
		for part := range strings.SplitSeq(code, "~") {
			text += part + []string{"\n", "\n", "\n", " "}[layout.IntN(3+int(i%2))]
		}
		text += "\n} finally {\nlog(x);\n}\n}\n"
	}
	return text + "}\n"
}

// driver prints, for each run, whether the revisions did the same. It reports the earlier one's runs as tests.
const driver = `package p;
import java.lang.reflect.*;
import java.util.*;
public class Base {
    static final boolean NEVER = false;
    static Random random;
    static List<Object> done;
    static boolean choose() { return random.nextBoolean(); }
    static int pick() { return random.nextInt(4); }
    static void log(int id) { done.add(id); }
    static void run(Runnable r) { r.run(); }
    static void fail() { if (choose()) throw new IllegalStateException(); }
    static List<Object> outcome(Method m, int seed) throws Exception {
        random = new Random(seed * 7919L);
        done = new ArrayList<>();
        try { m.invoke(null); } catch (InvocationTargetException e) { done.add("threw"); }
        return done;
    }
    public static void main(String[] args) throws Exception {
        Method event = Class.forName("jatlas.agent.Probes").getMethod("event", Object.class, int.class);
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            for (int run = 0; run < Integer.parseInt(args[1]); run++) {
                Method earlier = Earlier.class.getMethod("m" + i);
                event.invoke(null, new Object[] {earlier, null}, -5);
                List<Object> before = outcome(earlier, 100 * i + run);
                event.invoke(null, null, -6);
                System.out.println(before.equals(outcome(Later.class.getMethod("m" + i), 100 * i + run)));
            }
        }
    }
}
`

// The JVM says which runs an edit alters. Each of those must have reached a place where the revisions diverge.
func TestARunThatAnEditAltersReachesItsPlace(t *testing.T) {
	t.Setenv("JDTLS_HOME", fixture.JDTLS(t))
	built, err := (&Runner{home: config.Home(t.TempDir())}).buildAgent(t.Context(), importer.Input{}, fixture.JDK(t, "17"))
	fixture.Check(t, err)
	src, earlier, later := t.TempDir(), outline.Parse("Earlier.java", revision("Earlier", false)), outline.Parse("Later.java", revision("Later", true))
	fixture.Write(t, src, "p/Earlier.java", earlier.Text)
	fixture.Write(t, src, "p/Later.java", later.Text)
	fixture.Write(t, src, "p/Base.java", driver)
	methodIn := func(f *outline.File, name string) *outline.Decl {
		return f.FindMethod(f.Types[0].Binary, name, "()V", 0)
	}

	for compiler, classes := range map[string]string{"javac": fixture.Javac(t, src, "-g"), "ECJ": fixture.ECJ(t, src, "-g")} {
		folder := t.TempDir()
		fixture.Check(t, os.CopyFS(filepath.Join(folder, "agent"), os.DirFS(built)))
		fixture.Write(t, folder, "classes", "p/Earlier")
		fixture.Write(t, folder, "resources", "")
		alike := strings.Fields(fixture.Java(t, src, "-javaagent:"+filepath.Join(folder, "agent", "probes.jar")+"="+folder,
			"-cp", classes, "p.Base", fmt.Sprint(methodsDrawn), fmt.Sprint(runsOfEach)))
		trace := takeTraces(folder)[0]
		if runs := trace.spans[min(1, len(trace.spans)):]; trace.spoiled != "" || len(runs) != methodsDrawn*runsOfEach || len(alike) != len(runs) {
			t.Fatalf("%s: %d runs and %d outcomes: %s", compiler, len(runs), len(alike), trace.spoiled)
		}
		paths := trace.paths(func(method probe) ([]outline.Place, bool) {
			if d := methodIn(earlier, methodOf(method.member)); d != nil && method.class == "p.Earlier" {
				return earlier.Places(d)
			}
			return nil, true
		})
		altered, spared := 0, 0
		for i, run := range trace.spans[1:] {
			was, is := methodIn(earlier, run.name.Method), methodIn(later, run.name.Method)
			divergence, inPart := outline.Diverge(earlier, was, later, is)
			met := !inPart
			for n := range run.hit.without(nil) {
				met = met || slices.ContainsFunc(paths[n], func(path string) bool { return path == anyPlace || slices.Contains(divergence.Paths, path) })
			}
			switch {
			case alike[i] == "false" && !met:
				t.Fatalf("%s: run %d reached none of %v, and differs between\n%s\nand\n%s", compiler, i, divergence.Paths, earlier.Slice(was.Span), later.Slice(is.Span))
			case alike[i] == "false":
				altered++
			case !met:
				spared++
			}
		}
		t.Logf("%s: of %d runs, %d are altered and %d spared", compiler, len(alike), altered, spared)
		if altered < len(alike)/5 || spared < (len(alike)-altered)/3 {
			t.Error("too few are altered or spared")
		}
	}
}
