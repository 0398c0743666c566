package ec2asgfacts

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/query"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// hookReader reads lifecycle hooks, which AWS lists for one named group at a time.
type hookReader struct {
	client *autoscaling.Client
	// likelyGroup is the group that the task will probably find, or "".
	likelyGroup string

	// These two are AWS's answer for likelyGroup.
	likelyHooks []types.LifecycleHook
	likelyErr   error
}

// readAhead asks for the hooks of the likely group while the groups are still being listed.
// It never fails, since the list may not hold that group.
func (r *hookReader) readAhead(ctx context.Context) error {
	if r.likelyGroup != "" {
		r.likelyHooks, r.likelyErr = r.describe(ctx, r.likelyGroup)
	}
	return nil
}

// read returns the hooks of a listed group. It returns nil, for "unknown",
// when the call is denied: policies written for Ansible 2.x do not allow it.
func (r *hookReader) read(ctx context.Context, group string) ([]types.LifecycleHook, error) {
	hooks, err := r.likelyHooks, r.likelyErr
	// A group that was not found at first, and is listed, has just been created.
	if group != r.likelyGroup || awsx.IsValidation(err, "not found") {
		hooks, err = r.describe(ctx, group)
	}
	switch {
	case awsx.IsDenied(err):
		if !query.Legacy(ctx) {
			ansiblemod.Warnf(ctx, "lifecycle_hooks is left out, since the caller lacks the IAM permission autoscaling:DescribeLifecycleHooks.")
		}
		return nil, nil
	case awsx.IsValidation(err, "not found"): // its deletion has just finished
		return []types.LifecycleHook{}, nil
	case err != nil:
		return nil, fmt.Errorf("list the lifecycle hooks of group %s: %w", group, err)
	}
	return append([]types.LifecycleHook{}, hooks...), nil
}

func (r *hookReader) describe(ctx context.Context, group string) ([]types.LifecycleHook, error) {
	out, err := r.client.DescribeLifecycleHooks(ctx, &autoscaling.DescribeLifecycleHooksInput{AutoScalingGroupName: &group})
	if err != nil {
		return nil, err
	}
	return out.LifecycleHooks, nil
}
