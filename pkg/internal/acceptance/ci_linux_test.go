package acceptance

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"jatlas/pkg/internal/fixture"
)

// ciExample returns the YAML under a heading of docs/ci.md.
func ciExample(t *testing.T, heading string) []byte {
	page, err := os.ReadFile(filepath.Join(fixture.Repo(), "docs", "ci.md"))
	fixture.Check(t, err)
	match := regexp.MustCompile("(?s)\n## " + heading + "\n.*?```yaml\n(.*?)```").FindSubmatch(page)
	if match == nil {
		t.Fatalf("there is no example under %q", heading)
	}
	return match[1]
}

func TestWorkflowPassesActionlint(t *testing.T) {
	t.Parallel()
	bin, dir := filepath.Join(fixture.Conda(t, "actionlint=1.7.12", "shellcheck"), "bin"), t.TempDir()
	fixture.Write(t, dir, "jatlas.yml", string(ciExample(t, "GitHub Actions")))
	fixture.Run(t, dir, filepath.Join(bin, "actionlint"), "-shellcheck", filepath.Join(bin, "shellcheck"), "jatlas.yml")
}

// A runner stands for a CI service's machine. Unless checks run whole, it has jatlas
// installed and the JDK indexed, and each of its clones has the same path.
type runner struct {
	t                 *testing.T
	origin, dir, temp string
	env               []string
}

// pullRequest returns a repository with the refs that both services keep for a request to merge into main.
func pullRequest(t *testing.T) string {
	archive, err := os.ReadFile(filepath.Join("testdata", "ci", "project.txtar"))
	fixture.Check(t, err)
	origin := &project{t: t, dir: fixture.Unpack(t, string(archive))}
	git := func(line string) {
		fixture.Run(t, origin.dir, "git", strings.Fields("-c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false "+line)...)
	}
	fixture.Commit(t, origin.dir)
	git("branch -M main")
	git("checkout -q -b topic")
	origin.replace("src/main/java/p/Half.java", "a / 2", "Twice.of(a) / 4")
	fixture.Commit(t, origin.dir)
	git("update-ref refs/merge-requests/1/head HEAD")
	git("checkout -q --detach main")
	git("merge -q --no-ff -m merge topic")
	git("update-ref refs/pull/1/merge HEAD")
	return origin.dir
}

func newRunner(t *testing.T, origin, dir string) *runner {
	r := &runner{t: t, origin: origin, dir: dir, temp: t.TempDir()}
	path := []string{filepath.Join(r.temp, "bin"), filepath.Dir(fixture.Maven(t, dir).Path), os.Getenv("PATH")}
	r.env = append(fixture.Maven(t, dir).Env, "CI=true", "HOME="+r.temp, "GOBIN="+path[0], "JDTLS_HOME="+fixture.JDTLS(t),
		"JATLAS_REPOSITORY=file://"+fixture.Repo(), "PATH="+strings.Join(path, ":"))
	// Go keeps its settings and caches below HOME.
	for _, name := range []string{"GOENV", "GOCACHE", "GOMODCACHE", "GOPATH"} {
		r.env = append(r.env, name+"="+strings.TrimSpace(fixture.Run(t, "", "go", "env", name)))
	}
	// So does Maven, for whoever asks HOME and not the system.
	home, err := os.UserHomeDir()
	fixture.Check(t, err)
	if settings, err := os.ReadFile(filepath.Join(home, ".m2", "settings.xml")); err == nil {
		fixture.Write(t, r.temp, ".m2/settings.xml", string(settings))
	}
	return r
}

// clone fetches into an empty repository and detaches at a ref, as both services do.
func (r *runner) clone(ref string, initFlags ...string) {
	fixture.Check(r.t, os.RemoveAll(r.dir))
	fixture.Run(r.t, "", "git", slices.Concat([]string{"init", "-q"}, initFlags, []string{r.dir})...)
	fixture.Run(r.t, r.dir, "git", "remote", "add", "origin", "file://"+r.origin)
	fixture.Run(r.t, r.dir, "git", "fetch", "-q", "origin", "+refs/heads/*:refs/remotes/origin/*", "+"+ref+":refs/remotes/request")
	fixture.Run(r.t, r.dir, "git", "checkout", "-q", "--force", "--detach", "refs/remotes/request")
}

// preinstall stands for a step that builds jatlas into a folder.
func (r *runner) preinstall(dir string) {
	fixture.Check(r.t, os.MkdirAll(dir, 0o755))
	fixture.Check(r.t, os.Symlink(fixture.Binary(r.t), filepath.Join(dir, "jatlas")))
}

func (r *runner) run(script string, wantCode int) string {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), "bash", "-e", "-c", script)
	cmd.Dir, cmd.Env = r.dir, r.env
	if !fixture.Long() {
		cmd.Env = append(slices.Clone(r.env), "JATLAS_HOME="+fixture.SharedHome(r.t))
	}
	out, _ := cmd.CombinedOutput()
	if code := cmd.ProcessState.ExitCode(); code != wantCode {
		r.t.Fatalf("%s\nexits with %d, want %d:\n%s", script, code, wantCode, out)
	}
	return string(out)
}

func (r *runner) expectOnlyAffectedTests(log string) {
	r.t.Helper()
	if !strings.Contains(log, "Running p.HalfTest") || strings.Contains(log, "TwiceTest") {
		r.t.Errorf("the tests that ran are not just the affected one:\n%s", log)
	}
}

func (r *runner) expectReport(file string) {
	r.t.Helper()
	report, err := os.ReadFile(file)
	if err != nil || !json.Valid(report) || !strings.Contains(string(report), "half-stands-alone") || !strings.Contains(string(report), `"src/main/java/p/Half.java"`) {
		r.t.Errorf("the report is %s, %v", report, err)
	}
}

func TestCIExamplesRunAsWritten(t *testing.T) {
	t.Parallel()
	origin, dir := pullRequest(t), filepath.Join(t.TempDir(), "app")
	t.Run("GitHub", func(t *testing.T) { newRunner(t, origin, dir).runGitHub() })
	t.Run("GitLab", func(t *testing.T) { newRunner(t, origin, dir).runGitLab() })
}

func (r *runner) runGitHub() {
	var workflow struct {
		Jobs map[string]struct {
			Steps []struct {
				Name, Run string
				With      map[string]any
			}
		}
	}
	fixture.Check(r.t, yaml.Unmarshal(ciExample(r.t, "GitHub Actions"), &workflow))
	r.clone("refs/pull/1/merge")
	r.env = append(r.env, "RUNNER_TEMP="+r.temp, "GITHUB_BASE_REF=main")
	for _, name := range []string{"GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"} {
		r.env = append(r.env, name+"="+filepath.Join(r.temp, name))
	}
	written := func(name string) string {
		text, _ := os.ReadFile(filepath.Join(r.temp, name))
		return string(text)
	}
	var log, check, uploaded string
	for _, step := range workflow.Jobs["jatlas"].Steps {
		switch file, uploads := step.With["sarif_file"].(string); {
		case uploads:
			uploaded = strings.Replace(file, "${{ runner.temp }}", r.temp, 1)
		case step.Name == "Install jatlas" && !fixture.Long():
			r.preinstall(filepath.Join(r.temp, "bin"))
		case step.Name == "Check the rules":
			check = step.Run
			r.run(check, 1)
		case step.Run != "":
			log += r.run(step.Run, 0)
			r.env = append(r.env, strings.Fields(written("GITHUB_ENV"))...)
		}
	}
	r.expectOnlyAffectedTests(log)
	r.expectReport(uploaded)
	if summary := written("GITHUB_STEP_SUMMARY"); !strings.Contains(summary, "HalfTest") || written("GITHUB_OUTPUT") != "reported=true\n" {
		r.t.Errorf("the outputs are %q, and the summary is %q", written("GITHUB_OUTPUT"), summary)
	}

	fixture.Write(r.t, r.temp, "GITHUB_OUTPUT", "")
	fixture.Write(r.t, r.dir, "jatlas.toml", "[nonsense]\n")
	if r.run(check, 2); written("GITHUB_OUTPUT") != "" {
		r.t.Error("an empty report would be uploaded")
	}
}

func (r *runner) runGitLab() {
	var jobs map[string]struct {
		Extends   string
		Variables map[string]string
		Before    []string `yaml:"before_script"`
		Script    []string
		After     []string `yaml:"after_script"`
		Artifacts struct{ Reports map[string]string }
	}
	fixture.Check(r.t, yaml.Unmarshal(ciExample(r.t, "GitLab"), &jobs))
	r.env = append(r.env, "CI_PROJECT_DIR="+r.dir, "CI_MERGE_REQUEST_DIFF_BASE_SHA="+strings.TrimSpace(fixture.Run(r.t, r.origin, "git", "rev-parse", "main")))
	run := func(name string, wantCode int) string {
		job, shared := jobs[name], jobs[jobs[name].Extends]
		for variable, value := range shared.Variables {
			r.env = append(r.env, variable+"="+strings.ReplaceAll(value, "$CI_PROJECT_DIR", r.dir))
		}
		// Each job has a machine of its own, and so its own /tmp.
		script := strings.ReplaceAll(strings.Join(slices.Concat(shared.Before, job.Script), "\n"), "/tmp/", r.temp+"/")
		log := r.run("set -o pipefail\n"+script, wantCode)
		r.run(strings.Join(job.After, "\n"), 0)
		return log
	}
	// The runner's template has no info folder. Only the artifact passes from job to job.
	artifact, kept := filepath.Join(r.dir, ".cache", "bin"), filepath.Join(r.temp, "artifact")
	clone := func() { r.clone("refs/merge-requests/1/head", "--template", r.t.TempDir()) }
	if clone(); fixture.Long() {
		run("install-jatlas", 0)
	} else {
		r.preinstall(artifact)
	}
	nextJob := func() {
		fixture.Check(r.t, os.Rename(artifact, kept))
		clone()
		fixture.Check(r.t, os.MkdirAll(filepath.Dir(artifact), 0o755))
		fixture.Check(r.t, os.Rename(kept, artifact))
	}
	nextJob()
	r.expectOnlyAffectedTests(run("affected-tests", 0))
	nextJob()
	run("check-rules", 1)
	report := filepath.Join(r.dir, jobs["check-rules"].Artifacts.Reports["codequality"])
	r.expectReport(report)

	fixture.Write(r.t, r.dir, "jatlas.toml", "[nonsense]\n")
	run("check-rules", 2)
	if _, err := os.Stat(report); err == nil {
		r.t.Error("an empty report would be uploaded")
	}
}
