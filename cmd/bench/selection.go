package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"jatlas/internal/junit"
)

const replayedCommits = 20

type testName struct{ Class, Method string }

type selectedTest struct {
	testName
	Excluded bool
}

// A selection is what impact answers, and what test does.
type selection struct {
	RunAll          bool
	KnownTests, Ran int
	Tests           []selectedTest
	Notes           []struct{ Code string }
}

// selection asks a question whose exit code says whether tests pass, which does not matter here.
func (p *project) selection(args ...string) (s selection) {
	out, _ := p.prepare(p.b.command(append([]string{p.binary, "--json"}, args...)...)).Output()
	if err := json.Unmarshal(out, &s); err != nil || s.KnownTests+s.Ran == 0 {
		failf("%v knows of no test: %.2000s", args, out)
	}
	return s
}

func (p *project) git(args ...string) string {
	return string(timed(p.prepare(p.b.command(append([]string{"git"}, args...)...))).output)
}

// selectionRows replays the latest commits that change main code, each with the
// records of a run of all tests at its parent.
func (b *bench) selectionRows() {
	if b.folderGiven == "" {
		log.Print("the selection rows need -project, and are left out")
		return
	}
	p := b.project(b.freshCopy())
	defer p.stop()
	commits := strings.Fields(p.git("log", "--first-parent", "--format=%h", fmt.Sprint("-", replayedCommits), "--", "*src/main/*.java"))
	state := must(filepath.Abs(cmp.Or(b.state, b.folder("replay"))))
	var tests, times, static series
	for _, commit := range slices.Backward(commits) {
		reports := p.recordAt(commit+"^", filepath.Join(state, commit))
		p.git("checkout", "-q", commit)
		with := p.selection("impact", "--base", commit+"^")
		tests.add(with.shareOfTests())
		times.add(with.shareOfTime(secondsOfTests(reports)))
		static.add(p.selection("impact", "--base", commit+"^", "--static").shareOfTests())
		last := len(tests) - 1
		log.Printf("%s: %.1f%% of %d tests and %.1f%% of their time, or %.1f%% with --static %v", commit, tests[last], with.KnownTests, times[last], static[last], with.Notes)
	}
	about := fmt.Sprintf(" for %d commits of %s", len(commits), filepath.Base(b.folderGiven))
	var mean, median target
	if b.share > 0 {
		mean, median = atMost(b.share, 1), atMost(0.1, 1)
	}
	for _, each := range []struct {
		work         string
		shares       series
		mean, median target
	}{
		{"Tests selected", tests, mean, median},
		{"Their time", times, target{}, target{}},
		{"Tests selected with `--static`", static, target{}, target{}},
	} {
		b.report(each.work+about+", mean", "%", series{each.shares.mean()}, "all", series{100}, each.mean)
		b.report(each.work+about+", median", "%", each.shares, "all", series{100}, each.median)
	}
}

// recordAt leaves the project with the records of a run of all tests at a commit, and
// returns the folder of that run's reports. Both are kept, and a later call takes them
// from there, as from a CI cache.
func (p *project) recordAt(commit, kept string) (reports string) {
	live, records := filepath.Join(p.home, "shared", "records"), filepath.Join(kept, "records")
	reports = filepath.Join(kept, "reports")
	if _, err := os.Stat(records); err == nil {
		check(os.RemoveAll(live))
		check(os.CopyFS(live, os.DirFS(records)))
		return reports
	}
	check(os.RemoveAll(kept))
	p.git("checkout", "-q", commit)
	p.selection("test", "--all", "--reports", reports)
	check(os.CopyFS(records+".new", os.DirFS(live)))
	check(os.Rename(records+".new", records))
	return reports
}

func (s selection) shareOfTests() float64 {
	if s.RunAll {
		return 100
	}
	return 100 * float64(len(s.Tests)) / float64(s.KnownTests)
}

// shareOfTime counts a new test as one of average length.
func (s selection) shareOfTime(seconds map[testName]float64) float64 {
	if s.RunAll {
		return 100
	}
	all, selected := 0.0, 0.0
	for _, each := range seconds {
		all += each
	}
	average := all / float64(len(seconds))
	for _, test := range s.Tests {
		each, known := seconds[test.testName]
		if !known {
			each, all = average, all+average
		}
		selected += each
	}
	return 100 * selected / all
}

func casesIn(report string) []junit.Case {
	return must(junit.Decode(xml.NewDecoder(bytes.NewReader(must(os.ReadFile(report))))))
}

// secondsOfTests reads a folder of JUnit XML.
func secondsOfTests(dir string) map[testName]float64 {
	seconds := map[testName]float64{}
	for _, file := range must(filepath.Glob(filepath.Join(dir, "*.xml"))) {
		for _, c := range casesIn(file) {
			took := must(strconv.ParseFloat(cmp.Or(strings.ReplaceAll(c.Time, ",", ""), "0"), 64))
			seconds[testName{c.Class, c.Name[:strings.IndexAny(c.Name+"(", "([{")]}] += took
		}
	}
	if len(seconds) == 0 {
		failf("the tests left no report")
	}
	return seconds
}

// testRunRows measures what recording costs, and a run of one test after an edit.
func (b *bench) testRunRows() {
	if b.folderGiven == "" {
		log.Print("the rows of test runs need -project, and are left out")
		return
	}
	p, own := b.project(b.freshCopy()), b.project(b.freshCopy())
	defer p.stop()
	name := filepath.Base(b.folderGiven)
	p.selection("test", "--all", "--no-daemon")
	var with, without series
	for range b.runs {
		without.add(b.watch(func() { p.selection("test", "--all", "--no-daemon", "--no-record") }).cpu)
		with.add(b.watch(func() { p.selection("test", "--all", "--no-daemon") }).cpu)
	}
	b.report("All tests of "+name+" with recording, CPU", "s", with, "the same without", without, atMost(1.3, 1))

	e := p.anyEdit()
	reaching := slices.DeleteFunc(p.selection("impact", e.caller).Tests, func(test selectedTest) bool { return test.Excluded })
	if len(reaching) == 0 {
		failf("no test reaches %s", e.caller)
	}
	test := reaching[0]
	command := []string{"gradle", "-q", "test", "--tests", test.Class + "." + test.Method}
	if _, err := os.Stat(filepath.Join(p.dir, "pom.xml")); err == nil {
		command = []string{"mvn", "-B", "-q", "test", "-Dtest=" + test.Class + "#" + test.Method, "-Dsurefire.failIfNoSpecifiedTests=false"}
	}
	e.statement = "java.lang.Thread.yield();"
	var ours, theirs series
	for run := range b.runs + 1 {
		e.make(own)
		e.make(p)
		byHand, byUs := timed(own.prepare(b.command(command...))), p.askWhole("test", test.Class+"#"+test.Method)
		if run > 0 { // The first warms both.
			theirs.add(byHand.wall)
			ours.add(byUs.wall)
		}
	}
	b.report("One test of "+name+" after an edit", "s", ours, "its own build's command for that test", theirs, atMost(1.5, 1))
}
