package index

import (
	"slices"
	"strings"
	"sync"
	"time"

	"jatlas/pkg/internal/java/archive"
)

// OpenClasses is ReadClass for many classes: it opens a jar once, until done is called.
func (r *Root) OpenClasses() (read func(name string) ([]byte, error), done func()) {
	if r.form != formJar {
		return r.ReadClass, func() {}
	}
	jar, err := archive.Open(r.Path)
	if err != nil {
		return r.ReadClass, func() {} // which says what is wrong
	}
	contents, _ := jar.Contents(r.release) // the root's notes have told of any fault
	return func(name string) ([]byte, error) {
		i, ok := slices.BinarySearchFunc(contents.Files, classFileName(name), func(e archive.Entry, name string) int { return strings.Compare(e.Name, name) })
		if !ok {
			i = findClass(name, len(contents.Files), func(i int) string { return contents.Files[i].Name })
		}
		if i < 0 {
			return r.ReadClass(name)
		}
		return jar.Read(contents.Files[i])
	}, func() { _ = jar.Close() }
}

// jarLinger is how long a jar stays open for the next class that a question reads.
const jarLinger = 500 * time.Millisecond

// A classReader reads a root's classes again for its segments, which have no moment
// at which to close a jar.
type classReader struct {
	root Root
	mu   sync.Mutex
	open func(name string) ([]byte, error) // nil while the jar is closed
	used bool                              // since the last look
}

func (c *classReader) read(name string) ([]byte, error) {
	if c.root.form != formJar {
		return c.root.ReadClass(name)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open == nil {
		var done func()
		c.open, done = c.root.OpenClasses()
		c.closeWhenIdle(done)
	} else {
		c.used = true
	}
	return c.open(name)
}

func (c *classReader) closeWhenIdle(done func()) {
	c.used = false
	time.AfterFunc(jarLinger, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.used {
			c.closeWhenIdle(done)
			return
		}
		c.open = nil
		done()
	})
}
