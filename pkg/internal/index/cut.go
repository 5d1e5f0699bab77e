package index

import (
	"path"
	"strings"

	"github.com/zeebo/xxh3"
)

// The most class-file bytes in a unit. Bigger units share more text, and so take
// less room; smaller ones are quicker to rebuild and to load.
const (
	folderUnitBytes  = 256 << 10
	ownJarUnitBytes  = 2 << 20
	libraryUnitBytes = 4 << 20
)

// Each place between two files has a rank. The bits above the hash make a
// change of package outrank a change of top-level class, and that any other.
const (
	betweenPackages = 1 << 63
	betweenClasses  = 1 << 62
)

// cut divides sorted files into units of at most limit bytes, but for single
// files; byPackage also parts any two packages. It splits at the place of
// highest rank, again and again. Ranks depend on names alone, so a file that
// comes, goes or grows moves no boundary far from it.
func cut[F any](files []F, describe func(F) (name string, size int64), limit int64, byPackage bool) [][]F {
	if len(files) == 0 {
		return nil
	}
	ranks := make([]uint64, len(files))
	offsets := make([]int64, len(files)+1)
	var lastFolder, lastTop string
	for i, file := range files {
		name, size := describe(file)
		folder, base := path.Split(name)
		top := base
		if end := strings.IndexAny(base, "$."); end > 0 {
			top = base[:end]
		}
		switch {
		case folder != lastFolder:
			ranks[i] = betweenPackages | xxh3.HashString(folder)>>2
		case top != lastTop:
			ranks[i] = betweenClasses | xxh3.HashString(top)>>2
		default:
			ranks[i] = xxh3.HashString(base) >> 2
		}
		offsets[i+1], lastFolder, lastTop = offsets[i]+min(size, limit+1), folder, top
	}

	var units [][]F
	var split func(from, to int)
	split = func(from, to int) {
		best, middle := from+1, (from+to)/2
		for i := from + 2; i < to; i++ {
			// Ties go to the middle, which keeps the recursion shallow.
			if ranks[i] > ranks[best] || ranks[i] == ranks[best] && i <= middle {
				best = i
			}
		}
		if best == to || offsets[to]-offsets[from] <= limit && (!byPackage || ranks[best] < betweenPackages) {
			units = append(units, files[from:to])
			return
		}
		split(from, best)
		split(best, to)
	}
	split(0, len(files))
	return units
}
