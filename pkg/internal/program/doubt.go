package program

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program/source"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/record"
)

// A Doubt is a piece of code that the graph may not show as it is. An answer is
// incomplete if a doubt lies where it can alter it; see [Basis].
type Doubt struct {
	// Note is the gap that explains it.
	Note notice.Note
	// Compilation is the ID of the one that holds the code. It is "" for code that
	// may depend on any.
	Compilation string
	Test        bool
	// File is its source, if it is that of one file.
	File *source.File

	kind doubtKind
	// words returns all that the code can name. It is nil if that is not known.
	words func() map[string]bool
}

type doubtKind uint8

const (
	anywhere       doubtKind = iota // it may alter any answer
	unknownCode                     // the compilation may have more or other code
	brokenFile                      // some of the file's methods did not compile
	staleFile                       // the file's classes are missing, or of another version
	unreadText                      // the file cannot be decoded, which says nothing against its classes
	missingFile                     // a source is not here, though its classes may be
	missingLibrary                  // no code of the project is unknown for that alone
)

// lambdaWord is among the words of code that has a lambda or a method reference.
const lambdaWord = "->"

// These precede a name that the code may declare, and so override, and one that may
// be that of a method.
const declaredMark, methodMark = "{", "("

// ByName reports whether the doubt is judged by the names in its file.
func (d *Doubt) ByName() bool { return d.File != nil && d.words != nil }

func noWords() map[string]bool { return nil }

// A compilationSet knows which compilations see which.
type compilationSet map[string]*compilationNode

type compilationNode struct {
	*project.Compilation
	sees map[string]bool // itself too
	// gaps are those of the compilation and of all that it sees.
	gaps []notice.Note
}

func relateCompilations(model *project.Model) compilationSet {
	set := compilationSet{}
	for module, c := range model.Compilations() {
		node := &compilationNode{Compilation: c, sees: map[string]bool{}}
		for _, entry := range RunPath(module, c) {
			node.sees[entry.Compilation] = entry.Compilation != ""
		}
		for _, gap := range model.Gaps {
			if len(gap.Compilations) == 0 || slices.ContainsFunc(gap.Compilations, func(id string) bool { return node.sees[id] }) {
				node.gaps = append(node.gaps, gap.Note)
			}
		}
		set[c.ID] = node
	}
	return set
}

// GapsOf returns the gaps of the build that affect a compilation: its own, and those
// of the compilations that it depends on.
func (p *Program) GapsOf(compilation string) []notice.Note {
	if node := p.compilations()[compilation]; node != nil {
		return node.gaps
	}
	return nil
}

// MayHaveFalseErrors reports whether what the compiler says of a source may follow
// from a gap or a guess, and not from the code.
func (p *Program) MayHaveFalseErrors(path string) bool {
	file, ok := p.Sources.File(path)
	return ok && !p.Model.Prebuilt && (len(p.GapsOf(file.Compilation)) > 0 || p.compilations()[file.Compilation].Guessed)
}

// Sees reports whether the code of one compilation can name that of another.
func (p *Program) Sees(from, to string) bool {
	all := p.compilations()
	switch {
	case all[from] == nil || all[to] == nil:
		return true
	case p.Model.FlatPath != nil:
		return all[from].Test || !all[to].Test
	}
	return all[from].sees[to]
}

// runTogether reports whether some classpath holds both compilations.
func (p *Program) runTogether(a, b string) bool {
	for id := range p.compilations() {
		if p.Sees(id, a) && p.Sees(id, b) {
			return true
		}
	}
	return false
}

func (p *Program) findDoubts() []*Doubt {
	var doubts []*Doubt
	add := func(note notice.Note, kind doubtKind, compilation string, file *source.File, words func() map[string]bool) {
		node := p.compilations()[compilation]
		doubts = append(doubts, &Doubt{Note: note, kind: kind, Compilation: compilation, Test: node != nil && node.Test, File: file, words: words})
	}
	for _, gap := range p.Model.Gaps {
		if len(gap.Compilations) == 0 {
			add(gap.Note, anywhere, "", nil, nil)
		}
		for _, id := range gap.Compilations {
			// Only our own compiler goes on past a missing library, and tells which files need it.
			if node := p.compilations()[id]; gap.Code == record.UnresolvedDependency && node != nil && node.Language == project.Java && !node.Guessed {
				add(gap.Note, missingLibrary, id, nil, noWords)
			} else {
				add(gap.Note, unknownCode, id, nil, nil)
			}
		}
	}
	for _, note := range p.unindexed {
		add(note, anywhere, "", nil, nil)
	}
	for _, gap := range p.Sources.Gaps() {
		if len(gap.Paths) == 0 {
			add(gap.Note, missingFile, "", nil, nil)
		}
		seen := map[string]bool{}
		for _, path := range gap.Paths {
			if file, ok := p.Sources.File(path); ok && gap.Code == charset.InvalidCode {
				add(gap.Note, unreadText, file.Compilation, file, noWords)
				continue
			} else if ok {
				add(gap.Note, staleFile, file.Compilation, file, nil)
				continue
			}
			id := ""
			if places := p.Sources.Around(path); len(places) > 0 && symbol.IsSourceFile(path) && (!p.Model.Guessed || places[0].Compilation.Test) {
				id = places[0].Compilation.ID
			}
			if !seen[id] {
				seen[id] = true
				add(gap.Note, missingFile, id, nil, nil)
			}
		}
	}
	for _, gap := range p.stale {
		for _, path := range gap.Paths {
			if file, ok := p.Sources.File(path); ok {
				add(gap.Note, staleFile, file.Compilation, file, p.wordsOfText(file))
			} else {
				add(gap.Note, missingFile, "", nil, noWords)
			}
		}
	}

	broken := map[*source.File][]Uncompiled{}
	for _, u := range p.Uncompiled() {
		broken[u.File] = append(broken[u.File], u)
	}
	own := p.CompileErrors()
	if len(broken[nil]) > 0 {
		add(own[0], brokenFile, "", nil, nil)
	}
	for _, file := range p.Sources.Files() {
		switch gaps := p.GapsOf(file.Compilation); {
		case len(broken[file]) == 0 && !p.hasErrors(file.Path):
		case len(gaps) > 0:
			for _, note := range gaps {
				add(note, brokenFile, file.Compilation, file, p.wordsOfUncompiled(file, broken[file]))
			}
		default:
			// The file is being written, and may be about to call anything.
			add(own[0], brokenFile, file.Compilation, file, nil)
		}
	}
	return doubts
}

var word = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL_$][\pL\pN_$]*`) })

func hasLambda(code string) bool { return strings.Contains(code, "->") || strings.Contains(code, "::") }

// wordsOfText returns nil for a language that can call a method without spelling its name.
func (p *Program) wordsOfText(file *source.File) func() map[string]bool {
	if !file.IsJava() {
		return nil
	}
	return sync.OnceValue(func() map[string]bool {
		parsed, err := p.Sources.Outline(file)
		if err != nil {
			return map[string]bool{anyWord: true}
		}
		words := map[string]bool{lambdaWord: hasLambda(parsed.Text)}
		for _, found := range word().FindAllString(parsed.Text, -1) {
			words[strings.Clone(found)], words[declaredMark+found], words[methodMark+found] = true, true, true
		}
		return words
	})
}

// wordsOfUncompiled covers what the file declares, the headers of its types, and
// the code that did not compile.
func (p *Program) wordsOfUncompiled(file *source.File, code []Uncompiled) func() map[string]bool {
	if len(code) == 0 || !file.IsJava() {
		return p.wordsOfText(file)
	}
	return sync.OnceValue(func() map[string]bool {
		words, parsed := map[string]bool{}, code[0].Outline
		for decl := range parsed.All() {
			if words[decl.Name] = true; decl.Kind == outline.Method || decl.Kind == outline.RecordComponent || len(decl.Annotations) > 0 {
				words[declaredMark+decl.Name], words[methodMark+decl.Name] = true, true
			}
			uncompiled := slices.ContainsFunc(code, func(u Uncompiled) bool { return u.Decl == decl })
			if !uncompiled && !decl.IsType() {
				continue
			}
			words[lambdaWord] = words[lambdaWord] || uncompiled && hasLambda(parsed.Slice(decl.Body))
			for mention := range parsed.Mentions(decl) {
				if words[mention.Name] = true; mention.Call {
					words[methodMark+mention.Name] = true
				}
			}
		}
		return words
	})
}
