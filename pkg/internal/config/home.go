// Package config knows where jatlas keeps its cache, and reads a project's
// settings from jatlas.toml.
//
// The settings file comes with the checkout and so is not trusted: it can name
// no program to run, no JVM argument and no path outside the project.
package config

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"jatlas/pkg/internal/notice"
)

// A Home is the absolute path of the cache. Its methods only compute paths,
// unless they say otherwise. It may hold other things, so a new kind of folder
// in it is made with owned.Claim, which also lets "clean" delete it.
//
//	installs/       JDT.LS and JDKs, which "clean" keeps
//	shared/jdk/     the index of each JDK
//	shared/jdtls/   what JDT.LS shares between workspaces
//	projects/ID/    one project; see ProjectCache
type Home string

// FindHome returns JATLAS_HOME, or else jatlas's folder in the user's cache.
func FindHome() (Home, error) {
	dir := os.Getenv("JATLAS_HOME")
	if dir == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", notice.Failed("no-cache", "there is no folder for the cache: "+err.Error(), "Set JATLAS_HOME to a writable folder.")
		}
		dir = filepath.Join(cache, "jatlas")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", fmt.Errorf("locating JATLAS_HOME: %w", err)
	}
	return Home(RealPath(dir)), nil
}

// RealPath follows the symbolic links in as much of an absolute path as exists.
func RealPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(RealPath(parent), filepath.Base(path))
	}
	return path
}

// Installs is the folder of the programs that jatlas installs.
func (h Home) Installs() string { return filepath.Join(string(h), "installs") }

// Shared is the folder of the rebuildable data that all projects share.
func (h Home) Shared() string { return filepath.Join(string(h), "shared") }

// JDKIndex is the folder of the JDKs' indexes.
func (h Home) JDKIndex() string { return filepath.Join(h.Shared(), "jdk") }

// JDTLSShared is the folder that JDT.LS shares between workspaces.
func (h Home) JDTLSShared() string { return filepath.Join(h.Shared(), "jdtls") }

func (h Home) projects() string { return filepath.Join(string(h), "projects") }

// Project returns the cache of the project at the absolute path root. Paths
// that lead to one folder through links share a cache.
func (h Home) Project(root string) ProjectCache {
	root = RealPath(filepath.Clean(root))
	id := projectID(root)
	return ProjectCache{ID: id, Root: root, Dir: filepath.Join(h.projects(), id)}
}

// projectID is short and plain ASCII, because it ends up in socket paths and
// in the JVM's arguments.
func projectID(root string) string {
	name := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, strings.ToLower(filepath.Base(root)))
	if name == "" {
		name = "project"
	}
	sum := sha256.Sum256([]byte(root))
	return name[:min(len(name), 12)] + "-" + hex.EncodeToString(sum[:6])
}

// A ProjectCache is the folder that holds everything kept for one project.
type ProjectCache struct {
	ID   string // the folder's name
	Root string // the project, with links resolved
	Dir  string
}

// Store is the folder of the Badger store.
func (p ProjectCache) Store() string { return filepath.Join(p.Dir, "store") }

// Builds is the file that describes the last import.
func (p ProjectCache) Builds() string { return filepath.Join(p.Dir, "builds.json") }

// Repository is the file by which another checkout of the repository knows this one.
func (p ProjectCache) Repository() string { return filepath.Join(p.Dir, "repository") }

// Build is the folder in which the first release imported the project.
func (p ProjectCache) Build() string { return filepath.Join(p.Dir, "build") }

// Logs is the folder of the logs.
func (p ProjectCache) Logs() string { return filepath.Join(p.Dir, "logs") }

// Run is the folder of the owner's lock and address.
func (p ProjectCache) Run() string { return filepath.Join(p.Dir, "run") }

func (p ProjectCache) rootRecord() string { return filepath.Join(p.Dir, "root") }
