package query

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/java/symbol"
)

// flowBudget is the size in bytes at which a flow's text gives up detail. Going
// down, it leaves room for notes in 4 KB.
var flowBudget = map[string]int{FlowDown: 3000, FlowUp: 7000}

// How much of each effect the text has.
const (
	withChains = iota
	withSQL
	withUses
	withOneUse
	withNames
)

// Text implements [Answer], in as much detail as fits.
func (a *FlowAnswer) Text() string { return a.text(flowBudget[a.Direction]) }

func (a *FlowAnswer) unabridged() string { return a.text(math.MaxInt) }

func (a *FlowAnswer) text(budget int) string {
	if len(a.Effects) == 0 && a.Direction == FlowUp {
		return a.emptyText("Nothing leads to " + strings.Join(a.Targets, ", "))
	} else if len(a.Effects) == 0 {
		return a.emptyText("No table, queue, service or property is used")
	}
	for detail := withChains; ; detail++ {
		b := flowText{said: map[string]bool{}}
		if a.Direction == FlowUp {
			a.writeUp(&b, detail)
		} else {
			a.writeDown(&b, detail)
		}
		if b.Len() <= budget || detail == withNames {
			if detail > withChains {
				b.WriteString("Shortened. With a limit, each effect has its SQL and chain.\n")
			}
			return b.String()
		}
	}
}

// A flowText says the place, the SQL and the chain of each use once.
type flowText struct {
	strings.Builder
	said map[string]bool
}

func (b *flowText) isNew(what string) bool {
	said := b.said[what]
	b.said[what] = true
	return !said
}

// grouped returns effects by a heading, in the order of each group's first.
func grouped(effects []Effect, heading func(Effect) string) (headings []string, groups map[string][]Effect) {
	groups = map[string][]Effect{}
	for _, e := range effects {
		key := heading(e)
		if groups[key] == nil {
			headings = append(headings, key)
		}
		groups[key] = append(groups[key], e)
	}
	return headings, groups
}

func kindAndTarget(e Effect) string { return e.Kind + " " + e.Target }

func (a *FlowAnswer) writeDown(b *flowText, detail int) {
	marks := format.EntryMarks(a.EntryPoints)
	for _, id := range a.Targets[:min(len(a.Targets), maxIdleTargets)] {
		format.WriteRow(&b.Builder, 0, symbol.Short(id), format.Bracketed(marks[id]))
	}
	headings, groups := grouped(a.Effects, kindAndTarget)
	var properties []string // which matter least, and so lose their uses first
	for _, heading := range headings {
		if target := groups[heading][0].Target; detail >= withUses && framework.Prefix(target) == framework.PropertyPrefix {
			properties = append(properties, target)
		} else {
			writeEffects(b, 1, heading, groups[heading], detail)
		}
	}
	if properties != nil {
		format.WriteRow(&b.Builder, 1, string(framework.Reads)+" "+strings.Join(properties, ", "))
	}
}

func (a *FlowAnswer) writeUp(b *flowText, detail int) {
	entries := map[string][]string{}
	for _, e := range a.EntryPoints {
		label := e.Label
		if e.Kind != framework.KindHTTP && e.Kind != framework.KindGraphQL {
			label = e.Kind + " " + shortUser(e.Method)
		}
		entries[e.Method] = withoutRepeats(append(entries[e.Method], label))
	}
	const unreached = "from no entry point"
	headings, groups := grouped(a.Effects, kindAndTarget)
	for _, heading := range headings {
		format.WriteRow(&b.Builder, 0, heading)
		starts, effects := grouped(groups[heading], func(e Effect) string {
			if labels := entries[e.Chain[0].Caller]; labels != nil {
				return strings.Join(labels, "; ")
			}
			return unreached
		})
		for _, start := range starts {
			if start == unreached {
				writeEffects(b, 1, start, effects[start], min(max(detail, withUses), withOneUse))
			} else {
				writeEffects(b, 1, start, effects[start], detail)
			}
		}
	}
}

func writeEffects(b *flowText, indent int, heading string, effects []Effect, detail int) {
	if detail <= withSQL {
		format.WriteRow(&b.Builder, indent, heading)
		for _, e := range effects {
			last := e.Chain[len(e.Chain)-1]
			place := last.Place()
			if !b.isNew(last.Caller + place) {
				place = ""
			}
			format.WriteRow(&b.Builder, indent+1, shortUser(last.Caller), place)
			if e.SQL != "" && b.isNew(last.Caller+e.SQL) {
				format.WriteRow(&b.Builder, indent+2, e.SQL)
			}
			if detail == withChains && len(e.Chain) > 1 && b.isNew(briefChain(e.Chain)) {
				format.WriteRow(&b.Builder, indent+2, briefChain(e.Chain))
			}
		}
		return
	}
	var uses []string
	for _, e := range effects {
		if use := shortUser(e.Chain[len(e.Chain)-1].Caller) + lastJavaSite(e.Chain); !slices.Contains(uses, use) {
			uses = append(uses, use)
		}
	}
	if most := map[int]int{withUses: 4, withOneUse: 1}[detail]; most == 0 {
		uses = nil
	} else if len(uses) > most {
		uses = append(uses[:most], fmt.Sprintf("and %d more", len(uses)-most))
	}
	format.WriteRow(&b.Builder, indent, heading, strings.Join(uses, ", "))
}

// shortUser names a method or a statement without its package and parameters.
func shortUser(id string) string {
	name, _, _ := strings.Cut(symbol.Short(id), "(")
	if statement, ok := strings.CutPrefix(name, framework.SQLPrefix); ok {
		parts := strings.Split(statement, ".")
		return framework.SQLPrefix + strings.Join(parts[max(0, len(parts)-2):], ".")
	}
	return name
}

// lastJavaSite returns, in brackets, the last place in a chain where code makes a call.
func lastJavaSite(chain []Call) string {
	for _, call := range slices.Backward(chain) {
		if call.File != "" && (call.Kind == "direct" || call.Kind == "dispatch" || call.Kind == "reference") {
			return fmt.Sprintf(" (%s:%d)", path.Base(call.File), call.Line)
		}
	}
	return ""
}

// briefChain names each caller that is a method, with the line of its call.
func briefChain(chain []Call) string {
	var steps []string
	for _, call := range chain {
		if step := shortUser(call.Caller); call.Line > 0 && symbol.IsSourceFile(call.File) && !strings.HasPrefix(step, framework.SQLPrefix) {
			steps = append(steps, fmt.Sprintf("%s:%d", step, call.Line))
		} else if !strings.HasPrefix(step, framework.SQLPrefix) {
			steps = append(steps, step)
		}
	}
	return strings.Join(steps, " → ")
}
