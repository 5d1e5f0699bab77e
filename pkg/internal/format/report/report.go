// Package report writes a gate's results in the formats that CI systems read.
// Whatever a project's text holds, it stays text in each of them.
package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"jatlas/pkg/internal/notice"
)

// A Report is the result of one gate.
type Report struct {
	Gate     string // the command, such as "check"
	Items    []Item
	Complete bool
	Notes    []notice.Note
}

// An Item is one finding, break or diagnostic.
type Item struct {
	Rule    string
	Failing bool // else it is only a warning
	Step
	Column int
	// Key stays the same while the item does, wherever its line moves.
	Key string
	// Flow holds the calls that lead to it.
	Flow []Step
}

// A Step is a message about a line. The file is relative to the repository, and
// empty if it is not known.
type Step struct {
	Message string
	File    string
	Line    int
}

func (i Item) level(failing, other string) string {
	if i.Failing {
		return failing
	}
	return other
}

// failingFirst keeps warnings from crowding out what fails, where a reader cuts the list.
func (r Report) failingFirst() Report {
	r.Items = slices.SortedStableFunc(slices.Values(r.Items), func(a, b Item) int { return cmp.Compare(a.level("0", "1"), b.level("0", "1")) })
	return r
}

// fingerprints tells items with one key apart by their order.
func (r Report) fingerprints() []string {
	seen := map[string]int{}
	prints := make([]string, len(r.Items))
	for i, item := range r.Items {
		seen[item.Key]++
		sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%d", item.Key, seen[item.Key]))
		prints[i] = fmt.Sprintf("%x", sum[:16])
	}
	return prints
}

type object = map[string]any

func toJSON(value any) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value) // strings, numbers and their collections always encode
	return b.String()
}

// maxAnnotations is how many errors, and how many warnings, GitHub shows for one step.
const maxAnnotations = 10

// GitHub returns workflow commands that annotate a pull request.
func (r Report) GitHub() string {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	var b strings.Builder
	levels := map[string]int{}
	for _, item := range r.Items {
		levels[item.level("error", "warning")]++
	}
	for _, level := range []string{"error", "warning"} {
		if levels[level] > maxAnnotations {
			fmt.Fprintf(&b, "::notice title=jatlas %s::There are %d %ss, and GitHub annotates only %d. The step's log has them all.\n", r.Gate, levels[level], level, maxAnnotations)
		}
	}
	for _, item := range r.Items {
		// The log shows a command's message alone, so past the annotations that must give the place.
		if levels[item.level("error", "warning")] > maxAnnotations && item.File != "" {
			item.Message = fmt.Sprintf("%s:%d: %s", item.File, max(item.Line, 1), item.Message)
		}
		b.WriteString("::" + item.level("error", "warning") + " ")
		if item.File != "" {
			fmt.Fprintf(&b, "file=%s,line=%d,", property.Replace(item.File), max(item.Line, 1))
		}
		if item.File != "" && item.Column > 0 {
			fmt.Fprintf(&b, "col=%d,", item.Column)
		}
		fmt.Fprintf(&b, "title=%s::%s\n", property.Replace(item.Rule), data.Replace(item.detail()))
	}
	for _, note := range r.Notes {
		fmt.Fprintf(&b, "::notice title=%s::%s\n", property.Replace(note.Code), data.Replace(note.Message))
	}
	return b.String()
}

func (i Item) detail() string {
	text := i.Message
	for _, step := range i.Flow {
		text += "\n  " + step.Message
	}
	return text
}

// GitLab returns a code quality report.
func (r Report) GitLab() string {
	issues := []object{}
	for i, fingerprint := range r.fingerprints() {
		item := r.Items[i]
		issues = append(issues, object{
			"description": item.Message, "check_name": item.Rule, "fingerprint": fingerprint, "severity": item.level("major", "minor"),
			"location": object{"path": cmp.Or(item.File, "."), "lines": object{"begin": max(item.Line, 1)}},
		})
	}
	return toJSON(issues)
}

// JUnit returns a test report with a failed case for each failing item. A gate
// that passes has one case, which is an error if the answer was incomplete.
func (r Report) JUnit() string {
	type problem struct {
		Message string `xml:"message,attr"`
		Text    string `xml:",chardata"`
	}
	type testcase struct {
		Class   string   `xml:"classname,attr"`
		Name    string   `xml:"name,attr"`
		File    string   `xml:"file,attr,omitempty"`
		Line    int      `xml:"line,attr,omitempty"`
		Failure *problem `xml:"failure"`
		Error   *problem `xml:"error"`
		Output  string   `xml:"system-out,omitempty"`
	}
	suite := struct {
		XMLName  xml.Name   `xml:"testsuite"`
		Name     string     `xml:"name,attr"`
		Tests    int        `xml:"tests,attr"`
		Failures int        `xml:"failures,attr"`
		Errors   int        `xml:"errors,attr"`
		Cases    []testcase `xml:"testcase"`
	}{Name: "jatlas " + r.Gate}
	seen := map[string]int{}
	for _, item := range r.Items {
		c := testcase{Class: item.Rule, Name: item.Key, File: item.File, Line: item.Line, Output: item.detail()}
		// Readers merge cases of one name.
		if seen[item.Key]++; seen[item.Key] > 1 {
			c.Name += fmt.Sprintf(" (%d)", seen[item.Key])
		}
		if item.Failing {
			c.Failure, c.Output = &problem{item.Message, c.Output}, ""
			suite.Failures++
		}
		suite.Cases = append(suite.Cases, c)
	}
	if !r.Complete {
		incomplete := &problem{Message: "the answer is incomplete"}
		for _, note := range r.Notes {
			incomplete.Text += note.Message + "\n"
		}
		suite.Cases, suite.Errors = append(suite.Cases, testcase{Class: r.Gate, Name: "complete", Error: incomplete}), 1
	} else if len(suite.Cases) == 0 {
		suite.Cases = []testcase{{Class: r.Gate, Name: "no findings"}}
	}
	suite.Tests = len(suite.Cases)
	text, _ := xml.MarshalIndent(suite, "  ", "  ") // as for toJSON
	return xml.Header + "<testsuites>\n" + string(text) + "\n</testsuites>\n"
}
