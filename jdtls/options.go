// Package jdtls finds, installs, launches, supervises and speaks to the
// Eclipse JDT language server.
//
// [Start] runs one [Server]; a [Supervisor] keeps one running. Files are named
// by absolute paths. Lines and columns start at 1, and a column counts UTF-16
// code units, as Java does. No document is ever opened: the server reads the
// files on disk, and is told of edits with [Server.Changed].
//
// JDT.LS writes into the folders that it imports and runs their build logic,
// and nothing here prevents either.
package jdtls

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"jatlas/internal/process"
)

// Options say how a server is launched. Home, JavaHome and Data are required.
type Options struct {
	// Home is the folder where JDT.LS is installed. It is only read.
	Home string
	// JavaHome is the Java 21 or later that runs the server.
	JavaHome string
	// Data is the server's private folder: its Eclipse workspace, its
	// configuration and its caches. It may be deleted while no server runs.
	Data string
	// SharedIndex is a folder in which all servers share the indexes of JDKs
	// and libraries. It may be empty.
	SharedIndex string

	// Folders are the folders to import.
	Folders []string
	// BuildFiles, if given, limits the import to these build files under Folders.
	BuildFiles []string
	// Settings are the server's settings, by dotted name, such as
	// "java.import.gradle.enabled". Automatic building is off unless set here.
	Settings map[string]any

	// HeapMB is the largest heap. The default is 1024.
	HeapMB int
	// Agents are the jars of Java agents, such as Lombok.
	Agents []string
	// Properties are system properties for the JVM. They are kept off its command line.
	Properties map[string]string
	// Env holds KEY=value pairs that are added to this process's environment.
	Env []string
	// Writable, unless nil, lists the only folders that the server may write to,
	// where the system can enforce that. They must exist, and cover Data and SharedIndex.
	Writable []string

	// Log receives the server's output and log messages. It may be nil.
	Log io.Writer
	// Redact hides credentials in the log lines that errors quote. It may be nil.
	Redact func(string) string
	// Progress receives reports of long work. It may be nil and must not block.
	Progress func(Progress)
}

// Progress is one report from long work. Total is 0 when it is not known.
type Progress struct {
	Message     string
	Done, Total int64
}

const defaultHeapMB = 1024

func (o *Options) heapMB() int { return cmp.Or(o.HeapMB, defaultHeapMB) }

func (o *Options) propertiesFile() string { return filepath.Join(o.Data, "properties.args") }

// arguments returns the JVM's command line, and writes the file that it names.
func (o *Options) arguments() ([]string, error) {
	launcher, err := launcherJar(o.Home)
	if err != nil {
		return nil, err
	}
	args := []string{
		// Stdout carries the protocol, so the JVM must not print there.
		"-Xlog:disable", "-Xlog:all=warning:stderr", "-XX:+DisplayVMOutputToStderr",
		// A server that has run out of heap gives wrong answers; a dead one is restarted.
		"-XX:+ExitOnOutOfMemoryError",
		"-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData",
		fmt.Sprintf("-Xms%dm", o.heapMB()/4), fmt.Sprintf("-Xmx%dm", o.heapMB()),
		"--add-modules=ALL-SYSTEM",
		"--add-opens=java.base/java.util=ALL-UNNAMED", "--add-opens=java.base/java.lang=ALL-UNNAMED",
	}
	properties := map[string]string{
		// Requests block threads of the common pool, which on two cores has one.
		"java.util.concurrent.ForkJoinPool.common.parallelism": "16",

		"eclipse.application":                    "org.eclipse.jdt.ls.core.id1",
		"eclipse.product":                        "org.eclipse.jdt.ls.core.product",
		"osgi.bundles.defaultStartLevel":         "4",
		"osgi.checkConfiguration":                "true",
		"osgi.configuration.cascaded":            "true",
		"osgi.sharedConfiguration.area":          filepath.Join(o.Home, configFolder()),
		"osgi.sharedConfiguration.area.readOnly": "true",
		// Eclipse's own metadata exceeds the limits that Java 24 brought.
		"jdk.xml.maxGeneralEntitySizeLimit": "0",
		"jdk.xml.totalEntitySizeLimit":      "0",
		"apple.awt.UIElement":               "true",
		// The steps of start-up, and what the plug-in says, are logged as information.
		"log.level": "ALL",
		// Eclipse's own log file would repeat the messages, credentials and all.
		"eclipse.log.enabled": "false",
	}
	if o.SharedIndex != "" {
		properties["jdt.core.sharedIndexLocation"] = o.SharedIndex
	}
	maps.Copy(properties, o.Properties)
	if err := o.prepare(); err != nil {
		return nil, fmt.Errorf("preparing the folder of JDT.LS: %w", err)
	}
	defined, err := PropertyArguments(o.propertiesFile(), properties)
	if err != nil {
		return nil, fmt.Errorf("preparing the folder of JDT.LS: %w", err)
	}
	args = append(args, defined...)
	for _, agent := range o.Agents {
		args = append(args, "-javaagent:"+agent)
	}
	return append(args, "-jar", launcher,
		"-configuration", filepath.Join(o.Data, "configuration"), "-data", filepath.Join(o.Data, "workspace")), nil
}

// environment returns the JVM's environment. Later entries win.
func (o *Options) environment() []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		// These would make JDT.LS speak on a socket instead of its standard streams.
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"CLIENT_PORT", "CLIENT_HOST", "STDIN_PORT", "STDOUT_PORT"}, name)
	})
	env = append(env, "LC_ALL="+process.UTF8Locale(), "XDG_CACHE_HOME="+filepath.Join(o.Data, "cache"))
	return append(env, o.Env...)
}

// prepare makes the private folder. A fresh list of Gradle's versions keeps
// the server from asking the network for one. It does not start without
// Eclipse's log file, though nothing is written there.
func (o *Options) prepare() error {
	for name, content := range map[string]string{"cache/tooling/gradle/versions.json": "[]", "workspace/.metadata/.log": ""} {
		file := filepath.Join(o.Data, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// settings returns the settings as the tree that the server reads.
func (o *Options) settings() map[string]any {
	flat := map[string]any{
		"java.autobuild.enabled": false,
	}
	maps.Copy(flat, o.Settings)
	tree := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(flat)) {
		node, parts := tree, strings.Split(name, ".")
		for _, part := range parts[:len(parts)-1] {
			child, _ := node[part].(map[string]any)
			if child = maps.Clone(child); child == nil {
				child = map[string]any{}
			}
			node[part], node = child, child
		}
		node[parts[len(parts)-1]] = flat[name]
	}
	return tree
}

// launcherJar returns the jar that starts the JDT.LS installed in home.
func launcherJar(home string) (string, error) {
	plugins := filepath.Join(home, "plugins")
	entries, _ := os.ReadDir(plugins)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "org.eclipse.equinox.launcher_") {
			return filepath.Join(plugins, entry.Name()), nil
		}
	}
	return "", fmt.Errorf("%s is not an installed JDT.LS: it has no plugins/org.eclipse.equinox.launcher_*.jar", home)
}

func configFolder() string {
	if runtime.GOOS == "windows" {
		return "config_win"
	}
	name := "config_linux"
	if runtime.GOOS == "darwin" {
		name = "config_mac"
	}
	if runtime.GOARCH == "arm64" {
		name += "_arm"
	}
	return name
}

func javaProgram(home string) string { return filepath.Join(home, "bin", executable("java")) }

func executable(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}
