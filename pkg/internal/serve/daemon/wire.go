package daemon

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"golang.org/x/mod/semver"

	"jatlas/pkg/internal/notice"
)

// Releases of jatlas meet on this protocol, so it may only be added to. A
// client sends one call, and cancels it by closing the connection.
const (
	methodAsk   = "ask"   // askParams; the result is the answer
	methodPing  = "ping"  // the result is the number of goroutines, which shows a leak
	methodLeave = "leave" // leaveParams; the reply comes when the owner lock is free

	methodAccepted = "accepted" // from the owner, when it has read a call
	methodProgress = "progress" // from the owner, with a notice.Progress

	codeFailure jsonrpc2.Code = 1 // the data is a failure
	codeLeaving jsonrpc2.Code = 2
)

// askParams lets an owner read the build before a request that it may not know.
type askParams[R any] struct {
	Build   build `json:"build"`
	Request R     `json:"request"`
}

type leaveParams struct {
	// Stop makes requests under way fail instead of being asked again.
	Stop bool `json:"stop"`
}

// cause returns the error of the requests under way.
func (p leaveParams) cause() error {
	if p.Stop {
		return notice.Failed("stopped", "the project's daemon was stopped before it had the answer", "Ask again.")
	}
	return errLeaving
}

type failure struct {
	Error *notice.Error `json:"error"`
	Blame notice.Blame  `json:"blame"`
}

var (
	errNoOwner = errors.New("no owner listens")
	errLeaving = errors.New("the owner is leaving")
	errCrashed = errors.New("the owner died")
)

// A build identifies a jatlas program. The zero build is newer than none.
type build struct {
	Version string `json:"version"`
	// Time is when the program was written, in Unix nanoseconds.
	Time int64 `json:"time"`
}

func thisBuild(version string) build {
	b := build{Version: version}
	if program, err := os.Executable(); err == nil {
		if info, err := os.Stat(program); err == nil {
			b.Time = info.ModTime().UnixNano()
		}
	}
	return b
}

// newer goes by release, and between builds that no release tells apart, by time.
func (b build) newer(other build) bool {
	release := func(version string) string {
		if semver.IsValid(version) {
			return version
		}
		return semver.Canonical("v" + version)
	}
	if mine, theirs := release(b.Version), release(other.Version); mine != "" && theirs != "" {
		if order := semver.Compare(mine, theirs); order != 0 {
			return order > 0
		}
	}
	return b.Time > other.Time
}

// call makes one call of the project's owner.
func (s site) call(ctx context.Context, method string, params any, progress notice.Reporter) ([]byte, error) {
	conn, err := s.dial(ctx)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("%w: %w", errNoOwner, err))
	}
	watched, giveUp := context.WithCancel(ctx)
	defer giveUp()
	// The watch and the owner both report, and a reporter takes one at a time.
	var reporting sync.Mutex
	report := func(p notice.Progress) {
		reporting.Lock()
		defer reporting.Unlock()
		progress.Report(p)
	}
	silence := make(chan error, 1)
	go func() {
		defer giveUp()
		silence <- s.watchOwner(watched, conn, report)
	}()
	result, err := exchange(watched, conn, method, params, report)
	giveUp()
	if cause := <-silence; cause != nil && err != nil {
		return nil, cause
	}
	return result, err
}

// exchange sends a call, returns its reply, and closes conn.
func exchange(ctx context.Context, conn net.Conn, method string, params any, progress notice.Reporter) ([]byte, error) {
	defer conn.Close()
	encoded, err := json.Marshal(params)
	if err != nil {
		return nil, err
	}
	lost := errNoOwner
	broken := func(cause error) ([]byte, error) {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("%w: %w", lost, cause))
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	stream := jsonrpc2.NewHeaderStream(conn)
	if _, err := stream.Write(ctx, jsonrpc2.NewCall(jsonrpc2.NewNumberID(1), method, encoded)); err != nil {
		return broken(err)
	}
	for {
		message, _, err := stream.Read(ctx)
		if err != nil {
			return broken(err)
		}
		lost = errCrashed
		switch message := message.(type) {
		case *jsonrpc2.Response:
			return message.Result(), decodeError(message.Err())
		case *jsonrpc2.Notification:
			var p notice.Progress
			if message.Method() == methodProgress && json.Unmarshal(message.Params(), &p) == nil {
				progress.Report(p)
			}
		}
	}
}

func encodeError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errLeaving):
		return jsonrpc2.NewError(codeLeaving, err.Error())
	}
	known := notice.AsError(err)
	data, _ := json.Marshal(failure{known, known.Blame}) // Strings and numbers always encode.
	return &jsonrpc2.Error{Code: codeFailure, Message: known.Message, Data: data}
}

func decodeError(err error) error {
	wire, ok := errors.AsType[*jsonrpc2.Error](err)
	var f failure
	switch {
	case !ok:
	case wire.Code == codeLeaving:
		return errLeaving
	case wire.Code == codeFailure && json.Unmarshal(wire.Data, &f) == nil && f.Error != nil:
		f.Error.Blame = f.Blame
		return f.Error
	}
	return err
}
