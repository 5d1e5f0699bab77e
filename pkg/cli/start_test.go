package cli

import (
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
)

// Every command runs the initializers of every package, and they are much of
// the time of a small question. Allocations stand in for time, being exact.
// The schema validator that mcp-go imports is not ours to make lazy.
func TestStartIsCheap(t *testing.T) {
	const mostAllocations = 4000
	cmd := exec.CommandContext(t.Context(), fixture.Binary(t), "version")
	cmd.Env = append(os.Environ(), "GODEBUG=inittrace=1", "GORACE=atexit_sleep_ms=0")
	trace, total := fixture.Output(t, cmd), 0
	for _, match := range regexp.MustCompile(`(?m)^init (\S+) .* (\d+) allocs$`).FindAllStringSubmatch(trace, -1) {
		if !strings.HasPrefix(match[1], "github.com/santhosh-tekuri/jsonschema/") {
			n, _ := strconv.Atoi(match[2])
			total += n
		}
	}
	if total == 0 || total > mostAllocations {
		t.Errorf("initializers allocate %d times, and may %d. Make the costly one lazy:\n%s", total, mostAllocations, trace)
	}
}
