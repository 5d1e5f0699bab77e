package program

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program/source"
)

// A Basis collects what one answer rests on, and then tells which doubts can alter
// it. Doubtful code can do so in three ways: the answer read it; it can name
// something whose users the answer lists; or it runs beside such a thing, and can
// reach it by dispatch. It is not safe for concurrent use.
type Basis struct {
	// WithoutTests says that the answer leaves test code out.
	WithoutTests bool

	program *Program
	doubts  []*Doubt
	all     bool
	seen    map[visit]bool

	// What the answer read.
	compilations map[string]bool
	files        map[*source.File]bool // true if its text matters, as it does where code did not compile
	sourceless   bool                  // a class of the project that has no source
	// The words by which other code would join the answer, by the compilation that
	// it must see, or must run beside. A library's is "".
	named, dispatched map[string]map[string]bool
	ends              looseEnds
}

type visit struct {
	node graph.Node
	as   role
}

type role uint8

const (
	asCode role = iota
	asCallee
	asDeclared
	asLambdaHolder
)

// anyWord stands for a use that the source need not spell. It is no name, as the empty
// one of an anonymous class is.
const anyWord = "*"

// impliedCalls are made by loops, try, and the joining of strings.
var impliedCalls = []string{"iterator", "hasNext", "next", "close", "toString"}

// NewBasis starts the basis of an answer from a program that has a graph.
func (p *Program) NewBasis() *Basis {
	return &Basis{
		program: p, doubts: p.doubts(), seen: map[visit]bool{}, compilations: map[string]bool{}, files: map[*source.File]bool{},
		named: map[string]map[string]bool{}, dispatched: map[string]map[string]bool{},
	}
}

// Doubtless reports whether nothing can alter any answer, so that nothing need be added.
func (b *Basis) Doubtless() bool { return len(b.doubts) == 0 }

func (b *Basis) isNew(n graph.Node, as role) bool {
	if b.Doubtless() || b.all || b.seen[visit{n, as}] {
		return false
	}
	b.seen[visit{n, as}] = true
	return true
}

// CompilationOf returns the ID of the compilation that wrote a root, or "" for a library.
func (p *Program) CompilationOf(root *graph.Root) string {
	if root.Origin != graph.Project {
		return ""
	}
	return p.origins[root].Entry.Compilation
}

func (b *Basis) compilationOf(t graph.Type) string {
	if !t.Valid() {
		return ""
	}
	return b.program.CompilationOf(t.Root())
}

func addWords(to map[string]map[string]bool, compilation string, words ...string) {
	if to[compilation] == nil {
		to[compilation] = map[string]bool{}
	}
	for _, word := range words {
		to[compilation][word] = true
	}
}

// AddEverything adds the whole project.
func (b *Basis) AddEverything() { b.all = true }

// AddFile adds all that a source file says.
func (b *Basis) AddFile(file *source.File) {
	b.compilations[file.Compilation], b.files[file] = true, true
}

// AddDeletion adds the absence of a source file.
func (b *Basis) AddDeletion() { b.sourceless = true }

// AddDeclaration adds what a type declares.
func (b *Basis) AddDeclaration(t graph.Type) { b.read(t, true) }

func (b *Basis) read(t graph.Type, broken bool) {
	if b.Doubtless() || !t.Valid() || t.Origin() != graph.Project {
		return
	}
	b.compilations[b.compilationOf(t)] = true
	if file, ok := b.program.FileOf(t); ok {
		b.files[file] = b.files[file] || broken
	} else {
		b.sourceless = true
	}
}

// AddUsers adds the code that can see a compilation and has one of the words. With
// no word, that is all of it.
func (b *Basis) AddUsers(compilation string, words ...string) {
	if len(words) == 0 {
		words = []string{anyWord}
	}
	addWords(b.named, compilation, words...)
}

// AddSubtypes adds the types that extend t.
func (b *Basis) AddSubtypes(t graph.Type) {
	if b.Doubtless() {
		return
	}
	for _, known := range append(t.Descendants(), t) {
		b.AddUsers(b.compilationOf(t), symbol.SimpleName(known.Name()))
	}
}

// AddCode adds what a node calls.
func (b *Basis) AddCode(n graph.Node) {
	if !b.isNew(n, asCode) {
		return
	}
	b.read(n.Method.Type, n.Method.Valid() && n.Method.Is(segment.Broken))
	if n.Method.Valid() {
		return
	}
	for _, u := range b.program.Uncompiled() {
		if u.Node == n && u.File != nil {
			b.AddFile(u.File)
		}
	}
}

// AddCall adds an edge of a walk to callees, and what else its site could run.
func (b *Basis) AddCall(edge graph.Edge) {
	if b.Doubtless() {
		return
	}
	b.AddCode(edge.From)
	b.read(edge.To.Type(), false)
	m := edge.Declared.Method
	if !m.Valid() || !isOverridable(m) {
		return
	}
	if open := m.Type.Origin() == graph.Project || m.Is(segment.Abstract) || edge.Kind == graph.Dispatch; open && b.isNew(edge.Declared, asDeclared) {
		b.AddUsers(b.compilationOf(m.Type), declaredMark+m.Name())
		if m.Type.Is(segment.Interface) && m.Is(segment.Abstract) && countAbstract(m.Type) == 1 {
			b.AddUsers(b.compilationOf(m.Type), lambdaWord)
		}
	}
}

func isOverridable(m graph.Method) bool {
	return !m.Is(segment.Static|segment.Private|segment.Final) && !m.Type.Is(segment.Final) && m.Name() != symbol.Constructor
}

// countAbstract leaves out the methods of Object, which no lambda supplies.
func countAbstract(t graph.Type) (count int) {
	for m := range t.Methods() {
		if m.Is(segment.Abstract) && !slices.Contains([]string{"equals", "hashCode", "toString"}, m.Name()) {
			count++
		}
	}
	return count
}

// AddCallers adds what calls a node.
func (b *Basis) AddCallers(n graph.Node) {
	if !b.isNew(n, asCallee) {
		return
	}
	t, m := n.Type(), n.Method
	b.read(t, false)
	if n.Lambda() != "" {
		return // AddCaller sees what it implements.
	}
	owner, name, _ := symbol.Split(n.ID())
	compilation, word := b.compilationOf(t), name
	switch {
	case name == "":
		word = owner[strings.LastIndexByte(owner, '.')+1:] // as of a mapper's statement
	case strings.HasPrefix(name, "<"):
		word = symbol.SimpleName(owner)
	case slices.Contains(impliedCalls, name):
		word = anyWord
	case m.Valid():
		word = methodMark + name
	}
	b.AddUsers(compilation, word)
	if !m.Valid() {
		return
	}
	for _, above := range m.Overridden() {
		addWords(b.dispatched, compilation, word)
		if above.Type.Origin() != graph.Project { // making the object is a call of it
			b.AddUsers(compilation, symbol.SimpleName(owner))
		}
	}
	// A framework may call it for an object that other code hands over, such as an event.
	if len(m.Code().Annotations()) > 0 {
		for _, param := range symbol.Params(m.Descriptor()) {
			if strings.Contains(param, ".") && !strings.HasPrefix(param, "java.") {
				addWords(b.dispatched, compilation, symbol.SimpleName(param))
			}
		}
	}
}

// AddCaller adds an edge of a walk to callers. If it makes a lambda or a method
// reference, other code can run that through its interface.
func (b *Basis) AddCaller(edge graph.Edge) {
	if b.Doubtless() || !edge.From.Method.Valid() {
		return
	}
	holder := edge.From.Body()
	b.read(holder.Type, false)
	if edge.Kind != graph.Contains && edge.Kind != graph.Reference || !b.isNew(edge.From, asLambdaHolder) {
		return
	}
	for site := range holder.Code().Sites() {
		if made := site.Functional(); site.Op == segment.OpLambda && !strings.HasPrefix(made.Interfaces[0], "java.") {
			addWords(b.dispatched, b.compilationOf(holder.Type), made.Name)
		}
	}
}

// Doubts returns those that can alter the answer.
func (b *Basis) Doubts() (doubts []*Doubt) {
	reachable := map[string][]map[string]bool{} // the words, by the compilation of a doubt
	for _, d := range b.doubts {
		places, known := reachable[d.Compilation]
		if !known {
			for id, words := range b.named {
				if b.program.Sees(d.Compilation, id) {
					places = append(places, words)
				}
			}
			for id, words := range b.dispatched {
				if b.program.runTogether(d.Compilation, id) {
					places = append(places, words)
				}
			}
			reachable[d.Compilation] = places
		}
		listed := d.kind != unreadText && (!d.Test || !b.WithoutTests)
		if d.kind == anywhere || b.hasRead(d) || listed && (b.all || slices.ContainsFunc(places, d.mayName)) {
			doubts = append(doubts, d)
		}
	}
	return doubts
}

func (b *Basis) hasRead(d *Doubt) bool {
	broken, read := b.files[d.File]
	switch {
	case d.kind == brokenFile && d.File != nil, d.kind == unreadText:
		return broken
	case d.kind == staleFile:
		return read
	case d.kind == missingLibrary:
		return false
	case d.kind != unknownCode && b.sourceless:
		return true
	case d.Compilation == "" || b.program.Model.FlatPath != nil:
		return false
	}
	for id := range b.compilations {
		if b.program.Sees(id, d.Compilation) {
			return true
		}
	}
	return false
}

func (d *Doubt) mayName(words map[string]bool) bool {
	if d.words == nil {
		return true
	}
	own := d.words()
	for word := range own {
		if own[word] && (words[word] || words[anyWord] || word == anyWord) {
			return true
		}
	}
	return false
}

// Gaps returns the notes of the doubts that can alter the answer, each once.
func (b *Basis) Gaps() []notice.Note { return append(NotesOf(b.Doubts()), b.LooseEndGaps()...) }

// NotesOf returns the notes of doubts, each once.
func NotesOf(doubts []*Doubt) (notes []notice.Note) {
	for _, d := range doubts {
		if !slices.Contains(notes, d.Note) {
			notes = append(notes, d.Note)
		}
	}
	return notes
}
