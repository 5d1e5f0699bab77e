package jdtls

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"runtime"
	"strings"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// lspCodec reads and writes the protocol's union types.
type lspCodec struct{}

func (lspCodec) Marshal(v any) ([]byte, error) { return protocol.Marshal(v) }

func (lspCodec) Unmarshal(data []byte, v any) error { return jsonrpc2.DefaultCodec.Unmarshal(data, v) }

// call sends a request. Result may be nil.
func (s *Server) call(ctx context.Context, method string, params, result any) error {
	var reply jsonrpc2.RawMessage
	err := s.send(ctx, func() error { return protocol.Call(ctx, s.conn, method, params, &reply) })
	if refusal, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		return fmt.Errorf("JDT.LS refused %s: %w", method, refusal)
	}
	if err != nil || result == nil || len(reply) == 0 {
		return err
	}
	if err := protocol.Unmarshal(reply, result); err != nil {
		return fmt.Errorf("reading the reply of JDT.LS to %s: %w", method, err)
	}
	return nil
}

func (s *Server) notify(ctx context.Context, method string, params any) error {
	return s.send(ctx, func() error { return s.conn.Notify(ctx, method, params) })
}

// send runs an exchange aside, because a write to a full pipe ignores its context.
func (s *Server) send(ctx context.Context, exchange func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var outcome error
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		outcome = exchange()
	}()
	if err := s.await(ctx, ended); err != nil {
		return err
	}
	if _, refused := errors.AsType[*jsonrpc2.Error](outcome); outcome == nil || refused {
		s.messages.Add(1)
		return outcome
	}
	// A broken stream tells nothing, but the server's exit follows it and says why.
	grace, cancel := context.WithTimeout(ctx, exitTimeout)
	defer cancel()
	if err := s.await(grace, nil); closed(s.done) || ctx.Err() != nil {
		return err
	}
	return outcome
}

// await waits for a channel to close, the context to end or the server to go.
func (s *Server) await(ctx context.Context, ready <-chan struct{}) error {
	if closed(s.done) {
		return s.exit
	}
	s.waiting.Add(1)
	defer s.waiting.Add(-1)
	select {
	case <-ready:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-s.done:
		return s.exit
	}
}

// handle receives the server's messages, in order. It never fails, since an
// error from a notification would end the connection.
func (s *Server) handle(ctx context.Context, request *jsonrpc2.Request) (any, error) {
	s.messages.Add(1)
	if request.IsCall() {
		// Writing the reply may block, and reading must go on.
		jsonrpc2.Async(ctx)
		return nil, nil
	}
	if request.Method() == protocol.MethodTextDocumentPublishDiagnostics {
		return nil, nil // Diagnostics asks for them.
	}
	var note struct {
		Type                any
		Message             string
		Task, SubTask       string
		WorkDone, TotalWork int64
		Complete            bool
	}
	if json.Unmarshal(request.Params(), &note) != nil {
		return nil, nil
	}
	switch request.Method() {
	case protocol.MethodWindowLogMessage, protocol.MethodWindowShowMessage, "language/actionableNotification":
		_, _ = s.log.Write([]byte(note.Message + "\n"))
		if note.Type == float64(protocol.MessageTypeError) {
			s.logError(note.Message)
		}
	case "language/status":
		if note.Type == "Error" && !closed(s.imported.done) {
			s.mu.Lock()
			s.importError = note.Message
			s.mu.Unlock()
		}
		if note.Type == "ServiceReady" {
			s.imported.fire()
		}
	case "language/progressReport":
		if s.options.Progress != nil && !note.Complete {
			message := strings.TrimSuffix(note.Task+": "+note.SubTask, ": ")
			s.options.Progress(Progress{Message: message, Done: note.WorkDone, Total: max(0, note.TotalWork)})
		}
	}
	return nil, nil
}

// An event happens once.
type event struct {
	once sync.Once
	done chan struct{}
}

func newEvent() *event { return &event{done: make(chan struct{})} }

func (e *event) fire() { e.once.Do(func() { close(e.done) }) }

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// pathOf returns the path of a file's URI, and "" for any other.
func pathOf(u uri.URI) string {
	if !u.IsFile() {
		return ""
	}
	if runtime.GOOS != "windows" {
		return path.Clean(u.Path())
	}
	name := strings.TrimSuffix(u.FsPath(), `\`)
	if len(name) > 1 && name[1] == ':' {
		name = strings.ToUpper(name[:1]) + name[1:]
	}
	return name
}
