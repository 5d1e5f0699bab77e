package program

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
)

// framesNamed bounds the frames that a note lists.
const framesNamed = 8

// A Frame is a frame of a stack trace, with the methods that it can be in.
type Frame struct {
	symbol.Frame
	// Nodes has one method, unless the frame has no line to choose among overloads.
	Nodes []graph.Node
	// Location is the frame's line, or the method's own if the frame has none or is Stale.
	Location
	// Stale says that the frame's line is not in its method, as the source is now.
	Stale bool
}

// OwnFrames returns the frames of a trace that lie in the project, and counts the others.
// A proxy's frame is left out where the method that it called is the one before.
func (p *Program) OwnFrames(trace string) (own []Frame, others int) {
	for _, written := range symbol.ParseTrace(trace) {
		f := Frame{Frame: written}
		if f.Class == "" {
			f.Nodes = p.proxiedMethods(f.Method)
		} else if types, _ := p.typesOfFrame(f.Class); len(types) > 0 && types[0].Origin() == graph.Project {
			f.Nodes, f.Stale = p.methodsOfFrame(types, written)
		}
		if len(f.Nodes) == 0 {
			others++
			continue
		}
		if last := len(own) - 1; f.Proxy && last >= 0 && own[last].Cause == f.Cause && own[last].Method == f.Method && !own[last].Lambda {
			others++
			continue
		}
		if f.Location = p.LineIn(f.Nodes[0].Method.Type, f.Frame.Line); f.Frame.Line == 0 || f.Stale {
			f.Location = p.Locate(f.Nodes[0])
		}
		own = append(own, f)
	}
	return own, others
}

func (p *Program) typesOfFrame(class string) ([]graph.Type, error) {
	if symbol.Package(class) == "" {
		return p.typesNamed(class)
	}
	return preferring(p.Graph.Spelled(class), func(t graph.Type) bool { return t.Origin() == graph.Project }), nil
}

// proxiedMethods returns the abstract methods of that name in the project's interfaces,
// if just one interface has any.
func (p *Program) proxiedMethods(name string) (nodes []graph.Node) {
	for t := range p.Graph.TypesWhere(graph.Project, func(c segment.Class) bool { return c.Flags().Has(segment.Interface) }) {
		for m := range t.MethodsNamed(name) {
			if len(nodes) > 0 && nodes[0].Type().Name() != t.Name() {
				return nil
			}
			nodes = append(nodes, m.Node())
		}
	}
	return nodes
}

// methodsOfFrame goes by the line where it can, since compilers differ in how they
// name lambdas and number anonymous classes.
func (p *Program) methodsOfFrame(types []graph.Type, f symbol.Frame) (nodes []graph.Node, stale bool) {
	named := func(m graph.Method) bool { return f.Method == "" || m.Name() == f.Method }
	for _, t := range types {
		for _, m := range p.methodsAround(t, f.Line) {
			if named(m) && !slices.Contains(nodes, m.Node()) {
				nodes = append(nodes, m.Node())
			}
		}
	}
	if len(nodes) > 0 || f.Method == "" {
		return nodes, false
	}
	nodes = p.members(types, symbol.Reading{Member: f.Method}).Nodes
	if f.Line == 0 || len(nodes) == 0 {
		return nodes, false
	}
	// A generated method, a bridge and an implicit constructor have the line of a field or of the class.
	if exact := slices.DeleteFunc(methodsAtLine(types, f.Line), func(n graph.Node) bool { return !named(n.Method) }); len(exact) > 0 {
		return exact, false
	}
	return nodes, types[0].Origin() == graph.Project && p.LocateType(types[0]).Line != f.Line
}

// methodsAround returns the methods that a line of t's source lies in, innermost first.
func (p *Program) methodsAround(t graph.Type, line int) (methods []graph.Method) {
	file, ok := p.FileOf(t)
	if !ok || line == 0 || !file.IsJava() {
		return nil
	}
	parsed, err := p.Sources.Outline(file)
	if err != nil {
		return nil
	}
	anonymous := t.Is(segment.Anonymous)
	byDecl := MethodsOf(parsed, p.ClassesOf(file))
	for decl := parsed.At(line); decl != nil && methods == nil; decl = decl.Parent {
		methods = slices.DeleteFunc(byDecl[decl], func(m graph.Method) bool {
			return m.Type.Name() != t.Name() && (!anonymous || !m.Type.Is(segment.Anonymous))
		})
		if len(methods) == 0 {
			methods = nil
		}
	}
	return methods
}

// resolveTrace returns the method of a frame. Of several frames it takes the project's
// first in the last cause that has one, and says so.
func (p *Program) resolveTrace(trace string) (Target, error) {
	written := symbol.ParseTrace(trace)
	own, _ := p.OwnFrames(trace)
	if len(own) == 0 && len(written) == 1 {
		return p.resolveForeignFrame(written[0])
	}
	if len(own) == 0 {
		return Target{}, p.NoOwnFrame(len(written))
	}
	chosen := own[slices.IndexFunc(own, func(f Frame) bool { return f.Cause == own[len(own)-1].Cause })]
	found := Target{Types: []graph.Type{chosen.Nodes[0].Type()}, Nodes: chosen.Nodes, Notes: StaleFrameNotes([]Frame{chosen})}
	if len(written) > 1 {
		places := make([]string, len(own))
		for i, f := range own {
			places[i] = fmt.Sprintf("%s (%s)", symbol.Short(f.Nodes[0].ID()), Location{File: path.Base(f.File), Line: f.Location.Line}.Place())
		}
		if places = slices.Compact(places); len(places) > framesNamed {
			places = append(places[:framesNamed], fmt.Sprintf("and %d more", len(places)-framesNamed))
		}
		found.Notes = append(found.Notes, notice.Notef("stack-trace", `The answer is about %s, the project's frame nearest to the cause. Its frames are %s. `+
			`"jatlas describe", or describeSymbol, gives each with its line.`, symbol.Short(chosen.Nodes[0].ID()), strings.Join(places, ", ")))
	}
	return found, nil
}

// NoOwnFrame returns the error for a trace that never enters the project.
func (p *Program) NoOwnFrame(frames int) error {
	return ExplainUnknownName(notice.Bad("unknown-name", fmt.Sprintf("none of the trace's %d frames is in the project", frames),
		`Paste the whole trace with its "Caused by" parts, or give one frame alone.`), p.Gaps)
}

func (p *Program) resolveForeignFrame(f symbol.Frame) (Target, error) {
	reading := symbol.Reading{Type: f.Class, Member: f.Method}
	types, err := p.typesOfFrame(f.Class)
	switch {
	case err != nil:
		return Target{}, err
	case f.Class == "":
		return Target{}, p.Unknown(fmt.Sprintf("the proxy's frame does not say which interface's %s it is", f.Method), IDs(p.membersAnywhere(reading).Nodes))
	case len(types) == 0:
		if found := p.undeclared(reading); len(found.Nodes) > 0 {
			return found, nil
		}
		return Target{}, p.UnknownType(f.Class, []symbol.Reading{reading}, p.nearestTypes)
	}
	nodes, _ := p.methodsOfFrame(types, f)
	if len(nodes) == 0 {
		return Target{}, p.unknownMember(types, reading)
	}
	return Target{Types: types, Nodes: nodes}, nil
}

// StaleFrameNotes returns a note if any of the frames is stale.
func StaleFrameNotes(frames []Frame) []notice.Note {
	var stale []string
	for _, f := range frames {
		if f.Stale {
			stale = append(stale, fmt.Sprintf("%s.%s:%d", symbol.ClassPart(f.Class), f.Method, f.Frame.Line))
		}
	}
	if stale == nil {
		return nil
	}
	return []notice.Note{notice.Notef("stale-frame", "These lines are not in their methods now, so the trace is of another version of the code: %s.", notice.Some(stale))}
}
