package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"jatlas/internal/owned"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
)

func (c *Client) stop(ctx context.Context, progress notice.Reporter) (query.Answer, error) {
	answer := &query.StopAnswer{}
	if missing(c.site.Run()) {
		return answer, nil
	}
	v, err := c.vacate(ctx, c.site, leaveParams{Stop: true}, progress)
	if err != nil {
		return nil, err
	}
	v.release()
	answer.Stopped = v.hadOwner
	return answer, nil
}

// clean deletes this project's cache, or all that can be rebuilt. No project
// gets a new owner until the end, since each reads the shared folder.
func (c *Client) clean(ctx context.Context, all bool, progress notice.Reporter) (query.Answer, error) {
	caches, err := c.options.Home.Projects()
	if err != nil {
		return nil, undeletable(err)
	}
	isThis := func(cache config.ProjectCache) bool { return cache.ID == c.site.ID }
	if !slices.ContainsFunc(caches, isThis) && owned.IsFolder(c.site.Dir) {
		caches = append(caches, c.site.ProjectCache) // Its name is proof enough.
	}
	answer := &query.CleanAnswer{}
	var vacancies []*vacancy
	defer func() {
		for _, v := range vacancies {
			v.vanish()
		}
	}()
	for _, cache := range caches {
		if !all && !isThis(cache) {
			continue
		}
		v, err := c.vacate(ctx, site{cache}, leaveParams{}, progress)
		if err != nil {
			return nil, err
		}
		vacancies = append(vacancies, v)
		freed, err := cache.Empty()
		if answer.FreedBytes += freed; err != nil {
			return nil, undeletable(err)
		}
	}
	if all {
		freed, err := c.options.Home.EmptyShared()
		if answer.FreedBytes += freed; err != nil {
			return nil, undeletable(err)
		}
	}
	return answer, nil
}

func undeletable(err error) error {
	return notice.Failed("cache-unwritable", "cannot delete the cache: "+err.Error(), "Check its permissions, and close programs that have its files open.")
}

// A vacancy holds both locks of a project, so that it has no owner and gets none.
type vacancy struct {
	site         site
	start, owner *lock
	hadOwner     bool
}

// vacate makes a project's owner leave, if it has one.
func (c *Client) vacate(ctx context.Context, s site, params leaveParams, progress notice.Reporter) (*vacancy, error) {
	if err := s.checkRun(); err != nil {
		return nil, err
	}
	start, err := s.waitStartLock(ctx, progress)
	if err != nil {
		return nil, err
	}
	v := &vacancy{site: s, start: start}
	if err := c.evict(ctx, v, params, progress); err != nil {
		start.release()
		return nil, err
	}
	return v, nil
}

func (c *Client) evict(ctx context.Context, v *vacancy, params leaveParams, progress notice.Reporter) (err error) {
	limited, cancel := context.WithTimeout(ctx, evictTimeout)
	defer cancel()
	for {
		if v.owner, err = tryLock(v.site.ownerLock()); v.owner != nil || err != nil {
			return err
		}
		v.hadOwner = true
		c.mu.Lock()
		local := c.local
		c.mu.Unlock()
		if local != nil && local.site.ID == v.site.ID {
			local.leave(params.cause(), 0) // It may have no socket.
		}
		// Unless the owner is silent, only the lock tells whether this worked.
		_, err := v.site.call(limited, methodLeave, params, progress)
		if silent, ok := errors.AsType[*notice.Error](err); ok && silent.Code == codeUnreachable {
			return err
		}
		if pause(limited, retryDelay) != nil {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return v.site.unreachable(fmt.Errorf("it did not leave within %v", evictTimeout))
		}
	}
}

func (v *vacancy) release() {
	v.owner.release()
	v.start.release()
}

// vanish releases the locks, and removes the last traces of an empty cache. A
// new owner may move in once the start lock has gone, so nothing is removed
// recursively. Windows keeps files that are locked, and what stays is harmless.
func (v *vacancy) vanish() {
	v.site.removeSocket()
	for _, path := range []string{v.site.ownerLock(), v.site.startLock(), v.site.Run(), v.site.Dir} {
		_ = os.Remove(path)
	}
	v.release()
}

// collect deletes the caches of projects that no longer exist.
func collect(home config.Home) {
	caches, _ := home.Projects()
	for _, cache := range caches {
		if s := (site{cache}); s.orphaned() {
			s.discard()
		}
	}
}

func (s site) orphaned() bool {
	if s.Root != "" {
		return missing(s.Root) && !missing(s.Dir)
	}
	// A cache that is just being made has its mark, but does not yet say whose it is.
	info, err := os.Stat(s.Dir)
	return err == nil && time.Since(info.ModTime()) > time.Hour
}

// discard deletes a cache unless it is in use. Its owner will do so on leaving.
func (s site) discard() {
	if s.checkRun() != nil {
		return
	}
	v := &vacancy{site: s}
	if v.start, _ = tryLock(s.startLock()); v.start == nil {
		return
	}
	if v.owner, _ = tryLock(s.ownerLock()); v.owner == nil {
		v.start.release()
		return
	}
	_, _ = s.Empty() // The next collection tries again.
	v.vanish()
}
