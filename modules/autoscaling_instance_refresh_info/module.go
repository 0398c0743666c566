// Package autoscalinginstancerefreshinfo is the Ansible module that lists a group's instance refreshes.
package autoscalinginstancerefreshinfo

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/query"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// largestPage is the most that DescribeInstanceRefreshes returns at once.
const largestPage = 100

type params struct {
	awsx.Connection
	Name       string   `arg:"name,required" aliases:"group_name" doc:"Exact name of the group."`
	IDs        []string `arg:"ids" default:"" doc:"The refreshes to list. All of the group's when omitted or empty."`
	NextToken  *string  `arg:"next_token,omitempty" doc:"Where to go on from, as an earlier task returned it."`
	MaxRecords *int32   `arg:"max_records,omitempty" min:"1" max:"100" doc:"Return one page of at most this many. All pages when omitted."`
}

type result struct {
	Refreshes []types.InstanceRefresh `json:"instance_refreshes" doc:"The refreshes, newest first."`
	NextToken string                  `json:"next_token" doc:"Where the next page starts, or an empty text after the last one."`
}

var Module = ansiblemod.Module[params, result]{
	Name:        "autoscaling_instance_refresh_info",
	Aliases:     []string{"ec2_asg_instance_refresh_info"},
	Replaces:    awsx.Collections,
	Summary:     "List the instance refreshes of an Auto Scaling group",
	Description: []string{"Returns the status and progress of the group's refreshes. AWS keeps those of the last six weeks."},
	Examples: `
- name: Look at the newest refresh
  amazon.aws.autoscaling_instance_refresh_info:
    name: web
    max_records: 1
  register: newest
`,
	Permissions:    []string{"autoscaling:DescribeInstanceRefreshes"},
	ForgivingLists: true,
	Read:           read,
}

func read(ctx context.Context, p params) (*result, error) {
	ids, matchable := query.List(ctx, "ids", p.IDs, true)
	if !matchable || query.Blank(ctx, "name", &p.Name) {
		return &result{}, nil
	}
	cfg, err := p.Load(ctx)
	if err != nil {
		return nil, err
	}
	input := &autoscaling.DescribeInstanceRefreshesInput{
		AutoScalingGroupName: &p.Name,
		InstanceRefreshIds:   ids,
		NextToken:            p.NextToken,
		MaxRecords:           p.MaxRecords,
	}
	found := &result{}
	found.Refreshes, err = asgx.ListInGroup(ctx, p.Name, func() ([]types.InstanceRefresh, error) {
		listed, err := list(ctx, autoscaling.NewFromConfig(cfg), input)
		if err != nil {
			return nil, err
		}
		found.NextToken = listed.NextToken
		return listed.Refreshes, nil
	})
	if err != nil {
		return nil, fmt.Errorf("list the instance refreshes of group %q: %w", p.Name, err)
	}
	found.Refreshes = withPlanned(ctx, p.Name, ids, found.Refreshes)
	return found, nil
}

// withPlanned puts first the refresh that an earlier task in check mode would have started or cancelled.
// It shows as ended, so that a task which polls for the end does not wait in vain.
func withPlanned(ctx context.Context, group string, ids []string, listed []types.InstanceRefresh) []types.InstanceRefresh {
	planned, _ := asgx.PlannedRefreshes.Lookup(ctx, group)
	if planned == nil {
		return listed
	}
	id := aws.ToString(planned.InstanceRefreshId)
	if len(ids) > 0 && !slices.Contains(ids, id) {
		return listed
	}
	if planned.Status != types.InstanceRefreshStatusCancelled {
		planned.Status = types.InstanceRefreshStatusSuccessful
		planned.PercentageComplete = new(int32(100))
	}
	listed = slices.DeleteFunc(listed, func(r types.InstanceRefresh) bool { return aws.ToString(r.InstanceRefreshId) == id })
	return slices.Insert(listed, 0, *planned)
}

// list returns one page if the task gave a size, and otherwise all of them.
func list(ctx context.Context, api *autoscaling.Client, input *autoscaling.DescribeInstanceRefreshesInput) (*result, error) {
	if input.MaxRecords != nil {
		page, err := api.DescribeInstanceRefreshes(ctx, input)
		if errors.Is(err, awsx.UnmadeError{}) { // every id is a placeholder
			return &result{}, nil
		}
		if err != nil {
			return nil, err
		}
		return &result{Refreshes: page.InstanceRefreshes, NextToken: aws.ToString(page.NextToken)}, nil
	}
	input.MaxRecords = aws.Int32(largestPage)
	pages := autoscaling.NewDescribeInstanceRefreshesPaginator(api, input)
	all, err := awsx.All(ctx, pages, func(page *autoscaling.DescribeInstanceRefreshesOutput) []types.InstanceRefresh {
		return page.InstanceRefreshes
	})
	return &result{Refreshes: all}, err
}
