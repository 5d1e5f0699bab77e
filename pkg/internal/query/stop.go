package query

// Stop asks the project's daemon to end, and its JVM with it.
type Stop struct{}

func (Stop) declaration() Declaration {
	return Declaration{
		Commands: []Command{{
			Name: "stop", Group: Maintain,
			Short:    "End the project's daemon and its JVM",
			Examples: []string{"jatlas stop"},
		}},
	}
}

func (Stop) newAnswer() *StopAnswer { return new(StopAnswer) }

// StopAnswer says whether there was a daemon to stop.
type StopAnswer struct {
	Stopped bool `json:"stopped"`
	Outcome
}

// Text implements [Answer].
func (a *StopAnswer) Text() string {
	if a.Stopped {
		return "Stopped the project's daemon.\n"
	}
	return "No daemon is running for this project.\n"
}
