package elbapplicationlb

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/elbv2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func (b *balancer) Plan(ctx context.Context, steps *resource.Steps, have, want *state) error {
	if want == nil {
		return b.planDelete(steps, have)
	}
	if b.missing != nil {
		steps.Append(resource.Require(ctx, b.missing, func(ctx context.Context) error {
			_, err := b.Want(ctx, have)
			return cmp.Or(err, b.missing)
		}))
	}
	old := have
	if old == nil {
		b.planCreate(steps, want)
		old = &state{LoadBalancer: want.LoadBalancer, tags: want.tags}
	}
	b.planAttributes(steps, old, want)
	if err := b.client.PlanTags(steps, *want.LoadBalancerArn, "load balancer "+b.params.Name, old.tags, want.tags); err != nil {
		return err
	}
	b.planNetwork(steps, old, want)

	// New security groups may let in clients whom only the new authentication keeps out.
	groupsLast := sets.Without(authenticated(want), authenticated(old)) != nil
	if !groupsLast {
		b.planSecurityGroups(steps, old, want)
	}
	for _, l := range redirectsLast(want.listeners) {
		if err := b.planListener(steps, want, old.listener(*l.Port), l); err != nil {
			return fmt.Errorf("listener %d: %w", *l.Port, err)
		}
	}
	if groupsLast {
		b.planSecurityGroups(steps, old, want)
	}
	for _, use := range b.newSecrets {
		if err := b.planSecret(steps, use); err != nil {
			return err
		}
	}
	for _, l := range old.listeners {
		if want.listener(*l.Port) == nil {
			b.planDeleteListener(steps, l)
		}
	}
	b.planWait(steps, want)
	return nil
}

// authenticated names the rules and default actions that authenticate.
func authenticated(s *state) []string {
	var names []string
	logsIn := func(a types.Action) bool { return authenticates(a.Type) }
	for _, l := range s.listeners {
		if slices.ContainsFunc(l.DefaultActions, logsIn) {
			names = append(names, fmt.Sprint(*l.Port))
		}
		for _, r := range l.rules {
			if slices.ContainsFunc(r.actions, logsIn) {
				names = append(names, fmt.Sprint(*l.Port, r.matchKey))
			}
		}
	}
	return names
}

func (b *balancer) planCreate(steps *resource.Steps, want *state) {
	steps.Add(func(ctx context.Context) error {
		out, err := b.client.CreateLoadBalancer(ctx, &elbv2.CreateLoadBalancerInput{
			Name: want.LoadBalancerName, Type: want.Type, Scheme: want.Scheme, IpAddressType: want.IpAddressType,
			Subnets: sets.Distinct(b.params.Subnets), SecurityGroups: want.SecurityGroups, Tags: elbv2x.TagList(want.tags),
		})
		if awsx.IsCode(err, "DuplicateLoadBalancerName") {
			return ansiblemod.PlanAgain(err)
		}
		if err != nil {
			return err
		}
		want.LoadBalancer = out.LoadBalancers[0]
		return nil
	}, "create load balancer %s", b.params.Name)
}

func (b *balancer) planDelete(steps *resource.Steps, have *state) error {
	if have == nil {
		return nil
	}
	if have.attributes["deletion_protection.enabled"] == "true" {
		return fmt.Errorf("load balancer %s has deletion protection: turn it off first, with state: present and deletion_protection: false", b.params.Name)
	}
	steps.Delete(elbv2x.BalancerNotFound, func(ctx context.Context) error {
		_, err := b.client.DeleteLoadBalancer(ctx, &elbv2.DeleteLoadBalancerInput{LoadBalancerArn: have.LoadBalancerArn})
		return err
	}, "delete load balancer %s", b.params.Name)
	if b.params.Wait {
		steps.ReadBack = resource.ReadBack{Timeout: b.timeout(), Required: true, Name: "wait for the load balancer to go"}
	}
	return nil
}

func (b *balancer) planAttributes(steps *resource.Steps, have, want *state) {
	changes := have.attributes.Changes(b.params.attributes(), "access_logs.")
	if len(changes) == 0 {
		return
	}
	list := resource.TagList(changes, func(name, value *string) types.LoadBalancerAttribute {
		return types.LoadBalancerAttribute{Key: name, Value: value}
	})
	elbv2x.Write(steps, func(ctx context.Context) error {
		_, err := b.client.ModifyLoadBalancerAttributes(ctx, &elbv2.ModifyLoadBalancerAttributesInput{LoadBalancerArn: want.LoadBalancerArn, Attributes: list})
		return err
	}, "set %s of load balancer %s", changes.Names(), b.params.Name)
}

func (b *balancer) timeout() time.Duration { return time.Duration(b.params.WaitTimeout) * time.Second }

func isActive(s *types.LoadBalancerState) bool {
	return s != nil && (s.Code == types.LoadBalancerStateEnumActive || s.Code == types.LoadBalancerStateEnumActiveImpaired)
}

func (b *balancer) planWait(steps *resource.Steps, want *state) {
	if !b.params.Wait || !steps.Writes() && isActive(want.State) {
		return
	}
	steps.Await(func(ctx context.Context) error {
		return awsx.Until(ctx, b.timeout(), func(ctx context.Context) (string, error) {
			found, err := b.client.BalancersByARN(ctx, *want.LoadBalancerArn)
			if len(found) == 0 || found[0].State == nil {
				return "it is not listed yet", err
			}
			want.State = found[0].State
			switch {
			case want.State.Code == types.LoadBalancerStateEnumFailed:
				return "", fmt.Errorf("AWS could not set it up: %s", aws.ToString(want.State.Reason))
			case !isActive(want.State):
				return "it is " + string(want.State.Code), nil
			}
			return "", nil
		})
	}, "wait for load balancer %s", b.params.Name)
}
