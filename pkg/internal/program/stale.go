package program

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"maps"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/program/source"
	"jatlas/pkg/internal/program/stale"
	"jatlas/pkg/internal/project/checkout"
)

// findStale returns the gaps of prebuilt classes that do not match their sources.
// What it learns is stored for the next run.
func (l *Loader) findStale(ctx context.Context, p *Program) ([]source.Gap, error) {
	key := "stale/1/" + checkout.Sum(fmt.Appendf(nil, "%q", p.Model.FlatPath)).String()
	var before stale.Memory
	if data, err := l.Store.Get(key); err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&before) != nil {
		before = nil
	}
	report, after, err := stale.Find(ctx, stale.Input{
		Tree: p.Tree, Sources: p.Sources, Graph: p.Graph,
		Open: func(root *graph.Root) (func(string) ([]byte, error), func()) {
			return p.OriginOf(root).OpenClasses()
		},
		ClassFile: func(t graph.Type) string { return p.OriginOf(t.Root()).ClassFile(t.Name()) },
	}, before)
	if err != nil {
		return nil, err
	}
	if !maps.Equal(before, after) {
		var data bytes.Buffer
		if err = gob.NewEncoder(&data).Encode(after); err == nil {
			err = l.Store.Put(key, data.Bytes())
		}
		if err != nil {
			l.Logf("keeping the hashes of sources and classes: %v", err)
		}
	}
	return report.Gaps(), nil
}
