package workspace

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"jatlas/jdtls"
	"jatlas/pkg/internal/compiler/build"
)

// Decompile is [build.Builder.Decompile], remembered by the classes' content so
// that asking again needs no JVM.
func (w *Workspace) Decompile(ctx context.Context, in build.Input, classes map[string][]byte) (string, error) {
	hash := xxh3.New()
	for _, name := range slices.Sorted(maps.Keys(classes)) {
		_, _ = hash.Write(classes[name])
	}
	key := fmt.Sprintf("decompiled/%s/%x", jdtls.Version, hash.Sum128().Bytes())
	if text, err := w.store.Get(key); err == nil {
		return string(text), nil
	}
	text, err := w.builder.Decompile(ctx, in, classes)
	if err != nil {
		return "", err
	}
	if err := w.store.Put(key, []byte(text)); err != nil {
		w.logf("keeping decompiled text: %v", err)
	}
	return text, nil
}
