package impact

import (
	"iter"
	"os"
	"path"
	"slices"
	"strings"
	"unicode"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/layout"
)

// unmodelledCallers allows for a library that calls a method for an annotation, or
// for its name in one. The first needs an object, so the call counts as the
// constructor's.
func (a *Analysis) unmodelledCallers(n graph.Node) (edges []graph.Edge) {
	m := n.Method
	if !m.Valid() || m.Type.Origin() != graph.Project || strings.HasPrefix(m.Name(), "<") {
		return nil
	}
	var callers []graph.Method
	if !m.Is(segment.Abstract) && len(a.state.Graph.Model().EntryPointsOf(m)) == 0 && framework.MayCallBecause(m) != "" {
		callers = constructorsOf(m.Type)
	}
	for _, at := range a.annotationNames()[m.Name()] {
		switch related := at.class.Extends(m.Type.Name()) || m.Type.Extends(at.class.Name()); {
		case !at.called && !related, at.on == m:
		case at.on.Valid():
			callers = append(callers, at.on)
		default:
			callers = append(callers, constructorsOf(at.class)...)
		}
	}
	for _, caller := range callers {
		line, _ := caller.Code().Lines()
		edges = append(edges, graph.Edge{From: caller.Node(), To: n, Declared: n, Kind: graph.Possible, Line: line})
	}
	return edges
}

func constructorsOf(t graph.Type) (methods []graph.Method) {
	for m := range t.Methods() {
		if m.Name() == symbol.Constructor && !m.Generated() {
			methods = append(methods, m)
		}
	}
	return methods
}

// An annotationName is a word in an annotation's text. One that is not written as a
// call can mean only a method of the annotated class.
type annotationName struct {
	class  graph.Type
	on     graph.Method // not valid for the class itself
	called bool
}

func (a *Analysis) findAnnotationNames() map[string][]annotationName {
	names := map[string][]annotationName{}
	for t := range a.state.Graph.Types(graph.Project) {
		framework.TextsInAnnotations(t, func(on graph.Method, text string) {
			names[text] = append(names[text], annotationName{t, on, false})
			for name := range calledNames(text) {
				names[name] = append(names[name], annotationName{t, on, true})
			}
		})
	}
	return names
}

func isNamePart(c rune) bool { return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) }

// calledNames yields the words of a text that an expression could call: those before a "(".
func calledNames(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			before, after, found := strings.Cut(text, "(")
			name := before[len(strings.TrimRightFunc(before, isNamePart)):]
			if !found || name != "" && !yield(name) {
				return
			}
			text = after
		}
	}
}

// inTemplates returns the affected methods whose names a resource writes as calls,
// as a template or a rule can. Those of a component are called by a bean's name.
func (a *Analysis) inTemplates(reach graph.Reach) []graph.Method {
	return slices.DeleteFunc(a.affectedMethods(reach), func(m graph.Method) bool {
		return m.Type.Root().Test || m.Is(segment.Private) || !a.templateNames()[m.Name()]
	})
}

func (a *Analysis) findTemplateNames() map[string]bool {
	const largest = 256 << 10
	names := map[string]bool{}
	if a.state.Tree == nil {
		return names
	}
	folders := checkout.Folders{}
	for module, c := range a.state.Model.Compilations() {
		for _, root := range layout.ResourceRoots(module, c) {
			folders[root.Dir] = folders[root.Dir] || root.Resources || root.Path == ""
		}
	}
	for _, file := range a.state.Tree.Files() {
		if file.Size > largest || folders.Nearest(file.Path) == "" || slices.Contains(neverEvaluated, path.Ext(file.Path)) {
			continue
		}
		data, _ := os.ReadFile(a.state.Tree.Abs(file.Path)) // what cannot be read is not run either
		for name := range calledNames(string(data)) {
			names[strings.Clone(name)] = true
		}
	}
	return names
}

// neverEvaluated are the extensions of files that call no Java.
var neverEvaluated = []string{".js", ".ts", ".map", ".css", ".scss", ".less", ".svg", ".png", ".jpg", ".gif", ".ico", ".woff", ".woff2", ".ttf", ".eot",
	".gz", ".zip", ".jar", ".class", ".java", ".sql", ".md"}

// evaluatorsOf returns the methods that hand a library a text, and in whose class a
// string has one of the names: whole, after a dot, or as a call.
func (a *Analysis) evaluatorsOf(names map[string]bool) (evaluators []graph.Method, written map[string]bool) {
	written = map[string]bool{}
	writes := map[*compiledFile]bool{}
	for _, m := range a.libraryUse().Evaluators {
		source, ok := a.state.FileOf(m.Type)
		if !ok || a.compiled(source) == nil {
			continue
		}
		file := a.compiled(source)
		if _, known := writes[file]; !known {
			writes[file] = false
			for _, text := range literals(file.outline.Text) {
				for _, name := range slices.AppendSeq([]string{text[strings.LastIndexAny(text, ".#")+1:]}, calledNames(text)) {
					if names[name] {
						writes[file], written[name] = true, true
					}
				}
			}
		}
		if writes[file] {
			evaluators = append(evaluators, m)
		}
	}
	return evaluators, written
}
