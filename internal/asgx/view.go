package asgx

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/sorting"
)

// View is a group as results show it: AWS's structure, and the keys that the Python modules derive from it.
type View struct {
	*types.AutoScalingGroup
	Tags             []types.TagDescription `json:"tags" doc:"The group's tags, as a list."`
	Instances        []instance             `json:"instances" doc:"The group's instances."`
	EnabledMetrics   []metric               `json:"enabled_metrics" doc:"The metrics that are collected, sorted by name."`
	TargetGroupARNs  []string               `json:"target_group_arns" doc:"ARNs of the attached target groups."`
	TargetGroupNames []string               `json:"target_group_names" doc:"Names of the attached target groups."`
	LaunchConfigName *string                `json:"launch_config_name,omitempty" doc:"The same as launch_configuration_name."`

	MixedInstancesPolicyFull *types.MixedInstancesPolicy `json:"mixed_instances_policy_full,omitempty" doc:"The whole mixed instances policy."`
	MetricsCollection        []metric                    `json:"metrics_collection" doc:"The same as enabled_metrics."`
	InstanceIDs              []string                    `json:"instance_ids" doc:"Ids of the instances."`
	InstanceDetails          []details                   `json:"instance_details" doc:"The instances, sorted by id."`
	InstanceFacts            map[string]facts            `json:"instance_facts" doc:"Each instance's health_status, lifecycle_state, and launch_config_name or launch_template, by id."`

	Healthy     int `json:"healthy_instances" doc:"How many instances are Healthy."`
	Unhealthy   int `json:"unhealthy_instances" doc:"How many instances are not Healthy."`
	InService   int `json:"in_service_instances" doc:"How many instances are InService."`
	Pending     int `json:"pending_instances" doc:"How many instances are Pending."`
	Terminating int `json:"terminating_instances" doc:"How many instances are Terminating."`
	Viable      int `json:"viable_instances" doc:"How many instances are both Healthy and InService."`
}

type metric struct {
	types.EnabledMetric
	CamelMetric      *string `json:"Metric" doc:"The same as metric."`
	CamelGranularity *string `json:"Granularity" doc:"The same as granularity."`
}

type instance struct {
	*types.Instance
	GroupName *string `json:"auto_scaling_group_name" doc:"Name of the group."`
}

type details struct {
	instance
	HealthStatus string `json:"health_status" doc:"HEALTHY or UNHEALTHY."`
}

type facts struct {
	HealthStatus     *string
	LifecycleState   types.LifecycleState
	LaunchConfigName *string
	LaunchTemplate   map[string]*string // in CamelCase
}

// ViewOf returns the view of a group.
func ViewOf(g *types.AutoScalingGroup) View {
	v := View{
		AutoScalingGroup:         g,
		Tags:                     g.Tags,
		TargetGroupARNs:          g.TargetGroupARNs,
		LaunchConfigName:         g.LaunchConfigurationName,
		MixedInstancesPolicyFull: g.MixedInstancesPolicy,
		InstanceFacts:            map[string]facts{},
	}
	for _, arn := range g.TargetGroupARNs {
		v.TargetGroupNames = append(v.TargetGroupNames, TargetGroupName(arn))
	}
	for _, m := range g.EnabledMetrics {
		v.EnabledMetrics = append(v.EnabledMetrics, metric{
			EnabledMetric:    m,
			CamelMetric:      m.Metric,
			CamelGranularity: m.Granularity,
		})
	}
	sorting.SortFunc(v.EnabledMetrics, func(a, b metric) int {
		return strings.Compare(aws.ToString(a.Metric), aws.ToString(b.Metric))
	})
	v.MetricsCollection = v.EnabledMetrics
	for i := range g.Instances {
		v.add(&g.Instances[i])
	}
	sorting.SortFunc(v.InstanceDetails, func(a, b details) int {
		return strings.Compare(aws.ToString(a.InstanceId), aws.ToString(b.InstanceId))
	})
	return v
}

func (v *View) add(i *types.Instance) {
	id := aws.ToString(i.InstanceId)
	health := strings.ToUpper(aws.ToString(i.HealthStatus))
	listed := instance{Instance: i, GroupName: v.AutoScalingGroupName}
	v.InstanceIDs = append(v.InstanceIDs, id)
	v.Instances = append(v.Instances, listed)
	v.InstanceDetails = append(v.InstanceDetails, details{instance: listed, HealthStatus: health})
	v.InstanceFacts[id] = factsOf(i)

	healthy := health == "HEALTHY"
	if healthy {
		v.Healthy++
	} else {
		v.Unhealthy++
	}
	if healthy && InService(*i) {
		v.Viable++
	}
	switch i.LifecycleState {
	case types.LifecycleStateInService:
		v.InService++
	case types.LifecycleStatePending:
		v.Pending++
	case types.LifecycleStateTerminating:
		v.Terminating++
	}
}

func factsOf(i *types.Instance) facts {
	f := facts{HealthStatus: i.HealthStatus, LifecycleState: i.LifecycleState, LaunchConfigName: i.LaunchConfigurationName}
	if t := i.LaunchTemplate; t != nil {
		f.LaunchTemplate = map[string]*string{
			"LaunchTemplateId":   t.LaunchTemplateId,
			"LaunchTemplateName": t.LaunchTemplateName,
			"Version":            t.Version,
		}
	}
	return f
}
