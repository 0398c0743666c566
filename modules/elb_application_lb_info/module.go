// Package elbapplicationlbinfo lists application, network and gateway load balancers.
package elbapplicationlbinfo

import (
	"context"
	"encoding/json"
	"slices"

	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/elbv2x"
	"github.com/ansiblego/ansible-go-aws/internal/query"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	ARNs       []string `arg:"load_balancer_arns" doc:"ARNs of the balancers. An empty list matches none."`
	Names      []string `arg:"names" doc:"Exact names of the balancers. An empty list matches none."`
	Attributes bool     `arg:"include_attributes" default:"true" doc:"Whether to return the attributes."`
	Listeners  bool     `arg:"include_listeners" default:"true" doc:"Whether to return the listeners."`
	Rules      bool     `arg:"include_listener_rules" default:"true" doc:"Whether to return the listeners' rules, and so the listeners too."`
}

type result struct {
	Balancers []json.RawMessage `json:"load_balancers" doc:"The balancers, each with the keys that elb_application_lb returns."`
}

var Module = ansiblemod.Module[params, result]{
	Name:        "elb_application_lb_info",
	Aliases:     []string{"elb_application_lb_facts"},
	Replaces:    awsx.Collections,
	Summary:     "List application load balancers",
	Description: []string{"Lists the balancers given by name or ARN, and skips those that do not exist. With neither, it lists all, network and gateway balancers included."},
	Examples: `
- name: Find a balancer's DNS name
  elb_application_lb_info:
    names: [shop]
  register: found
`,
	Permissions: []string{
		"elasticloadbalancing:DescribeLoadBalancers", "elasticloadbalancing:DescribeLoadBalancerAttributes",
		"elasticloadbalancing:DescribeListeners", "elasticloadbalancing:DescribeRules", "elasticloadbalancing:DescribeTags",
	},
	Rules:          ansiblemod.Rules{MutuallyExclusive: [][]string{{"load_balancer_arns", "names"}}},
	ForgivingLists: true,
	Read:           read,
}

func read(ctx context.Context, p params) (*result, error) {
	client, err := elbv2x.Connect(ctx, p.Connection)
	if err != nil {
		return nil, err
	}
	balancers, err := p.find(ctx, client)
	if err != nil {
		return nil, err
	}
	var arns []string
	for _, balancer := range balancers {
		arns = append(arns, *balancer.LoadBalancerArn)
	}
	tags, err := client.Tags(ctx, arns...)
	if err != nil {
		return nil, err
	}
	views, err := awsx.Map(ctx, balancers, func(ctx context.Context, balancer types.LoadBalancer) (json.RawMessage, error) {
		return p.describe(ctx, client, elbv2x.BalancerView{LoadBalancer: balancer, Tags: tags[*balancer.LoadBalancerArn]})
	})
	return &result{slices.DeleteFunc(views, func(view json.RawMessage) bool { return view == nil })}, err
}

func (p params) find(ctx context.Context, client elbv2x.Client) ([]types.LoadBalancer, error) {
	switch {
	case p.Names != nil:
		names, _ := query.List(ctx, "names", p.Names, false)
		return client.BalancersNamed(ctx, names...)
	case p.ARNs != nil:
		arns, _ := query.List(ctx, "load_balancer_arns", p.ARNs, false)
		return client.BalancersByARN(ctx, arns...)
	}
	return client.Balancers(ctx, elbv2.DescribeLoadBalancersInput{})
}

// describe returns nil for a balancer that was deleted meanwhile.
func (p params) describe(ctx context.Context, client elbv2x.Client, view elbv2x.BalancerView) (json.RawMessage, error) {
	var attributes elbv2x.Attributes
	err := awsx.Together(ctx, func(ctx context.Context) (err error) {
		if p.Attributes {
			attributes, err = client.BalancerAttributes(ctx, view.LoadBalancerArn)
		}
		return err
	}, func(ctx context.Context) (err error) {
		if p.Listeners || p.Rules {
			view.Listeners, err = p.listeners(ctx, client, view.LoadBalancerArn)
		}
		return err
	})
	if err != nil {
		return nil, awsx.Ignore(err, elbv2x.BalancerNotFound)
	}
	return attributes.Beside(view), nil
}

func (p params) listeners(ctx context.Context, client elbv2x.Client, balancer *string) ([]elbv2x.ListenerView, error) {
	listeners, err := client.Listeners(ctx, balancer)
	if err != nil {
		return nil, err
	}
	return awsx.Map(ctx, listeners, func(ctx context.Context, listener types.Listener) (elbv2x.ListenerView, error) {
		if !p.Rules {
			return elbv2x.ViewListener(listener, nil), nil
		}
		rules, err := client.Rules(ctx, listener.ListenerArn)
		return elbv2x.ViewListener(listener, rules), awsx.Ignore(err, elbv2x.ListenerNotFound)
	})
}
