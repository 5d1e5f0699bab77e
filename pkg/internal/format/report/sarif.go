package report

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"jatlas/pkg/internal/notice"
)

// maxResults is how many results GitHub takes in one run.
const maxResults = 25_000

// SARIF returns a SARIF 2.1.0 log that GitHub accepts. It refuses a run that is not
// marked successful, so an incomplete answer says so in a property.
func (r Report) SARIF() string {
	r = r.failingFirst()
	if extra := len(r.Items) - maxResults; extra > 0 {
		r.Items, r.Complete = r.Items[:maxResults], false
		r.Notes = append(slices.Clone(r.Notes), notice.Notef("too-many-results",
			"This report leaves out %d results, since GitHub takes %d. Accept old findings in a baseline, or use another format.", extra, maxResults))
	}
	var ids []string
	rules, results, notifications := []object{}, []object{}, []object{}
	for i, fingerprint := range r.fingerprints() {
		item := r.Items[i]
		if !slices.Contains(ids, item.Rule) {
			ids = append(ids, item.Rule)
			rules = append(rules, object{"id": item.Rule, "shortDescription": object{"text": item.Rule}})
		}
		result := object{
			"ruleId": item.Rule, "ruleIndex": slices.Index(ids, item.Rule), "level": item.level("error", "warning"),
			"message": sarifMessage(item.Message), "partialFingerprints": object{"jatlas/v1": fingerprint, "primaryLocationLineHash": fingerprint[:16] + ":1"},
		}
		result["locations"] = []object{item.location(item.Column)}
		var flow []object
		// A step in a library stands at the last line of the project before it.
		at := item.Step
		for _, step := range item.Flow {
			if step.File != "" {
				at = step
			}
			location := at.location(0)
			location["message"] = sarifMessage(step.Message)
			flow = append(flow, object{"location": location})
		}
		if flow != nil {
			result["codeFlows"] = []object{{"threadFlows": []object{{"locations": flow}}}}
		}
		results = append(results, result)
	}
	for _, note := range r.Notes {
		notifications = append(notifications, object{"descriptor": object{"id": note.Code}, "message": sarifMessage(note.Message)})
	}
	return toJSON(object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":              object{"driver": object{"name": "jatlas", "rules": rules}},
			"automationDetails": object{"id": "jatlas/" + r.Gate + "/"},
			"columnKind":        "utf16CodeUnits",
			"invocations":       []object{{"executionSuccessful": true, "toolExecutionNotifications": notifications, "properties": object{"complete": r.Complete}}},
			"results":           results,
		}},
	})
}

// location stands at the repository's root when the file is not known, since
// GitHub shows no result that lacks one.
func (s Step) location(column int) object {
	region := object{"startLine": max(s.Line, 1)}
	if column > 0 {
		region["startColumn"] = column
	}
	uri := (&url.URL{Path: cmp.Or(s.File, ".")}).String()
	return object{"physicalLocation": object{"artifactLocation": object{"uri": uri}, "region": region}}
}

// sarifMessage keeps text from being read as a placeholder, "{0}", or as an
// embedded link, "[text](target)". Where no link could be read, brackets, such as
// an array's, are left as they are.
func sarifMessage(text string) object {
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	return object{"text": strings.NewReplacer("{", "{{", "}", "}}").Replace(text)}
}
