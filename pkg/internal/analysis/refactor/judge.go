package refactor

import (
	"context"
	"maps"
	"slices"
	"strings"

	"jatlas/jdtls"
	"jatlas/pkg/internal/analysis/mention"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/project"
)

// A finding is something at a place of a program. Those of one file are counted before
// and after a change, since names and lines differ between the two.
type finding struct {
	program.Location
	what string
}

// surplus returns the findings of each file in which one program has more than the other.
// It leaves out those that read the same in both.
func surplus(more, fewer []finding, fileInFewer func(string) string) (extra []finding) {
	excess, known := map[string]int{}, map[finding]int{}
	for _, f := range fewer {
		excess[f.File]--
		known[finding{program.Location{File: f.File}, f.what}]++
	}
	for _, f := range more {
		excess[fileInFewer(f.File)]++
	}
	for _, f := range more {
		key := finding{program.Location{File: fileInFewer(f.File)}, f.what}
		if known[key]--; known[key] < 0 && excess[key.File] > 0 {
			extra = append(extra, f)
		}
	}
	return extra
}

// A survey is what a change must keep of a program. It is taken while that program's class files stand.
type survey struct {
	errors, dangling []finding
	// unfilled are the injections that no bean of the project fills, and ambiguous those that several may.
	unfilled, ambiguous []finding
	// bound are the names outside Java that mean something, and wired what else frameworks do with the code.
	bound, wired []finding
	tables       []string // and columns, sorted
}

func errorsOf(p *program.Program) (all []finding) {
	for _, file := range slices.Sorted(maps.Keys(p.Model.Diagnostics)) {
		for _, d := range p.Model.Diagnostics[file] {
			if d.Severity == project.Error {
				all = append(all, finding{program.Location{File: file, Line: d.Line}, d.Message})
			}
		}
	}
	for _, gap := range p.Model.Gaps {
		all = append(all, finding{what: gap.Message})
	}
	return all
}

// surveyOf looks at advice only in the given files, since that is costly.
func surveyOf(p *program.Program, files []string) survey {
	s, model := survey{errors: errorsOf(p)}, p.Graph.Model()
	for _, d := range model.Dangling() {
		at, _ := p.LocateDangling(d)
		s.dangling = append(s.dangling, finding{at, d.Message})
	}
	seen := map[framework.Binding]bool{}
	for _, b := range framework.Bindings(p.Graph) {
		if b.Spelling == framework.AsKey { // A field and its accessors share one.
			b = framework.Binding{Place: b.Place, Path: b.Path}
		}
		if !seen[b] {
			seen[b], s.bound = true, append(s.bound, finding{mention.Locate(p, b.Place), b.Place.Text})
		}
	}
	for _, choice := range framework.Choices(p.Graph) {
		f := finding{Location: mention.Locate(p, choice.Place), what: mention.Symbol{Type: choice.Place.Type, Method: choice.Place.Method, Field: choice.Place.Field}.Name()}
		if len(choice.Beans) == 0 {
			s.unfilled = append(s.unfilled, f)
		} else if len(choice.Beans) > 1 {
			s.ambiguous = append(s.ambiguous, f)
		}
		for _, bean := range choice.Beans {
			s.wired = append(s.wired, finding{mention.Locate(p, bean), "its injection at " + f.Place()})
		}
	}
	for _, name := range files {
		if file, ok := p.Sources.File(name); ok {
			for _, t := range p.ClassesOf(file) {
				s.addWiring(p, t)
			}
		}
	}
	s.tables = slices.Concat(model.Names(framework.ColumnPrefix), model.Names(framework.TablePrefix))
	return s
}

func (s *survey) addWiring(p *program.Program, t graph.Type) {
	for m := range t.Methods() {
		for _, entry := range p.Graph.Model().EntryPointsOf(m) {
			s.wired = append(s.wired, finding{p.Locate(m.Node()), "its role as an entry point (" + entry.Kind + ")"})
		}
		for link := range p.Graph.Model().Links(m.Node(), graph.ToCallees) {
			if link.Kind == framework.Advice || link.Kind == framework.SQL {
				s.wired = append(s.wired, finding{p.Locate(m.Node()), "its link to " + link.To.ID()})
			}
		}
	}
}

// A purpose says what a change is meant to alter.
type purpose int

const (
	renaming    purpose = iota // only names and places
	reshaping                  // a method's parameters too
	subtracting                // what exists
)

// judge compiles the draft, and records what it would break.
func (c *Change) judge(ctx context.Context, purpose purpose) error {
	var touched, afterwards []string
	for name, f := range c.draft.files {
		touched, afterwards = append(touched, name), append(afterwards, f.to)
	}
	before, reflected := surveyOf(c.before, touched), c.reflectionIn(c.before, touched)
	if err := c.try(ctx); err != nil || len(c.Files) == 0 {
		return err
	}
	if purpose == reshaping {
		if err := c.importWhatIsNew(ctx, before.errors); err != nil {
			return err
		}
	}
	for _, f := range surplus(errorsOf(c.After), before.errors, c.draft.pathBefore) {
		c.wouldBreak(f.Location, "%s", f.what)
	}
	if len(c.breaks) > 0 { // Code that does not compile has lost its links.
		return nil
	}
	c.compare(before, surveyOf(c.After, afterwards), purpose)
	c.doubtLostReflection(reflected, c.reflectionIn(c.After, afterwards))
	return c.compareMeanings(ctx)
}

func (c *Change) compare(before, after survey, purpose purpose) {
	for _, f := range surplus(after.dangling, before.dangling, c.draft.pathBefore) {
		c.wouldBreak(f.Location, "%s", f.what)
	}
	if len(c.breaks) > 0 {
		return
	}
	if purpose != reshaping {
		for _, f := range surplus(after.unfilled, before.unfilled, c.draft.pathBefore) {
			c.wouldBreak(f.Location, "no bean would be left for %s", f.what)
		}
	}
	for _, f := range surplus(after.ambiguous, before.ambiguous, c.draft.pathBefore) {
		c.wouldBreak(f.Location, "several beans would fit %s", f.what)
	}
	if purpose == subtracting {
		return
	}
	for _, f := range surplus(before.bound, after.bound, c.draft.pathAfter) {
		c.wouldBreak(f.Location, "the name %q may lose what it is bound to", f.what)
	}
	if purpose == reshaping {
		return
	}
	for _, f := range surplus(before.wired, after.wired, c.draft.pathAfter) {
		c.wouldBreak(f.Location, "this would lose %s", f.what)
	}
	for _, name := range after.tables {
		if _, known := slices.BinarySearch(before.tables, name); !known {
			c.wouldBreak(c.After.Locate(graph.NameOnly(name)), "this would be stored in %s, a new name; first give the present one in an annotation", name)
		}
	}
}

// filesWith returns the written Java files that have one of the words, and can see one of the types.
func filesWith(p *program.Program, words []string, types []graph.Type) (files []string) {
	for _, file := range p.Sources.Files() {
		if !file.IsJava() || file.Generated {
			continue
		}
		parsed, err := p.Sources.Outline(file)
		if err != nil || !slices.ContainsFunc(words, parsed.HasWord) {
			continue
		}
		classes := p.ClassesOf(file)
		if len(classes) == 0 || slices.ContainsFunc(types, func(t graph.Type) bool {
			seen, ok := classes[0].Home().Type(t.Name())
			return ok && seen.Root().Module == t.Root().Module
		}) {
			files = append(files, file.Path)
		}
	}
	return files
}

// resolve records what some words mean now, in some files.
func (c *Change) resolve(ctx context.Context, files, oldWords, newWords []string) (err error) {
	slices.Sort(files)
	c.words, c.newWords = slices.Concat(oldWords, newWords), newWords
	c.names, err = c.bench.Names(ctx, slices.Compact(files), c.words)
	return err
}

// compareMeanings finds the names that the change captures, as a local variable does a
// field's new name. Names that meant one thing must still mean one, and no other may join them.
func (c *Change) compareMeanings(ctx context.Context) error {
	var files []string
	for file, names := range c.names {
		if c.draft.files[file] != nil || slices.ContainsFunc(names, func(n jdtls.Name) bool { return slices.Contains(c.newWords, n.Word) }) {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	afterwards := make([]string, len(files))
	for i, file := range files {
		afterwards[i] = c.draft.pathAfter(file)
	}
	later, err := c.bench.Names(ctx, afterwards, c.words)
	becomes, cameFrom := map[string]string{}, map[string]string{}
	// Declarations go first, so that it is a use which is blamed.
	for _, declarations := range []bool{true, false} {
		for i, file := range files {
			for _, name := range c.names[file] {
				offset, kept := c.draft.offsetAfter(file, name.Offset, len(name.Word))
				j, found := slices.BinarySearchFunc(later[afterwards[i]], offset, func(n jdtls.Name, offset int) int { return n.Offset - offset })
				if name.Declares != declarations || !kept || !found || name.InImport || name.InDoc {
					continue
				}
				was, is := name.Means, later[afterwards[i]][j].Means
				if was == "" || is == "" {
					continue
				}
				wasLocal, isLocal := strings.HasPrefix(was, " "), strings.HasPrefix(is, " ")
				if wasLocal {
					was += file
				}
				if isLocal {
					is += file
				}
				if becomes[was] == "" && cameFrom[is] == "" && wasLocal == isLocal {
					becomes[was], cameFrom[is] = is, was
				} else if becomes[was] != is {
					c.wouldBreak(c.locate(file, name.Offset), "%s means %s here, and would come to mean %s", name.Word, describe(was), describe(is))
				}
			}
		}
	}
	return err
}

func describe(meaning string) string {
	if strings.HasPrefix(meaning, " ") {
		return "a local name"
	}
	return meaning
}

// locate returns the line of an offset in a Java file as it is now.
func (c *Change) locate(name string, offset int) program.Location {
	at := program.Location{File: name}
	if file, ok := c.before.Sources.File(name); ok {
		if parsed, err := c.before.Sources.Outline(file); err == nil {
			at.Line = parsed.Line(offset)
		}
	}
	return at
}
