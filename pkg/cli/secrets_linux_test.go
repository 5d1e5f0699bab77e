package cli

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"jatlas/pkg/internal/fixture"
)

// Every made-up credential begins with "planted", and goes on with its place.
var planted = regexp.MustCompile(`.{0,80}planted[A-Z][\w-]*`)

// A leakHunt runs the binary on a project, and searches all that it shows.
type leakHunt struct {
	scratchProject
	repository string // host and port of a server that has nothing
	commands   map[string]bool
}

func newLeakHunt(t *testing.T, archive string, variables ...string) *leakHunt {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	t.Cleanup(server.Close)
	h := &leakHunt{repository: server.Listener.Addr().String(), commands: map[string]bool{}}
	fill := strings.NewReplacer("@HOST@", h.repository).Replace
	h.scratchProject = newScratchProject(t, fill(archive))
	h.env = append(h.env, "HOME="+filepath.Join(h.dir, "home"), "GRADLE_USER_HOME="+filepath.Join(h.dir, "home", ".gradle"))
	for _, variable := range variables {
		h.env = append(h.env, fill(variable))
	}
	return h
}

// noteChildren records the command lines of the processes below pid.
func (h *leakHunt) noteChildren(pid string) {
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			line, _ := os.ReadFile("/proc/" + child + "/cmdline")
			h.commands[strings.ReplaceAll(string(line), "\x00", " ")] = true
			h.noteChildren(child)
		}
	}
}

func (h *leakHunt) run(args ...string) string {
	var out bytes.Buffer
	cmd := h.command(args...)
	cmd.Stdout, cmd.Stderr = &out, &out
	fixture.Check(h.t, cmd.Start())
	ended, ticker := make(chan struct{}), time.NewTicker(250*time.Millisecond)
	defer ticker.Stop()
	var waiter sync.WaitGroup
	defer waiter.Wait()
	waiter.Go(func() { _ = cmd.Wait(); close(ended) }) // Most of these commands are meant to fail.
	for {
		select {
		case <-ticker.C:
			h.noteChildren(fmt.Sprint(cmd.Process.Pid))
		case <-ended:
			h.search("the output of "+strings.Join(args, " "), out.String())
			return out.String()
		}
	}
}

func (h *leakHunt) search(place, text string) {
	if found := planted.FindAllString(text, 3); found != nil {
		h.t.Errorf("%s has %q", place, found)
	}
}

// finish searches the logs and the command lines, of which one must have program.
func (h *leakHunt) finish(program string) {
	seen, logs := false, 0
	for line := range h.commands {
		h.search("a command line", line)
		seen = seen || strings.Contains(line, program)
	}
	for _, file := range h.cacheFiles() {
		if strings.Contains(filepath.Base(file), ".log") {
			text, err := os.ReadFile(file)
			fixture.Check(h.t, err)
			h.search(file, string(text))
			logs++
		}
		if info, err := os.Stat(file); err == nil && strings.HasSuffix(file, ".args") && info.Mode().Perm() != 0o600 {
			h.t.Errorf("%s has mode %v", file, info.Mode())
		}
	}
	if !seen || logs == 0 {
		h.t.Errorf("the search was empty: %d logs, and %s seen: %v", logs, program, seen)
	}
}

// cacheFiles lists what the cache holds for this project.
func (h *leakHunt) cacheFiles() (files []string) {
	logs, _ := filepath.Glob(filepath.Join(fixture.SharedHome(h.t), "projects", "*", "logs", "jatlas.log"))
	for _, log := range logs {
		if text, _ := os.ReadFile(log); bytes.Contains(text, []byte(h.dir)) {
			files = append(files, fixture.Files(h.t, filepath.Dir(filepath.Dir(log)), "")...)
		}
	}
	return files
}

func TestMavenSecretsStayHidden(t *testing.T) {
	h := newLeakHunt(t, callingSources+`
-- project/pom.xml --
<project><modelVersion>4.0.0</modelVersion>
  <parent><groupId>absent</groupId><artifactId>parent</artifactId><version>1</version><relativePath/></parent>
  <artifactId>a</artifactId>
  <repositories>
    <repository><id>central</id><url>http://ann:plantedInPom@@HOST@/m2</url></repository>
    <repository><id>by-path</id><url>http://@HOST@/plantedInServer/plantedInEnvironment/plantedInConfig</url></repository>
  </repositories>
</project>
-- project/.mvn/maven.config --
-Ddeploy.token=plantedInConfig
-- project/.mvn/jvm.config --
-Djvm.setting=plantedInJvmConfig
-- home/.mavenrc --
MAVEN_OPTS="$MAVEN_OPTS -Duser.home=$HOME -Drc.setting=plantedInMavenrc"
-- home/.m2/settings.xml --
<settings>
  <localRepository>${env.HOME}/repository</localRepository>
  <servers><server><id>by-path</id><username>ann</username><password>plantedInServer</password></server></servers>
  <proxies><proxy><active>false</active><host>127.0.0.1</host><password>plantedInProxy</password></proxy></proxies>
  <profiles><profile><id>p</id><activation><activeByDefault>true</activeByDefault></activation>
    <repositories><repository><id>central</id><url>http://plantedInSettingsURL@@HOST@/m2</url></repository></repositories>
    <pluginRepositories><pluginRepository><id>central</id><url>http://plantedInSettingsURL@@HOST@/plugins</url></pluginRepository></pluginRepositories>
  </profile></profiles>
</settings>
`, "MAVEN_OPTS=-Dhttp.proxyPassword=plantedInOpts -Dopts.setting=plantedUnnamed", "MAVEN_ARGS=-Dargs.password=plantedInArgs",
		"JAVA_TOOL_OPTIONS=-Dtool.password=plantedInToolOptions", "REPO_TOKEN=plantedInEnvironment",
		"https_proxy=http://ann:plantedInProxyVariable@@HOST@")
	if out := h.run("callers", "B#work"); !strings.Contains(out, h.repository) || !strings.Contains(out, "A#run") {
		t.Errorf("the answer does not name the repository and the caller:\n%s", out)
	}
	for _, command := range []string{"status", "status --json", "scan --json", "check --format sarif", "check --format junit", "check --format github"} {
		if out := h.run(strings.Fields(command + " --offline")...); !strings.Contains(out, h.repository) {
			t.Errorf("%s does not name the repository:\n%s", command, out)
		}
	}
	if out := h.run("upgrade", "absent:library:1", "absent:library:2"); !strings.Contains(out, h.repository) {
		t.Errorf("upgrade does not name the repository:\n%s", out)
	}
	if out := h.run("source", "a.A", "--offline"); !strings.Contains(out, "https://ann:inTheSource@repo.invalid") {
		t.Errorf("source is not exact:\n%s", out)
	}
	h.finish("maven")
}

func TestGradleSecretsStayHidden(t *testing.T) {
	h := newLeakHunt(t, callingSources+`
-- project/settings.gradle --
rootProject.name = 'a'
-- project/build.gradle --
plugins { id 'java' }
throw new GradleException("refused ${nexusPassword}, ${repoToken} and ${deployPassword} at http://@HOST@/m2?access_token=" + 'planted' + 'InScript')
-- project/gradle.properties --
org.gradle.jvmargs=`+strings.Join(fixture.QuickJVM, " ")+`
systemProp.http.proxyPassword=plantedInSystemProp
systemProp.project.setting=plantedUnnamed
nexusPassword = plantedInProperties
-- home/.gradle/gradle.properties --
systemProp.https.proxyPassword=plantedInUserSystemProp
repoToken=plantedInUserProperties
`, "GRADLE_HOME="+fixture.GradleHome(t), "GRADLE_OPTS=-Dopts.setting=plantedInOpts", "ORG_GRADLE_PROJECT_deployPassword=plantedInEnvironment")
	if out := h.run("callers", "B#work"); !strings.Contains(out, "refused ***, *** and *** at") || !strings.Contains(out, "A#run") {
		t.Errorf("the answer does not give the cause and the caller:\n%s", out)
	}
	h.run("status", "--json")
	h.finish("GradleDaemon")
}
