package maven

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
)

// An output passes Maven's lines on to the log, and reads its progress from them.
type output struct {
	run        project.Run
	unfinished []byte
	// firstLine and firstError explain a run that recorded nothing.
	firstLine, firstError string
}

func (o *output) Write(text []byte) (int, error) {
	o.unfinished = append(o.unfinished, text...)
	for {
		line, rest, whole := bytes.Cut(o.unfinished, []byte("\n"))
		if !whole {
			return len(text), nil
		}
		o.unfinished = rest
		if err := o.take(strings.TrimRight(string(line), "\r")); err != nil {
			return 0, err
		}
	}
}

func (o *output) take(line string) error {
	// A JVM repeats the options that it finds in the environment, credentials and all.
	if strings.HasPrefix(strings.TrimPrefix(line, "NOTE: "), "Picked up ") {
		return nil
	}
	if _, mark, ok := strings.Cut(line, "[jatlas] "); ok {
		progress := notice.Progress{Stage: "import"}
		if _, err := fmt.Sscanf(mark, "%d/%d %s", &progress.Done, &progress.Total, &progress.Message); err == nil {
			progress.Message = "Reading the module " + progress.Message
			o.run.Progress.Report(progress)
		}
	} else if _, message, ok := strings.Cut(line, "[ERROR] "); ok {
		o.firstError = cmp.Or(o.firstError, strings.TrimSpace(message))
	} else if !strings.HasPrefix(line, "[") && !strings.HasPrefix(line, "WARNING") {
		o.firstLine = cmp.Or(o.firstLine, strings.TrimSpace(line))
	}
	_, err := fmt.Fprintln(o.run.Log, line)
	return err
}

func (o *output) cause() string { return notice.Redact(cmp.Or(o.firstError, o.firstLine)) }
