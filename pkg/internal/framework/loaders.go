package framework

import (
	"cmp"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/symbol"
)

const (
	dgsDataLoader    = dgs + "DgsDataLoader"
	dataLoaderType   = "org.dataloader.DataLoader"
	registrationSpec = "org.springframework.graphql.execution.BatchLoaderRegistry$RegistrationSpec"
)

// A dataLoader is the code that loads a batch for GraphQL's fetchers.
type dataLoader struct {
	root *graph.Root
	// names are those by which it is asked for. One that is not known has a graph.Hole.
	names   []string
	callees []callee
}

// mayBe reports whether a name, or the name of a class, may mean the loader.
func (l dataLoader) mayBe(name string) bool {
	return hasHole(name) || slices.Contains(l.names, name) || slices.ContainsFunc(l.names, hasHole)
}

// dataLoaders links the code that asks for a data loader to what loads its batches. It must
// come after the fetchers are entered, and the proxies are known.
func (d *description) dataLoaders() {
	tracer := d.Tracer()
	loaders := slices.Concat(d.dgsLoaders(tracer), d.springLoaders(tracer), d.registeredLoaders(tracer))
	if len(loaders) == 0 {
		return
	}
	link := func(from graph.Method, at graph.Place, means func(dataLoader) bool) (found bool) {
		var callees []callee
		for _, l := range loaders {
			if onOneClasspath(d.Snapshot, from.Type.Root(), l.root) && means(l) {
				callees, found = appendNew(callees, l.callees...), true
			}
		}
		for _, c := range callees {
			d.model.AddLink(graph.Link{From: from.Node(), To: c.node(d.model), Kind: graph.Callback, Place: at})
		}
		return found
	}
	for m, site := range d.Callsites("getDataLoader") {
		if hasAnyPrefix(site.Ref.Owner(), dgs, "graphql.", "org.dataloader.") {
			names := namesIn(tracer.At(m, site).Argument(0))
			link(m, graph.Place{Line: site.Line}, func(l dataLoader) bool { return slices.ContainsFunc(names, l.mayBe) })
		}
	}
	// Spring looks a parameter's loader up by the type of its values, and then by the parameter's name.
	for u := range d.onMethods(schemaMapping) {
		for _, param := range signatureOf(u.method).types {
			if param.name != dataLoaderType {
				continue
			}
			at, value := graph.Place{Method: u.method}, object
			if len(param.args) == 2 {
				value = param.args[1].name
			}
			if !link(u.method, at, func(l dataLoader) bool { return slices.Contains(l.names, value) }) {
				link(u.method, at, func(l dataLoader) bool {
					return slices.ContainsFunc(l.names, func(name string) bool { return !strings.Contains(name, ".") })
				})
			}
		}
	}
}

// namesIn returns the texts that the values may be, and the names of those that are classes.
func namesIn(values graph.Values) (names []string) {
	for _, v := range values {
		switch name := v.Call.Symbol(); {
		case v.Kind == graph.ValueClass:
			names = appendNew(names, v.Text)
		case name.Class == "java.lang.Class" && name.Member == "getName":
			names = appendNew(names, namesIn(v.Call.Receiver())...)
		default:
			names = appendNew(names, graph.Values{v}.Strings()...)
		}
	}
	return orElse(names, graph.Hole)
}

// dgsLoaders returns the classes that DGS's annotation marks, and the fields of its components that it does.
func (p *project) dgsLoaders(tracer *graph.Tracer) (loaders []dataLoader) {
	for _, u := range keep(p.usesOf(dgsDataLoader), func(u use) bool { return !u.method.Valid() }) {
		names := []string{u.owner.Name(), cmp.Or(u.text("name"), symbol.SimpleName(u.owner.Name()))}
		loaders = append(loaders, dataLoader{u.owner.Root(), names, calleesOf(named(members(u.owner), "load")...)})
	}
	for _, t := range onlyOwn(p.mayBear(dgsDataLoader)) {
		for _, field := range fields(t) {
			for _, a := range p.expand(t.Home(), field.Annotations()) {
				if a.name == dgsDataLoader {
					names := []string{t.Name(), cmp.Or(a.text("name"), graph.Hole)}
					loaders = append(loaders, dataLoader{t.Root(), names, p.calleesIn(tracer.Field(t, field), "load")})
				}
			}
		}
	}
	return loaders
}

// springLoaders returns the functions that are given to a BatchLoaderRegistry.
func (p *project) springLoaders(tracer *graph.Tracer) (loaders []dataLoader) {
	for _, site := range p.sitesOf("registerBatchLoader registerMappedBatchLoader", registrationSpec) {
		for _, call := range tracer.At(site.holder, site.Site).Contexts() {
			var given, implied []string
			for _, c := range callsBehind(call.Receiver()) {
				switch c.Symbol().Member {
				case "withName", "forName":
					given = append(given, namesIn(c.Argument(0))...)
				case "forTypePair":
					implied = append(implied, namesIn(c.Argument(1))...)
				}
			}
			if given == nil {
				given = orElse(implied, graph.Hole)
			}
			loaders = append(loaders, dataLoader{site.holder.Type.Root(), given, p.calleesIn(call.Argument(0), "apply")})
		}
	}
	return loaders
}

// registeredLoaders returns the loaders that code makes, and puts in a DataLoaderRegistry.
func (p *project) registeredLoaders(tracer *graph.Tracer) (loaders []dataLoader) {
	const registry = "org.dataloader.DataLoaderRegistry"
	for _, site := range p.sitesOf("register", registry, registry+"$Builder") {
		call := tracer.At(site.holder, site.Site)
		l, params := dataLoader{root: site.holder.Type.Root(), names: []string{graph.Hole}}, paramsOf(call)
		if len(params) == 2 {
			l.names = namesIn(call.Argument(0))
		}
		for _, c := range callsBehind(call.Argument(max(len(params)-1, 0))) {
			for i, param := range paramsOf(c) {
				if strings.HasPrefix(param, "org.dataloader.") && strings.Contains(param, "Batch") {
					l.callees = appendNew(l.callees, p.calleesIn(c.Argument(i), "load")...)
				}
			}
		}
		loaders = append(loaders, l)
	}
	return loaders
}
