package elbapplicationlb

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/elbv2x"
	"github.com/ansiblego/ansible-go-aws/internal/sorting"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// rule is a listener's rule, other than the default one.
type rule struct {
	// arn is shared by all versions of one rule. The step that creates the rule fills it in.
	arn        *string
	priority   int32
	conditions []types.RuleCondition
	actions    []types.Action
	transforms []types.RuleTransform
	tags       []types.Tag
	// copyOf is the ARN of the rule for which this one is a temporary copy.
	copyOf string

	// match is the normal form of conditions. The keys are equal for equal conditions, and for equal rules.
	match         []condition
	matchKey, key string
}

func newRule(arn *string, priority int32, conditions []types.RuleCondition, actions []types.Action) rule {
	r := rule{arn: arn, priority: priority, conditions: conditions, actions: actions, match: normalConditions(conditions)}
	r.matchKey = string(ansiblemod.Marshal(r.match))
	r.key = r.matchKey + actionsKey(actions)
	return r
}

func (o ruleOption) rule(groups map[string]*string) rule {
	r := newRule(nil, o.Priority, toConditions(o.Conditions), toActions(o.Actions, groups))
	for _, tag := range o.Tags {
		r.tags = append(r.tags, types.Tag{Key: tag.Key, Value: tag.Value})
	}
	return r
}

// storedRules returns AWS's rules without the default one.
func storedRules(stored []types.Rule) []rule {
	var rules []rule
	for _, s := range stored {
		if !aws.ToBool(s.IsDefault) {
			r := newRule(s.RuleArn, elbv2x.Priority(s), s.Conditions, s.Actions)
			r.transforms = s.Transforms
			rules = append(rules, r)
		}
	}
	return rules
}

func sameRule(a, b rule) bool { return *a.arn == *b.arn && a.priority == b.priority && a.key == b.key }

func byPriority(a, b rule) int { return cmp.Compare(a.priority, b.priority) }

// indexOf finds the version of r among rules, or returns -1.
func indexOf(rules []rule, r rule) int {
	return slices.IndexFunc(rules, func(other rule) bool { return other.arn == r.arn })
}

// wantRules returns the rules that a listener should have, by priority.
// Each given rule takes over the ARN of the live rule that it is most like.
func wantRules(have, given []rule, purge bool) ([]rule, error) {
	// An interrupted run may have left a copy, which shows what its original was to become.
	becomes := map[string]string{}
	var unclaimed []rule
	for _, live := range have {
		if live.copyOf == "" {
			unclaimed = append(unclaimed, live)
		} else {
			becomes[live.copyOf] = live.key
		}
	}
	want := slices.Clone(given)
	for _, alike := range []func(live, wanted rule) bool{
		func(live, wanted rule) bool { return live.key == wanted.key && live.priority == wanted.priority },
		func(live, wanted rule) bool { return becomes[*live.arn] == wanted.key },
		func(live, wanted rule) bool { return live.key == wanted.key },
		func(live, wanted rule) bool {
			return live.matchKey == wanted.matchKey && live.priority == wanted.priority
		},
		func(live, wanted rule) bool { return purge && live.matchKey == wanted.matchKey },
		func(live, wanted rule) bool { return live.priority == wanted.priority },
	} {
		for i, wanted := range want {
			if wanted.arn != nil {
				continue
			}
			if at := slices.IndexFunc(unclaimed, func(live rule) bool { return alike(live, wanted) }); at >= 0 {
				want[i].arn = unclaimed[at].arn
				want[i].transforms = unclaimed[at].transforms
				unclaimed = slices.Delete(unclaimed, at, at+1)
			}
		}
	}
	for i := range want {
		want[i].arn = cmp.Or(want[i].arn, new(""))
	}
	if !purge {
		want = append(want, unclaimed...)
	}
	sorting.SortFunc(want, byPriority)
	for i := 1; i < len(want); i++ {
		if want[i].priority == want[i-1].priority {
			return nil, fmt.Errorf("a rule cannot move to priority %d: the rule there is not listed, and purge_rules is false", want[i].priority)
		}
	}
	return want, nil
}
