package workspace

import (
	"context"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/project/checkout"
)

// An ending is how a refresh ended.
type ending struct {
	err error
	// tree holds the files that it saw. It is nil if it read none.
	tree *checkout.Tree
}

func (w *Workspace) endingOf(f *refresh) ending {
	if f.err == nil {
		return ending{tree: f.program.Tree}
	}
	e := ending{err: f.err}
	// Bad settings are not remembered, since reading them again costs nothing.
	if _, err := config.Load(w.root); err != nil {
		e.err = nil
	}
	w.files.mu.Lock()
	defer w.files.mu.Unlock()
	e.tree = w.files.tree
	return e
}

func (w *Workspace) lastEnding(r Request) ending {
	w.mu.Lock()
	defer w.mu.Unlock()
	if s := w.scopes[scopeKey(r, withClasses)]; s != nil {
		return s.ended
	}
	return ending{}
}

// Failure returns what is wrong with the settings, or else why the request's last
// refresh failed. It starts no work.
func (w *Workspace) Failure(r Request) error {
	if _, err := config.Load(w.root); err != nil {
		return err
	}
	return w.lastEnding(r).err
}

// Outdated reports whether the checkout differs from what the request's last refresh saw.
func (w *Workspace) Outdated(ctx context.Context, r Request) bool {
	seen := w.lastEnding(r).tree
	if seen == nil {
		return false
	}
	now, err := w.readCheckout(ctx, r)
	return err == nil && now.Tree != nil && now.Tree.Fingerprint() != seen.Fingerprint()
}
