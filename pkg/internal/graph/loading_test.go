package graph_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
)

// The unit called other has all that a question might be tempted to read, and
// nothing that leads to the methods asked about.
func TestCallersLoadOnlyWhatCanMatter(t *testing.T) {
	t.Parallel()
	classes := fixture.Javac(t, fixture.Unpack(t, `-- target/Job.java --
package target;
public class Job implements Runnable {
    public void run() {}
    public static void work() {}
}
-- user/User.java --
package user;
class User {
    void byName() throws Exception { Class.forName("target.Job").getMethod("work"); }
    void byService() { java.util.ServiceLoader.load(Runnable.class); }
}
-- listing/META-INF/services/java.lang.Runnable --
target.Job
-- other/Other.java --
package other;
@Deprecated public class Other implements Cloneable {
    public static void main(String[] args) throws Exception {
        Other.class.getMethod("work");
        java.util.ServiceLoader.load(Cloneable.class);
    }
    public static void work() {}
}
-- other/META-INF/services/java.lang.Cloneable --
other.Other
-- other/plugin.xml --
<plugin><mapper/></plugin>
`))
	roots := []*graph.Root{jdkRoot(t)}
	var loaded []string
	for _, name := range []string{"target", "user", "listing", "other"} {
		parts := partsOf(t, filepath.Join(classes, name))
		roots = append(roots, &graph.Root{Units: []*segment.Segment{segment.Open(func(p segment.Part) ([]byte, error) {
			if p >= segment.NumResidentParts {
				loaded = append(loaded, name)
			}
			return parts[p], nil
		}, nil)}})
	}
	snapshot := graph.New(roots, nil, framework.Known{})
	var callers []string
	for _, id := range []string{"target.Job#work()", "target.Job#<init>()"} {
		for _, edge := range snapshot.Walker(graph.Options{}).Callers(node(t, snapshot, id)) {
			callers = append(callers, fmt.Sprint(edge.From.ID(), snapshot.Model().EntryPointsOf(edge.From.Method)))
		}
	}
	if got := strings.Join(callers, " "); got != "user.User#byName()[] user.User#byService()[]" {
		t.Errorf("the callers are %s", got)
	}
	if slices.Contains(loaded, "other") {
		t.Errorf("loaded parts of %v", loaded)
	}
	if entries := snapshot.Model().EntryPointsOf(node(t, snapshot, "other.Other#main(java.lang.String[])").Method); len(entries) != 1 {
		t.Errorf("main has the entry points %v", entries)
	}
}
