package resource

import (
	"context"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// RefuseUnlessChecking fails a real run with err, and only warns in check mode, where
// an earlier task may only have pretended to make what is missing. Call it before adding any write.
func (s *Steps) RefuseUnlessChecking(ctx context.Context, subject string, err error) {
	ansiblemod.Warnf(ctx, "Unless an earlier task puts this right, a real run fails: %v.", err)
	s.Await(func(context.Context) error { return err }, "check %s", subject)
}
