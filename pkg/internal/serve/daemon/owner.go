package daemon

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net"
	"os"
	"sync"
	"time"

	"jatlas/pkg/internal/index/store"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
)

// An owner holds a project's lock and engine, from own until gone is closed.
type owner struct {
	site     site
	build    build
	held     *lock
	listener net.Listener // nil if there is no socket
	engine   engine
	log      *log.Logger
	logFile  *logFile

	// work is the parent of every request. Its cause is their error.
	work      context.Context
	interrupt context.CancelCauseFunc
	requests  sync.WaitGroup
	workers   sync.WaitGroup

	leaving  chan struct{} // closed when no more requests are taken
	released chan struct{} // closed when the lock is free
	gone     chan struct{} // closed when the last reply has been sent
	closeErr error         // set before released is closed

	mu      sync.Mutex
	active  int
	lastUse time.Time
}

// own makes this process the owner. It takes over the lock and the listener.
// An idle limit marks a daemon: a process that ends once the owner has gone.
func own(s site, held *lock, listener net.Listener, options Options, idleLimit time.Duration) (*owner, error) {
	o := &owner{
		site: s, build: thisBuild(options.Version), held: held, listener: listener,
		logFile: newLogFile(s.logPath()), lastUse: time.Now(),
		leaving: make(chan struct{}), released: make(chan struct{}), gone: make(chan struct{}),
	}
	o.log = log.New(o.logFile, fmt.Sprintf("jatlas[%d] ", os.Getpid()), log.LstdFlags|log.Lmsgprefix)
	var err error
	if o.engine, err = options.openEngine(s.Root, o.logFile); err != nil {
		o.release()
		return nil, err
	}
	o.work, o.interrupt = context.WithCancelCause(context.Background())
	o.log.Printf("version %s owns %s", options.Version, s.Root)
	if listener != nil {
		o.workers.Go(o.accept)
	}
	o.workers.Go(func() { collect(options.Home) })
	go o.run(idleLimit)
	return o, nil
}

// ask answers a request, or fails with errLeaving if it must go to a successor.
func (o *owner) ask(ctx context.Context, req query.Request, progress notice.Reporter) (answer query.Answer, err error) {
	if !o.held.intact() {
		o.leave(errLeaving, 0)
	}
	// A page that polls the status must not keep a daemon alive.
	_, isStatus := req.Question.(query.Status)
	if !o.beginRequest() {
		return nil, errLeaving
	}
	began := time.Now()
	defer func() {
		if err != nil {
			o.log.Printf("%s failed after %v: %v", req.Name(), time.Since(began).Round(time.Millisecond), err)
		} else if !isStatus {
			o.log.Printf("%s answered in %v", req.Name(), time.Since(began).Round(time.Millisecond))
		}
		o.endRequest(!isStatus)
	}()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(o.work, cancel)()
	answer, err = o.engine.Ask(ctx, req, progress)
	if !o.held.intact() {
		// Whatever came of a cache that was being deleted, a successor does better.
		o.leave(errLeaving, 0)
		return nil, errLeaving
	}
	if store.IsDeleted(err) {
		o.leave(errLeaving, 0)
		return nil, err
	}
	if cause := context.Cause(o.work); cause != nil {
		// What was cut short may have come back as an incomplete answer.
		return nil, cause
	}
	return answer, err
}

func (o *owner) beginRequest() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if closed(o.leaving) {
		return false
	}
	o.active++
	o.requests.Add(1)
	return true
}

func (o *owner) endRequest(used bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.active--; used {
		o.lastUse = time.Now()
	}
	o.requests.Done()
}

func (o *owner) idle() time.Duration {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.active > 0 {
		return 0
	}
	return time.Since(o.lastUse)
}

// drain stops taking requests. The owner leaves when those under way are done.
func (o *owner) drain() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !closed(o.leaving) {
		close(o.leaving)
	}
}

// leave is drain, but requests still under way after grace fail with cause.
func (o *owner) leave(cause error, grace time.Duration) {
	o.drain()
	go func() {
		if pause(o.work, grace) == nil {
			o.interrupt(cause)
		}
	}()
}

func (o *owner) hasGone() bool { return closed(o.released) }

// checkInterval is how often an owner looks for a reason to leave.
const checkInterval = 500 * time.Millisecond

func (o *owner) run(idleLimit time.Duration) {
	defer close(o.gone)
	ticker := time.NewTicker(checkInterval)
	defer ticker.Stop()
	for !closed(o.leaving) {
		select {
		case <-o.leaving:
		case <-ticker.C:
			if part := o.deletedPart(); part != "" {
				o.log.Printf("leaving, because its %s was deleted", part)
				o.leave(errLeaving, 0)
			} else if idleLimit > 0 && o.idle() >= idleLimit {
				o.log.Printf("leaving after %v without a question", idleLimit)
				o.drain()
			}
		}
	}
	o.requests.Wait()
	o.interrupt(errLeaving)
	// A deleted cache may already be a successor's, and closing would write
	// into it. The end of a daemon's process ends the engine without that.
	if o.held.intact() || idleLimit == 0 {
		o.closeErr = o.engine.Close()
	}
	if o.closeErr != nil {
		o.log.Printf("closing: %v", o.closeErr)
	}
	o.log.Print("left")
	o.release()
	o.workers.Wait()
	if o.site.orphaned() {
		o.site.discard()
	}
}

// deletedPart names what the owner cannot do without, if that has gone.
func (o *owner) deletedPart() string {
	socket, _ := o.site.socket()
	switch {
	case !o.held.intact():
		return "cache"
	case missing(o.site.Root):
		return "project"
	case o.listener != nil && missing(socket):
		return "socket"
	}
	return ""
}

func (o *owner) release() {
	if o.listener != nil {
		if _, moved := o.site.socket(); o.held.intact() || moved && missing(o.site.Dir) {
			o.site.removeSocket() // The next owner would remove it.
		}
		_ = o.listener.Close()
	}
	o.logFile.close()
	o.held.release()
	close(o.released)
}

func missing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
