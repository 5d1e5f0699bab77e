package program

import (
	"fmt"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
)

const (
	// NearestShown is how many similar names are offered for one that means nothing.
	NearestShown    = 5
	candidatesShown = 30
)

// Ambiguous returns the error for a name that fits several.
func Ambiguous(name string, candidates []string) error {
	err := notice.Bad("ambiguous-name", fmt.Sprintf("%q fits %d names: %s", name, len(candidates), notice.Some(candidates)),
		"Ask again with one of them.")
	err.Candidates = candidates[:min(len(candidates), candidatesShown)]
	return err
}

// Unknown returns the error for a name that means nothing. It is the user's
// mistake only if the index is whole.
func (p *Program) Unknown(message string, nearest []string) error {
	err := notice.Bad("unknown-name", message, `Look the name up with "jatlas search --fuzzy", or searchJavaTypes.`)
	if len(nearest) > 0 {
		err.Candidates = nearest
		err.Message += "; did you mean " + strings.Join(nearest, " or ") + "?"
		err.Action = "Ask again with the right name."
	}
	gaps := p.Gaps
	if p.Graph != nil {
		gaps = slices.Concat(gaps, p.CompileErrors())
	}
	return ExplainUnknownName(err, gaps)
}

// ExplainUnknownName takes the blame for a name that was not found off the user, if
// there are gaps.
func ExplainUnknownName(err error, gaps []notice.Note) error {
	if failure := notice.AsError(err); failure.Blame == notice.BadRequest && len(gaps) > 0 {
		failure.Blame = notice.CannotAnswer
		failure.Action = "The index is incomplete, so it may yet exist. " + gaps[0].Message
	}
	return err
}

// UnknownType returns the error for a name in which no reading finds a type.
func (p *Program) UnknownType(name string, readings []symbol.Reading, nearest func(name string, limit int) []string) error {
	if file := readings[0].File; file != "" {
		return p.Unknown(fmt.Sprintf("no source file %q in the project", file), nil)
	}
	// A bare word reads as a type, but may be a method with its type left out.
	if word := readings[0]; word.Member == "" && word.Type != "" && p.Graph != nil {
		if methods := IDs(p.membersAnywhere(symbol.Reading{Member: word.Type}).Nodes); len(methods) > 0 {
			return p.Unknown(fmt.Sprintf("no type %q", word.Type), methods[:min(len(methods), NearestShown)])
		}
	}
	for _, r := range readings {
		if r.Type == "" {
			continue
		}
		if names := nearest(r.Type, NearestShown); len(names) > 0 {
			return p.Unknown(fmt.Sprintf("no type %q", r.Type), names)
		}
	}
	return p.Unknown(fmt.Sprintf("no type or method is called %q", name), nil)
}

// nearestTypes returns the names of compiled types that are like a name.
func (p *Program) nearestTypes(name string, limit int) []string {
	return symbol.Nearest(name, func(yield func(string) bool) {
		for _, origin := range []graph.Origin{graph.Project, graph.Library, graph.JDK} {
			for t := range p.Graph.Types(origin) {
				if (origin == graph.Project || p.usable(t)) && !yield(t.Name()) {
					return
				}
			}
		}
	}, limit)
}

func (p *Program) unknownMember(types []graph.Type, r symbol.Reading) error {
	t := types[0]
	var ids []string
	for _, super := range t.Ancestors() {
		for m := range super.Methods() {
			if !m.Generated() && (super == t || inherits(t, m)) {
				ids = append(ids, symbol.MethodID(t.Name(), m.Name(), m.Descriptor()))
			}
		}
	}
	return p.Unknown(fmt.Sprintf("no method or field %q in %s", MemberAsWritten(r), t.Name()), symbol.Nearest(r.Member, slices.Values(ids), NearestShown))
}

// uncompiledType refuses a name that the project's source declares and no class
// has, which must not be taken for a library's type of the same simple name.
func (p *Program) uncompiledType(pattern string) error {
	for _, t := range p.Sources.TypesNamed(symbol.Reading{Type: pattern}.SimpleName()) {
		if symbol.FitType(pattern, t.Name) != symbol.NoFit && !t.Local {
			return p.notCompiled(t.Name + " (" + t.File.Path + ")")
		}
	}
	return nil
}

func (p *Program) notCompiled(what string) error {
	action := p.Model.AdviceOnMissingClasses()
	if len(p.Gaps) > 0 && !p.Model.Prebuilt {
		action = p.Gaps[0].Message
	}
	return notice.Failed("not-compiled", what+" has no compiled code", action)
}

// MemberAsWritten spells a reading's member, with its parameters if it has any.
func MemberAsWritten(r symbol.Reading) string {
	if r.Params == nil {
		return r.Member
	}
	return r.Member + "(" + strings.Join(r.Params, ",") + ")"
}
