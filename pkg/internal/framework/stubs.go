package framework

import (
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// This file reads what tests have the mocks of Mockito and EasyMock return.

// The methods that say so: their arguments, or what some code computes.
var (
	returningStubs = []string{"thenReturn", "doReturn", "willReturn", "andReturn", "andStubReturn"}
	stubMethods    = append([]string{"thenAnswer", "doAnswer", "willAnswer", "andAnswer", "andStubAnswer", "then", "will"}, returningStubs...)
)

func isMocking(ref segment.Ref, names ...string) bool {
	return slices.Contains(names, ref.Name()) && hasAnyPrefix(ref.Owner(), "org.mockito.", "org.easymock.")
}

// A member is a method of any class.
type member struct{ name, descriptor string }

// A stub is a call of one of the stubMethods.
type stub struct {
	test graph.Method
	site segment.Site
}

// A stubbing is the stubs of one member.
type stubbing struct {
	stubs  []stub
	once   sync.Once
	values graph.Values
}

func findStubs(s *graph.Snapshot) map[member]*stubbing {
	if len(s.Named("org.mockito.Mockito"))+len(s.Named("org.easymock.EasyMock")) == 0 {
		return nil
	}
	all, seen := map[member]*stubbing{}, map[graph.Method]bool{}
	for _, name := range stubMethods {
		for test, site := range s.Callsites(name) {
			if seen[test] || !isMocking(site.Ref, name) {
				continue
			}
			seen[test] = true
			readStubs(test, func(of member, one stub) {
				if all[of] == nil {
					all[of] = new(stubbing)
				}
				all[of].stubs = append(all[of].stubs, one)
			})
		}
	}
	return all
}

// readStubs pairs a method's stubs with the calls that they are for, by their order. The call comes first
// in when(mock.call()).thenReturn(x), and last in doReturn(x).when(mock).call(), where the mock is cast.
func readStubs(test graph.Method, add func(member, stub)) {
	var last, stubbed member
	var waiting []stub
	castNext, mockType := false, ""
	for site := range test.Code().Sites() {
		ref := site.Ref
		switch {
		case site.Op == segment.OpType && castNext:
			castNext, mockType = false, ref.Owner()
		case !strings.HasPrefix(ref.Descriptor(), "("):
		case isMocking(ref, "when", "given", "expect"):
			stubbed, castNext = last, len(waiting) > 0
		case isMocking(ref, stubMethods...) && strings.HasSuffix(symbol.Return(ref.Descriptor()), "Stubber"):
			waiting = append(waiting, stub{test, site})
		case isMocking(ref, stubMethods...):
			add(stubbed, stub{test, site})
		default:
			if last = (member{ref.Name(), ref.Descriptor()}); ref.Owner() == mockType {
				for _, one := range waiting {
					add(last, one)
				}
				waiting, mockType = nil, ""
			}
		}
	}
}

// maxStubs is the most of one member whose values are followed. Past that, it may return anything.
const maxStubs = 256

func (st *stubbing) results(s *graph.Snapshot) graph.Values {
	if len(st.stubs) > maxStubs {
		return anyObject
	}
	st.once.Do(func() {
		tracer := s.Tracer()
		for _, one := range st.stubs {
			for _, v := range slices.DeleteFunc(one.results(tracer), isMock) {
				v.Call = graph.Call{} // it belongs to this tracer
				st.values = appendNew(st.values, v)
			}
		}
	})
	return st.values
}

func (one stub) results(tracer *graph.Tracer) graph.Values {
	if !isMocking(one.site.Ref, returningStubs...) {
		return slices.Clone(anyObject)
	}
	call := tracer.At(one.test, one.site)
	if len(symbol.Params(one.site.Ref.Descriptor())) == 1 {
		return call.Argument(0)
	}
	return append(call.Argument(0), itemsOf(tracer, call.Argument(1))...)
}

// isMock reports whether v is itself a mock, on which none of the project's methods runs.
func isMock(v graph.Value) bool {
	if v.Kind == graph.ValueFilled {
		return slices.ContainsFunc(v.Slot.Annotations(), func(a segment.Annotation) bool {
			return a.Type == "org.mockito.Mock" && a.Elements["answer"].Text == ""
		})
	}
	made := v.Call.Symbol()
	return made.Class == "org.mockito.Mockito" && made.Member == "mock" && len(symbol.Params(made.Descriptor)) == 1
}
