package options

import (
	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/scaling"
)

// LaunchTemplate is the option launch_template.
type LaunchTemplate struct {
	ID      string `arg:"launch_template_id" doc:"Id of the template. It takes precedence over the name."`
	Name    string `arg:"launch_template_name" doc:"Name of the template."`
	Version string `arg:"version" doc:"A version number, $Latest or $Default. When omitted, the number of the latest version, unless the group already follows $Latest or $Default of this template."`
}

// MixedPolicy is the option mixed_instances_policy. Its methods work on nil.
type MixedPolicy struct {
	InstanceTypes []string           `arg:"instance_types" doc:"Instance types to launch, in order of priority."`
	Weights       map[string]int32   `arg:"weighted_capacity" min:"0" max:"999" doc:"Capacity that each instance type counts for, by its name. All types have a weight or none has; an omitted one keeps its own, and 0 removes it. The group's sizes are in this unit."`
	Distribution  *asgx.Distribution `arg:"instances_distribution" doc:"Shares of On-Demand and Spot instances."`
}

// Omitted also holds for a policy with nothing in it, as Ansible's omit leaves it.
func (m *MixedPolicy) Omitted() bool {
	if m == nil {
		return true
	}
	return m.InstanceTypes == nil && len(m.Weights) == 0 && m.Distribution.Omitted()
}

// Removes reports whether the task takes the policy away, as {instance_types: []} does.
func (m *MixedPolicy) Removes() bool {
	if m.Omitted() {
		return false
	}
	emptyList := m.InstanceTypes != nil && len(m.InstanceTypes) == 0
	return emptyList && m.Distribution.Omitted()
}

// MaintenancePolicy is the option instance_maintenance_policy.
type MaintenancePolicy struct {
	MinHealthy *int32 `arg:"min_healthy_percentage" min:"-1" max:"100" doc:"Share of the desired capacity that stays in service, from 0 to 100; -1 removes the policy."`
	MaxHealthy *int32 `arg:"max_healthy_percentage" min:"-1" max:"200" doc:"Share of the desired capacity that may run meanwhile, from 100 to 200 and at most 100 above the minimum; -1 removes the policy."`
}

// WarmPool is the option warm_pool.
type WarmPool struct {
	State       string       `arg:"state" choices:"present,absent" doc:"Whether the pool should exist. Any other setting implies present. Removing the pool terminates its instances, and waits for their hooks."`
	MinSize     *int32       `arg:"min_size" min:"0" doc:"Fewest instances in the pool. A new pool uses 0."`
	MaxPrepared *int32       `arg:"max_group_prepared_capacity" min:"-1" doc:"Most instances in the group and the pool together. With -1, as in a new pool, that is the group's max_size."`
	PoolState   string       `arg:"pool_state" choices:"Stopped,Running,Hibernated" doc:"State in which instances wait. A new pool uses Stopped."`
	Reuse       *ReusePolicy `arg:"instance_reuse_policy" doc:"What happens to instances at scale-in."`
}

// ReusePolicy is the option warm_pool.instance_reuse_policy.
type ReusePolicy struct {
	OnScaleIn *bool `arg:"reuse_on_scale_in" doc:"Whether they return to the pool. In a new pool they do not."`
}

// LifecycleHook is one item of lifecycle_hooks.
type LifecycleHook struct {
	Name          string  `arg:"lifecycle_hook_name,required" aliases:"name" doc:"Name of the hook."`
	State         string  `arg:"state" default:"present" choices:"present,absent" doc:"Whether the hook should exist. Removing it abandons the launches that wait for it, and lets the terminations go on."`
	Transition    *string `arg:"lifecycle_transition" aliases:"transition" choices_from:"transitions" doc:"When instances wait for the hook. Needed for a new hook."`
	Timeout       *int32  `arg:"heartbeat_timeout" min:"30" max:"7200" doc:"Seconds that an instance waits without a heartbeat. A new hook uses 3600."`
	DefaultResult *string `arg:"default_result" choices:"ABANDON,CONTINUE" doc:"What happens when that time is up. A new hook uses ABANDON."`
	Target        *string `arg:"notification_target_arn" doc:"SNS topic, SQS queue or Lambda function to notify; empty removes it, and the role with it."`
	Role          *string `arg:"role_arn" doc:"Role that may publish to the target."`
	Metadata      any     `arg:"notification_metadata" doc:"Text to send with each notification; a dictionary or list is sent as JSON. To remove it, remove the hook and add it again."`
}

// Choices holds the long lists of choices.
func (LifecycleHook) Choices() map[string][]string {
	return map[string][]string{
		"transitions": {"autoscaling:EC2_INSTANCE_LAUNCHING", "autoscaling:EC2_INSTANCE_TERMINATING"},
	}
}

// Settings returns what the task gives of the hook.
func (h LifecycleHook) Settings() scaling.Hook {
	return scaling.Hook{
		LifecycleHookName:     &h.Name,
		LifecycleTransition:   h.Transition,
		HeartbeatTimeout:      h.Timeout,
		DefaultResult:         h.DefaultResult,
		NotificationTargetARN: h.Target,
		RoleARN:               h.Role,
		NotificationMetadata:  scaling.HookMetadata(h.Metadata),
	}
}
