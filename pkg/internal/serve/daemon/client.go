// Package daemon owns a project, or reaches the process that does.
//
// A project's owner is the one process that holds its owner lock, and with it
// the store and the JDT.LS child. It answers others on a socket that only its
// user can open, one request to a connection. A daemon is an owner that was
// started for the purpose and leaves when idle; any other owner is a client
// that answers its own questions. A second lock, the start lock, is held by
// whoever is about to change the owner, so that many clients start one daemon.
//
// No question changes the project, so a request whose owner leaves or dies is
// simply asked again. The kernel frees the locks of a process that dies.
//
// An owner keeps the environment that it started with. Processes that share a
// cache but not a kernel, as over NFS, cannot reach each other.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/index/store"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
)

// Options describe the process that asks or owns.
type Options struct {
	Home config.Home
	// Version is this jatlas's version. It replaces an owner that is older.
	Version string
	// NoDaemon makes this process the owner, unless there is one already.
	NoDaemon bool
	// Resident says that this process will ask many questions over time.
	Resident bool

	// newEngine is nil but in tests of faults that the real engine does not have.
	newEngine func(root string, log io.Writer) (engine, error)
}

// An engine answers a project's questions in this process.
type engine interface {
	query.Service
	Close() error
}

func (o Options) openEngine(root string, log io.Writer) (engine, error) {
	if o.newEngine != nil {
		return o.newEngine(root, log)
	}
	return query.NewEngine(root, query.EngineOptions{Home: o.Home, Log: log, Resident: o.Resident})
}

// A Client is the [query.Service] of one project, whoever owns it.
type Client struct {
	options Options
	site    site
	build   build

	mu     sync.Mutex
	local  *owner // set if this process has been the owner
	closed bool
}

// Open returns a client for the project at root. It starts nothing.
func Open(root string, options Options) *Client {
	return &Client{options: options, site: site{options.Home.Project(root)}, build: thisBuild(options.Version)}
}

// Close gives up the project if this process owns it. A daemon stays.
func (c *Client) Close() error {
	c.mu.Lock()
	local := c.local
	c.closed = true
	c.mu.Unlock()
	if local == nil {
		return nil
	}
	local.leave(errLeaving, handoverGrace)
	<-local.gone
	return local.closeErr
}

const (
	// maxCrashes is how many owners one request may outlive.
	maxCrashes = 3
	// reachTimeout is how long an owner may hold its lock without listening.
	reachTimeout = 30 * time.Second
	// evictTimeout is how long an owner may take to leave when asked.
	evictTimeout = leaveTimeout + reachTimeout
	retryDelay   = 5 * time.Millisecond
	// handoverGrace is how long a client that leaves goes on answering others.
	handoverGrace = 2 * time.Second
)

// Ask implements [query.Service].
func (c *Client) Ask(ctx context.Context, req query.Request, progress notice.Reporter) (query.Answer, error) {
	if err := req.Validate(); err != nil {
		return nil, err
	}
	var answer query.Answer
	var err error
	switch q := req.Question.(type) {
	case query.Stop:
		answer, err = c.stop(ctx, progress)
	case query.Clean:
		answer, err = c.clean(ctx, q.All, progress)
	default:
		return c.ask(ctx, req, progress)
	}
	if err != nil {
		return nil, err
	}
	answer.Summary().Complete = true
	return query.Finish(answer, req.Offset, req.Limit), nil
}

func (c *Client) ask(ctx context.Context, req query.Request, progress notice.Reporter) (query.Answer, error) {
	// Status must not undo a stop.
	_, isStatus := req.Question.(query.Status)
	mine, crashes, unreached := c.build, 0, time.Duration(0)
	waiting := sync.OnceFunc(func() {
		progress.Report(notice.Progress{Stage: "daemon", Message: "Waiting for the project's previous owner to leave"})
	})
	for delay := retryDelay; ; delay = min(2*delay, 20*retryDelay) {
		answer, err := c.askOwner(ctx, mine, req, progress)
		switch {
		case errors.Is(err, errCrashed):
			if crashes++; crashes >= maxCrashes {
				return nil, notice.Failed("daemon-crashed",
					fmt.Sprintf("the project's daemon died %d times while answering%s", crashes, c.site.lastCrash()),
					fmt.Sprintf(`See the logs in %s. "jatlas clean" starts afresh.`, c.site.Logs()))
			}
		case store.IsDeleted(err):
			if crashes++; crashes >= maxCrashes {
				return nil, err
			}
		case errors.Is(err, errLeaving):
			waiting()
		case errors.Is(err, errNoOwner):
			if unreached += delay; unreached > reachTimeout {
				return nil, c.site.unreachable(err)
			}
			started := false
			err := c.site.whenVacant(ctx, progress, func(held *lock) (err error) {
				if isStatus && !c.options.NoDaemon {
					answer, err = c.statusAtRest(ctx, held, req)
					return err
				}
				started = true
				return c.start(ctx, held)
			})
			if answer != nil || err != nil {
				return answer, err
			}
			if started {
				// Even if the program on disk is now an older one, it is the best there is.
				mine = build{}
				continue
			}
		default:
			return answer, err
		}
		if err := pause(ctx, delay); err != nil {
			return nil, err
		}
	}
}

// askOwner asks once.
func (c *Client) askOwner(ctx context.Context, mine build, req query.Request, progress notice.Reporter) (query.Answer, error) {
	c.mu.Lock()
	local, closed := c.local, c.closed
	c.mu.Unlock()
	switch {
	case closed:
		return nil, context.Canceled
	case local != nil && !local.hasGone():
		return local.ask(ctx, req, progress)
	}
	result, err := c.site.call(ctx, methodAsk, askParams[query.Request]{mine, req}, progress)
	if err != nil {
		return nil, err
	}
	return req.DecodeAnswer(result)
}

// start gives the project an owner, and takes over the owner lock.
func (c *Client) start(ctx context.Context, held *lock) error {
	if !c.options.NoDaemon {
		held.release()
		if _, err := idleLimit(); err != nil {
			return err
		}
		if err := c.site.spawn(ctx, c.options.Home); err == nil || ctx.Err() != nil {
			return err
		}
		// A sandbox may forbid a daemon. Any other cause will show again below.
		var err error
		if held, err = tryLock(c.site.ownerLock()); held == nil {
			return err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		held.release()
		return context.Canceled
	}
	// Without a socket, this process can still answer its own questions.
	listener, _ := c.site.listen()
	local, err := own(c.site, held, listener, c.options, 0)
	if err == nil {
		c.local = local
	}
	return err
}

// statusAtRest describes a project that has no owner, and leaves it so.
func (c *Client) statusAtRest(ctx context.Context, held *lock, req query.Request) (query.Answer, error) {
	defer held.release()
	options := c.options
	options.Resident = false
	engine, err := options.openEngine(c.site.Root, io.Discard)
	if err != nil {
		return nil, err
	}
	defer engine.Close()
	answer, err := engine.Ask(ctx, req, nil)
	if status, ok := answer.(*query.StatusAnswer); ok {
		status.OwnerPID = 0
	}
	return answer, err
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
