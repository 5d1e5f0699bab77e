package workspace

import (
	"encoding/json"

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
