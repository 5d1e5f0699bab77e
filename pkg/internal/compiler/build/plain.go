package build

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/project/checkout"
)

// A plainLayout stands in for the build file that a folder of sources lacks.
type plainLayout struct {
	roots, testRoots []string
	resources        []string
	builds           []string // folders that belong to builds
	libraries        []string // relative to the project
	modular          bool     // it has a module-info.java, so its jars are modules
}

// plainOutput is the folder, in the mirror, of a plain project's class files.
const plainOutput = ".jatlas-classes"

func (p *plainLayout) key() string {
	if p == nil {
		return ""
	}
	return fmt.Sprint(*p)
}

// surveyPlain lays out the sources that belong to no build.
func (s *survey) surveyPlain(v *surveyor) {
	owned := folderSet{}
	for _, build := range s.builds {
		owned[path.Dir(build.file)] = true
	}
	if !owned["."] {
		s.plain = s.layOut(v, func(file string) bool { return !owned.holds(file) && !checkout.IsOutside(file) })
	}
	if s.plain != nil {
		s.plain.builds = slices.Sorted(maps.Keys(owned))
	}
	if s.mode == asPlain {
		s.fallback = s.layOut(v, func(file string) bool {
			return !checkout.IsOutside(file) && !hasSegment(file, "resources", "buildSrc") && !strings.Contains(file, "src/it/")
		})
	}
}

// layout returns what is imported as a plain folder, or nil.
func (s *survey) layout() *plainLayout {
	if s.mode == asPlain {
		return s.fallback
	}
	return s.plain
}

func (s *survey) layOut(v *surveyor, counts func(file string) bool) *plainLayout {
	p := &plainLayout{roots: s.Settings.Sources, testRoots: s.Settings.TestSources}
	if len(p.roots) == 0 {
		for _, root := range s.sourceRoots(v, func(file string) bool { return counts(file) && !anyHolds(s.Settings.TestSources, file) }) {
			if len(s.Settings.TestSources) == 0 && hasSegment(root, "test", "tests") {
				p.testRoots = append(p.testRoots, root)
			} else {
				p.roots = append(p.roots, root)
			}
		}
	}
	if len(p.roots)+len(p.testRoots) == 0 {
		return nil
	}
	for _, root := range slices.Concat(p.roots, p.testRoots) {
		sibling := path.Join(path.Dir(root), "resources")
		if root != "." && len(filesUnder(s.files, sibling)) > 0 && !anyHolds(p.roots, sibling) && !slices.Contains(p.resources, sibling) {
			p.resources = append(p.resources, sibling)
		}
	}
	for _, file := range s.files {
		p.modular = p.modular || path.Base(file.Path) == "module-info.java" && counts(file.Path)
		if isJar(file.Path) && counts(file.Path) && s.isPlainLibrary(file.Path) {
			p.libraries = append(p.libraries, file.Path)
		}
	}
	return p
}

func (s *survey) isPlainLibrary(jar string) bool {
	if len(s.Settings.Libraries) > 0 {
		return slices.ContainsFunc(s.Settings.Libraries, func(pattern string) bool { return config.Match(pattern, jar) })
	}
	return hasSegment(jar, "lib", "libs") && !strings.HasSuffix(jar, "-sources.jar") && !strings.HasSuffix(jar, "-javadoc.jar")
}

// sourceRoots returns the folders at which the packages of the chosen Java
// files begin. A folder whose files name no package that fits it is a root only
// if it lies in no other, so that a file that is being written changes nothing.
func (s *survey) sourceRoots(v *surveyor, counts func(file string) bool) []string {
	roots, settled, unsettled := folderSet{}, folderSet{}, folderSet{}
	for _, file := range s.files {
		if !isJava(file.Path) {
			continue
		}
		dir := path.Dir(file.Path)
		if settled[dir] || !counts(file.Path) {
			continue
		}
		folder := strings.ReplaceAll(s.packageOf(v, file), ".", "/")
		if root, fits := strings.CutSuffix("./"+dir, "/"+folder); fits && folder != "" {
			roots[path.Clean(root)], settled[dir] = true, true
		} else {
			unsettled[dir] = true
		}
	}
	found := slices.Collect(maps.Keys(roots))
	for dir := range unsettled {
		if !roots.holds(dir) {
			found = append(found, dir)
		}
	}
	slices.Sort(found)
	return found
}

func (s *survey) packageOf(v *surveyor, file checkout.File) string {
	return v.packages.get(file.Hash, func() string { return outline.Parse(file.Path, readText(s.Tree.Abs(file.Path))).Package })
}

// projectFiles returns the files that make the layout an Eclipse project.
func (p *plainLayout) projectFiles(release int, salvage []Entry) map[string]string {
	var entries strings.Builder
	all := slices.Concat(p.roots, p.testRoots)
	for i, root := range all {
		var excluded []string
		for _, inner := range slices.Concat(all, p.builds, []string{plainOutput}) {
			if inner != root && checkout.Holds(root, inner) {
				excluded = append(excluded, relativeTo(root, inner)+"/")
			}
		}
		output, test := plainOutput+"/main", i >= len(p.roots)
		if test {
			output = plainOutput + "/test"
		}
		entries.WriteString(sourceEntry(root, output, excluded, test))
	}
	libraries := slices.Clone(p.libraries)
	for _, entry := range salvage {
		libraries = append(libraries, filepath.ToSlash(entry.Path))
	}
	for _, jar := range libraries {
		fmt.Fprintf(&entries, "<classpathentry kind=\"lib\" path=\"%s\"><attributes><attribute name=\"module\" value=\"%t\"/></attributes></classpathentry>\n",
			escapeXML(jar), p.modular)
	}
	level := fmt.Sprint(release)
	if release <= 8 {
		level = "1.8"
	}
	const prefix = "org.eclipse.jdt.core.compiler."
	return map[string]string{
		".project": "<projectDescription><name>" + plainProjectName + "</name>" +
			"<buildSpec><buildCommand><name>org.eclipse.jdt.core.javabuilder</name></buildCommand></buildSpec>" +
			"<natures><nature>" + javaNature + "</nature></natures></projectDescription>\n",
		".classpath": "<classpath>\n" + `<classpathentry kind="con" path="org.eclipse.jdt.launching.JRE_CONTAINER"/>` + "\n" +
			entries.String() + `<classpathentry kind="output" path="` + plainOutput + `/main"/>` + "\n</classpath>\n",
		".settings/org.eclipse.jdt.core.prefs": "eclipse.preferences.version=1\n" +
			prefix + "source=" + level + "\n" + prefix + "compliance=" + level + "\n" + prefix + "codegen.targetPlatform=" + level + "\n",
	}
}

// plainProjectName is what Eclipse calls a plain project. No build uses it.
const plainProjectName = "jatlas.plain"
