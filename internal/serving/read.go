package serving

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

// Attached returns the ids of a group's load balancers and target groups.
func Attached(g *types.AutoScalingGroup) []string {
	return slices.Concat(g.LoadBalancerNames, g.TargetGroupARNs)
}

// Read asks balancers, given by name or target group ARN, about their instances.
// One that does not exist routes to nobody.
func Read(ctx context.Context, cfg aws.Config, ids []string) (Balancers, error) {
	return awsx.Map(ctx, ids, func(ctx context.Context, id string) (Balancer, error) {
		b := Balancer{ID: id, Label: "load balancer " + id, Targets: map[string]Target{}}
		read := b.readClassic
		if strings.HasPrefix(id, "arn:") { // a load balancer's name cannot hold a colon
			b.Label = "target group " + asgx.TargetGroupName(id)
			read = b.readTargetGroup
		}
		err := read(ctx, cfg)
		if awsx.IsCode(err, "LoadBalancerNotFound", "TargetGroupNotFound") {
			b.Missing = true
			b.Label += ", which does not exist"
		} else if err != nil {
			return b, fmt.Errorf("read the health of %s: %w", b.Label, err)
		}
		return b, nil
	})
}

func (b *Balancer) readClassic(ctx context.Context, cfg aws.Config) error {
	// Naming an instance that is not registered yet would be an error, so ask about all.
	out, err := elb.NewFromConfig(cfg).DescribeInstanceHealth(ctx, &elb.DescribeInstanceHealthInput{LoadBalancerName: &b.ID})
	if err != nil {
		return err
	}
	for _, s := range out.InstanceStates {
		description := aws.ToString(s.Description)
		target := Target{State: Unrouted, Detail: fmt.Sprintf("%s (%s)", aws.ToString(s.State), description)}
		switch {
		case aws.ToString(s.State) == "InService":
			target.State = Routed
		case strings.Contains(description, "registration is still in progress"), strings.Contains(description, "has not passed"):
			target.State = Joining
		}
		b.Targets[aws.ToString(s.InstanceId)] = target
	}
	return nil
}

func (b *Balancer) readTargetGroup(ctx context.Context, cfg aws.Config) error {
	out, err := elbv2.NewFromConfig(cfg).DescribeTargetHealth(ctx, &elbv2.DescribeTargetHealthInput{TargetGroupArn: &b.ID})
	if err != nil {
		return err
	}
	var reports []elbv2types.TargetHealth
	for _, d := range out.TargetHealthDescriptions {
		if d.Target == nil || d.TargetHealth == nil {
			continue
		}
		reports = append(reports, *d.TargetHealth)
		// An instance is listed once for each of its ports, and must be healthy on all.
		id := aws.ToString(d.Target.Id)
		if other, listed := b.Targets[id]; !listed || other.State == Routed {
			b.Targets[id] = Target{
				State:  stateOf(*d.TargetHealth),
				Detail: fmt.Sprintf("%s (%s)", d.TargetHealth.State, d.TargetHealth.Reason),
			}
		}
	}
	b.Idle = hasNoListener(reports)
	return nil
}

func stateOf(h elbv2types.TargetHealth) State {
	switch {
	case h.State == elbv2types.TargetHealthStateEnumHealthy:
		return Routed
	case h.State == elbv2types.TargetHealthStateEnumUnavailable && h.Reason != elbv2types.TargetHealthReasonEnumInternalError:
		return Routed // health checks are off
	case h.State == elbv2types.TargetHealthStateEnumInitial:
		return Joining
	}
	return Unrouted
}

// hasNoListener reports whether all targets are unused, and not merely because
// they are stopped or in a zone that is not enabled. AWS gives the reason
// Target.NotInUse for a zone too, and tells the two apart only in the description.
func hasNoListener(reports []elbv2types.TargetHealth) bool {
	found := false
	for _, h := range reports {
		switch {
		case h.State == elbv2types.TargetHealthStateEnumDraining:
		case h.State != elbv2types.TargetHealthStateEnumUnused:
			return false
		case h.Reason == elbv2types.TargetHealthReasonEnumNotInUse && !strings.Contains(aws.ToString(h.Description), "Availability Zone"):
			found = true
		}
	}
	return found
}
