package elbapplicationlb

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/elbv2x"
	"github.com/ansiblego/ansible-go-aws/internal/preview"
)

func (b *balancer) Subjects(s *state) []preview.Subject {
	if s == nil {
		return []preview.Subject{elbv2x.PlannedBalancers.Named(b.params.Name)}
	}
	return []preview.Subject{elbv2x.BalancerSubject(s.LoadBalancer)}
}

func (b *balancer) Pretend(ctx context.Context, _, want *state) error {
	arn := *want.LoadBalancerArn
	kept := want.LoadBalancer
	kept.State = &types.LoadBalancerState{Code: types.LoadBalancerStateEnumActive}
	kept.CreatedTime = preview.CreatedAt(kept.CreatedTime)
	kept.IpAddressType = cmp.Or(kept.IpAddressType, types.IpAddressTypeIpv4)
	preview.Keep(ctx, elbv2x.BalancerSubject(kept), &kept)
	preview.Keep(ctx, elbv2x.PlannedAttributes.Named(arn).In(arn), want.attributes)
	preview.Keep(ctx, elbv2x.PlannedTags.Named(arn).In(arn), want.tags)

	var listeners []types.Listener
	for _, l := range want.listeners {
		b.fillInPlaceholders(arn, l)
		listener := l.Listener
		listener.DefaultActions = withoutClientSecrets(l.DefaultActions)
		listeners = append(listeners, listener)

		rules := l.allRules()
		for i := range rules {
			rules[i].Actions = withoutClientSecrets(rules[i].Actions)
		}
		preview.Keep(ctx, elbv2x.PlannedRules.Named(*l.ListenerArn).In(arn), rules)
		if b.countCertificates(l) > 0 { // otherwise they were not read
			preview.Keep(ctx, elbv2x.PlannedCertificates.Named(*l.ListenerArn).In(arn), l.additional)
		}
	}
	preview.Keep(ctx, elbv2x.PlannedListeners.Named(arn).In(arn), listeners)
	for _, use := range b.newSecrets {
		preview.Keep(ctx, elbv2x.PlannedTags.Named(use.arn()).In(arn), map[string]string{checksumTag: use.checksum()})
	}
	return nil
}

// fillInPlaceholders gives ARNs to a listener and its rules, where they are new.
func (b *balancer) fillInPlaceholders(balancerARN string, l *listener) {
	name := fmt.Sprintf("%s/%d", b.params.Name, *l.Port)
	l.LoadBalancerArn = &balancerARN
	l.ListenerArn = cmp.Or(l.ListenerArn, elbv2x.PlannedListeners.Placeholder(name))
	l.defaultRule.RuleArn = cmp.Or(l.defaultRule.RuleArn, elbv2x.PlannedRules.Placeholder(name+"/default"))
	for _, r := range l.rules {
		if *r.arn == "" {
			*r.arn = *elbv2x.PlannedRules.Placeholder(fmt.Sprintf("%s/%d", name, r.priority))
		}
	}
}

// withoutClientSecrets returns the actions as AWS shows them.
func withoutClientSecrets(actions []types.Action) []types.Action {
	actions = slices.Clone(actions)
	for i, action := range actions {
		if action.AuthenticateOidcConfig != nil {
			oidc := *action.AuthenticateOidcConfig
			oidc.ClientSecret = nil
			actions[i].AuthenticateOidcConfig = &oidc
		}
	}
	return actions
}
