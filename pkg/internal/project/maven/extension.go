package maven

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"jatlas/internal/owned"
	"jatlas/jdtls"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/project/checkout"
)

//go:embed extension/*.java
var extensionSources embed.FS

// compileExtension returns the folder of the extension's classes. They are compiled
// once for each release of Maven, against its own libraries.
func compileExtension(ctx context.Context, home config.Home, java jdtls.JDK, maven string) (string, error) {
	names, _ := fs.Glob(extensionSources, "extension/*.java")
	core, _ := filepath.Glob(filepath.Join(maven, "lib", "maven-core*.jar"))
	var key, components bytes.Buffer
	for _, jar := range core {
		fmt.Fprintln(&key, filepath.Base(jar), checkout.StampOf(jar).Size)
	}
	for _, name := range names {
		source, _ := extensionSources.ReadFile(name)
		key.Write(source)
		if bytes.Contains(source, []byte("\n@Named")) {
			fmt.Fprintln(&components, "jatlas.maven."+strings.TrimSuffix(filepath.Base(name), ".java"))
		}
	}
	shared := filepath.Join(home.Shared(), "maven")
	dir := filepath.Join(shared, checkout.Sum(key.Bytes()).String())
	index := filepath.Join("META-INF", "sisu", "javax.inject.Named")
	if owned.IsFile(filepath.Join(dir, index)) {
		return dir, nil
	}
	if err := owned.Claim(shared); err != nil {
		return "", err
	}
	aside, err := os.MkdirTemp(shared, "compiling")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(aside)
	classes := filepath.Join(aside, "classes")
	if err := os.CopyFS(aside, extensionSources); err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(filepath.Join(classes, index)), 0o700); err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, filepath.Join(java.Home, "bin", "javac"), append(javacArgs(java, maven, classes), names...)...)
	cmd.Dir, cmd.Env = aside, append(os.Environ(), "JAVA_TOOL_OPTIONS=", "JDK_JAVA_OPTIONS=", "_JAVA_OPTIONS=")
	if output, err := cmd.CombinedOutput(); err != nil {
		_, first, _ := strings.Cut(string(output), "error: ")
		first, _, _ = strings.Cut(first, "\n")
		return "", fmt.Errorf("the recorder does not compile with %s for the Maven in %s, which must be 3.6 or later: %s (%w)", java.Home, maven, first, err)
	}
	if err := os.WriteFile(filepath.Join(classes, index), components.Bytes(), 0o600); err != nil {
		return "", err
	}
	// Another process may be first. What lies there with no index is damaged.
	if !owned.IsFile(filepath.Join(dir, index)) {
		_ = os.RemoveAll(dir)
	}
	if err := os.Rename(classes, dir); err != nil && !owned.IsFile(filepath.Join(dir, index)) {
		return "", err
	}
	return dir, nil
}

// javacArgs compile for Java 8, since Maven's injector skips newer classes in silence.
func javacArgs(java jdtls.JDK, maven, classes string) []string {
	path := filepath.Join(maven, "lib", "*") + string(filepath.ListSeparator) + filepath.Join(maven, "boot", "*")
	args := []string{"-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-proc:none", "-encoding", "UTF-8", "-classpath", path, "-d", classes}
	if java.Major > 8 {
		args = append(args, "--release", "8")
	}
	return args
}
