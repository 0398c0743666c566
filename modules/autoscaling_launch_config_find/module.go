// Package autoscalinglaunchconfigfind is the Ansible module that finds launch configurations by a pattern of their names.
package autoscalinglaunchconfigfind

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/internal/query"
	"github.com/ansiblego/ansible-go-aws/internal/sorting"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	NameRegex string `arg:"name_regex,required" doc:"A regular expression that the start of the name must match. An empty one matches nothing; .* matches all."`
	SortOrder string `arg:"sort_order" default:"ascending" choices:"ascending,descending" doc:"The direction in which the names are sorted."`
	Limit     int    `arg:"limit,omitempty" doc:"How many to return after sorting. 0 is no limit, and a negative number drops that many from the end."`
}

type result struct {
	Results []found `json:"results" doc:"The launch configurations that match."`
}

var Module = ansiblemod.Module[params, result]{
	Name:     "autoscaling_launch_config_find",
	Aliases:  []string{"ec2_lc_find"},
	Replaces: awsx.Collections,
	Summary:  "Find launch configurations by name",
	Description: []string{
		"Sorts the matches by name as text, not by age, so web-10 comes before web-9. To sort by age, use ec2_lc_facts.",
		"The launch templates that ec2_lc created in place of launch configurations are found too, under their original names.",
	},
	Notes: []string{"The result holds user data. Set no_log on the task if that holds secrets."},
	Examples: `
- name: Find all but the last two of the dated launch configurations
  community.aws.autoscaling_launch_config_find:
    name_regex: web-\d{8}$
    limit: -2
  register: old
  no_log: true
`,
	Permissions: []string{
		"autoscaling:DescribeAutoScalingGroups", "autoscaling:DescribeLaunchConfigurations",
		"ec2:DescribeLaunchTemplateVersions", "ec2:DescribeLaunchTemplates",
	},
	Read: read,
}

func read(ctx context.Context, p params) (*result, error) {
	if query.Blank(ctx, "name_regex", &p.NameRegex) {
		return &result{}, nil
	}
	if err := query.CheckPattern("name_regex", p.NameRegex); err != nil {
		return nil, err
	}
	pattern, err := regexp.Compile("^(?:" + p.NameRegex + ")")
	if err != nil {
		return nil, err
	}
	cfg, err := p.Load(ctx)
	if err != nil {
		return nil, err
	}
	configurations, err := launchconfig.Read(ctx, cfg, nil, pattern.MatchString)
	if err != nil {
		return nil, err
	}

	var matches []found
	for _, c := range configurations {
		matches = append(matches, view(c))
	}
	sorting.SortFunc(matches, func(a, b found) int { return strings.Compare(a.Name, b.Name) })
	if p.SortOrder == "descending" {
		slices.Reverse(matches)
	}
	return &result{limited(matches, p.Limit)}, nil
}

func limited(matches []found, limit int) []found {
	if limit > 0 {
		return matches[:min(limit, len(matches))]
	}
	return matches[:max(len(matches)+limit, 0)]
}
