package query

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"jatlas/jdtls"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/program"
)

const lang3Project = `
-- .project --
<projectDescription><name>lang3</name><natures><nature>org.eclipse.jdt.core.javanature</nature></natures></projectDescription>
-- .classpath --
<classpath><classpathentry kind="src" path="src"/><classpathentry kind="output" path="bin"/>
<classpathentry kind="con" path="org.eclipse.jdt.launching.JRE_CONTAINER"/></classpath>
`

// JDT.LS reads the sources, and we read the released jar. Its call hierarchy
// takes in calls through JDK types and calls of overrides, as Wide and Overrides do.
func TestCallersIncludeThoseOfTheCallHierarchy(t *testing.T) {
	dir, err := filepath.EvalSymlinks(fixture.Unpack(t, lang3Project))
	fixture.Check(t, err)
	fixture.Check(t, os.CopyFS(filepath.Join(dir, "src"), os.DirFS(fixture.Unzip(t, fixture.Artifact(t, fixture.Lang3+":jar:sources")))))
	r := newReader(t, dir, fixture.JDK(t, "17"))
	r.View.Classes = []string{fixture.Artifact(t, fixture.Lang3)}
	methods := read(r, Methods{}).Methods
	rand.New(rand.NewPCG(3, 200)).Shuffle(len(methods), func(i, j int) { methods[i], methods[j] = methods[j], methods[i] })

	// Given the JDK's sources, JDT.LS would spend minutes on callers in the JDK.
	scratch := t.TempDir()
	fixture.Write(t, scratch, "src.zip", fixture.Zip(t, "none.txt", ""))
	runtime := map[string]any{"name": "JavaSE-17", "path": fixture.JDK(t, "17"), "sources": filepath.Join(scratch, "src.zip"), "default": true}
	server, err := jdtls.Start(t.Context(), jdtls.Options{
		Home: fixture.JDTLS(t), JavaHome: fixture.JDK(t, "25"), Data: t.TempDir(), Folders: []string{dir},
		SharedIndex: config.Home(fixture.SharedHome(t)).JDTLSShared(),
		Settings:    map[string]any{"java.configuration.runtimes": []any{runtime}},
	})
	fixture.Check(t, err)
	t.Cleanup(func() { server.Close(t.Context()) })
	fixture.Check(t, server.WaitImported(t.Context()))

	size := 20
	if fixture.Long() {
		size = 200
	}
	var sampled, theirs, missed, ruledOut, missedByDefault int
	for _, m := range methods {
		at, written := namePosition(t, dir, m)
		if !written {
			continue
		}
		callers, err := server.IncomingCalls(t.Context(), filepath.Join(dir, m.File), at)
		fixture.Check(t, err)
		ours := read(r, Calls{Symbol: m.ID, Direction: Callers, Walk: Walk{Depth: 1, Wide: true, Overrides: true}}).Calls
		byDefault := read(r, callersOf(m.ID)).Calls
		seen := map[jdtls.Location]bool{}
		for _, caller := range callers {
			if seen[caller.Location] || caller.Location.Path == "" { // the JDK's bodies are never read
				continue
			}
			seen[caller.Location] = true
			theirs++
			same := func(c Call) bool { return sameCaller(dir, c, caller) }
			if !slices.ContainsFunc(byDefault, same) {
				missedByDefault++
			}
			if slices.ContainsFunc(ours, same) {
				continue
			}
			if cannotArrive(m.ID, caller) {
				ruledOut++
			} else if missed++; unrelatedReceiver(r.engine.workspace.Status().Latest, m.ID, caller) {
				t.Logf("unrelated receiver: %s in %s.%s", m.ID, caller.Type, caller.Name)
			} else {
				t.Errorf("%s lacks the caller %s.%s %v %v", m.ID, caller.Type, caller.Name, caller.Location.Range, caller.Sites)
			}
		}
		if sampled++; sampled == size {
			break
		}
	}
	t.Logf("for %d methods, JDT.LS finds %d callers, of which we lack %d and rule out %d, or lack %d with no option", sampled, theirs, missed, ruledOut, missedByDefault)
	if theirs < size/2 || fixture.Long() && missed*50 >= theirs { // a slice is too small for a share
		t.Errorf("we lack %d of %d callers", missed, theirs)
	}
}

// namePosition finds a method's name in its declaration, if the source has one.
func namePosition(t *testing.T, dir string, m Method) (jdtls.Position, bool) {
	owner, name, _ := symbol.Split(m.ID)
	if name == symbol.Constructor {
		name = symbol.SimpleName(owner)
	}
	if m.Line == 0 || name == "" {
		return jdtls.Position{}, false
	}
	line := strings.Split(contentOf(t, filepath.Join(dir, m.File)), "\n")[m.Line-1]
	before, _, found := strings.Cut(line, " "+name+"(")
	return jdtls.Position{Line: m.Line, Column: len(utf16.Encode([]rune(before))) + 2}, found && !strings.HasSuffix(before, "new")
}

// sameCaller reports whether a call of ours lies in the member that JDT.LS names.
func sameCaller(dir string, c Call, caller jdtls.Caller) bool {
	member := caller.Location
	return filepath.Join(dir, c.File) == member.Path && member.Start.Line <= c.Line && c.Line <= member.End.Line
}

// cannotArrive recognizes the callers in which JDT.LS counts every subtype, though the source shows what arrives.
// A token's value is a String or a StringBuilder, and a field's rule is one that selectNumberRule makes.
func cannotArrive(id string, caller jdtls.Caller) bool {
	owner, name, _ := symbol.Split(id)
	switch strings.TrimPrefix(caller.Type, "org.apache.commons.lang3.time.") {
	case "DurationFormatUtils":
		return (strings.HasPrefix(caller.Name, "format(Token[]") || strings.HasPrefix(caller.Name, "lexx(")) && (name == "equals" || name == "toString")
	case "FastDatePrinter$TwelveHourField", "FastDatePrinter$TwentyFourHourField", "FastDatePrinter$DayInWeekField":
		return name == "appendTo" && !slices.Contains([]string{"UnpaddedNumberField", "TwoDigitNumberField", "PaddedNumberField"}, symbol.SimpleName(owner))
	}
	return false
}

// unrelatedReceiver recognizes the other kind of difference that is allowed. JDT.LS
// counts a call of any method that the target overrides, even on a type that no
// instance of the target's class has.
func unrelatedReceiver(state *program.Program, id string, caller jdtls.Caller) (unrelated bool) {
	owner, name, _ := symbol.Split(id)
	for _, t := range state.ClassesOf(state.Sources.FilesEndingIn(caller.Location.Path)[0]) {
		for m := range t.Methods() {
			for site := range m.Code().Sites() {
				if site.Ref.Name() != name || !slices.ContainsFunc(caller.Sites, func(at jdtls.Range) bool { return at.Start.Line <= site.Line && site.Line <= at.End.Line }) {
					continue
				}
				if slices.ContainsFunc(state.Graph.Descendants(owner), func(sub graph.Type) bool { return sub.Extends(site.Ref.Owner()) }) {
					return false
				}
				unrelated = true
			}
		}
	}
	return unrelated
}
