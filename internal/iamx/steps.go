package iamx

import (
	"context"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
)

// AddWrite adds a step, and repeats it while IAM does not yet see what an earlier one created.
func AddWrite(steps *resource.Steps, do func(context.Context) error, format string, args ...any) {
	steps.Add(func(ctx context.Context) error {
		return wait.While(ctx, awsx.ReadLag, IsNotFound, do)
	}, format, args...)
}

// AddRemoval adds a step whose aim is met when its object is already gone.
func AddRemoval(steps *resource.Steps, do func(context.Context) error, format string, args ...any) {
	// DeleteConflict is IAM not yet seeing what an earlier step took away.
	conflict := func(err error) bool { return awsx.IsCode(err, "DeleteConflict") }
	steps.Delete(NotFound, func(ctx context.Context) error {
		return wait.While(ctx, awsx.ReadLag, conflict, do)
	}, format, args...)
}
