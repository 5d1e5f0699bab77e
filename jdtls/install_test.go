//go:build unix

package jdtls

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"jatlas/internal/owned"
)

var serverFiles = map[string]string{"plugins/org.eclipse.equinox.launcher_1.jar": "jar", configFolder() + "/config.ini": "ini"}

// tarball packs files. A text that starts with "->" makes a link.
func tarball(t *testing.T, files map[string]string) []byte {
	var packed bytes.Buffer
	deflated := gzip.NewWriter(&packed)
	entries := tar.NewWriter(deflated)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if target, ok := strings.CutPrefix(files[name], "->"); ok {
			check(t, entries.WriteHeader(&tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}))
			continue
		}
		check(t, entries.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(files[name]))}))
		_, err := io.WriteString(entries, files[name])
		check(t, err)
	}
	check(t, errors.Join(entries.Close(), deflated.Close()))
	return packed.Bytes()
}

func zipped(t *testing.T, files map[string]string) []byte {
	var packed bytes.Buffer
	entries := zip.NewWriter(&packed)
	for name, text := range files {
		entry, err := entries.Create(name)
		check(t, err)
		_, err = io.WriteString(entry, text)
		check(t, err)
	}
	check(t, entries.Close())
	return packed.Bytes()
}

// publisher serves one archive under a name, as Eclipse and Adoptium would,
// to an installer on a machine with no conda client and no Java.
func publisher(t *testing.T, name string, content []byte) (*Installer, *atomic.Int32) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("JDTLS_HOME", "")
	downloads, sum := new(atomic.Int32), fmt.Sprintf("%x", sha256.Sum256(content))
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/v3/assets/latest/21/hotspot":
			fmt.Fprintf(w, `[{"binary": {"package": {"link": "http://%s/%s", "checksum": %q}}}]`, r.Host, name, sum)
		case "/" + name:
			downloads.Add(1)
			_, _ = w.Write(content)
		case "/cut":
			w.Header().Set("Content-Length", "1000000")
			_, _ = w.Write(content)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(site.Close)
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	return &Installer{Dir: filepath.Join(dir, "installs"), origins: origins{
		serverArchive: archive{site.URL + "/" + name, sum}, adoptium: site.URL,
		findJDKs: func(folders ...string) []JDK {
			return slices.DeleteFunc(FindJDKs(folders...), func(jdk JDK) bool { return !strings.HasPrefix(jdk.Home, dir) })
		},
	}}, downloads
}

func TestServerIsInstalledOnce(t *testing.T) {
	content := tarball(t, serverFiles)
	in, downloads := publisher(t, "server.tar.gz", content)
	check(t, errors.Join(owned.Claim(in.serverDir()), owned.Claim(filepath.Join(in.Dir, ".jdtls-"+Version+".partial"))))
	write(t, filepath.Join(in.Dir, ".jdtls-"+Version+".partial", "content", "litter"), "from a crash")
	write(t, filepath.Join(in.serverDir(), "plugins", "damaged"), "")
	var received atomic.Int64
	in.Progress = func(p Progress) { received.Add(p.Done) }
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if home, err := in.InstallServer(t.Context()); err != nil || home != in.serverDir() {
				t.Errorf("got %q, %v", home, err)
			}
		})
	}
	group.Wait()
	equal(t, downloads.Load(), 1)
	equal(t, received.Load(), int64(len(content)))
	equal(t, names(t, in.Dir), []string{"jdtls-" + Version, "jdtls-" + Version + ".lock"})
	equal(t, names(t, in.serverDir()), []string{owned.MarkName, configFolder(), "plugins"})
}

func TestInstallLeavesForeignFolders(t *testing.T) {
	in, _ := publisher(t, "server.tar.gz", tarball(t, serverFiles))
	stage := filepath.Join(in.Dir, ".jdtls-"+Version+".partial")
	write(t, filepath.Join(stage, "notes"), "mine")
	write(t, filepath.Join(in.serverDir(), "notes"), "mine")
	_, err := in.InstallServer(t.Context())
	contains(t, fmt.Sprint(err), in.serverDir(), "not made by jatlas", "move it away")
	equal(t, names(t, in.serverDir()), []string{"notes"})
	check(t, os.Rename(in.serverDir(), in.serverDir()+"-mine"))
	_, err = in.InstallServer(t.Context())
	check(t, err)
	equal(t, names(t, stage), []string{"notes"})
}

func TestDownloadOutlastsPassingFaults(t *testing.T) {
	const content = "0123456789"
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch n := requests.Add(1); {
		case r.UserAgent() != "jatlas":
			w.WriteHeader(http.StatusForbidden)
		case n == 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case n == 2:
			w.Header().Set("Content-Length", fmt.Sprint(len(content)))
			fmt.Fprint(w, content[:4])
		default:
			fmt.Fprint(w, content)
		}
	}))
	defer server.Close()
	var body strings.Builder
	check(t, download(t.Context(), server.URL, &body, func(int64, int64) {}))
	equal(t, body.String(), content)
	equal(t, requests.Load(), 3)
}

func names(t *testing.T, dir string) []string {
	entries, err := os.ReadDir(dir)
	check(t, err)
	var list []string
	for _, entry := range entries {
		list = append(list, entry.Name())
	}
	return list
}

func TestBadDownloadInstallsNothing(t *testing.T) {
	for name, c := range map[string]struct {
		files       map[string]string
		path, sum   string
		explanation string
	}{
		"checksum":     {files: serverFiles, sum: "00", explanation: "SHA-256"},
		"not found":    {path: "gone", explanation: "404"},
		"cut short":    {files: serverFiles, path: "cut", explanation: "unexpected EOF"},
		"other files":  {files: map[string]string{"readme": ""}, explanation: "not an installed JDT.LS"},
		"escape":       {files: map[string]string{"../../escaped": ""}, explanation: "escapes"},
		"through link": {files: map[string]string{"a": "->../..", "a/escaped": ""}, explanation: "escapes"},
	} {
		t.Run(name, func(t *testing.T) {
			in, _ := publisher(t, "server.tar.gz", tarball(t, c.files))
			if c.path != "" {
				in.origins.serverArchive.URL = in.origins.adoptium + "/" + c.path
			}
			if c.sum != "" {
				in.origins.serverArchive.SHA256 = c.sum
			}
			_, err := in.InstallServer(t.Context())
			contains(t, fmt.Sprint(err), "installing JDT.LS", c.explanation)
			equal(t, names(t, in.Dir), []string{"jdtls-" + Version + ".lock"})
		})
	}
}

func TestOfflineInstallsNothing(t *testing.T) {
	in, downloads := publisher(t, "server.tar.gz", tarball(t, serverFiles))
	in.Offline = true
	_, serverErr := in.InstallServer(t.Context())
	_, javaErr := in.InstallJava(t.Context())
	for _, err := range []error{serverErr, javaErr} {
		equal(t, errors.Is(err, ErrNotInstalled), true)
		contains(t, fmt.Sprint(err), "offline")
	}
	equal(t, downloads.Load(), 0)
}

func TestFailedCondaFallsBackToThePublisher(t *testing.T) {
	in, _ := publisher(t, "server.tar.gz", tarball(t, serverFiles))
	write(t, filepath.Join(os.Getenv("PATH"), "micromamba"), "#!/bin/sh\necho no channel >&2; exit 1")
	good := in.origins.serverArchive
	in.origins.serverArchive.URL += ".gone"
	_, err := in.InstallServer(t.Context())
	contains(t, fmt.Sprint(err), "no channel", "404")
	in.origins.serverArchive = good
	_, err = in.InstallServer(t.Context())
	check(t, err)
}

// The proxy is read once in a process, so the download runs in a new one. The
// origin's name is reserved and resolves nowhere.
func TestDownloadUsesTheProxy(t *testing.T) {
	const role = "JDTLS_TEST_PROXIED"
	if os.Getenv(role) != "" {
		var body strings.Builder
		check(t, download(t.Context(), "http://origin.invalid/file", &body, func(int64, int64) {}))
		equal(t, body.String(), "proxied origin.invalid")
		return
	}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "proxied ", r.URL.Host) }))
	defer proxy.Close()
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = []string{role + "=1", "HTTP_PROXY=" + proxy.URL}
	if out, err := child.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestJavaIsInstalled(t *testing.T) {
	linux := map[string]string{"jdk-21.0.5/bin/java": "", "jdk-21.0.5/release": `JAVA_VERSION="21.0.5"`}
	mac := map[string]string{"jdk/Contents/Home/bin/java": "", "jdk/Contents/Home/release": `JAVA_VERSION="21.0.5"`, "jdk/link": "->Contents", "._jdk": ""}
	for name, content := range map[string][]byte{"linux.tar.gz": tarball(t, linux), "mac.tar.gz": tarball(t, mac), "windows.zip": zipped(t, linux)} {
		t.Run(name, func(t *testing.T) {
			in, downloads := publisher(t, name, content)
			fakeJDK(t, filepath.Join(in.Dir, "old"), "17.0.1")
			_, err := in.FindJava()
			contains(t, fmt.Sprint(err), "needs Java 21 or later, and the newest found is 17")
			for range 2 {
				jdk, err := in.InstallJava(t.Context())
				check(t, err)
				equal(t, jdk.Version, "21.0.5")
			}
			equal(t, downloads.Load(), 1)
		})
	}
}

func TestNamedInstallsAreNotSecondGuessed(t *testing.T) {
	in, downloads := publisher(t, "server.tar.gz", tarball(t, serverFiles))
	in.JavaHome = fakeJDK(t, t.TempDir(), "17.0.1")
	_, err := in.InstallJava(t.Context())
	contains(t, fmt.Sprint(err), in.JavaHome, "is Java 17")
	t.Setenv("JDTLS_HOME", t.TempDir())
	_, err = in.InstallServer(t.Context())
	contains(t, fmt.Sprint(err), "JDTLS_HOME is wrong")
	equal(t, downloads.Load(), 0)
}

func fakeJDK(t *testing.T, home, version string) string {
	write(t, filepath.Join(home, "bin", "java"), "")
	write(t, filepath.Join(home, "bin", "javac"), "")
	write(t, filepath.Join(home, "release"), "IMPLEMENTOR=\"x\"\r\nJAVA_VERSION=\""+version+"\"\r\nJAVA_VERSION_DATE=\"2020\"\r\n")
	return home
}

func TestFindJDKs(t *testing.T) {
	in, _ := publisher(t, "", nil)
	user := in.Dir
	t.Setenv("HOME", user)
	t.Setenv("JAVA_HOME", fakeJDK(t, filepath.Join(user, "chosen"), "11.0.2"))
	eight := fakeJDK(t, filepath.Join(user, "eight"), "1.8.0_402")
	write(t, filepath.Join(eight, "jre", "bin", "java"), "")
	check(t, os.Symlink(filepath.Join(eight, "jre", "bin", "java"), filepath.Join(os.Getenv("PATH"), "java")))
	t.Setenv("JAVA_HOME_21_X64", fakeJDK(t, filepath.Join(user, "ci"), "21.0.9"))
	check(t, os.Symlink(fakeJDK(t, filepath.Join(user, ".jdks", "a"), "21.0.10"), filepath.Join(user, ".jdks", "current")))
	fakeJDK(t, filepath.Join(user, "Library", "Java", "JavaVirtualMachines", "b.jdk", "Contents", "Home"), "99-ea")
	write(t, filepath.Join(user, ".jdks", "no-program", "release"), `JAVA_VERSION="22"`)

	var found []string
	for _, jdk := range in.origins.jdks(user + "-absent") {
		found = append(found, fmt.Sprint(jdk.Major, " ", jdk.Version))
	}
	equal(t, found, []string{"11 11.0.2", "8 1.8.0_402", "99 99-ea", "21 21.0.10", "21 21.0.9"})
	java, err := in.FindJava()
	check(t, err)
	equal(t, java.Version, "21.0.10")
}
