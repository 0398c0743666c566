// Command ansible-go-aws switches Ansible to the Go modules, and shows whether that worked.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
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

// installation is the directory of collections that belongs to this program.
type installation string

func (i installation) collection() string { return filepath.Join(string(i), catalog.CollectionPath) }

// switchDir holds the plugin whose loading switches a run of Ansible over.
func (i installation) switchDir() string { return filepath.Join(string(i), switchPath) }

const switchPath = catalog.CollectionPath + "/plugins/switch"

// collectionDirs are where an installation and a checkout keep their collections, beside bin.
var collectionDirs = []string{"collections", "build/collections"}

func findInstallation() (installation, error) {
	program, err := os.Executable()
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil {
		return "", err
	}
	root := filepath.Dir(filepath.Dir(program))
	for _, dir := range collectionDirs {
		if found := installation(filepath.Join(root, dir)); exists(found.switchDir()) {
			return found, nil
		}
	}
	return "", fmt.Errorf("no collection in %s. In a checkout, run `make build`; "+
		"otherwise keep the installed directory whole, and link to this program instead of copying it", root)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
