// Package catalog derives, from the list of modules, the names that they answer to.
package catalog

import (
	"github.com/ansiblego/ansible-go-aws/modules"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// The collection's identity.
const (
	Namespace  = "ansiblego"
	Name       = "aws"
	Collection = Namespace + "." + Name
	Version    = "0.2.0"
	// CollectionPath is where the collection lies in a directory of collections.
	CollectionPath = "ansible_collections/" + Namespace + "/" + Name
	// Command is the file name of the executable that holds every module.
	Command = "ansible-go-aws"
	// InventoryModule is the module that is also a dynamic inventory.
	InventoryModule = "ec2_inventory_groups"
)

// Module holds the names of one module.
type Module struct {
	// Name is also the file name of its standalone binary.
	Name string `json:"name"`
	// Aliases are the short names that other Ansible releases gave the module.
	Aliases []string `json:"aliases,omitempty"`
	// Original marks a module that amazon.aws and community.aws never had, so it takes no name in them.
	Original bool `json:"original,omitempty"`
}

// Modules lists every module, sorted by name.
func Modules() []Module {
	var rows []Module
	for _, program := range modules.All {
		rows = append(rows, Of(program))
	}
	return rows
}

// Of returns the names of a module.
func Of(program ansiblemod.Program) Module {
	names := program.Names()
	return Module{Name: names.Name, Aliases: names.Aliases, Original: names.Replaces == nil}
}

// ShortNames returns the module's name followed by its aliases.
func (m Module) ShortNames() []string {
	return append([]string{m.Name}, m.Aliases...)
}

// TaskNames returns every name, short or qualified, by which a task reaches the module.
func (m Module) TaskNames() []string {
	prefixes := []string{"", Collection + "."}
	if !m.Original {
		prefixes = append(prefixes, "amazon.aws.", "community.aws.")
	}
	var names []string
	for _, prefix := range prefixes {
		for _, name := range m.ShortNames() {
			names = append(names, prefix+name)
		}
	}
	return names
}
