package cases

import (
	"testing"

	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// The fake account holds each run to the policy for its own options. This covers the same task with templates in it.
func TestATemplateRaisesNoAlarmAndLosesNoPermission(t *testing.T) {
	forEachCase(t, func(t *testing.T, c testCase) {
		inWorld(t, c, func(w *world) {
			inspect := func(args ansiblemodtest.Args, more bool) []string {
				found := c.module.Inspect(ansiblemod.Task{Name: c.module.Names().Name, Options: w.asJSON(args).Raw, MoreOptions: more})
				if found.Fails() {
					w.t.Errorf("%v: %v", args, found.Problems)
				}
				return found.Permissions
			}
			needed := inspect(w.args, false)
			for name := range w.args {
				templated := inspect(w.args.With(ansiblemodtest.Args{name: ansiblemod.Unknown}), false)
				if lost := sets.Without(needed, templated); len(lost) > 0 {
					w.t.Errorf("a template for %s loses %v", name, lost)
				}
			}
			if lost := sets.Without(needed, inspect(ansiblemodtest.Args{}, true)); len(lost) > 0 {
				w.t.Errorf("a template for all options loses %v", lost)
			}
		})
	})
}
