// Package elbapplicationlbinfo lists application, network and gateway load balancers.
package elbapplicationlbinfo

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
	listed := make([]*listing, len(balancers))
	var arns []string
	for i, balancer := range balancers {
		listed[i] = &listing{view: elbv2x.BalancerView{LoadBalancer: balancer}}
		arns = append(arns, *balancer.LoadBalancerArn)
	}
	var tags map[string]map[string]string
	readTags := func(ctx context.Context) (err error) {
		tags, err = client.Tags(ctx, arns...)
		return err
	}
	readDetails := func(ctx context.Context) error { return p.readDetails(ctx, client, listed) }
	if err := awsx.Together(ctx, readTags, readDetails); err != nil {
		return nil, err
	}
	if p.Rules {
		if err := readRules(ctx, client, listed); err != nil {
			return nil, err
		}
	}
	views := []json.RawMessage{}
	for _, l := range listed {
		if !l.deleted.Load() {
			l.view.Tags = tags[*l.view.LoadBalancerArn]
			views = append(views, l.attributes.Beside(l.view))
		}
	}
	return &result{views}, nil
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
	return client.AllBalancers(ctx)
}

// listing is what has been read about one balancer.
type listing struct {
	view       elbv2x.BalancerView
	attributes elbv2x.Attributes
	deleted    atomic.Bool
}

// noteDeleted is no error for a balancer that was deleted meanwhile.
func (l *listing) noteDeleted(err error) error {
	if awsx.IsCode(err, elbv2x.BalancerNotFound) {
		l.deleted.Store(true)
		return nil
	}
	return err
}

// readDetails puts all its look-ups in one list, so that they share one limit on open connections.
func (p params) readDetails(ctx context.Context, client elbv2x.Client, listed []*listing) error {
	var lookUps []func(context.Context) error
	for _, l := range listed {
		if p.Attributes {
			lookUps = append(lookUps, func(ctx context.Context) (err error) {
				l.attributes, err = client.BalancerAttributes(ctx, l.view.LoadBalancerArn)
				return l.noteDeleted(err)
			})
		}
		if p.Listeners || p.Rules {
			lookUps = append(lookUps, func(ctx context.Context) error {
				listeners, err := client.Listeners(ctx, l.view.LoadBalancerArn)
				l.view.Listeners = []elbv2x.ListenerView{}
				for _, listener := range listeners {
					l.view.Listeners = append(l.view.Listeners, elbv2x.ViewListener(listener, nil))
				}
				return l.noteDeleted(err)
			})
		}
	}
	return awsx.Together(ctx, lookUps...)
}

func readRules(ctx context.Context, client elbv2x.Client, listed []*listing) error {
	var lookUps []func(context.Context) error
	for _, l := range listed {
		for i, listener := range l.view.Listeners {
			lookUps = append(lookUps, func(ctx context.Context) error {
				rules, err := client.Rules(ctx, listener.ListenerArn)
				l.view.Listeners[i] = elbv2x.ViewListener(listener.Listener, rules)
				return awsx.Ignore(err, elbv2x.ListenerNotFound)
			})
		}
	}
	return awsx.Together(ctx, lookUps...)
}
