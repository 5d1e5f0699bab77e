package query

// Clean asks for the project's cache to be deleted. An installed JDT.LS or JDK stays.
type Clean struct {
	// All deletes the caches of every project.
	All bool `json:"all"`
}

func (Clean) name() string        { return "clean" }
func (Clean) blank() *CleanAnswer { return new(CleanAnswer) }

// CleanAnswer says how much was deleted.
type CleanAnswer struct {
	FreedBytes int64 `json:"freedBytes"`
	Outcome
}

// Text implements [Answer].
func (a *CleanAnswer) Text() string { return "Freed " + ByteSize(a.FreedBytes) + ".\n" }
