// Package elbclassiclbinfo is the Ansible module that lists classic load balancers.
package elbclassiclbinfo

import (
	"context"
	"strings"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"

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
		"ec2:DescribeClassicLinkInstances",
		"ec2:DescribeInstances",
		"ec2:DescribeSecurityGroups",
		"elasticloadbalancing:DescribeInstanceHealth",
		"elasticloadbalancing:DescribeLoadBalancerAttributes",
		"elasticloadbalancing:DescribeLoadBalancers",
		"elasticloadbalancing:DescribeTags",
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
	if len(names) == 1 {
		return readOne(ctx, api, names[0])
	}
	var balancers []elbx.Balancer
	if names == nil {
		balancers, err = elbx.All(ctx, api)
	} else {
		balancers, err = elbx.Named(ctx, api, names)
	}
	if err != nil {
		return nil, err
	}
	return readRest(ctx, api, balancers)
}

// readOne makes all its calls at once, since each needs only the name.
// With many names, that could waste two calls on each one that does not exist.
func readOne(ctx context.Context, api *elb.Client, name string) (*result, error) {
	var (
		balancers  []elbx.Balancer
		found      details
		detailsErr error
	)
	names := []string{name}
	find := func(ctx context.Context) (err error) {
		balancers, err = elbx.Named(ctx, api, names)
		return err
	}
	exists := func() bool { return len(balancers) > 0 }
	readDetails := func(ctx context.Context) error { return found.read(ctx, api, names) }
	err := awsx.Speculate(ctx, find, exists, awsx.KeepError(&detailsErr, readDetails))
	if err != nil || len(balancers) == 0 {
		return &result{}, err
	}
	if detailsErr != nil {
		return nil, detailsErr
	}
	if found.missed.Load() { // it was just created, or just deleted
		return readRest(ctx, api, balancers)
	}
	return found.result(ctx, balancers), nil
}

func readRest(ctx context.Context, api *elb.Client, balancers []elbx.Balancer) (*result, error) {
	var names []string
	for _, b := range balancers {
		names = append(names, elbx.Name(b))
	}
	var found details
	if err := found.read(ctx, api, names); err != nil {
		return nil, err
	}
	return found.result(ctx, balancers), nil
}
