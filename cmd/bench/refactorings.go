package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// refactoringOptions are the flags of the rows "refactor".
type refactoringOptions struct {
	count, batch int
}

// An attemptedRefactoring is one line of the journal.
type attemptedRefactoring struct {
	Command []string
	// Offered says that the answer is a complete diff, and Doubted that it is an incomplete
	// one, which asks for work by hand and so is not applied.
	Offered, Doubted bool
	Said             string // the refusal, or the notes of an incomplete answer
	Seconds          float64
	// Commit has it applied, on top of the earlier ones.
	Commit string
	// Built says that the project's own build has judged it, and Broke what went wrong.
	Built bool
	Broke string
}

// A refactoringRun makes seeded refactorings, one on top of the other, in a clone.
type refactoringRun struct {
	*project
	state   string
	Journal []attemptedRefactoring
	// Passing lists the tests that passed before any refactoring. It is nil until that is known.
	Passing []string
}

// refactoringRows has the project's own build judge seeded refactorings of the given project.
func (b *bench) refactoringRows() {
	if b.folderGiven == "" {
		log.Print("skipped: name a Maven project in git with -project")
		return
	}
	r := &refactoringRun{state: b.state}
	if r.state == "" {
		r.state = b.folder("refactor")
	}
	r.state = must(filepath.Abs(r.state))
	r.project = b.project(filepath.Join(r.state, "asked"))
	r.home = filepath.Join(r.state, "home")
	if saved, err := os.ReadFile(filepath.Join(r.state, "journal.json")); err == nil {
		check(json.Unmarshal(saved, r))
	} else {
		timed(b.command("git", "clone", "-q", b.folderGiven, r.dir))
		r.git("tag", "-f", "unrefactored")
		r.git("worktree", "add", "-q", "--detach", filepath.Join(r.state, "built"))
		r.save()
	}
	defer r.stop()
	for len(r.Journal) < b.refactoring.count || len(r.unbuilt()) > 0 {
		if len(r.Journal) >= b.refactoring.count || len(r.unbuilt()) >= b.refactoring.batch {
			r.judge()
			continue
		}
		r.Journal = append(r.Journal, r.attempt(len(r.Journal)))
		r.save()
	}
	r.report()
}

func (r *refactoringRun) save() {
	writeFile(r.state, "journal.json", string(must(json.MarshalIndent(r, "", " "))))
}

func (r *refactoringRun) git(args ...string) string {
	line := append([]string{"git", "-C", r.dir, "-c", "user.name=bench", "-c", "user.email=bench@localhost"}, args...)
	return strings.TrimSpace(string(timed(r.b.command(line...)).output))
}

// head returns the commit that has all sound refactorings before the n-th.
func (r *refactoringRun) head(n int) string {
	for _, a := range slices.Backward(r.Journal[:n]) {
		if a.Commit != "" && a.Broke == "" {
			return a.Commit
		}
	}
	return "unrefactored"
}

// reply runs a command that may be refused, and decodes its answer.
func (r *refactoringRun) reply(into any, args ...string) {
	output, _ := r.prepare(r.b.command(append([]string{r.binary, "--json"}, args...)...)).Output()
	check(r.b.ctx.Err())
	check(json.Unmarshal(output, into))
}

func (r *refactoringRun) attempt(n int) attemptedRefactoring {
	r.git("reset", "-q", "--hard", r.head(n))
	r.git("clean", "-qfd")
	a := attemptedRefactoring{Command: r.choose(rand.New(rand.NewPCG(1, uint64(n))), n)}
	var answer struct {
		PatchFile string
		Complete  bool
		Notes     []struct{ Message string }
		Remaining []struct{ Message string }
		Error     *struct {
			Message    string
			Candidates []string
		}
	}
	began := time.Now()
	r.reply(&answer, a.Command...)
	a.Seconds, a.Offered = time.Since(began).Seconds(), answer.PatchFile != "" && answer.Complete && len(answer.Remaining) == 0
	a.Doubted = answer.PatchFile != "" && !a.Offered
	if answer.Error != nil {
		a.Said = fmt.Sprintf("%.600s", fmt.Sprint(*answer.Error))
	} else if !a.Offered {
		a.Said = fmt.Sprintf("%.600s", fmt.Sprint(answer.Notes))
	}
	if a.Offered {
		if output, err := r.b.command("git", "-C", r.dir, "apply", answer.PatchFile).CombinedOutput(); err != nil {
			a.Built, a.Broke = true, "git apply: "+string(output)
		} else {
			r.git("add", "-A")
			r.git("commit", "-q", "--allow-empty", "-m", strings.Join(a.Command, " "))
			a.Commit = r.git("rev-parse", "HEAD")
		}
	}
	log.Printf("%d. %q in %.1f s: offered %t. %s%s", n+1, a.Command, a.Seconds, a.Offered, a.Said, a.Broke)
	return a
}

func (r *refactoringRun) unbuilt() (indexes []int) {
	for i, a := range r.Journal {
		if a.Offered && !a.Built {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// judge builds the last of the refactorings that have not been built. If that fails, it finds
// the first that does, and forgets the later ones, which are then made again without it.
func (r *refactoringRun) judge() {
	pending := r.unbuilt()
	if r.Passing == nil {
		passing, err := r.build("unrefactored")
		check(err)
		r.Passing = append([]string{}, passing...)
		r.save()
	}
	first := len(pending) - 1
	broke := r.fault(r.Journal[pending[first]].Commit)
	for sound := -1; broke != "" && first-sound > 1; {
		middle := (sound + first) / 2
		if fault := r.fault(r.Journal[pending[middle]].Commit); fault == "" {
			sound = middle
		} else {
			first, broke = middle, fault
		}
	}
	for _, i := range pending[:first+1] {
		r.Journal[i].Built = true
	}
	if broke != "" {
		r.Journal[pending[first]].Broke, r.Journal = broke, r.Journal[:pending[first]+1]
		log.Printf("%q broke the project: %s", r.Journal[pending[first]].Command, broke)
	}
	r.save()
}

// fault returns what is wrong with a commit, or "".
func (r *refactoringRun) fault(commit string) string {
	passing, err := r.build(commit)
	if err != nil {
		return err.Error()
	}
	if lost := slices.DeleteFunc(slices.Clone(r.Passing), func(test string) bool { return slices.Contains(passing, test) }); len(lost) > 0 {
		return fmt.Sprintf("%d tests no longer pass, such as %s", len(lost), lost[0])
	}
	return ""
}

// build runs the project's own build from clean, and returns the tests that pass.
func (r *refactoringRun) build(commit string) (passing []string, err error) {
	dir, words := filepath.Join(r.state, "built"), strings.Fields(r.b.ownCommand)
	r.git("-C", dir, "checkout", "-qf", commit)
	r.git("-C", dir, "clean", "-qxfd")
	if len(words) == 0 {
		words = []string{"mvn", "-B", "-q", "test"}
	}
	cmd := r.b.command(append(words, "-Dmaven.test.failure.ignore")...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "JAVA_TOOL_OPTIONS="+strings.Join(quickJVM, " "))
	output, err := cmd.CombinedOutput()
	if check(r.b.ctx.Err()); err != nil {
		_, said, _ := strings.Cut(string(output), "[ERROR]")
		return nil, errors.Join(err, fmt.Errorf("%.1000s", said))
	}
	for _, depth := range []string{"", "*", "*/*"} {
		for _, file := range must(filepath.Glob(filepath.Join(dir, depth, "target", "surefire-reports", "TEST-*.xml"))) {
			passing = append(passing, passedIn(file)...)
		}
	}
	log.Printf("built %.12s: %d tests pass", commit, len(passing))
	return passing, nil
}

// passedIn reads a JUnit report. A test is named without its parameters, whose types may be renamed.
func passedIn(report string) (tests []string) {
	for _, c := range casesIn(report) {
		name, rest, _ := strings.Cut(c.Name, "(")
		if _, invocation, _ := strings.Cut(rest, ")"); !c.Failed && !c.Skipped {
			tests = append(tests, c.Class+"#"+name+invocation)
		}
	}
	return tests
}

func (r *refactoringRun) report() {
	var offered, doubted, sound float64
	for _, a := range r.Journal {
		if a.Offered {
			offered++
		}
		if a.Doubted {
			doubted++
		}
		if a.Built && a.Broke == "" {
			sound++
		}
	}
	atLeast := func(share float64) target {
		return target{fmt.Sprint("at least ", share), func(ratio float64) bool { return ratio >= share }}
	}
	name, asked := filepath.Base(r.b.folderGiven), series{float64(len(r.Journal))}
	r.b.report("Refactorings offered on "+name, "", series{offered}, "asked for", asked, atLeast(0.85))
	r.b.report("Not counted as offered: a diff with places to check by hand", "", series{doubted}, "asked for", asked, target{})
	r.b.report(fmt.Sprintf("Applied, built, and kept %d tests passing", len(r.Passing)), "", series{sound}, "offered", series{offered}, atLeast(1))
}
