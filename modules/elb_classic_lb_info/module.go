// Package elbclassiclbinfo is the Ansible module that lists classic load balancers.
package elbclassiclbinfo

import (
	"context"
	"strings"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/elbx"
	"github.com/ansiblego/ansible-go-aws/internal/query"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	Names []string `arg:"names" doc:"Exact names, in the order wanted. Unknown ones are skipped. All balancers when omitted, and none when empty."`
}

type result struct {
	Balancers []view `json:"elbs" doc:"The balancers, with the keys of both elb_classic_lb_info and the former ec2_elb_facts."`
}

// Module lists classic load balancers.
var Module = ansiblemod.Module[params, result]{
	Name:        "elb_classic_lb_info",
	Aliases:     []string{"elb_classic_lb_facts", "ec2_elb_info", "ec2_elb_facts"},
	Replaces:    awsx.Collections,
	Summary:     "List classic load balancers",
	Description: []string{"Returns each balancer with its tags, its attributes and the health of its instances."},
	Examples: `- name: Look up a balancer
  elb_classic_lb_info:
    names: [web]
  register: found

- name: Show its address
  debug:
    msg: "{{ found.elbs[0].dns_name }}"
`,
	Permissions: []string{
		"elasticloadbalancing:DescribeInstanceHealth", "elasticloadbalancing:DescribeLoadBalancerAttributes",
		"elasticloadbalancing:DescribeLoadBalancers", "elasticloadbalancing:DescribeTags",
	},
	ForgivingLists: true,
	Read:           read,
}

// calledEC2ELB reports whether the task names the former module ec2_elb_facts or ec2_elb_info.
func calledEC2ELB(ctx context.Context) bool {
	return strings.HasPrefix(ansiblemod.CalledAs(ctx), "ec2_elb_")
}

func read(ctx context.Context, p params) (*result, error) {
	names, matchable := query.List(ctx, "names", p.Names, false)
	if !matchable {
		return &result{}, nil
	}
	cfg, err := p.Load(ctx)
	if err != nil {
		return nil, err
	}
	api := elb.NewFromConfig(cfg)
	var balancers []elbx.Balancer
	if names == nil {
		balancers, err = elbx.All(ctx, api)
	} else {
		balancers, err = elbx.Named(ctx, api, names)
	}
	if err != nil {
		return nil, err
	}
	views, err := describe(ctx, api, balancers)
	return &result{views}, err
}

// describe reads the rest about each balancer, and leaves out those that are deleted meanwhile.
func describe(ctx context.Context, api *elb.Client, balancers []elbx.Balancer) ([]view, error) {
	var names []string
	for _, b := range balancers {
		names = append(names, elbx.Name(b))
	}
	var tags map[string]map[string]string
	attributes := make([]*types.LoadBalancerAttributes, len(names))
	health := make([][]types.InstanceState, len(names))

	// All in one list, so that they share one limit on open connections.
	lookUps := []func(context.Context) error{
		func(ctx context.Context) (err error) {
			tags, err = elbx.Tags(ctx, api, names)
			return err
		},
	}
	for i, name := range names {
		lookUps = append(lookUps,
			func(ctx context.Context) (err error) {
				attributes[i], err = readAttributes(ctx, api, name)
				return err
			},
			func(ctx context.Context) (err error) {
				health[i], err = elbx.Health(ctx, api, name)
				return awsx.Ignore(err, elbx.NotFound)
			},
		)
	}
	if err := awsx.Together(ctx, lookUps...); err != nil {
		return nil, err
	}
	var views []view
	for i, b := range balancers {
		if _, exists := tags[names[i]]; exists {
			views = append(views, viewOf(ctx, b, tags[names[i]], attributes[i], health[i]))
		}
	}
	return views, nil
}

func readAttributes(ctx context.Context, api *elb.Client, name string) (*types.LoadBalancerAttributes, error) {
	attributes, err := elbx.Attributes(ctx, api, name)
	// ec2_elb_facts never read them, so an IAM policy written for it need not allow that.
	if awsx.IsCode(err, elbx.NotFound) || awsx.IsDenied(err) && calledEC2ELB(ctx) {
		return nil, nil
	}
	return &attributes, err
}
