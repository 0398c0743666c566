package elbapplicationlb

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/elbv2x"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func (b *balancer) Pending(_, want, now *state) string {
	switch {
	case want == nil && now == nil:
		return ""
	case want == nil:
		return "the balancer is still listed"
	case now == nil:
		return "the balancer is not listed yet"
	case string(ansiblemod.Marshal(b.settings(want))) != string(ansiblemod.Marshal(b.settings(now))):
		return "the balancer does not show the changes yet"
	}
	return ""
}

func (b *balancer) View(s *state) any {
	view := b.settings(s)
	var outdated []string
	for _, use := range b.newSecrets {
		if !use.edited {
			outdated = append(outdated, use.name())
		}
	}
	if outdated != nil && !s.wanted {
		view["outdated_client_secrets"] = outdated
	}
	return view
}

// settings are the part of the diff that AWS shows.
func (b *balancer) settings(s *state) map[string]any {
	listeners := map[string]any{}
	for _, l := range s.listeners {
		rules := []map[string]any{}
		for _, r := range l.rules {
			rules = append(rules, map[string]any{"priority": r.priority, "conditions": r.match, "actions": elbv2x.PublicActions(normalActions(r.actions))})
		}
		view := map[string]any{"protocol": l.Protocol, "default_actions": elbv2x.PublicActions(normalActions(l.DefaultActions)), "rules": rules}
		if l.Protocol == types.ProtocolEnumHttps {
			view["ssl_policy"] = l.SslPolicy
			view["certificate"] = l.certificate()
			view["additional_certificates"] = sets.Without(sets.Sorted(l.additional), []string{l.certificate()})
		}
		listeners[fmt.Sprint(*l.Port)] = view
	}
	return map[string]any{
		"name": b.params.Name, "scheme": s.Scheme, "ip_address_type": cmp.Or(s.IpAddressType, types.IpAddressTypeIpv4),
		"subnets": s.subnets(), "security_groups": sets.Sorted(s.SecurityGroups),
		"attributes": s.attributes.Only(b.params.attributes()), "tags": s.tags, "listeners": listeners,
	}
}

func (b *balancer) Result(ctx context.Context, before, after *state) (*elbv2x.BalancerView, error) {
	if after == nil {
		return nil, nil
	}
	after.attributes.Attach(ctx)
	view := &elbv2x.BalancerView{LoadBalancer: after.LoadBalancer, Tags: after.tags, Listeners: []elbv2x.ListenerView{}}
	for _, l := range after.listeners {
		view.Listeners = append(view.Listeners, asStored(l, before).view())
	}
	return view, nil
}

// asStored returns l with AWS's own form of whatever the task did not change.
func asStored(l *listener, before *state) *listener {
	if before == nil || before.listener(*l.Port) == nil {
		return l
	}
	old := before.listener(*l.Port)
	shown := *l
	if actionsKey(old.DefaultActions) == actionsKey(l.DefaultActions) {
		shown.DefaultActions = old.DefaultActions
	}
	shown.rules = slices.Clone(l.rules)
	for i, r := range l.rules {
		if at := indexOf(old.rules, r); at >= 0 && old.rules[at].key == r.key {
			shown.rules[i].conditions = old.rules[at].conditions
			shown.rules[i].actions = old.rules[at].actions
		}
	}
	return &shown
}

func (l *listener) view() elbv2x.ListenerView { return elbv2x.ViewListener(l.Listener, l.allRules()) }

// allRules returns the rules as AWS lists them, with the default one last.
func (l *listener) allRules() []types.Rule {
	var rules []types.Rule
	for _, r := range l.rules {
		rules = append(rules, types.Rule{
			RuleArn: r.arn, Priority: new(fmt.Sprint(r.priority)), IsDefault: new(false), Conditions: r.conditions, Actions: r.actions, Transforms: r.transforms,
		})
	}
	rules = append(rules, types.Rule{
		RuleArn: l.defaultRule.RuleArn, Priority: new("default"), IsDefault: new(true),
		Conditions: []types.RuleCondition{}, Actions: l.DefaultActions, Transforms: l.defaultRule.Transforms,
	})
	return rules
}
