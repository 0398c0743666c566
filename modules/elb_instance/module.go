// Package elbinstance is the Ansible module that puts an instance into classic load balancers, or takes it out.
package elbinstance

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	State       string   `arg:"state,required" choices:"present,absent" doc:"Whether the instance should be registered."`
	InstanceID  string   `arg:"instance_id,required" doc:"Id of the instance."`
	Balancers   []string `arg:"ec2_elbs" doc:"Names of the balancers. When omitted, those of the instance's Auto Scaling group, or else all that hold the instance."`
	EnableZone  bool     `arg:"enable_availability_zone" default:"true" doc:"Whether to enable the instance's zone on a balancer that lacks it. AWS allows that only in a default VPC."`
	Wait        bool     `arg:"wait" default:"true" doc:"Whether to wait until the instance is in service, or has drained, in every balancer. This applies even if nothing had to change."`
	WaitTimeout int32    `arg:"wait_timeout" default:"0" min:"0" doc:"Longest wait for each balancer, in seconds. 0 means 300, and longer only while AWS reports that the instance is draining."`
}

type result struct {
	Updated []string `json:"updated_elbs" doc:"Names of the balancers that changed."`
	Facts   *facts   `json:"ansible_facts,omitempty" returned:"when the task names the module without a collection" doc:"Facts for the host."`
}

type facts struct {
	Balancers []string `json:"ec2_elbs" doc:"Names of all the balancers that the task considered, with which to register the instance again."`
}

// Module registers and deregisters an instance.
var Module = ansiblemod.Module[params, result]{
	Name:     "elb_instance",
	Subject:  []string{"instance_id"},
	Aliases:  []string{"ec2_elb"},
	Replaces: awsx.Collections,
	Summary:  "Register an instance with classic load balancers, or deregister it",
	Description: []string{
		"With wait, the task succeeds only once every balancer sends the instance requests, or has finished draining it.",
		"An instance that is still draining counts as deregistered, so state=present registers it again.",
	},
	Examples: `- name: Take the host out of its balancers
  elb_instance:
    instance_id: "{{ instance_id }}"
    state: absent
  delegate_to: localhost

- name: Put it back, into the balancers that the first task found
  elb_instance:
    instance_id: "{{ instance_id }}"
    ec2_elbs: "{{ ec2_elbs }}"
    state: present
  delegate_to: localhost
`,
	Permissions: []string{
		"autoscaling:DescribeAutoScalingGroups",
		"autoscaling:DescribeAutoScalingInstances",
		"ec2:DescribeClassicLinkInstances",
		"ec2:DescribeInstances",
		"ec2:DescribeSecurityGroups",
		"elasticloadbalancing:DescribeInstanceHealth",
		"elasticloadbalancing:DescribeLoadBalancers",
	},
	PermissionsIf: []ansiblemod.Permission{
		// AWS checks an instance with the caller's right to describe it and its network.
		{If: "state=present", Actions: []string{
			"ec2:DescribeAccountAttributes",
			"ec2:DescribeVpcs",
			"elasticloadbalancing:RegisterInstancesWithLoadBalancer",
		}},
		{If: "state=present", AnyOf: []string{"enable_availability_zone=true"}, Actions: []string{
			"ec2:DescribeInternetGateways",
			"ec2:DescribeSubnets",
			"elasticloadbalancing:EnableAvailabilityZonesForLoadBalancer",
		}},
		{If: "state=absent", Actions: []string{"elasticloadbalancing:DeregisterInstancesFromLoadBalancer"}},
	},
	ForgivingLists: true,
	Validate:       validate,
	Plan:           awsx.Connected(plan),
}

func validate(_ context.Context, p *params) error {
	p.InstanceID = strings.TrimSpace(p.InstanceID)
	// A balancer knows nothing of a host name or an address, and that would pass for "drained".
	isID := strings.HasPrefix(p.InstanceID, "i-") && !strings.ContainsAny(p.InstanceID, ", ")
	if !isID && !ansiblemod.HasPlaceholder(p.InstanceID) {
		return fmt.Errorf("instance_id must be the id of one instance, such as i-0123456789abcdef0, but is %q", p.InstanceID)
	}
	return nil
}

func plan(ctx context.Context, cfg aws.Config, p params) (*ansiblemod.Plan[result], error) {
	return resource.Plan(ctx, &task{params: p, cfg: cfg, api: elb.NewFromConfig(cfg)})
}
