// Package ec2securitygroup manages a security group and its rules.
package ec2securitygroup

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

var Module = ansiblemod.Module[params, result]{
	Name:     "ec2_security_group",
	Aliases:  []string{"ec2_group"},
	Replaces: awsx.Collections,
	Subject:  []string{"name", "group_id"},
	Summary:  "Manage a security group and its rules",
	Description: []string{
		"Creates, updates or deletes a security group. Only the rules that differ are written.",
		"Traffic that both the old and the new rules allow is never blocked, except as a last resort at the quota of rules. A rule that AWS refuses costs no old one.",
	},
	Notes: []string{
		"Omitting rules revokes every inbound rule, unless purge_rules is false. Omitting rules_egress changes nothing.",
		"ec2:DescribeSecurityGroupRules and ec2:ModifySecurityGroupRules are used only at the quota of rules. Without them, old rules are revoked first there.",
	},
	Examples: `
- name: Admit HTTPS from anywhere, and everything from the group itself
  ec2_security_group:
    name: web
    description: Web servers
    vpc_id: vpc-0123456789abcdef0
    rules:
      - {ports: [443], cidr_ip: 0.0.0.0/0, cidr_ipv6: "::/0"}
      - {proto: all, group_name: web}
  register: web

- name: Delete the group
  ec2_security_group:
    group_id: "{{ web.group_id }}"
    state: absent
`,
	Permissions: []string{"ec2:DescribeSecurityGroups"},
	PermissionsIf: []ansiblemod.Permission{
		{If: "state=present", Actions: []string{"ec2:CreateSecurityGroup"}},
		{If: "state=present", AnyOf: []string{"rules", "rules_egress"}, Actions: []string{"ec2:DescribeVpcs"}},
		{If: "state=present", AnyOf: []string{"rules"}, Actions: []string{
			"ec2:AuthorizeSecurityGroupIngress",
			"ec2:UpdateSecurityGroupRuleDescriptionsIngress",
		}},
		{
			If:      "state=present rules purge_rules=true",
			Actions: []string{"ec2:DescribeSecurityGroupRules", "ec2:ModifySecurityGroupRules", "ec2:RevokeSecurityGroupIngress"},
		},
		{If: "state=present", AnyOf: []string{"rules_egress"}, Actions: []string{
			"ec2:AuthorizeSecurityGroupEgress",
			"ec2:UpdateSecurityGroupRuleDescriptionsEgress",
		}},
		{
			If:      "state=present rules_egress purge_rules_egress=true",
			Actions: []string{"ec2:DescribeSecurityGroupRules", "ec2:ModifySecurityGroupRules", "ec2:RevokeSecurityGroupEgress"},
		},
		{If: "state=present", AnyOf: []string{"tags"}, Actions: []string{"ec2:CreateTags", "ec2:DeleteTags"}},
		{If: "state=absent", Actions: []string{"ec2:DeleteSecurityGroup"}},
	},
	Rules: ansiblemod.Rules{
		RequiredOneOf: [][]string{{"name", "group_id"}},
		RequiredIf:    []ansiblemod.Requirement{{Option: "state", Equals: "present", Needs: []string{"name", "description"}}},
	},
	ForgivingLists: true,
	Validate:       validate,
	Lint:           lint,
	Plan:           plan,
}

// keeper is the resource.Resource for one task's group.
type keeper struct {
	options params
	client  *ec2.Client
	// given holds the task's rules. It is nil for a direction that the task leaves alone.
	given [2]ruleSet
	// ids has the id of each group that exists and that the task names, itself included.
	ids map[string]string
	// toCreate names the groups that only a rule asks for, and that do not exist yet.
	toCreate []string
	// unmet says why the task cannot run, where an earlier task in check mode may be the cause.
	unmet []error
	// groupDescriptions has the group_desc of each group_name.
	groupDescriptions map[string]string
	// vpc is where the group is or will be. It may be empty for the default VPC.
	vpc string
	// named holds what the last read found under the task's names, in any VPC.
	named []securityGroup
}

func validate(ctx context.Context, p *params) error {
	// Taken for omitted, a null would widen the search to other groups of the name.
	if ansiblemod.WrittenEmpty(ctx, "vpc_id") {
		p.VPCID = new("")
	}
	if ansiblemod.WrittenEmpty(ctx, "group_id") {
		p.GroupID = new("")
	}
	return p.check()
}

func plan(ctx context.Context, p params) (*ansiblemod.Plan[result], error) {
	k := &keeper{options: p, ids: map[string]string{}, groupDescriptions: map[string]string{}}
	if !p.absent() {
		if err := k.readGivenRules(ctx); err != nil {
			return nil, err
		}
	}
	var err error
	k.client, err = ec2x.Connect(ctx, p.Connection)
	if err != nil {
		return nil, err
	}
	return resource.Plan(ctx, k)
}
