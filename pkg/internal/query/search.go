package query

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/program/catalog"
	"jatlas/pkg/internal/workspace"
)

// Search asks which types or members have a name, or bear an annotation.
type Search struct {
	// Name is a simple or qualified name, in which "*" stands for any text.
	Name string `json:"name" operand:"[NAME]" brief:"* is any text." help:"a simple or qualified type name, in which * stands for any text"`
	// Fuzzy also matches substrings and camel humps, in any letter case.
	Fuzzy      bool   `json:"fuzzy" flag:"fuzzy" arg:"-" help:"match substrings and camel humps in any letter case, best first"`
	Member     bool   `json:"member" flag:"member" brief:"Find methods and fields." help:"find the project's methods and fields by NAME or Type#NAME, in place of types"`
	Annotation string `json:"annotation" flag:"annotation NAME" brief:"Find what bears it." help:"find what bears the annotation NAME in the project; any operand then matches the declaring type"`
}

func (q Search) validate() error {
	if strings.TrimSpace(q.Name+q.Annotation) == "" {
		return notice.Bad("usage", "the type name is empty", "Give one, such as OrderService or Order*, or an annotation.")
	}
	return cmp.Or(symbol.CheckLength(q.Name), symbol.CheckLength(q.Annotation))
}

func (Search) declaration() Declaration {
	return Declaration{
		Commands: []Command{{
			Name: "search", Group: ReadCode,
			Short: "Find types, members, or what bears an annotation",
			Long: `Find types by their simple or qualified name, in which * stands for any text, in
the project, its libraries and the JDK. --member and --annotation search the project.

Before the first import ends, a name that matches in the project or the JDK is
answered at once, without the libraries. --wait waits for them.`,
			Examples: []string{
				"jatlas search OrderService",
				"jatlas search 'shop.web.*Controller'",
				"jatlas search OrdServ --fuzzy",
				"jatlas search 'findBy*' --member",
				"jatlas search --annotation Scheduled",
			},
		}},
		Tool: &Tool{
			Name: "searchJavaTypes", Title: "Search Java types",
			Description: "Find types in the project, its libraries and the JDK; or the project's members, or what bears an annotation.",
			Example:     `{"name": "OrderService"}`,
			Arguments:   searchArguments{},
		},
		AnswersEarly: true,
	}
}

func (Search) newAnswer() *SearchAnswer { return new(SearchAnswer) }

// searchArguments spell Fuzzy as the users of searchJavaTypes know it.
type searchArguments struct {
	Search
	MatchMode string `arg:"matchMode" enum:"strict,fuzzy" default:"strict" brief:"fuzzy: substrings and camel humps." help:"strict is the exact name. fuzzy is substring and camel humps in any letter case, best first"`
}

func (a searchArguments) translate(string) (Question, error) {
	a.Fuzzy = a.MatchMode == "fuzzy"
	return a.Search, nil
}

func (q Search) answer(ctx context.Context, s *session) (Answer, error) {
	if q.Member || q.Annotation != "" {
		return q.inProject(ctx, s)
	}
	var found []catalog.Type
	types, err := s.lookUp(ctx, q.Name, func(c *catalog.Catalog) bool {
		found = c.Search(q.Name, q.Fuzzy)
		return !catalog.OnlyInternal(found)
	})
	if err != nil {
		return nil, err
	}
	a := &SearchAnswer{Query: q.Name, Of: ofTypes, Outcome: s.ofAnyGap()}
	if s.state.Graph == nil {
		a.gap(s.classpathPending())
	}
	if len(found) == 0 {
		a.Nearest = types.Nearest(q.Name, program.NearestShown)
	}
	end := s.pageEnd(len(found))
	start := min(s.Offset, end)
	kinds, err := types.Kinds(found[start:end])
	if err != nil {
		return nil, err
	}
	a.Types = make([]Type, end)
	for i, t := range found[start:end] {
		a.Types[start+i] = Type{Name: t.Name, Kind: string(kinds[i]), Origin: originOf(t), Location: s.placeOf(t), Library: t.Library()}
	}
	a.beyondPage(len(found) - end)
	return a, nil
}

func (s *session) classpathPending() notice.Note {
	if s.untrusted() {
		return workspace.NotTrustedNote()
	}
	return notice.Notef("classpath-pending", "The project is not imported yet, so its libraries were not searched. Ask again with --wait (wait: true) to include them.")
}

func originOf(t catalog.Type) string {
	switch t.Origin {
	case graph.Project:
		return OriginSource
	case graph.JDK:
		return OriginJDK
	}
	return OriginLibrary
}

// Where a type comes from.
const (
	OriginSource  = "source"
	OriginLibrary = "library"
	OriginJDK     = "jdk"
)

// A Type is one row of a search.
type Type struct {
	Name   string `json:"name"`
	Kind   string `json:"kind"` // class, interface, enum, record or annotation
	Origin string `json:"origin"`
	Location
	// Library is a library's coordinates or file name, or a JDK's module.
	Library string `json:"library"`
	// Annotation is the one that was searched for, as it is written here.
	Annotation string `json:"annotation"`
}

// SearchAnswer lists the matching types, the project's first, then best first.
type SearchAnswer struct {
	Query   string        `json:"query"` // the name that was asked for
	Types   []Type        `json:"types"`
	Members []FoundMember `json:"members"`
	// Of is what was searched for: "types", "members", or "@" and an annotation.
	Of string `json:"of"`
	// Nearest holds similar names when nothing matches.
	Nearest []string `json:"nearest"`
	Outcome
}

func (a *SearchAnswer) lists() []list { return []list{rowsOf(&a.Types), rowsOf(&a.Members)} }

// Text implements [Answer], in the layout that searchJavaTypes promises.
func (a *SearchAnswer) Text() string {
	if a.Of != ofTypes && a.Of != "" {
		return a.declarationsText()
	}
	var b strings.Builder
	if len(a.Types) == 0 {
		b.WriteString(a.emptyText(`No Java types found matching "` + a.Query + `"`))
		format.WriteSection(&b, "Nearest names", a.Nearest)
		return b.String()
	}
	var own, others []Type
	for _, t := range a.Types {
		if t.Origin == OriginSource {
			own = append(own, t)
		} else {
			others = append(others, t)
		}
	}
	fmt.Fprintf(&b, "Found %d type(s) matching \"%s\":\n", a.Total, a.Query)
	writeTypes(&b, "Project Sources", "[src]", own)
	writeTypes(&b, "Dependencies / JDK", "[JAR]", others)
	return b.String()
}

func writeTypes(b *strings.Builder, title, tag string, types []Type) {
	if len(types) == 0 {
		return
	}
	fmt.Fprintf(b, "\n── %s (%d) ──\n", title, len(types))
	for _, t := range types {
		where := t.Library
		if t.Origin == OriginSource && t.File != "" {
			where = t.Place()
		}
		if where != "" {
			where = "(" + where + ")"
		}
		initial := min(1, len(t.Kind))
		format.WriteRow(b, 1, tag+" "+strings.ToUpper(t.Kind[:initial])+t.Kind[initial:]+" "+t.Name, where)
	}
}
