package preview

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// The kinds of Auto Scaling that other services depend on. They are named here,
// so that the module for an alarm or a balancer need not link Auto Scaling.
const (
	GroupKind  = "group"
	PolicyKind = "scaling-policy"
	// ConfigurationKind is that of launch configurations.
	ConfigurationKind = "launch-configuration"
	// Members are the instances of groups, by id. They have records only once they would be terminated.
	Members Kind[any] = "instance"
	// registrations have records only once a group would have taken an instance out of a balancer.
	registrations Kind[any] = "registration"
)

// Registration names an instance in a balancer. A balancer is a classic one's name, or a target group's ARN.
func Registration(balancer, instance string) Subject {
	return registrations.Named(balancer + " " + instance)
}

// LeftBalancer reports whether earlier tasks would have made a group take an instance out of a balancer.
// It may have come back since: see [InBalancer].
func LeftBalancer(ctx context.Context, balancer, instance string) bool {
	return Members.Deleted(ctx, instance) || registrations.Deleted(ctx, Registration(balancer, instance).Name)
}

// InBalancer returns the instances that a balancer would get from the groups that earlier tasks would have changed.
func InBalancer(ctx context.Context, balancer string) []string {
	type group struct {
		LoadBalancerNames, TargetGroupARNs []string
		Instances                          []struct{ InstanceID, LifecycleState string }
	}
	var ids []string
	for _, g := range Kind[group](GroupKind).All(ctx) {
		if !slices.Contains(slices.Concat(g.LoadBalancerNames, g.TargetGroupARNs), balancer) {
			continue
		}
		for _, member := range g.Instances {
			if !strings.HasSuffix(member.LifecycleState, "Standby") {
				ids = append(ids, member.InstanceID)
			}
		}
	}
	return ids
}

// PolicyDeleted reports whether earlier tasks would have deleted the scaling policy with an ARN, or its group.
func PolicyDeleted(ctx context.Context, arn string) bool {
	// An ARN ends in :autoScalingGroupName/GROUP:policyName/NAME, and a placeholder in /GROUP/NAME.
	_, names, _ := strings.Cut(arn, ":autoScalingGroupName/")
	group, _, _ := strings.Cut(names, ":policyName/")
	if names, isPlaceholder := strings.CutPrefix(arn, ansiblemod.Placeholder(PolicyKind, "")); isPlaceholder {
		group = path.Dir(names)
	}
	return Kind[any](PolicyKind).Deleted(ctx, arn) || Kind[any](GroupKind).Deleted(ctx, group)
}
