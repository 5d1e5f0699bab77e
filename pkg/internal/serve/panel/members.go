package panel

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/query"
)

// A member is a row of a type's outline.
type member struct {
	ID, Kind, Signature string
	Name                name
	IsMethod            bool
	// Line is that of its name, and first and last are those of all its text. They
	// are 0 if the source does not declare it.
	Line, first, last int
	Href              address
}

// membersOf lists what a type's text declares, whatever its access, and then what
// only the compiled type has, as from Lombok. The description may be nil.
func membersOf(source *query.SourceAnswer, described *query.DescribeAnswer) (members []member) {
	declared := map[string]bool{}
	if source.Line > 0 && (source.Decompiled || strings.HasSuffix(source.File, ".java")) {
		file, above := outline.Parse("", source.Code), source.Line-1
		if i := slices.IndexFunc(file.Types, func(d *outline.Decl) bool { return d.Name == symbol.SimpleName(source.Type) }); i >= 0 {
			for _, d := range file.Types[i].Children {
				if d.Kind == outline.Initializer || d.Name == "" {
					continue
				}
				first, last := file.Lines(d.Whole())
				m := newMember(idOf(source.Type, d), string(d.Kind), file.Header(d))
				m.Line, m.first, m.last = above+file.Line(d.NameSpan.Start), above+first, above+last
				members, declared[m.Name.Member] = append(members, m), true
			}
		}
	}
	if described != nil {
		for _, compiled := range described.Members {
			if m := newMember(compiled.ID, compiled.Kind, compiled.Signature); !declared[m.Name.Member] {
				members = append(members, m)
			}
		}
	}
	return members
}

func idOf(owner string, d *outline.Decl) string {
	switch {
	case d.IsType():
		return owner + "$" + d.Name
	case d.Kind == outline.Method || d.Kind == outline.Constructor:
		return owner + "#" + d.Name + "(" + strings.Join(d.ErasedParams(), ",") + ")"
	}
	return symbol.FieldID(owner, d.Name)
}

func newMember(id, kind, signature string) member {
	owner, name, params := symbol.Split(id)
	m := member{ID: id, Kind: kind, Signature: signature, Name: nameOf(id), IsMethod: params != ""}
	if name == symbol.Constructor || name == "" {
		m.Name.Member = symbol.SimpleName(owner)
	}
	return m
}

// fits takes a part of the name as it is shown, or as the JVM has it.
func (m member) fits(filter string) bool {
	_, name, _ := symbol.Split(m.ID)
	shown := m.Name.Member
	if strings.Contains(filter, "(") {
		shown += m.Name.Params
	}
	return strings.Contains(squeezed(shown+"|"+name), squeezed(filter))
}
