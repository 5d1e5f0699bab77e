package workspace

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"jatlas/jdtls"
	"jatlas/pkg/internal/compiler"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/project"
)

// ResolveArtifact returns the jar of "group:artifact:version", fetching it if need be.
func (w *Workspace) ResolveArtifact(ctx context.Context, in program.Input, r Request, coordinates string) (string, error) {
	return w.importer.ResolveArtifact(ctx, importerInput(in, r), coordinates)
}

// SourcesJar returns a library's sources jar, or "". It is fetched only through a
// build that has been imported and may run.
func (w *Workspace) SourcesJar(ctx context.Context, in program.Input, r Request, library project.Entry) string {
	if in.Imported == nil || r.NoBuild {
		return ""
	}
	return w.importer.SourcesJar(ctx, importerInput(in, r), library)
}

// Decompile is [compiler.Compiler.Decompile], remembered by the classes' content so
// that asking again needs no JVM.
func (w *Workspace) Decompile(ctx context.Context, in compiler.Input, classes map[string][]byte) (string, error) {
	hash := xxh3.New()
	for _, name := range slices.Sorted(maps.Keys(classes)) {
		_, _ = hash.Write(classes[name])
	}
	key := fmt.Sprintf("decompiled/%s/%x", jdtls.Version, hash.Sum128().Bytes())
	if text, err := w.store.Get(key); err == nil {
		return string(text), nil
	}
	text, err := w.compiler.Decompile(ctx, in, classes)
	if err != nil {
		return "", err
	}
	if err := w.store.Put(key, []byte(text)); err != nil {
		w.logf("keeping decompiled text: %v", err)
	}
	return text, nil
}
