package ec2fake

import (
	"cmp"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// ruleID gives a rule its id when that is first asked for.
func (f *Firewalls) ruleID(group string, egress bool, r Rule) string {
	place := placedRule{group, egress, r.identity()}
	if f.ruleIDs[place] == "" {
		f.ruleIDs[place] = f.ec2.account.NextID("sgr")
	}
	return f.ruleIDs[place]
}

// DescribeSecurityGroupRules knows only the filter group-id. Its pages are short, as AWS's may be.
func (f *Firewalls) DescribeSecurityGroupRules(in *ec2.DescribeSecurityGroupRulesInput) (*ec2.DescribeSecurityGroupRulesOutput, error) {
	if len(in.Filters) != 1 || *in.Filters[0].Name != "group-id" {
		return nil, invalid("The fake needs the one filter group-id")
	}
	var all []types.SecurityGroupRule
	for _, group := range f.ec2.SecurityGroups {
		if !slices.Contains(in.Filters[0].Values, *group.GroupId) {
			continue
		}
		for _, egress := range []bool{false, true} {
			for _, r := range f.Rules(*group.GroupId, egress) {
				listed := types.SecurityGroupRule{
					SecurityGroupRuleId: new(f.ruleID(*group.GroupId, egress, r)), GroupId: group.GroupId, IsEgress: &egress,
					IpProtocol: &r.Protocol, FromPort: &r.From, ToPort: &r.To,
				}
				switch r.kind() {
				case "v4":
					listed.CidrIpv4 = &r.Source
				case "v6":
					listed.CidrIpv6 = &r.Source
				case "pl":
					listed.PrefixListId = &r.Source
				default:
					listed.ReferencedGroupInfo = &types.ReferencedSecurityGroup{GroupId: &r.Source}
				}
				all = append(all, listed)
			}
		}
	}
	page, next, err := awstest.Page(awstest.Paging{Usual: 25, Most: 25, Code: "InvalidParameterValue"}, all, in.NextToken, nil)
	return &ec2.DescribeSecurityGroupRulesOutput{SecurityGroupRules: page, NextToken: next}, err
}

// ModifySecurityGroupRules keeps each rule's id. It "can't change the rule type" (SecurityGroupRuleRequest).
func (f *Firewalls) ModifySecurityGroupRules(in *ec2.ModifySecurityGroupRulesInput) (*ec2.ModifySecurityGroupRulesOutput, error) {
	if _, err := f.group(in.GroupId); err != nil {
		return nil, err
	}
	group := *in.GroupId
	requests := map[string]*types.SecurityGroupRuleRequest{}
	for _, update := range in.SecurityGroupRules {
		requests[*update.SecurityGroupRuleId] = update.SecurityGroupRule
	}
	rules := map[bool][]Rule{false: f.Rules(group, false), true: f.Rules(group, true)}
	moved := map[placedRule]string{}
	for egress, list := range rules {
		for i, old := range list {
			id := f.ruleIDs[placedRule{group, egress, old.identity()}]
			q := requests[id]
			if q == nil {
				continue
			}
			source := cmp.Or(q.CidrIpv4, q.CidrIpv6, q.PrefixListId, q.ReferencedGroupId)
			r, err := f.accept(newRule(q.IpProtocol, q.FromPort, q.ToPort, source, q.Description))
			if err != nil {
				return nil, err
			}
			if r.kind() != old.kind() {
				return nil, invalid("You may not change the type of source of the rule %s", id)
			}
			list[i] = r
			moved[placedRule{group, egress, r.identity()}] = id
		}
		if err := f.checkSet(list); err != nil {
			return nil, err
		}
	}
	if len(moved) != len(requests) {
		return nil, awstest.Refusal("InvalidSecurityGroupRuleId.NotFound", "A security group rule ID does not exist")
	}
	maps.DeleteFunc(f.ruleIDs, func(_ placedRule, id string) bool { return requests[id] != nil })
	maps.Copy(f.ruleIDs, moved)
	for egress, list := range rules {
		f.SetRules(group, egress, list)
	}
	return &ec2.ModifySecurityGroupRulesOutput{Return: new(true)}, nil
}
