package ec2fake

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// Rule is one rule of a security group. Ports of -1 are all ports.
type Rule struct {
	Protocol string
	From, To int32
	// Source is a range, or the id of a prefix list or a group.
	Source      string
	Description string
}

// placedRule is a rule, without its description, in one direction of one group.
type placedRule struct {
	group  string
	egress bool
	rule   Rule
}

// The group that stands for classic load balancers, which is named and not given by id.
const (
	elbOwner   = "amazon-elb"
	elbGroup   = "amazon-elb-sg"
	elbGroupID = "sg-843f59ed"
)

func (r Rule) identity() Rule {
	r.Description = ""
	return r
}

// kind is "sg", "pl", "v4" or "v6".
func (r Rule) kind() string {
	if prefix, _, isID := strings.Cut(r.Source, "-"); isID {
		return prefix
	}
	if strings.Contains(r.Source, ":") {
		return "v6"
	}
	return "v4"
}

func (r Rule) hasPorts() bool {
	return slices.Contains([]string{"tcp", "udp", "icmp", "icmpv6"}, r.Protocol)
}

// newRule names the usual protocols, and drops the ports of the others (IpPermission's IpProtocol).
func newRule(protocol *string, from, to *int32, source, description *string) Rule {
	names := map[string]string{"1": "icmp", "6": "tcp", "17": "udp", "58": "icmpv6"}
	r := Rule{Protocol: cmp.Or(names[*protocol], *protocol), From: -1, To: -1, Source: aws.ToString(source), Description: aws.ToString(description)}
	if r.hasPorts() && from != nil && to != nil {
		r.From = *from
		r.To = *to
	}
	return r
}

func rulesOf(permissions []types.IpPermission) []Rule {
	var rules []Rule
	for _, p := range permissions {
		add := func(source, description *string) {
			rules = append(rules, newRule(p.IpProtocol, p.FromPort, p.ToPort, source, description))
		}
		for _, r := range p.IpRanges {
			add(r.CidrIp, r.Description)
		}
		for _, r := range p.Ipv6Ranges {
			add(r.CidrIpv6, r.Description)
		}
		for _, list := range p.PrefixListIds {
			add(list.PrefixListId, list.Description)
		}
		for _, pair := range p.UserIdGroupPairs {
			if aws.ToString(pair.UserId) == elbOwner && aws.ToString(pair.GroupName) == elbGroup {
				pair.GroupId = new(elbGroupID)
			}
			add(pair.GroupId, pair.Description)
		}
	}
	return rules
}

// permissionsOf gathers the sources that have the same protocol and ports, as DescribeSecurityGroups does.
func permissionsOf(rules []Rule) []types.IpPermission {
	list := []types.IpPermission{}
	places := map[Rule]int{}
	for _, r := range rules {
		ports := Rule{Protocol: r.Protocol, From: r.From, To: r.To}
		if _, listed := places[ports]; !listed {
			places[ports] = len(list)
			list = append(list, types.IpPermission{IpProtocol: &r.Protocol})
		}
		p := &list[places[ports]]
		if r.hasPorts() {
			p.FromPort = &r.From
			p.ToPort = &r.To
		}
		var description *string
		if r.Description != "" {
			description = &r.Description
		}
		switch r.kind() {
		case "v4":
			p.IpRanges = append(p.IpRanges, types.IpRange{CidrIp: &r.Source, Description: description})
		case "v6":
			p.Ipv6Ranges = append(p.Ipv6Ranges, types.Ipv6Range{CidrIpv6: &r.Source, Description: description})
		case "pl":
			p.PrefixListIds = append(p.PrefixListIds, types.PrefixListId{PrefixListId: &r.Source, Description: description})
		default:
			pair := types.UserIdGroupPair{GroupId: &r.Source, UserId: new(awstest.AccountID), Description: description}
			if r.Source == elbGroupID {
				pair.UserId = new(elbOwner)
				pair.GroupName = new(elbGroup)
			}
			p.UserIdGroupPairs = append(p.UserIdGroupPairs, pair)
		}
	}
	return list
}

func (f *Firewalls) permissions(id string, egress bool) *[]types.IpPermission {
	group, err := f.group(&id)
	if err != nil {
		panic(err)
	}
	if egress {
		return &group.IpPermissionsEgress
	}
	return &group.IpPermissions
}

// Rules returns the rules of one direction of a group, which must exist.
func (f *Firewalls) Rules(id string, egress bool) []Rule { return rulesOf(*f.permissions(id, egress)) }

// SetRules stores rules as they are, with no checks.
func (f *Firewalls) SetRules(id string, egress bool, rules []Rule) {
	*f.permissions(id, egress) = permissionsOf(rules)
}

// accept checks a new rule, and canonicalises its range (IpRange's CidrIp).
func (f *Firewalls) accept(r Rule) (Rule, error) {
	if (r.Protocol == "tcp" || r.Protocol == "udp") && (r.From < 0 || r.From > r.To || r.To > 65535) {
		return r, invalid("Invalid value for portRange. Must specify both from and to ports with TCP/UDP.")
	}
	switch r.kind() {
	case "sg":
		if _, err := f.group(&r.Source); err != nil && r.Source != elbGroupID {
			return r, err
		}
	case "pl":
		if f.PrefixLists[r.Source] == 0 {
			return r, awstest.Refusal("InvalidPrefixListID.NotFound", "The prefix list ID '%s' does not exist", r.Source)
		}
	default:
		prefix, err := netip.ParsePrefix(r.Source)
		if err != nil {
			return r, invalid("CIDR block %s is malformed", r.Source)
		}
		r.Source = prefix.Masked().String()
	}
	return r, nil
}

// checkSet refuses a repeat, and more rules than the quota. A group counts for both versions of IP.
func (f *Firewalls) checkSet(rules []Rule) error {
	seen := map[Rule]bool{}
	counts := map[string]int{}
	for _, r := range rules {
		if seen[r.identity()] {
			return awstest.Refusal("InvalidPermission.Duplicate", "the specified rule %v already exists", r)
		}
		seen[r.identity()] = true
		counts[r.kind()] += max(f.PrefixLists[r.Source], 1)
	}
	if counts["sg"]+max(counts["v4"]+counts["pl"], counts["v6"]) > f.Quota {
		return awstest.Refusal("RulesPerSecurityGroupLimitExceeded", "The maximum number of rules per security group has been reached.")
	}
	return nil
}

// edit applies a change for each given rule, and stores all of them or none.
func (f *Firewalls) edit(id *string, egress bool, given []types.IpPermission, change func([]Rule, Rule) ([]Rule, error)) error {
	if _, err := f.group(id); err != nil {
		return err
	}
	if len(given) == 0 {
		return awstest.Refusal("MissingParameter", "The request must contain the parameter ipPermissions")
	}
	rules := f.Rules(*id, egress)
	for _, r := range rulesOf(given) {
		var err error
		if rules, err = change(rules, r); err != nil {
			return err
		}
	}
	if err := f.checkSet(rules); err != nil {
		return err
	}
	f.SetRules(*id, egress, rules)
	return nil
}

func (f *Firewalls) authorize(rules []Rule, r Rule) ([]Rule, error) {
	r, err := f.accept(r)
	return append(rules, r), err
}

func indexOf(rules []Rule, r Rule) (int, error) {
	i := slices.IndexFunc(rules, func(stored Rule) bool { return stored.identity() == r.identity() })
	if i < 0 {
		return 0, awstest.Refusal("InvalidPermission.NotFound", "The specified rule does not exist in this security group.")
	}
	return i, nil
}

func revoke(rules []Rule, r Rule) ([]Rule, error) {
	i, err := indexOf(rules, r)
	if err != nil {
		return nil, err
	}
	return slices.Delete(rules, i, i+1), nil
}

func redescribe(rules []Rule, r Rule) ([]Rule, error) {
	i, err := indexOf(rules, r)
	if err != nil {
		return nil, err
	}
	rules[i] = r
	return rules, nil
}

func (f *Firewalls) AuthorizeSecurityGroupIngress(in *ec2.AuthorizeSecurityGroupIngressInput) (*ec2.AuthorizeSecurityGroupIngressOutput, error) {
	return &ec2.AuthorizeSecurityGroupIngressOutput{}, f.edit(in.GroupId, false, in.IpPermissions, f.authorize)
}

func (f *Firewalls) AuthorizeSecurityGroupEgress(in *ec2.AuthorizeSecurityGroupEgressInput) (*ec2.AuthorizeSecurityGroupEgressOutput, error) {
	return &ec2.AuthorizeSecurityGroupEgressOutput{}, f.edit(in.GroupId, true, in.IpPermissions, f.authorize)
}

func (f *Firewalls) RevokeSecurityGroupIngress(in *ec2.RevokeSecurityGroupIngressInput) (*ec2.RevokeSecurityGroupIngressOutput, error) {
	return &ec2.RevokeSecurityGroupIngressOutput{}, f.edit(in.GroupId, false, in.IpPermissions, revoke)
}

func (f *Firewalls) RevokeSecurityGroupEgress(in *ec2.RevokeSecurityGroupEgressInput) (*ec2.RevokeSecurityGroupEgressOutput, error) {
	return &ec2.RevokeSecurityGroupEgressOutput{}, f.edit(in.GroupId, true, in.IpPermissions, revoke)
}

func (f *Firewalls) UpdateSecurityGroupRuleDescriptionsIngress(in *ec2.UpdateSecurityGroupRuleDescriptionsIngressInput) (*ec2.UpdateSecurityGroupRuleDescriptionsIngressOutput, error) {
	return &ec2.UpdateSecurityGroupRuleDescriptionsIngressOutput{}, f.edit(in.GroupId, false, in.IpPermissions, redescribe)
}

func (f *Firewalls) UpdateSecurityGroupRuleDescriptionsEgress(in *ec2.UpdateSecurityGroupRuleDescriptionsEgressInput) (*ec2.UpdateSecurityGroupRuleDescriptionsEgressOutput, error) {
	return &ec2.UpdateSecurityGroupRuleDescriptionsEgressOutput{}, f.edit(in.GroupId, true, in.IpPermissions, redescribe)
}
