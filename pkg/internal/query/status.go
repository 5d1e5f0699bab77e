package query

import (
	"fmt"
	"strings"
	"time"

	"jatlas/pkg/internal/notice"
)

// Status asks how the project's owner is doing. It waits for nothing.
type Status struct{}

func (Status) name() string         { return "status" }
func (Status) blank() *StatusAnswer { return new(StatusAnswer) }

// StatusAnswer describes the process that owns a project.
type StatusAnswer struct {
	Project  string      `json:"project"`
	OwnerPID int         `json:"ownerPid"` // 0 when no process owns it
	JDTLS    JDTLSStatus `json:"jdtls"`
	Index    IndexStatus `json:"index"`
	// Progress holds the latest report of each piece of work under way.
	Progress []notice.Progress `json:"progress"`
	Outcome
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
		b.WriteString(", " + byteSize(a.JDTLS.MemoryBytes))
	}
	fmt.Fprintf(&b, ", %s\nIndex    %s, %s in %s, %s\nStore    %s\n", counted(a.JDTLS.Restarts, "restart"), a.Index.State,
		counted(a.Index.Classes, "class"), counted(a.Index.Units, "unit"), byteSize(a.Index.SizeBytes), a.Index.Dir)
	var work, restarts []string
	for _, p := range a.Progress {
		work = append(work, p.Stage+": "+p.Message)
	}
	for _, r := range a.JDTLS.History {
		restarts = append(restarts, r.Time.Format(time.DateTime)+"  "+r.Reason)
	}
	writeSection(&b, "Under way", work)
	writeSection(&b, "Restarts", restarts)
	writeSection(&b, "Last rebuilt", a.Index.Rebuilt)
	return b.String()
}
