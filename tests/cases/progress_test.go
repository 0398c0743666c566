package cases

import (
	"strings"
	"testing"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// Trace lines start as progress lines do, and every task has some.
func TestLinesNameTheResource(t *testing.T) {
	forEachCase(t, func(t *testing.T, c testCase) {
		name := c.module.Names().Name
		selectsByFilter := name == "ec2" || c.Args["filters"] != nil
		if !c.writes || selectsByFilter {
			return
		}
		inWorld(t, c, func(w *world) {
			result := ansiblemodtest.OK(w.t, w.module, w.args.With(ansiblemodtest.Args{"_ansible_verbosity": 4}))
			if line := result.Get("trace.0").Str; line == "" || strings.HasPrefix(line, name+": ") {
				w.t.Errorf("the line %q names no resource: set the module's Subject", line)
			}
		})
	})
}
