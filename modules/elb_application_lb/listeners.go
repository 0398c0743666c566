package elbapplicationlb

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/elbv2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// unavailable answers for a new listener until all its rules are there,
// so that no request slips past a rule that should authenticate or block it.
var unavailable = []types.Action{{
	Type:                types.ActionTypeEnumFixedResponse,
	FixedResponseConfig: &types.FixedResponseActionConfig{StatusCode: new("503"), ContentType: new("text/plain")},
}}

// redirectsLast puts each listener after those to whose ports it redirects,
// so that no client is sent to a port that is not ready.
func redirectsLast(listeners []*listener) []*listener {
	var ordered []*listener
	visited := map[*listener]bool{}
	var visit func(l *listener)
	visit = func(l *listener) {
		if visited[l] {
			return
		}
		visited[l] = true
		for _, other := range listeners {
			if l.redirectsTo(*other.Port) {
				visit(other)
			}
		}
		ordered = append(ordered, l)
	}
	for _, l := range listeners {
		visit(l)
	}
	return ordered
}

func (l *listener) redirectsTo(port int32) bool {
	goesThere := func(a types.Action) bool {
		return a.RedirectConfig != nil && aws.ToString(a.RedirectConfig.Port) == fmt.Sprint(port)
	}
	return slices.ContainsFunc(l.DefaultActions, goesThere) ||
		slices.ContainsFunc(l.rules, func(r rule) bool { return slices.ContainsFunc(r.actions, goesThere) })
}

func (b *balancer) planListener(steps *resource.Steps, owner *state, have, want *listener) error {
	if have == want {
		return nil // not listed, and kept
	}
	if have == nil {
		have = &listener{Listener: want.Listener}
		if len(want.rules) > 0 {
			have.DefaultActions = unavailable
		}
		if err := b.planCreateListener(steps, owner, want, have.DefaultActions); err != nil {
			return err
		}
	}
	// Authentication needs HTTPS, so a listener turns to HTTPS before its rules change, and to HTTP after.
	toHTTP := have.Protocol != want.Protocol && want.Protocol == types.ProtocolEnumHttp
	if want.Protocol == types.ProtocolEnumHttps {
		b.planTLS(steps, have, want)
	}

	rules := rulePlan{
		client: b.client, steps: steps, listener: want, now: slices.Clone(have.rules),
		sameDefault: actionsKey(have.DefaultActions) == actionsKey(want.DefaultActions),
	}
	front, err := rules.bringIn()
	if err != nil {
		return err
	}
	if !rules.sameDefault {
		actions, err := withSecrets(want.DefaultActions, have.DefaultActions)
		if err != nil {
			return err
		}
		b.planModifyListener(steps, want, "default actions", elbv2.ModifyListenerInput{DefaultActions: actions})
	}
	if err := rules.retire(front); err != nil {
		return err
	}
	if toHTTP {
		b.planModifyListener(steps, want, "protocol", elbv2.ModifyListenerInput{Protocol: want.Protocol})
	}
	return nil
}

// planTLS adds certificates, then changes the default one, and then removes any.
func (b *balancer) planTLS(steps *resource.Steps, have, want *listener) {
	add, remove := sets.Diff(have.additional, want.additional)
	isDefault := []string{want.certificate()}
	modify := func() {
		b.planModifyListener(steps, want, "TLS settings", elbv2.ModifyListenerInput{Protocol: want.Protocol, SslPolicy: want.SslPolicy, Certificates: want.Certificates})
	}
	wasHTTPS := have.Protocol == want.Protocol
	if !wasHTTPS {
		modify()
	}
	for _, arn := range sets.Without(add, isDefault) {
		elbv2x.Write(steps, func(ctx context.Context) error {
			_, err := b.client.AddListenerCertificates(ctx, &elbv2.AddListenerCertificatesInput{ListenerArn: want.ListenerArn, Certificates: []types.Certificate{{CertificateArn: &arn}}})
			return err
		}, "add certificate %s to listener %d", arn, *want.Port)
	}
	if wasHTTPS && (have.certificate() != want.certificate() || aws.ToString(have.SslPolicy) != aws.ToString(want.SslPolicy)) {
		modify()
	}
	for _, arn := range sets.Without(remove, isDefault) {
		steps.Delete(elbv2x.CertificateNotFound, func(ctx context.Context) error {
			_, err := b.client.RemoveListenerCertificates(ctx, &elbv2.RemoveListenerCertificatesInput{ListenerArn: want.ListenerArn, Certificates: []types.Certificate{{CertificateArn: &arn}}})
			return err
		}, "remove certificate %s from listener %d", arn, *want.Port)
	}
}

func (b *balancer) planCreateListener(steps *resource.Steps, owner *state, l *listener, defaults []types.Action) error {
	actions, err := withSecrets(defaults, nil)
	if err != nil {
		return err
	}
	elbv2x.Write(steps, func(ctx context.Context) error {
		out, err := b.client.CreateListener(ctx, &elbv2.CreateListenerInput{
			LoadBalancerArn: owner.LoadBalancerArn, Port: l.Port, Protocol: l.Protocol, SslPolicy: l.SslPolicy, Certificates: l.Certificates, DefaultActions: actions,
		})
		if awsx.IsCode(err, "DuplicateListener") {
			return ansiblemod.PlanAgain(err)
		}
		if err == nil {
			l.ListenerArn = out.Listeners[0].ListenerArn
		}
		return err
	}, "create listener %d", *l.Port)
	return nil
}

func (b *balancer) planModifyListener(steps *resource.Steps, l *listener, what string, in elbv2.ModifyListenerInput) {
	elbv2x.Write(steps, func(ctx context.Context) error {
		in.ListenerArn = l.ListenerArn
		_, err := b.client.ModifyListener(ctx, &in)
		return err
	}, "set the %s of listener %d", what, *l.Port)
}

func (b *balancer) planDeleteListener(steps *resource.Steps, l *listener) {
	steps.Delete(elbv2x.ListenerNotFound, func(ctx context.Context) error {
		_, err := b.client.DeleteListener(ctx, &elbv2.DeleteListenerInput{ListenerArn: l.ListenerArn})
		return err
	}, "delete listener %d", *l.Port)
}
