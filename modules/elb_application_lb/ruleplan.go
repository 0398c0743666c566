package elbapplicationlb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/elbv2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/internal/sorting"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// copyTag marks a temporary copy of a rule. Its value is the original's ARN.
const copyTag = "ansiblego:copy-of"

// rulePlan orders the calls that edit one listener's rules, so that after each of them
// every request is handled either as it was before the task or as it will be after it.
//
//  1. A rule is modified or created in place, if every request that this affects then has its final handling.
//  2. The other new rules are created behind all the old ones, first to last. A rule that
//     could not be modified gets a temporary copy there, with its new content.
//  3. One SetRulePriorities call puts the new rules in front and the outgoing ones behind.
//  4. The default actions change.
//  5. From last to first, each outgoing rule is deleted, or modified to equal its copy.
//  6. The modified rules take their copies' places, and the copies are deleted.
type rulePlan struct {
	client   elbv2x.Client
	steps    *resource.Steps
	listener *listener
	// now are the rules after the steps so far, by priority.
	now []rule
	// sameDefault says that the default actions do not change.
	sameDefault bool
}

// bringIn plans stages 1 to 3. It returns the rules that then handle the requests.
func (p *rulePlan) bringIn() ([]rule, error) {
	for _, wanted := range p.listener.rules {
		if err := p.tryInPlace(wanted); err != nil {
			return nil, fmt.Errorf("rule %d: %w", wanted.priority, err)
		}
	}
	front := slices.Clone(p.listener.rules)
	var staged []rule
	moves := false
	for i, wanted := range front {
		at := indexOf(p.now, wanted)
		if at >= 0 && p.now[at].key == wanted.key {
			moves = moves || p.now[at].priority != wanted.priority
			continue
		}
		if at >= 0 {
			front[i].copyOf = *wanted.arn
			front[i].arn = new("")
			front[i].tags = elbv2x.TagList(map[string]string{copyTag: *wanted.arn})
		}
		staged = append(staged, front[i])
	}
	if len(staged) == 0 && !moves {
		return front, nil
	}
	layout := withBehind(p.now, staged)
	existing := len(p.now)
	if !slices.EqualFunc(p.now, layout[:existing], sameRule) {
		p.awaitQuiet()
		p.arrange(layout[:existing])
	}
	for _, r := range layout[existing:] {
		if err := p.create(r); err != nil {
			return nil, fmt.Errorf("rule %d: %w", front[indexOf(front, r)].priority, err)
		}
	}
	p.arrange(withBehind(front, without(p.now, front)))
	return front, nil
}

// quietTime is long enough for another run that is editing the rules to make its next call.
const quietTime = 3 * time.Second

// awaitQuiet comes before the call that makes room at the last priorities. The rules there may be
// those of another run, and once that run has put them in their places, the call would send them back.
func (p *rulePlan) awaitQuiet() {
	expected := slices.Clone(p.now)
	p.steps.Await(func(ctx context.Context) error {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(quietTime):
		}
		stored, err := p.client.Rules(ctx, p.listener.ListenerArn)
		if err == nil && !slices.EqualFunc(expected, storedRules(stored), sameRule) {
			return ansiblemod.PlanAgain(errors.New("something else is changing them"))
		}
		return err
	}, "check the rules of listener %d", *p.listener.Port)
}

// retire plans stages 5 and 6.
func (p *rulePlan) retire(front []rule) error {
	want := p.listener.rules
	for _, outgoing := range slices.Backward(without(p.now, front)) {
		if at := indexOf(want, outgoing); at < 0 {
			p.delete(outgoing)
		} else if err := p.modify(outgoing, want[at]); err != nil {
			return err
		}
	}
	copies := without(p.now, want)
	p.arrange(withBehind(want, copies))
	for _, r := range copies {
		p.delete(r)
	}
	p.arrange(want)
	return nil
}

func (p *rulePlan) tryInPlace(wanted rule) error {
	next := slices.Clone(p.now)
	at := indexOf(p.now, wanted)
	if at < 0 {
		place, taken := slices.BinarySearchFunc(next, wanted, byPriority)
		if !taken && p.isFinal(slices.Insert(next, place, wanted), wanted.match) {
			return p.create(wanted)
		}
		return nil
	}
	old := p.now[at]
	next[at] = wanted
	if old.key != wanted.key && p.isFinal(next, old.match) && p.isFinal(next, wanted.match) {
		return p.modify(old, wanted)
	}
	return nil
}

// isFinal reports whether rules surely handle each request that meets match as the wanted rules do.
func (p *rulePlan) isFinal(rules []rule, match []condition) bool {
	path, answered := reachable(rules, match)
	wantedPath, _ := reachable(p.listener.rules, match)
	return slices.Equal(path, wantedPath) && (answered || p.sameDefault)
}

// reachable returns the keys of the rules that a request which meets match might
// reach, and whether one of them is sure to answer it.
func reachable(rules []rule, match []condition) (keys []string, answered bool) {
	for _, r := range rules {
		if mayOverlap(r.match, match) {
			keys = append(keys, r.key)
			if covers(r.match, match) {
				return keys, true
			}
		}
	}
	return keys, false
}

// withBehind returns front and then back, with back at the very last priorities.
// A rule of front keeps its priority, unless it must make room.
func withBehind(front, back []rule) []rule {
	all := slices.Concat(front, back)
	limit := int32(elbv2x.LastPriority)
	for i := len(all) - 1; i >= 0; i-- {
		if i >= len(front) || all[i].priority > limit {
			all[i].priority = limit
		}
		limit = all[i].priority - 1
	}
	return all
}

func without(rules, unwanted []rule) []rule {
	return sets.WithoutBy(rules, unwanted, func(r rule) *string { return r.arn })
}

// name tells a rule by the priority that it has in the task, if it is there.
func (p *rulePlan) name(r rule) string {
	want := p.listener.rules
	port := *p.listener.Port
	if at := indexOf(want, r); at >= 0 {
		return fmt.Sprintf("rule %d of listener %d", want[at].priority, port)
	}
	if at := slices.IndexFunc(want, func(w rule) bool { return r.copyOf != "" && *w.arn == r.copyOf }); at >= 0 {
		return fmt.Sprintf("a temporary copy of rule %d of listener %d", want[at].priority, port)
	}
	return fmt.Sprintf("the rule for %s of listener %d", r.matchSummary(), port)
}

func (r rule) matchSummary() string {
	var values []string
	for _, c := range r.match {
		values = slices.Concat(values, c.Values, c.Regexes)
	}
	return strings.Join(values, " ")
}

// write adds a step. The plan starts afresh if someone else has changed the rules, or a reply was lost.
func (p *rulePlan) write(do func(context.Context) error, format string, args ...any) {
	elbv2x.Write(p.steps, func(ctx context.Context) error {
		err := do(ctx)
		if awsx.IsCode(err, "PriorityInUse", elbv2x.RuleNotFound) {
			return ansiblemod.PlanAgain(err)
		}
		if awsx.IsCode(err, "TooManyRules") {
			return fmt.Errorf("%w. New rules are created before old ones go, so remove some in a task of their own or raise the quota", err)
		}
		return err
	}, format, args...)
}

func (p *rulePlan) create(r rule) error {
	actions, err := withSecrets(r.actions, nil)
	if err != nil {
		return err
	}
	p.write(func(ctx context.Context) error {
		in := &elbv2.CreateRuleInput{
			ListenerArn: p.listener.ListenerArn, Priority: &r.priority, Conditions: r.conditions, Actions: actions, Transforms: r.transforms, Tags: r.tags,
		}
		out, err := p.client.CreateRule(ctx, in)
		if awsx.IsDenied(err) && r.copyOf != "" { // the caller may be allowed to create a rule, but not to tag it
			in.Tags = nil
			if out, err = p.client.CreateRule(ctx, in); err == nil {
				ansiblemod.Warnf(ctx, "Tagging a temporary copy of a rule was denied, so a run after an interrupted one would take it for an ordinary rule. Allow elasticloadbalancing:AddTags.")
			}
		}
		if err == nil {
			*r.arn = aws.ToString(out.Rules[0].RuleArn)
		}
		return err
	}, "create %s", p.name(r))
	p.now = append(p.now, r)
	sorting.SortFunc(p.now, byPriority)
	return nil
}

func (p *rulePlan) modify(old, wanted rule) error {
	actions, err := withSecrets(wanted.actions, old.actions)
	if err != nil {
		return err
	}
	p.write(func(ctx context.Context) error {
		_, err := p.client.ModifyRule(ctx, &elbv2.ModifyRuleInput{RuleArn: old.arn, Conditions: wanted.conditions, Actions: actions})
		return err
	}, "modify %s", p.name(wanted))
	wanted.priority = old.priority
	p.now[indexOf(p.now, old)] = wanted
	return nil
}

func (p *rulePlan) delete(r rule) {
	p.steps.Delete(elbv2x.RuleNotFound, func(ctx context.Context) error {
		_, err := p.client.DeleteRule(ctx, &elbv2.DeleteRuleInput{RuleArn: r.arn})
		return err
	}, "delete %s", p.name(r))
	p.now = without(p.now, []rule{r})
}

// arrange gives the rules the priorities that they have in layout, in one call.
func (p *rulePlan) arrange(layout []rule) {
	var moves []types.RulePriorityPair
	for _, r := range layout {
		if live := &p.now[indexOf(p.now, r)]; live.priority != r.priority {
			live.priority = r.priority
			moves = append(moves, types.RulePriorityPair{RuleArn: r.arn, Priority: &r.priority})
		}
	}
	if len(moves) == 0 {
		return
	}
	sorting.SortFunc(p.now, byPriority)
	p.write(func(ctx context.Context) error {
		_, err := p.client.SetRulePriorities(ctx, &elbv2.SetRulePrioritiesInput{RulePriorities: moves})
		return err
	}, "set the priorities of the rules of listener %d", *p.listener.Port)
}
