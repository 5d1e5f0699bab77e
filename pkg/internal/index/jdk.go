package index

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/zeebo/xxh3"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/index/store"
	"jatlas/pkg/internal/java/archive"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/checkout"
)

const (
	jdkSuffix = ".jdk"
	// jdkSampleBytes at each end of a file identify it, since an image's index is
	// at its start and a jar's directory at its end.
	jdkSampleBytes = 256 << 10
	jdkLockPoll    = 20 * time.Millisecond
	// A JDK's index is deleted at this age, when another is built. If it is still
	// needed it is built again.
	jdkMaxAge = 90 * 24 * time.Hour
)

// A JDK is the index of a Java installation's types and members, without code.
// Internal packages are in it too, since public types extend theirs.
type JDK struct {
	Root    *Root
	Release int // such as 8 or 17; 0 if the installation does not say

	stamp checkout.Stamp
	file  *jdkFile
}

// Exports reports whether any code may use the dotted package.
func (j *JDK) Exports(pkg string) bool {
	_, found := slices.BinarySearch(j.file.Exported, pkg)
	return found
}

// JDK returns the index of the Java at home, and builds it if no project has.
// While the installation stays the same, so does the pointer. Of the options,
// only Threads and Progress count.
func (ix *Index) JDK(ctx context.Context, home string, options Options) (*JDK, error) {
	files, err := archive.JDKFiles(home)
	if err != nil {
		return nil, unreadableJDK(err)
	}
	stamp := checkout.StampOf(files[0])
	if jdk := ix.knownJDK(home, stamp); jdk != nil {
		return jdk, nil
	}
	if err := ix.jdkLoading.lock(ctx); err != nil {
		return nil, err
	}
	defer ix.jdkLoading.unlock()
	if jdk := ix.knownJDK(home, stamp); jdk != nil {
		return jdk, nil
	}
	key, err := jdkKey(files)
	if err != nil {
		return nil, unreadableJDK(err)
	}
	path := filepath.Join(ix.jdkDir, fmt.Sprintf("%s-%x%s", key, version, jdkSuffix))
	file, err := openJDKFile(path)
	if err != nil {
		if file, err = buildJDKFile(ctx, home, path, options); err != nil {
			return nil, err
		}
	}
	jdk := &JDK{Release: archive.JDKRelease(home), stamp: stamp, file: file}
	jdk.Root = &Root{
		Path: home, Label: strings.TrimSuffix(fmt.Sprint("JDK ", jdk.Release), " 0"),
		Counts: file.Counts, Notes: file.Faults.notes(home), form: formJDK,
	}
	for i := range file.Units {
		jdk.Root.Units = append(jdk.Root.Units, segment.Open(func(p segment.Part) ([]byte, error) { return file.part(i, p) }, ix.cache))
	}
	ix.mu.Lock()
	defer ix.mu.Unlock()
	// A replaced index may still be read, so its file is left for the collector to close.
	ix.jdks[home] = jdk
	return jdk, nil
}

func (ix *Index) knownJDK(home string, stamp checkout.Stamp) *JDK {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	if jdk := ix.jdks[home]; jdk != nil && jdk.stamp == stamp {
		return jdk
	}
	return nil
}

// forgetDamagedJDKs deletes each index that has a bad part. The caller holds ix.mu.
func (ix *Index) forgetDamagedJDKs() (found bool) {
	for home, jdk := range ix.jdks {
		if !jdk.file.intact() || slices.ContainsFunc(jdk.Root.Units, func(s *segment.Segment) bool { return s.Err() != nil }) {
			_ = jdk.file.Close()
			_ = os.Remove(jdk.file.Name()) // another process may have been first
			delete(ix.jdks, home)
			found = true
		}
	}
	return found
}

func unreadableJDK(err error) error {
	return notice.Failed("unreadable-jdk", "cannot read the JDK's classes: "+err.Error(), "Set JAVA_HOME to a complete JDK.")
}

// jdkKey depends on content, so that a restored cache fits a fresh installation.
func jdkKey(files []string) (unitKey, error) {
	var hash contentHash
	buffer := make([]byte, jdkSampleBytes)
	for _, path := range files {
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		size := checkout.StampOf(path).Size
		for _, offset := range [...]int64{0, max(0, size-jdkSampleBytes)} {
			n, _ := file.ReadAt(buffer, offset) // a fault shows when the classes are read
			hash.add(filepath.Base(path), uint64(size), xxh3.Hash(buffer[:n]))
		}
		file.Close()
	}
	return hash.key(), nil
}

// buildJDKFile indexes a JDK into path, unless another process does so first.
func buildJDKFile(ctx context.Context, home, path string, options Options) (*jdkFile, error) {
	dir := filepath.Dir(path)
	lock := flock.New(filepath.Join(dir, "build.lock"))
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		_, err = lock.TryLockContext(ctx, jdkLockPoll)
	}
	if err != nil {
		return nil, cmp.Or(ctx.Err(), store.Unwritable(dir, err))
	}
	defer lock.Close()
	if file, err := openJDKFile(path); err == nil {
		return file, nil
	}
	removeOldJDKFiles(dir)

	library, err := archive.OpenJDK(home)
	if err != nil {
		return nil, unreadableJDK(err)
	}
	defer library.Close()
	aside := path + ".aside"
	out, err := createJDKFile(aside)
	if err != nil {
		return nil, store.Unwritable(dir, err)
	}
	defer os.Remove(aside)
	defer out.Close()
	if out.Exported, err = library.ExportedPackages(); err != nil {
		return nil, unreadableJDK(err)
	}
	if err = extractJDK(ctx, library, out, options); err == nil {
		err = out.finish(path)
	}
	if err != nil {
		return nil, cmp.Or(ctx.Err(), store.Unwritable(dir, err))
	}
	return openJDKFile(path)
}

func extractJDK(ctx context.Context, library *archive.JDK, out *jdkFile, options Options) error {
	classes := slices.SortedFunc(slices.Values(library.Classes()), func(a, b archive.JDKClass) int {
		return cmp.Or(strings.Compare(a.Folder, b.Folder), strings.Compare(a.Base, b.Base), strings.Compare(a.Module, b.Module))
	})
	name := func(c archive.JDKClass) string { return c.Folder + "/" + c.Base + ".class" }
	groups := cut(classes, func(c archive.JDKClass) (string, int64) { return name(c), int64(c.Size) }, libraryUnitBytes, false)
	out.Units = make([][segment.NumParts]extent, len(groups))
	workers := newWorkerPool(ctx, options.Threads, false, segment.Watch{})
	var done atomic.Int64
	for i, group := range groups {
		workers.do(func(w *worker) error {
			var problems faults
			parts, counts, err := w.extract(workers.ctx, unitFiles{
				count: len(group),
				name:  func(i int) string { return name(group[i]) },
				path:  func(i int) string { return "the JDK's " + group[i].Name() },
				read:  func(i int) ([]byte, error) { return w.reader.ReadJDK(library, group[i]) },
			}, &problems)
			if err != nil {
				return err
			}
			options.Progress.Report(notice.Progress{Stage: "indexing", Message: "the JDK", Done: done.Add(1), Total: int64(len(groups))})
			return out.write(i, parts, counts, problems)
		})
	}
	return workers.wait()
}

// removeOldJDKFiles knows an index by the hash in its name, since the folder may hold other things.
func removeOldJDKFiles(dir string) {
	indexName := regexp.MustCompile(`^[0-9a-f]{32}-[0-9a-f]+\.jdk(\.aside)?$`)
	entries, _ := os.ReadDir(dir) // what stays only wastes room
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && indexName.MatchString(entry.Name()) && time.Since(info.ModTime()) > jdkMaxAge {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
