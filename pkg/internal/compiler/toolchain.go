package compiler

import (
	"cmp"
	"context"
	"os"

	"jatlas/jdtls"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/notice"
)

// Toolchain returns the JDT.LS and the Java that runs it, installing either if
// it is missing.
func Toolchain(ctx context.Context, home config.Home, offline bool, progress notice.Reporter) (string, jdtls.JDK, error) {
	java, err := newInstaller(home, offline, progress).InstallJava(ctx)
	if err != nil {
		return "", java, cmp.Or[error](ctx.Err(), notice.Failed("no-java", err.Error(),
			`Run "jatlas setup", or set JATLAS_JAVA_HOME to Java 21 or later.`))
	}
	server, err := Server(ctx, home, offline, progress)
	return server, java, err
}

// Server is [Toolchain] for JDT.LS alone.
func Server(ctx context.Context, home config.Home, offline bool, progress notice.Reporter) (string, error) {
	server, err := newInstaller(home, offline, progress).InstallServer(ctx)
	if err != nil {
		return "", cmp.Or[error](ctx.Err(), notice.Failed("no-jdtls", err.Error(),
			`Run "jatlas setup", or set JDTLS_HOME to an installed JDT.LS.`))
	}
	return server, nil
}

func newInstaller(home config.Home, offline bool, progress notice.Reporter) *jdtls.Installer {
	return &jdtls.Installer{
		Dir: home.Installs(), JavaHome: os.Getenv("JATLAS_JAVA_HOME"), Offline: offline,
		Progress: func(p jdtls.Progress) {
			progress.Report(notice.Progress{Stage: "install", Message: p.Message, Done: p.Done, Total: p.Total})
		},
	}
}
