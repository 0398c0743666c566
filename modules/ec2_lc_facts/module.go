// Package ec2lcfacts is the Ansible module that lists Auto Scaling launch configurations.
package ec2lcfacts

import (
	"context"
	"errors"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/internal/query"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/internal/sorting"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	Name      []string `arg:"name" doc:"Exact names. All launch configurations when omitted, and none when empty."`
	Sort      string   `arg:"sort" choices:"launch_configuration_name,image_id,created_time,instance_type,kernel_id,ramdisk_id,key_name" doc:"The key to sort by."`
	SortOrder string   `arg:"sort_order" default:"ascending" choices:"ascending,descending" doc:"The direction of sort."`
	SortStart string   `arg:"sort_start" doc:"With sort, the index of the first item to return. A negative one counts from the end."`
	SortEnd   string   `arg:"sort_end" doc:"With sort, the index to stop before. A negative one counts from the end."`
}

type result struct {
	LaunchConfigurations []*launchconfig.Configuration `json:"launch_configurations" doc:"The launch configurations. Their user_data is in base64, and is not masked."`
}

var Module = ansiblemod.Module[params, result]{
	Name:     "ec2_lc_facts",
	Aliases:  []string{"ec2_lc_info", "autoscaling_launch_config_info"},
	Replaces: awsx.Collections,
	Summary:  "List Auto Scaling launch configurations",
	Description: []string{
		"The launch templates that ec2_lc created in place of launch configurations are listed too, in the same form and under their original names.",
	},
	Notes: []string{
		"The result holds user data. Set no_log on the task if that holds secrets.",
		"sort_end=0 returns nothing under the name ec2_lc_facts, and sets no limit under any other.",
	},
	Examples: `- name: Find all but the five newest launch configurations
  ec2_lc_facts:
    sort: created_time
    sort_order: descending
    sort_start: 5
  register: old
  no_log: true
`,
	Permissions: []string{
		"autoscaling:DescribeAutoScalingGroups", "autoscaling:DescribeLaunchConfigurations",
		"ec2:DescribeLaunchTemplateVersions", "ec2:DescribeLaunchTemplates",
	},
	ForgivingLists: true,
	Read:           read,
}

func read(ctx context.Context, p params) (*result, error) {
	start, badStart := query.Index("sort_start", p.SortStart)
	end, badEnd := query.Index("sort_end", p.SortEnd)
	if err := errors.Join(badStart, badEnd); err != nil {
		return nil, err
	}
	if end != nil && *end == 0 && !query.Legacy(ctx) {
		end = nil
	}
	if _, matchable := query.List(ctx, "name", p.Name, false); !matchable {
		return &result{}, nil
	}
	cfg, err := p.Load(ctx)
	if err != nil {
		return nil, err
	}
	// The names stay untrimmed: a space at either end is part of one.
	names := sets.Without(sets.Sorted(p.Name), []string{""})
	all, err := launchconfig.Read(ctx, cfg, names, func(string) bool { return true })
	if err != nil || p.Sort == "" {
		return &result{LaunchConfigurations: all}, err
	}
	sorting.SortStableFunc(all, func(a, b *launchconfig.Configuration) int {
		if p.SortOrder == "descending" {
			a, b = b, a
		}
		return strings.Compare(sortKey(a, p.Sort), sortKey(b, p.Sort))
	})
	return &result{LaunchConfigurations: query.Window(all, start, end)}, nil
}

func sortKey(c *launchconfig.Configuration, key string) string {
	switch key {
	case "image_id":
		return aws.ToString(c.ImageId)
	case "created_time":
		return ansiblemod.Timestamp(aws.ToTime(c.CreatedTime))
	case "instance_type":
		return aws.ToString(c.InstanceType)
	case "kernel_id":
		return aws.ToString(c.KernelId)
	case "ramdisk_id":
		return aws.ToString(c.RamdiskId)
	case "key_name":
		return aws.ToString(c.KeyName)
	}
	return aws.ToString(c.LaunchConfigurationName)
}
