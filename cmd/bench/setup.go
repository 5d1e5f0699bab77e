package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"jatlas/jdtls"
)

// quickJVM are the flags that suit a JVM that runs for seconds.
var quickJVM = []string{"-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"}

// A bench is one run of the benchmark.
type bench struct {
	ctx    context.Context
	runs   int
	binary string
	// folderGiven is the real project that the user named, or "", and ownCommand
	// the way to compile it, if that is not the usual one.
	folderGiven, ownCommand string
	// taskProjects are folders, between commas, and taskFolder holds their tasks.
	taskProjects, taskFolder string
	verbose                  bool
	// share is the target for the mean size of selections.
	share float64
	// earlier is a binary to compare with, or "".
	earlier string

	// state is a folder from which a later run goes on, or "".
	state       string
	refactoring refactoringOptions

	work   string // a temporary folder
	server string // where JDT.LS is installed
	java   jdtls.JDK
	// home is the JATLAS_HOME whose shared indexes stay from run to run.
	home string
	// large is the project of 500,000 lines, once it has been imported.
	large *project

	rows []row
}

func (b *bench) open() {
	b.work = must(filepath.EvalSymlinks(must(os.MkdirTemp("", "jatlas-bench-"))))
	b.home = must(filepath.Abs(cmp.Or(b.home, b.folder("home"))))
	installer := jdtls.Installer{Dir: filepath.Join(must(os.UserCacheDir()), "jatlas-bench"), JavaHome: os.Getenv("JATLAS_JAVA_HOME")}
	b.server, b.java = must(installer.InstallServer(b.ctx)), must(installer.InstallJava(b.ctx))
	if b.binary == "" {
		b.binary = filepath.Join(b.work, "jatlas")
		// As in a release: with cgo, every start would also load the C library.
		build := b.command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", b.binary, "./cmd/jatlas")
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		timed(build)
	}
	b.binary = must(filepath.Abs(b.binary))
}

func (b *bench) close() {
	if b.large != nil {
		b.large.stop()
	}
	if b.work != "" {
		_ = os.RemoveAll(b.work)
	}
}

// folder makes a new, empty folder.
func (b *bench) folder(name string) string { return must(os.MkdirTemp(b.work, name+"-")) }

// copyOf returns a new copy of a folder.
func (b *bench) copyOf(dir string) string {
	copied := b.folder(filepath.Base(dir))
	check(os.CopyFS(copied, os.DirFS(dir)))
	return copied
}

// corpus is JDT.LS's own plugins.
func (b *bench) corpus() string { return filepath.Join(b.server, "plugins") }

func (b *bench) plugin(name string) string {
	jars := must(filepath.Glob(filepath.Join(b.corpus(), name+"_*.jar")))
	if len(jars) != 1 {
		failf("want one %s in %s, found %v", name, b.corpus(), jars)
	}
	return jars[0]
}

// tool returns the path of a program of the JDK that runs JDT.LS.
func (b *bench) tool(name string) string { return filepath.Join(b.java.Home, "bin", name) }

// dependencies runs a goal of Maven's dependency plugin in dir.
func (b *bench) dependencies(dir, goal string, args ...string) {
	cmd := b.command(append([]string{"mvn", "-B", "-q", "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:" + goal}, args...)...)
	cmd.Dir = dir
	timed(cmd)
}

// pom returns a pom.xml for Java 17 with the given further elements.
func pom(artifact, elements string) string {
	return fmt.Sprintf(`<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>bench</groupId><artifactId>%s</artifactId><version>1</version>
  <properties>
    <maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>
  %s
</project>
`, artifact, elements)
}

func dependency(group, artifact, version string) string {
	return fmt.Sprintf("<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency>", group, artifact, version)
}

func writeFile(dir, name, content string) string {
	path := filepath.Join(dir, name)
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(content), 0o644))
	return path
}
