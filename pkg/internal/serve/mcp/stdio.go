package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// stdioWorkers is high so that quick calls do not queue behind those that wait for an import.
const stdioWorkers = 100

// ServeStdio answers one client until its input ends or ctx does. Requests that
// were read before the end of input still get their replies. A process can run
// only one at a time.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	const session = "stdio" // mcp-go's id for it
	s.activity.open(session)
	defer func() { _, _ = s.activity.Terminate(session) }()

	stdio := server.NewStdioServer(s.mcp)
	server.WithWorkerPoolSize(stdioWorkers)(stdio)
	stdio.SetErrorLogger(slog.NewLogLogger(s.config.Log.Handler(), slog.LevelDebug))
	pipe := &stdioPipe{
		ctx: ctx, in: bufio.NewReaderSize(in, maxRequestBytes), out: out, drainTimeout: s.replyWithin + time.Second,
		unanswered: map[string]bool{}, cancelled: map[string]bool{}, answered: make(chan struct{}, 1),
	}
	if err := stdio.Listen(ctx, pipe, pipe); ctx.Err() == nil {
		return err
	}
	return nil
}

// A stdioPipe stands between the client and mcp-go, which reads lines of any
// length and cancels all calls at the end of input. It refuses a long line, drops
// the reply to a cancelled request, and holds the end back until every other has its own.
type stdioPipe struct {
	ctx          context.Context
	in           *bufio.Reader
	line         []byte // read from in, not yet passed on
	drainTimeout time.Duration

	mu         sync.Mutex
	out        io.Writer
	unanswered map[string]bool // by request id
	cancelled  map[string]bool // the requests whose reply the client no longer wants
	answered   chan struct{}
}

// An envelope is as much of a JSON-RPC message as pairs it with another.
type envelope struct {
	ID     mcp.RequestId `json:"id"`
	Method string        `json:"method"`
	Params struct {
		RequestID mcp.RequestId `json:"requestId"`
	} `json:"params"`
}

func (p *stdioPipe) Read(buf []byte) (int, error) {
	for len(p.line) == 0 {
		line, err := p.in.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			p.refuseLongLine()
			continue
		}
		// Windows shells put a byte order mark before piped text.
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) > 0 {
			p.line = append(bytes.Clone(line), '\n')
			p.note(line)
		} else if err != nil {
			p.drain()
			return 0, err
		}
	}
	n := copy(buf, p.line)
	p.line = p.line[n:]
	return n, nil
}

func (p *stdioPipe) refuseLongLine() {
	for err := bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		_, err = p.in.ReadSlice('\n')
	}
	_, _ = fmt.Fprintf(p, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":"the request exceeds %d bytes"}}`+"\n",
		mcp.INVALID_REQUEST, maxRequestBytes)
}

// note records what an incoming message makes the server owe.
func (p *stdioPipe) note(line []byte) {
	var m envelope
	if json.Unmarshal(line, &m) != nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case m.Method == "notifications/cancelled":
		if id := m.Params.RequestID.String(); p.unanswered[id] {
			delete(p.unanswered, id)
			p.cancelled[id] = true
		}
	case m.Method != "" && m.Method != string(mcp.MethodSubscriptionsListen) && !m.ID.IsNil():
		p.unanswered[m.ID.String()] = true
	}
}

// Write takes one whole message.
func (p *stdioPipe) Write(message []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var m envelope
	if json.Unmarshal(message, &m) == nil && m.Method == "" {
		if p.cancelled[m.ID.String()] {
			delete(p.cancelled, m.ID.String())
			return len(message), nil
		}
		delete(p.unanswered, m.ID.String())
		select {
		case p.answered <- struct{}{}:
		default:
		}
	}
	return p.out.Write(message)
}

func (p *stdioPipe) drain() {
	ctx, cancel := context.WithTimeout(p.ctx, p.drainTimeout)
	defer cancel()
	for ctx.Err() == nil {
		p.mu.Lock()
		owed := len(p.unanswered)
		p.mu.Unlock()
		if owed == 0 {
			return
		}
		select {
		case <-p.answered:
		case <-ctx.Done():
		}
	}
}
