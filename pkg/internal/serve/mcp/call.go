package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
	"jatlas/pkg/internal/serve/web"
)

const (
	progressEvery = 500 * time.Millisecond
	// keepOverdue is how long a late answer waits for its call to be repeated.
	keepOverdue = 5 * time.Minute
	// rowsToFit is more rows than any size budget holds.
	rowsToFit = 2000
)

// A Result is what an agent gets from a call.
type Result struct {
	Text    string
	IsError bool
	// untrusted is the project's root, if its build might have given more had it been allowed.
	untrusted string
}

// A call is one run of a tool.
type call struct {
	// arguments are checked against the tool, and have its defaults.
	arguments map[string]any
	common    commonArguments
	// ownClasses says that the call names the compiled code that it is about.
	ownClasses bool

	ctx      context.Context
	project  web.Project
	options  query.Options
	progress notice.Reporter
	caller   caller
	activity *activity
}

// ask puts a question with the call's paging. The classes that the client
// last scanned stand in for the project's, unless the call has its own.
func (c *call) ask(q query.Question) (query.Answer, error) {
	opts := c.options
	if held := c.activity.heldClasses(c.caller, c.project.Root); held != nil && !c.ownClasses && !query.NeedsImport(q) {
		opts.View.Classes = held
	}
	req := query.Request{Question: q, Options: opts}
	if err := req.Validate(); err != nil {
		return nil, err
	}
	return c.project.Service.Ask(c.ctx, req, c.progress)
}

// A job is the work of a call, which may go on after the call's reply.
type job struct {
	started  time.Time
	cancel   context.CancelFunc
	progress atomic.Pointer[notice.Progress]
	done     chan struct{}
	// Set before done is closed.
	reply    reply
	err      error
	finished time.Time
}

func (j *job) isDone() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

// Run runs a tool for the panel and returns what an agent would get. Any
// argument may be given as a string, and "" is one that is not given.
func (s *Server) Run(ctx context.Context, tool string, arguments map[string]any) Result {
	return s.run(ctx, caller{name: "panel"}, tool, arguments, nil, s.replyWithin)
}

// run calls progress only from its own goroutine, and never after it returns.
func (s *Server) run(ctx context.Context, from caller, name string, arguments map[string]any, progress notice.Reporter, within time.Duration) (result Result) {
	started, root := time.Now(), ""
	defer func() { s.activity.record(from, root, name, arguments, started, result) }()

	i := slices.IndexFunc(s.tools, func(t Tool) bool { return t.Name == name })
	if i < 0 {
		return failure(notice.Bad("usage", fmt.Sprintf("there is no tool %q", name), "List the tools."), false)
	}
	tool := s.tools[i]
	c, err := s.newCall(tool, from, arguments)
	if err != nil {
		return failure(err, tool.inJSON)
	}
	root = c.project.Root
	// The last third is for indexing what has been compiled by then.
	c.options.Patience = cmp.Or(c.options.Patience, within*2/3)
	r, err := s.await(ctx, tool, c, progress, within)
	r, untrusted, err := explainUntrusted(r, err, tool.inJSON)
	if err == nil {
		result.Text, err = r.fit(c.common.Limit > 0)
	}
	if err != nil {
		result = failure(err, tool.inJSON)
	}
	if untrusted {
		result.untrusted = c.project.Root
	}
	return result
}

func (s *Server) newCall(tool Tool, from caller, arguments map[string]any) (*call, error) {
	parsed, err := tool.parse(arguments)
	if err != nil {
		return nil, err
	}
	var common commonArguments
	query.Fill(&common, parsed)
	project, err := s.findProject(common.Project)
	if err != nil {
		return nil, err
	}
	c := &call{arguments: parsed, common: common, project: project, options: s.config.Defaults, caller: from, activity: s.activity}
	c.options.Offset, c.options.Limit = common.Offset, common.Limit
	if c.options.Limit == 0 {
		c.options.Limit = rowsToFit
	}
	c.options.Wait = c.options.Wait || common.Wait
	c.options.NoBuild = !s.mayBuild(project.Root)
	return c, nil
}

// key is the same for calls that ask the same.
func (c *call) key(tool Tool) string {
	key, _ := json.Marshal([]any{tool.Name, c.project.Root, c.activity.heldClasses(c.caller, c.project.Root), c.arguments})
	return string(key)
}

// await runs the tool until it ends, the client gives up, or a reply is due.
func (s *Server) await(ctx context.Context, tool Tool, c *call, progress notice.Reporter, within time.Duration) (reply, error) {
	key := c.key(tool)
	j := s.begin(tool, c)
	due := time.NewTimer(within)
	defer due.Stop()
	tick := time.NewTicker(progressEvery)
	defer tick.Stop()
	var reported *notice.Progress
	for {
		select {
		case <-j.done:
			s.mu.Lock()
			if earlier := s.overdue[key]; earlier != nil {
				earlier.cancel()
				delete(s.overdue, key)
			}
			s.mu.Unlock()
			return j.reply, j.err
		case <-ctx.Done():
			j.cancel()
			return reply{}, ctx.Err()
		case <-tick.C:
			if p := j.progress.Load(); p != reported {
				reported = p
				progress.Report(*p)
			}
		case <-due.C:
			return s.late(tool, key, j)
		}
	}
}

func (s *Server) begin(tool Tool, c *call) *job {
	j := &job{started: time.Now(), done: make(chan struct{})}
	if s.config.Timeout > 0 {
		c.ctx, j.cancel = context.WithTimeout(s.lifetime, s.config.Timeout)
	} else {
		c.ctx, j.cancel = context.WithCancel(s.lifetime)
	}
	c.progress = func(p notice.Progress) { j.progress.Store(&p) }
	s.start(func() {
		defer func() {
			if fault := recover(); fault != nil {
				s.config.Log.Error("a tool panicked", "tool", tool.Name, "panic", fault, "stack", string(debug.Stack()))
				j.err = notice.Failed("internal", fmt.Sprint("jatlas has a fault: ", fault), "Report it, with the server's log.")
			}
			j.cancel()
			j.finished = time.Now()
			close(j.done)
		}()
		j.reply, j.err = tool.run(c)
	})
	return j
}

// late answers a call whose work is not done in time. The work goes on, so that
// a repeated call finds the index ready. A repeat asks afresh, since files may
// have changed. Only if it is late too does it get the earlier answer, marked
// with its age: otherwise a question that always takes a minute could never be
// answered.
func (s *Server) late(tool Tool, key string, j *job) (reply, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for k, old := range s.overdue {
		if old.isDone() && time.Since(old.finished) > keepOverdue {
			delete(s.overdue, k)
		}
	}
	if earlier := s.overdue[key]; earlier != nil {
		j.cancel()
		j = earlier
	}
	age := time.Since(j.started).Round(time.Second)
	if j.isDone() {
		delete(s.overdue, key)
		if j.err == nil {
			outcome := j.reply.answer.Summary()
			outcome.Complete = false
			outcome.Notes = append(outcome.Notes, notice.Notef("asked-earlier",
				"This is the answer to the same call made %s ago. It does not reflect edits since.", age))
		}
		return j.reply, j.err
	}
	s.overdue[key] = j
	doing := ""
	if p := j.progress.Load(); p != nil {
		doing = " (" + p.String() + ")"
	}
	return unanswered(notice.Notef(stillRunning, "No answer yet after %s%s. The work goes on: repeat this call.", age, doing), tool.inJSON), nil
}
