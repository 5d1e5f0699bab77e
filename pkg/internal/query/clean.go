package query

import "jatlas/pkg/internal/format"

// Clean asks for the project's cache to be deleted. An installed JDT.LS or JDK stays.
type Clean struct {
	// All deletes the caches of every project.
	All bool `json:"all" flag:"all" help:"delete the caches of all projects"`
}

func (Clean) declaration() Declaration {
	return Declaration{
		Commands: []Command{{
			Name: "clean", Group: Maintain,
			Short: "Delete the project's cache",
			Long:  `Delete the project's cache, which the next question rebuilds. An installed JDT.LS or JDK stays.`,
			Examples: []string{
				"jatlas clean",
				"jatlas clean --all",
			},
		}},
	}
}

func (Clean) newAnswer() *CleanAnswer { return new(CleanAnswer) }
func (q Clean) needsProject() bool    { return !q.All }

// CleanAnswer says how much was deleted.
type CleanAnswer struct {
	FreedBytes int64 `json:"freedBytes"`
	Outcome
}

// Text implements [Answer].
func (a *CleanAnswer) Text() string { return "Freed " + format.ByteSize(a.FreedBytes) + ".\n" }
