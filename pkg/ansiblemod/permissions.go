package ansiblemod

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/argspec"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/pyval"
)

// Permission lists actions that a task needs when all conditions in If hold and any one of AnyOf does.
// Either may be left out. Spaces separate the conditions in If.
//
// A condition has one of five forms, and an unknown value meets all of them:
//
//	tags                      the task gives the option, and not as null or as its default
//	!tags                     it does not
//	boundary=                 the option is an empty text
//	state=running,stopped     the option has one of these values, perhaps by default
//	state!=absent,terminated  it has none of them
//
// A dot leads into a dictionary, or into each dictionary of a list: volumes.ebs.kms_key_id.
type Permission struct {
	If      string
	AnyOf   []string
	Actions []string
	// From gives actions that take work to list, so that a module's start does not pay for it.
	From func() []string
}

// PermissionDoc describes the actions that a task needs in one case.
type PermissionDoc struct {
	// When is Markdown, such as "`state` is `absent`". It is empty for what every task needs.
	When    string   `json:"when"`
	Actions []string `json:"actions"`
}

func allPermissions(always []string, conditional []Permission) []Permission {
	return append([]Permission{{Actions: always}}, conditional...)
}

func (p Permission) actions() []string {
	if p.From == nil {
		return p.Actions
	}
	return slices.Concat(p.Actions, p.From())
}

// actionsOf returns the actions of all the permissions, sorted.
func actionsOf(permissions []Permission) []string {
	var actions []string
	for _, p := range permissions {
		actions = append(actions, p.actions()...)
	}
	slices.Sort(actions)
	return slices.Compact(actions)
}

// neededActions returns the actions that a task with these converted options may need.
func neededActions(permissions []Permission, spec *argspec.Spec, options *pyval.Dict) []string {
	holds := func(text string) bool { return parseCondition(text).holds(spec, options) }
	fails := func(text string) bool { return !holds(text) }
	var needed []Permission
	for _, p := range permissions {
		ifHolds := !slices.ContainsFunc(strings.Fields(p.If), fails)
		anyHolds := p.AnyOf == nil || slices.ContainsFunc(p.AnyOf, holds)
		if ifHolds && anyHolds {
			needed = append(needed, p)
		}
	}
	return actionsOf(needed)
}

type condition struct {
	path    []string
	values  []string // nil if the option need only be given
	negated bool
}

func parseCondition(text string) condition {
	option, values, compares := strings.Cut(text, "=")
	option, negated := strings.CutSuffix(option, "!")
	option, leftOut := strings.CutPrefix(option, "!")
	c := condition{path: strings.Split(option, "."), negated: negated || leftOut}
	if compares {
		c.values = strings.Split(values, ",")
	}
	return c
}

func (c condition) holds(spec *argspec.Spec, options *pyval.Dict) bool {
	return slices.ContainsFunc(valuesAt(options, c.path), func(value any) bool {
		switch {
		case pyval.IsUnknown(value):
			return true
		case c.values == nil:
			given := value != nil && !pyval.Equal(value, c.option(spec).Default)
			return given != c.negated
		}
		return slices.Contains(c.values, fmt.Sprint(value)) != c.negated
	})
}

// valuesAt returns what the keys lead to: several values if they pass a list, and an unknown one if they pass that.
func valuesAt(value any, keys []string) []any {
	if len(keys) == 0 || pyval.IsUnknown(value) {
		return []any{value}
	}
	var values []any
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			values = append(values, valuesAt(item, keys)...)
		}
	case *pyval.Dict:
		values = valuesAt(value.Get(keys[0]), keys[1:])
	}
	return values
}

// option returns the option that the condition is about, or nil. An alias does not find it.
func (c condition) option(spec *argspec.Spec) (o *argspec.Option) {
	for _, name := range c.path {
		if spec == nil {
			return nil
		}
		o = spec.Find(name)
		if o == nil || o.Name != name {
			return nil
		}
		spec = o.Sub
	}
	return o
}

// check refuses a condition that could never hold, as a typing mistake would leave a permission out unseen.
func (c condition) check(spec *argspec.Spec) error {
	name := strings.Join(c.path, ".")
	o := c.option(spec)
	if o == nil {
		return fmt.Errorf("a permission names the unknown option %q", name)
	}
	possible := o.Choices
	if o.Type == "bool" {
		possible = []any{true, false}
	}
	for _, value := range c.values {
		if value != "" && !slices.ContainsFunc(possible, func(choice any) bool { return fmt.Sprint(choice) == value }) {
			return fmt.Errorf("a permission names %q, which is no choice of the option %q", value, name)
		}
	}
	return nil
}

func (c condition) String() string {
	option := "`" + strings.Join(c.path, ".") + "`"
	values := "`" + strings.Join(c.values, "` or `") + "`"
	switch {
	case c.values == nil && c.negated:
		return "the task leaves out " + option
	case c.values == nil:
		return option
	case c.values[0] == "":
		return option + " is empty"
	case c.negated:
		return option + " is not " + values
	}
	return option + " is " + values
}

// describePermissions words the conditions, or says what is wrong with one.
func describePermissions(permissions []Permission, spec *argspec.Spec) ([]PermissionDoc, error) {
	var docs []PermissionDoc
	for _, p := range permissions {
		var groups [][]string
		for text := range strings.FieldsSeq(p.If) {
			groups = append(groups, []string{text})
		}
		var clauses []string
		for _, alternatives := range append(groups, p.AnyOf) {
			clause, err := describeAlternatives(alternatives, spec)
			if err != nil {
				return nil, err
			}
			if clause != "" {
				clauses = append(clauses, clause)
			}
		}
		if actions := actionsOf([]Permission{p}); actions != nil {
			docs = append(docs, PermissionDoc{When: strings.Join(clauses, ", and "), Actions: actions})
		}
	}
	return docs, nil
}

// describeAlternatives writes "`wait` is `true` or the task gives `tags` or `name`".
func describeAlternatives(alternatives []string, spec *argspec.Spec) (string, error) {
	var comparisons, given []string
	for _, text := range alternatives {
		c := parseCondition(text)
		if err := c.check(spec); err != nil {
			return "", err
		}
		if c.values == nil && !c.negated {
			given = append(given, c.String())
		} else {
			comparisons = append(comparisons, c.String())
		}
	}
	if given != nil {
		comparisons = append(comparisons, "the task gives "+strings.Join(given, " or "))
	}
	return strings.Join(comparisons, " or "), nil
}
