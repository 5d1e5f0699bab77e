package cli

import (
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"testing"

	"jatlas/pkg/internal/fixture"
)

// Every command runs the initializers of every package, and they are much of
// the time of a small question. Allocations stand in for time, being exact.
func TestStartIsCheap(t *testing.T) {
	const mostAllocations = 4000
	cmd := exec.CommandContext(t.Context(), fixture.Binary(t), "version")
	cmd.Env = append(os.Environ(), "GODEBUG=inittrace=1", "GORACE=atexit_sleep_ms=0")
	trace, total := fixture.Output(t, cmd), 0
	for _, match := range regexp.MustCompile(`(?m)^init .* (\d+) allocs$`).FindAllStringSubmatch(trace, -1) {
		n, _ := strconv.Atoi(match[1])
		total += n
	}
	if total == 0 || total > mostAllocations {
		t.Errorf("initializers allocate %d times, and may %d. Make the costly one lazy:\n%s", total, mostAllocations, trace)
	}
}
