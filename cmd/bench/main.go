// Bench measures the built jatlas side by side with its peers, and prints each
// ratio beside its target. Run it on Linux from the root of the repository, with
// Maven, taskset and a JDK on PATH. docs/performance.md gives the method.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// A group is some rows that share their runs.
type group struct {
	name    string
	measure func(*bench)
}

var groups = []group{
	{"index", (*bench).indexRows},
	{"cold", (*bench).coldRows},
	{"warm", (*bench).warmRow},
	{"calls", (*bench).callsRows},
	{"edit", (*bench).editRow},
	{"walks", (*bench).walkRows},
	{"tenfold", (*bench).tenfoldRows},
	{"callgraph2", (*bench).callgraph2Rows},
	{"scale10", func(b *bench) { b.scaleRows(10) }},
	{"scale40", func(b *bench) { b.scaleRows(40) }},
	{"modules", (*bench).moduleRows},
	{"growth", (*bench).growthRows},
	{"build", (*bench).buildRows},
	{"selection", (*bench).selectionRows},
	{"testrun", (*bench).testRunRows},
	{"flow", (*bench).flowRows},
	{"refactor", (*bench).refactoringRows},
	{"tasks", (*bench).taskRows},
}

const defaultGroups = "index,cold,warm,calls,edit,walks,tenfold"

func main() {
	log.SetFlags(log.Ltime)
	var names []string
	for _, g := range groups {
		names = append(names, g.name)
	}
	rows := flag.String("rows", defaultGroups, `the rows to measure, or "all": `+strings.Join(names, ","))
	runs := flag.Int("runs", 5, "the number of runs that each median is taken from")
	binary := flag.String("jatlas", "", "the binary to measure (default: build ./cmd/jatlas)")
	floor := flag.String("floor", "", "only inflate the classes in this folder of jars, as the floor's rows do")
	folder := flag.String("project", "", "the folder of a real project, for the rows that take one")
	earlier := flag.String("earlier", "", "an earlier binary, for the row that compares an edit with it")
	own := flag.String("own", "", "that project's command to compile main code and tests (default: mvn test-compile, or gradle testClasses)")
	state := flag.String("state", "", "a folder that keeps refactorings, or the records of replayed commits, so that a later run goes on from there")
	var refactoring refactoringOptions
	flag.IntVar(&refactoring.count, "refactorings", 35, "the number of refactorings to ask for")
	flag.IntVar(&refactoring.batch, "batch", 1, "how many refactorings, one on top of the other, each build judges")
	projects := flag.String("projects", "", "the folders of real projects, between commas, for the rows of tasks")
	tasks := flag.String("tasks", "cmd/bench/testdata/tasks", "the folder of the files that hold those projects' tasks")
	home := flag.String("home", "", "a JATLAS_HOME to keep between runs, for rows that time nothing (default: a new one)")
	share := flag.Float64("share", 0.3, "the largest mean share of tests that the replayed commits may select, or 0 for no targets")
	verbose := flag.Bool("v", false, "print what each way through a task prints")
	flag.Parse()
	if *rows != "all" {
		chosen := strings.Split(*rows, ",")
		if i := slices.IndexFunc(chosen, func(name string) bool { return !slices.Contains(names, name) }); i >= 0 {
			log.Fatalf("there are no rows %q; choose from %s", chosen[i], strings.Join(names, ","))
		}
		names = chosen
	}
	switch {
	case *floor != "":
		fmt.Println(inflateAll(*floor))
	case *runs < 1 || refactoring.batch < 1:
		log.Fatal("-runs and -batch must be at least 1")
	case runtime.GOOS != "linux":
		log.Fatal("the benchmark needs Linux, for /proc and taskset")
	case !measure(names, &bench{
		runs: *runs, binary: *binary, folderGiven: *folder, ownCommand: *own, earlier: *earlier, state: *state, refactoring: refactoring,
		taskProjects: *projects, taskFolder: *tasks, home: *home, share: *share, verbose: *verbose,
	}):
		os.Exit(1)
	}
}

// measure reports whether every row could be measured, and holds.
func measure(names []string, b *bench) bool {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	b.ctx = ctx
	defer b.close()
	if !attempt("set-up", b.open) {
		return false
	}
	whole := true
	for _, g := range groups {
		if slices.Contains(names, g.name) && ctx.Err() == nil {
			log.Printf("measuring %s", g.name)
			whole = attempt(g.name, func() { g.measure(b) }) && whole
		}
	}
	fmt.Printf("\n%s; the median of %d.\n\n%s", machine(b.java.Version), b.runs, markdown(b.rows))
	return whole && ctx.Err() == nil && !slices.ContainsFunc(b.rows, row.misses)
}

// A failure ends the group that it happens in. It travels as a panic, so that a
// measurement reads as its steps and deferred calls still stop its processes.
type failure struct{ error }

func failf(format string, args ...any) { panic(failure{fmt.Errorf(format, args...)}) }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func attempt(name string, work func()) (ok bool) {
	defer func() {
		if cause := recover(); cause != nil {
			if _, known := cause.(failure); !known {
				panic(cause)
			}
			log.Printf("%s failed: %v", name, cause)
		}
	}()
	work()
	return true
}
