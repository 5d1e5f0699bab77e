package source

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"path"
	"runtime"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/index/store"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/project/checkout"
)

// Summaries are cached in shards by path: few enough to load quickly, and small
// enough that an edit rewrites little. The version covers the outline too.
const (
	shards  = 32
	version = "2"
)

// A summary is what the index keeps of a file's content.
type summary struct {
	key    contentKey
	pkg    string
	types  []Type // without File
	unread error
	// undecoded is why the file is not text in its encoding. Its types are listed
	// as far as they can be made out, so that a question about one gets that error.
	undecoded error
}

// A contentKey names all that a summary or an outline depends on.
type contentKey struct {
	content checkout.Hash
	reading uint64
}

func (f *File) contentKey(content checkout.Hash) contentKey {
	key := contentKey{content, xxh3.HashString(path.Base(f.Path))}
	if !strings.EqualFold(f.encoding, charset.UTF8) {
		key.reading ^= xxh3.HashString(f.encoding) ^ xxh3.HashString("")
	}
	return key
}

// summarize gives a summary to each file that has none. A failure of the cache
// costs only time.
func summarize(ctx context.Context, files []*File, cache *store.Store) error {
	var byShard [shards][]*File
	var wanted, changed [shards]bool
	for _, f := range files {
		shard := xxh3.HashString(f.Path) % shards
		byShard[shard] = append(byShard[shard], f)
		wanted[shard] = wanted[shard] || f.summary == nil
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for shard, members := range byShard {
		if !wanted[shard] {
			continue
		}
		var cached map[contentKey]*summary
		if cache != nil {
			value, _ := cache.Get(shardKey(shard))
			cached = decodeShard(value)
		}
		for _, f := range members {
			if f.summary == nil {
				f.summary = cached[f.contentKey(f.Hash)]
			}
			if f.summary == nil && ctx.Err() == nil {
				changed[shard] = true
				group.Go(func() error {
					f.summary = f.summarize()
					return nil
				})
			}
		}
	}
	_ = group.Wait()
	if err := ctx.Err(); err != nil {
		return err
	}
	for shard, members := range byShard {
		if changed[shard] && cache != nil {
			_ = cache.Put(shardKey(shard), encodeShard(members))
		}
	}
	return nil
}

func shardKey(shard int) string { return fmt.Sprintf("source/%02d", shard) }

// summarize keys the summary by what it read, which differs from f.Hash if the
// file has been written since the scan.
func (f *File) summarize() *summary {
	data, err := f.read()
	if err != nil {
		return &summary{unread: err}
	}
	s := &summary{key: f.contentKey(checkout.Sum(data))}
	text, err := charset.Decode(f.Path, data, f.encoding)
	if err != nil {
		s.undecoded, text = err, charset.Skim(data, f.encoding)
	}
	if !f.IsJava() {
		s.pkg = ForeignPackage(text)
		return s
	}
	parsed := outline.Parse(f.Path, text)
	s.pkg = parsed.Package
	for d := range parsed.All() {
		if d.IsType() && d.Name != "" && !strings.ContainsRune(d.Binary, utf8.RuneError) {
			// Copies, so that the summary does not keep the text alive.
			s.types = append(s.types, Type{Name: strings.Clone(d.Binary), Kind: outline.Kind(strings.Clone(string(d.Kind))), Line: parsed.Line(d.NameSpan.Start), Local: d.IsLocal()})
		}
	}
	return s
}

// ForeignPackage reads the package of a Kotlin, Scala or Groovy file. Scala may
// spread it over several clauses.
func ForeignPackage(text string) string {
	var parts []string
	for line := range strings.Lines(text) {
		if clause, ok := strings.CutPrefix(line, "package "); ok {
			name, _, _ := strings.Cut(strings.TrimSpace(clause), " ")
			if end := strings.IndexAny(name, ";{:/"); end >= 0 {
				name = name[:end]
			}
			if name != "object" {
				parts = append(parts, strings.ReplaceAll(name, "`", ""))
			}
		} else if len(parts) > 0 && strings.TrimSpace(line) != "" {
			break
		}
	}
	return strings.Clone(strings.Join(parts, "."))
}

// A shard is the version, and then for each file a line with its key and
// package and an indented line for each type. No name has a space in it, but
// that of a compact source file, so names come last.
func encodeShard(files []*File) []byte {
	value := []byte(version + "\n")
	for _, f := range files {
		if f.unread != nil || f.undecoded != nil || strings.Contains(f.Path, "\n") {
			continue
		}
		value = fmt.Appendf(value, "%x%016x %s\n", f.key.content[:], f.key.reading, f.pkg)
		for _, t := range f.types {
			value = fmt.Appendf(value, " %s %d %t %s\n", t.Kind, t.Line, t.Local, t.Name)
		}
	}
	return value
}

// decodeShard returns nil for a value of another version.
func decodeShard(value []byte) map[contentKey]*summary {
	rows, ok := strings.CutPrefix(string(value), version+"\n")
	if !ok {
		return nil
	}
	summaries := map[contentKey]*summary{}
	current := new(summary)
	for row := range strings.SplitSeq(strings.TrimSuffix(rows, "\n"), "\n") {
		key, rest, _ := strings.Cut(row, " ")
		if key != "" {
			raw, err := hex.DecodeString(key)
			if err != nil || len(raw) != 24 {
				return nil
			}
			current = &summary{key: contentKey{checkout.Hash(raw), binary.BigEndian.Uint64(raw[16:])}, pkg: rest}
			summaries[current.key] = current
			continue
		}
		kind, rest, _ := strings.Cut(rest, " ")
		number, rest, _ := strings.Cut(rest, " ")
		local, name, _ := strings.Cut(rest, " ")
		line, err := strconv.Atoi(number)
		if err != nil {
			return nil
		}
		current.types = append(current.types, Type{Name: name, Kind: outline.Kind(kind), Line: line, Local: local == "true"})
	}
	return summaries
}
