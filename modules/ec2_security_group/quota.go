package ec2securitygroup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func isOverQuota(err error) bool { return awsx.IsCode(err, "RulesPerSecurityGroupLimitExceeded") }

// exchange adds rules to a group that has no room for the old and the new ones together.
type exchange struct {
	writer writer
	// undo has the reverse of each write so far.
	undo []func(context.Context) error
}

// addAtQuota adds the new rules of the full directions, and takes the old ones that made
// way out of changes. If it fails, it puts the old ones back.
func (w writer) addAtQuota(ctx context.Context, full []direction, changes *[2]difference) error {
	ctx = context.WithoutCancel(ctx) // an interruption must not leave the group with neither set
	e := &exchange{writer: w}
	for _, d := range full {
		if err := e.add(ctx, d, &changes[d]); err != nil {
			return e.rollBack(ctx, err)
		}
	}
	return nil
}

// rollBack goes on after a failure, since the later undos bring revoked rules back.
func (e *exchange) rollBack(ctx context.Context, cause error) error {
	var failures error
	for _, undo := range slices.Backward(e.undo) {
		failures = errors.Join(failures, undo(ctx))
	}
	if failures != nil {
		// The causes become text, so that neither has the module plan again from the damaged group.
		return fmt.Errorf("%s; putting the old rules back failed too: %s", cause.Error(), failures.Error())
	}
	return fmt.Errorf("%w. The group has all its old rules", cause)
}

// add first revokes the old rules that share no traffic with a new one. If that is not
// room enough, it turns the other old rules into new ones in place. Only where
// that cannot be done does it revoke them first.
func (e *exchange) add(ctx context.Context, d direction, change *difference) error {
	newRules := change.add.sorted()
	e.noteAdded(ctx, d, change.add)
	unneeded := maps.Clone(change.remove)
	maps.DeleteFunc(unneeded, func(old rule, _ details) bool { return slices.ContainsFunc(newRules, old.mayOverlap) })
	if len(unneeded) > 0 {
		if err := e.revoke(ctx, d, unneeded); err != nil {
			return err
		}
		change.remove = change.remove.without(unneeded)
		err := e.authorize(ctx, d, change.add)
		if !isOverQuota(err) || len(change.remove) == 0 {
			return err
		}
	}

	err := e.changeInPlace(ctx, d, change)
	if !isOverQuota(err) && !awsx.IsDenied(err) {
		return err
	}
	if isOverQuota(err) && change.grows { // the new rules may not fit even alone
		return fmt.Errorf("%w. More rules would come than go: raise the quota, or remove some rules first", err)
	}
	ansiblemod.Warnf(ctx, "The group is at its quota, so old %s rules were revoked first, which blocks their traffic for a moment. "+
		"They could not be changed in place: %v", d, err)
	if err := e.revoke(ctx, d, change.remove); err != nil {
		return err
	}
	change.remove = nil
	return e.authorize(ctx, d, change.add)
}

// changeInPlace adds the new rules that have no old one to pair with, and then swaps
// the pairs. It leaves in change what is still to do, also when it fails.
func (e *exchange) changeInPlace(ctx context.Context, d direction, change *difference) error {
	swaps := pairUp(change.remove.sorted(), change.add.sorted())
	paired := ruleSet{}
	for _, s := range swaps {
		paired[s.next] = change.add[s.next]
	}
	unpaired := change.add.without(paired)
	change.add = paired
	if err := e.authorize(ctx, d, unpaired); err != nil {
		maps.Copy(change.add, unpaired)
		return err
	}
	if err := e.modify(ctx, d, swaps, *change); err != nil {
		return err
	}
	for _, s := range swaps {
		delete(change.add, s.next)
		delete(change.remove, s.old)
	}
	return nil
}

func (e *exchange) authorize(ctx context.Context, d direction, rules ruleSet) error {
	if err := e.writer.authorize(ctx, d, rules); err != nil {
		e.noteAdded(ctx, d, rules)
		return err
	}
	e.undo = append(e.undo, func(ctx context.Context) error { return e.writer.revoke(ctx, d, rules) })
	return nil
}

// noteAdded follows a refused call, and takes out of rules those that it added all the same.
// AWS does not promise that there are none, and they would take the room that a rollback needs.
func (e *exchange) noteAdded(ctx context.Context, d direction, rules ruleSet) {
	now, _ := e.writer.read(ctx) // without the read, such a rule shows as a duplicate later
	if now == nil {
		return
	}
	added := rules.without(rules.without(now.rules[d]))
	for r := range added {
		delete(rules, r)
	}
	e.undo = append(e.undo, func(ctx context.Context) error { return e.writer.revoke(ctx, d, added) })
}

func (e *exchange) revoke(ctx context.Context, d direction, rules ruleSet) error {
	refusal := e.writer.revoke(ctx, d, rules)
	if refusal != nil && !awsx.IsUncertain(refusal) {
		return refusal
	}
	e.undo = append(e.undo, func(ctx context.Context) error {
		err := e.writer.authorize(ctx, d, rules)
		neverLeft := refusal != nil && awsx.IsCode(err, "InvalidPermission.Duplicate")
		if err != nil && !neverLeft {
			return fmt.Errorf("%w. The group has lost %s %s", err, d, rules)
		}
		return nil
	})
	return refusal
}

// swap is an old rule and the new one that takes its place.
type swap struct{ old, next rule }

// pairUp pairs rules with the same kind of source, which AWS cannot change in place.
// It prefers the same source, and then shared traffic.
func pairUp(oldRules, newRules []rule) []swap {
	preferences := []func(old, next rule) bool{
		func(old, next rule) bool { return old.source == next.source && old.mayOverlap(next) },
		rule.mayOverlap,
		func(_, _ rule) bool { return true },
	}
	var swaps []swap
	paired := map[rule]bool{}
	for _, suits := range preferences {
		for _, old := range oldRules {
			for _, next := range newRules {
				if old.kind == next.kind && old.kind != foreignGroup && !paired[old] && !paired[next] && suits(old, next) {
					swaps = append(swaps, swap{old, next})
					paired[old] = true
					paired[next] = true
				}
			}
		}
	}
	return swaps
}

// modify makes all the swaps in one call. AWS does not promise all or none, so a failed call is undone too.
func (e *exchange) modify(ctx context.Context, d direction, swaps []swap, change difference) error {
	w := e.writer
	if len(swaps) == 0 {
		return nil
	}
	ids, err := w.ruleIDs(ctx, d)
	if err != nil {
		return err
	}
	var forward, backward []types.SecurityGroupRuleUpdate
	for _, s := range swaps {
		stored := change.remove[s.old]
		id := ids[s.old.withSource(s.old.kind, cmp.Or(stored.storedRange, s.old.source))]
		if id == nil {
			return ansiblemod.PlanAgain(fmt.Errorf("the %s rule %s has just gone", d, s.old))
		}
		forward = append(forward, ruleUpdate(id, s.next, change.add[s.next]))
		backward = append(backward, ruleUpdate(id, s.old, stored))
	}
	send := func(ctx context.Context, updates []types.SecurityGroupRuleUpdate) error {
		_, err := w.client.ModifySecurityGroupRules(ctx, &ec2.ModifySecurityGroupRulesInput{GroupId: &w.group, SecurityGroupRules: updates})
		if err != nil {
			return fmt.Errorf("modify %s rules in place, as the group is at its quota: %w", d, err)
		}
		ansiblemod.Didf(ctx, "modify %d %s rules in place", len(updates), d)
		return nil
	}
	err = send(ctx, forward)
	if !awsx.IsDenied(err) {
		e.undo = append(e.undo, func(ctx context.Context) error { return send(ctx, backward) })
	}
	return err
}

func ruleUpdate(id *string, r rule, d details) types.SecurityGroupRuleUpdate {
	request := &types.SecurityGroupRuleRequest{IpProtocol: &r.protocol, FromPort: &r.from, ToPort: &r.to, Description: &d.description}
	switch r.kind {
	case ipv4:
		request.CidrIpv4 = &r.source
	case ipv6:
		request.CidrIpv6 = &r.source
	case prefixList:
		request.PrefixListId = &r.source
	default:
		request.ReferencedGroupId = &r.source
	}
	return types.SecurityGroupRuleUpdate{SecurityGroupRuleId: id, SecurityGroupRule: request}
}

func (w writer) ruleIDs(ctx context.Context, d direction) (map[rule]*string, error) {
	input := &ec2.DescribeSecurityGroupRulesInput{Filters: []types.Filter{ec2x.Filter("group-id", w.group)}, MaxResults: new(int32(1000))}
	listed, err := awsx.All(ctx, ec2.NewDescribeSecurityGroupRulesPaginator(w.client, input),
		func(page *ec2.DescribeSecurityGroupRulesOutput) []types.SecurityGroupRule {
			return page.SecurityGroupRules
		})
	if err != nil {
		return nil, fmt.Errorf("read the ids of the rules, as the group is at its quota: %w", err)
	}
	ids := map[rule]*string{}
	for _, item := range listed {
		if aws.ToBool(item.IsEgress) != (d == outbound) {
			continue
		}
		r := storedPorts(item.IpProtocol, item.FromPort, item.ToPort)
		switch {
		case item.CidrIpv4 != nil:
			r = r.withSource(ipv4, *item.CidrIpv4)
		case item.CidrIpv6 != nil:
			r = r.withSource(ipv6, *item.CidrIpv6)
		case item.PrefixListId != nil:
			r = r.withSource(prefixList, *item.PrefixListId)
		case item.ReferencedGroupInfo != nil:
			r = r.withSource(groupByID, aws.ToString(item.ReferencedGroupInfo.GroupId))
		}
		ids[r] = item.SecurityGroupRuleId
	}
	return ids, nil
}
