package elbv2fake

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// Rule is a rule other than a listener's default one.
type Rule struct {
	ARN        string
	Priority   int32
	Conditions []types.RuleCondition
	Actions    []types.Action
	Transforms []types.RuleTransform
}

var errPriorityInUse = awstest.Refusal("PriorityInUse", "the priority is in use")

func withRule[Out any](s *Service, arn *string, do func(*Listener, *Rule) error) (*Out, error) {
	for _, l := range s.Listeners {
		for _, r := range l.Rules {
			if r.ARN == *arn {
				return new(Out), do(l, r)
			}
		}
	}
	return nil, notFound("Rule")
}

func (l *Listener) sortRules() {
	slices.SortFunc(l.Rules, func(a, b *Rule) int { return cmp.Compare(a.Priority, b.Priority) })
}

// checkPriority allows 1 to 50000 [M].
func checkPriority(priority int32) error {
	if priority < 1 || priority > 50000 {
		return invalid("priority %d is out of range", priority)
	}
	return nil
}

func (s *Service) CreateRule(in *elbv2.CreateRuleInput) (*elbv2.CreateRuleOutput, error) {
	return withListener(s, in.ListenerArn, func(l *Listener, out *elbv2.CreateRuleOutput) error {
		actions, badActions := s.storeActions(l.Protocol, in.Actions, nil)
		conditions, badConditions := storeConditions(in.Conditions)
		if err := cmp.Or(badActions, badConditions, checkPriority(*in.Priority)); err != nil {
			return err
		}
		if slices.ContainsFunc(l.Rules, func(r *Rule) bool { return r.Priority == *in.Priority }) {
			return errPriorityInUse
		}
		count := 0
		for _, other := range s.Listeners {
			if *other.LoadBalancerArn == *l.LoadBalancerArn {
				count += len(other.Rules)
			}
		}
		if count >= s.MostRules {
			return awstest.Refusal("TooManyRules", "the quota of rules is reached")
		}
		r := &Rule{*s.newARN("listener-rule/app"), *in.Priority, conditions, actions, in.Transforms}
		l.Rules = append(l.Rules, r)
		s.storeSecret(r.ARN, in.Actions)
		l.sortRules()
		out.Rules = []types.Rule{{RuleArn: new(r.ARN)}}
		return s.tag(r.ARN, in.Tags)
	})
}

// ModifyRule keeps what is not given [M].
func (s *Service) ModifyRule(in *elbv2.ModifyRuleInput) (*elbv2.ModifyRuleOutput, error) {
	return withRule[elbv2.ModifyRuleOutput](s, in.RuleArn, func(l *Listener, r *Rule) (err error) {
		next := *r
		if in.Actions != nil {
			next.Actions, err = s.storeActions(l.Protocol, in.Actions, r.Actions)
		}
		if in.Conditions != nil && err == nil {
			next.Conditions, err = storeConditions(in.Conditions)
		}
		if err == nil {
			*r = next
			s.storeSecret(r.ARN, in.Actions)
		}
		return err
	})
}

func (s *Service) DeleteRule(in *elbv2.DeleteRuleInput) (*elbv2.DeleteRuleOutput, error) {
	return withRule[elbv2.DeleteRuleOutput](s, in.RuleArn, func(l *Listener, r *Rule) error {
		l.Rules = slices.DeleteFunc(l.Rules, func(other *Rule) bool { return other == r })
		return nil
	})
}

// SetRulePriorities takes any new order without conflicts. Rules that are not named stay [M].
func (s *Service) SetRulePriorities(in *elbv2.SetRulePrioritiesInput) (*elbv2.SetRulePrioritiesOutput, error) {
	return withRule[elbv2.SetRulePrioritiesOutput](s, in.RulePriorities[0].RuleArn, func(l *Listener, _ *Rule) error {
		next := map[string]int32{}
		for _, r := range l.Rules {
			next[r.ARN] = r.Priority
		}
		for _, pair := range in.RulePriorities {
			if next[*pair.RuleArn] == 0 {
				return notFound("Rule")
			}
			if err := checkPriority(*pair.Priority); err != nil {
				return err
			}
			next[*pair.RuleArn] = *pair.Priority
		}
		if len(slices.Compact(slices.Sorted(maps.Values(next)))) < len(next) {
			return errPriorityInUse
		}
		for _, r := range l.Rules {
			r.Priority = next[r.ARN]
		}
		l.sortRules()
		return nil
	})
}

func (s *Service) DescribeRules(in *elbv2.DescribeRulesInput) (*elbv2.DescribeRulesOutput, error) {
	return withListener(s, in.ListenerArn, func(l *Listener, out *elbv2.DescribeRulesOutput) (err error) {
		for _, r := range l.Rules {
			out.Rules = append(out.Rules, types.Rule{
				RuleArn: &r.ARN, Priority: new(fmt.Sprint(r.Priority)), IsDefault: new(false), Conditions: r.Conditions, Actions: r.Actions, Transforms: r.Transforms,
			})
		}
		out.Rules = append(out.Rules, types.Rule{RuleArn: new(*l.ListenerArn + "/default"), Priority: new("default"), IsDefault: new(true), Actions: l.DefaultActions})
		out.Rules, out.NextMarker, err = page(out.Rules, in.Marker, in.PageSize)
		return err
	})
}
