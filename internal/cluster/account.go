package cluster

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

// account reaches one cluster in AWS.
type account struct {
	spec    *Spec
	cfg     aws.Config
	scaling *autoscaling.Client
	ec2     *ec2.Client
	iam     *iam.Client
}

func newAccount(cfg aws.Config, spec *Spec) *account {
	return &account{
		spec:    spec,
		cfg:     cfg,
		scaling: autoscaling.NewFromConfig(cfg),
		ec2:     ec2.NewFromConfig(cfg),
		iam:     iam.NewFromConfig(cfg),
	}
}

// groups lists the region's groups that pass the filters.
func (a *account) groups(ctx context.Context, filters ...types.Filter) ([]types.AutoScalingGroup, error) {
	pages := autoscaling.NewDescribeAutoScalingGroupsPaginator(a.scaling,
		&autoscaling.DescribeAutoScalingGroupsInput{Filters: filters, MaxRecords: new(int32(100))})
	groups, err := awsx.All(ctx, pages, func(page *autoscaling.DescribeAutoScalingGroupsOutput) []types.AutoScalingGroup {
		return page.AutoScalingGroups
	})
	if err != nil {
		return nil, fmt.Errorf("list Auto Scaling groups: %w", err)
	}
	return groups, nil
}

// fleet reads the cluster's groups by their tag, which is cheap enough to poll.
func (a *account) fleet(ctx context.Context) (fleet, error) {
	groups, err := a.groups(ctx, types.Filter{Name: new("tag:" + tagCluster), Values: []string{a.spec.Name}})
	return newFleet(a.spec.Name, groups), err
}

// setTag writes a tag that nodes do not get.
func (a *account) setTag(ctx context.Context, group, key, value string) error {
	if err := asgx.PutTag(ctx, a.scaling, group, key, value); err != nil {
		return fmt.Errorf("write the tag %s of %s: %w", key, group, err)
	}
	return nil
}

func (a *account) deleteTag(ctx context.Context, group, key string) error {
	err := asgx.DeleteTags(ctx, a.scaling, group, key)
	if err != nil && !awsx.IsValidation(err, "not found", "pending delete") {
		return fmt.Errorf("delete the tag %s of %s: %w", key, group, err)
	}
	return nil
}

// launchConfigs returns the names of the cluster's launch configurations, and of the templates in their place.
func (a *account) launchConfigs(ctx context.Context) ([]string, error) {
	listing, err := launchconfig.List(ctx, a.cfg, nil)
	var names []string
	add := func(name string) {
		if _, _, ours := parseName(a.spec.Name, name); ours {
			names = append(names, name)
		}
	}
	for _, c := range listing.Configurations {
		add(aws.ToString(c.LaunchConfigurationName))
	}
	for _, t := range listing.Templates {
		add(t.Name)
	}
	return sets.Sorted(names), err
}
