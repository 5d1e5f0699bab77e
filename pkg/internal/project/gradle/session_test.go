package gradle

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"jatlas/jdtls"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/importer"
	"jatlas/pkg/internal/project/trial"
)

func needsLong(t *testing.T) {
	if !fixture.Long() {
		t.Skip("set JATLAS_TEST_LONG=1 to run it")
	}
}

// The daemon holds a connection, and ignores Gradle's request to stop.
const endlessBuild = `
-- project/settings.gradle --
-- project/build.gradle --
def socket = new Socket(InetAddress.loopbackAddress, %d)
socket.inputStream.read()
`

func TestNoDaemonOutlivesTheRun(t *testing.T) {
	const role = "GRADLE_TEST_PROJECT"
	if root := os.Getenv(role); root != "" {
		c := &trial.Trial{T: t, Root: root}
		_, err := importer.New(root, config.Home(root+"-home"), map[project.Kind]project.Tool{project.Gradle: Tool{}}).Import(t.Context(), c.Input())
		t.Fatalf("the import ended: %v", err)
	}
	needsLong(t)
	for _, end := range []string{"cancelled", "killed"} {
		t.Run(end, func(t *testing.T) {
			listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
			fixture.Check(t, err)
			defer listener.Close()
			c := newTrial(t, fixture.GradleHome(t), fmt.Sprintf(endlessBuild, listener.Addr().(*net.TCPAddr).Port))
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			in := c.Input()
			var running sync.WaitGroup
			running.Go(func() {
				defer listener.Close()
				if end == "cancelled" {
					_, _ = c.Importer.Import(ctx, in)
					return
				}
				child := exec.CommandContext(ctx, os.Args[0], "-test.run=^TestNoDaemonOutlivesTheRun$")
				child.Env = append(os.Environ(), role+"="+c.Root)
				_ = child.Run()
			})
			daemon, err := listener.Accept()
			fixture.Check(t, err)
			defer daemon.Close()
			cancel()
			running.Wait()
			// Left to itself, Gradle would wait ten seconds.
			fixture.Check(t, daemon.SetDeadline(time.Now().Add(8*time.Second)))
			if _, err := daemon.Read(make([]byte, 1)); errors.Is(err, os.ErrDeadlineExceeded) {
				t.Error("the daemon still runs")
			}
		})
	}
}

// wrapperJar takes the wrapper out of the distribution that would write it.
func wrapperJar(t *testing.T) string {
	jar, err := zip.OpenReader(firstMatch(fixture.GradleHome(t), "lib/plugins/gradle-wrapper-main-*.jar"))
	fixture.Check(t, err)
	defer jar.Close()
	content, err := fs.ReadFile(jar, "gradle-wrapper.jar")
	fixture.Check(t, err)
	return string(content)
}

func TestWrapper(t *testing.T) {
	needsLong(t)
	home := fixture.GradleHome(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.URL.Path, "served") {
			http.NotFound(w, r)
			return
		}
		archive := zip.NewWriter(w)
		err := fs.WalkDir(os.DirFS(home), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			header := &zip.FileHeader{Name: path.Join("gradle", name)}
			if entry.IsDir() {
				header.Name += "/"
			}
			to, err := archive.CreateHeader(header)
			if err == nil {
				_, err = io.WriteString(to, readText(filepath.Join(home, name)))
			}
			return err
		})
		if err := errors.Join(err, archive.Close()); err != nil {
			t.Error(err)
		}
	}))
	defer server.Close()
	c := newTrial(t, home, `
-- project/settings.gradle --
-- project/build.gradle --
plugins { id 'java' }
repositories { mavenCentral() }
compileJava.options.compilerArgs << "-Ahome=$gradle.gradleHomeDir"
-- project/src/main/java/A.java --
-- project/gradle/wrapper/gradle-wrapper.properties --
distributionBase=PROJECT
zipStoreBase=PROJECT
distributionPath=.gradle/dists
zipStorePath=.gradle/dists
distributionUrl=`+server.URL+`/absent-9.3.1-bin.zip
`)
	fixture.Write(t, c.Root, "gradle/wrapper/gradle-wrapper.jar", wrapperJar(t))
	c.Check(`has note wrapper-unavailable could not be downloaded
		not gap .
		edit gradle/wrapper/gradle-wrapper.properties: absent => served
		has project/main flags .gradle/dists/served
		not note .`)
	if jar, err := c.Importer.ResolveArtifact(t.Context(), c.Input(), "junit:junit:4.13.2"); filepath.Base(jar) != "junit-4.13.2.jar" {
		t.Errorf("fetched %q, %v", jar, err)
	}
	c.Check(`edit build.gradle: mavenCentral() => throw new GradleException('no good')
		has gap broken-build-file no good
		has diagnostic build.gradle:2
		has project/main guessed`)
}

func TestJDKsThatAGradleRunsOn(t *testing.T) {
	for name, want := range map[string][]int{"gradle-7.4.2-bin": {8, 17}, "gradle-8.5-all": {8, 17, 21}, "gradle-9.3.1-bin": {17, 21, 25}, "custom": {8, 17, 21, 25}} {
		got := slices.DeleteFunc([]int{8, 17, 21, 25}, func(major int) bool {
			return !distribution{version: versionOf(name)}.runsOn(jdtls.JDK{Major: major})
		})
		if !slices.Equal(got, want) {
			t.Errorf("%s runs on %v, want %v", name, got, want)
		}
	}
}
