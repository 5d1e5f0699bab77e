package impact

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/checkout"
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
		case path.Ext(name) == ".java" && file.Linked && a.state.Build != nil && a.rootOf(name) == "" && !strings.Contains("/"+name, "/src/"):
			// It is compiled, and compared, under the name that a link gives it.
		case path.Base(name) != "pom.xml" || !a.isSamePom(name, file.Before):
			a.addOther(name, name+" changed")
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
func NeedsBefore(file string) bool { return path.Ext(file) == ".java" || path.Base(file) == "pom.xml" }

// isJava reports whether a file is, or was, Java that the build compiles.
func (a *Analysis) isJava(file string) bool {
	return path.Ext(file) == ".java" && !isBuildFile(file) && a.state.Sources.IsCompiled(file)
}

// isSamePom reports whether only a pom's comments and layout have changed.
func (a *Analysis) isSamePom(file string, old []byte) bool {
	abs := a.state.Tree.Abs(file)
	if !checkout.StampOf(abs).Regular {
		return false
	}
	now, err := os.ReadFile(abs)
	return err == nil && old != nil && sameXML(old, now)
}

// isAside reports whether a file is one that a build or a test reads only if
// told to: what lies beside the project and its modules, or looks like a document.
func (a *Analysis) isAside(file string) bool {
	if root := a.rootOf(file); root != "" && root != "." {
		return false
	}
	if checkout.IsOutside(file) {
		return a.state.Sources.ModuleOf(file).Dir == "" && !a.isOuterBuildFile(file)
	}
	return looksLikeDocument(file)
}

// looksLikeDocument reports whether a file is named like a document, a stray
// class, or the settings of an editor or of CI. Below a src folder anything can
// be a resource.
func looksLikeDocument(file string) bool {
	if strings.Contains("/"+file, "/src/") || symbol.IsSourceFile(file) {
		return false
	}
	first, _, _ := strings.Cut(file, "/")
	name := strings.ToLower(path.Base(file))
	return slices.Contains([]string{".github", ".gitlab", ".circleci", ".idea", ".vscode"}, first) ||
		slices.Contains([]string{"docs", "doc"}, first) && !isBuildFile(file) ||
		slices.Contains([]string{".md", ".adoc", ".rst", ".iml", ".sarif", ".class"}, path.Ext(name)) ||
		slices.Contains([]string{".gitignore", ".editorconfig", ".gitlab-ci.yml", "jenkinsfile", "codeowners", config.FileName}, name) ||
		slices.Contains([]string{"license", "licence", "notice", "readme", "changelog"}, strings.TrimSuffix(name, ".txt")) ||
		strings.HasPrefix(name, "jatlas-baseline") || strings.HasPrefix(name, "jatlas.baseline")
}

// isOutput reports whether a file that git does not ignore is a build's output,
// or in jatlas's own cache, which CI may keep in the checkout.
func (a *Analysis) isOutput(file string) bool {
	tree := a.state.Tree
	has := func(name string) bool { _, ok := tree.Lookup(name); return ok }
	if tree.Excludes(file) {
		return true
	}
	dir := a.state.Sources.ModuleOf(file).Dir
	below := func(folder string) bool { return checkout.Holds(path.Join(dir, folder), file) }
	return path.Ext(file) == ".class" && a.isInClasses(file) ||
		a.rootOf(file) == "" && (below("target") && has(path.Join(dir, "pom.xml")) ||
			(below("build") || below(".gradle")) && (has(path.Join(dir, "build.gradle")) || has(path.Join(dir, "build.gradle.kts"))))
}

// isInClasses reports whether a file lies in the project's own compiled code.
func (a *Analysis) isInClasses(file string) bool {
	abs := a.state.Tree.Abs(file)
	return slices.ContainsFunc(a.state.Graph.Roots(), func(root *graph.Root) bool {
		return root.Origin == graph.Project && checkout.HoldsAbs(root.Path, abs)
	})
}

// isOuterBuildFile reports whether a file outside the project is a parent's pom
// or the like: a build file in a folder above it.
func (a *Analysis) isOuterBuildFile(file string) bool {
	rest := withoutParents(file)
	return isBuildFile(rest) && (!strings.Contains(rest, "/") || strings.HasPrefix(rest, ".mvn/") || strings.Contains(rest, "parent"))
}

func isBuildFile(file string) bool {
	name := path.Base(file)
	return slices.Contains([]string{"pom.xml", "gradle.properties", "lombok.config", ".classpath", "build.xml"}, name) ||
		slices.ContainsFunc([]string{".gradle", ".gradle.kts", ".versions.toml", ".jar"}, func(end string) bool { return strings.HasSuffix(name, end) }) ||
		slices.ContainsFunc([]string{".mvn/", "gradle/", "buildSrc/", "build-logic/"}, func(dir string) bool { return strings.HasPrefix(file, dir) })
}

// rootOf returns the source or resource root that holds a file, or "".
func (a *Analysis) rootOf(file string) string {
	if a.state.Build != nil {
		for _, module := range a.state.Build.Modules {
			for _, root := range module.Roots {
				if checkout.Holds(root.Dir, file) {
					return root.Dir
				}
			}
		}
	}
	return ""
}

// addOther widens the selection for a file whose effect no call explains.
func (a *Analysis) addOther(file, cause string) {
	module := a.state.Sources.ModuleOf(file)
	switch {
	case isBuildFile(file) && (!filepath.IsLocal(file) || module.Dir == "." || module.Dir == "" || path.Ext(file) == ".jar"):
		a.RunAll("%s, and it is part of the build", cause)
	case isBuildFile(file):
		a.widen(cause, func(root *graph.Root) bool { return checkout.Holds(module.Dir, root.Dir) })
	default:
		a.widenAround(file, cause)
	}
}

// widenAround widens to the module that holds a file, or to its tests alone if
// the file is theirs. A file of no module with code concerns all below it.
func (a *Analysis) widenAround(file, cause string) {
	dir := a.state.Sources.ModuleOf(file).Dir
	ofTests := strings.Contains("/"+file, "/src/test/")
	hasCode := slices.ContainsFunc(a.state.Graph.Roots(), func(root *graph.Root) bool { return root.Dir == dir })
	users := a.modulesWithRootAround(file)
	a.widen(cause, func(root *graph.Root) bool {
		return root.Dir == dir && (root.Test || !ofTests) || !hasCode && (dir == "." || checkout.Holds(dir, root.Dir)) ||
			root.Dir != dir && slices.Contains(users, root.Dir)
	})
}

// modulesWithRootAround returns the folders of the modules that take sources or
// resources from where a file is, which may be in another module.
func (a *Analysis) modulesWithRootAround(file string) (dirs []string) {
	if a.state.Build != nil {
		for _, module := range a.state.Build.Modules {
			for _, root := range module.Roots {
				if checkout.Holds(root.Dir, file) {
					dirs = append(dirs, module.Dir)
				}
			}
		}
	}
	return dirs
}

// widen selects the tests that can see one of the project's roots.
func (a *Analysis) widen(cause string, concerns func(*graph.Root) bool) {
	var modules []string
	for _, root := range a.state.Graph.Roots() {
		if root.Origin == graph.Project && concerns(root) {
			a.widened[root] = true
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
				if t.Origin() == graph.Project && slices.ContainsFunc(a.view.Implied(t), func(m graph.Method) bool { return reach.Has(m.Node()) }) {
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

// sameXML reports whether two documents differ only in comments and layout.
func sameXML(a, b []byte) bool {
	first, err := xmlTokens(a)
	second, other := xmlTokens(b)
	return err == nil && other == nil && slices.Equal(first, second)
}

func xmlTokens(data []byte) (tokens []string, err error) {
	decoder := charset.NewXMLDecoder(data)
	for {
		token, err := decoder.RawToken()
		switch token := token.(type) {
		case xml.StartElement:
			tokens = append(tokens, "<"+token.Name.Local)
			for _, attribute := range token.Attr {
				tokens = append(tokens, attribute.Name.Local+"="+attribute.Value)
			}
		case xml.EndElement:
			tokens = append(tokens, ">")
		case xml.CharData:
			tokens = append(tokens, strings.Fields(string(token))...)
		}
		if errors.Is(err, io.EOF) {
			return tokens, nil
		} else if err != nil {
			return nil, err
		}
	}
}
