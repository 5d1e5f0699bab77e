package compiler

import (
	"io"
	"os"
	"path/filepath"
	"slices"

	"jatlas/pkg/internal/project/checkout"
)

// A library is a jar or a class folder.
type library struct {
	// stamp covers its content. It is the same in every clone that has the same.
	stamp checkout.Hash
	// processors lists the annotation processors that it offers. It is nil until asked.
	processors []string
}

// library looks at a jar or a class folder, once for each plan. One that lies in the
// checkout, or that its build wrote, is read. Any other is known by its place and time.
func (p *plan) library(abs string) *library {
	if p.libraries[abs] != nil {
		return p.libraries[abs]
	}
	k, files := newKey(), []string{""}
	own := slices.ContainsFunc(p.own, func(dir string) bool { return checkout.HoldsAbs(dir, abs) })
	if checkout.StampOf(abs).Folder {
		files = filesBelow(abs)
	} else {
		k.add(filepath.Base(abs)) // which may name a module
	}
	for _, name := range files {
		file := filepath.Join(abs, name)
		stamp := checkout.StampOf(file)
		if k.add(name, stamp.Size); !own || !stamp.Regular || k.addContent(file) != nil {
			k.add(file, stamp.Mtime)
		}
	}
	p.libraries[abs] = &library{stamp: k.sum()}
	return p.libraries[abs]
}

func (k key) addContent(abs string) error {
	file, err := os.Open(abs)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(k, file)
	return err
}
