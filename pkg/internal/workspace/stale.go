package workspace

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"maps"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program/stale"
	"jatlas/pkg/internal/project/checkout"
)

// findStale returns the gaps of classes that the request names and that do not
// match their sources. What it learns is stored for the next run.
func (w *Workspace) findStale(ctx context.Context, r Request, state *State) ([]notice.Note, error) {
	if state.Tree == nil {
		return nil, nil
	}
	key := "stale/1/" + checkout.Sum(fmt.Appendf(nil, "%q", r.Classes)).String()
	var before stale.Memory
	if data, err := w.store.Get(key); err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&before) != nil {
		before = nil
	}
	report, after, err := stale.Find(ctx, stale.Input{
		Tree: state.Tree, Sources: state.Sources, Graph: state.Graph,
		Open: func(root *graph.Root) (func(string) ([]byte, error), func()) {
			return state.OriginOf(root).OpenClasses()
		},
		ClassFile: func(t graph.Type) string { return state.OriginOf(t.Root()).ClassFile(t.Name()) },
	}, before)
	if err != nil {
		return nil, err
	}
	if !maps.Equal(before, after) {
		var data bytes.Buffer
		if err = gob.NewEncoder(&data).Encode(after); err == nil {
			err = w.store.Put(key, data.Bytes())
		}
		if err != nil {
			w.logf("keeping the hashes of sources and classes: %v", err)
		}
	}
	return report.Gaps(), nil
}
