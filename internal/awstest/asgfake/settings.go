package asgfake

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	as "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// Tag returns a tag's value, and whether the group has it.
func (g *Group) Tag(key string) (string, bool) {
	for _, t := range g.Tags {
		if *t.Key == key {
			return *t.Value, true
		}
	}
	return "", false
}

// checkTags keeps the "Tag naming and usage restrictions" [U]. Their 25 tags to a call make no exception for creating a group.
func checkTags(tags []types.Tag) error {
	for _, t := range tags {
		if strings.HasPrefix(*t.Key, "aws:") || *t.Key == "" || len([]rune(*t.Key)) > 128 || len([]rune(aws.ToString(t.Value))) > 256 {
			return invalid("Tag %s is reserved or too long", *t.Key)
		}
	}
	return atMost(25, "tags in one call", tags)
}

func (g *Group) putTags(tags []types.Tag) error {
	if err := checkTags(tags); err != nil {
		return err
	}
	all := slices.DeleteFunc(slices.Clone(g.Tags), func(old types.TagDescription) bool {
		return slices.ContainsFunc(tags, func(t types.Tag) bool { return *t.Key == *old.Key })
	})
	for _, t := range tags {
		if t.PropagateAtLaunch == nil {
			return invalid("Incomplete tags information: PropagateAtLaunch is missing")
		}
		all = append(all, types.TagDescription{
			Key: t.Key, Value: cmp.Or(t.Value, new("")), PropagateAtLaunch: t.PropagateAtLaunch, ResourceId: g.AutoScalingGroupName, ResourceType: new("auto-scaling-group"),
		})
	}
	counted := slices.DeleteFunc(slices.Clone(all), func(t types.TagDescription) bool { return strings.HasPrefix(*t.Key, "aws:") })
	if len(counted) > 50 {
		return awstest.Refusal("LimitExceeded", "A group can have 50 tags")
	}
	g.Tags = all
	return nil
}

func (c *Cloud) CreateOrUpdateTags(in *as.CreateOrUpdateTagsInput) (*as.CreateOrUpdateTagsOutput, error) {
	return change[as.CreateOrUpdateTagsOutput](c, in.Tags[0].ResourceId, func(g *Group) error { return g.putTags(in.Tags) })
}

// DeleteTags leaves a tag whose value is not the one given ("Delete tags" [U]).
func (c *Cloud) DeleteTags(in *as.DeleteTagsInput) (*as.DeleteTagsOutput, error) {
	return change[as.DeleteTagsOutput](c, in.Tags[0].ResourceId, func(g *Group) error {
		if err := checkTags(in.Tags); err != nil {
			return err
		}
		g.Tags = slices.DeleteFunc(slices.Clone(g.Tags), func(old types.TagDescription) bool {
			return slices.ContainsFunc(in.Tags, func(t types.Tag) bool { return *t.Key == *old.Key && (t.Value == nil || *t.Value == *old.Value) })
		})
		return nil
	})
}

// orAll gives the meaning that AWS gives to an empty list.
func orAll(names []string, all ...string) []string {
	if len(names) == 0 {
		return all
	}
	return names
}

var (
	allProcesses = []string{"Launch", "Terminate", "AddToLoadBalancer", "AlarmNotification", "AZRebalance", "HealthCheck", "InstanceRefresh", "ReplaceUnhealthy", "ScheduledActions"}
	allMetrics   = []string{"GroupMinSize", "GroupMaxSize", "GroupDesiredCapacity", "GroupTotalCapacity", "WarmPoolMinSize"}
)

func (c *Cloud) SuspendProcesses(in *as.SuspendProcessesInput) (*as.SuspendProcessesOutput, error) {
	return change[as.SuspendProcessesOutput](c, in.AutoScalingGroupName, func(g *Group) error {
		for _, name := range orAll(in.ScalingProcesses, allProcesses...) {
			if !g.suspends(name) {
				g.SuspendedProcesses = append(g.SuspendedProcesses, types.SuspendedProcess{ProcessName: &name})
			}
		}
		return nil
	})
}

func (c *Cloud) ResumeProcesses(in *as.ResumeProcessesInput) (*as.ResumeProcessesOutput, error) {
	return change[as.ResumeProcessesOutput](c, in.AutoScalingGroupName, func(g *Group) error {
		g.SuspendedProcesses = slices.DeleteFunc(g.SuspendedProcesses, func(p types.SuspendedProcess) bool {
			return slices.Contains(orAll(in.ScalingProcesses, allProcesses...), *p.ProcessName)
		})
		return nil
	})
}

func (g *Group) disableMetrics(names []string) {
	g.EnabledMetrics = slices.DeleteFunc(g.EnabledMetrics, func(m types.EnabledMetric) bool { return len(names) == 0 || slices.Contains(names, *m.Metric) })
}

func (c *Cloud) EnableMetricsCollection(in *as.EnableMetricsCollectionInput) (*as.EnableMetricsCollectionOutput, error) {
	return change[as.EnableMetricsCollectionOutput](c, in.AutoScalingGroupName, func(g *Group) error {
		g.disableMetrics(in.Metrics)
		for _, name := range orAll(in.Metrics, allMetrics...) {
			g.EnabledMetrics = append(g.EnabledMetrics, types.EnabledMetric{Metric: &name, Granularity: in.Granularity})
		}
		return nil
	})
}

func (c *Cloud) DisableMetricsCollection(in *as.DisableMetricsCollectionInput) (*as.DisableMetricsCollectionOutput, error) {
	return change[as.DisableMetricsCollectionOutput](c, in.AutoScalingGroupName, func(g *Group) error {
		g.disableMetrics(in.Metrics)
		return nil
	})
}

func (c *Cloud) PutNotificationConfiguration(in *as.PutNotificationConfigurationInput) (*as.PutNotificationConfigurationOutput, error) {
	return change[as.PutNotificationConfigurationOutput](c, in.AutoScalingGroupName, func(g *Group) error {
		g.Notifications[*in.TopicARN] = in.NotificationTypes
		return nil
	})
}

func (c *Cloud) DeleteNotificationConfiguration(in *as.DeleteNotificationConfigurationInput) (*as.DeleteNotificationConfigurationOutput, error) {
	return change[as.DeleteNotificationConfigurationOutput](c, in.AutoScalingGroupName, func(g *Group) error {
		if g.Notifications[*in.TopicARN] == nil {
			return invalid("Notification Topic '%s' doesn't exist", *in.TopicARN)
		}
		delete(g.Notifications, *in.TopicARN)
		return nil
	})
}

func (c *Cloud) DescribeNotificationConfigurations(in *as.DescribeNotificationConfigurationsInput) (*as.DescribeNotificationConfigurationsOutput, error) {
	var all []types.NotificationConfiguration
	for _, name := range orAll(in.AutoScalingGroupNames, slices.Sorted(maps.Keys(c.Groups))...) {
		topics := cmp.Or(c.Groups[name], &Group{}).Notifications
		for _, topic := range slices.Sorted(maps.Keys(topics)) {
			for _, event := range reversed(topics[topic]) {
				all = append(all, types.NotificationConfiguration{AutoScalingGroupName: &name, TopicARN: &topic, NotificationType: &event})
			}
		}
	}
	all, next, err := page(all, in.NextToken, in.MaxRecords, 50)
	return &as.DescribeNotificationConfigurationsOutput{NotificationConfigurations: all, NextToken: next}, err
}
