package panel

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/query"
)

// A logPage is the end of a build's log.
type logPage struct {
	*visit
	reply[*query.LogAnswer]
	Lines []codeLine
}

// testsLog stands in an address for the log of the last run of tests. No folder is called so.
const testsLog = "/tests"

// loadLog marks the first error.
func loadLog(v *visit, build string) logPage {
	if build == testsLog {
		build = ""
	}
	page := logPage{visit: v, reply: ask(v, query.Log{Build: build}, 0, 0, "")}
	if page.Problem == nil {
		page.Lines = highlight(".log", page.Answer.Tail, 0)
		if i := slices.IndexFunc(page.Lines, func(l codeLine) bool {
			return strings.HasPrefix(string(l.HTML), "[ERROR]") || strings.HasPrefix(string(l.HTML), "FAILURE:")
		}); i >= 0 {
			page.Lines[i].Marked = true
		}
	}
	return page
}
