// Package elbclassiclb is the Ansible module that manages a classic load balancer.
package elbclassiclb

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// Module creates, edits and deletes a classic load balancer.
var Module = ansiblemod.Module[params, result]{
	Name:     "elb_classic_lb",
	Aliases:  []string{"ec2_elb_lb"},
	Replaces: awsx.Collections,
	Summary:  "Manage classic load balancers",
	Description: []string{
		"Creates, edits or deletes a classic load balancer. An omitted option leaves its setting alone.",
		"An edit adds before it removes, and never recreates the balancer, so its DNS name stays. A different scheme fails the task.",
		"Certificates and stickiness change in place, and keep the listener's TLS policy. AWS cannot change a listener's protocols or instance port, " +
			"so that listener is deleted and made again at once. If AWS refuses the new one, the old one is put back. " +
			"Meanwhile a tag, ansiblego:listener-PORT, names its certificate and policies, so that the next run restores them if this one is killed.",
		"Before a zone is taken out, or its subnet replaced, the task waits for an instance of another zone to be in service, even without wait. " +
			"If no other zone has an instance, it warns and goes on.",
	},
	Examples: `- name: Put a balancer in front of the web servers
  elb_classic_lb:
    name: web
    state: present
    subnets: [subnet-0123456789abcdef0, subnet-0123456789abcdef1]
    security_group_names: [web]
    listeners:
      - {protocol: http, load_balancer_port: 80, instance_port: 8080}
    health_check:
      ping_protocol: http
      ping_port: 8080
      ping_path: /health
      interval: 10
      timeout: 5
      healthy_threshold: 2
      unhealthy_threshold: 2
    connection_draining_timeout: 60
  register: web

- name: Delete it, and wait until its security groups are free
  elb_classic_lb:
    name: web
    state: absent
    wait: true
`,
	Permissions: []string{
		"ec2:DescribeClassicLinkInstances",
		"ec2:DescribeInstances",
		"ec2:DescribeSecurityGroups",
		"elasticloadbalancing:DescribeInstanceHealth",
		"elasticloadbalancing:DescribeLoadBalancerAttributes",
		"elasticloadbalancing:DescribeLoadBalancerPolicies",
		"elasticloadbalancing:DescribeLoadBalancers",
		"elasticloadbalancing:DescribeTags",
	},
	PermissionsIf: []ansiblemod.Permission{
		// Any task finishes the interrupted replacement of a listener.
		{
			If:      "state=present",
			Actions: []string{"elasticloadbalancing:RemoveTags", "elasticloadbalancing:SetLoadBalancerPoliciesOfListener"},
		},
		// AWS checks a new balancer's network, and may make it a security group, with the caller's rights.
		{If: "state=present", AnyOf: []string{"subnets", "zones"}, Actions: []string{
			"ec2:CreateSecurityGroup",
			"ec2:DescribeAccountAttributes",
			"ec2:DescribeInternetGateways",
			"ec2:DescribeSubnets",
			"ec2:DescribeVpcs",
			"elasticloadbalancing:CreateLoadBalancer",
			"iam:CreateServiceLinkedRole",
		}},
		{If: "state=present subnets", Actions: []string{"elasticloadbalancing:AttachLoadBalancerToSubnets"}},
		{If: "state=present subnets purge_subnets=true", Actions: []string{"elasticloadbalancing:DetachLoadBalancerFromSubnets"}},
		{If: "state=present zones", Actions: []string{"elasticloadbalancing:EnableAvailabilityZonesForLoadBalancer"}},
		{If: "state=present zones purge_zones=true", Actions: []string{"elasticloadbalancing:DisableAvailabilityZonesForLoadBalancer"}},
		{If: "state=present", AnyOf: []string{"security_group_ids", "security_group_names"}, Actions: []string{
			"ec2:DescribeAccountAttributes",
			"ec2:DescribeSubnets",
			"elasticloadbalancing:ApplySecurityGroupsToLoadBalancer",
		}},
		{If: "state=present", AnyOf: []string{"listeners"}, Actions: []string{
			"elasticloadbalancing:AddTags",
			"elasticloadbalancing:CreateLoadBalancerListeners",
			"elasticloadbalancing:DeleteLoadBalancerListeners",
			"elasticloadbalancing:SetLoadBalancerListenerSSLCertificate",
		}},
		{If: "state=present", AnyOf: []string{"listeners.proxy_protocol"}, Actions: []string{
			"elasticloadbalancing:CreateLoadBalancerPolicy",
			"elasticloadbalancing:SetLoadBalancerPoliciesForBackendServer",
		}},
		{If: "state=present", AnyOf: []string{"stickiness"}, Actions: []string{
			"elasticloadbalancing:CreateAppCookieStickinessPolicy",
			"elasticloadbalancing:CreateLBCookieStickinessPolicy",
			"elasticloadbalancing:DeleteLoadBalancerPolicy",
		}},
		{If: "state=present", AnyOf: []string{"health_check"}, Actions: []string{"elasticloadbalancing:ConfigureHealthCheck"}},
		{
			If:      "state=present",
			AnyOf:   []string{"access_logs", "connection_draining_timeout", "cross_az_load_balancing", "idle_timeout"},
			Actions: []string{"elasticloadbalancing:ModifyLoadBalancerAttributes"},
		},
		{If: "state=present", AnyOf: []string{"instance_ids"}, Actions: []string{
			"ec2:DescribeAccountAttributes",
			"ec2:DescribeVpcs",
			"elasticloadbalancing:RegisterInstancesWithLoadBalancer",
		}},
		{If: "state=present instance_ids purge_instance_ids=true", Actions: []string{"elasticloadbalancing:DeregisterInstancesFromLoadBalancer"}},
		{If: "state=present", AnyOf: []string{"tags"}, Actions: []string{"elasticloadbalancing:AddTags"}},
		{If: "state=absent", Actions: []string{"elasticloadbalancing:DeleteLoadBalancer"}},
		{If: "state=absent", AnyOf: []string{"wait=true"}, Actions: []string{"ec2:DescribeNetworkInterfaces"}},
	},
	ForgivingLists: true,
	Validate:       validate,
	Plan:           awsx.Connected(plan),
}

type task struct {
	params
	region string
	api    *elb.Client
	ec2    *ec2.Client
	// zoneOf holds the zones of the subnets that were looked up.
	zoneOf map[string]string
	// vpc is that of the subnets, if the task changes them.
	vpc string
	// missing says which subnet or security group was not found, if any.
	missing error
}

func validate(_ context.Context, p *params) error {
	if err := p.checkPurges(); err != nil {
		return err
	}
	*p = p.cleaned()
	return p.check()
}

func plan(ctx context.Context, cfg aws.Config, p params) (*ansiblemod.Plan[result], error) {
	p.connectAhead(ctx, cfg)
	return resource.Plan(ctx, &task{params: p, region: cfg.Region, api: elb.NewFromConfig(cfg), ec2: ec2.NewFromConfig(cfg)})
}

// connectAhead prepares for the calls that follow the first: up to four at once for the details, and one to EC2 for names.
func (p params) connectAhead(ctx context.Context, cfg aws.Config) {
	if p.State == "absent" {
		return
	}
	for range 3 {
		awsx.ConnectAhead(ctx, cfg, func(ctx context.Context, cfg aws.Config) {
			_, _ = elb.NewFromConfig(cfg).DescribeLoadBalancers(ctx, nil)
		})
	}
	if len(p.GroupNames) > 0 {
		ec2x.ConnectAhead(ctx, cfg)
	}
}
