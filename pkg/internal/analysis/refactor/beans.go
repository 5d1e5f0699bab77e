package refactor

import (
	"slices"

	"jatlas/jdtls"
	"jatlas/pkg/internal/analysis/mention"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/java/outline"
)

// A newParameter is one whose name changes.
type newParameter struct {
	file     string
	header   outline.Span // of its method
	from, to string
}

// followBean adds the fields and parameters whose own names choose the bean that s makes.
func (c *Change) followBean(s mention.Symbol, renamed *newNames) {
	to := renamed.names[s]
	if s.IsType() {
		to = framework.BeanNameOf(to)
	}
	for _, choice := range framework.Choices(c.before.Graph) {
		if choice.Name == "" || s.Field != "" || choice.Beans[0].Method != s.Method || s.IsType() && choice.Beans[0].Type != s.Type {
			continue
		}
		at := choice.Place
		if at.Method.Valid() {
			file, _, decl := mention.Declaration(c.before, mention.OfMethod(at.Method))
			if decl != nil {
				header := outline.Span{Start: decl.NameSpan.End, End: decl.Body.Start}
				renamed.parameters = append(renamed.parameters, newParameter{file, header, choice.Name, to})
				continue
			}
			at.Type = at.Method.Type // Lombok names a constructor's parameter after its field.
		}
		if field := (mention.Symbol{Type: at.Type, Field: choice.Name}); mention.IsWritten(c.before, field) {
			renamed.add(field, to)
		}
	}
}

// rename edits the parameter's declaration and its uses, which are among the names of its file.
func (p newParameter) rename(d *draft, names []jdtls.Name) {
	declared := slices.IndexFunc(names, func(n jdtls.Name) bool {
		return n.Declares && n.Word == p.from && p.header.Start <= n.Offset && n.Offset < p.header.End
	})
	for _, name := range names {
		if declared >= 0 && name.Means == names[declared].Means {
			d.replace(p.file, name.Offset, p.from, p.to)
		}
	}
}
