// Package elbtargetgroupinfo lists target groups.
package elbtargetgroupinfo

import (
	"context"
	"encoding/json"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/elbv2x"
	"github.com/ansiblego/ansible-go-aws/internal/query"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	Balancer *string  `arg:"load_balancer_arn" doc:"ARN of a balancer whose target groups to list. It must exist."`
	ARNs     []string `arg:"target_group_arns" doc:"ARNs of the target groups. An empty list matches none."`
	Names    []string `arg:"names" doc:"Exact names of the target groups. An empty list matches none."`
	Health   bool     `arg:"collect_targets_health" default:"false" doc:"Whether to return each group's targets, as targets_health_description."`
}

type result struct {
	Groups []json.RawMessage `json:"target_groups" doc:"The target groups, each with the keys that elb_target_group returns."`
}

type groupView struct {
	elbv2x.GroupView
	TargetsHealthDescription []types.TargetHealthDescription
}

var Module = ansiblemod.Module[params, result]{
	Name:        "elb_target_group_info",
	Aliases:     []string{"elb_target_group_facts"},
	Replaces:    awsx.Collections,
	Summary:     "List target groups",
	Description: []string{"Lists the target groups given by name, ARN or balancer, and skips those that do not exist. With none of these, it lists all."},
	Examples: `
- name: See which targets are healthy
  elb_target_group_info:
    names: [web]
    collect_targets_health: true
  register: found
`,
	Permissions: []string{
		"elasticloadbalancing:DescribeTags",
		"elasticloadbalancing:DescribeTargetGroupAttributes",
		"elasticloadbalancing:DescribeTargetGroups",
	},
	PermissionsIf: []ansiblemod.Permission{
		{If: "collect_targets_health=true", Actions: []string{"elasticloadbalancing:DescribeTargetHealth"}},
	},
	Rules:          ansiblemod.Rules{MutuallyExclusive: [][]string{{"load_balancer_arn", "target_group_arns", "names"}}},
	ForgivingLists: true,
	Read:           read,
}

func read(ctx context.Context, p params) (*result, error) {
	client, err := elbv2x.Connect(ctx, p.Connection)
	if err != nil {
		return nil, err
	}
	groups, err := p.find(ctx, client)
	if err != nil {
		return nil, err
	}
	listed := make([]*listing, len(groups))
	var arns []string
	for i, group := range groups {
		group.LoadBalancerArns = append([]string{}, group.LoadBalancerArns...)
		listed[i] = &listing{view: groupView{GroupView: elbv2x.GroupView{TargetGroup: group}}}
		arns = append(arns, *group.TargetGroupArn)
	}
	// All in one list, so that they share one limit on open connections.
	var tags map[string]map[string]string
	lookUps := []func(context.Context) error{func(ctx context.Context) (err error) {
		tags, err = client.Tags(ctx, arns...)
		return err
	}}
	for _, l := range listed {
		lookUps = append(lookUps, func(ctx context.Context) (err error) {
			l.attributes, err = client.GroupAttributes(ctx, l.view.TargetGroupArn)
			return l.noteDeleted(err)
		})
		if p.Health {
			lookUps = append(lookUps, func(ctx context.Context) (err error) {
				l.view.TargetsHealthDescription, err = client.Health(ctx, l.view.TargetGroupArn)
				return l.noteDeleted(err)
			})
		}
	}
	if err := awsx.Together(ctx, lookUps...); err != nil {
		return nil, err
	}
	views := []json.RawMessage{}
	for _, l := range listed {
		if !l.deleted.Load() {
			l.view.Tags = tags[*l.view.TargetGroupArn]
			views = append(views, l.attributes.Beside(l.view))
		}
	}
	return &result{views}, nil
}

// listing is what has been read about one target group.
type listing struct {
	view       groupView
	attributes elbv2x.Attributes
	deleted    atomic.Bool
}

// noteDeleted is no error for a group that was deleted meanwhile.
func (l *listing) noteDeleted(err error) error {
	if awsx.IsCode(err, elbv2x.GroupNotFound) {
		l.deleted.Store(true)
		return nil
	}
	return err
}

func (p params) find(ctx context.Context, client elbv2x.Client) ([]types.TargetGroup, error) {
	switch {
	case p.Names != nil:
		names, _ := query.List(ctx, "names", p.Names, false)
		return client.GroupsNamed(ctx, names...)
	case p.ARNs != nil:
		arns, _ := query.List(ctx, "target_group_arns", p.ARNs, false)
		return client.GroupsByARN(ctx, arns...)
	case query.Blank(ctx, "load_balancer_arn", p.Balancer):
		return nil, nil
	}
	return client.GroupsOf(ctx, p.Balancer)
}
