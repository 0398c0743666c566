package elbtargetgroup

import (
	"context"
	"maps"

	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/elbv2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func (r *targetGroup) Plan(_ context.Context, steps *resource.Steps, have, want *state) error {
	if want == nil {
		if have != nil {
			r.planDelete(steps, have)
		}
		return nil
	}
	if have == nil {
		r.planCreate(steps, want)
		have = &state{tags: want.tags}
	} else {
		r.planHealthCheck(steps, have, want)
	}
	// Before the targets, so that those that leave drain for the time that the task gives.
	r.planAttributes(steps, have, want)
	if err := r.client.PlanTags(steps, *want.group.TargetGroupArn, "target group "+r.params.Name, have.tags, want.tags); err != nil {
		return err
	}
	if r.managesTargets {
		r.planTargets(steps, have, want)
	}
	return nil
}

func (r *targetGroup) planDelete(steps *resource.Steps, have *state) {
	// A group stays in use for a moment after its balancer is deleted.
	inUse := func(err error) bool { return awsx.IsCode(err, "ResourceInUse") }
	steps.Delete(elbv2x.GroupNotFound, func(ctx context.Context) error {
		return wait.While(ctx, awsx.ReadLag, inUse, func(ctx context.Context) error {
			_, err := r.client.DeleteTargetGroup(ctx, &elbv2.DeleteTargetGroupInput{TargetGroupArn: have.group.TargetGroupArn})
			return err
		})
	}, "delete target group %s", r.params.Name)
}

func (r *targetGroup) planCreate(steps *resource.Steps, want *state) {
	g := want.group
	steps.Add(func(ctx context.Context) error {
		out, err := r.client.CreateTargetGroup(ctx, &elbv2.CreateTargetGroupInput{
			Name: g.TargetGroupName, TargetType: g.TargetType, Protocol: g.Protocol, ProtocolVersion: g.ProtocolVersion, Port: g.Port, VpcId: g.VpcId,
			HealthCheckProtocol: g.HealthCheckProtocol, HealthCheckPort: g.HealthCheckPort, HealthCheckPath: g.HealthCheckPath, Matcher: g.Matcher,
			HealthCheckIntervalSeconds: g.HealthCheckIntervalSeconds, HealthCheckTimeoutSeconds: g.HealthCheckTimeoutSeconds,
			HealthyThresholdCount: g.HealthyThresholdCount, UnhealthyThresholdCount: g.UnhealthyThresholdCount,
			Tags: elbv2x.TagList(want.tags),
		})
		if awsx.IsCode(err, "DuplicateTargetGroupName") {
			return ansiblemod.PlanAgain(err)
		}
		if err != nil {
			return err
		}
		want.group = out.TargetGroups[0]
		r.arn = want.group.TargetGroupArn
		return nil
	}, "create target group %s", r.params.Name)
}

func (r *targetGroup) planHealthCheck(steps *resource.Steps, have, want *state) {
	g := r.params.withHealthCheck(types.TargetGroup{ProtocolVersion: have.group.ProtocolVersion})
	given := healthCheck(g)
	if maps.Equal(healthCheck(have.group).Only(given), given) {
		return
	}
	elbv2x.Write(steps, func(ctx context.Context) error {
		_, err := r.client.ModifyTargetGroup(ctx, &elbv2.ModifyTargetGroupInput{
			TargetGroupArn:      want.group.TargetGroupArn,
			HealthCheckProtocol: g.HealthCheckProtocol, HealthCheckPort: g.HealthCheckPort, HealthCheckPath: g.HealthCheckPath, Matcher: g.Matcher,
			HealthCheckIntervalSeconds: g.HealthCheckIntervalSeconds, HealthCheckTimeoutSeconds: g.HealthCheckTimeoutSeconds,
			HealthyThresholdCount: g.HealthyThresholdCount, UnhealthyThresholdCount: g.UnhealthyThresholdCount,
		})
		return err
	}, "change the health check of target group %s", r.params.Name)
}

func (r *targetGroup) planAttributes(steps *resource.Steps, have, want *state) {
	changes := have.attributes.Changes(r.attributes, "stickiness.")
	if len(changes) == 0 {
		return
	}
	list := resource.TagList(changes, func(name, value *string) types.TargetGroupAttribute {
		return types.TargetGroupAttribute{Key: name, Value: value}
	})
	elbv2x.Write(steps, func(ctx context.Context) error {
		_, err := r.client.ModifyTargetGroupAttributes(ctx, &elbv2.ModifyTargetGroupAttributesInput{TargetGroupArn: want.group.TargetGroupArn, Attributes: list})
		return err
	}, "set %s of target group %s", changes.Names(), r.params.Name)
}
