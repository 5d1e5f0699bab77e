package main

import (
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/acceptance/mutate"
)

// The modes of selection.
const recorded, static = "recorded", "static"

// A trial has a checkout that jatlas is asked about, and a twin that the build runs in.
type trial struct {
	binary, work, own string
	oracle            func() *oracle
}

func (t *trial) checkout() string { return filepath.Join(t.work, "checkout") }

func git(dir string, args ...string) string {
	cmd := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=mutants", "-c", "user.email=mutants@example.com"}, args...)...)
	cmd.Stderr = os.Stderr
	return string(must(cmd.Output()))
}

func (t *trial) commit(message string) {
	git(t.checkout(), "add", "-A")
	git(t.checkout(), "commit", "-qm", message)
}

// An answer has the fields that are read here, of any command.
type answer struct {
	Complete, RunAll         bool
	Failing, Ran, KnownTests int
	Tests                    []struct{ Class, Method string }
	Notes                    []struct{ Message string }
	Error                    *struct{ Message string }
}

func (t *trial) jatlas(args ...string) (a answer) {
	cmd := exec.Command(t.binary, append(args, "--json", "--project", t.checkout())...)
	cmd.Env = append(os.Environ(), "CI=false", "JATLAS_HOME="+filepath.Join(t.work, "home"))
	out, _ := cmd.Output() // A gate that fails still answers.
	if err := json.Unmarshal(out, &a); err != nil || a.Error != nil {
		log.Fatalf("jatlas %v: %v: %.2000s", args, err, out)
	}
	return a
}

// open sets the clones up, and returns the changes that can be made to them.
func (t *trial) open(origin string) mutate.Pool {
	ready := filepath.Join(t.work, "ready")
	if _, err := os.Stat(ready); err != nil {
		check(os.MkdirAll(t.work, 0o755))
		git(t.work, "clone", "-q", origin, t.checkout())
		t.plant()
		git(t.work, "clone", "-q", t.checkout(), "twin")
		check(os.WriteFile(ready, nil, 0o644))
	}
	git(t.checkout(), "reset", "-q", "--hard")
	t.oracle = sync.OnceValue(func() *oracle { return newOracle(filepath.Join(t.work, "twin"), t.own) })

	p := t.project()
	pool := must(p.Mutants(slices.DeleteFunc(slices.Clone(p.Sources), func(file string) bool { return strings.Contains(file, "/planted/") })))
	for _, file := range t.files("*src/*/resources/*") {
		pool.Add("resource", file, func() error { return os.Truncate(filepath.Join(p.Dir, file), 0) })
	}
	for _, file := range t.files("*/planted/*") {
		kind, _, _ := strings.Cut(strings.ToLower(filepath.Base(file)), "_")
		pool.Add(kind, file, func() error {
			path := filepath.Join(p.Dir, file)
			return os.WriteFile(path, []byte(strings.Replace(string(must(os.ReadFile(path))), `return "sound"`, `return "spoiled"`, 1)), 0o644)
		})
	}
	return pool
}

func (t *trial) files(pattern string) []string {
	return strings.FieldsFunc(git(t.checkout(), "ls-files", "-z", pattern), func(r rune) bool { return r == 0 })
}

func (t *trial) project() mutate.Project {
	return mutate.Project{Dir: t.checkout(), Sources: t.files("*.java")}
}

// plantedClass keeps a value that only its first user computes.
const plantedClass = `package planted;

public final class %s {
    private static String value;

    private static String fill() { return "sound"; }

    public static void use() {
        if (value == null) { value = fill(); }
        if (!value.equals("sound")) { throw new AssertionError("mutant"); }
    }
}
`

// plant adds lazily filled caches, and calls of them to random methods. It then makes
// the records, and adds more in three commits that the records know nothing of.
func (t *trial) plant() {
	const each = 8
	random, p := rand.New(rand.NewPCG(14, 1)), t.project()
	add := func(name string) {
		for candidates, calls := t.files("*src/main/java/*.java"), 0; calls < 2; {
			file := candidates[random.IntN(len(candidates))]
			if strings.Contains(file, "/planted/") || !must(p.Insert(random, file, "planted."+name+".use();")) {
				continue
			}
			module, _, _ := strings.Cut(file, "src/main/java/")
			folder := filepath.Join(p.Dir, module, "src/main/java/planted")
			check(os.MkdirAll(folder, 0o755))
			check(os.WriteFile(filepath.Join(folder, name+".java"), fmt.Appendf(nil, plantedClass, name), 0o644))
			candidates, calls = t.files(module+"src/main/java/*.java"), calls+1
		}
	}
	for i := range each {
		add(fmt.Sprint("Cache_", i))
	}
	t.commit("Add caches")
	run := t.jatlas("test", "--all")
	if log.Printf("recorded %d tests, of which %d fail: %v", run.Ran, run.Failing, run.Notes); run.Ran == 0 {
		log.Fatal("no test ran")
	}
	for i := range each {
		if add(fmt.Sprint("Later_", i)); i%3 == 1 {
			t.commit("Add code that no record knows")
		}
	}
}

// try makes one change, and undoes it. The tests run only the first time.
func (t *trial) try(m mutate.Mutant, r *result) {
	check(m.Apply())
	defer git(t.checkout(), "reset", "-q", "--hard")
	if r.Binary == "" {
		patch := git(t.checkout(), "diff", "--binary")
		if patch == "" || m.Kind != "resource" && t.jatlas("diagnostics").Failing > 0 {
			r.Void = "it changes nothing, or does not compile"
			return
		}
		if r.Broken, r.Void = t.oracle().brokenBy(patch); r.Void != "" {
			return
		}
	}
	r.Missed, r.Selected = map[string][]string{}, map[string]int{}
	for mode, flag := range map[string]string{recorded: "--static=false", static: "--static"} {
		selection := t.jatlas("impact", flag)
		if r.Selected[mode] = len(selection.Tests); selection.RunAll {
			r.Selected[mode] = selection.KnownTests
			continue
		}
		selected := map[testName]bool{}
		for _, test := range selection.Tests {
			selected[testName{test.Class, test.Method}], selected[testName{test.Class, ""}] = true, true
		}
		for _, test := range r.Broken {
			if !selected[test] && !selected[testName{test.Class, "*"}] {
				r.Missed[mode] = append(r.Missed[mode], test.Class+"#"+test.Method)
			}
		}
	}
}
