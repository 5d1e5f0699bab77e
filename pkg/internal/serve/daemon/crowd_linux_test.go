package daemon

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	mcpclient "github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"jatlas/pkg/internal/fixture"
)

// The second crowd meets the project that the first has imported.
func TestCrowds(t *testing.T) {
	p := newLiveProject(t)
	if t.Run("eight clients of all kinds share one JDT.LS", func(t *testing.T) { eightClients(t, p) }) {
		t.Run("32 clients that cancel leave nothing open", func(t *testing.T) { thirtyTwoClients(t, p) })
	}
}

func eightClients(t *testing.T, p *liveProject) {
	p.t = t
	ctx := t.Context()
	classes := fixture.Javac(t, filepath.Join(p.site.Root, "src"))
	older := []string{"JAVA_HOME=" + fixture.JDK(t, "17")}
	address := p.serveHTTP(t)
	askers := []asker{
		p.byCommand(nil), p.byCommand(older), p.byCommand(nil),
		byMCP(t, p.stdio(nil)), byMCP(t, p.stdio(older)),
		byMCP(t, overHTTP(t, address)), byMCP(t, overHTTP(t, address)),
	}
	rounds := 4
	if fixture.Long() {
		rounds = 40
	}
	stop := p.keepEditing(100 * time.Millisecond)
	var clients sync.WaitGroup
	for i, ask := range askers {
		clients.Go(func() {
			for range rounds {
				if err := p.verify(ctx, ask); err != nil {
					t.Errorf("client %d: %v", i, err)
					return
				}
			}
		})
	}
	clients.Go(func() {
		for range rounds {
			callers, _, err := p.byCommand(nil, "--classes", classes)(ctx)
			if slices.Sort(callers); err != nil || !slices.Equal(callers, []string{"app.Edited#edit0()", "app.Fixed#run()"}) {
				t.Errorf("with --classes: %v, %v", callers, err)
			}
		}
	})
	clients.Wait()
	stop()
	equal(t, len(p.jvms()), 1)
}

func thirtyTwoClients(t *testing.T, p *liveProject) {
	p.t = t
	fixture.Check(t, p.verify(t.Context(), p.byCommand(nil)))
	owner := p.owner()
	usage := func() (goroutines, files int) {
		result, err := p.site.call(t.Context(), methodPing, nil, nil)
		fixture.Check(t, err)
		goroutines, _ = strconv.Atoi(string(result))
		entries, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", owner))
		fixture.Check(t, err)
		return goroutines, len(entries)
	}
	goroutinesBefore, filesBefore := usage()

	duration := 5 * time.Second
	if fixture.Long() {
		duration = time.Minute
	}
	end, stop := time.Now().Add(duration), p.keepEditing(100*time.Millisecond)
	var clients sync.WaitGroup
	var answered, cancelled atomic.Int64
	for i := range uint64(32) {
		random, ask := rand.New(rand.NewPCG(7, i)), p.bySocket(nil)
		if i%8 == 0 {
			ask = p.byCommand(nil) // Cancelling kills the process.
		}
		clients.Go(func() {
			for time.Now().Before(end) {
				limit := time.Hour
				if random.IntN(3) == 0 {
					limit = time.Duration(random.IntN(20_000)) * time.Microsecond
				}
				ctx, cancel := context.WithTimeout(t.Context(), limit)
				err := p.verify(ctx, ask)
				cancel()
				switch {
				case err == nil:
					answered.Add(1)
				case errors.Is(err, context.DeadlineExceeded):
					cancelled.Add(1)
				default:
					t.Errorf("client %d: %v", i, err)
					return
				}
			}
		})
	}
	clients.Wait()
	stop()
	t.Logf("%d answers and %d cancellations during %d edits", answered.Load(), cancelled.Load(), p.saved.Load())
	if answered.Load() == 0 || cancelled.Load() == 0 {
		t.Error("want both answers and cancellations")
	}
	fixture.Check(t, p.verify(t.Context(), p.byCommand(nil)))
	equal(t, p.owner(), owner)
	equal(t, len(p.jvms()), 1)
	goroutines, files := usage()
	defer func() {
		t.Logf("goroutines: %d, then %d; files: %d, then %d", goroutinesBefore, goroutines, filesBefore, files)
	}()
	within(t, 30*time.Second, "the daemon is as it was", func() bool {
		goroutines, files = usage()
		return goroutines <= goroutinesBefore && files <= filesBefore
	})
}

func (p *liveProject) keepEditing(interval time.Duration) (stop func()) {
	ctx, cancel := context.WithCancel(p.t.Context())
	var editor sync.WaitGroup
	editor.Go(func() {
		for pause(ctx, interval) == nil {
			p.edit()
		}
	})
	return func() {
		cancel()
		editor.Wait()
	}
}

func (p *liveProject) stdio(env []string) transport.Interface {
	return transport.NewStdioWithOptions(p.binary, nil, nil,
		transport.WithCommandFunc(func(ctx context.Context, _ string, _, _ []string) (*exec.Cmd, error) {
			cmd := p.command(ctx, "mcp")
			cmd.Env = append(cmd.Env, env...)
			return cmd, nil
		}))
}

// serveHTTP starts a server on a free port, and returns its address.
func (p *liveProject) serveHTTP(t *testing.T) string {
	cmd := p.command(t.Context(), "serve", "--port", "0")
	output, err := cmd.StdoutPipe()
	fixture.Check(t, err)
	cmd.Stderr = cmd.Stdout
	fixture.Check(t, cmd.Start())
	t.Cleanup(func() {
		if rest, _ := io.ReadAll(output); strings.Contains(string(rest), "DATA RACE") {
			t.Errorf("%s", rest)
		}
		_ = cmd.Wait()
	})
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if address := regexp.MustCompile(`http://[\w.]+:\d+`).FindString(lines.Text()); address != "" {
			return address
		}
	}
	t.Fatal("the server printed no address")
	return ""
}

func overHTTP(t *testing.T, address string) transport.Interface {
	connection, err := transport.NewStreamableHTTP(address + "/mcp")
	fixture.Check(t, err)
	return connection
}

// byMCP connects at its first question.
func byMCP(t *testing.T, connection transport.Interface) asker {
	client := mcpclient.NewClient(connection)
	t.Cleanup(func() { _ = client.Close() })
	connect := sync.OnceValue(func() error {
		if err := client.Start(t.Context()); err != nil {
			return err
		}
		_, err := client.Initialize(t.Context(), mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "test"}}})
		return err
	})
	return func(ctx context.Context) (callers []string, complete bool, err error) {
		if err := connect(); err != nil {
			return nil, false, err
		}
		text := "still-running"
		for strings.Contains(text, "still-running") {
			result, err := client.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{
				Name: "analyzeCallGraph", Arguments: map[string]any{"command": "callers", "className": "app.Target", "methodName": "hit", "queryTimeout": 0},
			}})
			if err != nil {
				return nil, false, err
			}
			text = mcp.GetTextFromContent(result.Content[0])
		}
		var answer struct {
			Complete bool
			Nodes    []struct{ Related []string }
		}
		if json.Unmarshal([]byte(text), &answer) != nil || len(answer.Nodes) != 1 {
			return nil, false, errors.New(text)
		}
		for _, caller := range answer.Nodes[0].Related {
			callers = append(callers, strings.Replace(caller, ":", "#", 1))
		}
		return callers, answer.Complete, nil
	}
}
