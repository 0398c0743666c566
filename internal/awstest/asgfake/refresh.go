package asgfake

import (
	"cmp"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	as "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// StartInstanceRefresh knows only the Rolling strategy.
func (c *Cloud) StartInstanceRefresh(in *as.StartInstanceRefreshInput) (*as.StartInstanceRefreshOutput, error) {
	id := c.NextUUID()
	_, err := change[struct{}](c, in.AutoScalingGroupName, func(g *Group) error {
		if g.refresh != nil {
			return awstest.Refusal("InstanceRefreshInProgress", "An Instance Refresh is already in progress and blocks the execution of this Instance Refresh.")
		}
		if in.Strategy != "" && in.Strategy != types.RefreshStrategyRolling {
			return invalid("The fake has no strategy %s", in.Strategy)
		}
		preferences := *cmp.Or(in.Preferences, &types.RefreshPreferences{})
		desired, err := c.checkDesiredConfiguration(in.DesiredConfiguration)
		if err := cmp.Or(err, c.checkPreferences(preferences), checkRefreshSource(g, preferences, desired)); err != nil {
			return err
		}
		record := &types.InstanceRefresh{
			InstanceRefreshId: &id, AutoScalingGroupName: g.AutoScalingGroupName, Status: types.InstanceRefreshStatusPending, StartTime: new(c.now),
			Strategy: types.RefreshStrategyRolling, Preferences: withDefaults(g, preferences), DesiredConfiguration: desired,
		}
		g.Refreshes = append(g.Refreshes, record)
		c.beginRefresh(g, record)
		return nil
	})
	return &as.StartInstanceRefreshOutput{InstanceRefreshId: &id}, err
}

func (c *Cloud) checkDesiredConfiguration(given *types.DesiredConfiguration) (*types.DesiredConfiguration, error) {
	if given == nil {
		return nil, nil
	}
	var checked types.AutoScalingGroup
	err := c.setLaunchSource(&checked, &as.UpdateAutoScalingGroupInput{LaunchTemplate: given.LaunchTemplate, MixedInstancesPolicy: given.MixedInstancesPolicy})
	return &types.DesiredConfiguration{LaunchTemplate: checked.LaunchTemplate, MixedInstancesPolicy: checked.MixedInstancesPolicy}, err
}

// checkPreferences follows RefreshPreferences [G] and its ranges [M].
func (c *Cloud) checkPreferences(p types.RefreshPreferences) error {
	previous := int32(0)
	for _, percentage := range p.CheckpointPercentages {
		if percentage <= previous || percentage > 100 {
			return invalid("CheckpointPercentages must be unique, in ascending order, and from 1 to 100.")
		}
		previous = percentage
	}
	switch {
	case p.CheckpointDelay != nil && len(p.CheckpointPercentages) == 0:
		return invalid("CheckpointDelay requires CheckpointPercentages.")
	case max(seconds(p.CheckpointDelay), seconds(p.BakeTime)) > 48*time.Hour:
		return invalid("CheckpointDelay and BakeTime must be at most 172800.")
	case p.MaxHealthyPercentage != nil && p.MinHealthyPercentage == nil:
		return invalid("MaxHealthyPercentage requires MinHealthyPercentage.")
	case c.ringingAlarm(&p) != "": // "Start an instance refresh with auto rollback" [U]
		return invalid("The alarm %s is in the ALARM state.", c.ringingAlarm(&p))
	}
	return cmp.Or(
		atMost(10, "alarms", alarmsOf(&p)),
		checkHealthyRange(aws.ToInt32(p.MinHealthyPercentage), *cmp.Or(p.MaxHealthyPercentage, aws.Int32(100))),
	)
}

// checkRefreshSource refuses a rollback that AutoRollback rules out [G], and
// skip matching with a launch configuration ("Use an instance refresh with skip matching" [U]).
func checkRefreshSource(g *Group, p types.RefreshPreferences, desired *types.DesiredConfiguration) error {
	template := g.LaunchTemplate
	if g.MixedInstancesPolicy != nil {
		template = g.MixedInstancesPolicy.LaunchTemplate.LaunchTemplateSpecification
	}
	switch rollsBack := aws.ToBool(p.AutoRollback); {
	case rollsBack && desired == nil:
		return invalid("The AutoRollback parameter cannot be set to true when the DesiredConfiguration parameter is empty.")
	case rollsBack && template != nil && (*template.Version == "$Latest" || *template.Version == "$Default"):
		return invalid("The AutoRollback parameter cannot be set to true when the group uses $Latest or $Default.")
	case aws.ToBool(p.SkipMatching) && template == nil && desired == nil:
		return invalid("Skip matching is not supported with a launch configuration.")
	}
	return nil
}

// withDefaults follows "Understand the default values for an instance refresh" [U].
func withDefaults(g *Group, p types.RefreshPreferences) *types.RefreshPreferences {
	policy := cmp.Or(g.InstanceMaintenancePolicy, &types.InstanceMaintenancePolicy{})
	p.MinHealthyPercentage = cmp.Or(p.MinHealthyPercentage, policy.MinHealthyPercentage, aws.Int32(90))
	p.MaxHealthyPercentage = cmp.Or(p.MaxHealthyPercentage, policy.MaxHealthyPercentage)
	p.InstanceWarmup = cmp.Or(p.InstanceWarmup, g.DefaultInstanceWarmup, g.HealthCheckGracePeriod)
	p.SkipMatching = new(aws.ToBool(p.SkipMatching))
	p.AutoRollback = new(aws.ToBool(p.AutoRollback))
	p.ScaleInProtectedInstances = cmp.Or(p.ScaleInProtectedInstances, types.ScaleInProtectedInstancesWait)
	p.StandbyInstances = cmp.Or(p.StandbyInstances, types.StandbyInstancesWait)
	if len(p.CheckpointPercentages) > 0 {
		p.CheckpointDelay = cmp.Or(p.CheckpointDelay, aws.Int32(3600))
	}
	return &p
}

func alarmsOf(p *types.RefreshPreferences) []string {
	return cmp.Or(p.AlarmSpecification, &types.AlarmSpecification{}).Alarms
}

func (c *Cloud) ringingAlarm(p *types.RefreshPreferences) string {
	for _, name := range alarmsOf(p) {
		if slices.Contains(c.InAlarm, name) {
			return name
		}
	}
	return ""
}

// CancelInstanceRefresh undoes nothing [G]. It takes as long as an instance does to drain.
func (c *Cloud) CancelInstanceRefresh(in *as.CancelInstanceRefreshInput) (*as.CancelInstanceRefreshOutput, error) {
	out := &as.CancelInstanceRefreshOutput{}
	_, err := change[struct{}](c, in.AutoScalingGroupName, func(g *Group) error {
		r := g.refresh
		if r == nil || r.record.Status == types.InstanceRefreshStatusCancelling {
			return awstest.Refusal("ActiveInstanceRefreshNotFound", "No in progress or pending Instance Refresh found for Auto Scaling group %s", *g.AutoScalingGroupName)
		}
		r.record.Status, r.resumes = types.InstanceRefreshStatusCancelling, c.now.Add(c.Drain)
		out.InstanceRefreshId = r.record.InstanceRefreshId
		return nil
	})
	return out, err
}

// DescribeInstanceRefreshes lists the newest first [G].
func (c *Cloud) DescribeInstanceRefreshes(in *as.DescribeInstanceRefreshesInput) (*as.DescribeInstanceRefreshesOutput, error) {
	g, err := c.Group(in.AutoScalingGroupName)
	if err != nil {
		return nil, err
	}
	var found []types.InstanceRefresh
	for _, r := range slices.Backward(g.Refreshes) {
		if len(in.InstanceRefreshIds) == 0 || slices.Contains(in.InstanceRefreshIds, *r.InstanceRefreshId) {
			found = append(found, *r)
		}
	}
	found, next, err := page(found, in.NextToken, in.MaxRecords, 50)
	return &as.DescribeInstanceRefreshesOutput{InstanceRefreshes: found, NextToken: next}, err
}
