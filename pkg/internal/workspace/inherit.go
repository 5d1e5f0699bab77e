package workspace

import (
	"os"
	"slices"
	"strings"
	"time"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/index/store"
	"jatlas/pkg/internal/project/checkout"
)

// inherit fills a new cache from that of the checkout of the same repository that was
// imported last. Each part is then checked against this checkout's files, as its own
// would be, so whatever fails here only costs time.
func (w *Workspace) inherit() {
	names := checkout.RepositoryNames(w.root)
	if len(names) == 0 {
		return
	}
	if err := os.WriteFile(w.cache.Repository(), []byte(strings.Join(names, "\n")), 0o600); err != nil {
		w.logf("recording the project's repository: %v", err)
	}
	var from config.ProjectCache
	var latest time.Time
	caches, _ := w.options.Home.Projects()
	for _, cache := range caches {
		theirs, _ := os.ReadFile(cache.Repository())
		related := slices.ContainsFunc(names, func(name string) bool { return strings.Contains(string(theirs), name) })
		if info, err := os.Stat(cache.Builds()); err == nil && related && cache.Root != "" && cache.ID != w.cache.ID && info.ModTime().After(latest) {
			from, latest = cache, info.ModTime()
		}
	}
	if from.Root == "" {
		return
	}
	w.logf("starting from the cache of %s", from.Root)
	for part, err := range map[string]error{
		"index": store.Inherit(from.Store(), w.cache.Store()), "import": w.importer.Inherit(from), "classes": w.compiler.Inherit(from),
	} {
		if err != nil {
			w.logf("not taking its %s: %v", part, err)
		}
	}
}
