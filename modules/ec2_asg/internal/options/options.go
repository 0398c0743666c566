// Package options declares the options of ec2_asg, and refuses those that are wrong whatever the live group is like.
package options

import (
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

// Options are those of one task. The ones that shape the group have no default here, since a
// default would overwrite a live group. Package desired holds what applies at creation.
type Options struct {
	awsx.Connection
	Name  string `arg:"name,required" aliases:"group_name" doc:"Name of the group."`
	State string `arg:"state" default:"present" choices:"present,absent" doc:"Whether the group should exist. Deleting it terminates its instances, protected ones included."`

	LaunchConfigName string          `arg:"launch_config_name" doc:"Launch configuration for new instances. Creating a group needs this or launch_template."`
	LaunchTemplate   *LaunchTemplate `arg:"launch_template" doc:"Launch template for new instances."`
	Mixed            *MixedPolicy    `arg:"mixed_instances_policy" doc:"Instance types and purchase options, for a group that uses a launch template. Only an empty instance_types, with no instances_distribution, removes the policy."`

	MinSize         *int32 `arg:"min_size" min:"0" doc:"Fewest instances allowed. Needed to create a group."`
	MaxSize         *int32 `arg:"max_size" min:"0" doc:"Most instances allowed. Needed to create a group."`
	DesiredCapacity *int32 `arg:"desired_capacity" min:"0" doc:"Number of instances to run. A new group starts with min_size."`

	Subnets        []string `arg:"vpc_zone_identifier" doc:"Subnets to launch into."`
	Zones          []string `arg:"availability_zones" doc:"Zones to launch into, for a group without subnets. A new group with neither zones nor subnets uses all zones of the region."`
	PlacementGroup string   `arg:"placement_group" doc:"Placement group for new instances."`

	LoadBalancers     []string `arg:"load_balancers" doc:"Classic load balancers to attach; others are detached."`
	TargetGroups      []string `arg:"target_group_arns" doc:"Target groups to attach; others are detached."`
	HealthCheckTypes  []string `arg:"health_check_type" choices:"EC2,ELB,EBS,VPC_LATTICE" doc:"Where health comes from; EC2 is always on. EC2 or ELB alone only turns the ELB check off or on. Any other value is the whole list, such as EC2,ELB or an empty one."`
	HealthCheckPeriod *int32   `arg:"health_check_period" min:"0" doc:"Seconds before a new instance's health counts. A new group uses 300."`

	DefaultCooldown     *int32   `arg:"default_cooldown" min:"0" doc:"Seconds between simple scaling activities. A new group uses 300."`
	InstanceWarmup      *int32   `arg:"default_instance_warmup" min:"-1" doc:"Seconds before a new instance's metrics count for scaling; -1 removes the setting."`
	MaxInstanceLifetime *int32   `arg:"max_instance_lifetime" min:"0" doc:"Seconds after which AWS replaces an instance, from 86400; 0 removes the limit."`
	CapacityRebalance   *bool    `arg:"capacity_rebalance" doc:"Whether AWS replaces Spot instances that are at risk of interruption."`
	Protected           *bool    `arg:"protected_from_scale_in" doc:"Whether new instances are protected from scale-in."`
	TerminationPolicies []string `arg:"termination_policies" doc:"How AWS picks instances at scale-in, in order. A new group, or an empty list, gives Default."`
	SuspendProcesses    []string `arg:"suspend_processes" choices_from:"processes" doc:"Processes to suspend; others are resumed."`

	Maintenance *MaintenancePolicy `arg:"instance_maintenance_policy" doc:"How much capacity AWS keeps, and may add, while it replaces instances by itself. A new policy needs both percentages."`
	WarmPool    *WarmPool          `arg:"warm_pool" doc:"A pool of prepared instances that a scale-out draws on. An omitted setting keeps its value."`
	Hooks       []LifecycleHook    `arg:"lifecycle_hooks" doc:"Lifecycle hooks, which are in place before the task launches or terminates anything. Other hooks, and omitted settings, are left alone."`
	PurgeHooks  bool               `arg:"purge_lifecycle_hooks" default:"false" doc:"Whether to remove the hooks that lifecycle_hooks does not list, those of other services included. Without lifecycle_hooks it does nothing."`

	Tags      []map[string]any `arg:"tags" doc:"Dictionaries of tags. In each, propagate_at_launch says whether its tags are copied to new instances; for a new tag it defaults to true."`
	PurgeTags bool             `arg:"purge_tags" default:"false" doc:"Whether to remove the tags that tags does not list. Without tags it does nothing."`

	NotificationTopic string   `arg:"notification_topic" doc:"ARN of an SNS topic to notify. Other topics are left alone."`
	NotificationTypes []string `arg:"notification_types" doc:"Events to send to notification_topic; an empty list stops them. A new topic gets launches, terminations and their errors."`

	MetricsCollection  *bool    `arg:"metrics_collection" doc:"Whether to send group metrics to CloudWatch."`
	MetricsGranularity string   `arg:"metrics_granularity" default:"1Minute" choices:"1Minute" doc:"How often to send them."`
	MetricsList        []string `arg:"metrics_list" doc:"Metrics to send while collection is on. Turning it on without a list sends the group's sizes and instance counts."`

	ReplaceAll        bool     `arg:"replace_all_instances" default:"false" doc:"Whether to replace the instances that the group had before the task."`
	ReplaceInstances  []string `arg:"replace_instances" default:"" doc:"Ids of instances to replace."`
	ReplaceBatchSize  int      `arg:"replace_batch_size" default:"1" min:"1" doc:"How many instances to replace at a time."`
	ReplaceBatchPause *int32   `arg:"replace_batch_pause" min:"0" doc:"Seconds for which a batch's new instances must stay healthy before old ones are terminated. When omitted, the group's default instance warm-up, or else 0."`
	LCCheck           bool     `arg:"lc_check" default:"true" doc:"Whether to spare instances that already run the group's launch configuration."`
	LTCheck           bool     `arg:"lt_check" default:"true" doc:"Whether to spare instances that already run the group's launch template and version."`

	DetachInstances []string `arg:"detach_instances" default:"" doc:"Ids of instances to take out of the group and leave running."`
	Decrement       bool     `arg:"decrement_desired_capacity" default:"false" doc:"Whether detaching an instance that is in service lowers the desired capacity. A desired_capacity given in the same task is the final value."`

	WaitForInstances bool   `arg:"wait_for_instances" default:"true" doc:"Whether to wait until the desired capacity is in service, until new balancers report healthy instances before old ones are detached, and until a group is empty before it is deleted. A replacement always waits for each batch."`
	WaitForBalancers string `arg:"wait_for_balancers" choices:"min_size,desired_capacity" doc:"With wait_for_instances and the ELB health check, how many instances must be healthy in every attached balancer. When omitted, min_size if the task names balancers, and otherwise none."`
	IgnoreBalancers  bool   `arg:"ignore_balancer_health" default:"false" doc:"Whether to replace instances, swap balancers and wait without asking the balancers. An instance then counts as soon as it runs, even if it fails their health checks."`
	WaitTimeout      int32  `arg:"wait_timeout" default:"300" min:"0" doc:"Seconds allowed for each wait, such as that for one batch. The time that instances take to drain is not counted."`
}

// Choices holds the long lists of choices.
func (Options) Choices() map[string][]string {
	return map[string][]string{
		"processes": {
			"Launch", "Terminate", "AddToLoadBalancer", "AlarmNotification", "AZRebalance", "HealthCheck",
			"InstanceRefresh", "ReplaceUnhealthy", "ScheduledActions", "RemoveFromLoadBalancerLowPriority",
		},
	}
}

// Absent reports whether the task deletes the group.
func (o *Options) Absent() bool { return o.State == "absent" }

// Timeout is wait_timeout.
func (o *Options) Timeout() time.Duration { return time.Duration(o.WaitTimeout) * time.Second }

// Replaces reports whether the task asks for instances to be replaced.
func (o *Options) Replaces() bool { return o.ReplaceAll || len(o.ReplaceInstances) > 0 }

// Detaches reports whether the task names instances to detach.
func (o *Options) Detaches() bool { return len(o.DetachInstances) > 0 }

// NamesSizes reports whether the task gives any of the three sizes.
func (o *Options) NamesSizes() bool {
	return o.MinSize != nil || o.MaxSize != nil || o.DesiredCapacity != nil
}

// NamesSource reports whether the task says anything about what the group launches.
func (o *Options) NamesSource() bool {
	return o.LaunchConfigName != "" || o.LaunchTemplate != nil || !o.Mixed.Omitted()
}
