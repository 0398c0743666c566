package ec2securitygroup

import (
	"context"
	"fmt"
	"slices"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func lint(ctx context.Context, l *ansiblemod.Linter, p *params) {
	if p.absent() {
		return
	}
	for i, item := range p.Rules {
		item.lint(ctx, l, fmt.Sprintf("rules[%d]", i))
	}
	for i, item := range p.Egress {
		item.lint(ctx, l, fmt.Sprintf("rules_egress[%d]", i))
	}
}

// lint checks a rule's sources and ports apart, since often only one of them is a template.
func (o ruleOption) lint(ctx context.Context, l *ansiblemod.Linter, where string) {
	known := func(keys ...string) bool {
		return !slices.ContainsFunc(keys, func(key string) bool { return !l.Known(where + "." + key) })
	}
	var badSource, badPorts error
	if known("cidr_ip", "cidr_ipv6", "ip_prefix", "group_id") {
		_, badSource = o.sources(ctx)
	}
	if known("proto", "ports", "from_port", "to_port", "icmp_type", "icmp_code") {
		_, badPorts = o.portRanges()
	}
	for _, err := range []error{badSource, badPorts, checkText("rule_desc", o.Description)} {
		if err != nil {
			l.Refuse(where, fmt.Errorf("%s: %w", where, err))
		}
	}
}
