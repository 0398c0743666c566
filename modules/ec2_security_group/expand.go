package ec2securitygroup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// readGivenRules fills in k.given from the options.
func (k *keeper) readGivenRules(ctx context.Context) (err error) {
	k.given[inbound], err = k.expand(ctx, "rules", k.options.Rules)
	if err == nil && k.options.Egress != nil {
		k.given[outbound], err = k.expand(ctx, "rules_egress", k.options.Egress)
	}
	return err
}

// expand makes one rule for each pair of an item's port ranges and sources.
func (k *keeper) expand(ctx context.Context, option string, items []ruleOption) (ruleSet, error) {
	rules := ruleSet{}
	for i, item := range items {
		where := fmt.Sprintf("%s[%d]", option, i)
		sources, badSource := item.sources(ctx)
		ranges, badPorts := item.portRanges()
		if err := cmp.Or(badSource, badPorts, checkText("rule_desc", item.Description)); err != nil {
			return nil, fmt.Errorf("%s: %w", where, err)
		}
		// Dropping an empty text or a null would revoke the old rule that a variable was meant to name.
		switch {
		case len(sources) == 0 && item.hasBlankSource(ctx, fmt.Sprintf("%s.%d", option, i)):
			k.unmet = append(k.unmet, fmt.Errorf("%s: its source is empty", where))
		case item.hasBlankAmongOthers():
			k.unmet = append(k.unmet, fmt.Errorf("%s: a list has an empty item", where))
		case len(sources) == 0:
			ansiblemod.Warnf(ctx, "%s has no source, and is ignored.", where)
		}
		for _, s := range sources {
			if s.kind == groupByName {
				k.groupDescriptions[s.value] = cmp.Or(k.groupDescriptions[s.value], item.GroupDescription)
			}
			for _, r := range ranges {
				r.kind = s.kind
				r.source = s.value
				rules[r] = details{description: cmp.Or(rules[r].description, item.Description), owner: s.owner}
			}
		}
	}
	return rules, nil
}

// flatten returns the items of nested lists as trimmed texts. That of a null is empty.
func flatten(values []any) []string {
	var texts []string
	for _, value := range values {
		if list, nested := value.([]any); nested {
			texts = append(texts, flatten(list)...)
		} else {
			texts = append(texts, strings.TrimSpace(ansiblemod.Text(value)))
		}
	}
	return texts
}

func filled(values []any) []string { return sets.Without(flatten(values), []string{""}) }

// hasBlankSource reports an empty text or a null among the sources of the rule at path. An empty list is neither.
func (o ruleOption) hasBlankSource(ctx context.Context, path string) bool {
	lists := map[string][]any{"cidr_ip": o.IPv4, "cidr_ipv6": o.IPv6, "ip_prefix": o.PrefixLists, "group_id": o.GroupIDs, "group_name": o.GroupNames}
	for key, values := range lists {
		isNull := values == nil && ansiblemod.WrittenEmpty(ctx, path+"."+key)
		if isNull || slices.Contains(flatten(values), "") {
			return true
		}
	}
	return false
}

func (o ruleOption) hasBlankAmongOthers() bool {
	return slices.ContainsFunc([][]any{o.IPv4, o.IPv6, o.PrefixLists, o.GroupIDs, o.GroupNames, o.Ports}, func(values []any) bool {
		texts := flatten(values)
		return len(texts) > 1 && slices.Contains(texts, "")
	})
}

type source struct {
	kind         sourceKind
	value, owner string
}

func (o ruleOption) sources(ctx context.Context) ([]source, error) {
	var sources []source
	for _, text := range filled([]any{o.IPv4, o.IPv6}) {
		prefix, err := netip.ParsePrefix(text)
		if err != nil {
			return nil, fmt.Errorf("%q is no address range, such as 10.0.0.0/16, or 10.0.0.1/32 for one address", text)
		}
		if prefix != prefix.Masked() {
			ansiblemod.Warnf(ctx, "The range %s has host bits set, and is taken as %s.", text, prefix.Masked())
		}
		kind := ipv6
		if prefix.Addr().Is4() {
			kind = ipv4
		}
		sources = append(sources, source{kind: kind, value: prefix.Masked().String()})
	}
	for _, id := range filled(o.PrefixLists) {
		if !strings.HasPrefix(id, "pl-") {
			return nil, fmt.Errorf("ip_prefix takes the id of a prefix list, not %q", id)
		}
		sources = append(sources, source{kind: prefixList, value: id})
	}
	for _, text := range filled(o.GroupIDs) {
		group, err := groupSource(text)
		if err != nil {
			return nil, err
		}
		sources = append(sources, group)
	}
	for _, name := range filled(o.GroupNames) {
		sources = append(sources, source{kind: groupByName, value: name})
	}
	return sources, nil
}

// groupSource reads ID, OWNER/ID/NAME or OWNER/NAME. Amazon's own groups go by name.
func groupSource(text string) (source, error) {
	owner, name, foreign := strings.Cut(text, "/")
	if !foreign || ec2x.PlannedSecurityGroups.IsPlaceholder(&text) {
		if !ec2x.IsSecurityGroupID(text) {
			return source{}, fmt.Errorf("group_id takes an id, not %q; a name goes in group_name", text)
		}
		return source{kind: groupByID, value: text}, nil
	}
	if ec2x.IsSecurityGroupID(name) {
		var id string
		id, name, _ = strings.Cut(name, "/")
		if !strings.HasPrefix(owner, "amazon-") || name == "" {
			return source{kind: groupByID, value: id, owner: owner}, nil
		}
	}
	return source{kind: foreignGroup, value: owner + "/" + name}, nil
}

// portRanges returns rules that lack only their source.
func (o ruleOption) portRanges() ([]rule, error) {
	protocol, err := parseProtocol(o.Protocol)
	if err != nil {
		return nil, err
	}
	byType := o.ICMPType != nil || o.ICMPCode != nil
	byEnds := o.FromPort != "" || o.ToPort != ""
	ports := filled(o.Ports)
	var ends [][2]string
	switch {
	case byType && (!isICMP(protocol) || o.ICMPType == nil || byEnds || len(ports) > 0):
		return nil, errors.New("icmp_type and icmp_code need the proto icmp or icmpv6 and no ports, and a code needs a type")
	case byType:
		ends = append(ends, [2]string{fmt.Sprint(*o.ICMPType), fmt.Sprint(*cmp.Or(o.ICMPCode, new(int32(-1))))})
	case !hasPorts(protocol), isICMP(protocol) && !byEnds && len(ports) == 0:
		ends = append(ends, [2]string{"-1", "-1"})
	case len(ports) == 0 && (o.FromPort == "" || o.ToPort == ""):
		return nil, fmt.Errorf("%s needs ports, or both from_port and to_port", protocol)
	case len(ports) == 0:
		ends = append(ends, [2]string{o.FromPort, o.ToPort})
	default:
		for _, text := range ports {
			first, last, isRange := strings.Cut(text, "-")
			if !isRange || first == "" {
				first, last = text, text
			}
			ends = append(ends, [2]string{first, last})
		}
	}
	var ranges []rule
	for _, pair := range ends {
		r, err := newRange(protocol, pair[0], pair[1], len(ports) > 0)
		if err != nil {
			return nil, err
		}
		ranges = append(ranges, r)
	}
	return ranges, nil
}

func newRange(protocol, first, last string, anyOrder bool) (rule, error) {
	from, badFrom := parsePort(protocol, first)
	to, badTo := parsePort(protocol, last)
	if err := cmp.Or(badFrom, badTo); err != nil {
		return rule{}, err
	}
	if anyOrder && from > to {
		from, to = to, from
	}
	switch {
	case isICMP(protocol) && from == -1 && to != -1:
		return rule{}, errors.New("with the ICMP type -1, the code must be -1 too")
	case !isICMP(protocol) && from > to:
		return rule{}, fmt.Errorf("from_port %d is above to_port %d", from, to)
	}
	return rule{protocol: protocol, from: from, to: to}, nil
}

func parsePort(protocol, text string) (int32, error) {
	lowest, highest := int64(-1), int64(255)
	if protocol == "tcp" || protocol == "udp" {
		lowest, highest = 0, 65535
	}
	port, err := strconv.ParseInt(strings.TrimSuffix(strings.TrimSpace(text), ".0"), 10, 32)
	if err != nil || port < lowest || port > highest {
		return 0, fmt.Errorf("%s takes numbers from %d to %d, not %q", protocol, lowest, highest, text)
	}
	return int32(port), nil
}

func parseProtocol(text string) (string, error) {
	protocol := strings.ToLower(strings.TrimSpace(text))
	if number, err := strconv.Atoi(protocol); err == nil && number >= -1 && number <= 255 {
		return protocolName(strconv.Itoa(number)), nil
	}
	if protocol != "all" && !hasPorts(protocol) {
		return "", fmt.Errorf("proto must be tcp, udp, icmp, icmpv6, all or a number up to 255, not %q", text)
	}
	return protocolName(protocol), nil
}
