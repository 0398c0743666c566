package ec2securitygroup

import (
	"cmp"
	"net/netip"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

// storedPorts returns a rule that lacks only its source, from what AWS lists.
func storedPorts(protocol *string, from, to *int32) rule {
	r := rule{protocol: protocolName(aws.ToString(protocol)), from: -1, to: -1}
	if hasPorts(r.protocol) && from != nil && to != nil {
		r.from = *from
		r.to = *to
	}
	return r
}

func (r rule) withSource(kind sourceKind, source string) rule {
	r.kind = kind
	r.source = source
	return r
}

// storedRules reads AWS's form of rules. A source takes the form that it has among the given rules.
func storedRules(permissions []types.IpPermission, given ruleSet) ruleSet {
	rules := ruleSet{}
	for _, p := range permissions {
		ports := storedPorts(p.IpProtocol, p.FromPort, p.ToPort)
		for _, r := range p.IpRanges {
			rules.addStoredRange(ports.withSource(ipv4, aws.ToString(r.CidrIp)), r.Description)
		}
		for _, r := range p.Ipv6Ranges {
			rules.addStoredRange(ports.withSource(ipv6, aws.ToString(r.CidrIpv6)), r.Description)
		}
		for _, list := range p.PrefixListIds {
			rules[ports.withSource(prefixList, aws.ToString(list.PrefixListId))] = details{description: aws.ToString(list.Description)}
		}
		for _, pair := range p.UserIdGroupPairs {
			owner := aws.ToString(pair.UserId)
			r := ports.withSource(foreignGroup, owner+"/"+aws.ToString(pair.GroupName))
			if _, byName := given[r]; !byName && pair.GroupId != nil {
				r = ports.withSource(groupByID, *pair.GroupId)
			}
			rules[r] = details{description: aws.ToString(pair.Description), owner: owner}
		}
	}
	return rules
}

// addStoredRange files a rule under its range without host bits. If two rules
// come to the same range, the one with host bits keeps them, so that a purge sees it.
func (s ruleSet) addStoredRange(r rule, description *string) {
	d := details{description: aws.ToString(description), storedRange: r.source}
	if prefix, err := netip.ParsePrefix(r.source); err == nil {
		r.source = prefix.Masked().String()
	}
	twin, taken := s[r]
	if taken && twin.storedRange == r.source {
		r.source = d.storedRange
	} else if taken {
		s[r.withSource(r.kind, twin.storedRange)] = twin
	}
	s[r] = d
}

// permissions returns the rules as the API takes them.
func (s ruleSet) permissions() []types.IpPermission {
	var list []types.IpPermission
	for _, r := range s.sorted() {
		d := s[r]
		description := awsx.NilIfEmpty(&d.description)
		addresses := cmp.Or(d.storedRange, r.source)
		p := types.IpPermission{IpProtocol: &r.protocol}
		if hasPorts(r.protocol) {
			p.FromPort = &r.from
			p.ToPort = &r.to
		}
		switch r.kind {
		case ipv4:
			p.IpRanges = []types.IpRange{{CidrIp: &addresses, Description: description}}
		case ipv6:
			p.Ipv6Ranges = []types.Ipv6Range{{CidrIpv6: &addresses, Description: description}}
		case prefixList:
			p.PrefixListIds = []types.PrefixListId{{PrefixListId: &r.source, Description: description}}
		case foreignGroup:
			owner, name, _ := strings.Cut(r.source, "/")
			p.UserIdGroupPairs = []types.UserIdGroupPair{{UserId: &owner, GroupName: &name, Description: description}}
		default:
			p.UserIdGroupPairs = []types.UserIdGroupPair{{UserId: awsx.NilIfEmpty(&d.owner), GroupId: &r.source, Description: description}}
		}
		list = append(list, p)
	}
	return list
}
