package ec2asginstancerefresh

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// What AWS uses for a preference that is left out.
const (
	defaultMinHealthy      = 90
	defaultCheckpointDelay = 3600
)

type preferences struct {
	MinHealthy      *int32              `arg:"min_healthy_percentage" min:"0" max:"100" doc:"Share of the desired capacity that must stay healthy. When omitted, that of the group's maintenance policy, or else 90."`
	MaxHealthy      *int32              `arg:"max_healthy_percentage" min:"100" max:"200" doc:"Share of the desired capacity that may be running; at most 100 above the minimum. When omitted, that of the group's maintenance policy, or else 100."`
	Warmup          *int32              `arg:"instance_warmup" min:"0" doc:"Seconds that a new instance gets before the refresh moves on."`
	SkipMatching    *bool               `arg:"skip_matching" doc:"Whether to spare instances that are not outdated. AWS supports it only with a launch template."`
	AutoRollback    *bool               `arg:"auto_rollback" doc:"Whether AWS undoes a refresh that fails. It needs desired_configuration, and a group that is not on $Latest or $Default."`
	Alarms          *alarmSpecification `arg:"alarm_specification" doc:"CloudWatch alarms that make the refresh fail."`
	Checkpoints     []int32             `arg:"checkpoint_percentages" doc:"Shares of the group after which the refresh pauses, in ascending order. It ends at the last, so only 100 there replaces every instance."`
	CheckpointDelay *int32              `arg:"checkpoint_delay" min:"0" max:"172800" doc:"Seconds to pause at a checkpoint. When omitted, an hour."`
	BakeTime        *int32              `arg:"bake_time" min:"0" max:"172800" doc:"Seconds after the last replacement during which the refresh can still fail."`
	Protected       string              `arg:"scale_in_protected_instances" choices:"Refresh,Ignore,Wait" doc:"What to do with instances that are protected from scale-in. When omitted, AWS waits an hour for their release and then fails."`
	Standby         string              `arg:"standby_instances" choices:"Terminate,Ignore,Wait" doc:"What to do with instances in Standby. When omitted, AWS waits an hour for their return and then fails."`
}

type alarmSpecification struct {
	Alarms []string `arg:"alarms" doc:"Names of up to 10 alarms."`
}

func (p *preferences) alarms() []string { return cmp.Or(p.Alarms, &alarmSpecification{}).Alarms }

func (p *preferences) check() error {
	previous := int32(0)
	for _, percentage := range p.Checkpoints {
		if percentage <= previous || percentage > 100 {
			return fmt.Errorf("preferences.checkpoint_percentages must rise from 1 to 100 with no repeats, which %v does not", p.Checkpoints)
		}
		previous = percentage
	}
	switch {
	case p.CheckpointDelay != nil && len(p.Checkpoints) == 0:
		return errors.New("preferences.checkpoint_delay needs checkpoint_percentages")
	case len(p.alarms()) > 10:
		return errors.New("preferences.alarm_specification takes at most 10 alarms")
	case slices.ContainsFunc(p.alarms(), func(name string) bool { return strings.TrimSpace(name) == "" }):
		return errors.New("preferences.alarm_specification.alarms holds an empty item")
	case p.MinHealthy != nil:
		return p.checkRange(*p.MinHealthy)
	}
	return nil
}

func (p *preferences) checkRange(minHealthy int32) error {
	if aws.ToInt32(p.MaxHealthy)-minHealthy > 100 {
		return fmt.Errorf("preferences.max_healthy_percentage must be at most 100 above min_healthy_percentage, which is %d", minHealthy)
	}
	return nil
}

// lacksMinimum reports whether we must supply the minimum, since AWS takes no maximum without one.
func (p *preferences) lacksMinimum() bool { return p.MaxHealthy != nil && p.MinHealthy == nil }

// request holds only what the task gives, so that the group's maintenance policy and AWS's defaults settle the rest.
func (p *preferences) request(policy *types.InstanceMaintenancePolicy) (*types.RefreshPreferences, error) {
	if p == nil {
		return nil, nil
	}
	out := &types.RefreshPreferences{
		MinHealthyPercentage:      p.MinHealthy,
		MaxHealthyPercentage:      p.MaxHealthy,
		InstanceWarmup:            p.Warmup,
		SkipMatching:              p.SkipMatching,
		AutoRollback:              p.AutoRollback,
		CheckpointDelay:           p.CheckpointDelay,
		BakeTime:                  p.BakeTime,
		ScaleInProtectedInstances: types.ScaleInProtectedInstances(p.Protected),
		StandbyInstances:          types.StandbyInstances(p.Standby),
	}
	if len(p.Checkpoints) > 0 {
		out.CheckpointPercentages = p.Checkpoints
	}
	if len(p.alarms()) > 0 {
		out.AlarmSpecification = &types.AlarmSpecification{Alarms: p.alarms()}
	}
	if !p.lacksMinimum() {
		return out, nil
	}
	out.MinHealthyPercentage = aws.Int32(defaultMinHealthy)
	// A policy that was cleared may read -1.
	if policy != nil && policy.MinHealthyPercentage != nil && *policy.MinHealthyPercentage >= 0 {
		out.MinHealthyPercentage = policy.MinHealthyPercentage
	}
	return out, p.checkRange(*out.MinHealthyPercentage)
}

// partial reports whether the refresh is to stop before it has replaced every instance.
func (p *preferences) partial() bool {
	return len(p.Checkpoints) > 0 && !slices.Contains(p.Checkpoints, 100)
}

// pauses is the longest that the refresh stands still at the task's request.
func (p *preferences) pauses() time.Duration {
	delay := *cmp.Or(p.CheckpointDelay, aws.Int32(defaultCheckpointDelay))
	seconds := int32(len(p.Checkpoints))*delay + aws.ToInt32(p.BakeTime)
	return time.Duration(seconds) * time.Second
}
