package iampolicy

import (
	"context"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
)

func (k keeper) Plan(_ context.Context, steps *resource.Steps, have, want *state) error {
	// A read-back would cost a call for each of the identity's policies.
	steps.ReadBack.Skip = true
	if have == nil {
		return nil
	}
	name := have.name
	document := want.documents[name]
	switch {
	case have.exists() && !want.exists():
		steps.Delete(iamx.NotFound, func(ctx context.Context) error {
			return k.owner.remove(ctx, name)
		}, "delete policy %s of %s", name, k.options.whose())
	case want.exists() && !have.holds(document):
		put := func(ctx context.Context) error { return k.owner.put(ctx, name, document) }
		steps.Add(func(ctx context.Context) error {
			return wait.While(ctx, awsx.ReadLag, iamx.IsNotFound, put)
		}, "write policy %s of %s", name, k.options.whose())
	}
	return nil
}

// Pending has nothing to say, since Plan skips the read-back.
func (keeper) Pending(_, _, _ *state) string { return "" }
