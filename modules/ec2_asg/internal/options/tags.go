package options

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// PropagateKey is the one key in an item of tags that is no tag's name.
const PropagateKey = "propagate_at_launch"

// CheckTagForm refuses an item of tags such as {key: role, value: web}, the form that AWS and our results use.
func (o *Options) CheckTagForm(n int) error {
	item := o.Tags[n]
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
	return fmt.Errorf(`tags[%d]: this would make tags named "key" and "value": write {%s}. If you mean those two tags, give each an item of its own`, n, right)
}
