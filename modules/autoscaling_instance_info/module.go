// Package autoscalinginstanceinfo is the Ansible module that lists the instances of Auto Scaling groups.
package autoscalinginstanceinfo

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/query"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// idsPerCall is how many instances DescribeAutoScalingInstances takes.
const idsPerCall = 50

type params struct {
	awsx.Connection
	GroupName   *string  `arg:"group_name" doc:"Exact name of the group whose instances to list."`
	InstanceIDs []string `arg:"instance_ids" doc:"The instances to list. Those that are in no group are left out, and an empty list matches nothing."`
}

type instance = types.AutoScalingInstanceDetails

type result struct {
	Instances []instance `json:"auto_scaling_instances" doc:"The instances, sorted by id. Their health_status is HEALTHY or UNHEALTHY."`
}

var Module = ansiblemod.Module[params, result]{
	Name:        "autoscaling_instance_info",
	Replaces:    awsx.Collections,
	Summary:     "List the instances of Auto Scaling groups",
	Description: []string{"Returns each instance's group, lifecycle state, health and scale-in protection. With no option, it lists those of every group in the region."},
	Examples: `
- name: Find the instances of a group
  amazon.aws.autoscaling_instance_info:
    group_name: web
  register: members
`,
	Permissions:    []string{"autoscaling:DescribeAutoScalingGroups", "autoscaling:DescribeAutoScalingInstances"},
	Rules:          ansiblemod.Rules{MutuallyExclusive: [][]string{{"instance_ids", "group_name"}}},
	ForgivingLists: true,
	Read:           read,
}

func read(ctx context.Context, p params) (*result, error) {
	ids, matchable := query.List(ctx, "instance_ids", p.InstanceIDs, false)
	if !matchable || query.Blank(ctx, "group_name", p.GroupName) {
		return &result{}, nil
	}
	cfg, err := p.Load(ctx)
	if err != nil {
		return nil, err
	}
	api := autoscaling.NewFromConfig(cfg)
	if p.GroupName != nil {
		return readGroup(ctx, api, *p.GroupName)
	}
	return readInstances(ctx, api, ids)
}

func readGroup(ctx context.Context, api *autoscaling.Client, name string) (*result, error) {
	group, err := asgx.Find(ctx, api, name)
	if group == nil {
		return &result{}, err
	}
	return &result{asgx.InstanceDetails(name, group.Instances)}, nil
}

// readInstances lists all instances when there are no ids.
func readInstances(ctx context.Context, api *autoscaling.Client, ids []string) (*result, error) {
	batches := [][]string{nil}
	if len(ids) > 0 {
		batches = slices.Collect(slices.Chunk(ids, idsPerCall))
	}
	found, err := awsx.Map(ctx, batches, func(ctx context.Context, ids []string) ([]instance, error) {
		pages := autoscaling.NewDescribeAutoScalingInstancesPaginator(api, &autoscaling.DescribeAutoScalingInstancesInput{InstanceIds: ids})
		listed, err := awsx.All(ctx, pages, func(page *autoscaling.DescribeAutoScalingInstancesOutput) []instance {
			return page.AutoScalingInstances
		})
		if errors.Is(err, awsx.UnmadeError{}) { // every id is a placeholder
			return nil, nil
		}
		return listed, err
	})
	if err != nil {
		return nil, fmt.Errorf("list Auto Scaling instances: %w", err)
	}
	instances := asgx.WithPlannedMembers(ctx, ids, slices.Concat(found...))
	asgx.NormalizeDetails(instances)
	return &result{instances}, nil
}
