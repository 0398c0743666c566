// Package elbtargetgroup manages a target group of an application or network load balancer.
package elbtargetgroup

import (
	"context"
	"errors"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/elbv2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	Name            string  `arg:"name,required" doc:"Name of the target group."`
	State           string  `arg:"state,required" choices:"present,absent" doc:"Whether the target group should exist."`
	Protocol        string  `arg:"protocol,omitempty" choices_from:"protocols" doc:"Protocol towards the targets. A new group needs it, unless its target is a Lambda function. It cannot change."`
	ProtocolVersion *string `arg:"protocol_version,omitempty" choices:"GRPC,HTTP1,HTTP2" doc:"Version of HTTP towards the targets. It cannot change."`
	Port            *int32  `arg:"port,omitempty" min:"1" max:"65535" doc:"Port of the targets that name none. A new group needs it, like protocol. It cannot change."`
	VPC             *string `arg:"vpc_id,omitempty" doc:"The targets' VPC. A new group needs it, like protocol. It cannot change."`
	TargetType      string  `arg:"target_type,omitempty" choices:"instance,ip,lambda,alb" doc:"What the targets are; instance for a new group when omitted. It cannot change."`

	CheckProtocol  string  `arg:"health_check_protocol,omitempty" choices_from:"protocols" doc:"Protocol of the health check: HTTP, HTTPS or TCP."`
	CheckPort      *string `arg:"health_check_port,omitempty" doc:"Port of the health check, or traffic-port for each target's own."`
	CheckPath      *string `arg:"health_check_path,omitempty" doc:"Path of an HTTP or HTTPS health check."`
	CheckInterval  *int32  `arg:"health_check_interval,omitempty" min:"5" max:"300" doc:"Seconds between health checks."`
	CheckTimeout   *int32  `arg:"health_check_timeout,omitempty" min:"2" max:"120" doc:"Seconds after which a health check fails."`
	HealthyCount   *int32  `arg:"healthy_threshold_count,omitempty" min:"2" max:"10" doc:"Passed checks in a row that make a target healthy."`
	UnhealthyCount *int32  `arg:"unhealthy_threshold_count,omitempty" min:"2" max:"10" doc:"Failed checks in a row that make a target unhealthy."`
	Codes          *string `arg:"successful_response_codes,omitempty" doc:"HTTP or gRPC codes that pass the health check, such as 200,250-260."`

	DrainSeconds     *int32  `arg:"deregistration_delay_timeout,omitempty" min:"0" max:"3600" doc:"Seconds for which a deregistered target drains."`
	EndConnections   *bool   `arg:"deregistration_connection_termination,omitempty" doc:"Whether a network balancer ends the connections that are left after draining."`
	Sticky           *bool   `arg:"stickiness_enabled,omitempty" doc:"Whether a client keeps to one target."`
	StickyType       *string `arg:"stickiness_type,omitempty" doc:"lb_cookie or app_cookie for an application balancer, source_ip for a network balancer."`
	CookieSeconds    *int32  `arg:"stickiness_lb_cookie_duration,omitempty" min:"1" max:"604800" doc:"Lifetime of the balancer's cookie, in seconds."`
	AppCookieSeconds *int32  `arg:"stickiness_app_cookie_duration,omitempty" min:"1" max:"604800" doc:"Lifetime of the application's cookie, in seconds."`
	AppCookieName    *string `arg:"stickiness_app_cookie_name" doc:"Name of the application's cookie."`
	Algorithm        *string `arg:"load_balancing_algorithm_type,omitempty" choices:"round_robin,least_outstanding_requests" doc:"How an application balancer picks a target."`
	PreserveClientIP *bool   `arg:"preserve_client_ip_enabled,omitempty" doc:"Whether a network balancer's targets see the client's address."`
	ProxyProtocol    *bool   `arg:"proxy_protocol_v2_enabled,omitempty" doc:"Whether a network balancer sends the PROXY protocol's header."`

	Targets       []target          `arg:"targets,omitempty" doc:"All the targets. They are left alone when this is omitted, as suits a group that Auto Scaling fills; [] deregisters them all."`
	ModifyTargets bool              `arg:"modify_targets" default:"true" doc:"Whether targets applies to an existing group too."`
	Tags          map[string]string `arg:"tags" aliases:"resource_tags" doc:"Tags of the target group. Left alone when omitted."`
	PurgeTags     *bool             `arg:"purge_tags" doc:"Whether to remove the tags that a given tags does not list. When omitted, true unless tags is empty."`
	Wait          bool              `arg:"wait" default:"false" doc:"Whether to wait until the targets are healthy before others are deregistered, and then until those have drained."`
	WaitTimeout   int32             `arg:"wait_timeout" default:"200" min:"0" doc:"Longest time for each wait, in seconds."`
}

func (params) Choices() map[string][]string {
	return map[string][]string{"protocols": {"http", "https", "tcp", "tls", "udp", "tcp_udp", "HTTP", "HTTPS", "TCP", "TLS", "UDP", "TCP_UDP"}}
}

type target struct {
	ID   string `arg:"Id,required" doc:"An instance id, an IP address, or the ARN of a function or balancer."`
	Port *int32 `arg:"Port,omitempty" min:"1" max:"65535" doc:"The target's port; the group's when omitted."`
	Zone string `arg:"AvailabilityZone" doc:"Zone of an IP address, or all for one outside the VPC. It counts only when the target is registered."`
}

var Module = ansiblemod.Module[params, elbv2x.GroupView]{
	Name:     "elb_target_group",
	Replaces: awsx.Collections,
	Summary:  "Manage target groups of application and network load balancers",
	Description: []string{
		"Creates, updates or deletes a target group, with its health check, attributes, targets and tags. An omitted option leaves the live value alone.",
		"New targets are registered before old ones are deregistered, and the last ones that serve stay until a listed one does, even without wait.",
		"A change that would need a new group fails before any write.",
	},
	Notes: []string{"The result also has each attribute as text, with _ for each dot, such as deregistration_delay_timeout_seconds."},
	Examples: `
- name: Make a target group for an Auto Scaling group to fill
  elb_target_group:
    name: web
    protocol: http
    port: 80
    vpc_id: vpc-0123456789abcdef0
    health_check_path: /health
    deregistration_delay_timeout: 30
    state: present
  register: web
`,
	Permissions: []string{"elasticloadbalancing:DescribeTargetGroups"},
	PermissionsIf: []ansiblemod.Permission{
		// AWS checks a group's network and targets with the caller's right to describe them.
		{If: "state=present", Actions: []string{
			"ec2:DescribeInternetGateways",
			"ec2:DescribeVpcs",
			"elasticloadbalancing:CreateTargetGroup",
			"elasticloadbalancing:DescribeTags",
			"elasticloadbalancing:DescribeTargetGroupAttributes",
			"elasticloadbalancing:ModifyTargetGroup",
			"elasticloadbalancing:ModifyTargetGroupAttributes",
			"iam:CreateServiceLinkedRole", // an account's first target group makes the role, as its first balancer would
		}},
		{If: "state=present", AnyOf: []string{"targets"}, Actions: []string{
			"ec2:DescribeInstances",
			"ec2:DescribeSubnets",
			"elasticloadbalancing:DescribeTargetHealth",
			"elasticloadbalancing:RegisterTargets",
		}},
		{If: "state=present targets modify_targets=true", Actions: []string{"elasticloadbalancing:DeregisterTargets"}},
		{
			If:      "state=present",
			AnyOf:   []string{"tags"},
			Actions: []string{"elasticloadbalancing:AddTags", "elasticloadbalancing:RemoveTags"},
		},
		{If: "state=absent", Actions: []string{"elasticloadbalancing:DeleteTargetGroup"}},
	},
	ForgivingLists: true,
	Validate:       validate,
	Plan:           plan,
}

func validate(_ context.Context, p *params) error {
	p.Name = strings.TrimSpace(p.Name)
	return errors.Join(elbv2x.CheckName("name", p.Name), resource.CheckTags("tags", p.Tags))
}

func plan(ctx context.Context, p params) (*ansiblemod.Plan[elbv2x.GroupView], error) {
	cfg, err := p.Load(ctx)
	if err != nil {
		return nil, err
	}
	if p.State != "absent" {
		elbv2x.ConnectAhead(ctx, cfg, 2) // the group's details are three calls at once
	}
	return resource.Plan(ctx, &targetGroup{client: elbv2x.New(cfg), params: p})
}
