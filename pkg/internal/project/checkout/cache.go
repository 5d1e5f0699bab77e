package checkout

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
)

// The cache file is this line, the scanState's fields in order, and a Hash of
// all that. Numbers take eight bytes, and a count precedes each string and list.
const cacheFormat = "jatlas tree 2\n"

func (e *scanState) save(file string) {
	if file == "" {
		return
	}
	out := make(encoder, 0, 160*(len(e.entries)+len(e.watches)))
	out = append(out, cacheFormat...)
	out.text(e.scope)
	out.text(strings.Join(e.ignored, "\x00"))
	out.text(strings.Join(e.unlisted, "\x00"))
	out.text(strings.Join(e.absent, "\x00"))
	out.text(e.refusal)
	out.number(int64(len(e.watches)))
	for _, w := range e.watches {
		out.text(w.path)
		out.stamp(w.stamp)
		out = append(out, w.digest[:]...)
	}
	out.number(int64(len(e.entries)))
	for _, f := range e.entries {
		out.text(f.Path)
		out.stamp(f.stamp)
		out.number(f.Size)
		out = append(append(out, f.Hash[:]...), byte(f.state), flag(f.Opaque))
	}
	sum := Sum(out)
	// The checksum exposes a torn write, so the file needs no rename and no lock.
	if os.MkdirAll(filepath.Dir(file), 0o700) == nil {
		_ = os.WriteFile(file, append(out, sum[:]...), 0o600)
	}
}

// loadScanState returns an empty state for a file that is missing or damaged.
func loadScanState(file string) *scanState {
	data, _ := os.ReadFile(file)
	end := len(data) - len(Hash{})
	if end < len(cacheFormat) || Sum(data[:end]) != Hash(data[end:]) || string(data[:len(cacheFormat)]) != cacheFormat {
		return new(scanState)
	}
	in := decoder{rest: string(data[len(cacheFormat):end])}
	e := &scanState{scope: in.text(), ignored: in.list(), unlisted: in.list(), absent: in.list(), refusal: in.text()}
	e.watches = make([]watch, in.count())
	for i := range e.watches {
		e.watches[i] = watch{path: in.text(), stamp: in.stamp(), digest: in.hash()}
	}
	e.entries = make([]entry, in.count())
	for i := range e.entries {
		f := &e.entries[i]
		f.Path, f.stamp, f.Size, f.Hash, f.state, f.Opaque = in.text(), in.stamp(), in.number(), in.hash(), entryState(in.take(1)[0]), in.flag()
	}
	if in.short {
		return new(scanState)
	}
	return e
}

type encoder []byte

func (e *encoder) number(n int64) { *e = binary.LittleEndian.AppendUint64(*e, uint64(n)) }

func (e *encoder) text(s string) {
	e.number(int64(len(s)))
	*e = append(*e, s...)
}

func (e *encoder) stamp(s Stamp) {
	for _, n := range [...]int64{s.Size, s.Mtime, s.Ctime, int64(s.Inode)} {
		e.number(n)
	}
	*e = append(*e, flag(s.Regular), flag(s.Folder), flag(s.Settled))
}

func flag(set bool) byte {
	if set {
		return 1
	}
	return 0
}

// A decoder gives zeros once it has run short.
type decoder struct {
	rest  string
	short bool
}

func (d *decoder) take(n int) string {
	if n > len(d.rest) {
		d.short = true
		return strings.Repeat("\x00", n)
	}
	taken := d.rest[:n]
	d.rest = d.rest[n:]
	return taken
}

func (d *decoder) number() int64 { return int64(binary.LittleEndian.Uint64([]byte(d.take(8)))) }
func (d *decoder) text() string  { return d.take(d.count()) }
func (d *decoder) flag() bool    { return d.take(1)[0] != 0 }
func (d *decoder) hash() Hash    { return Hash([]byte(d.take(len(Hash{})))) }

func (d *decoder) count() int {
	n := d.number()
	if n < 0 || n > int64(len(d.rest)) {
		d.short = true
		return 0
	}
	return int(n)
}

func (d *decoder) list() []string {
	return strings.FieldsFunc(d.text(), func(r rune) bool { return r == 0 })
}

func (d *decoder) stamp() Stamp {
	return Stamp{Size: d.number(), Mtime: d.number(), Ctime: d.number(), Inode: uint64(d.number()), Regular: d.flag(), Folder: d.flag(), Settled: d.flag()}
}
