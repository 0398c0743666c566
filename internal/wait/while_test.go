package wait_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/wait"
)

// A mistyped name ends here too, and nobody has refused anything then.
func TestWhileGivesUpWithTheLastError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		missing := errors.New(`launch template "wbe" does not exist`)
		always := func(error) bool { return true }

		err := wait.While(t.Context(), 10*time.Second, always, func(context.Context) error { return missing })

		const want = `gave up after 10s: launch template "wbe" does not exist`
		if !errors.Is(err, missing) || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	})
}
