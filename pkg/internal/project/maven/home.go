package maven

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"jatlas/jdtls"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/checkout"
)

// findMaven returns the home of the wrapper's Maven, or else of the user's, or else of ours.
func (l *launcher) findMaven(ctx context.Context) (string, error) {
	home, failure := l.wrapperHome(ctx)
	if home != "" || ctx.Err() != nil {
		return home, ctx.Err()
	}
	if program, err := exec.LookPath("mvn"); err == nil {
		real, _ := filepath.EvalSymlinks(program)
		if home = filepath.Dir(filepath.Dir(real)); !isHome(home) { // a script of a package or version manager
			home, _ = l.askHome(ctx, l.terms.Mirror.Path(l.terms.Dir), program)
		}
	}
	if home = cmp.Or(home, jdtls.Maven.UserHome()); !isHome(home) {
		var err error
		if home, err = l.pinned(ctx); err != nil {
			return "", err
		}
	}
	if failure != nil {
		l.notes = append(l.notes, notice.Notef("wrapper-unavailable",
			"The project's Maven wrapper could not be used (%v), so the Maven in %s ran. To use the wrapper's, run ./mvnw --version once.", failure, home))
	}
	return home, nil
}

func (l *launcher) pinned(ctx context.Context) (string, error) {
	installer := jdtls.Installer{Dir: l.terms.Home.Installs(), Offline: l.terms.Offline, Progress: func(p jdtls.Progress) {
		l.terms.Progress.Report(notice.Progress{Stage: "download", Message: p.Message, Done: p.Done, Total: p.Total})
	}}
	return installer.InstallTool(ctx, jdtls.Maven)
}

// tooOld is the code with which the extension ends a run, if it may, because a
// plugin needs a newer Maven.
const tooOld = "maven-too-old"

// upgrade turns to the pinned Maven. If that cannot be had, the next run makes a
// gap of the plugin.
func (l *launcher) upgrade(ctx context.Context, cause string) {
	home, err := l.pinned(ctx)
	var extension string
	if err == nil {
		extension, err = compileExtension(ctx, l.terms.Home, l.java, home)
	}
	if err != nil {
		_, _ = fmt.Fprintln(l.terms.Log, "No newer Maven can be used:", err)
		return
	}
	// The installation's own settings may hold the user's mirror.
	if global := filepath.Join(l.home, "conf", "settings.xml"); l.flag("-gs", "--global-settings") == "" && checkout.StampOf(global).Regular {
		l.flags = append(l.flags, "--global-settings", global)
	}
	l.home, l.extension = home, extension
	l.notes = append(l.notes, notice.Notef(tooOld, "%s, so jatlas ran a newer one of its own. Put a newer Maven on PATH to have that used.", cause))
}

func isHome(dir string) bool {
	return filepath.IsAbs(dir) && checkout.StampOf(filepath.Join(dir, "bin", "m2.conf")).Regular && checkout.StampOf(filepath.Join(dir, "boot")).Folder
}

func (l *launcher) wrapperProperties() string {
	return filepath.Join(l.top, ".mvn", "wrapper", "maven-wrapper.properties")
}

// wrapperHome has the wrapper download its Maven if need be. With no wrapper it
// returns "" and no error.
func (l *launcher) wrapperHome(ctx context.Context) (string, error) {
	name := "mvnw"
	if runtime.GOOS == "windows" {
		name += ".cmd"
	}
	properties := readText(l.wrapperProperties())
	script, err := os.ReadFile(filepath.Join(l.top, name))
	if err != nil || properties == "" {
		return "", nil
	}
	store := filepath.Join(cmp.Or(l.getenv("MAVEN_USER_HOME"), filepath.Join(cmp.Or(l.getenv("HOME"), l.userHome()), ".m2")), "wrapper")
	stores := []string{store, filepath.Join(l.userHome(), ".m2", "wrapper")}
	if checkout.HoldsAbs(l.terms.Mirror.Root(), store) || !filepath.IsAbs(store) {
		stores[0] = filepath.Join(l.terms.Work, "wrapper")
		l.env = append(l.env, "MAVEN_USER_HOME="+l.terms.Work)
	}
	if home := downloaded(properties, stores); home != "" {
		return home, nil
	}
	if l.terms.Offline {
		return "", errors.New("its Maven has not been downloaded")
	}
	// It runs apart from jvm.config, which it would put on a command line.
	dir := filepath.Join(l.terms.Work, "mvnw")
	defer os.RemoveAll(dir)
	if err := errors.Join(os.RemoveAll(dir), os.CopyFS(filepath.Join(dir, ".mvn", "wrapper"), os.DirFS(filepath.Dir(l.wrapperProperties())))); err != nil {
		return "", err
	}
	if runtime.GOOS != "windows" {
		script = bytes.ReplaceAll(script, []byte("\r\n"), []byte("\n"))
	}
	if err := os.WriteFile(filepath.Join(dir, name), script, 0o700); err != nil {
		return "", err
	}
	l.terms.Progress.Report(notice.Progress{Stage: "download", Message: "Downloading the wrapper's Maven"})
	return l.askHome(ctx, dir, filepath.Join(dir, name), stores...)
}

// downloaded returns the home of the Maven that a wrapper names, if it is in a store.
// The kinds of wrapper lay a store out in two ways.
func downloaded(properties string, stores []string) string {
	for line := range strings.Lines(properties) {
		url, ok := strings.CutPrefix(strings.TrimSpace(line), "distributionUrl")
		if !ok {
			continue
		}
		name := strings.TrimSuffix(path.Base(url), "-bin.zip")
		for _, store := range stores {
			for _, pattern := range []string{name + "/*", name + "-bin/*/*"} {
				found, _ := filepath.Glob(filepath.Join(store, "dists", filepath.FromSlash(pattern)))
				if i := slices.IndexFunc(found, isHome); i >= 0 {
					return found[i]
				}
			}
		}
	}
	return ""
}

// askHome returns the home of the Maven that a program starts.
func (l *launcher) askHome(ctx context.Context, dir, program string, caches ...string) (string, error) {
	var text bytes.Buffer
	log := &output{run: l.terms}
	cmd := l.terms.Command(program, "--batch-mode", "--version")
	both := io.MultiWriter(&text, log)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, both, both
	cmd.Env = append(slices.Clip(l.env), "MAVEN_SKIP_RC=1", "MAVEN_OPTS=", "MAVEN_ARGS=", "MAVEN_CONFIG=", "MAVEN_BASEDIR="+l.terms.Temp(),
		l.toolOptions(slices.Concat(l.quickFlags(), slices.DeleteFunc(slices.Clone(l.jvm), func(w string) bool { return !strings.HasPrefix(w, "-D") }),
			[]string{"-Djava.io.tmpdir=" + l.terms.Temp()})))
	if caches != nil { // A wrapper looks there for its properties.
		cmd.Env = append(cmd.Env, "MAVEN_BASEDIR="+dir)
	}
	err := l.terms.Execute(ctx, cmd, caches...)
	_, rest, _ := strings.Cut(text.String(), "Maven home: ")
	if home, _, _ := strings.Cut(rest, "\n"); isHome(strings.TrimSpace(home)) {
		return strings.TrimSpace(home), nil
	}
	return "", errors.New(cmp.Or(log.cause(), fmt.Sprint(err)))
}
