package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

// health holds, for each balancer whose word counts, what it says of each instance.
type health []verdicts

type verdicts struct {
	balancer string
	// states is empty for a healthy instance, and lacks one that is not registered yet.
	states map[string]string
}

// complaint says why an instance does not count as healthy, or is empty.
func (h health) complaint(i types.Instance) string {
	if !viable(i) {
		return stateOf(i)
	}
	for _, v := range h {
		if state, listed := v.states[instanceID(i)]; !listed || state != "" {
			return fmt.Sprintf("%s is %s in %s", instanceID(i), cmp.Or(state, "not registered"), v.balancer)
		}
	}
	return ""
}

func (h health) healthy(i types.Instance) bool {
	for _, v := range h {
		if state, listed := v.states[instanceID(i)]; !listed || state != "" {
			return false
		}
	}
	return viable(i)
}

func (h health) complaints(instances []types.Instance) (all []string) {
	for _, i := range instances {
		if !h.healthy(i) {
			all = append(all, h.complaint(i))
		}
	}
	return all
}

func stateOf(i types.Instance) string {
	if i.LifecycleState == types.LifecycleStateInService && !reportedHealthy(i) {
		return instanceID(i) + " is Unhealthy"
	}
	return fmt.Sprintf("%s is %s", instanceID(i), i.LifecycleState)
}

// readHealth asks every balancer of g, if its health check is ELB.
func (r *remote) readHealth(ctx context.Context, g *group) (health, error) {
	if !g.usesBalancerHealth() {
		return nil, nil
	}
	classic, err := awsx.Map(ctx, g.LoadBalancerNames, r.classicHealth)
	if err != nil {
		return nil, err
	}
	targets, err := awsx.Map(ctx, g.TargetGroupARNs, r.targetHealth)
	return append(classic, targets...), err
}

func (r *remote) classicHealth(ctx context.Context, name string) (verdicts, error) {
	v := verdicts{"load balancer " + name, map[string]string{}}
	// Naming an instance that is not registered yet would be an error.
	out, err := elb.NewFromConfig(r.cfg).DescribeInstanceHealth(ctx, &elb.DescribeInstanceHealthInput{LoadBalancerName: &name})
	if err != nil {
		return v, fmt.Errorf("read the health of %s: %w", v.balancer, err)
	}
	for _, s := range out.InstanceStates {
		if v.states[aws.ToString(s.InstanceId)] = ""; aws.ToString(s.State) != "InService" {
			v.states[aws.ToString(s.InstanceId)] = fmt.Sprintf("%s (%s)", aws.ToString(s.State), aws.ToString(s.Description))
		}
	}
	return v, nil
}

func (r *remote) targetHealth(ctx context.Context, arn string) (verdicts, error) {
	v := verdicts{"target group " + asgx.TargetGroupName(arn), map[string]string{}}
	out, err := elbv2.NewFromConfig(r.cfg).DescribeTargetHealth(ctx, &elbv2.DescribeTargetHealthInput{TargetGroupArn: &arn})
	if err != nil {
		return v, fmt.Errorf("read the health of %s: %w", v.balancer, err)
	}
	sick := map[string]string{} // an instance may be listed once for each of several ports
	for _, d := range out.TargetHealthDescriptions {
		if d.Target == nil || d.TargetHealth == nil {
			continue
		}
		id := aws.ToString(d.Target.Id)
		if v.states[id] = ""; d.TargetHealth.State != elbv2types.TargetHealthStateEnumHealthy {
			sick[id] = fmt.Sprintf("%s (%s)", d.TargetHealth.State, d.TargetHealth.Reason)
		}
	}
	maps.Copy(v.states, sick)
	return v, nil
}
