package testrun

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/program"
)

// A Failure is the first of a test's invocations that failed.
type Failure struct {
	Name
	// Message holds the exception and its causes.
	Message string `json:"message"`
	// Location is that of the first frame, or else of the test.
	program.Location
	// Frames are those of the project's own code, from the innermost cause outwards.
	Frames []Frame `json:"frames"`
}

// A Frame is a line of a stack trace.
type Frame struct {
	Method string `json:"method"`
	program.Location
}

const (
	maxFrames  = 8
	maxMessage = 1500
)

// A frame may start with its class loader and its module.
var frameLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s+(?:at (?:[^(]*/)?([^/(]+)\.([^.(]+)\([^:)]*(?::(\d+))?\).*|\.\.\. \d+ .*)$`)
})

func (t *tally) failure(name Name, trace string) Failure {
	f := Failure{Name: name}
	// The test's own classpath comes first, since two modules may share a class's name.
	var classpaths []*graph.Classpath
	for _, test := range t.order.Known {
		if home := test.Class.Home(); test.Class.Name() == name.Class {
			classpaths = slices.Insert(classpaths, 0, home)
			if test.Name() == name.Method {
				f.Location = t.order.State.Locate(test.Method.Node())
			}
		} else if !slices.Contains(classpaths, home) {
			classpaths = append(classpaths, home)
		}
	}
	var message []string
	next := 0 // where the present exception's frames go
	for line := range strings.Lines(trace) {
		line = strings.TrimRight(line, "\r\n")
		match := frameLine().FindStringSubmatch(line)
		if match == nil {
			if message = append(message, line); strings.HasPrefix(line, "Caused by: ") {
				next = 0
			}
			continue
		}
		for _, classpath := range classpaths {
			if class, ok := classpath.Type(match[1]); ok && class.Origin() == graph.Project {
				number, _ := strconv.Atoi(match[3])
				if frame := (Frame{match[1] + "#" + match[2], t.order.State.LineIn(class, number)}); !slices.Contains(f.Frames, frame) {
					f.Frames, next = slices.Insert(f.Frames, next, frame), next+1
				}
				break
			}
		}
	}
	f.Message, f.Frames = shorten(strings.TrimSpace(strings.Join(message, "\n"))), f.Frames[:min(len(f.Frames), maxFrames)]
	if len(f.Frames) > 0 {
		f.Location = f.Frames[0].Location
	}
	return f
}

// shorten keeps the two ends of a long text, where the exception and its root cause are.
func shorten(text string) string {
	if len(text) <= maxMessage {
		return text
	}
	return strings.ToValidUTF8(text[:maxMessage/2]+" […] "+text[len(text)-maxMessage/2:], "")
}
