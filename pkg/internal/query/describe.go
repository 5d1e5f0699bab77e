package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/program/catalog"
)

// Describe asks what a type, method or field is.
type Describe struct {
	Symbol string `json:"symbol" operand:"SYMBOL" kind:"symbol" required:"OrderService or OrderService#place" brief:"Type, Type#member, or a whole stack trace." help:"what to describe: Type, Type#member, Type#method(ParamType), path/File.java:LINE or a whole stack trace. Simple type names work"`
}

func (Describe) declaration() Declaration {
	return Declaration{
		Commands: []Command{{
			Name: "describe", Group: ReadCode,
			Short: "Show a symbol's signature, Javadoc, members and hierarchy",
			Long: `Show a symbol's signature, Javadoc, members and hierarchy. For a stack trace, list
the project's frames with their source lines. "-" reads the SYMBOL from stdin.`,
			Examples: []string{
				"jatlas describe Inventory",
				"jatlas describe 'OrderService#place(Order)'",
				"jatlas describe - < trace.txt",
			},
		}},
		Tool: &Tool{
			Name: "describeSymbol", Title: "Describe a symbol",
			Description: "Get a symbol's signature, Javadoc, annotations, members, supertypes and implementations. For a stack trace, the project's frames with their source lines.",
			Example:     `{"symbol": "shop.Inventory"}`,
		},
	}
}

func (Describe) newAnswer() *DescribeAnswer { return new(DescribeAnswer) }

func (q Describe) answer(ctx context.Context, s *session) (Answer, error) {
	if err := s.compiled(ctx); err != nil {
		return nil, err
	}
	if frames := symbol.ParseTrace(q.Symbol); len(frames) > 1 || len(frames) == 1 && frames[0].Exception != "" {
		return s.describeTrace(q.Symbol)
	}
	found, err := s.state.Resolve(q.Symbol)
	if err != nil {
		return nil, err
	}
	a := &DescribeAnswer{Outcome: s.confined()}
	a.note(found.Notes...)
	basis := s.state.NewBasis()
	types := slices.Clone(found.Types)
	for _, n := range found.Nodes {
		basis.AddCode(n)
		types = append(types, n.Type())
	}
	for _, t := range slices.Compact(types) {
		if t.Valid() {
			basis.AddDeclaration(t)
			basis.AddSubtypes(t)
		}
	}
	a.gap(basis.Gaps()...)
	d := &describer{session: s, outcome: &a.Outcome, texts: map[graph.Type]*catalog.Text{}}
	switch {
	case found.Whole:
		d.describeType(ctx, a, found.Types)
	case len(found.Nodes) == 0:
		a.show(d.field(ctx, found.Fields[0].Owner, found.Fields[0].Field))
	case !found.Nodes[0].Method.Valid():
		a.ID, a.Kind, a.Location = found.Nodes[0].ID(), "missing-method", s.state.Locate(found.Nodes[0])
		if prefix, _, ok := strings.Cut(a.ID, ":"); ok {
			a.Kind = prefix
		}
	default:
		d.describeMethods(ctx, a, found)
	}
	a.Wiring = s.wiringOf(found)
	return a, cmp.Or(d.err, ctx.Err())
}

func (a *DescribeAnswer) show(d description) {
	a.ID, a.Kind, a.Location, a.Library = d.ID, d.Kind, d.Location, d.library
	a.Signature, a.Doc, a.Annotations = d.Signature, d.doc, d.Annotations
}

func (d *describer) describeType(ctx context.Context, a *DescribeAnswer, types []graph.Type) {
	t := types[0]
	types = slices.DeleteFunc(types, func(other graph.Type) bool { return other.Name() != t.Name() })
	a.show(d.typ(ctx, t))
	shown := func(flags segment.Flags) bool {
		return !flags.Has(segment.Synthetic) && (t.Origin() == graph.Project || flags.Has(segment.Public|segment.Protected) || !t.Is(segment.Public) && !flags.Has(segment.Private))
	}
	for i := range t.Class().NumFields() {
		if f := t.Class().Field(i); shown(f.Flags()) {
			a.Members = append(a.Members, d.field(ctx, t, f).Member)
		}
	}
	for m := range t.Methods() {
		if !m.Generated() && m.Name() != symbol.ClassInitializer && shown(m.Code().Flags()) {
			a.Members = append(a.Members, d.method(ctx, m).Member)
		}
	}
	for _, unit := range t.Root().Units {
		for i := range unit.NumClasses() {
			class := unit.Class(i)
			if !strings.HasPrefix(class.Name(), t.Name()+"$") || class.Outer() != t.Name() || class.Flags().Has(segment.Anonymous|segment.Local) || !shown(class.Flags()) {
				continue
			}
			if nested, ok := t.Home().Type(class.Name()); ok {
				a.Members = append(a.Members, d.typ(ctx, nested).Member)
			}
		}
	}
	// The source's order, where it is known, does not depend on the compiler.
	if t.Origin() == graph.Project {
		slices.SortStableFunc(a.Members, func(x, y Member) int { return cmp.Compare(uint(x.Line-1), uint(y.Line-1)) })
	}

	above, missing := t.Home().Ancestors(t)
	for _, super := range above[1:] {
		if super.Name() != "java.lang.Object" || !t.Is(segment.Interface) {
			a.Supertypes = append(a.Supertypes, super.Name())
		}
	}
	for _, name := range missing {
		a.Supertypes = append(a.Supertypes, name)
		a.gap(notice.Notef("missing-type", "%s is not on the classpath, so its own supertypes are unknown.", name))
	}
	var below []foundSubtype
	for _, sub := range graph.Family(types) {
		if !slices.Contains(types, sub) {
			below = append(below, foundSubtype{Subtype{ID: sub.Name(), Location: d.placeOfType(sub)}, sub})
		}
	}
	if t.Is(segment.Interface) {
		below = append(below, d.lambdasOf(types, "")...)
	}
	a.setSubtypes(below)
}

func (d *describer) describeMethods(ctx context.Context, a *DescribeAnswer, found program.Target) {
	var overloads []description
	var below []foundSubtype
	for _, n := range found.Nodes {
		one := d.method(ctx, n.Method)
		if one.ID = n.ID(); !slices.ContainsFunc(overloads, func(known description) bool { return known.ID == one.ID }) {
			overloads = append(overloads, one)
		}
		for _, above := range n.Method.Overridden() {
			a.Supertypes = append(a.Supertypes, above.ID())
		}
		for _, m := range n.Type().Overriders(n.Method) {
			below = append(below, foundSubtype{Subtype{ID: m.ID(), Location: d.placeOfMethod(m)}, m.Type})
		}
		if n.Method.Is(segment.Abstract) && n.Type().Is(segment.Interface) {
			below = append(below, d.lambdasOf([]graph.Type{n.Type()}, n.Method.Name())...)
		}
	}
	a.Supertypes = withoutRepeats(a.Supertypes)
	a.setSubtypes(below)
	if a.show(overloads[0]); len(overloads) == 1 {
		return
	}
	owner, name, _ := symbol.Split(a.ID)
	a.ID, a.Annotations = owner+"#"+name, nil
	var signatures, docs []string
	for _, one := range overloads {
		a.Members, signatures = append(a.Members, one.Member), append(signatures, one.Signature)
		if one.doc != "" {
			summary, _, _ := strings.Cut(one.doc, "\n\n")
			docs = append(docs, symbol.Short(one.ID)+": "+summary)
		}
	}
	a.Signature, a.Doc = strings.Join(signatures, "\n"), strings.Join(docs, "\n\n")
	a.note(notice.Notef("overloaded", "The name fits %d methods. Add a parameter list for the whole of one, as in %s.", len(overloads), overloads[0].ID))
}

func withoutRepeats(ids []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(ids, func(id string) bool {
		repeated := seen[id]
		seen[id] = true
		return repeated
	})
}

// A Member is a method, field or nested type of a described type.
type Member struct {
	ID        string `json:"id"`
	Kind      string `json:"kind"`
	Signature string `json:"signature"`
	Location
	Annotations []string `json:"annotations"`
	// Accessor marks a plain getter or setter.
	Accessor bool `json:"accessor"`
}

// DescribeAnswer describes one symbol. For a method, the supertypes are the
// methods that it overrides and the subtypes are those that override it.
type DescribeAnswer struct {
	ID   string `json:"id"`
	Kind string `json:"kind"`
	Location
	Library     string   `json:"library"`
	Signature   string   `json:"signature"`
	Doc         string   `json:"doc"`
	Annotations []string `json:"annotations"`
	Members     []Member `json:"members"`
	Supertypes  []string `json:"supertypes"`
	Subtypes    []string `json:"subtypes"`
	// SubtypePlaces has the Subtypes in the same order, and then the project's lambdas
	// and method references that implement the symbol.
	SubtypePlaces []Subtype        `json:"subtypePlaces"`
	Wiring        framework.Wiring `json:"wiring"`
	// Frames are the project's, if the symbol is a stack trace. OtherFrames counts the rest.
	Frames      []Frame `json:"frames"`
	OtherFrames int     `json:"otherFrames"`
	Outcome
}

func (a *DescribeAnswer) lists() []list {
	return []list{rowsOf(&a.Members), rowsOf(&a.Supertypes), subtypeRows{&a.SubtypePlaces, &a.Subtypes}, rowsOf(&a.Frames)}
}

// Text implements [Answer].
func (a *DescribeAnswer) Text() string {
	if a.Kind == kindTrace {
		return a.traceText()
	}
	var b strings.Builder
	format.WriteRow(&b, 0, a.ID, a.Place(), a.Library)
	for _, annotation := range a.Annotations {
		format.WriteRow(&b, 0, annotation)
	}
	if a.Signature != "" {
		format.WriteRow(&b, 0, a.Signature)
	}
	if a.Doc != "" {
		lines := slices.DeleteFunc(slices.Collect(strings.Lines(a.Doc)), func(line string) bool { return strings.HasPrefix(line, "@author ") })
		b.WriteString("\n" + strings.TrimSpace(strings.Join(lines, "")) + "\n")
	}
	members := memberLines(a.Members)
	above, below := "Supertypes", "Subtypes"
	if strings.Contains(a.ID, "#") {
		members, above, below = nil, "Overrides", "Overridden by" // the signature has the overloads
	}
	format.WriteSection(&b, "Members", members)
	format.WriteSection(&b, above, a.Supertypes)
	format.WriteSection(&b, below, a.subtypeLines())
	writeWiring(&b, a.Wiring)
	return b.String()
}

// manyAccessors is how many plain accessors of a type become one line.
const manyAccessors = 3

// memberLines counts the accessors that have no annotation to show.
func memberLines(members []Member) (lines []string) {
	isPlain := func(m Member) bool { return m.Accessor && len(m.Annotations) == 0 }
	listed := slices.DeleteFunc(slices.Clone(members), isPlain)
	if len(members)-len(listed) < manyAccessors {
		listed = members
	}
	for _, m := range listed {
		annotations := slices.DeleteFunc(slices.Clone(m.Annotations), func(text string) bool { return text == "@Override" })
		for i, text := range annotations {
			annotations[i] = format.Excerpt(text)
		}
		line := strings.Join(append(annotations, m.Signature), " ")
		if m.Line > 0 {
			line += fmt.Sprintf("  :%d", m.Line)
		}
		lines = append(lines, line)
	}
	if folded := len(members) - len(listed); folded > 0 {
		first := members[slices.IndexFunc(members, isPlain)]
		lines = append(lines, fmt.Sprintf("and %d plain getters and setters, such as %s", folded, first.Signature))
	}
	return lines
}
