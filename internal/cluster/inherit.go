package cluster

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

// inherited returns the settings that a group passes on to its successor.
func inherited(old *group) Args {
	args := Args{
		"target_group_arns":       old.asg.TargetGroupARNs,
		"load_balancers":          old.asg.LoadBalancerNames,
		"health_check_type":       cmp.Or(aws.ToString(old.asg.HealthCheckType), "EC2"),
		"health_check_period":     old.asg.HealthCheckGracePeriod,
		"termination_policies":    old.asg.TerminationPolicies,
		"protected_from_scale_in": old.asg.NewInstancesProtectedFromScaleIn,
		"default_cooldown":        old.asg.DefaultCooldown,
		"default_instance_warmup": old.asg.DefaultInstanceWarmup,
		"max_instance_lifetime":   old.asg.MaxInstanceLifetime,
		"capacity_rebalance":      old.asg.CapacityRebalance,
	}
	if name := aws.ToString(old.asg.PlacementGroup); name != "" {
		args["placement_group"] = name
	}
	if policy := old.asg.InstanceMaintenancePolicy; policy != nil {
		args["instance_maintenance_policy"] = Args{
			"min_healthy_percentage": policy.MinHealthyPercentage,
			"max_healthy_percentage": policy.MaxHealthyPercentage,
		}
	}
	var metrics []string
	for _, metric := range old.asg.EnabledMetrics {
		metrics = append(metrics, aws.ToString(metric.Metric))
	}
	if len(metrics) > 0 {
		args["metrics_collection"] = true
		args["metrics_list"] = metrics
	}
	// People suspend AZRebalance for good, and the other processes for a while.
	// But rules that someone has switched off must not come back on as copies.
	suspended := slices.DeleteFunc([]string{"AZRebalance", "AlarmNotification", scheduledActions}, func(process string) bool {
		return !old.suspends(process)
	})
	if len(suspended) > 0 {
		args["suspend_processes"] = suspended
	}
	return args
}

// inheritTags copies the tags that are neither AWS's nor ours.
func inheritTags(old *group, onNodes, onGroup Args) {
	for _, tag := range old.asg.Tags {
		key := aws.ToString(tag.Key)
		value := aws.ToString(tag.Value)
		switch {
		case strings.HasPrefix(key, "aws:"), strings.HasPrefix(key, "ansiblego:"), key == tagSerial:
		case key == "propagate_at_launch": // ec2_asg would take it for the setting
		case key == "Name" && value == old.name: // the new group gets its own
		case aws.ToBool(tag.PropagateAtLaunch):
			onNodes[key] = value
		default:
			onGroup[key] = value
		}
	}
}

// inheritedPool returns nil if the group has no warm pool.
func inheritedPool(old *group) Args {
	pool := asgx.WarmPoolOf(&old.asg)
	if pool == nil {
		return nil
	}
	if record := old.rollout(); record != nil { // it may have emptied the pool until it ends
		pool = record.FinalPool(&old.asg)
	}
	args := Args{
		"min_size":                    aws.ToInt32(pool.MinSize),
		"max_group_prepared_capacity": pool.MaxGroupPreparedCapacity,
		"pool_state":                  cmp.Or(pool.PoolState, types.WarmPoolStateStopped),
	}
	if reuse := pool.InstanceReusePolicy; reuse != nil {
		args["instance_reuse_policy"] = Args{"reuse_on_scale_in": reuse.ReuseOnScaleIn}
	}
	return args
}

// inheritedWeights returns nil unless each of the instance types has a weight in the group.
func inheritedWeights(old *group, instanceTypes []string) Args {
	overrides := asgx.SourceOf(&old.asg).Overrides()
	weights := Args{}
	for _, name := range instanceTypes {
		weight := asgx.OverrideFor(name, overrides).WeightedCapacity
		if weight == nil {
			return nil
		}
		weights[name] = weight
	}
	return weights
}

// copyRemaining passes on the settings for which ec2_asg has no option.
func (a *account) copyRemaining(ctx context.Context, old, next *group) error {
	update := autoscaling.UpdateAutoScalingGroupInput{
		ServiceLinkedRoleARN:             ifDifferent(old.asg.ServiceLinkedRoleARN, next.asg.ServiceLinkedRoleARN),
		AvailabilityZoneDistribution:     ifDifferent(old.asg.AvailabilityZoneDistribution, next.asg.AvailabilityZoneDistribution),
		AvailabilityZoneImpairmentPolicy: ifDifferent(old.asg.AvailabilityZoneImpairmentPolicy, next.asg.AvailabilityZoneImpairmentPolicy),
		CapacityReservationSpecification: ifDifferent(old.asg.CapacityReservationSpecification, next.asg.CapacityReservationSpecification),
		InstanceLifecyclePolicy:          ifDifferent(old.asg.InstanceLifecyclePolicy, next.asg.InstanceLifecyclePolicy),
	}
	if !reflect.ValueOf(update).IsZero() {
		update.AutoScalingGroupName = &next.name
		if _, err := a.scaling.UpdateAutoScalingGroup(ctx, &update); err != nil {
			return fmt.Errorf("copy the settings of %s: %w", old.name, err)
		}
	}
	for _, id := range sets.Without(old.latticeTargetGroups(), next.latticeTargetGroups()) {
		source := types.TrafficSourceIdentifier{Identifier: &id, Type: new(latticeType)}
		attach := autoscaling.AttachTrafficSourcesInput{
			AutoScalingGroupName: &next.name,
			TrafficSources:       []types.TrafficSourceIdentifier{source},
		}
		if _, err := a.scaling.AttachTrafficSources(ctx, &attach); err != nil {
			return fmt.Errorf("attach %s: %w", id, err)
		}
	}
	return nil
}

// ifDifferent returns nil, which an update leaves alone, unless want differs from have.
func ifDifferent[T any](want, have *T) *T {
	if reflect.DeepEqual(want, have) {
		return nil
	}
	return want
}
