// Package cli is the jatlas command line. It only parses and renders. The
// commands that ask about a project, with their flags and help, follow from the
// declarations in package query; only those about servers and this machine are
// written here.
//
// Answers go to stdout. Progress, notes and errors go to stderr, unless --json
// puts notes and errors into the one object that it prints.
package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
)

// Main runs the command that os.Args names, and returns its exit code.
func Main() int {
	paceCollector()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal winds the work down; a second one kills.
	context.AfterFunc(ctx, stop)
	// A reader that leaves early, such as head, must not keep the store from closing.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	return a.run(ctx, os.Args[1:])
}

// An app is one run of the command line.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	exitCode       int

	// The options of every command.
	project   string
	classes   []string
	classpath []string
	json      bool
	noDaemon  bool
	timeout   time.Duration
	options   query.Options
}

func (a *app) run(ctx context.Context, args []string) int {
	root := a.rootCommand()
	root.SetArgs(args)
	// Commands report their own failures, so what cobra returns is about usage.
	if cmd, err := root.ExecuteContextC(ctx); err != nil {
		a.json = asksForJSON(args)
		message := strings.Join(strings.Fields(err.Error()), " ")
		a.fail(notice.Bad("usage", message, fmt.Sprintf("Run %q for the usage.", cmd.CommandPath()+" --help")))
	}
	return a.exitCode
}

// asksForJSON finds --json in arguments that could not be parsed.
func asksForJSON(args []string) (on bool) {
	for _, arg := range args {
		if arg == "--" {
			break
		}
		if value, ok := strings.CutPrefix(arg, "--json="); ok {
			on, _ = strconv.ParseBool(value)
		}
		on = on || arg == "--json"
	}
	return on
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "jatlas",
		Short: "Exact answers about a Java project",
		Long: `jatlas gives exact answers about a Java project: where a type is, what its
source says, who calls what, and what a change affects.

A SYMBOL is a type, Type#member, Type#method(ParamType) or path/File.java:LINE.
Simple names work, and so does every name that jatlas prints.

Importing a project runs its build logic. With --classes, nothing of it is run.

Exit codes: 0 answered; 1 a gate failed; 2 bad request; 3 could not answer.`,
		Example: `  jatlas search OrderService
  jatlas callers OrderRepository#save --depth 0
  jatlas impact --base origin/main
  jatlas serve`,
		Version:       currentVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("jatlas {{.Version}}\n")
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)

	flags := root.PersistentFlags()
	flags.SortFlags = false
	flags.StringVarP(&a.project, "project", "C", "", "the project's `DIR`, or one of its modules (default: the build or git root around here)")
	flags.StringArrayVar(&a.classes, "classes", nil, "use this compiled code and skip the import: the `PATH` of a class folder, jar, war or folder of jars (repeatable)")
	flags.StringArrayVar(&a.classpath, "classpath", nil, "libraries, as `PATHS` for java -cp, or @file (repeatable)")
	flags.IntVar(&a.options.View.MaxJars, "max-jars", 0, "index at most `N` jars (default: all)")
	flags.IntVar(&a.options.View.Threads, "threads", 0, "index on `N` threads (default: one for each core)")
	flags.BoolVar(&a.json, "json", false, "print one JSON object")
	flags.IntVar(&a.options.Limit, "limit", 0, "print at most `N` rows (default: all)")
	flags.IntVar(&a.options.Offset, "offset", 0, "skip the first `N` rows")
	flags.BoolVar(&a.options.Wait, "wait", false, "wait for the import instead of answering early")
	flags.DurationVar(&a.options.Patience, "patience", 0, "after this `DURATION`, answer from the modules that are compiled so far")
	flags.BoolVar(&a.noDaemon, "no-daemon", runsInCI(), "start no daemon (the default when CI is set)")
	flags.BoolVar(&a.options.Offline, "offline", false, "download nothing")
	flags.DurationVar(&a.timeout, "timeout", 0, "give up after this `DURATION`, such as 90s or 5m")
	_ = root.MarkPersistentFlagDirname("project")

	cobra.EnableCommandSorting = false
	commands := a.questionCommands()
	commands[query.ServeAgents] = append(commands[query.ServeAgents], a.serveCommand(), a.mcpCommand())
	commands[query.Maintain] = append(commands[query.Maintain], a.setupCommand(), a.doctorCommand(), a.versionCommand())
	for _, group := range []query.Group{query.ReadCode, query.FollowCalls, query.JudgeChange, query.ServeAgents, query.Maintain} {
		addGroup(root, string(group), commands[group]...)
	}
	root.AddCommand(a.daemonCommand())
	root.SetHelpCommandGroupID(string(query.Maintain))
	root.SetCompletionCommandGroupID(string(query.Maintain))
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
		cmd.Flags().SortFlags = false
		root.AddCommand(cmd)
	}
}

func runsInCI() bool {
	value := os.Getenv("CI")
	on, err := strconv.ParseBool(value)
	return on || err != nil && value != ""
}

// command gives cmd its work, and a check of its operands against its Use line:
// NAME is required, [NAME] is optional, and "..." repeats.
func (a *app) command(cmd *cobra.Command, work func(ctx context.Context, operands []string) error) *cobra.Command {
	declared := strings.Fields(cmd.Use)[1:]
	cmd.Args = func(_ *cobra.Command, operands []string) error {
		if n := len(operands); n < len(declared) && !strings.HasPrefix(declared[n], "[") {
			return fmt.Errorf("%s needs %s", cmd.Name(), strings.Join(declared[n:], " and "))
		}
		if len(operands) > len(declared) && !strings.HasSuffix(cmd.Use, "...") {
			return fmt.Errorf("%q is one operand too many for %q", operands[len(declared)], "jatlas "+cmd.Use)
		}
		if a.timeout < 0 {
			return fmt.Errorf("the timeout %s is negative", a.timeout)
		}
		return nil
	}
	cmd.Run = func(cmd *cobra.Command, operands []string) {
		if err := work(cmd.Context(), operands); err != nil {
			a.fail(err)
		}
	}
	return cmd
}

func (a *app) ask(ctx context.Context, p project, q query.Question, format string) error {
	req := query.Request{Question: q, Options: p.options}
	if err := req.Validate(); err != nil {
		return err
	}
	if query.IsReport(format) {
		req.Limit, req.Offset = 0, 0
	}
	service, err := a.connect(p.root, false)
	if err != nil {
		return err
	}
	defer a.disconnect(service)
	return a.answer(ctx, format, func(ctx context.Context, progress notice.Reporter) (query.Answer, error) {
		return service.Ask(ctx, req, progress)
	})
}

// answer runs work under --timeout, shows its progress and prints its result.
func (a *app) answer(ctx context.Context, format string, work func(context.Context, notice.Reporter) (query.Answer, error)) error {
	if a.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, a.timeout)
		defer cancel()
	}
	meter := startMeter(a.stderr)
	answer, err := work(ctx, func(p notice.Progress) {
		setAndPace(&reportsProgress, true)
		meter.report(p)
	})
	meter.stop()
	switch {
	case err == nil:
		return a.print(answer, format)
	case ctx.Err() == context.DeadlineExceeded:
		return notice.Failed("timeout", fmt.Sprintf("no answer came within %s", a.timeout), "Ask again, or raise --timeout.")
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return err
}
