package archive

import (
	"errors"
	"fmt"
)

// The limits are far above real use. docs/limits.md states them.
const (
	maxEntryBytes     = 32 << 20  // one class or resource, inflated
	maxNestedJarBytes = 256 << 20 // a compressed nested jar, which is held in memory
	maxEntries        = 1_000_000 // in one archive
	maxNestedJars     = 5000      // in one archive
	maxNesting        = 3         // jars within jars
	maxRatio          = 200       // inflated bytes for each byte on disk
	ratioFloorBytes   = 1 << 20   // anything smaller may have any ratio
)

// ErrLimit is wrapped by the error for anything past a stated limit.
var ErrLimit = errors.New("past a limit")

func limitf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrLimit, fmt.Sprintf(format, args...))
}

// CheckSize refuses a class or resource that is too big to be read.
func CheckSize(size int64) error {
	return checkInflation(uint64(size), uint64(size), maxEntryBytes)
}

// checkInflation judges declared sizes, so that nothing is inflated in order
// to be refused. Readers then hold the data to what was declared.
func checkInflation(packed, inflated, most uint64) error {
	switch {
	case inflated > most || packed > 2*most:
		return limitf("it holds %d MB, and at most %d MB is read", max(inflated, packed)>>20, most>>20)
	case inflated > ratioFloorBytes && inflated/maxRatio > packed:
		return limitf("it inflates to more than %d times its size", maxRatio)
	}
	return nil
}
