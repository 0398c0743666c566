package elbv2fake

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// Target is one that was registered by hand.
type Target struct {
	types.TargetDescription
	// Sick makes it fail its health checks.
	Sick bool
	// OutsideZones puts it in a zone that its balancer does not use.
	OutsideZones bool
	registered   time.Time
	drained      time.Time // zero until it is deregistered
}

// key gives a target without a port the group's [M].
func (g *Group) key(target *types.TargetDescription) string {
	target.Port = cmp.Or(target.Port, g.Port)
	return fmt.Sprintf("%s:%d", *target.Id, aws.ToInt32(target.Port))
}

// RegisterTargets takes only running instances, and one function [M].
func (s *Service) RegisterTargets(in *elbv2.RegisterTargetsInput) (*elbv2.RegisterTargetsOutput, error) {
	return withGroup(s, in.TargetGroupArn, func(g *Group, _ *elbv2.RegisterTargetsOutput) error {
		for _, target := range in.Targets {
			if instance := s.ec2.Instance(*target.Id); g.TargetType == "instance" && (instance == nil || instance.State.Name != "running") {
				return awstest.Refusal("InvalidTarget", "%s is not a running instance", *target.Id)
			}
			if g.TargetType == "lambda" && len(g.Targets) > 0 && g.Targets[g.key(&target)] == nil {
				return awstest.Refusal("TooManyTargets", "a group holds one function")
			}
		}
		for _, target := range in.Targets {
			key := g.key(&target)
			if old := g.Targets[key]; old == nil || !old.drained.IsZero() {
				g.Targets[key] = &Target{TargetDescription: target, registered: time.Now()}
			}
		}
		return nil
	})
}

// DeregisterTargets lets a target in use drain, and succeeds for one that is not there [M].
func (s *Service) DeregisterTargets(in *elbv2.DeregisterTargetsInput) (*elbv2.DeregisterTargetsOutput, error) {
	return withGroup(s, in.TargetGroupArn, func(g *Group, _ *elbv2.DeregisterTargetsOutput) error {
		delay, err := time.ParseDuration(g.Attributes["deregistration_delay.timeout_seconds"] + "s")
		drains := len(s.users(g)) > 0 && g.TargetType != "lambda"
		for _, target := range in.Targets {
			key := g.key(&target)
			if !drains {
				delete(g.Targets, key)
			} else if t := g.Targets[key]; t != nil && t.drained.IsZero() {
				t.drained = time.Now().Add(delay)
			}
		}
		return err
	})
}

// health has the states and reasons of TargetHealth [M].
func (s *Service) health(t *Target, inUse bool) *types.TargetHealth {
	switch {
	case !t.drained.IsZero():
		return &types.TargetHealth{State: "draining", Reason: "Target.DeregistrationInProgress"}
	case !inUse || t.OutsideZones:
		return &types.TargetHealth{State: "unused", Reason: "Target.NotInUse"}
	case time.Since(t.registered) < s.Checking:
		return &types.TargetHealth{State: "initial", Reason: "Elb.InitialHealthChecking"}
	case t.Sick:
		return &types.TargetHealth{State: "unhealthy", Reason: "Target.FailedHealthChecks"}
	}
	return &types.TargetHealth{State: "healthy"}
}

// DescribeTargetHealth adds the targets registered by hand to the scaling groups' instances.
func (s *Service) DescribeTargetHealth(in *elbv2.DescribeTargetHealthInput) (*elbv2.DescribeTargetHealthOutput, error) {
	out, err := s.scaling.DescribeTargetHealth(in)
	if err != nil || len(s.Groups) == 0 {
		return out, err
	}
	g, err := s.group(*in.TargetGroupArn)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(g.Targets, func(_ string, t *Target) bool { return !t.drained.IsZero() && !time.Now().Before(t.drained) })
	inUse := len(s.users(g)) > 0
	for i := range out.TargetHealthDescriptions {
		listed := &out.TargetHealthDescriptions[i]
		if len(in.Targets) > 0 {
			listed.Target.Port = in.Targets[i].Port
		}
		if t := g.Targets[g.key(listed.Target)]; t != nil && len(in.Targets) > 0 {
			listed.TargetHealth = s.health(t, inUse)
		}
	}
	if len(in.Targets) == 0 {
		for _, key := range slices.Sorted(maps.Keys(g.Targets)) {
			t := g.Targets[key]
			out.TargetHealthDescriptions = append(out.TargetHealthDescriptions, types.TargetHealthDescription{Target: new(t.TargetDescription), TargetHealth: s.health(t, inUse)})
		}
	}
	return out, nil
}
