// Package elbapplicationlb manages an application load balancer with its listeners and rules.
package elbapplicationlb

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/elbv2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	Name           string   `arg:"name,required" doc:"Name of the balancer."`
	State          string   `arg:"state" default:"present" choices:"present,absent" doc:"Whether the balancer should exist."`
	Scheme         string   `arg:"scheme,omitempty" choices:"internet-facing,internal" doc:"Who can reach the balancer; internet-facing for a new one when omitted. It cannot change."`
	Subnets        []string `arg:"subnets,omitempty" doc:"Ids of subnets in two or more zones, one in each. A new balancer needs them."`
	SecurityGroups []string `arg:"security_groups,omitempty" doc:"Names or ids of all its security groups; [] is the VPC's default group. A new balancer needs them."`
	AddressType    string   `arg:"ip_address_type,omitempty" choices:"ipv4,dualstack" doc:"Whether clients can use IPv6 too."`

	// All of it is hidden, since a slip in indentation can put a client secret anywhere inside.
	Listeners      []listenerOption `arg:"listeners,hidden,omitempty" doc:"The listeners, matched by port. Left alone when omitted. They can hold secrets, so invocation does not show them."`
	PurgeListeners bool             `arg:"purge_listeners" default:"true" doc:"Whether to delete the listeners that a given listeners does not list."`
	PurgeRules     bool             `arg:"purge_rules" default:"true" doc:"Whether to delete the rules that a listener's given Rules does not list."`

	AccessLogs         *bool   `arg:"access_logs_enabled" doc:"Whether to write access logs to S3."`
	AccessLogsBucket   *string `arg:"access_logs_s3_bucket" doc:"Bucket for the access logs."`
	AccessLogsPrefix   *string `arg:"access_logs_s3_prefix" doc:"Prefix of the access logs in the bucket."`
	DeletionProtection *bool   `arg:"deletion_protection,omitempty" doc:"Whether AWS refuses to delete the balancer."`
	IdleTimeout        *int32  `arg:"idle_timeout,omitempty" min:"1" max:"4000" doc:"Seconds after which an idle connection is closed."`
	HTTP2              *bool   `arg:"http2,omitempty" doc:"Whether clients can use HTTP/2."`
	DesyncMode         *string `arg:"http_desync_mitigation_mode,omitempty" choices:"monitor,defensive,strictest" doc:"How to treat ambiguous requests."`
	DropInvalidHeaders *bool   `arg:"http_drop_invalid_header_fields,omitempty" doc:"Whether to remove headers with invalid names."`
	TLSHeaders         *bool   `arg:"http_x_amzn_tls_version_and_cipher_suite,omitempty" doc:"Whether to tell the targets the TLS version and cipher in headers."`
	XFFClientPort      *bool   `arg:"http_xff_client_port,omitempty" doc:"Whether X-Forwarded-For has the client's port."`
	XFFMode            *string `arg:"http_xff_header_processing_mode,omitempty" choices:"append,preserve,remove" doc:"What to do with X-Forwarded-For."`
	WAFFailOpen        *bool   `arg:"waf_fail_open,omitempty" doc:"Whether to forward requests when AWS WAF cannot be reached."`

	Tags        map[string]string `arg:"tags" aliases:"resource_tags" doc:"Tags of the balancer. Left alone when omitted."`
	PurgeTags   bool              `arg:"purge_tags" default:"true" doc:"Whether to remove the tags that a given tags does not list."`
	Wait        bool              `arg:"wait" default:"false" doc:"Whether to wait until the balancer is active, or gone."`
	WaitTimeout int32             `arg:"wait_timeout" default:"600" min:"0" doc:"Longest wait, in seconds."`
}

var Module = ansiblemod.Module[params, elbv2x.BalancerView]{
	Name:     "elb_application_lb",
	Replaces: awsx.Collections,
	Summary:  "Manage application load balancers",
	Description: []string{
		"Creates, updates or deletes an application load balancer, with its listeners, rules and certificates. An omitted option leaves the live value alone.",
		"The balancer goes on serving through an edit: after each call, a request is handled either as before the task or as after it. Listeners and rules keep their ARNs.",
	},
	Notes: []string{
		"The result also has each attribute as text, with _ for each dot, such as idle_timeout_timeout_seconds.",
		"AWS never shows an OIDC client secret. To notice a new one, the module keeps a 32-bit checksum in the tag ansiblego:secret-checksum of the rule or listener.",
	},
	Examples: `
- name: Send /api to one target group, and the rest to another
  elb_application_lb:
    name: shop
    subnets: [subnet-0123456789abcdef0, subnet-0123456789abcdef1]
    security_groups: [web]
    listeners:
      - Protocol: HTTP
        Port: 80
        DefaultActions:
          - {Type: forward, TargetGroupName: web}
        Rules:
          - Priority: 10
            Conditions:
              - {Field: path-pattern, Values: [/api/*]}
            Actions:
              - {Type: forward, TargetGroupName: api}
  register: shop
`,
	Permissions: []string{
		"elasticloadbalancing:DescribeListeners",
		"elasticloadbalancing:DescribeLoadBalancerAttributes",
		"elasticloadbalancing:DescribeLoadBalancers",
		"elasticloadbalancing:DescribeRules",
		"elasticloadbalancing:DescribeTags",
	},
	PermissionsIf: []ansiblemod.Permission{
		{If: "state=present", Actions: []string{"elasticloadbalancing:ModifyLoadBalancerAttributes"}},
		// AWS checks a new balancer's network with the caller's right to describe it.
		{If: "state=present", AnyOf: []string{"subnets"}, Actions: []string{
			"ec2:DescribeAccountAttributes",
			"ec2:DescribeAddresses",
			"ec2:DescribeAvailabilityZones",
			"ec2:DescribeInternetGateways",
			"ec2:DescribeSecurityGroups",
			"ec2:DescribeSubnets",
			"ec2:DescribeVpcs",
			"ec2:GetSecurityGroupsForVpc",
			"elasticloadbalancing:CreateLoadBalancer",
			"elasticloadbalancing:SetSubnets",
			"iam:CreateServiceLinkedRole",
		}},
		{
			If:      "state=present",
			AnyOf:   []string{"security_groups"},
			Actions: []string{"ec2:DescribeSecurityGroups", "elasticloadbalancing:SetSecurityGroups"},
		},
		{
			If:      "state=present",
			AnyOf:   []string{"ip_address_type"},
			Actions: []string{"ec2:DescribeSubnets", "elasticloadbalancing:SetIpAddressType"},
		},
		{If: "state=present", AnyOf: []string{"listeners"}, Actions: []string{
			"elasticloadbalancing:AddTags",
			"elasticloadbalancing:CreateListener",
			"elasticloadbalancing:CreateRule",
			"elasticloadbalancing:DeleteRule", // even without purge_rules, for the temporary copy of a rule
			"elasticloadbalancing:DescribeTargetGroups",
			"elasticloadbalancing:ModifyListener",
			"elasticloadbalancing:ModifyRule",
			"elasticloadbalancing:SetRulePriorities",
		}},
		{If: "state=present listeners purge_listeners=true", Actions: []string{"elasticloadbalancing:DeleteListener"}},
		{If: "listeners.Certificates", Actions: []string{"elasticloadbalancing:DescribeListenerCertificates"}},
		{
			If:      "state=present",
			AnyOf:   []string{"listeners.Certificates"},
			Actions: []string{"elasticloadbalancing:AddListenerCertificates", "elasticloadbalancing:RemoveListenerCertificates"},
		},
		{
			If:      "state=present",
			AnyOf:   []string{"listeners.DefaultActions.AuthenticateCognitoConfig", "listeners.Rules.Actions.AuthenticateCognitoConfig"},
			Actions: []string{"cognito-idp:DescribeUserPoolClient"},
		},
		{
			If:      "state=present",
			AnyOf:   []string{"tags"},
			Actions: []string{"elasticloadbalancing:AddTags", "elasticloadbalancing:RemoveTags"},
		},
		{If: "state=absent", Actions: []string{"elasticloadbalancing:DeleteLoadBalancer"}},
	},
	ForgivingLists: true,
	Validate:       validate,
	Plan:           plan,
}

func validate(ctx context.Context, p *params) error {
	p.Name = strings.TrimSpace(p.Name)
	for action := range p.actions {
		action.conceal(ctx)
	}
	return p.check()
}

func plan(ctx context.Context, p params) (*ansiblemod.Plan[elbv2x.BalancerView], error) {
	cfg, err := p.Load(ctx)
	if err != nil {
		return nil, err
	}
	p.connectAhead(ctx, cfg)
	return resource.Plan(ctx, &balancer{client: elbv2x.New(cfg), ec2: ec2.NewFromConfig(cfg), params: p})
}

// connectAhead prepares for the calls that follow the first: three at once for the details, and one to EC2 for names.
func (p params) connectAhead(ctx context.Context, cfg aws.Config) {
	if p.State == "absent" {
		return
	}
	elbv2x.ConnectAhead(ctx, cfg, 2)
	if slices.ContainsFunc(p.SecurityGroups, func(group string) bool { return !ec2x.IsSecurityGroupID(group) }) {
		ec2x.ConnectAhead(ctx, cfg)
	}
}

func (p params) attributes() elbv2x.Attributes {
	given := elbv2x.Attributes{}
	elbv2x.Set(given, "access_logs.s3.enabled", p.AccessLogs)
	elbv2x.Set(given, "access_logs.s3.bucket", p.AccessLogsBucket)
	elbv2x.Set(given, "access_logs.s3.prefix", p.AccessLogsPrefix)
	elbv2x.Set(given, "deletion_protection.enabled", p.DeletionProtection)
	elbv2x.Set(given, "idle_timeout.timeout_seconds", p.IdleTimeout)
	elbv2x.Set(given, "routing.http2.enabled", p.HTTP2)
	elbv2x.Set(given, "routing.http.desync_mitigation_mode", p.DesyncMode)
	elbv2x.Set(given, "routing.http.drop_invalid_header_fields.enabled", p.DropInvalidHeaders)
	elbv2x.Set(given, "routing.http.x_amzn_tls_version_and_cipher_suite.enabled", p.TLSHeaders)
	elbv2x.Set(given, "routing.http.xff_client_port.enabled", p.XFFClientPort)
	elbv2x.Set(given, "routing.http.xff_header_processing.mode", p.XFFMode)
	elbv2x.Set(given, "waf.fail_open.enabled", p.WAFFailOpen)
	return given
}
