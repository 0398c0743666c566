package elbclassiclb

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/elbx"
	"github.com/ansiblego/ansible-go-aws/internal/preview"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

func (t *task) Subjects(*state) []preview.Subject {
	return []preview.Subject{elbx.PlannedBalancers.Named(t.Name)}
}

func (t *task) Pretend(ctx context.Context, have, want *state) error {
	if have == nil {
		placeholder := elbx.PlannedBalancers.Placeholder(t.Name)
		want.read.balancer.DNSName = placeholder
		want.read.balancer.CanonicalHostedZoneName = placeholder
		want.read.balancer.CanonicalHostedZoneNameID = placeholder
		want.read.balancer.VPCId = awsx.NilIfEmpty(&t.vpc)
	}
	balancer := want.description()
	balancer.LoadBalancerName = &t.Name
	balancer.CreatedTime = preview.CreatedAt(balancer.CreatedTime)
	subject := elbx.PlannedBalancers.Named(t.Name)
	preview.Keep(ctx, subject, &balancer)

	details := elbx.Details{Attributes: want.allAttributes(), Tags: want.tags, Policies: slices.Clone(want.read.policies)}
	for _, name := range sets.Without(want.proxyPolicies, cmp.Or(have, blank()).proxyPolicies) {
		details.Policies = append(details.Policies, types.PolicyDescription{PolicyName: &name, PolicyTypeName: new(proxyPolicyType)})
	}
	preview.Keep(ctx, elbx.PlannedDetails.Named(t.Name).In(subject.Ref()), &details)
	return nil
}
