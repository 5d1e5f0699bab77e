package graph

import (
	"strings"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// Accesses reports whether m is a plain getter or setter: it is named for a field of its
// object, and names nothing else, but that a setter may trim a string.
func (m Method) Accesses() (field string, writes, ok bool) {
	if !m.Valid() || m.Is(segment.Static) {
		return "", false, false
	}
	for site := range m.Code().Sites() {
		switch {
		case site.Ref.Owner() == "java.lang.String" && site.Ref.Name() == "trim":
		case field == "" && (site.Op == segment.OpGetField || site.Op == segment.OpPutField):
			field, writes = site.Ref.Name(), site.Op == segment.OpPutField
		default:
			return "", false, false
		}
	}
	prefixes, params := []string{"", "get", "is"}, 0
	if writes {
		prefixes, params = []string{"", "set"}, 1
	}
	if field == "" || len(symbol.Params(m.Descriptor())) != params {
		return "", false, false
	}
	for _, prefix := range prefixes {
		if strings.EqualFold(m.Name(), prefix+field) || strings.EqualFold(m.Name(), prefix+strings.TrimPrefix(field, "is")) {
			return field, writes, true
		}
	}
	return "", false, false
}
