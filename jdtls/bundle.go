package jdtls

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// bundleSource is an Eclipse plug-in that does what the protocol cannot do
// exactly, or only after waiting for the search index.
//
//go:embed bundle
var bundleSource embed.FS

// askBundle calls a method of Requests.java. Params and result may be nil.
func (s *Server) askBundle(ctx context.Context, method string, params, result any) error {
	encoded, err := json.Marshal(map[string]any{"method": method, "params": params})
	if err != nil {
		return err
	}
	// The server's time to choose who answers grows with the square of an address's
	// length, so the address only names a file.
	file, err := os.CreateTemp(s.options.Data, "request")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.Write(encoded)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	var reply string
	address := "jatlas:" + base64.RawURLEncoding.EncodeToString([]byte(file.Name()))
	if err := s.call(ctx, "java/classFileContents", map[string]string{"uri": address}, &reply); err != nil {
		return err
	}
	var outcome struct {
		Error  string
		Result json.RawMessage
	}
	if json.Unmarshal([]byte(reply), &outcome) != nil {
		return errors.New("JDT.LS did not load the plug-in of jatlas; its last log lines:\n  " + strings.Join(s.log.last(), "\n  "))
	}
	if outcome.Error != "" {
		return fmt.Errorf("JDT.LS failed in %s: %s", method, outcome.Error)
	}
	if result == nil || outcome.Result == nil {
		return nil
	}
	return json.Unmarshal(outcome.Result, result)
}

// bundleJar returns the bundle, which is compiled once for each version of
// its source and of JDT.LS.
func bundleJar(options *Options) (string, error) {
	libraries, err := bundleLibraries(options.Home)
	if err != nil {
		return "", err
	}
	source, err := fs.Sub(bundleSource, "bundle")
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	_, _ = fmt.Fprintln(sum, libraries)
	archive := zip.NewWriter(sum)
	if err := errors.Join(archive.AddFS(source), archive.Close()); err != nil {
		return "", err
	}
	jar := filepath.Join(cmp.Or(options.SharedIndex, options.Data), fmt.Sprintf("jatlas-%.8x.jar", sum.Sum(nil)))
	if intact, err := zip.OpenReader(jar); err == nil {
		return jar, intact.Close()
	}
	return jar, compileBundle(options, source, libraries, jar)
}

// bundleLibraries names the jars in the plugins folder that the bundle is compiled with.
func bundleLibraries(home string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(home, "plugins"))
	prefixes := []string{
		"com.google.gson_", "org.eclipse.core.", "org.eclipse.equinox.common_", "org.eclipse.jdt.core_", "org.eclipse.jdt.core.compiler.batch_",
		"org.eclipse.jdt.core.manipulation_", "org.eclipse.jdt.launching_", "org.eclipse.jdt.apt.", "org.eclipse.jdt.ls.core_",
		"org.eclipse.lsp4j", "org.eclipse.ltk.core.refactoring_", "org.eclipse.osgi_", "org.eclipse.text_",
	}
	var names []string
	for _, entry := range entries {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(entry.Name(), prefix) }) {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// compileBundle uses the compiler inside JDT.LS, since its Java may have none.
func compileBundle(options *Options, source fs.FS, libraries []string, jar string) error {
	work, err := os.MkdirTemp(options.Data, "bundle")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	if err := os.CopyFS(work, source); err != nil {
		return err
	}
	classpath := strings.Join(libraries, string(filepath.ListSeparator))
	cmd := exec.Command(javaProgram(options.JavaHome), "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-cp", classpath,
		"org.eclipse.jdt.internal.compiler.batch.Main", "-17", "-proc:none", "-nowarn", "-cp", classpath, work)
	cmd.Dir, cmd.Env = filepath.Join(options.Home, "plugins"), options.environment()
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %.2000s", err, output)
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	if err := errors.Join(archive.AddFS(os.DirFS(work)), archive.Close(), os.MkdirAll(filepath.Dir(jar), 0o700)); err != nil {
		return err
	}
	// Other projects' servers may be doing the same.
	aside := jar + "." + filepath.Base(work)
	defer func() { _ = os.Remove(aside) }()
	if err := os.WriteFile(aside, packed.Bytes(), 0o600); err != nil {
		return err
	}
	if err := os.Rename(aside, jar); err != nil {
		// Windows does not replace a jar that a faster server has opened.
		if _, absent := os.Stat(jar); absent != nil {
			return err
		}
	}
	return nil
}
