// Package ec2asgfacts lists Auto Scaling groups.
package ec2asgfacts

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/internal/query"
	"github.com/ansiblego/ansible-go-aws/internal/sorting"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	Name *string           `arg:"name" aliases:"group_name" doc:"Regular expression, in Go's syntax, that the start of a group's name must match. web also matches web-2, and web$ does not. An empty one matches nothing."`
	Tags map[string]string `arg:"tags" doc:"Tags that a group must all have, with exactly these values. An empty dictionary with no name matches nothing."`
}

type result struct {
	Results []group `json:"results" doc:"The groups that match, sorted by name with numbers compared by value, so that web 9 precedes web 10."`
}

type group struct {
	asgx.View
	LifecycleHooks []types.LifecycleHook `json:"lifecycle_hooks,omitempty" returned:"unless AWS denies the look-up" doc:"The group's lifecycle hooks."`
}

var Module = ansiblemod.Module[params, result]{
	Name:     "ec2_asg_facts",
	Aliases:  []string{"ec2_asg_info", "autoscaling_group_info"},
	Replaces: awsx.Collections,
	Summary:  "List Auto Scaling groups",
	Description: []string{
		"Returns the groups of a region that match the name and the tags, with their instances.",
		"A launch template that ec2_lc made in place of a launch configuration is reported under the configuration's name.",
	},
	Examples: `
- name: Find a cluster's groups
  ec2_asg_facts:
    tags:
      cluster: production
  register: asgs

- name: Find exactly one group
  ec2_asg_facts:
    name: "{{ group_name | regex_escape }}$"
  register: asgs
`,
	Permissions:    []string{"autoscaling:DescribeAutoScalingGroups", "autoscaling:DescribeLifecycleHooks", "ec2:DescribeLaunchTemplates"},
	ForgivingLists: true,
	Read:           read,
}

func read(ctx context.Context, p params) (*result, error) {
	if query.Blank(ctx, "name", p.Name) {
		return &result{}, nil
	}
	if p.Name == nil && p.Tags != nil && len(p.Tags) == 0 {
		query.WarnEmpty(ctx, "tags")
		return &result{}, nil
	}
	wanted, err := newSelector(aws.ToString(p.Name), p.Tags)
	if err != nil {
		return nil, err
	}
	cfg, err := p.Load(ctx)
	if err != nil {
		return nil, err
	}
	client := autoscaling.NewFromConfig(cfg)
	var found []types.AutoScalingGroup
	reader := newHookReader(client, wanted.likelyName())
	list := func(ctx context.Context) (err error) {
		found, err = wanted.find(ctx, client)
		return err
	}
	isLikely := func(g types.AutoScalingGroup) bool { return aws.ToString(g.AutoScalingGroupName) == reader.Key }
	isListed := func() bool { return slices.ContainsFunc(found, isLikely) }
	err = awsx.Speculate(ctx, list, isListed, reader.Start)
	if err != nil {
		return nil, fmt.Errorf("list Auto Scaling groups: %w", err)
	}
	found = asgx.WithPlanned(ctx, found, wanted.matches)
	sorting.SortFunc(found, func(a, b types.AutoScalingGroup) int {
		return compareNames(aws.ToString(a.AutoScalingGroupName), aws.ToString(b.AutoScalingGroupName))
	})

	hooks := make([][]types.LifecycleHook, len(found))
	lookUps := []func(context.Context) error{func(ctx context.Context) error { return launchconfig.Present(ctx, cfg, found) }}
	for i := range found {
		name := aws.ToString(found[i].AutoScalingGroupName)
		lookUps = append(lookUps, func(ctx context.Context) (err error) {
			hooks[i], err = lifecycleHooks(ctx, reader, name)
			return err
		})
	}
	if err := awsx.Together(ctx, lookUps...); err != nil {
		return nil, err
	}
	groups := make([]group, len(found))
	for i := range found {
		groups[i] = group{View: asgx.ViewOf(&found[i]), LifecycleHooks: hooks[i]}
	}
	return &result{Results: groups}, nil
}
