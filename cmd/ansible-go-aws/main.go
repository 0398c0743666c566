// Command ansible-go-aws switches Ansible to the Go modules, and shows whether that worked.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"

	"github.com/ansiblego/ansible-go-aws/internal/catalog"
)

const usage = `ansible-go-aws runs Ansible's AWS node-group modules as Go binaries.

Usage:
  eval "$(ansible-go-aws env)"   switch this shell to them; a new shell is back on Python
  ansible-go-aws env --cfg       print the same settings as lines for ansible.cfg (AWX, CI)
  ansible-go-aws status [DIR]    check that every module name runs them for a playbook in DIR
                                 (default: here); if not, say how to fix it and exit 1
  ansible-go-aws status --all [DIR]
                                 also list what each name runs
  ansible-go-aws version
  ansible-go-aws help

Once switched on, "ansible-doc -l ansiblego.aws" lists the modules.
`

var errUsage = errors.New("usage")

func main() {
	runIfModule()
	err := run(os.Args[1:], os.Stdout)
	switch {
	case errors.Is(err, errUsage):
		fmt.Fprintf(os.Stderr, "ansible-go-aws: cannot make sense of %q\n\n%s", os.Args[1:], usage)
		os.Exit(2)
	case err != nil:
		fmt.Fprintln(os.Stderr, "ansible-go-aws:", err)
		os.Exit(1)
	}
}

func run(args []string, out io.Writer) error {
	is := func(words ...string) bool { return slices.Equal(args, words) }
	var command func(installation) (string, error)
	switch {
	case is(), args[0] == "help", slices.Contains(args, "--help"), slices.Contains(args, "-h"):
		_, err := io.WriteString(out, usage)
		return err
	case is("version"), is("--version"):
		_, err := fmt.Fprintf(out, "ansible-go-aws %s %s_%s\n", catalog.Version, runtime.GOOS, runtime.GOARCH)
		return err
	case is("env"):
		command = installation.shellSettings
	case is("env", "--cfg"):
		command = installation.cfgSettings
	case args[0] == "status":
		dirs := slices.DeleteFunc(slices.Clone(args[1:]), func(arg string) bool { return arg == "--all" })
		if len(dirs) > 1 {
			return errUsage
		}
		dir := "."
		if len(dirs) == 1 {
			dir = dirs[0]
		}
		command = func(i installation) (string, error) { return i.status(dir, slices.Contains(args, "--all")) }
	default:
		return errUsage
	}
	var text string
	found, err := findInstallation()
	if err == nil {
		text, err = command(found)
	}
	if err != nil && is("env") {
		// eval drops our exit status, and the next command would run the Python modules.
		text = requireSwitch() + "false\n"
	}
	_, writeErr := io.WriteString(out, text)
	return errors.Join(err, writeErr)
}
