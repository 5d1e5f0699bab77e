package query

import (
	"cmp"
	"strings"
)

// Upgrade asks what would break if one version of a library replaced another.
type Upgrade struct {
	// Old and New are jars, absolute or relative to the project, or Maven coordinates.
	Old string `json:"old"`
	New string `json:"new"`
}

func (Upgrade) name() string          { return "upgrade" }
func (Upgrade) blank() *UpgradeAnswer { return new(UpgradeAnswer) }

func (q Upgrade) validate() error {
	return cmp.Or(
		notBlank("old library", q.Old, "com.google.guava:guava:20.0"),
		notBlank("new library", q.New, "com.google.guava:guava:33.0.0-jre"),
	)
}

// A Break is a use of the library that the upgrade affects.
type Break struct {
	From   string `json:"from"`
	To     string `json:"to"`
	Reason string `json:"reason"`
	Location
}

// UpgradeAnswer lists the effects of an upgrade. Each break fails the gate.
type UpgradeAnswer struct {
	Breaks []Break `json:"breaks"`
	// Deprecated lists the uses that the new version deprecates.
	Deprecated []Break `json:"deprecated"`
	// Changed lists the library's methods that the project reaches and whose code differs.
	Changed []string `json:"changed"`
	Gate
}

func (a *UpgradeAnswer) lists() []list {
	return []list{rowsOf(&a.Breaks), rowsOf(&a.Deprecated), rowsOf(&a.Changed)}
}

func (a *UpgradeAnswer) count() { a.Failing = len(a.Breaks) }

// Text implements [Answer].
func (a *UpgradeAnswer) Text() string {
	if a.Total == 0 {
		return a.nothing("Nothing would break")
	}
	var b strings.Builder
	b.WriteString(counted(a.Failing, "use") + " would break.\n")
	writeSection(&b, "Breaks", breakLines(a.Breaks))
	writeSection(&b, "Newly deprecated", breakLines(a.Deprecated))
	writeSection(&b, "Reached, and its code changed", a.Changed)
	return b.String()
}

func breakLines(breaks []Break) []string {
	lines := make([]string, len(breaks))
	for i, use := range breaks {
		lines[i] = strings.TrimSpace(shortName(use.From) + " → " + shortName(use.To) + "  " + bracketed(use.Reason) + "  " + use.Place())
	}
	return lines
}
