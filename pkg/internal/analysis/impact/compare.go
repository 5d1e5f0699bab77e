package impact

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
)

// A declaration is one that is not local, in either revision.
type declaration struct {
	*outline.Decl
	outline *outline.File
	path    string
	file    *compiledFile // nil in the base revision
}

// declarations are keyed so that one keeps its key when it moves within its
// file, or to another file of the same source root.
type declarations map[string][]declaration

func (all declarations) add(file string, parsed *outline.File, compiled *compiledFile) {
	root := strings.TrimSuffix(path.Dir(file), strings.ReplaceAll(parsed.Package, ".", "/"))
	for decl := range parsed.All() {
		if decl.IsLocal() {
			continue
		}
		key := root + " " + decl.Binary
		if !decl.IsType() {
			key += " " + string(decl.Kind) + " " + decl.Name + " " + strings.Join(decl.ErasedParams(), ",")
		}
		all[key] = append(all[key], declaration{decl, parsed, file, compiled})
	}
}

// addJava compares the changed Java files with what they held before.
func (a *Analysis) addJava(ctx context.Context, files []string, before map[string][]byte) error {
	old, now := declarations{}, declarations{}
	for _, name := range files {
		if err := ctx.Err(); err != nil {
			return err
		}
		var was *outline.File
		var is *compiledFile
		if data, ok := before[name]; ok {
			text, err := charset.Decode(name, data, cmp.Or(a.state.Sources.EncodingOf(name), a.state.Settings.Import.Encoding))
			if err != nil {
				a.RunAll("at the base, %s", notice.AsError(err).Message)
				continue
			}
			was = outline.Parse(name, text)
		}
		if file, ok := a.state.Sources.File(name); ok {
			if is = a.compiled(file); is == nil {
				a.RunAll("%s could not be read", name)
				continue
			}
			now.add(name, is.outline, is)
		} else if _, exists := a.state.Tree.Lookup(name); exists {
			a.widenAround(name, name+" changed and is in no source root")
			continue
		}
		if was != nil {
			old.add(name, was, nil)
		}
		a.comparePreambles(name, was, is)
	}
	for _, key := range slices.Sorted(maps.Keys(now)) {
		for i, decl := range now[key] {
			if i < len(old[key]) {
				a.compare(old[key][i], decl)
				a.compareContracts(&old[key][i], &decl)
			} else {
				a.added(decl)
				a.compareContracts(nil, &decl)
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(old)) {
		for _, decl := range old[key][min(len(old[key]), len(now[key])):] {
			a.deleted(decl)
			a.compareContracts(&decl, nil)
		}
	}
	if len(files) > 0 {
		a.markSourceReaders(files, before)
		a.markPackageScanners()
	}
	return ctx.Err()
}

// comparePreambles looks at what stands before a file's types. Another import
// can give an unchanged name another meaning.
func (a *Analysis) comparePreambles(name string, was *outline.File, is *compiledFile) {
	if strings.HasSuffix(name, "-info.java") {
		if was == nil || is == nil || was.PreambleDigest() != is.outline.PreambleDigest() || len(importChanges(was, is.outline)) > 0 {
			a.widenAround(name, name+" changed")
		}
		return
	}
	if was == nil || is == nil {
		return
	}
	for _, imported := range importChanges(was, is.outline) {
		a.markEdited(name, is)
		simple := imported.Name[strings.LastIndexByte(imported.Name, '.')+1:]
		a.markMentions(is, func(name string) bool { return name == simple || simple == "*" || imported.Module })
	}
}

func importChanges(was, is *outline.File) (changes []outline.Import) {
	for _, imported := range slices.Concat(was.Imports, is.Imports) {
		if slices.Contains(was.Imports, imported) != slices.Contains(is.Imports, imported) {
			changes = append(changes, imported)
		}
	}
	return changes
}

func (a *Analysis) compare(was, is declaration) {
	old, now := was.outline.Digest(was.Decl), is.outline.Digest(is.Decl)
	var changed aspects
	if old.Annotations != now.Annotations {
		changed |= annotations
	}
	if old.Signature != now.Signature {
		changed |= signature
	}
	if old.Body != now.Body && (!is.IsType() || !slices.Equal(initializationOrder(was.Decl, is.Decl), initializationOrder(is.Decl, was.Decl))) {
		changed |= body
	}
	if changed == 0 || changed == body && a.compareConstant(was, is) {
		return
	}
	if !is.IsType() || changed != body { // a type's body is only the order of its members
		a.record(is)
	}
	if changed == body && a.seedPlaces(was, is) {
		return
	}
	if is.Kind == outline.Method && changed&annotations != 0 && slices.Equal(tellingAnnotations(was), tellingAnnotations(is)) {
		changed = changed&^annotations | signature
	}
	a.mark(is.file, is.Decl, changed)
	if was.Body != (outline.Span{}) && is.Body == (outline.Span{}) {
		a.deleted(was) // its code went, so an inherited method or a default value serves
	}
	if changed&annotations != 0 && len(was.Annotations) > len(is.Annotations) {
		a.markChangedWiringNear(is.path)
	}
}

// seedPlaces reports whether a run of a method can pass by all that differs in its code.
// If so, it has seeded the method for the places where that begins.
func (a *Analysis) seedPlaces(was, is declaration) bool {
	nodes := a.walker.NodesFor(is.methods()...)
	if len(nodes) != 1 || a.seeds[nodes[0]] || a.isTest(is.methods()) {
		return false
	}
	divergence, ok := outline.Diverge(was.outline, was.Decl, is.outline, is.Decl)
	if ok {
		a.seeds[nodes[0]], a.diverging[nodes[0]] = true, divergence
	}
	return ok
}

// tellingAnnotations leaves out those that only describe a method, and never have it called.
func tellingAnnotations(d declaration) (texts []string) {
	for _, use := range d.Annotations {
		if !framework.OnlyDescribes(use.Name) {
			texts = append(texts, d.outline.AnnotationText(use))
		}
	}
	return texts
}

// initializationOrder lists the members of a type that run code in the order of the source.
// It leaves out the fields that its other revision lacks, which are changes by themselves.
func initializationOrder(t, other *outline.Decl) (names []string) {
	for _, member := range t.Children {
		isInBoth := func() bool {
			return slices.ContainsFunc(other.Children, func(d *outline.Decl) bool { return d.Kind == member.Kind && d.Name == member.Name })
		}
		if member.Initializes() && (member.Kind != outline.Field || isInBoth()) {
			names = append(names, member.Name)
		}
	}
	return names
}

func (a *Analysis) added(is declaration) {
	a.record(is)
	changed := signature | body
	if len(is.Annotations) > 0 {
		changed |= annotations
	}
	a.mark(is.file, is.Decl, changed)
}

// record lists a declaration as changed.
func (a *Analysis) record(d declaration) {
	for _, id := range a.idsOf(d) {
		a.changed[id] = true
	}
	for _, m := range d.methods() {
		a.written[m] = true
	}
	a.editedPackages[d.outline.Package] = true
	a.markEdited(d.path, d.file)
}

// markEdited records that a file, which is nil if it is not today's, compiles differently.
func (a *Analysis) markEdited(name string, file *compiledFile) {
	if file == nil || len(file.classes) == 0 {
		maps.Copy(a.editedRoots, a.rootsNear(name))
		return
	}
	for _, t := range file.classes {
		a.editedRoots[t.Root()] = true
	}
	a.widenIfItHides(file)
}

// methods returns what a method or a constructor of today's source is compiled to.
func (d declaration) methods() []graph.Method {
	if d.file == nil || d.IsType() || d.isField() {
		return nil
	}
	return d.file.methods[d.Decl]
}

func (d declaration) isField() bool {
	return d.Kind == outline.Field || d.Kind == outline.EnumConstant || d.Kind == outline.RecordComponent
}

// idsOf names a declaration, by its compiled names if it has any.
func (a *Analysis) idsOf(d declaration) (ids []string) {
	for _, m := range d.methods() {
		ids = append(ids, m.ID())
	}
	switch {
	case d.IsType():
		return []string{d.Binary}
	case d.isField():
		return []string{symbol.FieldID(d.Binary, d.Name)}
	case len(ids) > 0:
		return ids
	}
	params := d.ErasedParams()
	for i, param := range params {
		params[i] = a.qualify(d.outline, param)
	}
	return []string{d.Binary + "#" + d.Name + "(" + strings.Join(params, ",") + ")"}
}

// qualify returns the binary name that a type as written in a file most likely
// means, for a method that no class file has any more.
func (a *Analysis) qualify(file *outline.File, written string) string {
	name := strings.TrimRight(written, "[]")
	outer, nested, _ := strings.Cut(name, ".")
	var candidates []string
	for decl := range file.All() {
		if decl.IsType() && decl.Name == outer {
			candidates = append(candidates, decl.Binary)
		}
	}
	for _, imported := range file.Imports {
		if strings.HasSuffix(imported.Name, "."+outer) {
			candidates = append(candidates, imported.Name)
		}
	}
	candidates = append(candidates, file.Package+"."+outer, "java.lang."+outer)
	for _, imported := range file.Imports {
		if pkg, ok := strings.CutSuffix(imported.Name, "*"); ok {
			candidates = append(candidates, pkg+outer)
		}
	}
	for _, candidate := range candidates {
		if types := a.state.Graph.Spelled(strings.TrimSuffix(candidate+"."+nested, ".")); len(types) > 0 {
			return types[0].Name() + written[len(name):]
		}
	}
	return written
}
