package options

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// PropagateKey is the one key in an item of tags that is no tag's name.
const PropagateKey = "propagate_at_launch"

// CheckTagForms refuses the items of tags that are in AWS's form. No other option can make those right.
func (o *Options) CheckTagForms() error {
	if o.State != "present" {
		return nil
	}
	var problems []error
	for n, item := range o.Tags {
		if err := checkTagForm(item); err != nil {
			problems = append(problems, ansiblemod.OptionError{Option: fmt.Sprintf("tags[%d]", n), Err: err})
		}
	}
	return errors.Join(problems...)
}

// checkTagForm refuses {key: role, value: web}, the form that AWS and our results use. It would make tags named "key" and "value".
func checkTagForm(item map[string]any) error {
	fields := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(item)) {
		plain := strings.ToLower(strings.ReplaceAll(name, "_", ""))
		fields[plain] = item[name]
	}
	key, hasKey := fields["key"]
	value, hasValue := fields["value"]
	if !hasKey || !hasValue {
		return nil
	}
	right := fmt.Sprintf("%q: %q", ansiblemod.Text(key), ansiblemod.Text(value))
	if propagate, err := ansiblemod.Bool(fields["propagateatlaunch"]); err == nil {
		right += fmt.Sprintf(", %s: %t", PropagateKey, propagate)
	}
	return fmt.Errorf(`this would make tags named "key" and "value": write {%s}. If you mean those two tags, give each an item of its own`, right)
}
