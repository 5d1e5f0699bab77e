package cli

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
)

func TestHarmless(t *testing.T) {
	for text, want := range map[string]string{
		"订单\tcafé \ufffd\r\n":       "订单\tcafé \ufffd\r\n",
		"a\x1b[2Jb\x07\rc\x7f":      `a\u001b[2Jb\u0007\u000dc\u007f`,
		"\u009b31m \u202e \x9b\xff": `\u009b31m \u202e \x9b\xff`,
	} {
		if got := escapeControls(text); got != want {
			t.Errorf("escapeControls(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestJSONKeepsItsMeaningWhenEscaped(t *testing.T) {
	const text = "<init>\x00\x1b\x7f\u0085\u009b\u202e\u2028\\u0041\r\n😀"
	encoded := toJSON(text)
	var decoded string
	if err := json.Unmarshal([]byte(encoded), &decoded); err != nil || decoded != text || strings.ContainsAny(encoded, "\x1b\x7f\u009b\u202e") {
		t.Errorf("%q decodes to %q: %v", encoded, decoded, err)
	}
}

func TestOnlyFilesForProgramsKeepControlCharacters(t *testing.T) {
	const text = "a\x1b[2Jb\n"
	noted := query.Outcome{Notes: []notice.Note{{Code: "odd", Message: text}}}
	for answer, exact := range map[query.Answer]bool{
		&query.DescribeAnswer{Doc: text, Outcome: noted}:     false,
		&query.RefactoringAnswer{Diff: text, Outcome: noted}: true,
	} {
		var stdout, stderr strings.Builder
		a := &app{stdout: &stdout, stderr: &stderr}
		fixture.Check(t, a.print(answer, "text"))
		a.fail(notice.Bad("odd", text, text))
		if strings.Contains(stdout.String(), text) != exact || strings.Count(stderr.String(), `a\u001b[2Jb`) != 3 {
			t.Errorf("%T: stdout %q, stderr %q", answer, &stdout, &stderr)
		}
	}
}

func TestMeter(t *testing.T) {
	steps := []struct {
		second   float64
		progress notice.Progress
	}{
		{0.5, notice.Progress{Stage: "copy", Message: "Copying"}},
		{2, notice.Progress{Stage: "index", Message: "Indexing 订单\n\x1b", Done: 1, Total: 4}},
		{3, notice.Progress{Stage: "index", Message: "Indexing", Done: 2, Total: 4}},
		{8, notice.Progress{Stage: "index", Message: "Indexing", Done: 3, Total: 4}},
	}
	for columns, want := range map[int]string{
		0: "[2s] Indexing 订单 \\u001b (25%)\n[8s] Indexing (75%)\n",
		39: "\r[=====               ] 2s Indexing 订 " +
			"\r[==========          ] 3s Indexing (50" +
			"\r[===============     ] 8s Indexing (75",
	} {
		var out strings.Builder
		m := &meter{out: &out, columns: columns}
		for _, step := range steps {
			m.report(step.progress)
			m.show(time.Duration(step.second * float64(time.Second)))
		}
		if out.String() != want {
			t.Errorf("in %d columns: %q, want %q", columns, &out, want)
		}
	}
}

// An example is documentation that users paste, so it must parse.
func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	for _, cmd := range new(app).rootCommand().Commands() {
		examples := 0
		for line := range strings.Lines(cmd.Example) {
			_, line, _ = strings.Cut(line, "jatlas "+cmd.Name())
			line, _, _ = strings.Cut(strings.NewReplacer(">", "|", " < ", "|").Replace(line), "|")
			fresh, _, err := new(app).rootCommand().Find([]string{cmd.Name()})
			if err == nil {
				err = parses(fresh, regexp.MustCompile(`'[^']*'|\S+`).FindAllString(line, -1))
			}
			if err != nil {
				t.Errorf("jatlas %s%s: %v", cmd.Name(), line, err)
			}
			examples++
		}
		if examples == 0 && !cmd.Hidden {
			t.Errorf("%s has no example", cmd.Name())
		}
	}
}

func parses(cmd *cobra.Command, args []string) error {
	if err := cmd.ParseFlags(args); err != nil {
		return err
	}
	return cmd.ValidateArgs(cmd.Flags().Args())
}
