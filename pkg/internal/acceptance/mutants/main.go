// Mutants checks test selection on any Maven or Gradle project. It makes seeded changes in
// a clone, runs all the tests with the project's own build after each, and fails if one that
// the change broke was not selected, with records or with --static. Results are kept in the
// work folder, so the same command goes on where it stopped. Given another binary, it
// asks that one about the earlier changes, without running their tests again.
package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// allKinds has "cache" and "later", which [trial.plant] makes.
const allKinds = "body,initializer,cache,add-override,resource,later,constant,delete-override,fixture,field,annotation,branch"

// A result is what came of one turn.
type result struct {
	Kind, About string
	// Void says why the change does not count.
	Void   string
	Broken []testName
	// Binary is the hash of the one that selected.
	Binary string
	// Missed has those that were not selected, and Selected the size of the selection, by mode.
	Missed   map[string][]string
	Selected map[string]int
}

func main() {
	log.SetFlags(log.Ltime)
	t := new(trial)
	flag.StringVar(&t.binary, "jatlas", "jatlas", "the binary to check")
	flag.StringVar(&t.work, "work", "", "a folder for the clones and the results")
	flag.StringVar(&t.own, "own", "", "the project's command to run all tests, whether or not some fail (default: Maven's or Gradle's)")
	count := flag.Int("changes", 40, "how many changes must compile and be run")
	chosen := flag.String("kinds", allKinds, "the kinds of change, which are taken in turn; keep to one list for a work folder")
	if flag.Parse(); flag.NArg() != 1 || t.work == "" {
		log.Fatal("usage: mutants -work FOLDER [flags] PROJECT")
	}
	t.work = must(filepath.Abs(t.work))
	file := filepath.Join(t.work, "results.json")
	var results []result
	if text, err := os.ReadFile(file); !errors.Is(err, os.ErrNotExist) {
		check(errors.Join(err, json.Unmarshal(text, &results)))
	}

	binary := fmt.Sprintf("%x", sha256.Sum256(must(os.ReadFile(must(exec.LookPath(t.binary))))))
	pool := t.open(must(filepath.Abs(flag.Arg(0))))
	random, kinds := rand.New(rand.NewPCG(14, 120)), strings.Split(*chosen, ",")
	for turn, done, run := 0, 0, 0; run < *count && turn < 20**count; turn++ {
		m, ok := pool.Draw(random, kinds[turn%len(kinds)])
		if !ok {
			continue
		}
		if done == len(results) {
			results = append(results, result{Kind: m.Kind, About: m.About})
		}
		if r := &results[done]; r.Void == "" && r.Binary != binary {
			t.try(m, r)
			r.Binary = binary
			log.Printf("%s %s: %d broken, selected %v, missed %v %s", r.Kind, r.About, len(r.Broken), r.Selected, r.Missed, r.Void)
			check(os.WriteFile(file, must(json.Marshal(results)), 0o644))
		}
		if results[done].Void == "" {
			run++
		}
		done++
	}
	t.jatlas("stop")
	if !report(results) {
		os.Exit(1)
	}
}

// report prints the totals, and reports whether the check has passed.
func report(results []result) bool {
	made, missed, run, broke := map[string]int{}, map[string]int{}, 0, 0
	for _, r := range results {
		if r.Void == "" {
			run, broke = run+1, broke+min(len(r.Broken), 1)
			made[r.Kind]++
			for mode, tests := range r.Missed {
				missed[mode] += len(tests)
			}
		}
	}
	var counts []string
	for _, kind := range slices.Sorted(maps.Keys(made)) {
		counts = append(counts, fmt.Sprint(made[kind], " ", kind))
	}
	fmt.Printf("%d changes (%s), of which %d broke a test. Broken tests not selected: %d with records, %d with --static.\n",
		run, strings.Join(counts, ", "), broke, missed[recorded], missed[static])
	return broke > 0 && missed[recorded]+missed[static] == 0
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
