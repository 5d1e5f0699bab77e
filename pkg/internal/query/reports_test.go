package query

import (
	"encoding/json"
	"encoding/xml"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/notice"
)

const (
	hostileText = "50%0A \"a\" <b>&amp;]]> {0} [x](y) \\[x\\](y) é\x1b\r\n::error::z"
	hostileFile = "src/a b,c:d%41#?é&.java"
)

// gateAnswers returns an answer of each gate, with three rows from a line on. The
// first two are twins, and the last has no file.
func gateAnswers(line int) map[string]Answer {
	gate := Gate{Outcome: Outcome{Complete: true}, RepositoryPath: "shop"}
	check, upgrade, diagnostics := &CheckAnswer{Gate: gate}, &UpgradeAnswer{Gate: gate}, &DiagnosticsAnswer{Gate: gate}
	for _, at := range []Location{{File: hostileFile, Line: line}, {File: hostileFile, Line: line + 1}, {}} {
		chain := []Call{{Caller: "a.A#x()", Callee: "a.B#y(int[])", Location: at}, {Caller: "a.B#y(int[])", Callee: "a.C#<init>()"}}
		check.Findings = append(check.Findings, Finding{Rule: "a, b::c", Message: hostileText, Location: at, Chain: chain, Key: "k" + at.File})
		upgrade.Breaks = append(upgrade.Breaks, Break{From: "a.A#x()", To: "a.C", Kind: "removed", Reason: hostileText, Location: at, Chain: chain})
		diagnostics.Diagnostics = append(diagnostics.Diagnostics, Diagnostic{Location: at, Column: 3, Severity: "error", Message: hostileText})
	}
	return map[string]Answer{"check": check, "upgrade": upgrade, "diagnostics": diagnostics}
}

func rendered(t *testing.T, a Answer, format string) string {
	t.Helper()
	text, err := Render(a, format)
	fixture.Check(t, err)
	return text
}

// sarifSchema returns OASIS's schema, of which go-sarif has a copy in its source.
func sarifSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	download := exec.CommandContext(t.Context(), "go", "mod", "download", "-json", "github.com/owenrumney/go-sarif/v3@v3.3.1")
	download.Dir = t.TempDir()
	out, err := download.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	var module struct{ Dir string }
	fixture.Check(t, json.Unmarshal(out, &module))
	source, err := os.ReadFile(filepath.Join(module.Dir, "pkg", "report", "v210", "sarif", "schema.go"))
	fixture.Check(t, err)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat = true
	fixture.Check(t, compiler.AddResource("sarif.json", strings.NewReader(strings.Split(string(source), "`")[1])))
	schema, err := compiler.Compile("sarif.json")
	fixture.Check(t, err)
	return schema
}

func TestSARIF(t *testing.T) {
	t.Parallel()
	schema := sarifSchema(t)
	validate := func(text string) error {
		var document any
		fixture.Check(t, json.Unmarshal([]byte(text), &document))
		return schema.Validate(document)
	}
	type location struct {
		PhysicalLocation struct {
			ArtifactLocation struct{ URI string }
			Region           struct{ StartLine int }
		}
	}
	type result struct {
		Message             struct{ Text string }
		Locations           []location
		PartialFingerprints map[string]string
		CodeFlows           []struct {
			ThreadFlows []struct{ Locations []struct{ Location location } }
		}
	}
	results := func(a Answer) []result {
		text := rendered(t, a, "sarif")
		fixture.Check(t, validate(text))
		var log struct{ Runs []struct{ Results []result } }
		fixture.Check(t, json.Unmarshal([]byte(text), &log))
		return log.Runs[0].Results
	}

	for gate, a := range gateAnswers(7) {
		got, moved := results(a), results(gateAnswers(70)[gate])
		prints := map[string]bool{}
		for i, r := range got {
			prints[r.PartialFingerprints["primaryLocationLineHash"]] = true // the one that GitHub reads
			if !maps.Equal(r.PartialFingerprints, moved[i].PartialFingerprints) {
				t.Errorf("%s: fingerprint %d moved with its line", gate, i)
			}
		}
		at := got[0].Locations[0].PhysicalLocation
		uri, err := url.Parse(at.ArtifactLocation.URI)
		fixture.Check(t, err)
		if len(prints) != 3 || uri.Path != "shop/"+hostileFile || at.Region.StartLine != 7 || got[2].Locations[0].PhysicalLocation.ArtifactLocation.URI != "." ||
			!strings.HasSuffix(got[0].Message.Text, `50%0A "a" <b>&amp;\]\]> {{0}} \[x\](y) \\\[x\\\](y) é`+"\x1b\r\n::error::z") {
			t.Errorf("%s: %+v", gate, got)
		}
		if gate != "diagnostics" {
			if flow := got[0].CodeFlows[0].ThreadFlows[0].Locations; len(flow) != 2 || flow[0].Location.PhysicalLocation != at || flow[1].Location.PhysicalLocation != at {
				t.Errorf("%s: the flow is %+v", gate, flow)
			}
		}
		if validate(strings.Replace(rendered(t, a, "sarif"), `"startLine": 7`, `"startLine": 0`, 1)) == nil {
			t.Error("the schema accepts line 0")
		}
	}

	// Alerts are matched across releases by this: printf 'k\0%s' 1 | sha256sum.
	if got := results(gateAnswers(7)["check"])[2].PartialFingerprints["jatlas/v1"]; got != "e3aa891d51668320381b3e63a8f74825" {
		t.Errorf("the fingerprint is now %s", got)
	}
	note := notice.Note{Code: "bad-jar", Message: hostileText}
	incomplete := &CheckAnswer{Gate: Gate{Outcome: Outcome{Notes: []notice.Note{note, note}}}}
	if len(results(incomplete)) != 0 || !regexp.MustCompile(`"executionSuccessful": true,\s+"properties": \{\s+"complete": false`).MatchString(rendered(t, incomplete, "sarif")) {
		t.Error(rendered(t, incomplete, "sarif"))
	}
}

func TestGitHubAnnotations(t *testing.T) {
	command := regexp.MustCompile(`^::error (?:file=([^,:]+),line=(\d+),(?:col=3,)?)?title=[^,:]+::([^\r\n]*)\n$`)
	unescape := strings.NewReplacer("%0D", "\r", "%0A", "\n", "%3A", ":", "%2C", ",", "%25", "%").Replace
	for gate, a := range gateAnswers(7) {
		var places []string
		for line := range strings.Lines(rendered(t, a, "github")) {
			parts := command.FindStringSubmatch(line)
			if parts == nil || !strings.Contains(unescape(parts[3]), hostileText) {
				t.Fatalf("%s: %q", gate, line)
			}
			places = append(places, unescape(parts[1])+parts[2])
		}
		if !slices.Equal(places, []string{"shop/" + hostileFile + "7", "shop/" + hostileFile + "8", ""}) {
			t.Errorf("%s: %q", gate, places)
		}
	}
}

func TestGitLabCodeQuality(t *testing.T) {
	for gate, a := range gateAnswers(7) {
		var issues []struct {
			Description, Fingerprint, Severity string
			Check                              string `json:"check_name"`
			Location                           struct {
				Path  string
				Lines struct{ Begin int }
			}
		}
		fixture.Check(t, json.Unmarshal([]byte(rendered(t, a, "gitlab")), &issues))
		first, last := issues[0], issues[2]
		if !strings.HasSuffix(first.Description, hostileText) || first.Check == "" || first.Severity != "major" || first.Fingerprint == issues[1].Fingerprint ||
			first.Location.Path != "shop/"+hostileFile || first.Location.Lines.Begin != 7 || last.Location.Path == "" || last.Location.Lines.Begin != 1 {
			t.Errorf("%s: %+v", gate, issues)
		}
	}
	if text := rendered(t, &CheckAnswer{}, "gitlab"); text != "[]\n" {
		t.Errorf("no findings are %q", text)
	}
}

func TestJUnitReport(t *testing.T) {
	type suite struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
		Cases    []struct {
			Name    string `xml:"name,attr"`
			File    string `xml:"file,attr"`
			Failure string `xml:"failure"`
		} `xml:"testcase"`
	}
	parse := func(a Answer) suite {
		var document struct {
			Suite suite `xml:"testsuite"`
		}
		fixture.Check(t, xml.Unmarshal([]byte(rendered(t, a, "junit")), &document))
		return document.Suite
	}
	// XML has no way to spell the escape character.
	want := strings.ReplaceAll(hostileText, "\x1b", "\ufffd")
	for gate, a := range gateAnswers(7) {
		s := parse(a)
		if s.Tests != 3 || s.Failures != 3 || s.Errors != 0 || s.Cases[0].Name == s.Cases[1].Name ||
			s.Cases[0].File != "shop/"+hostileFile || !strings.Contains(s.Cases[0].Failure, want) {
			t.Errorf("%s: %+v", gate, s)
		}
	}
	if s := parse(&CheckAnswer{}); s.Errors != 1 {
		t.Errorf("an incomplete answer passes: %+v", s)
	}
	if s := parse(&CheckAnswer{Gate: Gate{Outcome: Outcome{Complete: true}}}); s.Tests != 1 || s.Failures+s.Errors != 0 {
		t.Errorf("a clean answer: %+v", s)
	}
}

func TestWarningsDoNotFailAReport(t *testing.T) {
	gate := Gate{Outcome: Outcome{Complete: true}}
	for _, a := range []Answer{
		&UpgradeAnswer{Gate: gate, Deprecated: []Break{{From: "A#x()", To: "B#y()", Kind: "deprecated"}}},
		&DiagnosticsAnswer{Gate: gate, Diagnostics: []Diagnostic{{Severity: "warning", Message: "unused"}}},
	} {
		for format, want := range map[string]string{"sarif": `"level": "warning"`, "github": "::warning ", "gitlab": `"minor"`, "junit": `tests="1" failures="0"`} {
			if text := rendered(t, a, format); !strings.Contains(text, want) {
				t.Errorf("no %s in\n%s", want, text)
			}
		}
	}
}
