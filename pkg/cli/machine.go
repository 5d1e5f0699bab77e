package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"jatlas/jdtls"
	"jatlas/pkg/internal/compiler"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/query"
	"jatlas/pkg/internal/workspace"
)

// The commands that prepare and examine this machine.

type setupAnswer struct {
	JDTLS string `json:"jdtls"`
	Java  string `json:"java"`
	query.Outcome
}

func (s *setupAnswer) Text() string { return fmt.Sprintf("JDT.LS  %s\nJava    %s\n", s.JDTLS, s.Java) }

func (a *app) setupCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:   "setup",
		Short: "Install JDT.LS, and a Java for it if there is none",
		Long: `Install JDT.LS into JATLAS_HOME, and a Java to run it if this machine has none
that is new enough. The first import does the same; this gets it done before
going offline, or while building a CI image.`,
		Example: `  jatlas setup`,
	}, func(ctx context.Context, _ []string) error {
		home, err := config.FindHome()
		if err != nil {
			return err
		}
		return a.answer(ctx, "text", func(ctx context.Context, progress notice.Reporter) (query.Answer, error) {
			server, java, err := compiler.Toolchain(ctx, home, a.options.Offline, progress)
			return completeAnswer(&setupAnswer{JDTLS: server, Java: java.Home}), err
		})
	})
}

// The states of a check. A warning does not keep jatlas from working.
const (
	stateOK   = "ok"
	stateWarn = "warn"
	stateFail = "fail"
)

type machineCheck struct {
	Name   string `json:"name"`
	State  string `json:"state"`
	Detail string `json:"detail"`
	Action string `json:"action"`
}

type doctorAnswer struct {
	Checks []machineCheck `json:"checks"`
	query.Outcome
}

func (d *doctorAnswer) Text() string {
	var b strings.Builder
	for _, c := range d.Checks {
		fmt.Fprintf(&b, "%-5s %-8s %s\n", c.State, c.Name, c.Detail)
		if c.Action != "" {
			fmt.Fprintf(&b, "%15s%s\n", "", c.Action)
		}
	}
	return b.String()
}

func (d *doctorAnswer) ExitCode() int {
	if slices.ContainsFunc(d.Checks, func(c machineCheck) bool { return c.State == stateFail }) {
		return query.ExitCannotAnswer
	}
	return query.ExitAnswered
}

func (a *app) doctorCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:     "doctor",
		Short:   "Check this machine and the project's settings",
		Long:    `Check what jatlas needs, and say how to get what is missing. It installs and starts nothing.`,
		Example: `  jatlas doctor`,
	}, func(context.Context, []string) error {
		home, err := config.FindHome()
		if err != nil {
			return err
		}
		installer := &jdtls.Installer{Dir: home.Installs(), JavaHome: os.Getenv("JATLAS_JAVA_HOME")}
		server, serverErr := installer.FindServer()
		java, javaErr := installer.FindJava()
		return a.print(completeAnswer(&doctorAnswer{Checks: append([]machineCheck{
			checkCache(home),
			a.checkInstall("jdtls", server, serverErr, "JDTLS_HOME"),
			a.checkInstall("java", "Java "+java.Version+" in "+java.Home, javaErr, "JATLAS_JAVA_HOME"),
			checkJDKs(home),
			checkGit(),
			a.checkProject(),
		}, a.checkBuilds(home)...)}), "text")
	})
}

// checkCache tries the nearest folder that exists, so as to leave nothing behind.
func checkCache(home config.Home) machineCheck {
	dir := string(home)
	for !exists(dir) && filepath.Dir(dir) != dir {
		dir = filepath.Dir(dir)
	}
	probe, err := os.MkdirTemp(dir, ".jatlas-doctor-")
	if err == nil {
		err = os.Remove(probe)
	}
	if err != nil {
		return machineCheck{"cache", stateFail, fmt.Sprintf("cannot write %s: %v", home, errors.Unwrap(err)), "Set JATLAS_HOME to a writable folder."}
	}
	return machineCheck{"cache", stateOK, string(home), ""}
}

func (a *app) checkInstall(name, found string, err error, variable string) machineCheck {
	switch {
	case err == nil:
		return machineCheck{name, stateOK, found, ""}
	case !errors.Is(err, jdtls.ErrNotInstalled):
		return machineCheck{name, stateFail, err.Error(), "Correct or unset " + variable + "."}
	case a.options.Offline:
		return machineCheck{name, stateFail, err.Error(), `Run "jatlas setup" while online, or set ` + variable + "."}
	}
	return machineCheck{name, stateWarn, err.Error(), `The first import installs it, as does "jatlas setup".`}
}

func checkJDKs(home config.Home) machineCheck {
	if dir := os.Getenv("JAVA_HOME"); dir != "" {
		if _, err := jdtls.ReadJDK(dir); err != nil {
			return machineCheck{"jdk", stateWarn, "JAVA_HOME: " + err.Error(), "Point it at the project's JDK, or unset it."}
		}
	}
	var versions []string
	for _, jdk := range jdtls.FindJDKs(home.Installs()) {
		versions = append(versions, jdk.Version)
	}
	if versions == nil {
		return machineCheck{"jdk", stateWarn, "there is no JDK to build a project against", `Set JAVA_HOME, or run "jatlas setup".`}
	}
	return machineCheck{"jdk", stateOK, "projects can build against Java " + strings.Join(versions, ", "), ""}
}

func checkGit() machineCheck {
	path, err := exec.LookPath("git")
	if err != nil {
		return machineCheck{"git", stateWarn, "git is not on PATH", `Install it to use "jatlas impact" on a diff.`}
	}
	return machineCheck{"git", stateOK, path, ""}
}

func (a *app) checkProject() machineCheck {
	p, err := a.locate(a.project, false)
	if err == nil {
		_, err = config.Load(p.root)
	}
	if err == nil {
		return machineCheck{"project", stateOK, p.root, ""}
	}
	e := notice.AsError(err)
	if e.Code == "no-project" && a.project == "" {
		return machineCheck{"project", stateWarn, e.Message, e.Action}
	}
	return machineCheck{"project", stateFail, e.Message, e.Action}
}

// checkBuilds says what the project's last import recorded, if it has had one.
func (a *app) checkBuilds(home config.Home) (checks []machineCheck) {
	p, err := a.locate(a.project, false)
	if err != nil {
		return nil // checkProject says why
	}
	for _, build := range workspace.RecordedBuilds(home.Project(p.root)) {
		var amiss []string
		count := 0
		for _, module := range build.Modules {
			count += len(module.Compilations)
			for _, c := range module.Compilations {
				if c.State != program.Compiled {
					amiss = append(amiss, fmt.Sprintf("%s %s (%s)", module.Name, c.Name, c.State))
				}
			}
		}
		check := machineCheck{Name: "build", State: stateOK, Detail: fmt.Sprintf("%s in %s: %s, %s", cmp.Or(build.Tool, build.Kind), build.Dir,
			format.Counted(len(build.Modules), "module"), format.Counted(count, "compilation"))}
		if len(build.LeftOut) > 0 {
			check.Detail += "; left out " + notice.Some(build.LeftOut)
		}
		if build.Log != "" {
			check.Detail += "; log " + build.Log
		}
		if amiss != nil {
			check.State, check.Action = stateWarn, "Not whole: "+notice.Some(amiss)+`. "jatlas scan" says why.`
		}
		checks = append(checks, check)
	}
	return checks
}
