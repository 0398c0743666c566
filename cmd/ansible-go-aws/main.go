// Command ansible-go-aws switches Ansible to the Go modules, shows whether that
// worked, checks playbooks, and runs a module without Ansible.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"github.com/ansiblego/ansible-go-aws/internal/catalog"
	"github.com/ansiblego/ansible-go-aws/internal/cli"
	"github.com/ansiblego/ansible-go-aws/modules"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func main() {
	runIfModule()
	stdout := os.Stdout
	os.Stdout = os.Stderr // a stray print must not spoil the result
	os.Exit(cli.Report(os.Stderr, run(os.Args[1:], stdout)))
}

func run(args []string, out io.Writer) error {
	app := cli.App{
		Collection: catalog.Collection,
		Modules:    modules.All,
		Commands:   []*cobra.Command{checkCommand(), envCommand(), statusCommand()},
		Version:    fmt.Sprintf("ansible-go-aws %s %s_%s", catalog.Version, runtime.GOOS, runtime.GOARCH),
		In:         os.Stdin,
		Out:        out,
		Err:        os.Stderr,
		Env:        os.LookupEnv,
		Context:    context.Background,
	}
	if file, ok := out.(*os.File); ok {
		app.Terminal = isatty.IsTerminal(file.Fd())
		app.Context = func() context.Context { return ansiblemod.UntilStopped(file) }
		if sameFile(file, os.Stderr) {
			shared := &sharedOutput{file: file}
			app.Err = shared
			app.Context = shared.untilStopped
		}
	}
	return app.Run(args)
}

func envCommand() *cobra.Command {
	var cfg bool
	command := &cobra.Command{
		Use:               "env",
		Short:             "Print the settings that switch Ansible to the Go modules",
		Example:           `  eval "$(ansible-go-aws env)"`,
		Args:              cli.AtMost(0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			out := command.OutOrStdout()
			if cfg {
				return printFromInstallation(out, installation.cfgSettings)
			}
			err := printFromInstallation(out, installation.shellSettings)
			if err != nil {
				// eval drops our exit status, and the next command would run the Python modules.
				fmt.Fprint(out, requireSwitch()+"false\n")
			}
			return err
		},
	}
	command.Flags().BoolVar(&cfg, "cfg", false, "print them as lines for ansible.cfg (AWX, CI)")
	return command
}

func statusCommand() *cobra.Command {
	var all bool
	command := &cobra.Command{
		Use:   "status [DIR]",
		Short: "Check that every module name runs the Go modules for a playbook in DIR (default: here)",
		Args:  cli.AtMost(1),
		RunE: func(command *cobra.Command, args []string) error {
			dir := "."
			if len(args) == 1 {
				dir = args[0]
			}
			status := func(i installation) (string, error) { return i.status(dir, all) }
			return printFromInstallation(command.OutOrStdout(), status)
		},
	}
	command.Flags().BoolVar(&all, "all", false, "also list what each name runs")
	return command
}

// printFromInstallation prints what report says about this program's installation, even along with an error.
func printFromInstallation(out io.Writer, report func(installation) (string, error)) error {
	found, err := findInstallation()
	if err != nil {
		return err
	}
	text, err := report(found)
	_, writeErr := io.WriteString(out, text)
	return errors.Join(err, writeErr)
}
