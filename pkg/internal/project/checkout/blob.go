package checkout

import (
	"bytes"
	"context"
	"crypto/sha1" //nolint:gosec // git names content by it
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
)

// blobIDs are the names that git could give a file's content. They are worked
// out here, since git would run the filters that the repository configures.
type blobIDs struct {
	stamp   Stamp
	plain   string
	unixEOL string // with each CRLF as LF
	pointer string // of the Git LFS pointer that stands for it, once asked for
}

// knownBlobs spares a resident process from reading unchanged files again.
var knownBlobs sync.Map // blobIDs by absolute path

// largestText is the size past which a file is hashed without being held in memory.
const largestText = 32 << 20

// blobID names content of a given size in the format of the ID like.
func blobID(like string, size int64, content io.Reader) string {
	sum := sha1.New() //nolint:gosec // git names content by it
	if len(like) == 2*sha256.Size {
		sum = sha256.New()
	}
	fmt.Fprintf(sum, "blob %d\x00", size)
	if _, err := io.Copy(sum, content); err != nil {
		return ""
	}
	return hex.EncodeToString(sum.Sum(nil))
}

func blobIDOf(like string, content []byte) string {
	return blobID(like, int64(len(content)), bytes.NewReader(content))
}

// identify returns no IDs for a file that cannot be read.
func identify(abs, like string, asPointer bool) blobIDs {
	began := time.Now()
	now := StampOf(abs)
	if known, ok := knownBlobs.Load(abs); ok {
		if ids, _ := known.(blobIDs); now.VouchesFor(ids.stamp) && len(ids.plain) == len(like) && (!asPointer || ids.pointer != "") {
			return ids
		}
	}
	file, err := os.Open(abs)
	if err != nil {
		return blobIDs{}
	}
	defer file.Close()
	ids := blobIDs{stamp: now.SettledBy(began)}
	content, large := io.Reader(file), sha256.New()
	if asPointer {
		content = io.TeeReader(file, large)
	}
	if now.Size > largestText {
		ids.plain = blobID(like, now.Size, content)
	} else if data, err := io.ReadAll(content); err == nil {
		ids.plain = blobIDOf(like, data)
		if bytes.Contains(data, []byte("\r\n")) && !bytes.Contains(data, []byte{0}) {
			ids.unixEOL = blobIDOf(like, bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")))
		}
	}
	if asPointer {
		ids.pointer = blobIDOf(like, fmt.Appendf(nil, "version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", large.Sum(nil), now.Size))
	}
	knownBlobs.Store(abs, ids)
	return ids
}

// A conversion is a change that git makes to a file as it checks it out, of the
// kinds that can be undone without running a program.
type conversion struct{ lineEnds, lfs bool }

// conversionsOf returns those of some files, by their paths from the top. Where
// git does not answer there are none, so that the files count as changed.
func conversionsOf(ctx context.Context, top string, names []string) map[string]conversion {
	if len(names) == 0 {
		return nil
	}
	auto, _ := gitOutput(ctx, top, "config", "--type=bool-or-str", "core.autocrlf")
	auto = strings.TrimSpace(auto)
	cmd := Git(ctx, top, "--work-tree="+top, "check-attr", "-z", "--stdin", "text", "eol", "filter")
	cmd.Stdin = strings.NewReader(strings.Join(names, "\x00") + "\x00")
	out, _ := cmd.Output()
	conversions := map[string]conversion{}
	// Each attribute takes three fields: the path, its name and its value.
	for fields := strings.Split(string(out), "\x00"); len(fields) >= 9; fields = fields[9:] {
		text, eol, filter := fields[2], fields[5], fields[8]
		conversions[fields[0]] = conversion{
			lineEnds: text != "unset" && (text != "unspecified" || eol != "unspecified" || auto == "true" || auto == "input"),
			lfs:      filter == "lfs",
		}
	}
	return conversions
}
