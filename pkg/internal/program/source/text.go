package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/checkout"
)

// read returns errors without the path, which may be in the mirror.
func (f *File) read() ([]byte, error) {
	info, err := os.Stat(f.abs)
	if err == nil && (info.Size() > outline.MaxSize || !info.Mode().IsRegular()) {
		return nil, errors.New("it is not a file of at most 32 MiB")
	}
	data, err := os.ReadFile(f.abs)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return data, err
}

// isAt reports whether an absolute path, which may go through links, is f's.
func (f *File) isAt(name string) bool {
	if name = filepath.FromSlash(name); !filepath.IsAbs(name) {
		return false
	}
	named, err := os.Stat(name)
	own, ownErr := os.Stat(f.abs)
	return err == nil && ownErr == nil && os.SameFile(named, own)
}

// Outline returns the decoded text of a file and, for Java, its declarations.
// A file that has been written since the scan may be given as it is now.
func (x *Index) Outline(f *File) (*outline.File, error) {
	if parsed := x.texts.get(f.contentKey(f.Hash)); parsed != nil {
		return parsed, nil
	}
	data, text, err := f.decode()
	if err != nil {
		return nil, err
	}
	parsed := &outline.File{Text: text}
	if f.IsJava() {
		parsed = outline.Parse(f.Path, parsed.Text)
	}
	x.texts.put(f.contentKey(checkout.Sum(data)), parsed)
	return parsed, nil
}

// Text returns what [Index.Outline] has as the text, and parses nothing.
func (x *Index) Text(f *File) (string, error) {
	if parsed := x.texts.get(f.contentKey(f.Hash)); parsed != nil {
		return parsed.Text, nil
	}
	_, text, err := f.decode()
	return text, err
}

func (f *File) decode() (data []byte, text string, err error) {
	if data, err = f.read(); err != nil {
		return nil, "", notice.Failed("unreadable-source", fmt.Sprintf("cannot read %s: %v", f.Path, err), "Make the file readable, and ask again.")
	}
	text, err = charset.Decode(f.Path, data, f.encoding)
	return data, text, err
}

// generationBytes bounds the text in each half of an outlineCache. An outline
// takes about three times its text.
const generationBytes = 2 << 20

// An outlineCache keeps what was used since the generation before last began.
type outlineCache struct {
	mu         sync.Mutex
	young, old map[contentKey]*outline.File
	youngBytes int
}

func (c *outlineCache) get(key contentKey) *outline.File {
	c.mu.Lock()
	young, old := c.young[key], c.old[key]
	c.mu.Unlock()
	if young == nil && old != nil {
		c.put(key, old)
		return old
	}
	return young
}

func (c *outlineCache) put(key contentKey, parsed *outline.File) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.young == nil || c.youngBytes > generationBytes {
		c.old, c.young, c.youngBytes = c.young, map[contentKey]*outline.File{}, 0
	}
	c.young[key] = parsed
	c.youngBytes += len(parsed.Text)
}
