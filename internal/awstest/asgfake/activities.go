package asgfake

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	as "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// record adds an activity in progress, in the form of "Verify a scaling activity" [U].
func (c *Cloud) record(g *Group, zone, description, cause string) *types.Activity {
	g.Activities = append(g.Activities, types.Activity{
		ActivityId:           new(c.NextUUID()),
		AutoScalingGroupName: g.AutoScalingGroupName,
		AutoScalingGroupARN:  g.AutoScalingGroupARN,
		StartTime:            new(c.now),
		StatusCode:           types.ScalingActivityStatusCodeInProgress,
		Progress:             aws.Int32(30),
		Description:          &description,
		Cause:                new("At " + c.now.UTC().Format(time.RFC3339) + " " + cause + "."),
		Details:              new(g.details(zone)),
	})
	return &g.Activities[len(g.Activities)-1]
}

func (g *Group) details(zone string) string {
	subnets := g.subnets()
	if n := slices.Index(zones, zone); n >= 0 && n < len(subnets) {
		return fmt.Sprintf(`{"Subnet ID":%q,"Availability Zone":%q}`, subnets[n], zone)
	}
	return fmt.Sprintf(`{"Availability Zone":%q}`, zone)
}

func (c *Cloud) beginActivity(g *Group, i *Instance, description, cause string) {
	i.activity = c.record(g, *i.AvailabilityZone, description, cause).ActivityId
}

// activityOf returns the instance's activity in progress, or nil.
func (g *Group) activityOf(i *Instance) *types.Activity {
	for n := len(g.Activities) - 1; n >= 0 && i.activity != nil; n-- {
		if g.Activities[n].ActivityId == i.activity {
			return &g.Activities[n]
		}
	}
	return nil
}

func (c *Cloud) endActivity(g *Group, i *Instance, status types.ScalingActivityStatusCode, reason string) {
	if activity := g.activityOf(i); activity != nil {
		c.finish(activity, status, reason)
	}
	i.activity = nil
}

func (c *Cloud) finish(activity *types.Activity, status types.ScalingActivityStatusCode, reason string) {
	activity.StatusCode, activity.EndTime, activity.Progress = status, new(c.now), aws.Int32(100)
	if reason != "" {
		activity.StatusMessage = &reason
		activity.Description = new(*activity.Description + ".  Status Reason: " + reason)
	}
}

// DescribeScalingActivities lists the newest first, but those in progress before all others (its output's comment [G]).
func (c *Cloud) DescribeScalingActivities(in *as.DescribeScalingActivitiesInput) (*as.DescribeScalingActivitiesOutput, error) {
	out := &as.DescribeScalingActivitiesOutput{}
	activities := c.activitiesFor(in)
	var running, ended []*types.Activity
	for n := len(activities) - 1; n >= 0; n-- {
		switch activity := &activities[n]; {
		case len(in.ActivityIds) > 0 && !slices.Contains(in.ActivityIds, *activity.ActivityId):
		case activity.EndTime == nil:
			running = append(running, activity)
		default:
			ended = append(ended, activity)
		}
	}
	shown, next, err := page(append(running, ended...), in.NextToken, in.MaxRecords, 100)
	if err != nil {
		return nil, err
	}
	for _, activity := range shown {
		out.Activities = append(out.Activities, *activity)
	}
	out.NextToken = next
	return out, atMost(50, "activity ids", in.ActivityIds)
}

// activitiesFor returns those of one group or, with no name, of all, oldest first. Deleted groups count only on request [G].
func (c *Cloud) activitiesFor(in *as.DescribeScalingActivitiesInput) []types.Activity {
	name := aws.ToString(in.AutoScalingGroupName)
	if g := c.Groups[name]; g != nil {
		return g.Activities
	}
	groups := slices.Collect(maps.Values(c.Groups))
	if aws.ToBool(in.IncludeDeletedGroups) {
		groups = append(groups, c.deleted...)
	}
	var all []types.Activity
	for _, g := range groups {
		if name == "" || name == *g.AutoScalingGroupName {
			all = append(all, g.Activities...)
		}
	}
	slices.SortFunc(all, func(a, b types.Activity) int {
		return cmp.Or(a.StartTime.Compare(*b.StartTime), cmp.Compare(*a.ActivityId, *b.ActivityId))
	})
	return all
}

// busy is the answer of the calls that BusyUntil blocks.
func (c *Cloud) busy(g *Group) error {
	if c.now.Before(g.BusyUntil) {
		return errActivityInProgress
	}
	return nil
}

var errActivityInProgress = awstest.Refusal("ScalingActivityInProgress", "A scaling activity is in progress and blocks this action.")
