package acceptance

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/notice"
)

// By default, one of the projects that share a prefix runs.
func TestProjects(t *testing.T) {
	files := fixture.Files(t, filepath.Join(fixture.Repo(), "testdata", "projects"), ".txtar")
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
	taken := map[string]int{}
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".txtar")
		kind, _, _ := strings.Cut(name, "-")
		if taken[kind]++; taken[kind] > 1 && !fixture.Long() {
			continue
		}
		t.Run(name, func(t *testing.T) {
			archive, err := os.ReadFile(file)
			fixture.Check(t, err)
			p := open(t, string(archive))
			steps := strings.Split(strings.TrimSpace(string(txtar.Parse(archive).Comment)), "\n")[1:]
			if len(steps) == 0 {
				t.Fatal("the header has no step")
			}
			for _, step := range steps {
				p.follow(step)
			}
		})
	}
}

func (p *project) follow(step string) {
	p.t.Log(step)
	verb, rest, _ := strings.Cut(step, " ")
	switch verb {
	case "clean":
		if scan := p.ask("scan"); !scan.Complete {
			p.t.Errorf("scan is incomplete: %v", scan.Notes)
		}
		if found := p.ask("diagnostics"); found.Failing > 0 || !found.Complete {
			p.t.Errorf("diagnostics finds %v, with the notes %v", found.Diagnostics, found.Notes)
		}
	case "call", "reach", "flagged":
		caller, callee, _ := strings.Cut(rest, " -> ")
		depth := "1"
		if verb == "reach" {
			depth = "0"
		}
		found := p.ask("callers", callee, "--depth", depth)
		listed := slices.ContainsFunc(found.Calls, func(c call) bool { return strings.HasPrefix(c.Caller, caller+"(") })
		if holds := listed && found.Complete || verb == "flagged" && !found.Complete; !holds {
			p.t.Errorf("%s: the callers are %v, complete is %t, and the notes are %v", step, found.Calls, found.Complete, found.Notes)
		}
	case "stale":
		if found := p.ask("callers", rest); found.Complete || !found.hasNote("stale-bytecode") {
			p.t.Errorf("%s: complete is %t, and the notes are %v", step, found.Complete, found.Notes)
		}
	case "noted", "unnoted":
		code, command, _ := strings.Cut(rest, " by ")
		if found := p.ask(strings.Fields(command)...); found.hasNote(code) != (verb == "noted") {
			p.t.Errorf("%s: the notes are %v", step, found.Notes)
		}
	case "uncalled":
		if found := p.ask("callers", rest); len(found.Calls) > 0 || !found.Complete {
			p.t.Errorf("%s: the callers are %v, and the notes are %v", step, found.Calls, found.Notes)
		}
	case "edit":
		file, change, _ := strings.Cut(rest, ": ")
		old, replacement, _ := strings.Cut(change, " => ")
		p.replace(file, old, replacement)
	case "fails", "passes":
		arguments := strings.Fields(p.print("impact", "--format", p.tool()))
		if len(arguments) == 0 {
			p.t.Fatalf("%s: impact selects nothing", step)
		}
		log, passed := p.build(arguments...)
		if verb == "passes" && !passed || verb == "fails" && (passed || !hasFailingTest(log)) {
			p.t.Errorf("%s: with %q, the build says\n%s", step, arguments, log)
		}
	case "rename", "move":
		fixture.Write(p.t, p.scratch, "rename.patch", p.print(strings.Fields(step)...))
		fixture.Run(p.t, p.dir, "git", "apply", filepath.Join(p.scratch, "rename.patch"))
		if log, passed := p.build("test"); !passed {
			p.t.Errorf("%s: the build says\n%s", step, log)
		}
	default:
		p.t.Fatalf("unknown step %q", step)
	}
}

func (a answer) hasNote(code string) bool {
	return slices.ContainsFunc(a.Notes, func(n notice.Note) bool { return n.Code == code })
}

// hasFailingTest tells a failing test from a build that failed before its tests.
func hasFailingTest(log string) bool {
	return slices.ContainsFunc([]string{"There were failing tests", "There are test failures", "<<< FAILURE!", "<<< ERROR!"}, func(sign string) bool {
		return strings.Contains(log, sign)
	})
}
