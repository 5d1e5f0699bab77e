package graph

import (
	"iter"
	"maps"
	"slices"

	"jatlas/pkg/internal/index/segment"
)

// Providers returns the names of the classes that provide each service, under
// META-INF/services or in a module's declaration.
func (s *Snapshot) Providers() map[string][]string { return s.services() }

func (s *Snapshot) indexServices() map[string][]string {
	providers := map[string][]string{}
	for _, u := range slices.Concat(s.units[Project], s.units[Library]) {
		for service, provider := range u.Provides() {
			if !slices.Contains(providers[service], provider) {
				providers[service] = append(providers[service], provider)
			}
		}
	}
	return providers
}

// providersOf is one entry of Providers, and loads only the units that list it.
func (s *Snapshot) providersOf(name string) (providers []string) {
	for service, provider := range s.listedWith(name) {
		if service == name && !slices.Contains(providers, provider) {
			providers = append(providers, provider)
		}
	}
	return providers
}

// servicesFor returns, sorted, services among which are all whose providers have a method.
// With none it returns every service.
func (w *Walker) servicesFor(method *Node) (services []string) {
	if method == nil || method.Method.Type.Name() == objectName {
		return slices.Sorted(maps.Keys(w.snapshot.Providers()))
	}
	var names []string
	for _, t := range w.dispatcher.descendantsOf(method.Method.Type) {
		names = append(names, t.Name())
	}
	for service := range w.snapshot.listedWith(names...) {
		services = append(services, service)
	}
	slices.Sort(services)
	return slices.Compact(services)
}

// listedWith yields the services and providers of the units that may list one of the names.
func (s *Snapshot) listedWith(names ...string) iter.Seq2[string, string] {
	return func(yield func(service, provider string) bool) {
		for _, u := range s.TaggedUnits(segment.TagService, names...) {
			for service, provider := range u.Provides() {
				if !yield(service, provider) {
					return
				}
			}
		}
	}
}
