package workspace

import (
	"bytes"
	"encoding/json"
	"os"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/program"
)

const summaryKey = "summary"

// A Summary gives the size of a program's index. The latest one is stored, so that
// the next owner can describe the index without loading it.
type Summary struct {
	Inputs         int // class folders and archives
	Units, Classes int
}

// Summarize describes a program that has a graph.
func Summarize(p *program.Program) Summary {
	summary := Summary{Units: p.Stats.Units, Classes: p.Stats.Classes}
	for _, root := range p.Graph.Roots() {
		if root.Origin != graph.JDK && len(root.Units) > 0 {
			summary.Inputs++
		}
	}
	return summary
}

// storedSummary returns nil if the project has not been scanned.
func (w *Workspace) storedSummary() *Summary {
	var summary Summary
	if data, err := w.store.Get(summaryKey); err != nil || json.Unmarshal(data, &summary) != nil {
		return nil
	}
	return &summary
}

// keepSummary writes only what differs, so that a question about an unchanged
// project leaves the store as it is.
func (w *Workspace) keepSummary(summary Summary) {
	if stored := w.storedSummary(); stored != nil && *stored == summary {
		return
	}
	data, err := json.Marshal(summary)
	if err == nil {
		err = w.store.Put(summaryKey, data)
	}
	if err != nil {
		w.logf("keeping the index's summary: %v", err)
	}
}

// RecordedBuilds describes the last import of a project, if there was one. It needs
// no owner.
func RecordedBuilds(cache config.ProjectCache) (builds []program.BuildSummary) {
	if data, err := os.ReadFile(cache.Builds()); err != nil || json.Unmarshal(data, &builds) != nil {
		return nil
	}
	return builds
}

func (w *Workspace) keepBuilds(builds []program.BuildSummary) {
	data, err := json.Marshal(builds)
	if stored, _ := os.ReadFile(w.cache.Builds()); err == nil && !bytes.Equal(stored, data) {
		err = os.WriteFile(w.cache.Builds(), data, 0o600)
	}
	if err != nil {
		w.logf("keeping the description of the builds: %v", err)
	}
}
