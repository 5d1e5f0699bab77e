package maven

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/jdtls"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/mirror"
	"jatlas/pkg/internal/project/record"
)

// A launcher starts Maven with the extension. It does the work of the mvn script,
// which would put the user's options, and so their credentials, on a command line.
type launcher struct {
	terms project.Run
	options
	env        []string
	java       jdtls.JDK
	home       string // Maven's
	extension  string
	repository string
	flags      []string
	notes      []notice.Note
}

const emptyPom = `<project><modelVersion>4.0.0</modelVersion><groupId>jatlas</groupId>
<artifactId>fetch</artifactId><version>1</version><packaging>pom</packaging></project>`

func newLauncher(ctx context.Context, run project.Run) (l *launcher, err error) {
	alone := run.Mirror == nil
	if alone { // Nothing of a project may count, so Maven gets one of ours.
		run.Mirror, run.Dir, run.Settings.MavenSettings, run.Settings.MavenProfiles = mirror.New(run.Work, run.Work), ".", "", nil
		if err := errors.Join(run.Mirror.Write("pom.xml", []byte(emptyPom)), run.Mirror.Write(".mvn/maven.config", nil)); err != nil {
			return nil, err
		}
	}
	l = &launcher{terms: run}
	l.readEnvironment(ctx)
	l.terms.JDK = cmp.Or(l.getenv("JAVA_HOME"), run.JDK)
	if l.java, err = jdtls.ReadJDK(l.terms.JDK); err != nil {
		return nil, notice.Failed("no-jdk", fmt.Sprintf("Maven needs a JDK: %v", err), "Install one, and set JAVA_HOME to it.")
	}
	inMirror := run.Mirror.Path
	l.options = readOptions(inMirror(topOf(inMirror, run.Dir)), l.getenv)
	if alone {
		l.args = withoutProjectSettings(l.args)
	}
	named := namedSettings(inMirror, run.Settings)
	settings := l.settingsFiles(inMirror(run.Dir), named)
	l.learnSecrets(settings)
	if l.home, err = l.findMaven(ctx); err != nil {
		return nil, err
	}
	if l.extension, err = compileExtension(ctx, run.Home, l.java, l.home); err != nil {
		return nil, err
	}

	l.flags = []string{"--batch-mode", "--builder", "singlethreaded"}
	if named != "" {
		l.flags = append(l.flags, "--settings", named)
	}
	if len(run.Settings.MavenProfiles) > 0 {
		l.flags = append(l.flags, "--activate-profiles", strings.Join(run.Settings.MavenProfiles, ","))
	}
	if run.Offline {
		l.flags = append(l.flags, "--offline")
	}
	l.repository = l.localRepository(settings)
	// One in the checkout may be read, from Maven 3.9 on, but not written.
	if _, mirrored := run.Mirror.Rel(l.repository); mirrored || !filepath.IsAbs(l.repository) || checkout.HoldsAbs(run.Mirror.Root(), l.repository) {
		tail := strings.TrimPrefix(l.repository, run.Mirror.Base())
		if !filepath.IsAbs(tail) {
			tail = filepath.Join(run.Mirror.Root(), run.Dir, tail)
		}
		l.repository = filepath.Join(run.Work, "repository")
		l.flags = append(l.flags, "-Dmaven.repo.local="+l.repository, "-Dmaven.repo.local.tail="+tail)
	}
	l.flags = append(l.flags,
		// No cache may stand in for a goal or be filled by one, and no daemon may stay.
		"-Dmaven.build.cache.enabled=false", "-Ddevelocity.enabled=false", "-Dgradle.enterprise.enabled=false",
		"-Dkotlin.compiler.daemon=false", "-DsecondaryCacheDir="+filepath.Join(run.Work, "zinc"))
	return l, nil
}

// readEnvironment takes the variables as they are after the user's mavenrc.
func (l *launcher) readEnvironment(ctx context.Context) {
	var output bytes.Buffer
	script := `for f; do [ -f "$f" ] && . "$f" >/dev/null; done; export JAVA_HOME MAVEN_OPTS MAVEN_ARGS; env -0`
	cmd := l.terms.Command("sh", append([]string{"-c", script, "sh"}, rcFiles()...)...)
	cmd.Stdout, l.env = &output, cmd.Env
	if slices.ContainsFunc(rcFiles(), func(file string) bool { return checkout.StampOf(file).Regular }) && l.terms.Execute(ctx, cmd) == nil {
		l.env = strings.Split(strings.TrimSuffix(output.String(), "\x00"), "\x00")
	}
	l.getenv = func(name string) string {
		for _, entry := range slices.Backward(l.env) {
			if value, ok := strings.CutPrefix(entry, name+"="); ok {
				return value
			}
		}
		return ""
	}
}

// learnSecrets has the credentials in the build's files hidden from all that Maven says.
func (l *launcher) learnSecrets(settings []string) {
	notice.LearnSettings(strings.Join(slices.Concat(l.jvm, l.args), " "))
	files := slices.Concat(settings, rcFiles(), []string{l.terms.Mirror.Path(path.Join(l.terms.Dir, "pom.xml")), l.wrapperProperties()})
	own, _ := filepath.Glob(filepath.Join(l.top, ".mvn", "*.*"))
	for _, file := range append(files, own...) {
		notice.LearnSettings(readText(file))
	}
}

// run runs Maven, and returns what the extension wrote. Only a Maven that could not
// be started is an error.
func (l *launcher) run(ctx context.Context, properties map[string]string, args ...string) ([]record.Event, error) {
	run, file := l.terms, filepath.Join(l.terms.Work, "events.jsonl")
	loaded := filepath.Join(run.Work, "loaded-classes")
	if err := errors.Join(os.RemoveAll(file), os.RemoveAll(loaded)); err != nil {
		return nil, err
	}
	maps.Copy(properties, map[string]string{
		"jatlas.events": file, "jatlas.mirror": run.Mirror.Base(), "jatlas.checkout": run.Mirror.Root(), "java.io.tmpdir": run.Temp(),
		"maven.home": l.home, "classworlds.conf": filepath.Join(l.home, "bin", "m2.conf"), "maven.multiModuleProjectDirectory": l.top,
		"library.jansi.path": filepath.Join(l.home, "lib", "jansi-native"), "library.jline.path": filepath.Join(l.home, "lib", "jline-native"),
		"maven.mainClass": "org.apache.maven.cling.MavenCling", // Only Maven 4 reads it.
	})
	var jvm []string                                              // ours, which hold no credential
	if l.java.Major >= 14 && !strings.ContainsAny(loaded, `"%`) { // See PluginCode.
		jvm, properties["jatlas.loaded"] = append(jvm, `-Xlog:class+load:file="`+loaded+`":none:filecount=0`), loaded
	}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		jvm = append(jvm, "-D"+name+"="+properties[name])
	}
	if l.java.Major >= 22 {
		jvm = append(jvm, "--enable-native-access=ALL-UNNAMED")
	}
	boot, _ := filepath.Glob(filepath.Join(l.home, "boot", "plexus-classworlds*.jar"))
	main := []string{"-classpath", strings.Join(boot, string(filepath.ListSeparator)), "org.codehaus.plexus.classworlds.launcher.Launcher"}
	cmd := run.Command(filepath.Join(l.java.Home, "bin", "java"))
	cmd.Env = append(slices.Clip(l.env), "MAVEN_PROJECTBASEDIR="+l.top)
	separator := string(filepath.ListSeparator)
	flags := append(slices.Clip(l.flags), "-Dmaven.ext.class.path="+strings.TrimSuffix(l.extension+separator+l.property("maven.ext.class.path"), separator))
	// Of a flag that is given twice Maven takes the first, and of a property the last.
	ours, flags := splitProperties(flags)
	theirs, userFlags := splitProperties(l.args)
	args = slices.Concat(ours, flags, userFlags, args)
	if l.java.Major < 9 {
		variable := l.toolOptions(slices.Concat(l.jvm, theirs))
		if len(variable) > 1024 { // It would be ignored.
			return nil, notice.Failed("no-jdk", "Java 8 takes at most 1,000 bytes of options from its environment",
				"Shorten MAVEN_OPTS and .mvn/jvm.config, or set JAVA_HOME to a newer JDK.")
		}
		cmd.Env, cmd.Args = append(cmd.Env, variable), slices.Concat(cmd.Args, l.quickFlags(), jvm, main, args)
	} else {
		argument, err := l.argumentFile(slices.Concat(l.quickFlags(), l.jvm, jvm, main, theirs, args))
		if err != nil {
			return nil, err
		}
		defer os.Remove(argument[1:])
		cmd.Args = append(cmd.Args, argument)
	}
	log := &output{run: run}
	cmd.Stdout, cmd.Stderr = log, log
	failure := run.Execute(ctx, cmd, l.repository)
	if _, ran := errors.AsType[*exec.ExitError](failure); failure != nil && !ran {
		return nil, failure
	}
	events, err := record.ReadEvents(file)
	if err != nil {
		return nil, err
	}
	explained := slices.ContainsFunc(events, func(e record.Event) bool { return e.Gap != nil && e.Gap.Module == "" })
	if !explained && (failure != nil || !slices.ContainsFunc(events, func(e record.Event) bool { return e.Module != nil })) {
		cause := cmp.Or(log.cause(), fmt.Sprint("Maven recorded nothing, and ended with ", failure))
		events = append(events, record.Event{Gap: &record.Gap{Code: record.ImportFailed, Cause: cause, Download: strings.Contains(cause, "resolved")}})
	}
	return events, nil
}

func splitProperties(args []string) (properties, others []string) {
	for _, arg := range args {
		if strings.HasPrefix(arg, "-D") && len(arg) > 2 {
			properties = append(properties, arg)
		} else {
			others = append(others, arg)
		}
	}
	return properties, others
}

// argumentFile returns the one argument that gives a JVM all of these, from a file
// that only this user can read.
func (l *launcher) argumentFile(args []string) (string, error) {
	var text strings.Builder
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)
	for _, arg := range args {
		if nested, ok := strings.CutPrefix(arg, "@"); ok { // A file cannot name another.
			text.WriteString(readText(nested) + "\n")
		} else {
			text.WriteString(`"` + escape.Replace(arg) + "\"\n")
		}
	}
	file := filepath.Join(l.terms.Work, "maven.args")
	return "@" + file, os.WriteFile(file, []byte(text.String()), 0o600)
}

// toolOptions returns the variable that gives options to Java 8, which reads no file of them.
func (l *launcher) toolOptions(args []string) string {
	variable := "JAVA_TOOL_OPTIONS=" + l.getenv("JAVA_TOOL_OPTIONS")
	for _, arg := range args {
		variable += ` "` + arg + `"`
	}
	return variable
}
