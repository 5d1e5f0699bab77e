package graph

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// This file works out the classes that a reflective site is done on.

// A classSet is the classes that reflection may be done on.
type classSet struct {
	exact, open []string // open ones stand for their subtypes too
	guesses     []guess
}

// A guess admits any class of the project whose name matches and that extends the bound.
type guess struct{ pattern, bound string }

var anyClass = guess{Hole, objectName}

// classes returns what an argument that is a Class may stand for.
func (s *reflectiveSite) classes(i int) classSet { return classesAmong(s.operand(i)) }

// classesFor is classes for the receiver of a lookup. Where no name is known, a class that may be any covers all others.
func (s *reflectiveSite) classesFor(names []string) classSet {
	if slices.Equal(names, []string{Hole}) {
		return classesAmong(s.operandUntil(0, isUntold))
	}
	return s.classes(0)
}

// classesOf returns the classes that an argument may have.
func (s *reflectiveSite) classesOf(i int) classSet {
	var classes Values
	for _, v := range s.operand(i) {
		classes = append(classes, classOf(v))
	}
	return classesAmong(classes)
}

func classesAmong(values Values) (set classSet) {
	for _, v := range values {
		switch lookup := v.Call.Symbol(); {
		case v.Kind == ValueClass:
			set.exact = append(set.exact, v.Text)
		case v.Kind == ValueClassOf:
			set.addSubtypes(v.Text)
		case v.Kind == ValueResult && segment.LoadsClass(lookup.Class, lookup.Member):
			set.addNamed(v.Call.Argument(slices.Index(symbol.Params(lookup.Descriptor), stringName)).Strings())
		default:
			set.addNamed([]string{Hole})
		}
	}
	return set
}

func (set *classSet) addNamed(names []string) {
	for _, name := range names {
		if !strings.Contains(name, Hole) {
			set.exact = append(set.exact, name)
		} else if g := (guess{name, objectName}); !slices.Contains(set.guesses, g) {
			set.guesses = append(set.guesses, g)
		}
	}
}

func (set *classSet) addSubtypes(name string) {
	if !slices.Contains(set.open, name) {
		set.open = append(set.open, name)
	}
}

// confine keeps the guesses to the subtypes of one type.
func (set *classSet) confine(bound string) {
	for i := range set.guesses {
		set.guesses[i].bound = bound
	}
}

// madeAs returns the type that the object is cast to, for a step that makes one or
// that finds its constructor.
func madeAs(step *segment.Step) string {
	bound := ""
	for _, use := range step.Uses() {
		as := objectName
		switch {
		case use.Kind == segment.StepCast:
			as = use.Text
		case use.Owner == constructorName && use.Name == "newInstance" && step.Name != "newInstance":
			as = madeAs(use)
		case use.Owner == constructorName:
			continue
		}
		if bound != "" && bound != as {
			return objectName
		}
		bound = as
	}
	if bound == "" {
		return objectName
	}
	return bound
}

// casts returns the classes that a deserialized object is cast to.
func (s *reflectiveSite) casts() (set classSet) {
	if s.inexact++; s.call.Valid() {
		set.addSubtypes(madeAs(s.call.step))
		return set
	}
	for site := range s.holder.Code().Sites() {
		if site.Op == segment.OpType {
			set.addSubtypes(site.Ref.Owner())
		}
	}
	return set
}

// bundles returns the classes that ResourceBundle.getBundle may make, for any locale. Most bundles are files.
func (s *reflectiveSite) bundles() (set classSet) {
	const bundleName = "java.util.ResourceBundle"
	classes := slices.DeleteFunc(s.holder.Type.snapshot().Descendants(bundleName), func(t Type) bool { return t.Origin() == JDK || !t.concrete() })
	if len(classes) == 0 {
		return set
	}
	for _, name := range s.operand(0).Strings() {
		if hasHole(name) {
			set.addNamed([]string{strings.TrimSuffix(name, Hole) + Hole})
			continue
		}
		for _, t := range classes {
			if t.name == name || strings.HasPrefix(t.name, name+"_") {
				set.exact = append(set.exact, t.name)
			}
		}
	}
	set.confine(bundleName)
	return set
}
