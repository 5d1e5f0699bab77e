package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/jdtls"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/java/archive"
	"jatlas/pkg/internal/notice"
)

// newestLevel is the newest Java that the pinned JDT.LS compiles.
const newestLevel = 25

// projectJDK returns the home of the JDK that modules are compiled against,
// unless their level needs a newer one: the one that was chosen before, else
// that of JAVA_HOME, else the one on PATH.
func projectJDK(home config.Home, before string, release int, server jdtls.JDK) string {
	candidates := jdtls.FindJDKs(home.Installs())
	if kept, err := jdtls.ReadJDK(before); err == nil && before != "" {
		candidates = slices.Insert(candidates, 0, kept)
	}
	for _, jdk := range candidates {
		if jdk.Major >= max(release, 8) {
			return jdk.Home
		}
	}
	return server.Home
}

// compilerPreferences make JDT compile whatever it can, and do nothing else.
const compilerPreferences = `org.eclipse.jdt.core.builder.invalidClasspath=ignore
org.eclipse.jdt.core.incompleteClasspath=error
org.eclipse.jdt.core.circularClasspath=warning
org.eclipse.jdt.core.builder.resourceCopyExclusionFilter=*
org.eclipse.jdt.core.compiler.taskTags=
org.eclipse.jdt.core.compiler.taskPriorities=
org.eclipse.jdt.core.compiler.problem.forbiddenReference=ignore
org.eclipse.jdt.core.compiler.problem.discouragedReference=ignore
`

// baseOptions are those of a server with no project.
func (b *Builder) baseOptions(ctx context.Context, in Input, data string) (jdtls.Options, error) {
	home, java, err := Toolchain(ctx, b.home, in.Offline, in.Progress)
	return jdtls.Options{
		Home: home, JavaHome: java.Home, Data: data, SharedIndex: b.home.JDTLSShared(), Log: b.log, Redact: notice.Redact, HeapMB: 512,
		Settings: map[string]any{"java.import.maven.enabled": false, "java.import.gradle.enabled": false},
		Properties: map[string]string{
			"file.encoding":                     "UTF-8",
			"DetectVMInstallationsJob.disabled": "true",
		},
		Progress: func(p jdtls.Progress) {
			b.report(notice.Progress{Stage: "import", Message: b.scrub(p.Message), Done: p.Done, Total: p.Total})
		},
	}, err
}

// prepare writes what a launch needs, and returns its session.
func (b *Builder) prepare(ctx context.Context, s *survey) (*session, error) {
	known := &b.state.Import
	options, err := b.baseOptions(ctx, s.Input, b.workspaceDir())
	if err != nil {
		return nil, err
	}
	options.Folders, options.HeapMB = []string{b.mirror.Base()}, s.heapMB()
	if known.Agent != "" {
		options.Agents = []string{known.Agent}
	}
	maps.Copy(options.Properties, trustStoreOf(known.JDK))
	maps.Copy(options.Settings, map[string]any{
		"java.configuration.runtimes":                 runtimes(b.home, known.JDK),
		"java.configuration.updateBuildConfiguration": "disabled",
		"java.settings.url":                           jdtls.URI(filepath.Join(b.dir, "compiler.prefs")),
		"java.import.exclusions":                      []string{},
		"java.project.resourceFilters":                []string{},
		"java.references.includeAccessors":            false,
		"java.references.includeDecompiledSources":    false,
		"java.compile.nullAnalysis.mode":              "disabled",
	})
	private := map[string][]byte{"compiler.prefs": []byte(compilerPreferences)}
	if s.layout() != nil {
		options.BuildFiles = append(options.BuildFiles, b.mirror.Path(".project"))
	}
	if s.mode != asPlain {
		for _, build := range s.builds {
			file := build.file
			if build.kind == Eclipse {
				file = path.Join(path.Dir(file), ".project")
			}
			options.BuildFiles = append(options.BuildFiles, b.mirror.Path(file))
		}
		if len(s.maven.projects) > 0 {
			private["lifecycle-mapping.xml"] = []byte(s.maven.lifecycleMapping())
			b.configureMaven(s, &options)
			b.spareRefreshes(&options, private)
		}
		if len(s.gradle.dirs) > 0 {
			private["init.gradle"] = gradleInitScript
			b.configureGradle(s, &options)
		}
	}
	if len(options.BuildFiles) == 0 {
		options.Folders = nil
	}
	for name, content := range private {
		file := filepath.Join(b.dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, content, 0o600)); err != nil {
			return nil, err
		}
	}
	fresh := known.Model == nil
	if fresh {
		for file, content := range b.overlays(s) {
			if err := b.mirror.Write(file, []byte(content())); err != nil {
				return nil, err
			}
		}
		if s.mode != asPlain && len(s.maven.projects)+len(s.gradle.dirs) > 0 {
			if err := b.mirror.CopyGit(); err != nil {
				return nil, err
			}
		}
	}
	return &session{options: options, offline: s.Offline, fresh: fresh}, nil
}

func (b *Builder) configureMaven(s *survey, options *jdtls.Options) {
	m := &s.maven
	maps.Copy(options.Properties, m.properties)
	options.Properties["maven.multiModuleProjectDirectory"] = b.mirror.Path(path.Dir(m.dotMvn))
	maps.Copy(options.Settings, map[string]any{
		"java.import.maven.enabled":                                  true,
		"java.import.maven.offline.enabled":                          s.Offline,
		"java.configuration.maven.lifecycleMappings":                 filepath.Join(b.dir, "lifecycle-mapping.xml"),
		"java.configuration.maven.notCoveredPluginExecutionSeverity": "ignore",
		"java.configuration.maven.defaultMojoExecutionAction":        "ignore",
	})
	for name, file := range map[string]string{"userSettings": m.userSettings, "globalSettings": m.globalSettings} {
		if isFile(file) {
			options.Settings["java.configuration.maven."+name] = file
		}
	}
}

// spareRefreshes keeps m2e from searching a whole module for changes after each
// build, which takes ten times as long as compiling an edit. It leaves that out
// if Eclipse's automatic refresh is on, but then Eclipse polls. So the default,
// which m2e reads, says on, and the configuration, which only Eclipse reads,
// says off. What plugins write is told by [Builder.buildGenerated].
func (b *Builder) spareRefreshes(options *jdtls.Options, private map[string][]byte) {
	const plugin = "org.eclipse.core.resources"
	options.Properties["eclipse.pluginCustomization"] = filepath.Join(b.dir, "defaults.ini")
	private["defaults.ini"] = []byte(plugin + "/refresh.enabled=true\n")
	private[path.Join(relativeTo(b.dir, options.Data), "configuration/.settings", plugin+".prefs")] = []byte("refresh.enabled=false\n")
}

func (b *Builder) configureGradle(s *survey, options *jdtls.Options) {
	// The wrapper's download runs in the server, and reads proxies from its properties.
	for _, dir := range []string{s.Tree.Abs(s.gradle.dirs[0]), gradleUserHome()} {
		text := "\n" + readText(filepath.Join(dir, "gradle.properties"))
		maps.Copy(options.Properties, systemProperties(strings.ReplaceAll(text, "\nsystemProp.", "\n-D")))
	}
	maps.Copy(options.Properties, systemProperties(os.Getenv("GRADLE_OPTS")))
	maps.Copy(options.Settings, map[string]any{
		"java.import.gradle.enabled":         true,
		"java.import.gradle.offline.enabled": s.Offline,
		"java.import.gradle.wrapper.enabled": s.mode == asDeclared,
		"java.import.gradle.home":            installedGradle(),
		"java.import.gradle.java.home":       b.state.Import.JDK,
		"java.import.gradle.arguments":       []string{"--init-script", filepath.Join(b.dir, "init.gradle")},
	})
}

// overlays returns the files that the mirror has in place of the checkout's, or
// beside them. Each is made only when it is to be written.
func (b *Builder) overlays(s *survey) map[string]func() string {
	files := map[string]func() string{}
	if layout := s.layout(); layout != nil {
		for _, name := range []string{".project", ".classpath", ".settings/org.eclipse.jdt.core.prefs"} {
			files[name] = func() string {
				known := &b.state.Import
				var salvage []Entry
				if s.mode == asPlain {
					salvage = slices.DeleteFunc(slices.Clone(known.Salvage), func(e Entry) bool { return !isFile(e.Path) })
				}
				return layout.projectFiles(min(cmp.Or(s.Settings.Release, archive.JDKRelease(known.JDK)), newestLevel), salvage)[name]
			}
		}
	}
	for _, dir := range s.gradle.dirs {
		file := path.Join(dir, "gradle.properties")
		files[file] = func() string {
			original, _ := os.ReadFile(s.Tree.Abs(file))
			// The daemon would outlive the server by hours.
			return string(original) + "\n\norg.gradle.daemon.idletimeout=3000\norg.gradle.configuration-cache=false\norg.gradle.vfs.watch=false\n"
		}
	}
	if m := &s.maven; len(m.projects) > 0 {
		files[path.Join(m.dotMvn, "maven.config")] = func() string {
			flags := settingsFlag().ReplaceAllString(m.flags, "") // they are passed as settings
			for _, profile := range s.Settings.MavenProfiles {
				flags += "\n-P" + profile
			}
			if jdk, err := jdtls.ReadJDK(b.state.Import.JDK); err == nil {
				for _, profile := range m.jdkProfiles(jdk.Version, flags) {
					flags += "\n-P" + profile
				}
			}
			return strings.TrimSpace(flags) + "\n"
		}
	}
	return files
}

// trustStoreOf returns the property by which the server trusts the authorities
// that a JDK trusts. A private one is usually added only to the JDK in daily use.
func trustStoreOf(jdk string) map[string]string {
	for _, name := range []string{"lib/security/jssecacerts", "jre/lib/security/jssecacerts", "lib/security/cacerts", "jre/lib/security/cacerts"} {
		if file := filepath.Join(jdk, filepath.FromSlash(name)); jdk != "" && isFile(file) {
			return map[string]string{"javax.net.ssl.trustStore": file}
		}
	}
	return nil
}

// runtimes offers the project's JDK, and newer ones for modules that need them.
func runtimes(home config.Home, chosen string) []map[string]any {
	var list []map[string]any
	offered := map[int]bool{}
	add := func(home string, major int) {
		name := fmt.Sprint("JavaSE-", major)
		if major == 8 {
			name = "JavaSE-1.8"
		}
		list, offered[major] = append(list, map[string]any{"name": name, "path": home, "default": home == chosen}), true
	}
	least := archive.JDKRelease(chosen)
	add(chosen, least)
	for _, jdk := range jdtls.FindJDKs(home.Installs()) {
		if jdk.Major > least && !offered[jdk.Major] {
			add(jdk.Home, jdk.Major)
		}
	}
	return list
}

// heapMB allows for the sources and the modules. The supervisor doubles a heap
// that still runs out.
func (s *survey) heapMB() int {
	var bytes int64
	for _, file := range s.files {
		if isJava(file.Path) {
			bytes += file.Size
		}
	}
	return min(640+16*int(bytes>>20)+6*len(s.maven.projects), 8192)
}
