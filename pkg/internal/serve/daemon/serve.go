package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"runtime"
	"time"

	"go.lsp.dev/jsonrpc2"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
)

const (
	// maxRequestBytes is far beyond the longest classpath.
	maxRequestBytes = 16 << 20
	// stallTimeout frees the owner from a client that neither writes nor reads.
	stallTimeout = 30 * time.Second
)

func (o *owner) accept() {
	for {
		conn, err := o.listener.Accept()
		switch {
		case err == nil:
			o.workers.Go(func() { o.serve(conn) })
		case errors.Is(err, net.ErrClosed):
			return
		default: // Out of file descriptors, until some request ends.
			o.log.Print(err)
			time.Sleep(checkInterval)
		}
	}
}

// serve answers the one call of a connection.
func (o *owner) serve(conn net.Conn) {
	defer conn.Close()
	stream := jsonrpc2.NewHeaderStream(struct {
		io.Reader
		io.WriteCloser
	}{io.LimitReader(conn, maxRequestBytes), conn})
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()

	_ = conn.SetReadDeadline(time.Now().Add(stallTimeout))
	message, _, err := stream.Read(ctx)
	call, ok := message.(*jsonrpc2.Call)
	if err != nil || !ok {
		return
	}
	_ = conn.SetReadDeadline(time.Time{})
	o.workers.Go(func() {
		// The client sends nothing more, so this returns when either side closes.
		_, _ = io.Copy(io.Discard, conn)
		cancel()
	})
	send := func(message jsonrpc2.Message) {
		_ = conn.SetWriteDeadline(time.Now().Add(stallTimeout))
		if _, err := stream.Write(ctx, message); err != nil {
			cancel()
		}
	}
	send(jsonrpc2.NewNotification(methodAccepted, nil))

	// A reporter must not block, so a slow client misses some reports.
	reports, reply := make(chan notice.Progress, 64), make(chan *jsonrpc2.Response, 1)
	go func() {
		result, err := o.handle(ctx, call, func(p notice.Progress) {
			select {
			case reports <- p:
			default:
			}
		})
		reply <- jsonrpc2.NewResponse(call.ID(), result, encodeError(err))
	}()
	forward := func(p notice.Progress) {
		params, _ := json.Marshal(p) // Strings and numbers always encode.
		send(jsonrpc2.NewNotification(methodProgress, params))
	}
	for {
		select {
		case p := <-reports:
			forward(p)
		case response := <-reply:
			for range len(reports) {
				forward(<-reports)
			}
			send(response)
			return
		}
	}
}

func (o *owner) handle(ctx context.Context, call *jsonrpc2.Call, progress notice.Reporter) ([]byte, error) {
	switch call.Method() {
	case methodAsk:
		var params askParams[json.RawMessage]
		if err := json.Unmarshal(call.Params(), &params); err != nil {
			return nil, err
		}
		if params.Build.newer(o.build) && !closed(o.leaving) {
			o.log.Printf("leaving for a newer jatlas, version %s", params.Build.Version)
			o.drain()
		}
		if closed(o.leaving) {
			return nil, errLeaving
		}
		var req query.Request
		if err := json.Unmarshal(params.Request, &req); err != nil {
			return nil, err
		}
		answer, err := o.ask(ctx, req, progress)
		if err != nil {
			return nil, err
		}
		return json.Marshal(answer)
	case methodPing:
		return json.Marshal(runtime.NumGoroutine())
	case methodLeave:
		var params leaveParams
		if err := json.Unmarshal(call.Params(), &params); err != nil {
			return nil, err
		}
		o.log.Print("leaving, as asked")
		o.leave(params.cause(), 0)
		select {
		case <-o.released:
			return []byte("null"), nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return nil, jsonrpc2.ErrMethodNotFound
}
