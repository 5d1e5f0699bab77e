package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"jatlas/internal/owned"
	"jatlas/jdtls"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
)

var coordinatesPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w[\w.-]*:\w[\w.-]*:\w[\w.+-]*$`) })

// ResolveArtifact returns the jar of "group:artifact:version", fetched if need be
// with the project's repositories and the user's settings. With no Tree in the
// input, or before an import, nothing of the project is used.
func (m *Importer) ResolveArtifact(ctx context.Context, in Input, coordinates string) (string, error) {
	if !coordinatesPattern().MatchString(coordinates) {
		return "", notice.Bad("bad-coordinates", fmt.Sprintf("%q is neither a jar nor Maven coordinates", coordinates),
			"Write them as group:artifact:version.")
	}
	artifact := project.Artifact{Coordinates: coordinates}
	if found := jarIn(m.artifactDir(artifact)); found != "" && !strings.HasSuffix(coordinates, "-SNAPSHOT") {
		return found, nil
	}
	found, err := m.fetch(ctx, in, artifact)
	if err == nil || ctx.Err() != nil || notice.IsError(err) {
		return found, cmp.Or(ctx.Err(), err)
	}
	action := "Check the coordinates and the repositories, or pass the jar's path."
	if in.Offline {
		action = "Ask again without --offline, or pass the jar's path."
	}
	cause, _, _ := strings.Cut(m.mirror.Scrub(err.Error()), "\n")
	return "", notice.Failed("unresolved-artifact", fmt.Sprintf("could not resolve %s: %s", coordinates, strings.TrimRight(cause, ". ")), action)
}

// SourcesJar returns a library's sources jar, fetched if need be as ResolveArtifact
// does. It returns "" if none can be had.
func (m *Importer) SourcesJar(ctx context.Context, in Input, library project.Entry) string {
	if found := SourcesOnDisk(library.Path); found != "" || !coordinatesPattern().MatchString(library.Coordinates) {
		return found
	}
	artifact := project.Artifact{Coordinates: library.Coordinates, Classifier: "sources"}
	if found := jarIn(m.artifactDir(artifact)); found != "" || in.Offline {
		return found
	}
	// Many libraries have none, and asking costs a JVM.
	refused := m.artifactDir(artifact) + ".refused"
	if info, err := os.Stat(refused); err == nil && time.Since(info.ModTime()) < time.Hour {
		return ""
	}
	found, err := m.fetch(ctx, in, artifact)
	if err != nil && ctx.Err() == nil && owned.Is(m.dir) {
		_ = os.WriteFile(refused, nil, 0o600)
	}
	return found
}

// SourcesOnDisk returns the sources jar that Maven or Gradle keeps with a jar, or "".
func SourcesOnDisk(jar string) string {
	name := strings.TrimSuffix(filepath.Base(jar), ".jar") + "-sources.jar"
	if beside := filepath.Join(filepath.Dir(jar), name); checkout.StampOf(beside).Regular {
		return beside
	}
	if strings.Contains(jar, "files-2.1") { // Gradle has a folder for each file.
		if found, _ := filepath.Glob(filepath.Join(filepath.Dir(jar), "..", "*", name)); found != nil {
			return found[0]
		}
	}
	return ""
}

func (m *Importer) artifactDir(artifact project.Artifact) string {
	return filepath.Join(m.dir, "artifacts", strings.ReplaceAll(artifact.Coordinates+":"+artifact.Classifier, ":", "_"))
}

func jarIn(dir string) string {
	entries, _ := os.ReadDir(dir)
	if len(entries) == 0 {
		return ""
	}
	return filepath.Join(dir, entries[0].Name())
}

func (m *Importer) fetch(ctx context.Context, in Input, artifact project.Artifact) (string, error) {
	select {
	case m.running <- struct{}{}:
		defer func() { <-m.running }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	if err := owned.Claim(m.dir); err != nil {
		return "", err
	}
	in.Progress.Report(notice.Progress{Stage: "download", Message: strings.TrimSpace("Fetching " + artifact.Coordinates + " " + artifact.Classifier)})
	fetcher, run, err := m.chooseFetcher(ctx, in)
	if err != nil {
		return "", err
	}
	into, dir := filepath.Join(run.Work, "fetched"), m.artifactDir(artifact)
	if err := errors.Join(os.RemoveAll(into), os.MkdirAll(into, 0o700), os.MkdirAll(filepath.Dir(dir), 0o700)); err != nil {
		return "", err
	}
	if err := fetcher.Fetch(ctx, run, artifact, into); err != nil {
		return "", err
	}
	if jarIn(into) == "" {
		return "", errors.New("no repository of the project has it")
	}
	err = errors.Join(os.RemoveAll(dir), os.Rename(into, dir))
	return jarIn(dir), err
}

// chooseFetcher returns the tool of the first build that has been recorded, or else
// Maven with no project.
func (m *Importer) chooseFetcher(ctx context.Context, in Input) (project.Fetcher, project.Run, error) {
	run := project.Run{Work: filepath.Join(m.dir, "fetch"), Home: m.home, Offline: in.Offline, Log: io.Discard, Progress: in.Progress}
	if in.Tree != nil {
		v, err := m.inspect(ctx, in, false)
		if err != nil {
			return nil, run, err
		}
		for _, b := range v.builds {
			if fetcher, ok := m.tools[b.Kind].(project.Fetcher); ok && b.stored != nil && v.jdk != "" {
				run.Dir, run.Mirror, run.Work, run.Settings, run.JDK = b.Dir, m.mirror, filepath.Join(m.dir, b.name()), in.Settings, v.jdk
				if m.mirror.Empty() { // The recording was inherited.
					_, _, err = m.fill(ctx, v)
				}
				return fetcher, run, err
			}
		}
	}
	fetcher, ok := m.tools[project.Maven].(project.Fetcher)
	if !ok {
		return nil, run, errors.New("no tool here can download it")
	}
	java, err := jdtls.ReadJDK(os.Getenv("JAVA_HOME"))
	if found := jdtls.FindJDKs(m.home.Installs()); err != nil && len(found) > 0 {
		java, err = found[0], nil
	} else if err != nil {
		java, err = (&jdtls.Installer{Dir: m.home.Installs(), Offline: in.Offline}).InstallJava(ctx)
	}
	run.JDK = java.Home
	return fetcher, run, err
}
