package impact

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/outline"
)

// The methods in an enum constant's body are changes of their own. As part of the
// constant, they would count as code of the initializer, which every use of the enum runs.

// bodyOf returns the class of an enum constant that has one, or nil.
func bodyOf(constant *outline.Decl) *outline.Decl {
	if constant.Kind != outline.EnumConstant || len(constant.Children) != 1 || constant.Children[0].Body.End != constant.Span.End {
		return nil
	}
	return constant.Children[0]
}

func methodsIn(body *outline.Decl) []*outline.Decl {
	return slices.DeleteFunc(slices.Clone(body.Children), func(member *outline.Decl) bool { return member.Kind != outline.Method })
}

// methodsOfConstant returns the methods in a constant's body, if their bytecode is known.
func (f *compiledFile) methodsOfConstant(constant *outline.Decl) []*outline.Decl {
	body := bodyOf(constant)
	if body == nil {
		return nil
	}
	t, ok := f.class(body.Binary)
	methods := methodsIn(body)
	if !ok || !t.Is(segment.Enum) || slices.ContainsFunc(methods, func(m *outline.Decl) bool { return len(f.methods[m]) == 0 || f.methods[m][0].Type != t }) {
		return nil
	}
	return methods
}

// wordsAround returns the text of a constant without some of its methods.
func wordsAround(constant declaration, methods []*outline.Decl) (words []string) {
	start := constant.Span.Start
	for _, m := range methods {
		words, start = append(words, strings.Fields(constant.outline.Text[start:m.Whole().Start])...), m.Span.End
	}
	return append(words, strings.Fields(constant.outline.Text[start:constant.Span.End])...)
}

// compareConstant reports whether only the methods of a constant differ, and none is gone.
// If so, it has compared those.
func (a *Analysis) compareConstant(was, is declaration) bool {
	now := is.file.methodsOfConstant(is.Decl)
	if now == nil || bodyOf(was.Decl) == nil {
		return false
	}
	old := methodsIn(bodyOf(was.Decl))
	placeIn := func(list []*outline.Decl, m *outline.Decl) int {
		return slices.IndexFunc(list, func(other *outline.Decl) bool {
			return other.Name == m.Name && slices.Equal(other.ErasedParams(), m.ErasedParams())
		})
	}
	if !slices.Equal(wordsAround(was, old), wordsAround(is, now)) || slices.ContainsFunc(old, func(m *outline.Decl) bool { return placeIn(now, m) < 0 }) {
		return false
	}
	for _, m := range now {
		is.Decl = m
		if i := placeIn(old, m); i >= 0 {
			was.Decl = old[i]
			a.compare(was, is)
		} else {
			a.added(is)
		}
	}
	return true
}
