package segment

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestOnlySlashesBecomeDots(t *testing.T) {
	t.Parallel()
	const near = "///.0\x00\xaf\xff\x7f\x80a" // bytes that a carry or a top bit could confuse with a slash
	random := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		name := make([]byte, random.IntN(30))
		for i := range name {
			name[i] = near[random.IntN(len(near))]
		}
		want := "kept/" + strings.ReplaceAll(string(name), "/", ".")
		if got := appendDotted([]byte("kept/"), string(name)); string(got) != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}
