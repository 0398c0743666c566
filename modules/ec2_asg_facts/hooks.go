package ec2asgfacts

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/query"
	"github.com/ansiblego/ansible-go-aws/internal/scaling"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// hookReader reads lifecycle hooks by the name of their group.
type hookReader = awsx.Prefetch[[]types.LifecycleHook]

func newHookReader(client *autoscaling.Client, likelyGroup string) *hookReader {
	describe := func(ctx context.Context, group string) ([]types.LifecycleHook, error) {
		return scaling.Hooks(ctx, client, group)
	}
	return &hookReader{Key: likelyGroup, Read: describe, IsMissing: isGroupMissing}
}

func isGroupMissing(err error) bool { return awsx.IsValidation(err, "not found") }

// lifecycleHooks returns nil, for "unknown", when the call is denied: policies
// written for Ansible 2.x do not allow it.
func lifecycleHooks(ctx context.Context, reader *hookReader, group string) ([]types.LifecycleHook, error) {
	hooks, err := reader.Get(ctx, group)
	switch {
	case awsx.IsDenied(err):
		if !query.Legacy(ctx) {
			ansiblemod.Warnf(ctx, "lifecycle_hooks is left out, since the caller lacks the IAM permission autoscaling:DescribeLifecycleHooks.")
		}
		return nil, nil
	case isGroupMissing(err): // its deletion has just finished
		return []types.LifecycleHook{}, nil
	case err != nil:
		return nil, err
	}
	return append([]types.LifecycleHook{}, hooks...), nil
}
