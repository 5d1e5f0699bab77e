package graph

import (
	"iter"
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
