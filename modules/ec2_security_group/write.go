package ec2securitygroup

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// writer changes the rules of one group.
type writer struct {
	client *ec2.Client
	group  string
	read   func(context.Context) (*state, error)
}

// apply revokes nothing until AWS has taken every new rule of both directions, except to make room at the quota.
func (w writer) apply(ctx context.Context, changes [2]difference) error {
	var full []direction
	for _, d := range directions {
		err := w.authorize(ctx, d, changes[d].add)
		if isOverQuota(err) && len(changes[d].remove) > 0 {
			full = append(full, d)
		} else if err != nil {
			return err
		}
	}
	if err := w.addAtQuota(ctx, full, &changes); err != nil {
		return err
	}
	for _, d := range directions {
		if err := w.describe(ctx, d, changes[d].describe); err != nil {
			return err
		}
	}
	for _, d := range directions {
		if err := w.revoke(ctx, d, changes[d].remove); err != nil {
			return err
		}
	}
	return nil
}

func (w writer) authorize(ctx context.Context, d direction, rules ruleSet) error {
	isDone := func(now ruleSet) bool { return len(rules.without(now)) == 0 }
	return w.write(ctx, "authorize", d, rules, isDone, func(ctx context.Context) (err error) {
		if d == inbound {
			_, err = w.client.AuthorizeSecurityGroupIngress(ctx, &ec2.AuthorizeSecurityGroupIngressInput{GroupId: &w.group, IpPermissions: rules.permissions()})
		} else {
			_, err = w.client.AuthorizeSecurityGroupEgress(ctx, &ec2.AuthorizeSecurityGroupEgressInput{GroupId: &w.group, IpPermissions: rules.permissions()})
		}
		return err
	})
}

func (w writer) revoke(ctx context.Context, d direction, rules ruleSet) error {
	isDone := func(now ruleSet) bool { return len(rules.without(now)) == len(rules) }
	return w.write(ctx, "revoke", d, rules, isDone, func(ctx context.Context) (err error) {
		if d == inbound {
			_, err = w.client.RevokeSecurityGroupIngress(ctx, &ec2.RevokeSecurityGroupIngressInput{GroupId: &w.group, IpPermissions: rules.permissions()})
		} else {
			_, err = w.client.RevokeSecurityGroupEgress(ctx, &ec2.RevokeSecurityGroupEgressInput{GroupId: &w.group, IpPermissions: rules.permissions()})
		}
		return err
	})
}

func (w writer) describe(ctx context.Context, d direction, rules ruleSet) error {
	isDone := func(now ruleSet) bool { return len(diffRules(now, rules).describe) == 0 }
	return w.write(ctx, "update the description of", d, rules, isDone, func(ctx context.Context) (err error) {
		if d == inbound {
			input := &ec2.UpdateSecurityGroupRuleDescriptionsIngressInput{GroupId: &w.group, IpPermissions: rules.permissions()}
			_, err = w.client.UpdateSecurityGroupRuleDescriptionsIngress(ctx, input)
		} else {
			input := &ec2.UpdateSecurityGroupRuleDescriptionsEgressInput{GroupId: &w.group, IpPermissions: rules.permissions()}
			_, err = w.client.UpdateSecurityGroupRuleDescriptionsEgress(ctx, input)
		}
		return err
	})
}

// write makes one call about some rules.
func (w writer) write(ctx context.Context, verb string, d direction, rules ruleSet, isDone func(now ruleSet) bool, call func(context.Context) error) error {
	if len(rules) == 0 {
		return nil
	}
	// A write may not know a new group yet, even after a read has shown it.
	err := wait.While(ctx, awsx.ReadLag, func(err error) bool { return awsx.IsCode(err, notFound) }, call)
	// After a lost reply, the repeat is refused if the first attempt succeeded. But it is also
	// refused if just one of the rules is in the way, so only a read can tell.
	if awsx.IsUncertain(err) && w.await(ctx, d, isDone) == nil {
		err = nil
	}
	what := fmt.Sprintf("%s %s", verb, summary(d, rules))
	if awsx.IsCode(err, "InvalidPermission.Duplicate", "InvalidPermission.NotFound") {
		err = ansiblemod.PlanAgain(err)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", what, err)
	}
	ansiblemod.Didf(ctx, "%s", what)
	return nil
}

func (w writer) await(ctx context.Context, d direction, isDone func(now ruleSet) bool) error {
	return awsx.Until(ctx, awsx.ReadLag, func(ctx context.Context) (string, error) {
		now, err := w.read(ctx)
		if now == nil || !isDone(now.rules[d]) {
			return "the change is not listed", err
		}
		return "", nil
	})
}

// summary lists a few rules, and counts more.
func summary(d direction, rules ruleSet) string {
	if len(rules) > 5 {
		return fmt.Sprintf("%d %s rules", len(rules), d)
	}
	return fmt.Sprintf("%s %s", d, rules)
}
