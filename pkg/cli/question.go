package cli

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
)

// questionCommands returns the commands that the questions declare, by group.
func (a *app) questionCommands() map[query.Group][]*cobra.Command {
	commands := map[query.Group][]*cobra.Command{}
	for _, e := range query.Questions() {
		for _, declared := range e.Commands {
			commands[declared.Group] = append(commands[declared.Group], a.questionCommand(e, declared))
		}
	}
	return commands
}

// questionCommand returns a command that asks a question and prints its answer.
func (a *app) questionCommand(e query.Registration, declared query.Command) *cobra.Command {
	cmd := &cobra.Command{Use: declared.Name, Short: declared.Short, Long: declared.Long}
	if len(declared.Examples) > 0 {
		cmd.Example = "  " + strings.Join(declared.Examples, "\n  ")
	}
	preset := declared.Preset
	if preset == nil {
		preset = e.Zero
	}
	draft := query.NewDraft(preset)
	for _, arg := range query.Arguments(draft) {
		if arg.Default != nil {
			arg.Set(draft, arg.Default)
		}
		switch {
		case arg.Operand != "":
			cmd.Use += " " + arg.Operand
		case arg.Flag != "":
			addFlag(cmd, arg, arg.Field(draft))
		}
	}
	format := "text"
	if e.Formats != nil {
		addFlag(cmd, query.Argument{Flag: "format", Placeholder: "FORMAT", Help: "the FORMAT of the output", Enum: e.Formats}, &format)
	}
	return a.command(cmd, func(ctx context.Context, operands []string) error {
		if err := a.checkFormat(format, e.Formats); err != nil {
			return err
		}
		if e.Static != nil {
			return a.print(completeAnswer(e.Static()), format)
		}
		setOperands(draft, operands)
		if err := a.readSymbol(draft); err != nil {
			return err
		}
		p, err := a.locate(a.project, !query.NeedsProject(query.Drafted(draft)))
		if err != nil {
			return err
		}
		p.respell(draft)
		return a.ask(ctx, p, query.Drafted(draft), format)
	})
}

// addFlag adds a flag that sets a field, whose present value is its default.
func addFlag(cmd *cobra.Command, arg query.Argument, field any) {
	usage := arg.Help
	if arg.Placeholder != "" {
		usage = strings.Replace(usage, arg.Placeholder, "`"+arg.Placeholder+"`", 1)
	}
	if arg.Enum != nil {
		usage += ": " + strings.Join(arg.Enum, ", ")
	}
	switch flags := cmd.Flags(); field := field.(type) {
	case *string:
		flags.StringVar(field, arg.Flag, *field, usage)
	case *int:
		flags.IntVar(field, arg.Flag, *field, usage)
	case *bool:
		flags.BoolVar(field, arg.Flag, *field, usage)
	case *[]string:
		add := flags.StringSliceVar
		if arg.Kind == query.KindCode {
			add = flags.StringArrayVar
		}
		add(field, arg.Flag, *field, usage+" (repeatable)")
	}
	if arg.Enum != nil {
		_ = cmd.RegisterFlagCompletionFunc(arg.Flag, cobra.FixedCompletions(arg.Enum, cobra.ShellCompDirectiveNoFileComp))
	}
}

// setOperands gives each declared operand the next word, and a list all the rest.
func setOperands(draft any, operands []string) {
	for _, arg := range query.Arguments(draft) {
		switch {
		case arg.Operand == "" || len(operands) == 0:
		case arg.Type == query.Array:
			arg.Set(draft, operands)
			operands = nil
		default:
			arg.Set(draft, operands[0])
			operands = operands[1:]
		}
	}
}

// maxStdin is the most of a stack trace that is read.
const maxStdin = 1 << 20

// readSymbol gives a symbol that is "-" the text of stdin.
func (a *app) readSymbol(draft any) error {
	for _, arg := range query.Arguments(draft) {
		for _, text := range arg.Texts(draft) {
			if arg.Kind != query.KindSymbol || *text != "-" {
				continue
			}
			data, err := io.ReadAll(io.LimitReader(a.stdin, maxStdin))
			if err != nil {
				return notice.Bad("usage", "cannot read stdin: "+err.Error(), "Give the symbol as an operand.")
			}
			*text = charset.Skim(data, "")
		}
	}
	return nil
}

func (a *app) checkFormat(format string, allowed []string) error {
	if format == "text" {
		return nil
	}
	if err := query.CheckFormat(format, allowed); err != nil {
		return err
	}
	if a.json {
		return notice.Bad("usage", "--json and --format "+format+" ask for two forms of output", "Give one of them.")
	}
	return nil
}
