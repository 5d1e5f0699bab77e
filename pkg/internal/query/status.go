package query

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"jatlas/jdtls"
	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/workspace"
)

// Status asks how the project's owner is doing. It waits for nothing.
type Status struct{}

func (Status) declaration() Declaration {
	return Declaration{
		Commands: []Command{{
			Name: "status", Group: Maintain,
			Short:    "Show the state of the index and of JDT.LS",
			Examples: []string{"jatlas status --json"},
		}},
	}
}

func (Status) newAnswer() *StatusAnswer { return new(StatusAnswer) }

// StatusAnswer describes the process that owns a project.
type StatusAnswer struct {
	Project  string      `json:"project"`
	OwnerPID int         `json:"ownerPid"` // 0 when no process owns it
	JDTLS    JDTLSStatus `json:"jdtls"`
	Index    IndexStatus `json:"index"`
	// Builds describes the last import.
	Builds []program.BuildSummary `json:"builds"`
	// Progress holds the latest report of each piece of work under way.
	Progress []notice.Progress `json:"progress"`
	// Failure is what keeps questions from being answered, or nil.
	Failure *Failure `json:"failure,omitempty"`
	// Outdated says that something was amiss, and that files have changed since.
	Outdated bool `json:"outdated"`
	Outcome
}

// A Failure is the error that a question would get.
type Failure struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Action  string `json:"action"`
}

// JDTLSStatus describes the language server.
type JDTLSStatus struct {
	State       string         `json:"state"`
	PID         int            `json:"pid"` // 0 when no JVM runs
	Restarts    int            `json:"restarts"`
	MemoryBytes int64          `json:"memoryBytes"`
	History     []RestartEvent `json:"history"`
}

// A RestartEvent records why the language server was started again.
type RestartEvent struct {
	Time   time.Time `json:"time"`
	Reason string    `json:"reason"`
}

// IndexStatus describes the index.
type IndexStatus struct {
	State     string `json:"state"`
	Scanned   bool   `json:"scanned"` // whether calls have been indexed
	ProjectID string `json:"projectId"`
	Dir       string `json:"dir"`
	SizeBytes int64  `json:"sizeBytes"`
	Inputs    int    `json:"inputs"` // class folders and archives
	Units     int    `json:"units"`
	Classes   int    `json:"classes"`
	// Rebuilt says, for each unit that the last refresh rebuilt, why.
	Rebuilt []string `json:"rebuilt"`
}

func (a *StatusAnswer) lists() []list { return []list{rowsOf(&a.Index.Rebuilt)} }

// Text implements [Answer].
func (a *StatusAnswer) Text() string {
	var b strings.Builder
	owner := "none"
	if a.OwnerPID != 0 {
		owner = fmt.Sprint("process ", a.OwnerPID)
	}
	fmt.Fprintf(&b, "Project  %s\nOwner    %s\nJDT.LS   %s", a.Project, owner, a.JDTLS.State)
	if a.JDTLS.PID != 0 {
		fmt.Fprintf(&b, ", process %d", a.JDTLS.PID)
	}
	if a.JDTLS.MemoryBytes != 0 {
		b.WriteString(", " + format.ByteSize(a.JDTLS.MemoryBytes))
	}
	fmt.Fprintf(&b, ", %s\nIndex    %s, %s in %s, %s\nStore    %s\n", format.Counted(a.JDTLS.Restarts, "restart"), a.Index.State,
		format.Counted(a.Index.Classes, "class"), format.Counted(a.Index.Units, "unit"), format.ByteSize(a.Index.SizeBytes), a.Index.Dir)
	if a.Failure != nil {
		fmt.Fprintf(&b, "Failure  %s. %s\n", a.Failure.Message, a.Failure.Action)
	}
	for _, build := range a.Builds {
		writeBuild(&b, build)
	}
	var work, restarts []string
	for _, p := range a.Progress {
		work = append(work, p.Stage+": "+p.Message)
	}
	for _, r := range a.JDTLS.History {
		restarts = append(restarts, r.Time.Format(time.DateTime)+"  "+r.Reason)
	}
	format.WriteSection(&b, "Under way", work)
	format.WriteSection(&b, "Restarts", restarts)
	format.WriteSection(&b, "Last rebuilt", a.Index.Rebuilt)
	return b.String()
}

func writeBuild(b *strings.Builder, build program.BuildSummary) {
	var rows []string
	for _, module := range build.Modules {
		var states []string
		for _, c := range module.Compilations {
			states = append(states, fmt.Sprintf("%s %s (%s)", c.Name, c.State, format.Counted(c.Sources, "source")))
		}
		rows = append(rows, module.Name+": "+cmp.Or(strings.Join(states, ", "), "no code"))
	}
	if len(build.LeftOut) > 0 {
		rows = append(rows, "Left out: "+strings.Join(build.LeftOut, ", "))
	}
	if build.Log != "" {
		rows = append(rows, "Log: "+build.Log)
	}
	format.WriteSection(b, fmt.Sprintf("Build in %s (%s)", build.Dir, cmp.Or(build.Tool, build.Kind)), rows)
}

func (Status) answer(ctx context.Context, s *session) (Answer, error) {
	status := s.workspace.Status()
	a := &StatusAnswer{
		Project: s.workspace.Root(), OwnerPID: os.Getpid(), JDTLS: jdtlsStatus(s.workspace.Compiler().Status()),
		Index:  IndexStatus{State: "not scanned", ProjectID: status.Cache.ID, Dir: status.Cache.Store(), SizeBytes: status.StoreSize},
		Builds: workspace.RecordedBuilds(status.Cache), Progress: status.Progress, Outcome: Outcome{Complete: true},
	}
	index := &a.Index
	if last := status.Scanned; last != nil {
		index.State, index.Scanned = "stored", true
		index.Inputs, index.Units, index.Classes = last.Inputs, last.Units, last.Classes
	}
	if state := status.Latest; state != nil {
		known := session{state: state}
		a.Outcome = known.outcome()
		a.gap(state.CompileErrors()...)
		index.State = "ready"
		for cause := range sortedKeys(status.Rebuilt) {
			index.Rebuilt = append(index.Rebuilt, format.Counted(status.Rebuilt[cause], "unit")+": "+cause)
		}
	}
	if len(s.View.Classes) == 0 {
		a.judgeBuilds(status.Latest == nil)
	}
	if err := s.workspace.Failure(s.request()); err != nil {
		failure := notice.AsError(err)
		a.Failure, index.State = &Failure{failure.Code, failure.Message, failure.Action}, "failed"
		a.Complete = false
	}
	if len(status.Progress) > 0 {
		index.State = "refreshing"
	} else if a.Outdated = !a.Complete && s.workspace.Outdated(ctx, s.request()); a.Outdated {
		a.Notes = slices.DeleteFunc(a.Notes, func(n notice.Note) bool { return n.Code == program.CompileErrorsCode })
		a.note(notice.Notef("outdated", `Files have changed since the last refresh, so what was amiss may be mended. "jatlas scan" tells.`))
	}
	return a, nil
}

// judgeBuilds keeps a failed import from passing for a good one. With no program
// at hand, the recorded states are all that is known of it.
func (a *StatusAnswer) judgeBuilds(recordedOnly bool) {
	var amiss []string
	for _, build := range a.Builds {
		if recordedOnly {
			a.gap(build.Gaps...)
		}
		for _, module := range build.Modules {
			for _, c := range module.Compilations {
				if c.State == "guessed" && build.Log != "" {
					a.Index.State = "failed"
				}
				if c.State != program.Compiled && (c.State != "guessed" || build.Log != "") && !slices.Contains(amiss, module.Name) {
					amiss = append(amiss, module.Name)
				}
			}
		}
	}
	if recordedOnly && amiss != nil && a.Complete {
		a.gap(notice.Notef("not-compiled", `At the last scan these modules were not compiled whole: %s. "jatlas scan" tries again, and says why.`, notice.Some(amiss)))
	}
}

func jdtlsStatus(status jdtls.Status) JDTLSStatus {
	out := JDTLSStatus{State: string(status.State), PID: status.PID, Restarts: status.Restarts, MemoryBytes: status.Memory}
	for _, failure := range status.Failures {
		out.History = append(out.History, RestartEvent{Time: failure.Time, Reason: failure.Reason})
	}
	return out
}
