// Package catalog derives, from the list of modules, the names that they answer to.
package catalog

import "github.com/ansiblego/ansible-go-aws/modules"

// The collection's identity.
const (
	Namespace  = "ansiblego"
	Name       = "aws"
	Collection = Namespace + "." + Name
	Version    = "0.1.0"
	// CollectionPath is where the collection lies in a directory of collections.
	CollectionPath = "ansible_collections/" + Namespace + "/" + Name
)

// Module is one binary. The collection's Python reads this table as JSON.
type Module struct {
	// Name is the binary's file name.
	Name string `json:"name"`
	// Aliases are the short names that other Ansible releases gave the module.
	Aliases []string `json:"aliases,omitempty"`
	// Original marks a module that amazon.aws and community.aws never had, so it takes no name in them.
	Original bool `json:"original,omitempty"`
	// Offline marks a module that would refuse connection options, so it stays out of the aws action groups.
	// It follows from the module's options, and is filled in with its documentation.
	Offline bool `json:"offline,omitempty"`
}

// Modules lists every module, sorted by name.
func Modules() []Module {
	var rows []Module
	for _, program := range modules.All {
		names := program.Names()
		rows = append(rows, Module{Name: names.Name, Aliases: names.Aliases, Original: names.Replaces == nil})
	}
	return rows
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
