package query

import (
	"fmt"
	"regexp"
	"slices"

	"jatlas/pkg/internal/notice"
)

var packagePrefix = regexp.MustCompile(`\b([a-z][a-z0-9]*\.)+`)

// briefRows spells calls without packages, sorted. A lambda is marked with λ.
func briefRows(calls []Call) (rows []string) {
	end := func(id, lambda string) string {
		if lambda != "" {
			id += "λ"
		}
		return packagePrefix.ReplaceAllString(id, "")
	}
	for _, c := range calls {
		rows = append(rows, fmt.Sprintf("%d %s > %s %s", c.Depth, end(c.Caller, c.CallerLambda), end(c.Callee, c.CalleeLambda), c.Kind))
	}
	slices.Sort(rows)
	return rows
}

// fails is refuses for either exit code.
func (r reader) fails(q Question, code string, exit int) {
	r.Helper()
	_, err := r.engine.Ask(r.Context(), Request{Question: q, Options: r.Options}, nil)
	if err == nil {
		r.Errorf("%+v was answered", q)
	} else if failure := notice.AsError(err); failure.Code != code || (failure.Blame == notice.BadRequest) != (exit == ExitBadRequest) {
		r.Errorf("%+v: got %+v, want %s and exit code %d", q, *failure, code, exit)
	}
}
