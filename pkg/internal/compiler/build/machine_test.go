package build

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/java/archive"
)

func onlyWhenLong(t *testing.T) {
	if !fixture.Long() {
		t.Skip("slow; set JATLAS_TEST_LONG=1")
	}
}

// pomWith returns the pom of a module called "one".
func pomWith(release, rest string) string {
	return "<project><modelVersion>4.0.0</modelVersion><groupId>sample</groupId><artifactId>one</artifactId><version>1</version>" +
		"<properties><maven.compiler.source>" + release + "</maven.compiler.source><maven.compiler.target>" + release + "</maven.compiler.target></properties>" +
		rest + "</project>"
}

func mainPrinting(expression string) string {
	return "public class Main { public static void main(String[] args) { System.out.println(" + expression + "); } }"
}

// jdkTrusting returns a JDK that is Java 17 but for one more trusted certificate.
func jdkTrusting(t *testing.T, certificate []byte) string {
	home, original := t.TempDir(), fixture.JDK(t, "17")
	for _, dir := range []string{".", "lib", "lib/security"} {
		entries, err := os.ReadDir(filepath.Join(original, dir))
		fixture.Check(t, err)
		fixture.Check(t, os.MkdirAll(filepath.Join(home, dir), 0o755))
		for _, entry := range entries {
			if name := entry.Name(); !slices.Contains([]string{"lib", "security", "cacerts"}, name) {
				fixture.Check(t, os.Symlink(filepath.Join(original, dir, name), filepath.Join(home, dir, name)))
			}
		}
	}
	copyFile(t, filepath.Join(original, "lib/security/cacerts"), home, "lib/security/cacerts")
	fixture.Write(t, home, "private.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
	fixture.Run(t, home, filepath.Join(original, "bin", "keytool"), "-importcert", "-noprompt", "-alias", "private",
		"-file", "private.pem", "-keystore", "lib/security/cacerts", "-storepass", "changeit")
	return home
}

// A dependency comes from a mirror that settings.xml names, behind a password and
// a certificate that only the user's JDK trusts.
func TestPrivateRepository(t *testing.T) {
	version := fmt.Sprint(time.Now().UnixNano())
	served, base := t.TempDir(), "jatlas-test/vendor/"+version+"/vendor-"+version
	fixture.Write(t, served, base+".pom", "<project><modelVersion>4.0.0</modelVersion><groupId>jatlas-test</groupId><artifactId>vendor</artifactId><version>"+version+"</version></project>")
	vendorJar(t, served, base+".jar", "private")
	fixture.Write(t, served, base+"-sources.jar", fixture.Zip(t, "vendor/Vendor.java", "// the source"))
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "made-up" {
			w.Header().Set("WWW-Authenticate", `Basic realm="repository"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.FileServer(http.Dir(served)).ServeHTTP(w, r)
	}))
	defer server.Close()

	p := open(t, t.TempDir())
	t.Setenv("JAVA_HOME", jdkTrusting(t, server.Certificate().Raw))
	p.write("jatlas.toml", "[import]\nmaven_settings = 'settings.xml'")
	p.write("settings.xml", "<settings><mirrors><mirror><id>ours</id><mirrorOf>vendor</mirrorOf><url>"+server.URL+"</url></mirror></mirrors>"+
		"<servers><server><id>ours</id><username>test</username><password>made-up</password></server></servers></settings>")
	p.write("pom.xml", pomWith("17", "<repositories><repository><id>vendor</id><url>file:/nowhere</url></repository></repositories>"+
		"<dependencies><dependency><groupId>jatlas-test</groupId><artifactId>vendor</artifactId><version>"+version+"</version></dependency></dependencies>"))
	p.write("src/main/java/Main.java", mainPrinting("vendor.Vendor.TEXT"))
	result := p.whole()
	p.run(result, "one", "Main", "private")
	library := result.Modules[0].Classpath[1]
	defer os.RemoveAll(filepath.Dir(library.Path))

	if p.offline = true; p.SourcesJar(t.Context(), p.input(), library) != "" {
		t.Error("a sources jar was fetched offline")
	}
	p.offline = false
	_, err := archive.ReadEntry(p.SourcesJar(t.Context(), p.input(), library), "vendor/Vendor.java")
	fixture.Check(t, err)

	t.Log("a jar that is rebuilt in the repository is compiled against")
	vendorJar(t, filepath.Dir(library.Path), filepath.Base(library.Path), "rebuilt")
	if p.isCurrent() {
		t.Error("the new jar went unnoticed")
	}
	if fixture.Long() {
		p.run(p.whole(), "one", "Main", "rebuilt")
	}
}

func TestShopClasspathIsMavens(t *testing.T) {
	onlyWhenLong(t)
	shop := fixture.Shop(t)
	p := open(t, shop.Dir)
	var libraries []string
	for _, entry := range p.module(p.whole(), "web").TestClasspath {
		if entry.Module == "" {
			libraries = append(libraries, entry.Path)
		}
	}
	if diff := cmp.Diff(shop.Classpath, libraries); diff != "" {
		t.Errorf("(-Maven +ours):\n%s", diff)
	}
}

func TestOtherJDKs(t *testing.T) {
	onlyWhenLong(t)
	for _, c := range []struct {
		name, level, home, server, expression string
		release                               int
	}{
		{"Java 8", "1.6", "8", "25", `javax.xml.bind.DatatypeConverter.parseInt("8")`, 8}, // gone since 11
		{"newer than the server's", "25", "17", "21", `java.lang.classfile.ClassFile.JAVA_25_VERSION - 44`, 25},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := open(t, t.TempDir())
			t.Setenv("JAVA_HOME", fixture.JDK(t, c.home))
			t.Setenv("JAVA_HOME_25", fixture.JDK(t, "25"))
			t.Setenv("JATLAS_JAVA_HOME", fixture.JDK(t, c.server))
			p.write("pom.xml", pomWith(c.level, ""))
			p.write("src/main/java/Main.java", mainPrinting(c.expression))
			result := p.whole()
			if archive.JDKRelease(result.JDK) != c.release {
				t.Errorf("the JDK is %s", result.JDK)
			}
			p.run(result, "one", "Main", fmt.Sprint(c.release))
		})
	}
}

// A plain folder with an old Lombok lies around a Maven build, whose second
// module cannot be imported.
func TestMixedFolder(t *testing.T) {
	onlyWhenLong(t)
	p := open(t, t.TempDir())
	copyFile(t, fixture.Artifact(t, "org.projectlombok:lombok:1.18.26"), p.root, "lib/lombok.jar")
	p.write("Main.java", "@lombok.Value "+strings.Replace(mainPrinting("new Main(3).getSize()"), "{", "{ int size;", 1))
	p.write("one/pom.xml", pomWith("17", ""))
	p.write("one/src/main/java/Main.java", mainPrinting("1"))
	p.write("two/pom.xml", "<project><modelVersion>4.0.0</modelVersion><groupId>sample</groupId><artifactId>two</artifactId><version>1</version><packaging>unknown</packaging></project>")
	p.write("two/src/main/java/Two.java", "class Two {}")
	result := p.build()
	wantNotes(t, result.Gaps, "module-not-imported", "two", "build-problem", "Unknown packaging")
	p.run(result, filepath.Base(p.root), "Main", "3")
	p.run(result, "one", "Main", "1")
}

func TestParentThatCannotBeFound(t *testing.T) {
	onlyWhenLong(t)
	p := open(t, t.TempDir())
	p.offline = true
	p.write("pom.xml", pomWith("17", "<parent><groupId>sample</groupId><artifactId>absent</artifactId><version>1</version></parent>"))
	p.write("src/main/java/Main.java", mainPrinting("1"))
	result := p.build()
	wantNotes(t, result.Gaps, "import-failed", "sample:absent")
	p.run(result, filepath.Base(p.root), "Main", "1")
}
