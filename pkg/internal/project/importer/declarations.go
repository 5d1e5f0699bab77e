package importer

import (
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/mirror"
)

// declarations hashes Java sources by what they declare. It remembers each answer
// by the source's content, between processes too.
type declarations struct {
	file string

	mu    sync.Mutex
	known map[checkout.Hash]declared // nil until it is loaded
}

type declared struct {
	Digest uint64
	// Runs marks a source that extends Groovy's or Scala's compiler, which then runs
	// its code and the code that it calls.
	Runs bool
}

// addTo adds the files of some folders to a key: Java by its declarations, and any
// other file by its content.
func (d *declarations) addTo(k key, tree *checkout.Tree, folders [][]checkout.File) {
	if len(folders) == 0 {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.known == nil && !mirror.Load(d.file, &d.known) {
		d.known = map[checkout.Hash]declared{}
	}
	before, sources := len(d.known), 0
	for _, files := range folders {
		runs := false
		for _, file := range files {
			if project.LanguageOf(file.Path) == project.Java {
				if found, ok := d.of(tree, file); ok {
					file.Hash, runs, sources = checkout.Hash{}, runs || found.Runs, sources+1
					binary.LittleEndian.PutUint64(file.Hash[:], found.Digest)
				}
			}
			k.addFiles(file)
		}
		if runs {
			k.addFiles(files...)
		}
	}
	if len(d.known) == before {
		return
	}
	if len(d.known) > 2*sources+maxOutdated {
		kept := map[checkout.Hash]declared{}
		for _, file := range slices.Concat(folders...) {
			if found, ok := d.known[file.Hash]; ok {
				kept[file.Hash] = found
			}
		}
		d.known = kept
	}
	_ = mirror.Save(d.file, d.known) // Without it the next process reads the sources again.
}

// maxOutdated is how many answers may pile up for content that is gone, beyond one
// for each source.
const maxOutdated = 10_000

// of reports false for a file that no longer has the content that the tree saw.
func (d *declarations) of(tree *checkout.Tree, file checkout.File) (declared, bool) {
	if found, ok := d.known[file.Hash]; ok {
		return found, true
	}
	content, err := os.ReadFile(tree.Abs(file.Path))
	if err != nil || checkout.Sum(content) != file.Hash {
		return declared{}, false
	}
	source := outline.Parse(file.Path, lineEnds.Replace(strings.TrimPrefix(string(content), "\ufeff")))
	d.known[file.Hash] = declared{Digest: source.DeclaredDigest(), Runs: slices.ContainsFunc(source.Imports, extendsCompiler)}
	return d.known[file.Hash], true
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func extendsCompiler(imported outline.Import) bool {
	return strings.HasPrefix(imported.Name, "org.codehaus.groovy.ast.") || strings.HasPrefix(imported.Name, "scala.reflect.macros.")
}
