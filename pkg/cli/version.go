package cli

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"jatlas/jdtls"
	"jatlas/pkg/internal/query"
)

// version is set by a release build, with -ldflags "-X jatlas/pkg/cli.version=1.2.0".
var version string

// currentVersion falls back on what the Go tool recorded of the checkout.
func currentVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "devel"
}

type versionAnswer struct {
	Version  string `json:"version"`
	JDTLS    string `json:"jdtls"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
	query.Outcome
}

func (v *versionAnswer) Text() string {
	return fmt.Sprintf("jatlas %s (JDT.LS %s, %s, %s)\n", v.Version, v.JDTLS, v.Go, v.Platform)
}

func (a *app) versionCommand() *cobra.Command {
	return a.command(&cobra.Command{Use: "version", Short: "Print the version", Example: "  jatlas version --json"},
		func(context.Context, []string) error {
			return a.print(completeAnswer(&versionAnswer{
				Version: currentVersion(), JDTLS: jdtls.Version, Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH,
			}), "text")
		})
}

// completeAnswer finishes an answer about the machine, which needs no project.
func completeAnswer(answer query.Answer) query.Answer {
	answer.Summary().Complete = true
	return query.Finish(answer, 0, 0)
}
