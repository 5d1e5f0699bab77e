package query

import (
	"cmp"
	"context"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/program/catalog"
)

// A description is one declaration as its source has it, or else as its class
// file does.
type description struct {
	Member
	library, doc string
}

// A describer makes descriptions, reading each type's source once.
type describer struct {
	*session
	outcome *Outcome
	texts   map[graph.Type]*catalog.Text // by top-level type
	err     error
}

// text returns t's source, which is empty if there is none.
func (d *describer) text(ctx context.Context, t graph.Type) *catalog.Text {
	if host, ok := t.Home().Type(t.Class().NestHost()); ok && host.Root() == t.Root() {
		t = host
	}
	if d.texts[t] == nil {
		text, err := d.readText(ctx, t)
		d.texts[t], d.err = cmp.Or(text, &catalog.Text{File: new(outline.File)}), cmp.Or(d.err, err)
	}
	return d.texts[t]
}

func (d *describer) readText(ctx context.Context, t graph.Type) (*catalog.Text, error) {
	types, err := d.state.Catalog()
	if err != nil {
		return nil, err
	}
	known, ok := catalog.Type{File: d.fileOf(t)}, d.fileOf(t) != nil
	if t.Origin() != graph.Project {
		known, ok = types.TypeOf(t)
	}
	if !ok {
		return nil, nil
	}
	return d.textOf(ctx, types, known, d.outcome)
}

// describe prefers what decl, which may be nil, says to the compiled facts.
func (d *describer) describe(t graph.Type, text *catalog.Text, decl *outline.Decl, compiled Member, annotations []segment.Annotation) description {
	result := description{Member: compiled, library: t.Root().Library}
	if t.Origin() == graph.JDK {
		result.library = d.state.JDK.Root.Label
	}
	result.Location = d.state.LineIn(t, 0)
	if decl == nil {
		for _, annotation := range annotations {
			if annotation.Type != "kotlin.Metadata" && !strings.HasPrefix(annotation.Type, "scala.reflect.Scala") {
				result.Annotations = append(result.Annotations, catalog.AnnotationText(annotation))
			}
		}
		return result
	}
	if result.File != "" {
		result.Line = text.Line(decl.NameSpan.Start)
	}
	// A record's component stands for a field and a method, and is neither.
	if decl.Kind != outline.RecordComponent && decl.Name != "" {
		result.Signature = text.Header(decl)
	}
	result.doc = text.DocText(decl)
	for _, use := range decl.Annotations {
		result.Annotations = append(result.Annotations, text.AnnotationText(use))
	}
	return result
}

func (d *describer) typ(ctx context.Context, t graph.Type) description {
	text, class := d.text(ctx, t), t.Class()
	compiled := Member{ID: t.Name(), Kind: string(catalog.KindOf(class.Flags())), Signature: catalog.TypeHeader(class)}
	return d.describe(t, text, text.FindType(t.Name(), program.FirstLine(t)), compiled, class.Annotations())
}

func (d *describer) method(ctx context.Context, m graph.Method) description {
	text := d.text(ctx, m.Type)
	compiled := Member{ID: m.ID(), Kind: string(outline.Method), Signature: catalog.MethodHeader(m.Code())}
	_, _, compiled.Accessor = m.Accesses()
	line, _ := m.Code().Lines()
	if m.Name() == symbol.Constructor {
		_, line = m.Code().Lines() // its first may be a field's
		compiled.Kind = string(outline.Constructor)
	}
	decl := text.FindMethod(m.Type.Name(), m.Name(), m.Descriptor(), line)
	if m.Name() == symbol.ClassInitializer {
		compiled.Kind, decl = string(outline.Initializer), nil
	}
	return d.describe(m.Type, text, decl, compiled, m.Code().Annotations())
}

// maxValueShown is the longest initializer that a field's signature includes.
const maxValueShown = 100

func (d *describer) field(ctx context.Context, t graph.Type, f segment.Field) description {
	text := d.text(ctx, t)
	compiled := Member{ID: symbol.FieldID(t.Name(), f.Name()), Kind: string(outline.Field), Signature: catalog.FieldHeader(f)}
	if f.Flags().Has(segment.Enum) {
		compiled.Kind = string(outline.EnumConstant)
	}
	decl := text.FindField(t.Name(), f.Name())
	result := d.describe(t, text, decl, compiled, f.Annotations())
	if decl != nil && decl.Kind == outline.Field {
		if value := text.InitializerText(decl); value != "" && len(value) <= maxValueShown {
			result.Signature += " = " + value
		}
	}
	return result
}
