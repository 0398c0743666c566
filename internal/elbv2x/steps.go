package elbv2x

import (
	"context"
	"fmt"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
)

// Write adds a step, and repeats it while AWS does not yet see something that was just created.
func Write(steps *resource.Steps, do func(context.Context) error, format string, args ...any) {
	unseen := func(err error) bool {
		return awsx.IsCode(err, BalancerNotFound, GroupNotFound, ListenerNotFound, CertificateNotFound)
	}
	steps.Add(func(ctx context.Context) error { return wait.While(ctx, awsx.ReadLag, unseen, do) }, format, args...)
}

// CheckName refuses a name that AWS would for a balancer or target group.
func CheckName(option, name string) error {
	if !resource.IsBalancerName(name) {
		return fmt.Errorf("%s must be 1 to 32 letters, digits and inner hyphens, but is %q", option, name)
	}
	return nil
}
