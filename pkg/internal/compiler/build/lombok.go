package build

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"jatlas/pkg/internal/java/archive"
	"jatlas/pkg/internal/notice"
)

// Lombok patches the compiler from inside, so each release of JDT needs one that
// is not much older. This is the oldest that is tested with the pinned JDT.LS.
const oldestLombok = "1.18.42"

var lombokJar = lazyRegexp(`^lombok(-[\d.]+)?\.jar$`)

// lombok returns the newest Lombok on any classpath, and its version.
func (m *model) lombok() (jar, version string) {
	for _, entry := range m.Entries {
		if lombokJar().MatchString(filepath.Base(entry.Path)) {
			if found := lombokVersion(entry.Path); jar == "" || olderThan(version, found) {
				jar, version = entry.Path, found
			}
		}
	}
	return jar, version
}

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

// lombokAgent returns the jar that the server must run as an agent, or "". It is
// the project's own unless that is too old, when a newer one is fetched through
// the project's build. The classpath keeps the project's.
func (b *Builder) lombokAgent(ctx context.Context, s *survey) string {
	jar, version := s.model.lombok()
	if jar == "" || !olderThan(version, oldestLombok) {
		return jar
	}
	if before := b.state.Import.Agent; before != "" && !olderThan(lombokVersion(before), oldestLombok) {
		return before
	}
	newer, _ := b.resolve(ctx, s, &b.state.Import, "org.projectlombok:lombok:"+oldestLombok, "") // lombokGaps tells of a failure
	return newer
}

func (b *Builder) lombokGaps(s *survey) []notice.Note {
	if b.state.Import.Agent != "" {
		return nil
	}
	jar, version := s.model.lombok()
	if jar == "" {
		return nil
	}
	return []notice.Note{notice.Notef("lombok-too-old",
		"Lombok %s is too old for JDT.LS, and %s could not be fetched, so the members that it generates are missing. Upgrade Lombok, or ask again without --offline.",
		version, oldestLombok)}
}
