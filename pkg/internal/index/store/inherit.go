package store

import (
	"errors"
	"os"
	"path/filepath"

	"jatlas/internal/owned"
)

// Inherit makes a new store in dir from what another has sealed. The other may be in use.
func Inherit(from, dir string) error {
	from, dir = filepath.Join(from, formatFolder), filepath.Join(dir, formatFolder)
	err := owned.Copy(filepath.Join(from, sealName), filepath.Join(dir, sealName))
	s, unsealed := readSeal(dir)
	for name, file := range s.Files {
		if !isValueLog(name) || file.Size != logHeaderBytes { // Badger deletes empty logs.
			err = errors.Join(err, owned.Copy(filepath.Join(from, filepath.Base(name)), filepath.Join(dir, filepath.Base(name))))
		}
	}
	sizes, unlisted := listFiles(dir)
	if err = errors.Join(err, unsealed, unlisted, s.rollBack(dir, sizes)); err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	return nil
}
