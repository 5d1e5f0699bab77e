package program

import (
	"maps"
	"os"
	"slices"
	"strings"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/project/checkout"
)

// A resourceSet holds, by output folder, the resources that the graph reads.
// They come from the checkout, since JDT.LS does not copy them all, and so an
// edit to one needs no JVM.
type resourceSet map[string]resourceUnit

type resourceUnit struct {
	files []resourceFile
	unit  *segment.Segment
}

type resourceFile struct {
	checkout.File
	name string // on the classpath
}

func (s resourceSet) equal(other resourceSet) bool {
	return maps.EqualFunc(s, other, func(a, b resourceUnit) bool { return a.unit == b.unit })
}

func readResources(tree *checkout.Tree, plan *plan, known resourceSet) resourceSet {
	set, watch := resourceSet{}, framework.Watch()
	for _, entry := range plan.entries {
		var files []resourceFile
		for _, root := range entry.resources {
			prefix, target := root.Dir+"/", strings.TrimPrefix(root.Target+"/", "/")
			for _, file := range tree.Under(root.Dir) {
				name := target + strings.TrimPrefix(file.Path, prefix)
				if !file.Opaque && watch.WantsResource(name, true) {
					files = append(files, resourceFile{file, name})
				}
			}
		}
		switch old := known[entry.Path]; {
		case len(files) == 0:
		case slices.Equal(files, old.files):
			set[entry.Path] = old
		default:
			builder := segment.NewBuilder(true, watch)
			for i, file := range files {
				data, err := os.ReadFile(tree.Abs(file.Path))
				if err == nil {
					builder.AddResource(file.name, data)
				}
				files[i].Hash = checkout.Sum(data) // it may have changed since the scan
			}
			parts, _ := builder.Finish()
			set[entry.Path] = resourceUnit{files, segment.FromParts(parts)}
		}
	}
	return set
}
