// Dist builds the release archives of jatlas and their checksums. Run it from
// the root of the repository. The same commit and Go release give the same bytes.
package main

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	mainPackage  = "./cmd/jatlas"
	allPlatforms = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64"
)

// compileFlags keep the builder's paths out of the binary.
var compileFlags = []string{"-trimpath"}

func main() {
	log.SetFlags(0)
	log.SetPrefix("dist: ")
	version := flag.String("version", "", "the version to stamp (default: from git describe)")
	out := flag.String("out", "dist", "the folder for the archives")
	platforms := flag.String("platforms", allPlatforms, "os/arch pairs, separated by commas")
	flag.Parse()
	if err := release(*version, *out, strings.Split(*platforms, ",")); err != nil {
		log.Fatal(err)
	}
}

func release(version, out string, platforms []string) error {
	if version == "" {
		described, err := output(exec.Command("git", "describe", "--tags", "--always", "--dirty"))
		if err != nil {
			return fmt.Errorf("git gives no version, so name one with -version: %w", err)
		}
		if version = described; !strings.Contains(version, ".") {
			version = "0.0.0-" + version
		}
	}
	version = strings.TrimPrefix(version, "v")
	if !regexp.MustCompile(`^\d+\.\d+\.\d+([-+][\w.+-]+)?$`).MatchString(version) {
		return fmt.Errorf("%q is not a version such as 1.2.0 or 1.2.0-rc1; name one with -version", version)
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, pair := range platforms {
		goos, goarch, ok := strings.Cut(pair, "/")
		if !ok {
			return fmt.Errorf("%q is not a platform such as linux/amd64", pair)
		}
		name, data, err := platform{goos, goarch}.archive(version)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(out, name), data, 0o644); err != nil {
			return err
		}
		fmt.Println(filepath.Join(out, name))
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(data), name)
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums.Bytes(), 0o644)
}

type platform struct{ os, arch string }

// goTool runs the go command for this platform.
func (p platform) goTool(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "GOOS="+p.os, "GOARCH="+p.arch, "CGO_ENABLED=0")
	return output(cmd)
}

func (p platform) build(version string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "jatlas-dist")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "jatlas")
	link := []string{"-ldflags=-s -w -X jatlas/pkg/cli.version=" + version, "-o", path, mainPackage}
	if _, err := p.goTool(slices.Concat([]string{"build"}, compileFlags, link)...); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

func output(cmd *exec.Cmd) (string, error) {
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", cmd, err)
	}
	return strings.TrimSpace(string(out)), nil
}
