package acceptance

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"jatlas/pkg/internal/fixture"
)

func TestRefactorings(t *testing.T) {
	archive, err := os.ReadFile("testdata/refactorings.txtar")
	fixture.Check(t, err)
	r := refactorer{project: open(t, string(archive))}
	for step := range strings.Lines(string(txtar.Parse(archive).Comment)) {
		if step = strings.TrimSpace(step); step != "" && step[0] != '#' {
			r.follow(step)
		}
	}
	if log, passed := r.build("test"); !passed || !strings.Contains(log, "Tests run: 5, Failures: 0") {
		t.Errorf("the build says\n%s", log)
	}
}

// A refactorer follows the steps that testdata/refactorings.txtar describes.
type refactorer struct {
	*project
	last struct {
		answer
		Diff, PatchFile string
		Remaining       []struct{ File, Message string }
	}
}

var shellWord = regexp.MustCompile(`'[^']*'|\S+`)

func (r *refactorer) follow(step string) {
	verb, rest, _ := strings.Cut(strings.ReplaceAll(step, `\n`, "\n"), " ")
	name, text, _ := strings.Cut(rest, ": ")
	switch verb {
	case "ok", "doubts", "refuses":
		command, wanted, _ := strings.Cut(rest, " => ")
		r.refactor(verb, command, wanted)
	case "has", "lacks":
		if content, _ := os.ReadFile(filepath.Join(r.dir, r.find(name))); strings.Contains(string(content), text) != (verb == "has") {
			r.t.Errorf("%s, but it holds\n%s", step, content)
		}
	case "edit":
		old, replacement, _ := strings.Cut(text, " =>")
		r.replace(r.find(name), old, strings.TrimPrefix(replacement, " "))
	case "remains":
		if left := r.last.Remaining; len(left) != 1 || left[0].File != r.find(name) || !strings.Contains(left[0].Message, text) {
			r.t.Errorf("%s, but what remains is %v", step, left)
		}
	default:
		r.t.Fatalf("unknown step %q", step)
	}
}

func (r *refactorer) refactor(verb, command, wanted string) {
	args := shellWord.FindAllString(command, -1)
	for i, arg := range args {
		args[i] = strings.Trim(arg, "'")
	}
	stdout, stderr, code := r.run(append(args, "--json")...)
	r.last = refactorer{}.last
	fixture.Check(r.t, json.Unmarshal([]byte(stdout), &r.last))
	saved, _ := os.ReadFile(r.last.PatchFile)
	offered := code == 0 && r.last.Diff != "" && string(saved) == r.last.Diff
	holds := map[string]bool{
		"ok":      offered && r.last.Complete,
		"doubts":  offered && !r.last.Complete && strings.Contains(fmt.Sprint(r.last.Notes), wanted),
		"refuses": code == 2 && strings.Contains(stdout, wanted),
	}
	if !holds[verb] {
		r.t.Errorf("%s %s: exit %d: %s%s", verb, command, code, stdout, stderr)
	}
	if offered && verb == "ok" {
		fixture.Run(r.t, r.dir, "git", "apply", r.last.PatchFile)
	}
}

// find returns the file whose path ends in a name.
func (r *refactorer) find(name string) (found string) {
	fixture.Check(r.t, fs.WalkDir(os.DirFS(r.dir), "src", func(file string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(file, "/"+name) {
			found = file
		}
		return err
	}))
	if found == "" {
		r.t.Fatalf("there is no file %s", name)
	}
	return found
}
