package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"jatlas/pkg/internal/fixture"
)

const tinySources = `-- src/app/App.java --
package app;
public class App { void run() { step(); } void step() {} }
`

func tinyProject(t *testing.T, more string) string {
	project := fixture.Unpack(t, tinySources+more)
	fixture.Run(t, project, "git", "init", "-q")
	return project
}

func tinyClasses(t *testing.T, project string) string {
	return fixture.Javac(t, filepath.Join(project, "src"))
}

func jatlasIn(t *testing.T, project string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), fixture.Binary(t), args...)
	cmd.Dir, cmd.Env = project, append(os.Environ(), testEnvironment(t)...)
	return cmd
}

// A visitor is a client that starts "jatlas mcp" in a folder.
type visitor struct {
	Command  string     `json:"command"`
	Args     []string   `json:"args"`
	Folder   string     `json:"cwd"`
	Revision string     `json:"revision"`
	Answer   string     `json:"answer"`
	Roots    []string   `json:"roots"`
	Calls    []toolCall `json:"calls"`
}

// visit makes the calls, and returns the questions that were put to the user.
func (v visitor) visit(t *testing.T, calls ...toolCall) (asked []string) {
	t.Helper()
	v.Command, v.Args, v.Calls = fixture.Binary(t), append([]string{"mcp"}, v.Args...), calls
	plan, err := json.Marshal(v)
	fixture.Check(t, err)
	script, err := filepath.Abs(filepath.Join("testdata", "consent.mjs"))
	fixture.Check(t, err)
	node := fixture.Node(t, fixture.NodeModules(t, "@modelcontextprotocol/client@2.6.0"), "node", script, string(plan))
	node.Env, node.Stderr = append(node.Env, testEnvironment(t)...), t.Output()
	out, err := node.Output()
	fixture.Check(t, err)
	var got struct{ Asked, Results []string }
	fixture.Check(t, json.Unmarshal(out, &got))
	for i, c := range calls {
		for _, pattern := range c.want {
			if !regexp.MustCompile(pattern).MatchString(got.Results[i]) {
				t.Errorf("%s %s lacks %s:\n%s", c.Name, c.Arguments, pattern, got.Results[i])
			}
		}
	}
	return got.Asked
}

const (
	notTrusted   = `(?s)not-trusted.*jatlas scan`
	stepsCallers = `{"symbol": "App#step"}`
	stepsCaller  = `App#run\(\)`
)

func TestAnUnnamedFolderIsNotBuilt(t *testing.T) {
	project := tinyProject(t, "")
	classes, _ := json.Marshal(tinyClasses(t, project))
	fixture.Output(t, jatlasIn(t, project, "scan", "--classes", tinyClasses(t, project)))
	visitor{Folder: project}.visit(t,
		call("searchJavaTypes", `{"name": "App", "wait": true}`, `Class app\.App`, notTrusted),
		call("searchJavaTypes", `{"name": "OfSomeLibrary"}`, "Incomplete", notTrusted),
		call("getSourceCodeByFQN", `{"fullyQualifiedName": "app.App"}`, `void step`, notTrusted),
		call("getSourceCodeByFQN", `{"fullyQualifiedName": "org.some.Library"}`, notTrusted),
		call("searchJavaTypes", `{"name": "ArrayList"}`, `java\.util\.ArrayList`, notTrusted),
		call("analyzeCallGraph", `{"command": "scan", "inputDir": `+string(classes)+`}`, `"complete":true`),
		call("findReferences", stepsCallers, notTrusted),
		call("getDiagnostics", `{}`, notTrusted),
		call("previewRename", `{"symbol": "App#step", "newName": "go"}`, notTrusted),
	)
	visitor{Folder: project}.visit(t,
		call("traceCalls", stepsCallers, "Incomplete", notTrusted),
		call("describeSymbol", stepsCallers, notTrusted),
		call("listEntryPoints", `{}`, notTrusted),
		call("analyzeImpact", `{"format": "maven"}`, notTrusted),
		call("runTests", `{"all": true}`, notTrusted),
		call("checkProject", `{"format": "sarif"}`, notTrusted),
		call("analyzeUpgrade", `{"old": "a:b:1", "new": "a:b:2"}`, notTrusted),
		call("analyzeCallGraph", `{"command": "callers", "className": "App"}`, `"complete":false`, notTrusted),
	)

	// A command that the user types holds for later clients.
	fixture.Output(t, jatlasIn(t, project, "scan"))
	visitor{Folder: project}.visit(t, call("traceCalls", stepsCallers, stepsCaller))
}

func TestTheUserIsAskedOnce(t *testing.T) {
	for _, revision := range []string{"", "2026-07-28"} {
		project := tinyProject(t, "")
		for _, turn := range []struct {
			answer, want string
			asked        int
		}{{"decline", notTrusted, 1}, {"accept", stepsCaller, 1}, {"decline", stepsCaller, 0}} {
			callers := call("traceCalls", stepsCallers, turn.want)
			asked := visitor{Folder: project, Revision: revision, Answer: turn.answer}.visit(t, callers, callers)
			if len(asked) != turn.asked || len(asked) > 0 && !strings.Contains(asked[0], filepath.Base(project)) {
				t.Errorf("revision %q, %+v: the user was asked %q", revision, turn, asked)
			}
		}
	}
}

func TestTheClientsRootsAreServedAndNotTrusted(t *testing.T) {
	outside, one, other := t.TempDir(), tinyProject(t, ""), tinyProject(t, "-- src/app/Other.java --\npackage app; class Other {}\n")
	visitor{Folder: outside}.visit(t, call("searchJavaTypes", `{"name": "App"}`, `^Bad request \(no-project\)`, "jatlas mcp /path"))
	inOther, _ := json.Marshal(map[string]string{"name": "Other", "project": other})
	for _, revision := range []string{"", "2026-07-28"} {
		visitor{Folder: outside, Revision: revision, Roots: []string{outside, one}}.visit(t,
			call("searchJavaTypes", `{"name": "App"}`, `Class app\.App`, notTrusted),
			call("searchJavaTypes", string(inOther), "no-project"))
		asked := visitor{Folder: outside, Revision: revision, Roots: []string{one, other}, Answer: "decline"}.visit(t,
			call("searchJavaTypes", `{"name": "App"}`, "several projects"),
			call("searchJavaTypes", string(inOther), `Class app\.Other`, notTrusted))
		if len(asked) != 1 || !strings.Contains(asked[0], other) {
			t.Errorf("revision %q: the user was asked %q", revision, asked)
		}
	}
	// The folder that the server starts in is the default among the roots.
	visitor{Folder: other, Roots: []string{one, other}}.visit(t, call("searchJavaTypes", `{"name": "Other"}`, `Class app\.Other`))
}

func TestAScanLetsTheBuildRun(t *testing.T) {
	visitor{Folder: tinyProject(t, "")}.visit(t,
		call("traceCalls", stepsCallers, notTrusted),
		call("analyzeCallGraph", `{"command": "scan"}`, `"complete":true`),
		call("traceCalls", stepsCallers, stepsCaller),
	)
}

func TestClassesObeyNoMavenSettingOfTheCheckout(t *testing.T) {
	var requests atomic.Int32
	repository := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.NotFound(w, r)
	}))
	defer repository.Close()
	project := tinyProject(t, fmt.Sprintf(`-- jatlas.toml --
[import]
maven_settings = "own.xml"
-- .mvn/maven.config --
--settings=own.xml
-- own.xml --
<settings><localRepository>%s</localRepository>
<mirrors><mirror><id>own</id><mirrorOf>*</mirrorOf><url>%s</url></mirror></mirrors></settings>
`, t.TempDir(), repository.URL))
	cmd := jatlasIn(t, project, "upgrade", fixture.Lang3, fixture.Lang3, "--classes", tinyClasses(t, project))
	cmd.Env = append(cmd.Env, "MAVEN_ARGS=-gs own.xml")
	if out, err := cmd.CombinedOutput(); err != nil || requests.Load() > 0 {
		t.Errorf("%d requests went to the checkout's repository; %v:\n%s", requests.Load(), err, out)
	}
}

func TestClassesRunNoProgramThatGitIsGiven(t *testing.T) {
	project, ran := tinyProject(t, "-- .gitattributes --\n*.java filter=own diff=own\n"), filepath.Join(t.TempDir(), "ran")
	fixture.Run(t, project, "git", "add", ".")
	fixture.Run(t, project, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Start")
	program := filepath.Join(project, ".git", "hooks", "post-index-change")
	fixture.Write(t, project, ".git/hooks/post-index-change", "#!/bin/sh\necho \"$0 $*\" >>'"+ran+"'\n")
	fixture.Check(t, os.Chmod(program, 0o755))
	for _, key := range []string{"core.fsmonitor", "filter.own.clean", "filter.own.smudge", "diff.own.textconv", "diff.external"} {
		fixture.Run(t, project, "git", "config", key, program+" "+key)
	}
	// At the same size, git must read the file to know that it has changed.
	fixture.Write(t, project, "src/app/App.java", "package app;\npublic class App { void run() { stop(); } void stop() {} }\n")
	out, _ := jatlasIn(t, project, "impact", "--classes", tinyClasses(t, project)).CombinedOutput()
	if programs, err := os.ReadFile(ran); err == nil || !strings.Contains(string(out), "App#stop") {
		t.Errorf("git ran %q, and the answer is:\n%s", programs, out)
	}
}

func TestAClientsBaselineIsNoOtherFile(t *testing.T) {
	project := tinyProject(t, "-- Empty.java --\n-- notes.txt --\nmine\n")
	classes := tinyClasses(t, project)
	fixture.Check(t, os.Symlink("src", filepath.Join(project, "alias")))
	fixture.Check(t, os.Symlink("src/New.java", filepath.Join(project, "dangling.baseline")))
	update := func(name, want string) toolCall {
		return call("checkProject", `{"updateBaseline": true, "baseline": "`+name+`"}`, want)
	}
	var refused []toolCall
	for _, name := range []string{
		"New.java", "src/app/New.java", "Empty.java", "notes.txt", "pom.xml", "jatlas.toml", "lombok.config", "gradlew", ".gitignore",
		".mvn/jvm.config", ".git/hooks/pre-commit", "src/a.baseline", "alias/a.baseline", "pom.xml/a.baseline", "dangling.baseline",
	} {
		refused = append(refused, update(name, "^Bad request"))
	}
	client := visitor{Args: []string{project, "--classes", classes}, Folder: project}
	status := func() string { return fixture.Run(t, project, "git", "status", "--short", "--untracked-files=all") }
	before := status()
	if client.visit(t, refused...); status() != before {
		t.Errorf("the checkout has changed:\n%s", status())
	}
	client.visit(t, update("ci/jatlas.baseline", "^No "), update("ci/jatlas.baseline", "^No "),
		call("checkProject", `{"baseline": "ci/jatlas.baseline"}`, "^No "))
}

func TestThePanelGivesOutNoSettings(t *testing.T) {
	settings := []string{
		".mvn/settings.xml", "settings.xml", "pom.xml", "gradle.properties", ".env", "src/main/resources/context.xml",
		"src/main/resources/application.properties",
	}
	project := tinyProject(t, "-- "+strings.Join(settings, " --\n<password>hunter2</password>\n-- ")+" --\n<password>hunter2</password>\n")
	classes := tinyClasses(t, project)
	fixture.Check(t, os.Symlink("../../.mvn/settings.xml", filepath.Join(project, "src", "app", "Linked.java")))
	ui := strings.TrimSuffix(serve(t, project, "--classes", classes), "mcp") + "ui/"
	page := func(address string) string {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, ui+address, nil)
		fixture.Check(t, err)
		request.Header.Set("Jatlas-Panel", "1")
		response, err := http.DefaultClient.Do(request)
		fixture.Check(t, err)
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		fixture.Check(t, err)
		return string(text)
	}
	for _, file := range append(settings, "src/app/Linked.java") {
		if strings.Contains(page("search?file="+url.QueryEscape(file))+page("search?type="+url.QueryEscape(file)), "hunter2") {
			t.Errorf("%s is given out", file)
		}
	}
	if !strings.Contains(page("search?file=src/app/App.java"), "step") {
		t.Error("source is not given out")
	}
	if !strings.Contains(page("?client=Claude+Desktop"), "--classes") {
		t.Error("the entry that starts a server of its own lacks --classes")
	}
}
