package framework

import (
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// mains follows the launch protocol of Java 25 (JLS 12.1.4), which includes
// the classic one. A class that only inherits a static main is left out.
func mains(s *graph.Snapshot) (entries []graph.EntryPoint) {
	entered := map[entryKey]bool{}
	enter := func(class graph.Type, m graph.Method) {
		if key := (entryKey{KindMain, class.Name(), m}); !entered[key] {
			entered[key] = true
			entries = append(entries, graph.EntryPoint{Kind: KindMain, Label: class.Name(), Method: m, Class: class})
		}
	}
	for _, t := range onlyOwn(s.Tagged(segment.TagMain, "")) {
		declared, ok := mainOf(t.Declared)
		if !ok {
			continue
		}
		if declared.Is(segment.Static) {
			enter(t, declared)
			continue
		}
		for _, class := range classesUnder([]graph.Type{t}) {
			create, creatable := class.Declared(symbol.Constructor, "()V")
			m, ok := mainOf(func(name, descriptor string) (graph.Method, bool) {
				return class.Home().Resolve(class, name, descriptor)
			})
			if ok && creatable && !create.Is(segment.Private) {
				enter(class, m)
			}
		}
	}
	return entries
}

func mainOf(find func(name, descriptor string) (graph.Method, bool)) (graph.Method, bool) {
	for _, descriptor := range []string{"([Ljava/lang/String;)V", "()V"} {
		if m, ok := find("main", descriptor); ok && !m.Is(segment.Private) {
			return m, true
		}
	}
	return graph.Method{}, false
}

// launchers adds the main methods, which are looked for only when one is asked about.
func (d *description) launchers() {
	s := d.Snapshot
	d.model.DeferEntryPoints("main", func() []graph.EntryPoint { return mains(s) })
}
