package desired

import (
	"fmt"
	"maps"

	"github.com/ansiblego/ansible-go-aws/internal/scaling"

	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/options"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/state"
)

// applyHooks keeps the hooks that the task does not list, since services such as CodeDeploy add their own.
func applyHooks(o *options.Options, want *state.Group) error {
	if o.Hooks == nil {
		return nil
	}
	live := want.Hooks
	want.Hooks = map[string]state.Hook{}
	if !o.PurgeHooks {
		maps.Copy(want.Hooks, live)
	}
	seen := map[string]bool{}
	for _, given := range o.Hooks {
		if seen[given.Name] {
			return fmt.Errorf("lifecycle_hooks lists %q twice", given.Name)
		}
		seen[given.Name] = true
		if given.State == "absent" {
			delete(want.Hooks, given.Name)
			continue
		}
		hook, err := scaling.MergeHook(live[given.Name], given.Settings())
		if err != nil {
			return fmt.Errorf("lifecycle hook %q: %w", given.Name, err)
		}
		want.Hooks[given.Name] = hook
	}
	if len(want.Hooks) > max(state.MaxHooks, len(live)) {
		return fmt.Errorf("the group would have %d lifecycle hooks, and AWS allows %d", len(want.Hooks), state.MaxHooks)
	}
	return nil
}
