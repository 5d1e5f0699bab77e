package jdtls

import (
	"archive/tar"
	"archive/zip"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

const (
	serverURL    = "https://download.eclipse.org/jdtls/milestones/" + Version + "/jdt-language-server-" + Version + "-202602261110.tar.gz"
	serverSHA256 = "f7ffa93fe1bbbea95dac13dd97cdcd25c582d6e56db67258da0dcceb2302601e"
	adoptiumURL  = "https://api.adoptium.net"

	// stallTimeout ends a download that makes no progress.
	stallTimeout = 2 * time.Minute

	downloadTries = 4
	firstPause    = 250 * time.Millisecond
)

// An archive is a tar.gz or zip file to download.
type archive struct {
	URL    string `json:"link"`
	SHA256 string `json:"checksum"`
}

// origins says where things come from. The zero value is the real world.
type origins struct {
	serverArchive archive
	adoptium      string
	findJDKs      func(folders ...string) []JDK
}

func (o origins) jdks(dir string) []JDK {
	if o.findJDKs != nil {
		return o.findJDKs(dir)
	}
	return FindJDKs(dir)
}

func (o origins) server(context.Context) (archive, error) {
	return cmp.Or(o.serverArchive, archive{serverURL, serverSHA256}), nil
}

// java asks Adoptium for its latest Temurin for this machine.
func (o origins) java(ctx context.Context) (archive, error) {
	system := cmp.Or(map[string]string{"darwin": "mac"}[runtime.GOOS], runtime.GOOS)
	if _, err := os.Stat("/etc/alpine-release"); err == nil {
		system = "alpine-linux"
	}
	processor := cmp.Or(map[string]string{"amd64": "x64", "arm64": "aarch64"}[runtime.GOARCH], runtime.GOARCH)
	url := fmt.Sprintf("%s/v3/assets/latest/%d/hotspot?architecture=%s&image_type=jdk&os=%s&vendor=eclipse",
		cmp.Or(o.adoptium, adoptiumURL), MinJava, processor, system)
	var reply strings.Builder
	if err := download(ctx, url, &reply, func(int64, int64) {}); err != nil {
		return archive{}, err
	}
	var assets []struct{ Binary struct{ Package archive } }
	if err := json.Unmarshal([]byte(reply.String()), &assets); err != nil || len(assets) == 0 {
		return archive{}, fmt.Errorf("%s lists no JDK for %s on %s", url, system, processor)
	}
	return assets[0].Binary.Package, nil
}

func (in *Installer) fromPublisher(ctx context.Context, r recipe, dir string) error {
	source, err := r.archive(ctx)
	if err != nil {
		return err
	}
	file, err := os.Create(dir + ".download")
	if err != nil {
		return err
	}
	defer file.Close()
	sum := sha256.New()
	err = download(ctx, source.URL, io.MultiWriter(file, sum), func(done, total int64) {
		in.report(Progress{Message: "Downloading " + r.title, Done: done, Total: total})
	})
	if err != nil {
		return err
	}
	if got := hex.EncodeToString(sum.Sum(nil)); !strings.EqualFold(got, source.SHA256) {
		return fmt.Errorf("%s has the SHA-256 checksum %s instead of %s", source.URL, got, source.SHA256)
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir) // No entry or link leads out of a root.
	if err != nil {
		return err
	}
	defer root.Close()
	unpack := unpackTar
	if strings.HasSuffix(source.URL, ".zip") {
		unpack = unpackZip
	}
	if err := unpack(file, root); err != nil {
		return fmt.Errorf("unpacking %s: %w", source.URL, err)
	}
	return nil
}

// retry calls attempt until it succeeds, fails for good, or has had its tries.
// The pause between them doubles.
func retry(ctx context.Context, tries int, attempt func() (transient bool, err error)) error {
	for pause := firstPause; ; pause *= 2 {
		transient, err := attempt()
		if tries--; err == nil || !transient || tries == 0 {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// download tries again after a lost connection or a server's passing fault.
func download(ctx context.Context, url string, to io.Writer, progress func(done, total int64)) error {
	var done int64
	return retry(ctx, downloadTries, func() (bool, error) { return downloadRest(ctx, url, to, &done, progress) })
}

// downloadRest writes what follows the first done bytes, and adds to that count.
// It skips those bytes itself, since not every proxy serves a range.
func downloadRest(ctx context.Context, url string, to io.Writer, done *int64, progress func(done, total int64)) (transient bool, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTimeout, func() { cancel(errors.New("the server sends nothing")) })
	defer stall.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return false, err
	}
	request.Close = true
	request.Header.Set("User-Agent", "jatlas") // Some servers turn Go's default away.
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return ctx.Err() == nil, err // Silence is not waited out twice.
	}
	defer response.Body.Close()
	if status := response.StatusCode; status != http.StatusOK {
		transient = status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
		return transient, fmt.Errorf("%s answered %s", url, response.Status)
	}
	const chunk = 256 << 10
	for read := int64(0); ; {
		var n int64
		if read < *done {
			n, err = io.CopyN(io.Discard, response.Body, min(chunk, *done-read))
		} else {
			n, err = io.CopyN(to, response.Body, chunk)
			*done += n
			progress(*done, max(0, response.ContentLength))
		}
		read += n
		stall.Reset(stallTimeout)
		if errors.Is(err, io.EOF) {
			return false, nil
		} else if err != nil {
			_, isDiskFault := errors.AsType[*fs.PathError](err)
			return !isDiskFault, fmt.Errorf("downloading %s: %w", url, err)
		}
	}
}

func unpackTar(file *os.File, root *os.Root) error {
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	inflated, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	for entries := tar.NewReader(inflated); ; {
		entry, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		name := filepath.FromSlash(entry.Name)
		switch entry.Typeflag {
		case tar.TypeReg:
			err = unpackFile(root, name, entry.FileInfo().Mode(), entries)
		case tar.TypeSymlink:
			err = errors.Join(root.MkdirAll(filepath.Dir(name), 0o755), root.Symlink(entry.Linkname, name))
		case tar.TypeLink:
			err = errors.Join(root.MkdirAll(filepath.Dir(name), 0o755), root.Link(entry.Linkname, name))
		}
		if err != nil {
			return err
		}
	}
}

func unpackZip(file *os.File, root *os.Root) error {
	entries, err := zip.OpenReader(file.Name())
	if err != nil {
		return err
	}
	defer entries.Close()
	for _, entry := range entries.File {
		if entry.FileInfo().IsDir() {
			continue
		}
		content, err := entry.Open()
		if err != nil {
			return err
		}
		if err := errors.Join(unpackFile(root, filepath.FromSlash(entry.Name), entry.Mode(), content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}

func unpackFile(root *os.Root, name string, mode fs.FileMode, content io.Reader) error {
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644|mode&0o111)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
