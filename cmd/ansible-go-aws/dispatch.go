package main

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/catalog"
	"github.com/ansiblego/ansible-go-aws/modules"
)

// runIfModule runs this executable as one module's standalone binary, and exits, if it was started as one.
// It comes before any parsing of the command line, so that a task pays for none.
func runIfModule() {
	name, args := moduleCall(os.Args)
	for _, module := range modules.All {
		if module.Names().Name == name {
			os.Args = append([]string{name}, args...)
			delayFirstCollection()
			module.Main()
			os.Exit(0) // the dynamic inventory returns
		}
	}
}

// delayFirstCollection lets a small task end before the garbage collector first runs, as it does in a
// standalone binary. Here the tables of every AWS service have taken 3 MB of the heap before it starts.
func delayFirstCollection() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
	}
}

// moduleCall returns the module that a command line names, and that module's arguments:
//
//	ansible-go-aws --module ec2_asg ARGS   as the collection's plugins start it
//	ec2_asg ARGS                           through a link or a copy of that name
//	ANY_NAME --list                        as Ansible starts a dynamic inventory; also --host NAME
//
// For any other command line, the name is that of the executable and so of no module.
func moduleCall(argv []string) (name string, args []string) {
	program, args := filepath.Base(argv[0]), argv[1:]
	switch {
	case len(args) >= 2 && args[0] == "--module":
		return args[1], args[2:]
	case len(args) >= 1 && (args[0] == "--list" || args[0] == "--host"):
		return catalog.InventoryModule, args
	}
	// From a library path, Ansible runs a copy with this prefix.
	return strings.TrimPrefix(program, "AnsiballZ_"), args
}
