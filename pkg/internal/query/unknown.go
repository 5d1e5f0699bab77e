package query

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
)

const (
	nearestShown    = 5
	candidatesShown = 30
)

func ambiguous(name string, candidates []string) error {
	err := notice.Bad("ambiguous-name", fmt.Sprintf("%q fits %d names: %s", name, len(candidates), notice.Some(candidates)),
		"Ask again with one of them.")
	err.Candidates = candidates[:min(len(candidates), candidatesShown)]
	return err
}

// unknown returns the error for a name that means nothing. It is the user's
// mistake only if the index is whole.
func (s *session) unknown(message string, nearest []string) error {
	err := notice.Bad("unknown-name", message, `Look the name up with "jatlas search --fuzzy", or searchJavaTypes.`)
	if len(nearest) > 0 {
		err.Candidates = nearest
		err.Message += "; did you mean " + strings.Join(nearest, " or ") + "?"
		err.Action = "Ask again with the right name."
	}
	o := s.outcome()
	if s.state.Graph != nil {
		o.gap(s.compileErrors()...)
	}
	return o.excuse(err)
}

// excuse takes the blame for a name that was not found off the user, if the
// index is incomplete.
func (o *Outcome) excuse(err error) error {
	if failure := notice.AsError(err); failure.Blame == notice.BadRequest && !o.Complete {
		failure.Blame = notice.CannotAnswer
		failure.Action = "The index is incomplete, so it may yet exist. " + o.Notes[0].Message
	}
	return err
}

// unknownType returns the error for a name in which no reading finds a type.
func (s *session) unknownType(name string, readings []symbol.Reading, nearest func(name string, limit int) []string) error {
	if file := readings[0].File; file != "" {
		return s.unknown(fmt.Sprintf("no source file %q in the project", file), nil)
	}
	// A bare word reads as a type, but may be a method with its type left out.
	if word := readings[0]; word.Member == "" && word.Type != "" && s.state.Graph != nil {
		if methods := ids(s.membersAnywhere(symbol.Reading{Member: word.Type}).nodes); len(methods) > 0 {
			return s.unknown(fmt.Sprintf("no type %q", word.Type), methods[:min(len(methods), nearestShown)])
		}
	}
	for _, r := range readings {
		if r.Type == "" {
			continue
		}
		if names := nearest(r.Type, nearestShown); len(names) > 0 {
			return s.unknown(fmt.Sprintf("no type %q", r.Type), names)
		}
	}
	return s.unknown(fmt.Sprintf("no type or method is called %q", name), nil)
}

// nearestTypes returns the names of compiled types that are like a name.
func (s *session) nearestTypes(name string, limit int) []string {
	return symbol.Nearest(name, func(yield func(string) bool) {
		for _, origin := range []graph.Origin{graph.Project, graph.Library, graph.JDK} {
			for t := range s.state.Graph.Types(origin) {
				if (origin == graph.Project || s.usable(t)) && !yield(t.Name()) {
					return
				}
			}
		}
	}, limit)
}

func (s *session) unknownMember(types []graph.Type, r symbol.Reading) error {
	t := types[0]
	var ids []string
	for _, super := range t.Ancestors() {
		for m := range super.Methods() {
			if !m.Generated() && (super == t || inherits(t, m)) {
				ids = append(ids, symbol.MethodID(t.Name(), m.Name(), m.Descriptor()))
			}
		}
	}
	return s.unknown(fmt.Sprintf("no method or field %q in %s", memberAsWritten(r), t.Name()), symbol.Nearest(r.Member, slices.Values(ids), nearestShown))
}

// uncompiledType refuses a name that the project's source declares and no class
// has, which must not be taken for a library's type of the same simple name.
func (s *session) uncompiledType(pattern string) error {
	for _, t := range s.state.Sources.TypesNamed(symbol.Reading{Type: pattern}.SimpleName()) {
		if symbol.FitType(pattern, t.Name) != symbol.NoFit && !t.Local {
			return s.notCompiled(t.Name + " (" + t.File.Path + ")")
		}
	}
	return nil
}

func (s *session) notCompiled(what string) error {
	action := `See why with "jatlas diagnostics", or getDiagnostics.`
	switch {
	case len(s.View.Classes) > 0:
		action = "Build the project, and name the folder with its classes in --classes."
	case len(s.state.Gaps) > 0:
		action = s.state.Gaps[0].Message
	}
	return notice.Failed("not-compiled", what+" has no compiled code", action)
}

func sortedKeys[V any](m map[string]V) iter.Seq[string] {
	return slices.Values(slices.Sorted(maps.Keys(m)))
}
