package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

const (
	// keepRecords bounds the lists of calls and of connections.
	keepRecords = 100
	// sessionlessFor is how long a client without a session counts as connected.
	sessionlessFor = 10 * time.Minute
)

// Activity is what a server has seen. Each list is newest first.
type Activity struct {
	Clients []Client
	Calls   []CallRecord
	History []ConnectionEvent
}

// A Client is a connected MCP client, as it describes itself.
type Client struct {
	Name     string
	Version  string
	Protocol string
	Since    time.Time
	LastSeen time.Time
	Calls    int
}

// A CallRecord is one call of a tool that has had its reply.
type CallRecord struct {
	Time      time.Time
	Duration  time.Duration
	Client    string
	Tool      string
	Project   string // its root, or empty if the call named none that is served
	Arguments string // JSON, cut if long
	Bytes     int    // of the result
	IsError   bool
}

// A ConnectionEvent is a client coming or going.
type ConnectionEvent struct {
	Time      time.Time
	Client    string
	Connected bool
}

// Activity returns the connected clients and the latest calls and connections.
func (s *Server) Activity() Activity {
	a := s.activity
	a.mu.Lock()
	defer a.mu.Unlock()
	a.forgetSilent()
	seen := Activity{Calls: slices.Clone(a.calls), History: slices.Clone(a.history)}
	for _, c := range a.clients {
		if !c.Since.IsZero() {
			seen.Clients = append(seen.Clients, c.Client)
		}
	}
	slices.SortFunc(seen.Clients, func(x, y Client) int { return y.Since.Compare(x.Since) })
	return seen
}

// A caller identifies a client: by its session, or failing that by its name.
type caller struct{ session, name string }

func callerOf(ctx context.Context) caller {
	if session := server.ClientSessionFromContext(ctx); session != nil && session.SessionID() != "" {
		return caller{session: session.SessionID()}
	}
	if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.ClientInfo != nil {
		return caller{name: clip(info.ClientInfo.Name, 80)}
	}
	return caller{}
}

type clientState struct {
	Client
	// classes holds, by project root, the inputDir of the last scan.
	classes map[string][]string
}

// activity records clients and calls. It is also the register of HTTP sessions,
// because mcp-go's own keeps every ended session for good.
type activity struct {
	mu      sync.Mutex
	clients map[caller]*clientState
	calls   []CallRecord
	history []ConnectionEvent
}

func newActivity() *activity { return &activity{clients: map[caller]*clientState{}} }

// Generate implements server.SessionIdManager.
func (a *activity) Generate() string {
	id := rand.Text()
	a.open(id)
	return id
}

func (a *activity) open(session string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.clients[caller{session: session}] = &clientState{classes: map[string][]string{}}
}

// Validate implements server.SessionIdManager.
func (a *activity) Validate(session string) (terminated bool, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if session == "" || a.clients[caller{session: session}] == nil {
		return false, errors.New("unknown session")
	}
	return false, nil
}

// Terminate implements server.SessionIdManager.
func (a *activity) Terminate(session string) (notAllowed bool, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if c := a.clients[caller{session: session}]; c != nil {
		delete(a.clients, caller{session: session})
		if !c.Since.IsZero() {
			a.history = newest(a.history, ConnectionEvent{Time: time.Now(), Client: c.Name})
		}
	}
	return false, nil
}

func (a *activity) sessions() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	n := 0
	for who, c := range a.clients {
		if who.session != "" && !c.Since.IsZero() {
			n++
		}
	}
	return n
}

// see notes that a client has sent a request.
func (a *activity) see(ctx context.Context, message any) {
	who, now := callerOf(ctx), time.Now()
	a.mu.Lock()
	defer a.mu.Unlock()
	c := a.clients[who]
	if c == nil {
		if who.session != "" {
			return // it has just ended
		}
		a.forgetSilent()
		c = new(clientState)
		a.clients[who] = c
	}
	c.LastSeen = now
	if !c.Since.IsZero() {
		return
	}
	var software mcp.Implementation
	var protocol string
	if hello, ok := message.(*mcp.InitializeRequest); ok {
		software, protocol = hello.Params.ClientInfo, hello.Params.ProtocolVersion
	} else if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.ClientInfo != nil {
		software, protocol = *info.ClientInfo, info.ProtocolVersion
	}
	c.Name, c.Version, c.Protocol = clip(cmp.Or(software.Name, "unnamed"), 80), clip(software.Version, 40), clip(protocol, 40)
	c.Since = now
	a.history = newest(a.history, ConnectionEvent{Time: now, Client: c.Name, Connected: true})
}

// forgetSilent drops clients that have no session to end and have gone quiet.
func (a *activity) forgetSilent() {
	for who, c := range a.clients {
		if who.session == "" && time.Since(c.LastSeen) > sessionlessFor {
			delete(a.clients, who)
		}
	}
}

func (a *activity) record(who caller, project, tool string, arguments map[string]any, started time.Time, result Result) {
	spelled, _ := json.Marshal(arguments)
	record := CallRecord{
		Time: started, Duration: time.Since(started), Client: who.name, Tool: tool, Project: project,
		Arguments: clip(string(spelled), 400), Bytes: len(result.Text), IsError: result.IsError,
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if c := a.clients[who]; c != nil {
		c.Calls++
		record.Client = c.Name
	}
	a.calls = newest(a.calls, record)
}

// holdClasses reports false if the client has no session to hold them in.
func (a *activity) holdClasses(who caller, root string, classes []string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	c := a.clients[who]
	if c == nil || who.session == "" {
		return false
	}
	c.classes[root] = classes
	return true
}

func (a *activity) heldClasses(who caller, root string) []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	if c := a.clients[who]; c != nil {
		return c.classes[root]
	}
	return nil
}

// newest puts record first in a list of at most keepRecords.
func newest[T any](list []T, record T) []T {
	return slices.Insert(list[:min(len(list), keepRecords-1)], 0, record)
}
