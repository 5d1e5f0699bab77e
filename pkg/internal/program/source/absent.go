package source

import (
	"jatlas/pkg/internal/notice"
)

// checkoutGaps reports what git keeps from the index.
func (x *Index) checkoutGaps() (gaps []Gap) {
	if x.tree == nil {
		return nil
	}
	if refusal := x.tree.Refusal(); refusal != "" {
		gaps = append(gaps, Gap{Note: notice.Notef("git-refused",
			`git would not list the project's files, so some may be missing. Make "git status" work in the project. git said: %s`, refusal)})
	}
	var absent []string
	for _, name := range x.tree.Absent() {
		if !x.settings.Excludes(name) && x.MayRead(name) {
			absent = append(absent, name)
		}
	}
	if absent != nil {
		gaps = append(gaps, Gap{Note: notice.Notef("absent-source", `Part of the project is not checked out: %s. `+
			`Get it with "git sparse-checkout add" or "git submodule update --init", or exclude it in jatlas.toml.`, notice.Some(absent)), Paths: absent})
	}
	return gaps
}
