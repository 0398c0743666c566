// Package elbtarget registers one target with a target group, or deregisters it.
package elbtarget

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/elbv2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	State            string `arg:"state,required" choices:"present,absent" doc:"Whether the target should be registered."`
	GroupARN         string `arg:"target_group_arn,omitempty" doc:"ARN of the target group."`
	GroupName        string `arg:"target_group_name,omitempty" doc:"Name of the target group, in place of its ARN."`
	ID               string `arg:"target_id,required" doc:"An instance id, an IP address, or the ARN of a function or balancer."`
	Port             *int32 `arg:"target_port,omitempty" min:"1" max:"65535" doc:"The target's port; the group's when omitted."`
	Zone             string `arg:"target_az" doc:"Zone of an IP address, or all for one outside the VPC. It counts only when the target is registered."`
	DeregisterUnused bool   `arg:"deregister_unused" default:"false" doc:"Whether state=absent also deregisters a target that is unused, such as a stopped instance."`
	Status           string `arg:"target_status,omitempty" choices:"initial,healthy,unhealthy,unused,draining,unavailable" doc:"The state to wait for, whether or not the task changes anything."`
	StatusTimeout    int32  `arg:"target_status_timeout" default:"60" min:"0" doc:"Longest wait, in seconds."`
}

type result struct {
	GroupARN *string                       `json:"target_group_arn" doc:"ARN of the target group."`
	Health   types.TargetHealthDescription `json:"target_health_descriptions" doc:"The target and its health. It is one dictionary, not a list."`
}

var Module = ansiblemod.Module[params, result]{
	Name:        "elb_target",
	Subject:     []string{"target_id"},
	Replaces:    awsx.Collections,
	Summary:     "Register or deregister one target of a target group",
	Description: []string{"Registers or deregisters one target, and can wait for its state. A target that is draining counts as not registered."},
	Examples: `
- name: Take an instance out of service, and let it drain
  elb_target:
    target_group_name: web
    target_id: i-0123456789abcdef0
    state: absent
    target_status: unused
    target_status_timeout: 330
`,
	Permissions: []string{"elasticloadbalancing:DescribeTargetGroups", "elasticloadbalancing:DescribeTargetHealth"},
	PermissionsIf: []ansiblemod.Permission{
		// AWS checks a target with the caller's right to describe it and its network.
		{If: "state=present", Actions: []string{
			"ec2:DescribeInstances",
			"ec2:DescribeInternetGateways",
			"ec2:DescribeSubnets",
			"ec2:DescribeVpcs",
			"elasticloadbalancing:RegisterTargets",
		}},
		{If: "state=absent", Actions: []string{"elasticloadbalancing:DeregisterTargets"}},
	},
	Rules: ansiblemod.Rules{
		MutuallyExclusive: [][]string{{"target_group_arn", "target_group_name"}},
		RequiredOneOf:     [][]string{{"target_group_arn", "target_group_name"}},
	},
	Plan: plan,
}

func plan(ctx context.Context, p params) (*ansiblemod.Plan[result], error) {
	if strings.TrimSpace(p.ID) == "" {
		return nil, errors.New("target_id is empty")
	}
	client, err := elbv2x.Connect(ctx, p.Connection)
	if err != nil {
		return nil, err
	}
	r := &registration{client: client, params: p, groupName: strings.TrimSpace(cmp.Or(p.GroupName, p.GroupARN))}
	if r.groupName == "" {
		return nil, errors.New("target_group_name or target_group_arn is blank")
	}
	if _, err := r.findGroup(ctx); err != nil {
		return nil, err
	}
	if err := elbv2x.CheckTarget(r.group, "target_id", p.ID); err != nil {
		return nil, err
	}
	r.target = elbv2x.NewTarget(r.group, p.ID, p.Port, "")
	return resource.Plan(ctx, r)
}
