package record

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
)

// The codes of gaps that hooks and providers report.
const (
	// UnresolvedDependency is a library that could not be had.
	UnresolvedDependency = "unresolved-dependency"
	// BrokenBuildFile is a pom or a script that the tool rejects.
	BrokenBuildFile = "broken-build-file"
	// BuildProblem is a plugin, a task or another language's compiler that failed.
	BuildProblem = "build-problem"
	// ImportFailed is a build that the tool could not read at all.
	ImportFailed = "import-failed"
)

// maxCause keeps a note short. The log has the rest.
const maxCause = 240

// addGaps makes one note of each failure, however many modules meet it, and one
// of all libraries that the same compilations lack.
func (c *converter) addGaps(events []*Gap) {
	type failure struct {
		*Gap
		subjects, modules, affected []string
	}
	var failures []*failure
	for _, e := range events {
		i := slices.IndexFunc(failures, func(f *failure) bool {
			return f.Code == e.Code && f.Subject == e.Subject && f.File == e.File && (f.Module == "") == (e.Module == "")
		})
		if i < 0 {
			i, failures = len(failures), append(failures, &failure{Gap: e, subjects: []string{e.Subject}})
		}
		if module := c.modules[e.Module]; module != nil {
			f := failures[i]
			f.modules, f.affected = append(f.modules, module.Name), append(f.affected, affectedBy(e, module)...)
		}
		if e.Awaited != "" {
			c.recording.Awaited = append(c.recording.Awaited, e.Awaited)
		}
		if e.File != "" && !e.Download {
			file := c.original(e.File)
			diagnostic := project.Diagnostic{Line: max(e.Line, 1), Column: 1, Severity: project.Error, Message: c.cause(e)}
			if !slices.Contains(c.recording.Diagnostics[file], diagnostic) {
				c.recording.Diagnostics[file] = append(c.recording.Diagnostics[file], diagnostic)
			}
		}
	}
	var merged []*failure
	for _, f := range failures {
		f.modules, f.affected = slices.Compact(slices.Sorted(slices.Values(f.modules))), slices.Compact(slices.Sorted(slices.Values(f.affected)))
		i := slices.IndexFunc(merged, func(m *failure) bool {
			return m.Code == UnresolvedDependency && f.Code == m.Code && slices.Equal(m.affected, f.affected)
		})
		switch {
		case f.Module != "" && len(f.affected) == 0 && f.Code != BrokenBuildFile: // the module has no code
		case i >= 0:
			merged[i].subjects = append(merged[i].subjects, f.Subject)
		default:
			merged = append(merged, f)
		}
	}
	for _, f := range merged {
		c.recording.Gaps = append(c.recording.Gaps, project.Gap{
			Note: c.note(f.Gap, notice.Some(f.subjects), f.modules), Compilations: f.affected, Download: f.Download, Transient: f.Transient,
		})
	}
}

func affectedBy(e *Gap, module *project.Module) (ids []string) {
	for _, compilation := range module.Compilations {
		if len(e.Compilations) == 0 || slices.Contains(e.Compilations, compilation.Name) {
			ids = append(ids, compilation.ID)
		}
	}
	return ids
}

func (c *converter) cause(e *Gap) string {
	line, _, _ := strings.Cut(strings.TrimSpace(c.mirror.Scrub(e.Cause)), "\n")
	if runes := []rune(line); len(runes) > maxCause {
		line = string(runes[:maxCause]) + "…"
	}
	return strings.TrimRight(line, ". \r")
}

func (c *converter) note(e *Gap, subject string, modules []string) notice.Note {
	where := ""
	if len(modules) > 0 {
		where = " in " + notice.Some(modules)
	}
	var what string
	switch e.Code {
	case UnresolvedDependency:
		what = fmt.Sprintf("%s could not be had%s", subject, where)
	case BrokenBuildFile:
		what = cmp.Or(subject, c.original(e.File)) + " cannot be read"
	default:
		what = fmt.Sprintf("%s failed%s", cmp.Or(subject, "The build"), where)
	}
	if cause := c.cause(e); cause != "" {
		what += ": " + cause
	}
	next := `Mend that in the project's build; "jatlas status" names the log.`
	switch {
	case e.Download && c.run.Offline:
		next = "Ask again without --offline."
	case e.Download:
		next = `Once the project's own build can download it, run "jatlas scan".`
	}
	return notice.Notef(e.Code, "%s. %s", what, next)
}
