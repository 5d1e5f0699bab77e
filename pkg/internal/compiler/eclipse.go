package compiler

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"jatlas/jdtls"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
)

// newestRelease is the newest Java that the pinned JDT.LS compiles, and the only
// one whose preview features it knows.
const newestRelease = 25

// A session lasts while one launch of JDT.LS, restarts included, has the units.
type session struct {
	options jdtls.Options
	agent   string
	// lombok covers Lombok's settings, which it reads only now and then.
	lombok checkout.Hash

	server *jdtls.Server
	plan   *plan             // the last whose units alone the server was left with
	opened map[string]string // describes each unit as the server has it
}

// serves reports whether the server was launched as a plan needs.
func (s *session) serves(p *plan) bool { return s.agent == p.agent && s.lombok == p.lombokSettings() }

// serverOptions are those of a server with no project.
func (c *Compiler) serverOptions(ctx context.Context, in Input, data string) (jdtls.Options, error) {
	home, java, err := Toolchain(ctx, c.home, in.Offline, in.Progress)
	if err != nil {
		return jdtls.Options{}, err
	}
	temp := filepath.Join(c.dir, data, "tmp")
	if err := errors.Join(os.MkdirAll(temp, 0o700), os.MkdirAll(c.home.JDTLSShared(), 0o700)); err != nil {
		return jdtls.Options{}, err
	}
	return jdtls.Options{
		Home: home, JavaHome: java.Home, Data: filepath.Join(c.dir, data), SharedIndex: c.home.JDTLSShared(),
		Writable: []string{c.dir, c.home.JDTLSShared()}, Log: c.log, Redact: notice.Redact, HeapMB: 512,
		Settings: map[string]any{
			"java.import.maven.enabled":                false,
			"java.import.gradle.enabled":               false,
			"java.project.resourceFilters":             []string{},
			"java.references.includeAccessors":         false,
			"java.references.includeDecompiledSources": false,
			"java.compile.nullAnalysis.mode":           "disabled",
		},
		Properties: map[string]string{"file.encoding": "UTF-8", "java.io.tmpdir": temp, "DetectVMInstallationsJob.disabled": "true"},
	}, nil
}

func (c *Compiler) newSession(ctx context.Context, in Input) (*session, error) {
	options, err := c.serverOptions(ctx, in, "jdtls")
	if err != nil {
		return nil, err
	}
	// The server keeps the projects that lie in its folders. It is to import none
	// itself, so it is pointed at a build file that does not exist.
	options.Folders, options.BuildFiles = []string{c.unitsDir()}, []string{filepath.Join(c.unitsDir(), "none")}
	if c.plan.agent != "" {
		options.Agents = []string{c.plan.agent}
	}
	// The supervisor doubles a heap that still runs out.
	options.HeapMB = min(640+40*c.plan.largestMB()+3*len(c.plan.units), 8192)
	return &session{options: options, agent: c.plan.agent, lombok: c.plan.lombokSettings()}, nil
}

// largestMB returns the size of the sources of the largest unit.
func (p *plan) largestMB() int {
	var largest int64
	for _, u := range p.units {
		largest = max(largest, u.size())
	}
	return int(largest >> 20)
}

// withServer runs work with a server that has the units open, and those that they
// depend on.
func (c *Compiler) withServer(ctx context.Context, in Input, units []*unit, work func(*jdtls.Server) error) (err error) {
	if c.session == nil {
		c.supervisor.Stop(ended()) // one that only decompiles
		if c.session, err = c.newSession(ctx, in); err != nil {
			return err
		}
	}
	s := c.session
	return c.supervisor.Do(ctx, s.options, func(server *jdtls.Server) error {
		if server != s.server {
			s.server, s.plan, s.opened = server, nil, map[string]string{}
		}
		if err := s.open(ctx, c.plan, units); err != nil {
			return err
		}
		return work(server)
	})
}

func (s *session) open(ctx context.Context, p *plan, units []*unit) error {
	if s.plan != p {
		names, kept := []string{}, map[string]string{}
		for _, u := range p.units {
			names, kept[u.name] = append(names, u.name), s.opened[u.name]
		}
		if err := s.server.KeepProjects(ctx, names); err != nil {
			return err
		}
		s.plan, s.opened = p, kept
	}
	seen := map[*unit]bool{}
	var visit func(units []*unit) error
	visit = func(units []*unit) error {
		for _, u := range units {
			if seen[u] {
				continue
			}
			seen[u] = true
			if err := visit(u.upstream); err != nil {
				return err
			}
			description := fmt.Sprint(u.settings, u.named)
			if s.opened[u.name] == description {
				continue
			}
			if err := emptyFolder(u.abs(probeFolder)); err != nil {
				return err
			}
			if err := s.server.OpenProject(ctx, p.eclipseProject(u)); err != nil {
				return err
			}
			s.opened[u.name] = description
		}
		return nil
	}
	return visit(units)
}

// eclipseFolders are the folders of a unit that Eclipse looks at.
var eclipseFolders = []string{sourcesFolder, generatedFolder, classesFolder, probeFolder}

// refresh tells Eclipse of files or folders that changed in the unit.
func (u *unit) refresh(ctx context.Context, server *jdtls.Server, names ...string) error {
	const many = 200
	if len(names) > many {
		names = eclipseFolders
	}
	var changes jdtls.Changes
	for _, name := range names {
		changes.Modified = append(changes.Modified, u.abs(name))
	}
	return server.Changed(ctx, changes)
}

// buildInEclipse sets the unit's Problems, and returns how the compiler crashed, or "".
func (u *unit) buildInEclipse(ctx context.Context, server *jdtls.Server, changed []string, full bool) (crash string, err error) {
	if err := u.refresh(ctx, server, changed...); err != nil {
		return "", err
	}
	if crash, err = server.BuildProject(ctx, u.name, full); err != nil {
		return "", err
	}
	found, err := server.ProjectDiagnostics(ctx, u.name)
	if err != nil {
		return "", err
	}
	u.Problems = make(map[string][]jdtls.Diagnostic, len(found))
	for abs, list := range found {
		name, inside := u.nameOf(abs)
		if !inside {
			name = ""
		}
		u.Problems[name] = list
	}
	return crash, nil
}

// eclipseProject describes a unit to Eclipse. Unless the unit is a named module,
// all that it sees is on the class path, which accepts no less.
func (p *plan) eclipseProject(u *unit) jdtls.ProjectSpec {
	spec := jdtls.ProjectSpec{Name: u.name, Dir: u.dir, Sources: u.sourceFolders(), Output: classesFolder, Options: u.eclipseOptions()}
	exports := u.flags.exports
	if !u.named {
		exports = u.flags.exportsTo("ALL-UNNAMED")
	}
	for _, jar := range jdkLibraries(u.jdk) {
		entry := jdtls.PathEntry{Library: jar, Attributes: map[string]string{"module": strconv.FormatBool(u.jdk.Major > 8)}}
		if len(exports) > 0 {
			entry.Attributes["add-exports"] = strings.Join(exports, ":")
		}
		spec.Classpath = append(spec.Classpath, entry)
	}
	added := map[string]bool{u.name: true}
	add := func(entries []project.Entry, modules bool) {
		for _, e := range entries {
			entry := jdtls.PathEntry{Library: p.libraryPath(e)}
			if other := p.byID[e.Compilation]; other != nil {
				entry.Project = other.name
			} else if _, err := os.Stat(entry.Library); err != nil {
				continue
			}
			if modules {
				entry.Attributes = map[string]string{"module": "true"}
			}
			if id := entry.Project + entry.Library; !added[id] {
				added[id], spec.Classpath = true, append(spec.Classpath, entry)
			}
		}
	}
	add(u.patches(), false)
	add(u.compilation.ModulePath, u.named)
	add(u.compilation.Classpath, false)
	return spec
}

// jdkLibraries returns the archives by which Eclipse knows a JDK's classes.
func jdkLibraries(jdk jdtls.JDK) (jars []string) {
	if jdk.Major > 8 {
		return []string{filepath.Join(jdk.Home, "lib", "jrt-fs.jar")}
	}
	lib := filepath.Join(jdk.Home, "jre", "lib")
	if !checkout.StampOf(lib).Folder {
		lib = filepath.Join(jdk.Home, "lib")
	}
	for _, file := range filesBelow(lib) {
		if dir := filepath.Dir(file); strings.HasSuffix(file, ".jar") && (dir == "." || dir == "ext") {
			jars = append(jars, filepath.Join(lib, file))
		}
	}
	return jars
}

// eclipseOptions make Eclipse compile whatever it can, as javac would, and do
// nothing else.
func (u *unit) eclipseOptions() map[string]string {
	release := min(u.compilation.Release, newestRelease)
	level := strconv.Itoa(release)
	if release <= 8 {
		level = "1.8"
	}
	choose := func(condition bool, yes, no string) string {
		if condition {
			return yes
		}
		return no
	}
	options := map[string]string{}
	for name, value := range map[string]string{
		"builder.invalidClasspath":                    "ignore",
		"builder.resourceCopyExclusionFilter":         "*",
		"incompleteClasspath":                         "warning",
		"circularClasspath":                           "warning",
		"compiler.taskTags":                           "",
		"compiler.taskPriorities":                     "",
		"compiler.problem.forbiddenReference":         "ignore",
		"compiler.problem.discouragedReference":       "ignore",
		"compiler.problem.reportPreviewFeatures":      "ignore",
		"compiler.ignoreUnnamedModuleForSplitPackage": "enabled",
		"compiler.source":                             level,
		"compiler.compliance":                         level,
		"compiler.codegen.targetPlatform":             level,
		"compiler.codegen.methodParameters":           choose(u.flags.parameters, "generate", "do not generate"),
		"compiler.release":                            choose(u.flags.release && release < u.jdk.Major, "enabled", "disabled"),
		"compiler.problem.enablePreviewFeatures":      choose(u.flags.preview && release == newestRelease, "enabled", "disabled"),
	} {
		options["org.eclipse.jdt.core."+name] = value
	}
	return options
}
