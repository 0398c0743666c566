package collection

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/catalog"
)

// docSource is a module's file in plugins/modules. A task runs the action plugin of the same name and never this file.
const docSource = `#!/usr/bin/python
# Generated from the module's declaration.

from __future__ import annotations

DOCUMENTATION = %s

EXAMPLES = %s

RETURN = %s

if __name__ == "__main__":
    print('{"failed": true, "msg": "This file only documents %s. Run the module as a task of its own, or switch Ansible over with ansible-go-aws env."}')
`

// ansibleDoc returns the Python file from which ansible-doc reads the module's documentation.
func (m Module) ansibleDoc() []byte {
	description := m.Doc.Description
	if len(description) == 0 {
		description = []string{m.Doc.ShortDescription + "."}
	}
	notes := append(slices.Clone(m.Doc.Notes), m.NamesSentence())
	if len(m.Doc.Permissions) > 0 {
		notes = append(notes, "IAM actions used: "+strings.Join(m.Doc.Permissions, ", ")+".")
	}
	documentation := toYAML(object{
		"module":            m.Name,
		"short_description": m.Doc.ShortDescription,
		"author":            authors,
		"description":       description,
		"options":           m.Doc.Options,
		"notes":             notes,
	})
	returns := toYAML(m.Doc.Returns)
	return fmt.Appendf(nil, docSource,
		pythonString(string(documentation)), pythonString(m.Doc.Examples), pythonString(string(returns)), m.Name)
}

func pythonString(text string) string {
	escaped := strings.NewReplacer(`\`, `\\`, `"""`, `\"\"\"`).Replace(text)
	return `"""` + "\n" + escaped + `"""`
}

// NamesSentence tells a reader of the documentation what a task may call the module.
func (m Module) NamesSentence() string {
	where := catalog.Collection
	if !m.Original {
		where += ", amazon.aws or community.aws"
	}
	return fmt.Sprintf("A task may call it %s, by the short name or in %s.", strings.Join(m.ShortNames(), " or "), where)
}
