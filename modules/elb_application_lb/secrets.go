package elbapplicationlb

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/elbv2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// checksumTag tells which OIDC client secret a rule or listener was last sent, since AWS never shows it.
const checksumTag = "ansiblego:secret-checksum"

// secretUse is a rule, or a listener's default actions, for which the task gives a client secret.
type secretUse struct {
	listener *listener
	rule     *rule // nil for the default actions
	// edited says that the task changes more than the secret, and sends the secret with that change.
	edited bool
}

func (u secretUse) actions() []types.Action {
	if u.rule == nil {
		return u.listener.DefaultActions
	}
	return u.rule.actions
}

// arn is empty until the rule or listener exists.
func (u secretUse) arn() string {
	if u.rule == nil {
		return aws.ToString(u.listener.ListenerArn)
	}
	return *u.rule.arn
}

func (u secretUse) name() string {
	if u.rule == nil {
		return fmt.Sprintf("listener %d", *u.listener.Port)
	}
	return fmt.Sprintf("rule %d of listener %d", u.rule.priority, *u.listener.Port)
}

// checksum is "" unless the stored secret must equal a given one. Its 32 bits
// are enough to notice a change, and far too few to recover a generated secret.
func (u secretUse) checksum() string {
	for _, action := range u.actions() {
		if c := action.AuthenticateOidcConfig; c != nil && c.ClientSecret != nil && !aws.ToBool(c.UseExistingClientSecret) {
			sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", aws.ToString(c.Issuer), aws.ToString(c.ClientId), *c.ClientSecret))
			return fmt.Sprintf("%x", sum[:4])
		}
	}
	return ""
}

// findNewSecrets returns the uses whose tag does not show that they have the task's secret.
func (b *balancer) findNewSecrets(ctx context.Context, have, want *state) ([]secretUse, error) {
	var uses []secretUse
	for _, l := range want.listeners {
		old := have.listener(*l.Port)
		if old == nil {
			old = &listener{}
		}
		uses = append(uses, secretUse{listener: l, edited: actionsKey(old.DefaultActions) != actionsKey(l.DefaultActions)})
		for i, r := range l.rules {
			at := indexOf(old.rules, r)
			uses = append(uses, secretUse{listener: l, rule: &l.rules[i], edited: at < 0 || old.rules[at].key != r.key})
		}
	}
	uses = slices.DeleteFunc(uses, func(u secretUse) bool { return u.checksum() == "" })
	var arns []string
	for _, u := range uses {
		if u.arn() != "" {
			arns = append(arns, u.arn())
		}
	}
	tags, err := b.client.Tags(ctx, arns...)
	return slices.DeleteFunc(uses, func(u secretUse) bool { return tags[u.arn()][checksumTag] == u.checksum() }), err
}

// planSecret tags last, so that a run which is cut short sends the secret again.
func (b *balancer) planSecret(steps *resource.Steps, u secretUse) error {
	actions, err := withSecrets(u.actions(), nil)
	if err != nil {
		return err
	}
	switch {
	case u.edited:
	case u.rule == nil:
		b.planModifyListener(steps, u.listener, "client secret", elbv2.ModifyListenerInput{DefaultActions: actions})
	default:
		elbv2x.Write(steps, func(ctx context.Context) error {
			_, err := b.client.ModifyRule(ctx, &elbv2.ModifyRuleInput{RuleArn: u.rule.arn, Actions: actions})
			return awsx.PlanAgainOn(err, elbv2x.RuleNotFound)
		}, "set the client secret of %s", u.name())
	}
	elbv2x.Write(steps, func(ctx context.Context) error {
		tags := elbv2x.TagList(map[string]string{checksumTag: u.checksum()})
		_, err := b.client.AddTags(ctx, &elbv2.AddTagsInput{ResourceArns: []string{u.arn()}, Tags: tags})
		if awsx.IsDenied(err) {
			ansiblemod.Warnf(ctx, "Tagging %s was denied, so every run sends its client secret and reports a change. Allow elasticloadbalancing:AddTags on it.", u.name())
			return nil
		}
		return awsx.PlanAgainOn(err, elbv2x.RuleNotFound)
	}, "tag %s with the checksum of its client secret", u.name())
	return nil
}

// withSecrets returns the actions for a request that replaces old, which is nil for a new rule or listener.
// AWS wants either an OIDC secret or the word to keep the stored one. A given secret is always
// sent, since the stored one may be another client's.
func withSecrets(actions, old []types.Action) ([]types.Action, error) {
	stored := slices.ContainsFunc(old, func(a types.Action) bool { return a.AuthenticateOidcConfig != nil })
	actions = slices.Clone(actions)
	for i, action := range actions {
		if action.AuthenticateOidcConfig == nil {
			continue
		}
		oidc := *action.AuthenticateOidcConfig
		switch {
		case oidc.ClientSecret != nil:
			oidc.UseExistingClientSecret = nil
		case stored:
			oidc.UseExistingClientSecret = new(true)
		default:
			return nil, errors.New("AuthenticateOidcConfig needs ClientSecret, since this edit cannot reuse a stored one")
		}
		actions[i].AuthenticateOidcConfig = &oidc
	}
	return actions, nil
}
