package ansiblemod

import (
	"fmt"
	"slices"
	"strings"
)

// Description is a module's documentation, in the vocabulary of ansible-doc.
type Description struct {
	Module           string   `json:"module"`
	Aliases          []string `json:"aliases,omitempty"`
	ShortDescription string   `json:"short_description"`
	Description      []string `json:"description"`
	// Notes include the rules between options.
	Notes    []string `json:"notes"`
	Examples string   `json:"examples"`
	// Permissions lists all that the module may need, and PermissionCases says when.
	Permissions     []string             `json:"permissions"`
	PermissionCases []PermissionDoc      `json:"permission_cases,omitempty"`
	Writes          bool                 `json:"writes"`
	Options         map[string]OptionDoc `json:"options"`
	Returns         map[string]ReturnDoc `json:"returns"`
}

// OptionDoc describes one option.
type OptionDoc struct {
	Description string               `json:"description"`
	Type        string               `json:"type"`
	Elements    string               `json:"elements,omitempty"`
	Required    bool                 `json:"required,omitempty"`
	Default     any                  `json:"default,omitempty"`
	Aliases     []string             `json:"aliases,omitempty"`
	Choices     []any                `json:"choices,omitempty"`
	Suboptions  map[string]OptionDoc `json:"suboptions,omitempty"`
}

// ReturnDoc describes one key of the result. A returned tag on the field says
// when it is present, if that is not "success".
type ReturnDoc struct {
	Description string               `json:"description"`
	Type        string               `json:"type"`
	Elements    string               `json:"elements,omitempty"`
	Returned    string               `json:"returned"`
	Contains    map[string]ReturnDoc `json:"contains,omitempty"`
}

// Describe returns the module's documentation, or what is wrong with its declaration.
func (m Module[P, R]) Describe() (Description, error) {
	return m.declaration().describe()
}

func (d *declaration) describe() (Description, error) {
	spec, err := d.spec()
	if err != nil {
		return Description{}, err
	}
	permissions := allPermissions(d.permissions, d.permissionsIf)
	cases, err := describePermissions(permissions, spec)
	if err != nil {
		return Description{}, fmt.Errorf("module %s is declared wrongly: %w", d.Name, err)
	}
	described := Description{
		Module:           d.Name,
		Aliases:          d.Aliases,
		ShortDescription: d.summary,
		Description:      d.description,
		Notes:            slices.Concat(d.notes, describeRules(d.rules)),
		Examples:         strings.TrimLeft(d.examples, "\n"),
		Permissions:      actionsOf(permissions),
		PermissionCases:  cases,
		Writes:           d.plan != nil,
		Options:          describeOptions(spec),
		Returns:          describeFields(d.resultType),
	}
	if described.Writes {
		described.Returns["steps"] = ReturnDoc{
			Description: "The changes made, in order, even if the task then failed. In check mode, those that would be made.",
			Type:        "list", Elements: "str", Returned: "changed",
		}
	}
	return described, nil
}
