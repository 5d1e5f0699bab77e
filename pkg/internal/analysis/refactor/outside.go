package refactor

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"jatlas/jdtls"
	"jatlas/pkg/internal/analysis/mention"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
)

// respell edits the mentions that are bound to renamed symbols.
func (c *Change) respell(renamed *newNames, mentions []mention.Mention) {
	for _, m := range mentions {
		if m.Certainty != mention.Bound {
			continue
		}
		written, to := m.Binding.Place.Text, m.Binding.Respell(renamed.names[m.Of])
		switch {
		case written == "":
			c.spellOut(m.Binding, renamed.names[m.Of])
		case to == "":
			c.wouldBreak(m.Location, "%q is the property of %s, and %s is no accessor's name", written, m.Of.Name(), renamed.names[m.Of])
		case m.Binding.Spelling == framework.AsKey && m.Of.Field != "" && !c.isFilledByName(m.Of, renamed):
		default:
			c.draft.replace(m.File, m.Offset, written, to)
		}
	}
	// A test whose name implies that of its factory keeps the factory.
	for _, b := range framework.Bindings(c.before.Graph) {
		_, userChanges := renamed.names[mention.OfMethod(b.Place.Method)]
		if _, changes := renamed.names[mention.OfMethod(b.Method)]; b.Place.Text == "" && b.Method.Valid() && userChanges && !changes {
			c.spellOut(b, b.Method.Name())
		}
	}
	c.doubt(mentions)
}

// isFilledByName reports whether a setting's key follows the name of its field: through an
// accessor that is renamed with it, or a constructor that is made from it.
func (c *Change) isFilledByName(field mention.Symbol, renamed *newNames) bool {
	isSetter := func(s mention.Symbol) bool { return s.Method.Valid() && strings.HasPrefix(s.Name(), "set") }
	if field.Type.Is(segment.Record) || slices.ContainsFunc(renamed.symbols, isSetter) {
		return true
	}
	for m := range field.Type.MethodsNamed(symbol.Constructor) {
		if len(symbol.Params(m.Descriptor())) > 0 {
			return !mention.IsWritten(c.before, mention.OfMethod(m))
		}
	}
	return len(renamed.symbols) > 1
}

// spellOut gives a name to the annotation that implies one.
func (c *Change) spellOut(b framework.Binding, name string) {
	file, parsed, decl := mention.Declaration(c.before, mention.OfMethod(b.Place.Method))
	if decl == nil {
		return
	}
	if annotation, ok := b.ImpliedBy(decl); ok {
		head, _, _ := strings.Cut(parsed.Slice(annotation.Span), "(")
		c.draft.edit(file, jdtls.Edit{Start: annotation.Span.Start, End: annotation.Span.End, Text: head + "(" + strconv.Quote(name) + ")"})
	}
}

// doubt makes the answer incomplete for the mentions that could not be judged.
func (c *Change) doubt(mentions []mention.Mention) {
	const shown = 25
	var places []string
	for _, m := range mentions {
		if m.Certainty == mention.Possible {
			places = append(places, m.Place())
		}
	}
	if places = slices.Compact(places); len(places) > shown {
		places = append(places[:shown], "and "+strconv.Itoa(len(places)-shown)+" more, which \"references\" lists")
	}
	if len(places) > 0 {
		c.Gaps = append(c.Gaps, notice.Notef("unjudged-mention", "These places may depend on the name, and are not changed; check them: %s.", strings.Join(places, ", ")))
	}
}

// resourcesOf returns the resources that are found by a type's name, each with the folder
// that its path starts from: those beside its class, and its list of services.
func (c *Change) resourcesOf(t graph.Type) map[string]string {
	found, stem := map[string]string{}, strings.ReplaceAll(t.Name(), ".", "/")
	for _, place := range c.before.Sources.Places() {
		for _, file := range c.before.Tree.Under(place.Dir) {
			name := strings.TrimPrefix(file.Path, place.Dir+"/")
			_, isSource := c.before.Sources.File(file.Path)
			isBeside := strings.TrimSuffix(name, path.Ext(name)) == stem && place.Module.Name == t.Root().Module
			if !isSource && !place.Generated && (isBeside || name == servicesDir+t.Name()) {
				found[file.Path] = place.Dir
			}
		}
	}
	return found
}

const servicesDir = "META-INF/services/"

// moveResources has them follow a type to its new binary name.
func (c *Change) moveResources(t graph.Type, name string) {
	for file, dir := range c.resourcesOf(t) {
		to := strings.ReplaceAll(name, ".", "/") + path.Ext(file)
		if strings.HasSuffix(file, servicesDir+t.Name()) {
			to = servicesDir + name
		}
		c.draft.file(file).to = path.Join(dir, to)
	}
}
