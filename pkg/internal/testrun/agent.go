package testrun

import (
	"archive/zip"
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"jatlas/internal/owned"
	"jatlas/jdtls"
	"jatlas/pkg/internal/compiler"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/importer"
)

//go:embed agent/*.java
var agentSources embed.FS

const manifest = "Manifest-Version: 1.0\nPremain-Class: jatlas.agent.Probes\nBoot-Class-Path: probes.jar\n" +
	"Can-Retransform-Classes: true\nCan-Redefine-Classes: true\nCan-Set-Native-Method-Prefix: true\n"

// prepareAgent fills a folder with what the agent needs, and returns the option that
// starts it. A JVM that is recorded leaves its trace there.
func (r *Runner) prepareAgent(ctx context.Context, in importer.Input, state *program.Program, folder string, recorded bool) (option string, err error) {
	if strings.ContainsAny(folder, `="`) {
		return "", fmt.Errorf("a JVM cannot be told of the path %s", folder)
	}
	built, err := r.buildAgent(ctx, in, state.Model.JDK)
	if err != nil {
		return "", err
	}
	option = "-javaagent:" + filepath.Join(folder, "agent", "probes.jar") + "=" + folder
	if err := errors.Join(os.RemoveAll(folder), os.CopyFS(filepath.Join(folder, "agent"), os.DirFS(built))); err != nil {
		return "", err
	}
	if !recorded {
		return option, nil
	}
	classes := map[string]bool{}
	for t := range state.Graph.Types(graph.Project) {
		classes[strings.ReplaceAll(topOf(t.Name()), ".", "/")] = true
	}
	err = errors.Join(os.WriteFile(filepath.Join(folder, "classes"), []byte(strings.Join(slices.Collect(maps.Keys(classes)), "\n")), 0o600),
		os.WriteFile(filepath.Join(folder, "resources"), []byte(strings.Join(resourceNames(state), "\n")), 0o600))
	if err != nil {
		return "", err
	}
	return option, nil
}

// resourceNames returns the last names of the files whose reading is recorded: resources, and Java sources.
func resourceNames(state *program.Program) (names []string) {
	for _, file := range state.Tree.Files() {
		name := path.Base(file.Path)
		if places := state.Sources.Around(file.Path); (len(places) > 0 && places[0].Resources || path.Ext(name) == ".java") && isTraceable(name) {
			names = append(names, name)
		}
	}
	return names
}

func isTraceable(name string) bool {
	return utf8.ValidString(name) && !strings.ContainsFunc(name, unicode.IsControl)
}

// takeTraces reads the traces in a folder, and deletes them.
func takeTraces(folder string) (traces []*trace) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if text, err := os.ReadFile(filepath.Join(folder, entry.Name())); err == nil && filepath.Ext(entry.Name()) == ".trace" {
			traces = append(traces, parseTrace(string(text)))
		}
	}
	_ = os.RemoveAll(folder) // The next run starts by doing so.
	return traces
}

// buildAgent returns the folder of the agent's jars. They are compiled once, with the
// ASM that JDT.LS has.
func (r *Runner) buildAgent(ctx context.Context, in importer.Input, jdk string) (string, error) {
	server, err := compiler.Server(ctx, r.home, in.Offline, in.Progress)
	if err != nil {
		return "", err
	}
	plugins := filepath.Join(server, "plugins")
	asm, _ := fs.Glob(os.DirFS(plugins), "org.objectweb.asm_*.jar")
	if len(asm) == 0 {
		return "", errors.New("the installed JDT.LS has no ASM")
	}
	names, _ := fs.Glob(agentSources, "agent/*.java")
	key := []byte(asm[0] + manifest)
	for _, name := range names {
		source, _ := agentSources.ReadFile(name)
		key = append(key, source...)
	}
	shared := filepath.Join(r.home.Shared(), "agent")
	dir := filepath.Join(shared, checkout.Sum(key).String())
	if isWhole(dir) {
		return dir, nil
	}
	java, err := jdtls.ReadJDK(jdk)
	if err != nil {
		return "", err
	}
	if err := owned.Claim(shared); err != nil {
		return "", err
	}
	aside, err := os.MkdirTemp(shared, "compiling")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(aside)
	jars, classes := filepath.Join(aside, "jars"), filepath.Join(aside, "classes")
	library, err := os.ReadFile(filepath.Join(plugins, asm[0]))
	if err := errors.Join(err, os.CopyFS(aside, agentSources), os.Mkdir(jars, 0o700), os.Mkdir(classes, 0o700),
		os.WriteFile(filepath.Join(jars, "asm.jar"), library, 0o600)); err != nil {
		return "", err
	}
	args := []string{"-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-proc:none", "-encoding", "UTF-8", "-classpath", filepath.Join("jars", "asm.jar"), "-d", classes}
	if java.Major > 8 {
		args = append(args, "--release", "8")
	}
	cmd := exec.CommandContext(ctx, filepath.Join(java.Home, "bin", "javac"), append(args, names...)...)
	cmd.Dir, cmd.Env = aside, append(os.Environ(), "JAVA_TOOL_OPTIONS=", "JDK_JAVA_OPTIONS=", "_JAVA_OPTIONS=")
	if output, err := cmd.CombinedOutput(); err != nil {
		_, first, _ := strings.Cut(string(output), "error: ")
		first, _, _ = strings.Cut(first, "\n")
		return "", fmt.Errorf("the agent does not compile with %s: %s (%w)", java.Home, first, err)
	}
	if err := errors.Join(pack(classes, jars, "probes.jar", true), pack(classes, jars, "recorder.jar", false)); err != nil {
		return "", err
	}
	// Another process may be first.
	if !isWhole(dir) {
		_ = os.RemoveAll(dir)
	}
	if err := os.Rename(jars, dir); err != nil && !isWhole(dir) {
		return "", err
	}
	return dir, nil
}

// isWhole reports whether a folder has the jars. A JVM does not start with a damaged agent.
func isWhole(dir string) bool {
	for _, name := range []string{"asm.jar", "probes.jar", "recorder.jar"} {
		jar, err := zip.OpenReader(filepath.Join(dir, name))
		if err != nil {
			return false
		}
		_ = jar.Close()
	}
	return true
}

// pack makes a jar of the class Probes, or of all the others.
func pack(classes, dir, name string, probes bool) error {
	var out bytes.Buffer
	jar, compiled := zip.NewWriter(&out), os.DirFS(classes)
	put := func(name string, content []byte) error {
		entry, err := jar.Create(name)
		if err == nil {
			_, err = entry.Write(content)
		}
		return err
	}
	var err error
	if probes {
		err = put("META-INF/MANIFEST.MF", []byte(manifest))
	}
	files, _ := fs.Glob(compiled, "jatlas/agent/*.class")
	for _, file := range files {
		if strings.HasSuffix(file, "/Probes.class") == probes {
			content, failure := fs.ReadFile(compiled, file)
			err = errors.Join(err, failure, put(file, content))
		}
	}
	return errors.Join(err, jar.Close(), os.WriteFile(filepath.Join(dir, name), out.Bytes(), 0o600))
}
