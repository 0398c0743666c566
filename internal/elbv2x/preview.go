package elbv2x

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/preview"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

// What check mode carries to later tasks.
const (
	PlannedBalancers preview.Kind[*types.LoadBalancer] = "load-balancer"
	PlannedGroups    preview.Kind[*types.TargetGroup]  = "target-group"

	// These are parts of a balancer or a target group, and are named by the ARN that AWS is asked about.

	PlannedAttributes   preview.Kind[Attributes]        = "attributes"
	PlannedTags         preview.Kind[map[string]string] = "tags"
	PlannedListeners    preview.Kind[[]types.Listener]  = "listener"
	PlannedRules        preview.Kind[[]types.Rule]      = "listener-rule"
	PlannedCertificates preview.Kind[[]string]          = "listener-certificates"

	plannedTargets preview.Kind[*types.TargetDescription] = "target"
)

// BalancerSubject names a balancer in the preview.
func BalancerSubject(b types.LoadBalancer) preview.Subject {
	return PlannedBalancers.Named(aws.ToString(b.LoadBalancerName)).WithID(b.LoadBalancerArn)
}

// GroupSubject names a target group in the preview.
func GroupSubject(g types.TargetGroup) preview.Subject {
	return PlannedGroups.Named(aws.ToString(g.TargetGroupName)).WithID(g.TargetGroupArn)
}

// TargetSubject names a target of the group with an ARN in the preview. Its record is the target.
func TargetSubject(group string, target types.TargetDescription) preview.Subject {
	return plannedTargets.Named(TargetName(target)).In(group)
}

// isAsked reports whether a request for some names or ARNs, or with neither for all, covers a record.
func isAsked(m preview.Match, names, arns []string) bool {
	return len(names)+len(arns) == 0 || slices.Contains(names, m.Name) || slices.Contains(arns, m.ID) || m.Listed
}

func withPlannedBalancers(ctx context.Context, names, arns []string, listed []types.LoadBalancer) []types.LoadBalancer {
	choose := func(b *types.LoadBalancer, m preview.Match) (types.LoadBalancer, bool) {
		return *b, isAsked(m, names, arns)
	}
	return preview.Over(ctx, PlannedBalancers, listed, BalancerSubject, choose)
}

func withPlannedGroups(ctx context.Context, names, arns []string, listed []types.TargetGroup) []types.TargetGroup {
	choose := func(g *types.TargetGroup, m preview.Match) (types.TargetGroup, bool) {
		return *g, isAsked(m, names, arns)
	}
	return preview.Over(ctx, PlannedGroups, listed, GroupSubject, choose)
}

// withPlannedTargets takes a target that an earlier task would have registered to be healthy.
func withPlannedTargets(ctx context.Context, group string, asked []types.TargetDescription, listed []types.TargetHealthDescription) []types.TargetHealthDescription {
	subjectOf := func(d types.TargetHealthDescription) preview.Subject {
		return TargetSubject(group, *cmp.Or(d.Target, &types.TargetDescription{}))
	}
	choose := func(target *types.TargetDescription, m preview.Match) (types.TargetHealthDescription, bool) {
		isThisOne := func(other types.TargetDescription) bool {
			return aws.ToString(other.Id) == aws.ToString(target.Id) && (other.Port == nil || TargetName(other) == m.Name)
		}
		return healthy(target), m.Parent == group && (len(asked) == 0 || slices.ContainsFunc(asked, isThisOne))
	}
	return preview.Over(ctx, plannedTargets, followGroups(ctx, group, asked, listed), subjectOf, choose)
}

// followGroups registers and deregisters instances, as the groups that earlier tasks would have changed would do.
func followGroups(ctx context.Context, arn string, asked []types.TargetDescription, listed []types.TargetHealthDescription) []types.TargetHealthDescription {
	idOf := func(d types.TargetHealthDescription) string {
		return aws.ToString(cmp.Or(d.Target, &types.TargetDescription{}).Id)
	}
	var port *int32
	if planned, _ := PlannedGroups.Lookup(ctx, arn); planned != nil {
		port = planned.Port
	} else if len(listed) > 0 && listed[0].Target != nil {
		port = listed[0].Target.Port
	}
	listed = slices.DeleteFunc(listed, func(d types.TargetHealthDescription) bool { return preview.LeftBalancer(ctx, arn, idOf(d)) })
	if len(asked) > 0 {
		return listed
	}
	for _, id := range preview.InBalancer(ctx, arn) {
		if !slices.ContainsFunc(listed, func(d types.TargetHealthDescription) bool { return idOf(d) == id }) {
			listed = append(listed, healthy(&types.TargetDescription{Id: &id, Port: port}))
		}
	}
	return listed
}

func healthy(target *types.TargetDescription) types.TargetHealthDescription {
	return types.TargetHealthDescription{Target: target, TargetHealth: &types.TargetHealth{State: types.TargetHealthStateEnumHealthy}}
}

// plannedDestinations returns the ARNs of the target groups that planned listeners and their rules forward to.
func plannedDestinations(ctx context.Context, listeners []types.Listener) []string {
	var actions []types.Action
	for _, listener := range listeners {
		actions = append(actions, listener.DefaultActions...)
		rules, _ := PlannedRules.Lookup(ctx, aws.ToString(listener.ListenerArn))
		for _, rule := range rules {
			actions = append(actions, rule.Actions...)
		}
	}
	var arns []string
	for _, action := range actions {
		arns = append(arns, aws.ToString(action.TargetGroupArn))
		for _, group := range cmp.Or(action.ForwardConfig, &types.ForwardActionConfig{}).TargetGroups {
			arns = append(arns, aws.ToString(group.TargetGroupArn))
		}
	}
	return sets.Without(sets.Distinct(arns), []string{""})
}
