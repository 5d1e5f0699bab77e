package rules_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"jatlas/pkg/internal/analysis/rules"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/query"
)

const (
	archUnit   = "com.tngtech.archunit:archunit:1.5.1"
	lang3      = "org.apache.commons.lang3"
	lang3Parts = lang3 + ".(*).."
)

// lang3Rules are pairs of from and forbid.
var lang3Rules = []string{
	lang3 + "..", "java.util..",
	lang3 + "..", "java.io",
	lang3 + "..", "java.lang.[reflect|annotation|invoke]",
	lang3 + ".*..", lang3,
	lang3, lang3 + ".*..",
	"..time..", "java.text..",
	"..concurrent..", "..function..",
}

// A pair is a finding at the grain that both tools share: a rule, the class or
// member that has the use, and the class used. For a cycle it is an edge.
type pair struct{ rule, from, to string }

// archUnitPairs returns ArchUnit's findings, each with its descriptions, and the
// members that it knows to be the compiler's own.
func archUnitPairs(t *testing.T, jar string) (pairs map[pair]string, synthetic map[string]bool) {
	t.Helper()
	oracle, err := filepath.Abs(filepath.Join("testdata", "Oracle.java"))
	fixture.Check(t, err)
	program, err := os.ReadFile(oracle)
	fixture.Check(t, err)
	key := fixture.Key(append([]string{archUnit, fixture.Lang3, lang3Parts, string(program)}, lang3Rules...)...)
	cache := fixture.Cached(t, "archunit-"+key, func(dir string) {
		classpath := fixture.Artifact(t, archUnit) + string(filepath.ListSeparator) + fixture.Artifact(t, "org.slf4j:slf4j-api:2.0.17")
		fixture.Write(t, dir, "found", fixture.Java(t, dir, append([]string{"-cp", classpath, oracle, jar, lang3Parts}, lang3Rules...)...))
	})
	found, err := os.ReadFile(filepath.Join(cache, "found"))
	fixture.Check(t, err)

	origin := regexp.MustCompile(`(Class|Interface|Field|Method|Constructor|Static Initializer) <(\S+?)(\([^)]*\))?> `)
	pairs, synthetic = map[pair]string{}, map[string]bool{}
	for line := range strings.Lines(string(found)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if len(fields) != 3 {
			continue // the logger's greeting
		}
		if fields[0] == "cycles" {
			pairs[pair{fields[0], lang3 + "." + fields[2], lang3 + "." + fields[1]}] = line
			continue
		}
		parts := origin.FindStringSubmatch(fields[2])
		if parts == nil {
			t.Fatalf("no origin in %s", line)
		}
		from := parts[2]
		if dot := strings.LastIndex(from, "."); parts[1] != "Class" && parts[1] != "Interface" {
			from = from[:dot] + "#" + from[dot+1:] + javaParameters(parts[3])
		}
		if fields[0] == "synthetic" {
			synthetic[from] = true
		} else {
			pairs[pair{fields[0], from, fields[1]}] += fields[2] + "\n"
		}
	}
	return pairs, synthetic
}

// javaParameters turns "(int, [[Ljava.lang.String;)" into "(int,java.lang.String[][])".
func javaParameters(list string) string {
	primitives := map[string]string{"Z": "boolean", "B": "byte", "C": "char", "S": "short", "I": "int", "J": "long", "F": "float", "D": "double"}
	return regexp.MustCompile(`\[+(L[^;]+;|\w)`).ReplaceAllStringFunc(strings.ReplaceAll(list, " ", ""), func(array string) string {
		element := strings.TrimLeft(array, "[")
		return primitives[element] + strings.TrimSuffix(element[1:], ";") + strings.Repeat("[]", len(array)-len(element))
	})
}

func TestFindingsEqualArchUnits(t *testing.T) {
	t.Parallel()
	jar := fixture.Artifact(t, fixture.Lang3)
	theirs, synthetic := archUnitPairs(t, jar)

	const linkageOff = "[check]\nlinkage = false\n"
	settings := linkageOff
	for i := 0; i < len(lang3Rules); i += 2 {
		settings += fmt.Sprintf("[[rule]]\nname = 'rule%d'\nfrom = '%s'\nforbid = '%s'\n", i/2, lang3Rules[i], lang3Rules[i+1])
	}
	p := open(t, t.TempDir(), query.View{Classes: []string{jar}})
	ours := map[pair]string{}
	for _, f := range p.check(t, settings, query.Check{}).Findings {
		class, _, _ := strings.Cut(f.To, "#")
		ours[pair{f.Rule, f.From, class}] += f.To + " "
	}
	// An answer has only the edges to cut, and a baseline has every edge of a cycle.
	p.check(t, linkageOff+"[[rule]]\nname = 'cycles'\nno_cycles = '"+lang3Parts+"'\n", query.Check{Baseline: "edges", UpdateBaseline: true})
	edges, err := rules.ReadBaseline(filepath.Join(p.dir, "edges"))
	fixture.Check(t, err)
	for _, edge := range edges {
		parts := strings.Split(edge, " | ")
		ours[pair{parts[0], parts[1], parts[2]}] = edge
	}

	kinds, differing, all := map[string]int{}, 0, len(theirs)
	for at, description := range theirs {
		switch {
		case ours[at] != "":
			continue
		case synthetic[at.from]:
			kinds["only ArchUnit: a bridge, accessor or other member that the compiler made"]++
		case strings.HasSuffix(at.from, "$1#<clinit>()") && strings.Contains(description, ".ordinal()"):
			kinds["only ArchUnit: javac's table for a switch on an enum"]++
		default:
			t.Errorf("only ArchUnit: %v %s", at, description)
		}
		differing++
	}
	for at, targets := range ours {
		switch {
		case theirs[at] != "":
			continue
		case at.rule == "cycles" || strings.Contains(targets, "#") || !strings.Contains(at.from, "#"):
			t.Errorf("only we: %v %s", at, targets)
		case strings.HasSuffix(at.from, ")"):
			kinds["only we: a type with no member, as in a cast or a new array"]++
		default:
			kinds["only we: a type argument of a field's array"]++
		}
		differing, all = differing+1, all+1
	}
	t.Logf("ArchUnit %d, ours %d with %d edges of cycles, together %d; %d differ (%.2f%%): %v",
		len(theirs), len(ours), len(edges), all, differing, 100*float64(differing)/float64(all), kinds)
	if len(theirs) < 2000 || len(edges) == 0 || differing*50 >= all {
		t.Error("want thousands of findings, a cycle, and under 2% of difference")
	}
}
