package gradle

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/magiconair/properties"
	"github.com/shirou/gopsutil/v4/process"

	"jatlas/jdtls"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
)

// A session runs Gradle on one build.
type session struct {
	project.Run
	// settings are Gradle's properties, as its files and the client's options give them.
	settings, wrapper map[string]string
	// options are those of the client's JVM.
	options []string
	gradle  distribution
	// wrapperFailure says why the wrapper's Gradle is not the one that runs, or is "".
	wrapperFailure string
}

func newSession(ctx context.Context, run project.Run) (*session, error) {
	s := &session{Run: run, wrapper: readProperties(run.Mirror.Path(path.Join(run.Dir, wrapperProperties)))}
	s.settings = readProperties(run.Mirror.Path(path.Join(run.Dir, "gradle.properties")))
	maps.Copy(s.settings, readProperties(filepath.Join(userHome(), "gradle.properties")))
	s.options = clientOptions()
	maps.Copy(s.settings, definitions(s.options))
	learnSecrets(run)
	return s, s.choose(ctx)
}

const wrapperProperties = "gradle/wrapper/gradle-wrapper.properties"

func clientOptions() []string {
	return splitOptions(os.Getenv("JAVA_OPTS") + " " + os.Getenv("GRADLE_OPTS"))
}

func userHome() string {
	home, _ := os.UserHomeDir()
	dir, _ := filepath.Abs(cmp.Or(definitions(clientOptions())["gradle.user.home"], os.Getenv("GRADLE_USER_HOME"), filepath.Join(home, ".gradle")))
	return dir
}

// readProperties returns none for a file that is missing. Gradle reports a bad one.
func readProperties(file string) map[string]string {
	content, _ := os.ReadFile(file)
	loaded, err := (&properties.Loader{Encoding: properties.ISO_8859_1, DisableExpansion: true}).LoadBytes(content)
	if err != nil {
		return map[string]string{}
	}
	return loaded.Map()
}

var (
	optionWord = lazyRegexp(`(?:"[^"]*"|'[^']*'|\S)+`)
	quoted     = lazyRegexp(`"([^"]*)"|'([^']*)'`)
)

// splitOptions splits as Gradle does: at spaces outside quotes, with no escapes.
func splitOptions(text string) (options []string) {
	for _, word := range optionWord().FindAllString(text, -1) {
		options = append(options, quoted().ReplaceAllString(word, "$1$2"))
	}
	return options
}

func definitions(options []string) map[string]string {
	defined := map[string]string{}
	for _, option := range options {
		if definition, ok := strings.CutPrefix(option, "-D"); ok {
			name, value, _ := strings.Cut(definition, "=")
			defined[name] = value
		}
	}
	return defined
}

// execute runs Gradle once, or twice if the wrapper cannot download it. A build
// that fails is no error.
func (s *session) execute(ctx context.Context, req request, args ...string) (*output, error) {
	out := &output{log: s.Log, progress: s.Progress}
	cmd, err := s.command(ctx, req, args)
	if err != nil {
		return nil, err
	}
	cmd.Stdout, cmd.Stderr = out, out
	s.Progress.Report(notice.Progress{Stage: "import", Message: "Starting Gradle"})
	err = s.Execute(ctx, cmd, userHome())
	s.endDaemon(ctx)
	// The daemon's log is in Temp, and keeps no secret.
	cleanup := errors.Join(os.RemoveAll(s.Temp()), os.RemoveAll(s.argumentsFile()))
	if _, failed := errors.AsType[*exec.ExitError](err); err != nil && !failed {
		return nil, err
	}
	if _, unloaded := os.Stat(s.eventsFile()); unloaded != nil && s.gradle.mainClass == wrapperMain && s.downloaded().jar == "" {
		s.wrapperFailure = "could not be downloaded"
		if err := s.chooseInstalled(ctx); err != nil {
			return nil, errors.Join(errors.New("the wrapper could not download Gradle"), err)
		}
		return s.execute(ctx, req, args...)
	}
	return out, cleanup
}

func (s *session) argumentsFile() string { return filepath.Join(s.Work, "client.args") }

// tempOption is on the command line of this build's daemon, and of no other.
func (s *session) tempOption() string { return "-Djava.io.tmpdir=" + s.Temp() }

func (s *session) command(ctx context.Context, req request, args []string) (*exec.Cmd, error) {
	initScript, err := s.writeScript(req)
	if err != nil {
		return nil, err
	}
	build, client, err := s.chooseJDKs(ctx)
	if err != nil {
		return nil, err
	}
	defined := definitions(s.options)
	// Gradle would put the password of a key store on its daemon's command line.
	own := slices.DeleteFunc(splitOptions(s.settings["org.gradle.jvmargs"]), func(option string) bool {
		name, value, _ := strings.Cut(option, "=")
		secret := strings.HasPrefix(name, "-Djavax.net.ssl.") && strings.HasSuffix(name, "Password")
		if secret {
			defined[name[len("-D"):]] = value
		}
		return secret
	})
	maps.Copy(defined, map[string]string{
		"org.gradle.jvmargs":              daemonOptions(append(own, s.tempOption())),
		"org.gradle.daemon.registry.base": filepath.Join(s.Temp(), "daemon"),
		"org.gradle.daemon.idletimeout":   "60000", // for one whose client died before it could connect
		// Nothing is taken from a cache of configurations, or put in a shared one.
		"org.gradle.configuration-cache":        "false",
		"org.gradle.unsafe.configuration-cache": "false",
		"org.gradle.unsafe.isolated-projects":   "false",
		"org.gradle.caching":                    "false",
		"org.gradle.configureondemand":          "false",
		"org.gradle.parallel":                   "false",
		"org.gradle.vfs.watch":                  "false",
		"org.gradle.debug":                      "false",
		"org.gradle.problems.report":            "false",
		"org.gradle.logging.level":              "lifecycle",
		"org.gradle.welcome":                    "never",
		"kotlin.compiler.execution.strategy":    "in-process",
	})
	if s.settings["org.gradle.java.home"] == "" {
		defined["org.gradle.java.home"] = build.Home
	}
	java, err := jdtls.PropertyArguments(s.argumentsFile(), defined)
	if err != nil {
		return nil, err
	}
	// The user's other options size the client, which does no work.
	java = append(java, "-Xmx128m", "-cp", s.gradle.jar, s.gradle.mainClass,
		"--no-daemon", "--no-scan", "--console=plain", "--warning-mode=none", "--init-script", initScript,
		"--gradle-user-home", userHome(), "--project-cache-dir", s.Mirror.Path(path.Join(s.Dir, ".gradle")),
		"-Pkotlin.compiler.execution.strategy=in-process", "-Porg.gradle.java.installations.paths="+s.toolchains())
	if s.Offline {
		java = append(java, "--offline")
	}
	cmd := s.Command(filepath.Join(client.Home, "bin", "java"), append(java, args...)...)
	// This reaches the JVMs that tasks start, too.
	cmd.Env = append(cmd.Env, "JAVA_HOME="+build.Home,
		"JAVA_TOOL_OPTIONS="+strings.TrimSpace("-XX:TieredStopAtLevel=1 -XX:-UsePerfData "+os.Getenv("JAVA_TOOL_OPTIONS")+" "+quote(s.tempOption())))
	return cmd, nil
}

// toolchains lists the JDKs that the user names to Gradle, and those that jatlas finds.
func (s *session) toolchains() string {
	homes := strings.FieldsFunc(s.settings["org.gradle.java.installations.paths"], func(r rune) bool { return r == ',' })
	if s.settings["org.gradle.java.installations.auto-detect"] != "false" {
		for _, jdk := range jdtls.FindJDKs(s.Home.Installs()) {
			homes = append(homes, jdk.Home)
		}
	}
	return strings.Join(homes, ",")
}

var collector = lazyRegexp(`-XX:\+Use\w+GC\b`)

// daemonOptions adds to the user's options those that suit a short run.
func daemonOptions(options []string) string {
	own := strings.Join(options, " ")
	if !collector().MatchString(own + " " + os.Getenv("JAVA_TOOL_OPTIONS") + " " + os.Getenv("JDK_JAVA_OPTIONS") + " " + os.Getenv("_JAVA_OPTIONS")) {
		options = append(options, "-XX:+UseSerialGC")
	}
	// Kotlin is compiled in this JVM, and not in one of its own. The last limit holds.
	if !strings.Contains(own, "-Xmx") && !strings.Contains(own, "-Xms") {
		options = append(options, "-Xms128m", "-Xmx2g")
	}
	if strings.Contains(own, "MaxMetaspaceSize") {
		options = append(options, "-XX:MaxMetaspaceSize=2g")
	}
	for i, option := range options {
		options[i] = quote(option)
	}
	return strings.Join(options, " ")
}

func quote(option string) string {
	if strings.Contains(option, `"`) {
		return "'" + option + "'"
	}
	return `"` + option + `"`
}

// daemonGrace is how long a daemon gets to close its caches after a build.
const daemonGrace = 10 * time.Second

// endDaemon returns once the run's daemon, which has left the client's process
// group, is gone.
func (s *session) endDaemon(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, daemonGrace)
	defer cancel()
	all, _ := process.Processes() // Without them, the init script ends the daemon.
	for _, p := range all {
		ours := func() bool {
			args, _ := p.CmdlineSlice()
			return slices.ContainsFunc(args, func(arg string) bool { return strings.Trim(arg, `"`) == s.tempOption() })
		}
		for killed := false; ours(); time.Sleep(20 * time.Millisecond) {
			if ctx.Err() != nil && !killed {
				if killed = killTree(p) == nil; !killed {
					break
				}
			}
		}
	}
}

func killTree(p *process.Process) error {
	children, _ := p.Children()
	err := p.Kill()
	for _, child := range children {
		_ = killTree(child) // It may have ended with its parent.
	}
	return err
}
