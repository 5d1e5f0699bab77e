package compiler

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"jatlas/internal/owned"
	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/java/archive"
	"jatlas/pkg/internal/project/checkout"
)

// Lombok patches the compiler from inside, so each release of JDT needs one that
// is not much older. This is the oldest that is tested with the pinned JDT.LS.
const oldestLombok = "1.18.42"

const (
	lombokProcessor = "lombok.launch.AnnotationProcessorHider$AnnotationProcessor"
	lombokConfig    = "lombok.config"
)

// findLombok finds the units that use Lombok, and the agent: the newest of their
// Lomboks, or a newer one if that is too old. With no agent, the sources that use
// Lombok are left to javac.
func (c *Compiler) findLombok(ctx context.Context, in Input, p *plan) {
	used, newest := "", oldestLombok
	for _, u := range p.units {
		for _, entry := range slices.Concat(u.compilation.ProcessorPath, u.visible()) {
			if !strings.Contains(filepath.Base(entry.Path), "lombok") || !slices.Contains(p.processorsIn(entry.Path), lombokProcessor) {
				continue
			}
			u.lombok, u.lombokConfigs, used = entry.Path, c.lombokConfigs(u), entry.Path
			if version := lombokVersion(entry.Path); !olderThan(version, newest) {
				p.agent, newest = entry.Path, version
			}
			break
		}
	}
	if used == "" || p.agent != "" {
		return
	}
	kept := c.keptLombok()
	if lombokVersion(kept) != oldestLombok && in.Fetch != nil {
		jar, err := lombokBeside(used), error(nil)
		if jar == "" {
			jar, err = in.Fetch(ctx, "org.projectlombok:lombok:"+oldestLombok)
		}
		if err == nil {
			err = cmp.Or(os.RemoveAll(kept), owned.Copy(config.RealPath(jar), kept))
		}
		if err != nil {
			fmt.Fprintf(c.log, "fetching Lombok %s: %v\n", oldestLombok, err)
		}
	}
	if lombokVersion(kept) == oldestLombok {
		p.agent = kept
	}
}

// lombokBeside returns the jar of oldestLombok from the repository or the cache that holds
// another release's, or "". That spares a run of the build tool.
func lombokBeside(other string) string {
	name := "lombok-" + oldestLombok + ".jar"
	inGradle, _ := filepath.Glob(filepath.Join(other, "..", "..", "..", oldestLombok, "*", name))
	for _, jar := range append(inGradle, filepath.Join(other, "..", "..", oldestLombok, name)) {
		if lombokVersion(jar) == oldestLombok {
			return jar
		}
	}
	return ""
}

func (c *Compiler) keptLombok() string { return filepath.Join(c.dir, "lombok-"+oldestLombok+".jar") }

func lombokVersion(jar string) string {
	manifest, _ := archive.ReadEntry(jar, "META-INF/MANIFEST.MF")
	_, rest, _ := strings.Cut(string(manifest), "Lombok-Version:")
	version, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(version)
}

func olderThan(a, b string) bool {
	numbers := func(version string) (list []int) {
		for part := range strings.SplitSeq(version, ".") {
			n, _ := strconv.Atoi(part)
			list = append(list, n)
		}
		return list
	}
	return slices.Compare(numbers(a), numbers(b)) < 0
}

// lombokConfigs returns the settings that the unit's copies must find above them.
// Those of a root and of the folders above it become one file.
func (c *Compiler) lombokConfigs(u *unit) map[string]string {
	configs := map[string]string{}
	for i, root := range u.compilation.Roots {
		if root.Resources {
			continue
		}
		dir, text := filepath.Join(c.root, filepath.FromSlash(root.Dir)), ""
		for _, file := range filesBelow(dir) {
			if path.Base(file) == lombokConfig {
				configs[path.Join(rootFolder(i), file)] = readLombokConfig(filepath.Join(dir, file), 0)
			}
		}
		for ; !stopsBubbling(text); dir = filepath.Dir(dir) {
			text = readLombokConfig(filepath.Join(dir, lombokConfig), 0) + text
			if dir == filepath.Dir(dir) {
				break
			}
		}
		configs[path.Join(rootFolder(i), lombokConfig)] = text + "config.stopBubbling = true\n"
	}
	return configs
}

// readLombokConfig returns a file's settings, with those that it imports in place.
func readLombokConfig(abs string, depth int) (text string) {
	const maxDepth = 8
	content, _ := os.ReadFile(abs)
	for line := range strings.Lines(charset.Skim(content, "")) {
		line = strings.TrimSpace(line)
		if file, imports := strings.CutPrefix(line, "import "); !imports {
			text += line + "\n"
		} else if file = strings.TrimSpace(file); depth < maxDepth {
			if !filepath.IsAbs(file) {
				file = filepath.Join(filepath.Dir(abs), file)
			}
			text += readLombokConfig(file, depth+1)
		}
	}
	return text
}

func stopsBubbling(config string) bool {
	return strings.Contains("\n"+strings.ToLower(strings.ReplaceAll(config, " ", "")), "\nconfig.stopbubbling=true")
}

func (u *unit) writeLombokConfigs() error {
	for _, file := range filesBelow(u.abs(sourcesFolder)) {
		if path.Base(file) == lombokConfig {
			if err := os.Remove(u.abs(path.Join(sourcesFolder, file))); err != nil {
				return err
			}
		}
	}
	for name, text := range u.lombokConfigs {
		if err := writeFile(u.abs(name), []byte(text)); err != nil {
			return err
		}
	}
	return nil
}

// lombokSettings covers every unit's settings of Lombok.
func (p *plan) lombokSettings() checkout.Hash {
	k := newKey()
	for _, u := range p.units {
		if u.lombok != "" {
			k.add(u.name, u.lombokConfigs)
		}
	}
	return k.sum()
}
