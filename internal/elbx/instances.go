package elbx

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

// The states of an instance. AWS has a third, Unknown.
const (
	InService    = "InService"
	OutOfService = "OutOfService"
)

// InstanceIDs returns the instances that a balancer lists.
func InstanceIDs(b Balancer) []string {
	var ids []string
	for _, instance := range b.Instances {
		ids = append(ids, aws.ToString(instance.InstanceId))
	}
	return ids
}

// Instances returns ids in the API's form.
func Instances(ids ...string) []types.Instance {
	instances := []types.Instance{}
	for _, id := range ids {
		instances = append(instances, types.Instance{InstanceId: &id})
	}
	return instances
}

// Health returns the states of the named instances, or with none named, of all that the balancer has.
func Health(ctx context.Context, api *elb.Client, balancer string, ids ...string) ([]types.InstanceState, error) {
	if planned, _ := PlannedBalancers.Lookup(ctx, balancer); planned != nil {
		followGroups(ctx, planned)
		return plannedHealth(ctx, api, *planned, ids)
	}
	states, err := describeHealth(ctx, api, balancer, ids)
	if err != nil || len(ids) > 0 {
		return states, err
	}
	return healthAfterGroups(ctx, balancer, states), nil
}

func describeHealth(ctx context.Context, api *elb.Client, balancer string, ids []string) ([]types.InstanceState, error) {
	in := &elb.DescribeInstanceHealthInput{LoadBalancerName: &balancer}
	if len(ids) > 0 {
		in.Instances = Instances(ids...)
	}
	out, err := api.DescribeInstanceHealth(ctx, in)
	if err != nil {
		return nil, fmt.Errorf("read the health of the instances of load balancer %s: %w", balancer, err)
	}
	return out.InstanceStates, nil
}

// HealthOf returns the state of one instance. It is empty if the balancer knows no such instance.
func HealthOf(ctx context.Context, api *elb.Client, balancer, id string) (types.InstanceState, error) {
	states, err := Health(ctx, api, balancer, id)
	return StateOf(states, id), awsx.Ignore(err, "InvalidInstance")
}

// StateOf picks an instance's state. It is empty if there is none.
func StateOf(states []types.InstanceState, id string) types.InstanceState {
	i := slices.IndexFunc(states, func(s types.InstanceState) bool { return aws.ToString(s.InstanceId) == id })
	if i < 0 {
		return types.InstanceState{}
	}
	return states[i]
}

// Draining reports whether an instance was deregistered, and still has connections.
// AWS calls it InService until the last one ends. Only the description tells.
func Draining(s types.InstanceState) bool {
	return strings.Contains(aws.ToString(s.Description), "deregistration currently in progress")
}

// Serving reports whether an instance gets new requests.
func Serving(s types.InstanceState) bool { return aws.ToString(s.State) == InService && !Draining(s) }

// Explain puts a state into words, for a message.
func Explain(s types.InstanceState) string {
	if s.State == nil {
		return "not registered"
	}
	return fmt.Sprintf("%s (%s)", *s.State, aws.ToString(s.Description))
}

// ByState sorts the ids of instances by the state that AWS reports.
func ByState(states []types.InstanceState) (inService, outOfService, unknown []string) {
	for _, s := range states {
		id := aws.ToString(s.InstanceId)
		switch aws.ToString(s.State) {
		case InService:
			inService = append(inService, id)
		case OutOfService:
			outOfService = append(outOfService, id)
		default:
			unknown = append(unknown, id)
		}
	}
	return inService, outOfService, unknown
}

// Register adds instances to a balancer.
func Register(ctx context.Context, api *elb.Client, balancer string, ids ...string) error {
	_, err := api.RegisterInstancesWithLoadBalancer(ctx, &elb.RegisterInstancesWithLoadBalancerInput{LoadBalancerName: &balancer, Instances: Instances(ids...)})
	return err
}

// Deregister starts to drain instances.
func Deregister(ctx context.Context, api *elb.Client, balancer string, ids ...string) error {
	_, err := api.DeregisterInstancesFromLoadBalancer(ctx, &elb.DeregisterInstancesFromLoadBalancerInput{LoadBalancerName: &balancer, Instances: Instances(ids...)})
	// An instance that has just gone fails the whole call. A new plan leaves it out.
	return awsx.PlanAgainOn(err, "InvalidInstance")
}

// EnableZones lets a balancer in a default VPC reach more zones.
func EnableZones(ctx context.Context, api *elb.Client, balancer string, zones ...string) error {
	_, err := api.EnableAvailabilityZonesForLoadBalancer(ctx, &elb.EnableAvailabilityZonesForLoadBalancerInput{LoadBalancerName: &balancer, AvailabilityZones: zones})
	if awsx.IsCode(err, "InvalidConfigurationRequest", "ValidationError") {
		return fmt.Errorf("%w (outside a default VPC, a balancer reaches a zone through a subnet: see the option subnets of elb_classic_lb)", err)
	}
	return err
}
