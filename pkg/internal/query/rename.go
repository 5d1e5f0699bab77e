package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"jatlas/jdtls"
	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/compiler/patch"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/project/checkout"
)

// Rename asks for the edits that would rename a symbol. Nothing is written.
type Rename struct {
	Symbol  string `json:"symbol" operand:"SYMBOL" kind:"symbol" required:"OrderService#place" brief:"Type or Type#member." help:"what to rename: Type, Type#member, Type#method(ParamType) or path/File.java:LINE. Simple type names work"`
	NewName string `json:"newName" operand:"NEW" noun:"new name" required:"submit" arg:"new,newName" brief:"The new simple name."`
}

func (Rename) declaration() Declaration {
	return Declaration{
		Commands: []Command{{
			Name: "rename", Group: JudgeChange,
			Short:    "Print the diff that renames a symbol",
			Long:     `Print the diff that renames a type, method or field everywhere. Nothing is written.`,
			Examples: []string{"jatlas rename Inventory#reserve hold | git apply"},
		}},
		Tool: &Tool{
			Name: "previewRename", Title: "Preview a rename",
			Description: "Get the diff that renames a type, method or field everywhere, overrides included. " +
				"Nothing is written: apply it with git apply. Rows are lines.",
			Example: `{"symbol": "Inventory#reserve", "new": "hold"}`,
		},
		NeedsImport: true,
	}
}

func (Rename) newAnswer() *RenameAnswer { return new(RenameAnswer) }

// RenameAnswer holds a diff that `git apply` takes. It is paged by lines.
type RenameAnswer struct {
	Diff string `json:"diff"`
	Outcome
}

func (a *RenameAnswer) lists() []list { return []list{lineRows{&a.Diff}} }

// Text implements [Answer].
func (a *RenameAnswer) Text() string { return cmp.Or(a.Diff, a.emptyText("Nothing would change")) }

var identifier = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL_$][\pL\pN\pM_$]*$`) })

// reserved holds the words that look like identifiers and are not (JLS 3.9).
const reserved = " _ abstract assert boolean break byte case catch char class const continue default do double else enum " +
	"extends false final finally float for goto if implements import instanceof int interface long native new null package " +
	"private protected public return short static strictfp super switch synchronized this throw throws transient true try " +
	"void volatile while "

func (q Rename) answer(ctx context.Context, s *session) (Answer, error) {
	if !identifier().MatchString(q.NewName) || strings.Contains(reserved, " "+q.NewName+" ") {
		return nil, notice.Bad("bad-name", fmt.Sprintf("%q is not a Java identifier", q.NewName), "Give the new simple name alone, such as submit.")
	}
	subjects, notes, err := s.subjects(ctx, "rename", q.Symbol)
	if err != nil {
		return nil, err
	}
	if len(subjects) > 1 {
		names := make([]string, len(subjects))
		for i, it := range subjects {
			// A field's name also fits the methods that share it.
			if names[i] = it.id; !it.method.Valid() && it.declared.File != "" {
				names[i] = Location{File: it.declared.File, Line: it.declared.Line}.Place()
			}
		}
		return nil, program.Ambiguous(q.Symbol, names)
	}
	it := subjects[0]
	a := &RenameAnswer{Outcome: s.confined()}
	a.note(notes...)
	if it.name == q.NewName {
		return a, nil
	}
	if err := s.refuseRename(it, q.NewName); err != nil {
		return nil, err
	}
	changes, err := s.workspace.Compiler().Rename(ctx, s.input(), it.declared, q.NewName)
	if err != nil {
		return nil, err
	}
	if len(changes.Edits) == 0 {
		return nil, notice.Failed("cannot-rename", "JDT.LS declined to rename "+it.id, `Look for errors with "jatlas diagnostics", or getDiagnostics.`)
	}
	a.gap(s.unreadUses(it)...)
	a.note(s.resourceMentions(it)...)
	return a, a.describe(s, changes)
}

// refuseRename returns why a rename could not leave working code, or nil.
// JDT.LS itself passes over a clash of names in silence.
func (s *session) refuseRename(it subject, name string) error {
	refuse := func(why, action string) error { return notice.Bad("cannot-rename", it.id+" "+why, action) }
	taken := func(by string) error { return refuse("would clash with "+by, "Choose another name.") }
	switch file := s.fileOf(it.owner); {
	case it.owner.Origin() != graph.Project:
		return refuse("is not the project's own", "Name something that the project declares.")
	case file == nil || file.Generated || it.declared.File == "":
		return refuse("is generated", "Rename what it is generated from.")
	case it.isType:
		other := strings.TrimSuffix(it.owner.Name(), it.name) + name
		if len(s.state.Graph.Named(other)) > 0 {
			return taken(other)
		}
	case !it.method.Valid():
		if f, ok := program.FieldOf(it.owner, symbol.Reading{Member: name}); ok && f.Owner == it.owner && f.Name() == name {
			return taken(symbol.FieldID(f.Owner.Name(), name))
		}
	case it.method.Name() == symbol.Constructor:
		return refuse("is a constructor", "Rename its class, "+it.owner.Name()+".")
	default:
		params := symbol.Params(it.method.Descriptor())
		for _, t := range slices.Concat(it.owner.Ancestors(), it.owner.Descendants()) {
			for m := range t.Methods() {
				switch {
				case m.Name() != name && m.Name() != it.name || !slices.Equal(symbol.Params(m.Descriptor()), params):
				case t != it.owner && m.Is(segment.Private) && !t.Extends(it.owner.Name()):
				case m.Name() == name:
					return taken(m.ID())
				case t.Origin() != graph.Project:
					return refuse("overrides "+m.ID()+", which is not the project's own", "Name a method that the project introduces.")
				}
			}
		}
	}
	return nil
}

// resourceMentions names the resources that may refer to the subject, such as a
// mapper's XML. JDT.LS changes only Java.
func (s *session) resourceMentions(it subject) []notice.Note {
	var files []string
	owner, word := wordPattern(it.owner.Name()), wordPattern(it.name)
	for _, file := range s.state.Tree.Files() {
		if !slices.Contains([]string{".xml", ".properties", ".yml", ".yaml", ".factories", ".imports"}, path.Ext(file.Path)) &&
			!strings.Contains(file.Path, "META-INF/services/") || file.Opaque {
			continue
		}
		content, _ := os.ReadFile(s.state.Tree.Abs(file.Path))
		if text := file.Path + "\n" + charset.Skim(content, ""); strings.Contains(text, it.owner.Name()) && owner.MatchString(text) && word.MatchString(text) {
			files = append(files, file.Path)
		}
	}
	if files == nil {
		return nil
	}
	return []notice.Note{notice.Notef("not-renamed", "The diff changes only Java. %s also appears in %s; check those by hand.", it.name, notice.Some(files))}
}

// describe sets the diff from the files as they are on disk.
func (a *RenameAnswer) describe(s *session, changes *jdtls.Refactoring) error {
	tree := s.state.Tree
	touched := slices.Concat(slices.Collect(maps.Keys(changes.Edits)), slices.Collect(maps.Keys(changes.Moves)))
	slices.Sort(touched)
	var files []patch.File
	var binary []string
	for _, name := range slices.Compact(touched) {
		before, err := os.ReadFile(tree.Abs(name))
		if known, ok := tree.Lookup(name); err != nil || ok && known.Hash != checkout.Sum(before) {
			return notice.Failed("files-changed", name+" changed while the rename was worked out", "Ask again.")
		}
		encoding := s.state.Sources.EncodingOf(name)
		if _, err := charset.Decode(name, before, encoding); err != nil {
			return err
		}
		after, err := patch.Apply(before, encoding, changes.Edits[name])
		if err != nil {
			return notice.Bad("cannot-rename", fmt.Sprintf("%s cannot be changed: %v", name, err), "Choose a name that its encoding can spell.")
		}
		file := patch.File{From: name, To: cmp.Or(changes.Moves[name], name), Before: before, After: after}
		if files = append(files, file); file.IsBinary() {
			binary = append(binary, name)
		}
	}
	if binary != nil {
		a.note(notice.Notef("binary-diff", "Files that are not UTF-8 are changed by binary patches, which git apply takes too: %s.", notice.Some(binary)))
	}
	a.Diff = patch.Format(tree.Root(), files)
	return nil
}
