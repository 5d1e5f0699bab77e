package impact

import (
	"bytes"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/layout"
)

// AddChange adds what differs from a base revision. Java is compared declaration
// by declaration. Any other file widens the selection, unless nothing reads it.
func (a *Analysis) AddChange(ctx context.Context, change *checkout.Change) error {
	var java []string
	before := map[string][]byte{}
	readers := newReaders(a.state)
	for _, file := range change.Files {
		if err := ctx.Err(); err != nil {
			return err
		}
		if edited, ok := a.state.Sources.File(file.Path); ok {
			a.edited[edited] = true
			a.basis.AddFile(edited)
		} else if symbol.IsSourceFile(file.Path) {
			a.basis.AddDeletion()
		}
		switch name := file.Path; {
		case a.isOutput(name):
		case a.isAside(name):
			for _, reader := range readers.of(name) {
				a.addOther(reader, name+" changed, which "+reader+" names")
			}
		case a.isJava(name) && (file.Added || file.Before != nil):
			if java = append(java, name); !file.Added {
				before[name] = file.Before
			}
		case path.Ext(name) == ".java" && file.Linked && !a.state.Model.Guessed && len(a.state.Sources.Around(name)) == 0 && !layout.BelowSrc(name):
			// It is compiled, and compared, under the name that a link gives it.
		case !a.state.Sources.IsSamePom(name, file.Before):
			a.compareStatements(file)
			if !a.addResource(file, readers) {
				a.addOther(name, name+" changed")
			}
			for _, reader := range readers.inOtherModules(name) {
				a.addOther(reader, name+" changed, which "+reader+" names")
			}
		}
	}
	a.addUnknown(change, readers)
	return a.addJava(ctx, java, before)
}

// addUnknown gives up on a selection if something that is read could not be compared.
func (a *Analysis) addUnknown(change *checkout.Change, readers *readers) {
	unknown := slices.DeleteFunc(slices.Clone(change.Unknown), func(name string) bool {
		return a.state.Settings.Import.Excludes(name) || a.isAside(name) && len(readers.of(name)) == 0
	})
	if len(unknown) > 0 {
		a.gaps = append(a.gaps, notice.Notef("unknown-change", "These could not be compared with the base: %s. "+
			"Each must be checked out, in a git repository that has the base. Or name the changed symbols instead.", notice.Some(unknown)))
		a.RunAll("part of the change is unknown")
	}
}

// NeedsBefore reports whether AddChange can use what a file held at the base.
func NeedsBefore(file string) bool {
	return path.Ext(file) == ".java" || layout.IsPom(file) || framework.MayDeclareStatements(file)
}

// isJava reports whether a file is, or was, Java that the build compiles.
func (a *Analysis) isJava(file string) bool {
	return path.Ext(file) == ".java" && !layout.IsBuildFile(file) && a.state.Sources.IsCompiled(file)
}

// isAside reports whether a file is one that a build or a test reads only if
// told to: what lies beside the project and its modules, or looks like a document.
func (a *Analysis) isAside(file string) bool {
	if roots := a.state.Sources.DeclaredAround(file); len(roots) > 0 && roots[0].Dir != "." {
		return false
	}
	if checkout.IsOutside(file) {
		return a.state.Sources.ModuleOf(file).Dir == "" && !layout.IsParentBuildFile(withoutParents(file))
	}
	return looksLikeDocument(file)
}

// looksLikeDocument reports whether a file is named like a document, a stray
// class, or the settings of an editor or of CI. Below a src folder anything can
// be a resource.
func looksLikeDocument(file string) bool {
	if layout.BelowSrc(file) || symbol.IsSourceFile(file) {
		return false
	}
	first, _, _ := strings.Cut(file, "/")
	name := strings.ToLower(path.Base(file))
	return slices.Contains([]string{".github", ".gitlab", ".circleci", ".idea", ".vscode"}, first) ||
		slices.Contains([]string{"docs", "doc"}, first) && !layout.IsBuildFile(file) ||
		slices.Contains([]string{".md", ".adoc", ".rst", ".iml", ".sarif", ".class"}, path.Ext(name)) ||
		slices.Contains([]string{".gitignore", ".editorconfig", ".gitlab-ci.yml", "jenkinsfile", "codeowners", config.FileName}, name) ||
		slices.Contains([]string{"license", "licence", "notice", "readme", "changelog"}, strings.TrimSuffix(name, ".txt")) ||
		strings.HasPrefix(name, "jatlas-baseline") || strings.HasPrefix(name, "jatlas.baseline")
}

// isOutput reports whether a file that git does not ignore is a build's output,
// or in jatlas's own cache, which CI may keep in the checkout.
func (a *Analysis) isOutput(file string) bool {
	return a.state.Tree.Excludes(file) || path.Ext(file) == ".class" && a.isInClasses(file) || a.state.Sources.IsOutput(file)
}

// isInClasses reports whether a file lies in the project's own compiled code.
func (a *Analysis) isInClasses(file string) bool {
	abs := a.state.Tree.Abs(file)
	return slices.ContainsFunc(a.state.Graph.Roots(), func(root *graph.Root) bool {
		return root.Origin == graph.Project && checkout.HoldsAbs(root.Path, abs)
	})
}

// addOther widens the selection for a file whose effect no call explains.
func (a *Analysis) addOther(file, cause string) {
	module := a.state.Sources.ModuleOf(file)
	switch {
	case layout.IsBuildFile(file) && (!filepath.IsLocal(file) || module.Dir == "." || module.Dir == "" || path.Ext(file) == ".jar"):
		a.RunAll("%s, and it is part of the build", cause)
	case layout.IsBuildFile(file):
		a.widen(cause, func(root *graph.Root) bool { return checkout.Holds(module.Dir, root.Dir) })
	default:
		a.widenAround(file, cause)
	}
}

// widenAround widens to the module that holds a file, or to its tests alone if
// the file is theirs. A file of no module with code concerns all below it.
func (a *Analysis) widenAround(file, cause string) { a.widen(cause, a.concernedBy(file)) }

func (a *Analysis) concernedBy(file string) func(*graph.Root) bool {
	dir := a.state.Sources.ModuleOf(file).Dir
	ofTests := a.state.Sources.IsForTests(file)
	hasCode := slices.ContainsFunc(a.state.Graph.Roots(), func(root *graph.Root) bool { return root.Dir == dir })
	// A module may take sources or resources from the folder of another.
	var users []string
	for _, place := range a.state.Sources.DeclaredAround(file) {
		users = append(users, place.Module.Dir)
	}
	return func(root *graph.Root) bool {
		return root.Dir == dir && (root.Test || !ofTests) || !hasCode && (dir == "." || checkout.Holds(dir, root.Dir)) ||
			root.Dir != dir && slices.Contains(users, root.Dir)
	}
}

// widen selects the tests that can see one of the project's roots.
func (a *Analysis) widen(cause string, concerns func(*graph.Root) bool) {
	a.widenInto(a.widened, cause, concerns)
}

func (a *Analysis) widenInto(widened map[*graph.Root]bool, cause string, concerns func(*graph.Root) bool) {
	var modules []string
	for _, root := range a.state.Graph.Roots() {
		if root.Origin == graph.Project && concerns(root) {
			widened[root] = true
			if !slices.Contains(modules, root.Module) {
				modules = append(modules, root.Module)
			}
		}
	}
	if len(modules) == 0 || modules[0] == "" {
		a.RunAll("%s, and no module is known to hold it", cause)
		return
	}
	a.notes = append(a.notes, notice.Notef("widened", "%s, so every test that can see %s is selected.", cause, notice.Some(modules)))
}

// widenForProviders allows for a library or the JDK loading an affected service
// provider, which no code of the project names.
func (a *Analysis) widenForProviders(reach graph.Reach) {
	g := a.state.Graph
	var affected []graph.Type
	for service, names := range g.Providers() {
		if slices.ContainsFunc(g.Named(service), func(t graph.Type) bool { return t.Origin() == graph.Project }) {
			continue
		}
		for _, name := range names {
			for _, t := range g.Named(name) {
				if t.Origin() == graph.Project && slices.ContainsFunc(a.walker.Implied(t), func(m graph.Method) bool { return reach.Has(m.Node()) }) {
					affected = append(affected, t)
				}
			}
		}
	}
	slices.SortFunc(affected, func(a, b graph.Type) int { return strings.Compare(a.Name(), b.Name()) })
	for _, t := range slices.Compact(affected) {
		a.widen("The service provider "+t.Name()+" is affected", func(root *graph.Root) bool { return root == t.Root() })
	}
}

// widenIfNamed allows for a resource that names a class which is gone.
func (a *Analysis) widenIfNamed(class string) {
	for _, root := range a.state.Graph.Roots() {
		names := func(unit *segment.Segment) bool {
			for _, data := range unit.Resources() {
				if bytes.Contains(data, []byte(class)) {
					return true
				}
			}
			return false
		}
		if root.Origin == graph.Project && slices.ContainsFunc(root.Units, names) {
			a.widen("A resource names the deleted "+class, func(other *graph.Root) bool { return other == root })
		}
	}
}
