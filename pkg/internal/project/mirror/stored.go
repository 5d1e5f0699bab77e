package mirror

import (
	"bytes"
	"encoding/gob"
	"os"

	"jatlas/pkg/internal/project/checkout"
)

// Save stores a value with a checksum, replacing the file atomically.
func Save(file string, value any) error {
	var out bytes.Buffer
	if err := gob.NewEncoder(&out).Encode(value); err != nil {
		return err
	}
	sum := checkout.Sum(out.Bytes())
	if err := os.WriteFile(file+".new", append(out.Bytes(), sum[:]...), 0o600); err != nil {
		return err
	}
	return os.Rename(file+".new", file)
}

// Load reads what Save stored. It reports false if the file is missing or damaged.
func Load(file string, value any) bool {
	data, _ := os.ReadFile(file)
	end := len(data) - len(checkout.Hash{})
	return end > 0 && checkout.Sum(data[:end]) == checkout.Hash(data[end:]) &&
		gob.NewDecoder(bytes.NewReader(data[:end])).Decode(value) == nil
}
