package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/zip"

	"jatlas/jdtls"
	"jatlas/pkg/internal/notice"
)

var coordinatesPattern = lazyRegexp(`^\w[\w.-]*:\w[\w.-]*:\w[\w.+-]*$`)

// ResolveArtifact returns the jar of "group:artifact:version", fetched if need
// be with the project's repositories and the user's settings. With no Tree in
// the input, or before an import, nothing of the project is run and only the
// settings apply.
func (b *Builder) ResolveArtifact(ctx context.Context, in Input, coordinates string) (string, error) {
	if !coordinatesPattern().MatchString(coordinates) {
		return "", notice.Bad("bad-coordinates", fmt.Sprintf("%q is neither a jar nor Maven coordinates", coordinates),
			"Write them as group:artifact:version.")
	}
	return b.fetch(ctx, in, coordinates, "")
}

// SourcesJar returns a library's sources jar, fetched if need be as
// ResolveArtifact does. It returns "" if none can be had.
func (b *Builder) SourcesJar(ctx context.Context, in Input, library Entry) string {
	if found := SourcesOnDisk(library.Path); found != "" || !coordinatesPattern().MatchString(library.Coordinates) {
		return found
	}
	dir := b.artifactDir(library.Coordinates, "sources")
	if found := jarIn(dir); found != "" || in.Offline {
		return found
	}
	// Many libraries have none, and asking costs a JVM.
	refused := dir + ".refused"
	if info, err := os.Stat(refused); err == nil && time.Since(info.ModTime()) < time.Hour {
		return ""
	}
	found, err := b.fetch(ctx, in, library.Coordinates, "sources")
	if err != nil && ctx.Err() == nil {
		_ = os.WriteFile(refused, nil, 0o600)
	}
	return found
}

func (b *Builder) fetch(ctx context.Context, in Input, coordinates, classifier string) (string, error) {
	b.load.Do(func() { b.restore(ctx) })
	s, known := &survey{Input: in}, &imported{}
	if last := b.latest.Load(); last != nil && in.Tree != nil {
		var err error
		if s, err = b.surveyor.survey(ctx, in, &last.Import); err != nil {
			return "", err
		}
		known = &last.Import
		s.learnSecrets()
	}
	return b.resolve(ctx, s, known, coordinates, classifier)
}

func (b *Builder) artifactDir(coordinates, classifier string) string {
	return filepath.Join(b.dir, "artifacts", strings.ReplaceAll(coordinates+":"+classifier, ":", "_"))
}

func jarIn(dir string) string {
	entries, _ := os.ReadDir(dir)
	if len(entries) == 0 {
		return ""
	}
	return filepath.Join(dir, entries[0].Name())
}

// resolve returns an artifact's file. A survey with no model stands for no project.
func (b *Builder) resolve(ctx context.Context, s *survey, known *imported, coordinates, classifier string) (string, error) {
	dir := b.artifactDir(coordinates, classifier)
	if found := jarIn(dir); found != "" && !strings.HasSuffix(coordinates, "-SNAPSHOT") {
		return found, nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return "", b.explain(err)
	}
	scratch, err := os.MkdirTemp(filepath.Dir(dir), "fetching")
	if err != nil {
		return "", b.explain(err)
	}
	defer os.RemoveAll(scratch)
	defer os.Remove(scratch + ".args")
	s.Progress.Report(notice.Progress{Stage: "download", Message: strings.TrimSpace("Fetching " + coordinates + " " + classifier)})
	var cmd *exec.Cmd
	if gradle := s.gradleProgram(); gradle != "" {
		cmd = b.gradleFetch(ctx, s, known, gradle, strings.TrimSuffix(coordinates+":"+classifier, ":"), scratch)
	} else if cmd, err = b.mavenFetch(ctx, s, known, strings.TrimSuffix(coordinates+":jar:"+classifier, ":"), scratch); err != nil {
		return "", err
	}
	cmd.WaitDelay = time.Second // Gradle's daemon may keep the pipes open
	output, _ := cmd.CombinedOutput()
	if jarIn(scratch) == "" {
		action := "Check the coordinates and the repositories, or pass the jar's path."
		if s.Offline {
			action = "Ask again without --offline, or pass the jar's path."
		}
		cause, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(string(output)), "[ERROR] "), "-> [Help")
		return "", cmp.Or[error](ctx.Err(), notice.Failed("unresolved-artifact",
			fmt.Sprintf("could not resolve %s: %s", coordinates, cmp.Or(b.brief(cause), "no repository of the project has it")), action))
	}
	if err := errors.Join(os.RemoveAll(dir), os.Rename(scratch, dir)); err != nil && jarIn(dir) == "" {
		return "", b.explain(err)
	}
	return jarIn(dir), nil
}

// gradleProgram returns the Gradle that imported the project, or "".
func (s *survey) gradleProgram() string {
	if s.model == nil || s.mode == asPlain || len(s.gradle.dirs) == 0 {
		return ""
	}
	home := cmp.Or(s.wrapperHome(), installedGradle())
	switch {
	case home == "":
		return ""
	case runtime.GOOS == "windows":
		return filepath.Join(home, "bin", "gradle.bat")
	}
	return filepath.Join(home, "bin", "gradle")
}

func (b *Builder) gradleFetch(ctx context.Context, s *survey, known *imported, program, artifact, into string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, "--quiet", "--init-script", filepath.Join(b.dir, "init.gradle"),
		"-PjatlasArtifact="+artifact, "-PjatlasInto="+into, "jatlasFetch")
	if s.Offline {
		cmd.Args = append(cmd.Args, "--offline")
	}
	cmd.Dir = b.mirror.Path(s.gradle.dirs[0])
	cmd.Env = append(cmd.Environ(), "JAVA_HOME="+known.JDK)
	return cmd
}

// mavenFetch runs the Maven inside JDT.LS, which is the one that imports, and is
// there whether or not the user has one.
func (b *Builder) mavenFetch(ctx context.Context, s *survey, known *imported, artifact, into string) (*exec.Cmd, error) {
	server, java, err := Toolchain(ctx, b.home, s.Offline, s.Progress)
	if err != nil {
		return nil, err
	}
	classpath, err := unpackMaven(server, filepath.Join(b.home.Shared(), "maven-"+jdtls.Version))
	if err != nil {
		return nil, b.explain(err)
	}
	settings, dir, top := s.maven.mavenSettings, filepath.Dir(into), filepath.Dir(into)
	var project []string
	if roots := s.buildsOf(Maven); s.model != nil && s.mode != asPlain && roots != nil {
		dir, top = b.mirror.Path(path.Dir(roots[0])), b.mirror.Path(path.Dir(s.maven.dotMvn))
	} else {
		base := b.root
		if s.Tree == nil {
			base = dir // a relative path in MAVEN_ARGS must not lead into the checkout
		}
		settings = findMavenSettings(base, "", "", s.Settings.MavenSettings)
		empty := filepath.Join(dir, "empty.xml") // or Maven would look around for a project
		project = []string{"--file", empty}
		err := os.WriteFile(empty, []byte("<project><modelVersion>4.0.0</modelVersion><groupId>jatlas</groupId>"+
			"<artifactId>fetch</artifactId><version>1</version><packaging>pom</packaging></project>"), 0o600)
		if err != nil {
			return nil, b.explain(err)
		}
	}
	properties := map[string]string{"maven.multiModuleProjectDirectory": top}
	maps.Copy(properties, trustStoreOf(cmp.Or(known.JDK, projectJDK(b.home, "", 0, java))))
	maps.Copy(properties, settings.properties)
	args := []string{"-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-cp", classpath}
	if java.Major >= 23 { // keeps warnings about Maven's own libraries out of the message
		args = append(args, "--sun-misc-unsafe-memory-access=allow", "--enable-native-access=ALL-UNNAMED")
	}
	learnFiles(settings.userSettings, settings.globalSettings, settings.rcFile)
	defined, err := jdtls.PropertyArguments(into+".args", properties)
	if err != nil {
		return nil, b.explain(err)
	}
	args = slices.Concat(args, defined, []string{"org.apache.maven.cli.MavenCli", "--batch-mode", "--quiet", "--non-recursive",
		"org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy", "-Dartifact=" + artifact, "-DoutputDirectory=" + into}, project)
	for flag, file := range map[string]string{"--settings": settings.userSettings, "--global-settings": settings.globalSettings} {
		if isFile(file) {
			args = append(args, flag, file)
		}
	}
	if s.Offline {
		args = append(args, "--offline")
	}
	cmd := exec.CommandContext(ctx, filepath.Join(java.Home, "bin", "java"), args...)
	cmd.Dir = dir
	return cmd, nil
}

// unpackMaven returns the classpath of the Maven in a JDT.LS. Its jars are nested
// in a plugin, and are taken out into dir.
func unpackMaven(server, dir string) (string, error) {
	plugins, err := os.ReadDir(filepath.Join(server, "plugins"))
	if err != nil {
		return "", err
	}
	var bundle string
	var shared []string
	for _, plugin := range plugins {
		switch name, _, _ := strings.Cut(plugin.Name(), "_"); name {
		case "org.eclipse.m2e.maven.runtime":
			bundle = filepath.Join(server, "plugins", plugin.Name())
		case "slf4j.api", "org.apache.commons.cli", "org.apache.commons.commons-codec", "org.apache.commons.lang3",
			"com.google.guava", "com.google.guava.failureaccess", "jakarta.inject.jakarta.inject-api", "jakarta.annotation-api":
			shared = append(shared, filepath.Join(server, "plugins", plugin.Name()))
		}
	}
	if !isDir(dir) {
		if err := unpackJars(bundle, dir); err != nil && !isDir(dir) {
			return "", err
		}
	}
	return strings.Join(append([]string{bundle, filepath.Join(dir, "*")}, shared...), string(filepath.ListSeparator)), nil
}

func unpackJars(bundle, dir string) error {
	outer, err := zip.OpenReader(bundle)
	if err != nil {
		return fmt.Errorf("JDT.LS has no Maven in it: %w", err)
	}
	defer outer.Close()
	jars, err := fs.Sub(outer, "jars")
	if err != nil {
		return err
	}
	aside := fmt.Sprint(dir, ".", os.Getpid(), ".", time.Now().UnixNano())
	defer os.RemoveAll(aside)
	if err := os.CopyFS(aside, jars); err != nil {
		return err
	}
	return os.Rename(aside, dir)
}
