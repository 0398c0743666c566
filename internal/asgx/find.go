// Package asgx holds what the Auto Scaling group modules share.
package asgx

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

// ErrGone says that someone has deleted a group while a task was working on it.
var ErrGone = errors.New("the group has been deleted")

// Deleting reports whether AWS is deleting a group. Only such a group has a status.
func Deleting(g *types.AutoScalingGroup) bool { return aws.ToString(g.Status) != "" }

// Find returns the group with exactly this name, or nil.
func Find(ctx context.Context, api *autoscaling.Client, name string) (*types.AutoScalingGroup, error) {
	if planned, known := PlannedGroups.Lookup(ctx, name); known {
		forgetDeletedConfigurations(ctx, planned)
		return planned, nil
	}
	groups, err := awsx.All(ctx,
		autoscaling.NewDescribeAutoScalingGroupsPaginator(api, &autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: []string{name}}),
		func(page *autoscaling.DescribeAutoScalingGroupsOutput) []types.AutoScalingGroup {
			return page.AutoScalingGroups
		})
	if err != nil {
		return nil, fmt.Errorf("read Auto Scaling group %q: %w", name, err)
	}
	for i := range groups {
		if aws.ToString(groups[i].AutoScalingGroupName) == name {
			forgetDeletedConfigurations(ctx, &groups[i])
			return &groups[i], nil
		}
	}
	return nil, nil
}
