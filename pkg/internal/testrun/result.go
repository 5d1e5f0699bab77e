package testrun

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/testargs"
)

// A Name is that of a test: the class that it runs on, and its method. The method is
// "" for what befell the class as a whole, and "*" where its tests are not known.
type Name struct {
	Class  string `json:"class"`
	Method string `json:"method"`
}

func nameOf(test framework.Test) Name { return Name{test.Class.Name(), test.Name()} }

func (n Name) String() string { return strings.TrimSuffix(n.Class+"#"+n.Method, "#") }

func (n Name) compare(other Name) int {
	return cmp.Or(cmp.Compare(n.Class, other.Class), cmp.Compare(n.Method, other.Method))
}

// A Result is what came of an order. It counts methods, however often each was invoked.
type Result struct {
	// Ran includes the failed. Skipped counts those that are disabled, or whose
	// assumptions did not hold.
	Ran, Skipped int
	Failed       []Failure
	// NotRun holds the chosen tests of which nothing was heard.
	NotRun []Name
	// Gaps say why this is no pass, even if nothing failed.
	Gaps, Notes []notice.Note
}

// A status is what became of a method. Of its invocations', the greatest holds.
type status int

const (
	unheard status = iota
	skipped
	passed
	failed
)

// A tally collects the outcomes of an order's builds.
type tally struct {
	Result
	order  Order
	choice testargs.Choice // in the order of Known
	log    string
	clean  func(string) string

	known    map[Name]bool
	statuses map[Name]status
	// ofClasses holds the greatest status in each class, with those nested in it.
	ofClasses map[string]status
	// cutShort holds the top-level classes during which a build ended.
	cutShort map[string]bool
}

func newTally(order Order, choice testargs.Choice) *tally {
	t := &tally{order: order, choice: choice, known: map[Name]bool{}, statuses: map[Name]status{}, ofClasses: map[string]status{}, cutShort: map[string]bool{}}
	for _, test := range order.Known {
		t.known[nameOf(test)] = true
	}
	return t
}

func (t *tally) gap(code, format string, args ...any) {
	t.Gaps = append(t.Gaps, notice.Notef(code, format, args...))
}

func (t *tally) add(outcome *project.TestOutcome, hung bool) {
	for _, c := range outcome.Cases {
		name, now := Name{c.Class, methodOf(c.Name)}, passed
		if !t.known[name] && slices.Contains([]string{c.Class, "initializationError", "executionError", "classMethod"}, name.Method) {
			name.Method = ""
		}
		if c.Failed {
			now = failed
		} else if c.Skipped {
			now = skipped
		}
		if now == failed && t.statuses[name] != failed {
			t.Failed = append(t.Failed, t.failure(name, t.clean(c.Trace)))
		}
		top := topOf(c.Class)
		t.statuses[name] = max(t.statuses[name], now)
		t.ofClasses[top], t.ofClasses[c.Class] = max(t.ofClasses[top], now), max(t.ofClasses[c.Class], now)
	}
	for _, name := range outcome.Unfinished {
		class, _, _ := strings.Cut(name, "#")
		t.cutShort[topOf(class)] = hung || outcome.Failure != ""
	}
	during := ""
	if len(outcome.Unfinished) > 0 {
		during = " while " + notice.Some(outcome.Unfinished) + " ran"
	}
	switch {
	case hung:
		t.gap("timed-out", "The build was stopped%s, after %v with no progress. If that is no hang, raise --timeout. Its log is %s.", during, t.order.Patience, t.log)
	case outcome.Failure == "":
	case len(outcome.CompileErrors) > 0:
		for _, problem := range outcome.CompileErrors {
			t.gap("does-not-compile", "%s", t.clean(problem))
		}
	default:
		t.gap("build-failed", "The build failed%s: %s. Its log is %s.", during, strings.TrimRight(shorten(t.clean(outcome.Failure)), ".: "), t.log)
	}
}

// statusOf returns what was heard of a test.
func (t *tally) statusOf(test framework.Test) status {
	name := nameOf(test)
	switch {
	case t.statuses[name] != unheard:
		return t.statuses[name]
	case t.statuses[Name{Class: name.Class}] == skipped, t.statuses[Name{Class: test.Top.Name()}] == skipped:
		return skipped
	case len(t.Gaps) > 0:
		return unheard
	case test.Suite && len(t.statuses) > 0: // It is reported as the classes that it runs.
		return slices.Max(slices.Collect(maps.Values(t.statuses)))
	case test.Whole || name.Method == "*":
		return t.ofClasses[name.Class]
	}
	return unheard
}

func (t *tally) result() *Result {
	for name, status := range t.statuses {
		if status == skipped {
			t.Skipped++
		} else if name.Method != "" {
			t.Ran++
		}
	}
	model := t.order.State.Model
	isExcluded, byTag := testargs.Excluded(model), model.FiltersByTag() && len(t.Gaps) == 0
	var filtered []string
	for i, test := range t.order.Known {
		switch status := t.statusOf(test); {
		case !t.choice.Tests[i].Chosen && !t.order.All, status >= passed:
		case t.order.Named && (status == unheard || t.Ran == 0):
			t.NotRun = append(t.NotRun, nameOf(test))
		case status == skipped, isExcluded(t.choice.Tests[i]):
		case byTag && len(test.Tags) > 0:
			filtered = append(filtered, nameOf(test).String())
		default:
			t.NotRun = append(t.NotRun, nameOf(test))
		}
	}
	slices.SortFunc(t.NotRun, Name.compare)
	t.NotRun = slices.Compact(t.NotRun)
	slices.SortFunc(t.Failed, func(a, b Failure) int { return a.compare(b.Name) })
	if len(filtered) > 0 {
		t.Notes = append(t.Notes, notice.Notef("excluded-tests", "The build's filter on tags left out %s.", notice.Some(filtered)))
	}
	switch {
	case len(t.NotRun) == 0 || len(t.Gaps) > 0:
	case t.log == "":
		t.gap("not-run", "No Maven or Gradle build here runs these tests.")
	default:
		t.gap("not-run", "The build did not run some of the tests: they may be disabled, filtered out, or lack their test engine. Its log is %s.", t.log)
	}
	return &t.Result
}
