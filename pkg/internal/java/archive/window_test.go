package archive

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"testing"
)

func TestAWindowReadsWhatItsFileDoes(t *testing.T) {
	t.Parallel()
	const size = 5*nextWindowBytes + 17
	random := rand.New(rand.NewPCG(1, 2))
	var plain [2]*bytes.Reader
	var windowed [2]*windowedFile
	for i := range plain {
		data := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(data)
		plain[i] = bytes.NewReader(data)
		windowed[i] = &windowedFile{plain[i]}
	}
	file, offset := 0, int64(0)
	for range 20_000 {
		switch random.IntN(20) {
		case 0:
			file = 1 - file
		case 1, 2:
			offset = random.Int64N(size + 100)
		}
		length := 1 + random.IntN(1<<random.IntN(16))
		want, got := make([]byte, length), make([]byte, length)
		wantN, wantErr := plain[file].ReadAt(want, offset)
		n, err := windowed[file].ReadAt(got, offset)
		if !bytes.Equal(got[:n], want[:wantN]) || !errors.Is(err, wantErr) {
			t.Fatalf("%d bytes at %d: read %d with %v, want %d with %v, or other bytes", length, offset, n, err, wantN, wantErr)
		}
		offset += int64(n)
	}
}
