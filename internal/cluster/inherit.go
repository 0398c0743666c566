package cluster

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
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
	for _, process := range old.asg.SuspendedProcesses {
		if aws.ToString(process.ProcessName) == "AZRebalance" {
			args["suspend_processes"] = []string{"AZRebalance"}
		}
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

// inheritedHooks returns a group's lifecycle hooks as options of ec2_asg.
func (a *account) inheritedHooks(ctx context.Context, name string) ([]Args, error) {
	out, err := a.scaling.DescribeLifecycleHooks(ctx, &autoscaling.DescribeLifecycleHooksInput{AutoScalingGroupName: &name})
	if err != nil {
		return nil, fmt.Errorf("read the lifecycle hooks of %s: %w", name, err)
	}
	var hooks []Args
	for _, hook := range out.LifecycleHooks {
		// CodeDeploy answers only for the groups that it was told of, and adds its hooks to those itself.
		if strings.HasPrefix(aws.ToString(hook.LifecycleHookName), "CodeDeploy-managed-") {
			continue
		}
		args := Args{
			"lifecycle_hook_name":  hook.LifecycleHookName,
			"lifecycle_transition": hook.LifecycleTransition,
			"heartbeat_timeout":    hook.HeartbeatTimeout,
			"default_result":       hook.DefaultResult,
		}
		if aws.ToString(hook.NotificationTargetARN) != "" {
			args["notification_target_arn"] = hook.NotificationTargetARN
			args["role_arn"] = hook.RoleARN
		}
		if aws.ToString(hook.NotificationMetadata) != "" {
			args["notification_metadata"] = hook.NotificationMetadata
		}
		hooks = append(hooks, args)
	}
	return hooks, nil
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
