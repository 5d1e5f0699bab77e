package framework

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

const (
	springFactory           = "org.springframework.beans.factory.annotation."
	valueAnnotation         = springFactory + "Value"
	configurationProperties = "org.springframework.boot.context.properties.ConfigurationProperties"
	conditionalOnProperty   = "org.springframework.boot.autoconfigure.condition.ConditionalOnProperty"
	environmentPackage      = "org.springframework.core.env."
)

var environmentCalls = []string{"getProperty", "getRequiredProperty", "containsProperty"}

var propertySupport = support{describe: (*description).properties, resources: slices.Concat(settingsFiles, xmlFiles), calls: func() (calls []segment.WatchedCall) {
	for _, owner := range []string{"Environment", "ConfigurableEnvironment", "PropertyResolver"} {
		for _, name := range environmentCalls {
			calls = append(calls, segment.WatchedCall{Owner: environmentPackage + owner, Name: name})
		}
	}
	return calls
}()}

// propertyUses are the properties that files define or code reads.
type propertyUses struct {
	*project
	settings *settings
	names    map[string]graph.Place
	ids      map[string]string // by relaxed key
	links    []graph.Link
	bindings []Binding
}

// placeholderBearers are the annotations whose texts Spring fills in.
var placeholderBearers = []string{valueAnnotation, conditionalOnProperty, scheduled, requestMapping, kafkaListener, rabbitListener,
	"org.springframework.jms.annotation.JmsListener", "org.springframework.cloud.openfeign.FeignClient"}

func (d *description) properties() {
	app := d.app
	d.model.DeferNames(func() map[string]graph.Place { return app.properties().names }, PropertyPrefix)
	d.model.DeferDangling(func() []graph.Dangling { return app.settings().problems })
	// The code that reads a field is in its class, unless it names that class.
	bearers := onlyOwn(d.mayBear(append([]string{configurationProperties}, placeholderBearers...)...))
	bound := len(onlyOwn(d.mayBear(configurationProperties))) > 0
	mayBeEnd := func(n graph.Node) bool {
		t := n.Method.Type
		if !t.Valid() {
			return Prefix(n.ID()) == PropertyPrefix
		}
		return own(t) && (bound || len(bearers) > 0 || slices.ContainsFunc(environmentCalls, t.MayName))
	}
	deferLinks := d.model.DeferLinksToNames
	if bound { // a key then leads to its setter
		deferLinks = d.model.DeferLinks
	}
	deferLinks(mayBeEnd, func() []graph.Link { return app.properties().links })
}

func findPropertyUses(p *project, s *settings) *propertyUses {
	x := &propertyUses{project: p, settings: s, names: map[string]graph.Place{}, ids: map[string]string{}}
	for _, test := range []bool{false, true} {
		for _, one := range s.all {
			if one.place.Root.Test == test {
				x.node(one.key, one.place)
			}
		}
	}
	for _, one := range s.all {
		for _, key := range placeholderKeys(one.value) {
			if len(s.byKey[relaxedKey(key)]) > 0 && relaxedKey(key) != relaxedKey(one.key) {
				at := one.place
				at.Text = key
				x.links = append(x.links, graph.Link{From: x.node(one.key, at), To: x.node(key, at), Kind: Reads, Place: at})
			}
		}
	}
	for _, t := range onlyOwn(p.mayBear(placeholderBearers...)) {
		if !t.Is(segment.AnnotationType) {
			x.placeholders(t)
		}
	}
	for _, u := range p.usesOf(configurationProperties) {
		x.bound(u)
	}
	x.environment()
	return x
}

// node returns a property's node, whose place is the first that it is given.
func (x *propertyUses) node(key string, at graph.Place) graph.Node {
	id, ok := x.ids[relaxedKey(key)]
	if !ok {
		id = PropertyPrefix + canonicalKey(key)
		x.ids[relaxedKey(key)], x.names[id] = id, at
	}
	return graph.NameOnly(id)
}

// A fieldUse is a line of a method that reads or writes a field.
type fieldUse struct {
	method graph.Method
	line   int
}

// fieldUses returns the first line of each of the project's methods that does op to a field.
func (p *project) fieldUses(t graph.Type, field segment.Field, op segment.Op) (uses []fieldUse) {
	consider := func(m graph.Method, site segment.Site) {
		if site.Op != op || site.Ref.Name() != field.Name() || len(uses) > 0 && uses[len(uses)-1].method == m {
			return
		}
		if owner, ok := m.Type.Home().Type(site.Ref.Owner()); ok {
			if declaring, _, _ := m.Type.Home().ResolveField(owner, field.Name(), site.Ref.Descriptor()); declaring == t {
				uses = append(uses, fieldUse{m, site.Line})
			}
		}
	}
	for _, sub := range t.Descendants() {
		for m, site := range p.Mentions(sub.Name()) {
			consider(m, site)
		}
	}
	return uses
}

func fields(t graph.Type) (all []segment.Field) {
	for i := range t.Class().NumFields() {
		if f := t.Class().Field(i); !f.Flags().Has(segment.Static | segment.Synthetic) {
			all = append(all, f)
		}
	}
	return all
}

func typeOfField(f segment.Field) generic {
	return append(parseSignature(cmp.Or(f.Signature(), f.Descriptor())).types, generic{})[0]
}

// readField links the code that reads a field to the properties that it holds.
func (x *propertyUses) readField(t graph.Type, field segment.Field, keys []string, at graph.Place) (read bool) {
	for _, key := range keys {
		x.node(key, at)
	}
	for _, u := range x.fieldUses(t, field, segment.OpGetField) {
		if slices.Contains([]string{"toString", "equals", "hashCode"}, u.method.Name()) {
			continue
		}
		for _, key := range keys {
			x.links = append(x.links, graph.Link{From: u.method.Node(), To: x.node(key, at), Kind: Reads, Place: graph.Place{Line: u.line}})
		}
		read = true
	}
	return read
}

func (x *propertyUses) read(from []graph.Method, keys []string, at graph.Place) {
	for _, key := range keys {
		at.Text = key
		for _, m := range from {
			x.links = append(x.links, graph.Link{From: m.Node(), To: x.node(key, at), Kind: Reads, Place: at})
		}
	}
}

// keysIn returns the properties that annotations name.
func keysIn(annotations []annotation) (keys []string) {
	for _, a := range annotations {
		if a.name == conditionalOnProperty {
			for _, name := range a.texts("name", "value") {
				keys = appendNew(keys, strings.TrimPrefix(strings.TrimSuffix(a.text("prefix"), ".")+"."+name, "."))
			}
		}
		for _, attribute := range slices.Sorted(maps.Keys(a.values)) {
			for _, text := range a.values[attribute].Strings() {
				if slices.Contains(placeholderBearers, a.name) {
					keys = appendNew(keys, placeholderKeys(text)...)
				}
			}
		}
	}
	return keys
}

// placeholders links the annotated members of t. A value that is kept in a field is
// read wherever the field is.
func (x *propertyUses) placeholders(t graph.Type) {
	cp := t.Home()
	x.read(constructors(t), keysIn(x.expand(cp, t.Class().Annotations())), graph.Place{Type: t})
	for _, field := range fields(t) {
		keys, at := keysIn(x.expand(cp, field.Annotations())), graph.Place{Type: t, Field: field.Name()}
		if len(keys) > 0 && !x.readField(t, field, keys, at) {
			x.read(constructors(t), keys, at)
		}
	}
	for m := range t.Methods() {
		if m.Generated() {
			continue
		}
		at := graph.Place{Method: m}
		onMethod := keysIn(x.expand(cp, m.Code().Annotations()))
		x.read([]graph.Method{m}, onMethod, at)
		for i, written := range parameterAnnotations(m) {
			keys := keysIn(x.expand(cp, written))
			x.read([]graph.Method{m}, keys, at)
			if isSetter(m) {
				keys = append(keys, onMethod...)
			}
			if len(keys) > 0 {
				for _, field := range storedIn(m, i) {
					x.readField(t, field, keys, at)
				}
			}
		}
	}
}

// parameterAnnotations returns one list for each parameter. The compiler's own
// parameters come first, and have none.
func parameterAnnotations(m graph.Method) [][]segment.Annotation {
	count, written := len(symbol.Params(m.Descriptor())), m.Code().ParameterAnnotations()
	return append(make([][]segment.Annotation, max(count-len(written), 0)), written...)[:count]
}

// storedIn returns the fields of m's class in which m may keep a parameter. Where m sets as
// many fields of a type as it has parameters of it, they are taken to be in one order.
func storedIn(m graph.Method, parameter int) (stored []segment.Field) {
	params := symbol.Params(m.Descriptor())
	for site := range m.Code().Sites() {
		if site.Op == segment.OpPutField && symbol.Return("()"+site.Ref.Descriptor()) == params[parameter] {
			if field, ok := m.Type.Class().FindField(site.Ref.Name(), site.Ref.Descriptor()); ok {
				stored = appendNew(stored, field)
			}
		}
	}
	count := func(params []string, wanted string) int {
		return len(slices.DeleteFunc(slices.Clone(params), func(param string) bool { return param != wanted }))
	}
	if len(stored) == count(params, params[parameter]) {
		return stored[count(params[:parameter], params[parameter]):][:1]
	}
	return stored
}

// bound links the classes that one @ConfigurationProperties fills.
func (x *propertyUses) bound(u use) {
	prefix := u.text("prefix", "value")
	if !u.method.Valid() {
		x.bind(u.owner, prefix, nil)
		return
	}
	made := madeBy(u.method)
	for _, t := range made {
		x.bind(t, prefix, nil)
	}
	if len(made) == 0 { // a library's class, such as a data source
		for _, key := range x.keysUnder(u.owner, prefix) {
			x.links = append(x.links, graph.Link{From: u.method.Node(), To: x.node(key, graph.Place{}), Kind: Reads, Place: graph.Place{Method: u.method}})
		}
	}
}

// keysUnder returns the defined keys that are part of a map, a list or an object.
func (x *propertyUses) keysUnder(t graph.Type, prefix string) (keys []string) {
	dashless := func(key string) string { return strings.ReplaceAll(canonicalKey(key), "-", "") }
	prefix = dashless(prefix)
	for _, one := range x.settings.all {
		if hasAnyPrefix(dashless(one.key), prefix+".", prefix+"[") && x.settings.runsWith(t, one.place.Root) {
			keys = appendNew(keys, one.key)
		}
	}
	return keys
}

func (x *propertyUses) bind(t graph.Type, prefix string, around []graph.Type) {
	if slices.Contains(around, t) || len(around) > 8 {
		return
	}
	for class := range t.Home().Superclasses(t) {
		if !own(class) {
			break
		}
		for _, field := range fields(class) {
			key := strings.TrimPrefix(prefix+"."+canonicalKey(field.Name()), ".")
			x.bindKeys(t, key, Binding{Type: class, Field: field.Name()})
			if inner, ok := t.Home().Type(typeOfField(field).name); ok && own(inner) && !inner.Is(segment.Enum) && field.Descriptor()[0] == 'L' {
				x.bind(inner, key, append(slices.Clip(around), t))
				continue
			}
			x.readField(class, field, append([]string{key}, x.keysUnder(t, key)...), graph.Place{Type: class, Field: field.Name()})
		}
	}
	// A setter needs no field of its name, and a getter can hand out a list or an object to fill.
	all := members(t)
	for _, m := range all {
		name := PropertyOf(m.Name())
		hasSetter := slices.ContainsFunc(all, func(other graph.Method) bool { return isSetter(other) && PropertyOf(other.Name()) == name })
		if name != "" && (isSetter(m) || isGetter(m) && !hasSetter) {
			x.bindKeys(t, strings.TrimPrefix(prefix+"."+canonicalKey(name), "."), Binding{Type: m.Type, Method: m})
		}
	}
}

// bindKeys binds the last part of a key wherever it is defined, itself or with more below it.
func (x *propertyUses) bindKeys(t graph.Type, key string, member Binding) {
	path := key[:strings.LastIndexByte(key, '.')+1]
	defined := slices.Clone(x.settings.byKey[relaxedKey(key)])
	whole := len(defined)
	for _, longer := range x.keysUnder(t, key) {
		defined = appendNew(defined, x.settings.byKey[relaxedKey(longer)]...)
	}
	for i, one := range defined {
		if !x.settings.runsWith(t, one.place.Root) {
			continue
		}
		at, parts := one.place, strings.Split(one.key, ".")
		at.Text, _, _ = strings.Cut(parts[min(strings.Count(path, "."), len(parts)-1)], "[")
		member.Place, member.Spelling, member.Path = at, AsKey, path
		x.bindings = append(x.bindings, member)
		if i < whole && member.Method.Valid() && isSetter(member.Method) {
			x.links = append(x.links, graph.Link{From: x.node(key, at), To: member.Method.Node(), Kind: Binds, Place: at})
		}
	}
}

// environment links the calls of an Environment.
func (x *propertyUses) environment() {
	for _, name := range environmentCalls {
		for from, site := range x.Callsites(name) {
			if !strings.HasPrefix(site.Ref.Owner(), environmentPackage) {
				continue
			}
			for _, key := range keysAt(site) {
				to := x.node(key, graph.Place{Method: from, Line: site.Line})
				x.links = append(x.links, graph.Link{From: from.Node(), To: to, Kind: Reads, Place: graph.Place{Line: site.Line}})
			}
		}
	}
}

func keysAt(site segment.Site) (keys []string) {
	arguments := site.Arguments()
	if len(arguments) < 2 {
		return []string{Computed}
	}
	for _, value := range arguments[1].Choices() {
		if value.Kind != segment.ValueString {
			value.Text = Computed
		}
		keys = appendNew(keys, value.Text)
	}
	return keys
}
