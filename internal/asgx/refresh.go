package asgx

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// Refreshing reports whether an instance refresh has not ended yet. It is false for nil.
func Refreshing(r *types.InstanceRefresh) bool {
	return r != nil && slices.Contains([]types.InstanceRefreshStatus{
		types.InstanceRefreshStatusPending, types.InstanceRefreshStatusInProgress, types.InstanceRefreshStatusBaking,
		types.InstanceRefreshStatusCancelling, types.InstanceRefreshStatusRollbackInProgress,
	}, r.Status)
}

// RunningRefresh returns the instance refresh that a group is in the middle of, or nil.
func RunningRefresh(ctx context.Context, api *autoscaling.Client, group string, options ...func(*autoscaling.Options)) (*types.InstanceRefresh, error) {
	if _, known := PlannedRefreshes.Lookup(ctx, group); known { // a preview takes it to have ended by now
		return nil, nil
	}
	refreshes, err := ListInGroup(ctx, group, func() ([]types.InstanceRefresh, error) {
		newest := &autoscaling.DescribeInstanceRefreshesInput{AutoScalingGroupName: &group, MaxRecords: new(int32(1))}
		out, err := api.DescribeInstanceRefreshes(ctx, newest, options...)
		if err != nil {
			return nil, err
		}
		return out.InstanceRefreshes, nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the instance refreshes of group %q: %w", group, err)
	}
	if len(refreshes) == 0 || !Refreshing(&refreshes[0]) {
		return nil, nil
	}
	return &refreshes[0], nil
}
