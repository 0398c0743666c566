// Package cli is the operator's command line: it runs a module in process, with no Ansible.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

const programName = "ansible-go-aws"

// App is the command, with all that it takes from its process.
type App struct {
	// Collection is the collection that holds all of Modules.
	Collection string
	Modules    []ansiblemod.Program
	// Commands are the subcommands that run no module.
	Commands []*cobra.Command
	// Version is the line that "version" prints.
	Version string

	In       io.Reader
	Out, Err io.Writer
	// Terminal says that Out is one.
	Terminal bool
	Env      func(string) (string, bool)
	// Context gives the context of a module's run. It is called once the
	// arguments are read, so that until then Ctrl-C simply ends the process.
	Context func() context.Context
}

// flags are those of a module's run.
type flags struct {
	check, diff, trace, version bool
	output                      string
}

// Run carries out one command line, given without the program's name.
func (a *App) Run(args []string) error {
	var f flags
	root := &cobra.Command{
		Use:               programName,
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: a.complete,
		SilenceErrors:     true,
		SilenceUsage:      true,
		RunE: func(_ *cobra.Command, words []string) error {
			switch {
			case f.version:
				return a.printVersion()
			case len(words) == 0 && (f.check || f.diff || f.trace):
				return misuse("name a module to run; %s --help lists them", programName)
			case len(words) == 0:
				return a.printHelp(nil)
			}
			return a.runModule(words[0], words[1:], f)
		},
	}
	root.Flags().BoolVarP(&f.check, "check", "C", false, "change nothing; report what would change")
	root.Flags().BoolVarP(&f.diff, "diff", "D", false, "show what changes")
	root.Flags().BoolVar(&f.trace, "trace", false, "print a line for each API call")
	root.Flags().StringVarP(&f.output, "output", "o", "", "text or json")
	root.Flags().BoolVar(&f.version, "version", false, "print the version")
	err := root.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(outputFormats, cobra.ShellCompDirectiveNoFileComp))
	if err != nil {
		return err
	}
	root.SetFlagErrorFunc(explainFlagError)

	// Cobra gives a help function no way to fail, as help on an unknown module must.
	var helpErr error
	subcommandHelp := root.HelpFunc()
	root.SetHelpFunc(func(command *cobra.Command, args []string) {
		if command == root {
			helpErr = a.printHelp(root.Flags().Args())
		} else {
			subcommandHelp(command, args)
		}
	})
	root.SetHelpCommand(&cobra.Command{
		Use:               "help [MODULE]",
		Short:             "List the modules, or show one's options",
		ValidArgsFunction: a.complete,
		RunE: func(_ *cobra.Command, words []string) error {
			command, _, err := root.Find(words)
			if err == nil && command != root {
				return command.Help()
			}
			return a.printHelp(words)
		},
	})
	root.AddCommand(a.Commands...)
	root.AddCommand(completionCommand(), &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  AtMost(0),
		RunE:  func(*cobra.Command, []string) error { return a.printVersion() },
	})

	root.SetOut(a.Out)
	root.SetErr(a.Err)
	root.SetArgs(append([]string{}, args...)) // for nil, cobra would read os.Args
	if err := root.Execute(); err != nil {
		return err
	}
	return helpErr
}

func (a *App) printVersion() error {
	_, err := fmt.Fprintln(a.Out, a.Version)
	return err
}

// AtMost limits the number of a subcommand's arguments. More are an [ErrUsage].
func AtMost(count int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) > count {
			return misuse("too many arguments. Usage: %s", command.UseLine())
		}
		return nil
	}
}

// AtLeast requires a number of arguments of a subcommand. Fewer are an [ErrUsage].
func AtLeast(count int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < count {
			return misuse("too few arguments. Usage: %s", command.UseLine())
		}
		return nil
	}
}

// explainFlagError rewords pflag's errors, which quote values and suggest nothing.
func explainFlagError(command *cobra.Command, err error) error {
	if missing, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		return misuse("--%s needs a value", missing.GetFlag().Name)
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return misuse("--%s takes no value", invalid.GetFlag().Name)
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return misuse("a flag is malformed; see %s --help", command.CommandPath())
	}

	name, dashes := unknown.GetSpecifiedName(), "--"
	if letters := unknown.GetSpecifiedShortnames(); letters != "" {
		name, _, _ = strings.Cut(letters, "=")
		dashes = "-"
	}
	problem := "unknown flag"
	if looksLikeName(name) {
		problem += " " + dashes + name
	}
	var known []string
	command.Flags().VisitAll(func(flag *pflag.Flag) { known = append(known, flag.Name) })
	meant := ansiblemod.Suggest(name, known)
	if len(name) == 1 {
		if flag := command.Flags().ShorthandLookup(strings.ToUpper(name)); flag != nil {
			meant = flag.Name
		}
	}
	if name == "dry-run" && !command.HasParent() {
		meant = "check"
	}
	if (name == "verbose" || name != "" && strings.Trim(name, "v") == "") && !command.HasParent() {
		meant = "trace"
	}
	switch {
	case meant != "":
		return misuse("%s. Did you mean --%s?", problem, meant)
	case command.HasParent():
		return misuse("%s; see %s --help", problem, command.CommandPath())
	}
	return misuse("%s. A module's options have no dashes, as in region=us-east-1; see %s --help", problem, programName)
}
