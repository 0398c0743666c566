// Package collection makes the files of the Ansible collection from the list of modules and the embedded sources.
package collection

import (
	"fmt"
	"maps"

	ansiblegoaws "github.com/ansiblego/ansible-go-aws"
	"github.com/ansiblego/ansible-go-aws/internal/catalog"
	"github.com/ansiblego/ansible-go-aws/modules"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

const authors = "The ansible-go-aws authors"

// Module is a row of catalog.json, which the collection's Python reads, and the module's documentation.
type Module struct {
	catalog.Module
	// Offline marks a module that would refuse connection options, so it stays out of the aws action groups.
	Offline bool                   `json:"offline,omitempty"`
	Doc     ansiblemod.Description `json:"-"`
}

// Describe returns every module with its documentation.
func Describe() ([]Module, error) {
	var described []Module
	for _, program := range modules.All {
		doc, err := program.Describe()
		if err != nil {
			return nil, err
		}
		_, connects := doc.Options["region"]
		described = append(described, Module{Module: catalog.Of(program), Offline: !connects, Doc: doc})
	}
	return described, nil
}

// New returns ansiblego.aws with the executables, and with the extra files, such as docs, in it.
func New(executables []Executable, extra Tree) (Tree, error) {
	described, err := Describe()
	if err != nil {
		return nil, err
	}
	tree := Tree{}
	if err := tree.Copy(ansiblegoaws.Sources, "."); err != nil {
		return nil, err
	}
	maps.Copy(tree, extra)
	for _, executable := range executables {
		maps.Copy(tree, executable.files())
	}
	for _, m := range described {
		tree["plugins/modules/"+m.Name+".py"] = File{Data: m.ansibleDoc()}
		// Ansible 2.9 finds an action only by the task's own name for it.
		for _, name := range m.ShortNames() {
			tree["plugins/action/"+name+".py"] = File{Data: fmt.Appendf(nil, actionSource, m.Name)}
		}
	}
	tree["plugins/plugin_utils/catalog.json"] = File{Data: toJSON(object{"version": catalog.Version, "modules": described, "renamed": catalog.Renamed})}
	tree["meta/runtime.yml"] = File{Data: routing(described)}
	addManifest(tree)
	return tree, nil
}

// sharedAction is plugins/action/any_module.py.
const sharedAction = catalog.Collection + ".any_module"

const actionSource = `"""Generated from internal/catalog."""

from __future__ import annotations

from ansible_collections.ansiblego.aws.plugins.plugin_utils import action, catalog


class ActionModule(action.BinaryAction):
    _module = catalog.BY_SHORT_NAME[%q]
`

// routing returns meta/runtime.yml. It gives all names of a module one identity, so that module_defaults for one holds for all.
func routing(modules []Module) []byte {
	group := []string{}
	routes, actions := object{}, object{}
	for _, m := range modules {
		full := catalog.Collection + "." + m.Name
		routes[m.Name] = object{"action_plugin": sharedAction}
		for _, alias := range m.Aliases {
			routes[alias] = object{"redirect": full}
			actions[alias] = object{"redirect": full}
		}
		if !m.Offline {
			group = append(group, m.Name)
		}
	}
	return toYAML(object{
		"requires_ansible": ">=2.9.10",
		"action_groups":    object{"aws": group},
		"plugin_routing":   object{"modules": routes, "action": actions},
	})
}
