// Package junit reads the XML reports that Surefire and Gradle write about tests.
package junit

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strings"
)

// A Case is one run of a test. One that passed when it was run again has passed.
type Case struct {
	// Name may go on with parameters, or be a display name.
	Class, Name     string
	Failed, Skipped bool
	// Trace is the stack trace of the first failure, or else its message.
	Trace string
	// Time is in seconds, as the report spells it.
	Time string
}

// Decode reads the cases of one suite.
func Decode(report *xml.Decoder) ([]Case, error) {
	type problem struct {
		Message string `xml:"message,attr"`
		Trace   string `xml:",chardata"`
	}
	var suite struct {
		Cases []struct {
			Class    string    `xml:"classname,attr"`
			Name     string    `xml:"name,attr"`
			Time     string    `xml:"time,attr"`
			Failures []problem `xml:"failure"`
			Errors   []problem `xml:"error"`
			Skipped  *struct{} `xml:"skipped"`
		} `xml:"testcase"`
	}
	err := report.Decode(&suite)
	var cases []Case
	for _, c := range suite.Cases {
		found := Case{Class: c.Class, Name: c.Name, Time: c.Time, Skipped: c.Skipped != nil}
		if problems := slices.Concat(c.Failures, c.Errors); len(problems) > 0 {
			found.Failed, found.Trace = true, cmp.Or(strings.TrimSpace(problems[0].Trace), problems[0].Message)
		}
		cases = append(cases, found)
	}
	return cases, err
}
