// Package asgx holds what the Auto Scaling group modules share.
package asgx

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

// Find returns the group with exactly this name, or nil.
func Find(ctx context.Context, api *autoscaling.Client, name string) (*types.AutoScalingGroup, error) {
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
			return &groups[i], nil
		}
	}
	return nil, nil
}
