package compiler

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"

	"jatlas/internal/owned"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/project/mirror"
)

// Inherit starts a compiler that has no state from that of another checkout, which may
// be in use. A unit's record names no path of its checkout, so only what differs is compiled.
func (c *Compiler) Inherit(from config.ProjectCache) (err error) {
	other := &Compiler{dir: filepath.Join(from.Dir, filepath.Base(c.dir))}
	vouched, _ := os.ReadFile(other.outcomeFile())
	var last outcome
	if !mirror.Load(other.outcomeFile(), &last) || last.Format != format {
		return errors.New("it has no finished compile")
	}
	if err := owned.Claim(c.dir); err != nil {
		return err
	}
	for name := range last.Units {
		// What else a unit holds is Eclipse's, and is written when it is opened.
		for _, folder := range append([]string{processedFolder, keptFolder}, eclipseFolders...) {
			err = errors.Join(err, owned.Copy(filepath.Join(other.unitDir(name), folder), filepath.Join(c.unitDir(name), folder)))
		}
		err = errors.Join(err, owned.Copy(other.recordFile(name), c.recordFile(name)))
	}
	if owned.IsFile(other.keptLombok()) {
		err = errors.Join(err, owned.Copy(other.keptLombok(), c.keptLombok()))
	}
	if now, _ := os.ReadFile(other.outcomeFile()); !bytes.Equal(now, vouched) {
		err = errors.New("it was compiled meanwhile")
	}
	if err == nil {
		last.Model = "" // The seal still holds.
		err = mirror.Save(c.outcomeFile(), &last)
	}
	if err != nil {
		_, failure := owned.Remove(c.dir)
		return errors.Join(err, failure)
	}
	return nil
}
