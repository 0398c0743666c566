package asgx

import (
	"cmp"
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

// WarmPoolOf returns a group's warm pool. It is nil if there is none, or only one that is being deleted.
func WarmPoolOf(g *types.AutoScalingGroup) *types.WarmPoolConfiguration {
	pool := g.WarmPoolConfiguration
	if pool == nil || pool.Status == types.WarmPoolStatusPendingDelete {
		return nil
	}
	return pool
}

// WarmInstances lists the instances of a group's warm pool, which a read of the group does not show.
func WarmInstances(ctx context.Context, api *autoscaling.Client, group string) ([]types.Instance, error) {
	if planned, known := plannedPools.Lookup(ctx, group); known {
		return planned, nil
	}
	instances, err := ListInGroup(ctx, group, func() ([]types.Instance, error) {
		return awsx.All(ctx,
			autoscaling.NewDescribeWarmPoolPaginator(api, &autoscaling.DescribeWarmPoolInput{AutoScalingGroupName: &group}),
			func(page *autoscaling.DescribeWarmPoolOutput) []types.Instance { return page.Instances })
	})
	if err != nil {
		return nil, fmt.Errorf("read the warm pool: %w", err)
	}
	return instances, nil
}

// Pooled reports whether a scale-out could yet draw an instance of a warm pool.
func Pooled(i types.Instance) bool { return !Leaving(i) && !Retained(i) }

// PutWarmPool sends every field, since AWS gives an omitted one its default.
func PutWarmPool(ctx context.Context, api *autoscaling.Client, group string, pool types.WarmPoolConfiguration) error {
	_, err := api.PutWarmPool(ctx, &autoscaling.PutWarmPoolInput{
		AutoScalingGroupName:     &group,
		MinSize:                  pool.MinSize,
		MaxGroupPreparedCapacity: cmp.Or(pool.MaxGroupPreparedCapacity, aws.Int32(-1)),
		PoolState:                pool.PoolState,
		InstanceReusePolicy:      pool.InstanceReusePolicy,
	})
	return err
}
