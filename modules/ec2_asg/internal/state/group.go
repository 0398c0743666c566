// Package state holds what ec2_asg knows of a group, and reads it from AWS. It never writes.
package state

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/rollout"
)

// Group is the state of an Auto Scaling group: the one that it has, or the one that the task wants.
type Group struct {
	ASG types.AutoScalingGroup
	// Notifications are the events sent to the task's topic, if it names one.
	Notifications []string
	// Hooks are the lifecycle hooks by name. It is nil unless the task gives lifecycle_hooks.
	Hooks map[string]Hook
	// Rollout is another run's rollout in the group.
	Rollout OtherRollout

	// MissingSource says that the wanted launch source does not exist. It is nil if it does.
	MissingSource error
	Effects       Effects
}

// Hook is a lifecycle hook.
type Hook = types.LifecycleHookSpecification

// OtherRollout is empty if there is no rollout, or if the task keeps out of it.
type OtherRollout struct {
	// Running is its record if its owner is alive.
	Running *rollout.Record
	// Dead is its record if this task is to finish its work.
	Dead *rollout.Record
}

// Effects are what a task does, or would do, beyond setting what its options say.
type Effects struct {
	// Replaced and Detached are sorted instance ids.
	Replaced []string
	Detached []string
	// RestoredSource, unless nil, is what the group will launch once the task has given a dead rollout up.
	RestoredSource *asgx.Source
}

// AfterTask returns the group with the source that it will be left with.
func (g *Group) AfterTask() *Group {
	after := *g
	if source := g.Effects.RestoredSource; source != nil {
		after.SetSource(*source)
	}
	return &after
}

// AtRest returns the group with the sizes and the warm pool that a rollout in it will end at.
// Those are what a task means, and what a later task may take from its result.
func (g *Group) AtRest() *Group {
	record, _ := rollout.Find(&g.ASG)
	if record == nil {
		return g
	}
	rest := *g
	rest.SetSizes(record.FinalSizes(&g.ASG))
	rest.ASG.WarmPoolConfiguration = record.FinalPool(&g.ASG)
	return &rest
}

// Baseline returns what the task's options apply to. [Client.Find] has already put a group at
// rest, unless a dead run has left it raised: that must show in the diff, as the task brings it back.
func (g *Group) Baseline() *Group {
	if g.Rollout.Dead != nil {
		return g.AtRest()
	}
	return g
}

// Deleting reports whether AWS is deleting the group.
func (g *Group) Deleting() bool { return asgx.Deleting(&g.ASG) }

// Sizes returns the three sizes.
func (g *Group) Sizes() asgx.Sizes { return asgx.SizesOf(&g.ASG) }

// SetSizes replaces the three sizes.
func (g *Group) SetSizes(s asgx.Sizes) {
	g.ASG.MinSize = &s.Min
	g.ASG.DesiredCapacity = &s.Desired
	g.ASG.MaxSize = &s.Max
}

// Source returns what the group launches.
func (g *Group) Source() asgx.Source { return asgx.SourceOf(&g.ASG) }

// SetSource replaces what the group launches.
func (g *Group) SetSource(source asgx.Source) {
	g.ASG.LaunchConfigurationName = source.Configuration
	g.ASG.LaunchTemplate = source.Template
	g.ASG.MixedInstancesPolicy = source.Mixed
}

// Instance returns the instance with an id. It is empty if the group has none.
func (g *Group) Instance(id string) types.Instance {
	for _, i := range g.ASG.Instances {
		if asgx.ID(i) == id {
			return i
		}
	}
	return types.Instance{}
}

// Capacity adds up the weights of the instances that pass a test.
func (g *Group) Capacity(test func(types.Instance) bool) int32 {
	return asgx.Capacity(asgx.Select(g.ASG.Instances, test))
}

// FreedByDetaching is how far detaching instances with a decrement lowers the desired capacity.
func (g *Group) FreedByDetaching(ids []string, decrement bool) int32 {
	if !decrement {
		return 0
	}
	return g.Capacity(func(i types.Instance) bool { return asgx.Counts(i) && slices.Contains(ids, asgx.ID(i)) })
}

// Detachable reports whether AWS would detach an instance.
func Detachable(i types.Instance) bool {
	return i.LifecycleState == types.LifecycleStateInService || i.LifecycleState == types.LifecycleStateStandby
}
